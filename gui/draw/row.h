/* A row of the timeline. Each kind is one file in rows/, which fills in a WlRowClass. */
#pragma once

#include "canvas.h"
#include "latency/latency.h"
#include "viewport.h"

typedef struct WlFrame WlFrame;
typedef struct WlScene WlScene;
typedef struct WlRowClass WlRowClass;

typedef struct {
    const WlRowClass *kind;
    guint32 id; /* Of what it shows; see WlRowScope. */
    double height;
    gboolean pinned;            /* Pinned rows come first, and do not scroll. */
    gboolean transient;         /* It came with an explanation, and goes with the next. */
    gboolean collapsed;         /* It is thin, and the rows that belong under it are hidden. */
    gboolean selected;          /* The one that keys act on. */
    guint source;               /* 0, or the number of the scene's companion whose row this is; */
    const WlRowClass *own_kind; /* then its real kind, while `kind` is wl_companion_row. */
} WlRow;

/* What lies under the pointer. Starts as WL_HIT_INIT. */
typedef struct {
    WlRange span; /* WL_NO_RANGE if there is nothing. */
    guint32 task; /* Or WL_NO_TASK. */
    gboolean is_wait, is_point;
    gboolean is_explainable; /* A click asks why the task's span took so long. */
    WlWait wait;
    WlLatencyKind kind;
    char *title, *text; /* Plain text for a tooltip; may be NULL. */
} WlHit;

#define WL_NO_RANGE ((WlRange){WL_NO_TIME, WL_NO_TIME})
#define WL_HIT_INIT                                          \
    {                                                        \
        .span = {WL_NO_TIME, WL_NO_TIME}, .task = WL_NO_TASK \
    }

void wl_hit_clear(WlHit *hit);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(WlHit, wl_hit_clear)
/* Adds a line to the tooltip. */
void wl_hit_add_line(WlHit *hit, const char *format, ...) G_GNUC_PRINTF(2, 3);
/* Sets the span, within the trace, and adds a line with its start. */
void wl_hit_set_span(WlHit *hit, const WlTrace *trace, WlRange span);
void wl_hit_set_task(WlHit *hit, const WlTask *task, WlTime time);
void wl_hit_set_wait(WlHit *hit, const WlTrace *trace, const WlWait *wait, WlLatencyKind kind);

typedef struct {
    const WlScene *scene;
    const WlTrace *trace;
    WlViewport viewport;
    WlBox box; /* The row's, without its heading. */
    double x, y;
} WlProbe;

/* The step that is not empty under the probe, or the longest one nearby; or WL_NO_STEP. */
guint32 wl_probe_step(const WlProbe *probe, const WlSteps *steps);

typedef enum {
    WL_SCOPE_TRACE, /* The id is 0. */
    WL_SCOPE_CPU,
    WL_SCOPE_TASK,
    WL_SCOPE_NAMED, /* The id is the GQuark of a text that means the same in the next recording. */
} WlRowScope;

struct WlRowClass {
    const char *name; /* Stable, for stored layouts. */
    WlRowScope scope;
    gboolean automatic; /* Shown unasked: at first, or along with its CPU's or task's own row. */
    gboolean leads;     /* An automatic row that goes above the CPUs, like the latency plot. */
    gboolean yields_to_switches; /* Not automatic after all where sched_switch shows as much. */
    gboolean draws_on_any_thread;
    /* Whether the trace has something for this row. Cheap. NULL means always. */
    gboolean (*exists)(const WlTrace *trace, guint32 id);
    /* For WL_SCOPE_NAMED: adds the ids on offer, as guint32. May be NULL. */
    void (*list)(const WlTrace *trace, GArray *ids);
    /* For menus. */
    char *(*title)(const WlTrace *trace, guint32 id);
    double (*natural_height)(const WlTrace *trace, guint32 id);
    /* `heading` is the box on the left, `box` the one on the time axis. */
    void (*draw)(const WlRow *row, const WlFrame *frame, WlBox heading, WlBox box);
    void (*hit)(const WlRow *row, const WlProbe *probe, WlHit *hit);
};

extern const WlRowClass wl_latency_row, wl_cpu_row, wl_task_row;

/* Every kind of row, from row-kinds.c; NULL past the last. */
const WlRowClass *wl_row_kind(guint index);
gboolean wl_row_exists(const WlRowClass *kind, const WlTrace *trace, guint32 id);

/* A duration, or nothing where the trace's clock gives none. */
WlLabel wl_duration_label(const WlTrace *trace, WlTime duration, int digits);
/* A time with its unit. */
WlLabel wl_time_label(const WlTrace *trace, WlTime time);
/* "222 · RT 50" */
char *wl_task_detail(const WlTask *task);
