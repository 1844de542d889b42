/* What perf was asked to record, which says how each record is laid out. See perf_event_open(2). */
#pragma once

#include "store/event.h"
#include "symbols/unwind.h"

typedef struct {
    guint32 kind;
    guint64 config, period, sample_type, read_format;
    guint64 user_registers; /* A mask. */
    gboolean has_sample_id; /* Records other than samples end in who, when and where. */
    const char *clock;
    char *name;              /* May be NULL. */
    const WlEventType *type; /* Of its samples; NULL until the first. */
} WlPerfAttr;

typedef struct {
    gboolean swap;
    GPtrArray *attrs;
    GHashTable *by_id;
} WlPerfAttrs;

typedef struct {
    WlPerfAttr *attr;
    int tid;
    guint64 ip, period;
    guint64 time, cpu; /* G_MAXUINT64 if not recorded. */
    const guint8 *chain, *raw;
    guint32 n_frames, raw_size;
    WlUserState user; /* With --call-graph dwarf. */
    gboolean is_off_cpu;
    gboolean is_total; /* Of the time off the CPU in one stack; its own time means nothing. */
} WlPerfSample;

void wl_perf_attrs_init(WlPerfAttrs *attrs, gboolean swap);
void wl_perf_attrs_clear(WlPerfAttrs *attrs);
/* A perf_event_attr of any age, and the 64-bit ids that its records carry. */
gboolean wl_perf_attrs_add(WlPerfAttrs *attrs, WlScanner bytes, WlScanner ids);
WlPerfAttr *wl_perf_attrs_find(const WlPerfAttrs *attrs, guint64 id);
/* perf's own name for it, without settings. */
char *wl_perf_attr_name(const WlPerfAttr *attr);

gboolean wl_perf_parse_sample(const WlPerfAttrs *attrs, WlScanner body, WlPerfSample *sample);
/* The thread, time and CPU at the end of any other record from the kernel. */
void wl_perf_parse_trailer(const WlPerfAttrs *attrs, WlScanner body, WlPerfSample *sample);
