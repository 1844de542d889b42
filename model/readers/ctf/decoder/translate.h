/* From babeltrace's events to records with ftrace's names, and priorities in the kernel's scale. */
#pragma once

#include <babeltrace2/babeltrace.h>

#include "readers/ctf/wire.h"

typedef enum {
    WL_TRACER_OTHER,
    WL_TRACER_LTTNG_KERNEL,
    WL_TRACER_LTTNG_USER,
    WL_TRACER_PERF,
} WlCtfTracer;

/* What a field tells of the event as a whole. */
typedef enum {
    WL_ROLE_NONE,
    WL_ROLE_PID,
    WL_ROLE_CPU,
    WL_ROLE_FLAGS,
    WL_ROLE_PREEMPT_COUNT,
    WL_ROLE_CHAIN,
    WL_ROLE_NEXT_PID,
} WlCtfRole;

typedef enum {
    WL_SCOPE_PAYLOAD,
    WL_SCOPE_SPECIFIC_CONTEXT,
    WL_SCOPE_COMMON_CONTEXT,
    WL_N_SCOPES,
} WlCtfScope;

typedef struct {
    WlCtfScope scope;
    guint64 index;
    WlCtfRole role;
    gboolean is_kept; /* As a field. */
    WlFieldKind kind;
    gboolean is_string;
    gboolean is_request_mask; /* LTTng's rwbs, which becomes ftrace's letters. */
    int addend;
} WlCtfMember;

typedef struct {
    guint32 id;
    guint n_fields;
    GArray *members;
    gboolean is_sample;
} WlCtfType;

WlCtfTracer wl_ctf_tracer_of(const bt_trace *trace);
/* An entry of the trace's environment; empty if there is none. */
const char *wl_ctf_environment(const bt_trace *trace, const char *name);

/* Sends the type to `out`. */
WlCtfType *wl_ctf_type_new(const bt_event_class *class, const bt_trace *trace, guint32 id,
                           FILE *out);
void wl_ctf_type_free(WlCtfType *type);

/* record.c: fills `record`, and what the members say of `message` and of who runs next. */
void wl_ctf_make_record(const WlCtfType *type, const bt_event *event, WlCtfMessage *message,
                        int *next_pid, GString *record);
gboolean wl_ctf_field_number(const bt_field *field, guint64 *value);
