/* A row of the timeline, and what a kind of row must provide. */
#pragma once

#include "trace.h"

typedef struct WlRowClass WlRowClass;

typedef struct {
    guint source; /* Which of the scene's traces it shows. */
    const WlRowClass *kind;
    guint32 id; /* Within that trace; see WlRowScope. */
    double height;
    gboolean pinned;     /* Pinned rows come first, and do not scroll. */
    gboolean transient;  /* It came with an explanation, and goes with the next. */
    gboolean is_default; /* Nobody asked for it, so it may fade while it takes no part. */
    gboolean collapsed;  /* It is thin, and the rows that belong under it are hidden. */
    gboolean selected;   /* The one that keys act on. */
} WlRow;

/* What a row shows, whether or not the scene has such a row. */
typedef struct {
    guint source;
    const WlRowClass *kind;
    guint32 id;
} WlRowKey;

typedef enum {
    WL_SCOPE_TRACE, /* The id is 0. */
    WL_SCOPE_CPU,
    WL_SCOPE_TASK,
    WL_SCOPE_NAMED, /* The id is the GQuark of a text that means the same in the next recording. */
} WlRowScope;

/* A track that takes a pass over the trace to derive. */
typedef struct {
    void (*derive)(const WlTrace *trace, guint variant, guint32 id);
    guint variant;
    guint32 id;
    guint64 n_events; /* That the pass has to read. */
} WlRowData;

/* Only gui/draw knows these. */
typedef struct WlBox WlBox;
typedef struct WlFrame WlFrame;
typedef struct WlHit WlHit;
typedef struct WlProbe WlProbe;

struct WlRowClass {
    const char *name; /* Stable, for sessions. */
    WlRowScope scope;
    gboolean automatic; /* Shown unasked: at first, or along with its CPU's or task's own row. */
    gboolean leads;     /* An automatic row that goes above the CPUs, like the latency plot. */
    gboolean yields_to_switches; /* Not automatic after all where sched_switch shows as much. */
    gboolean sized_by_data;      /* natural_height() reads `data`. */
    /* Whether the trace has something for this row. Cheap. NULL means always. */
    gboolean (*exists)(const WlTrace *trace, guint32 id);
    /* For WL_SCOPE_NAMED: adds the ids on offer, as guint32. May be NULL. */
    void (*list)(const WlTrace *trace, GArray *ids);
    char *(*title)(const WlTrace *trace, guint32 id);
    double height; /* A new row's, unless the next is given. */
    double (*natural_height)(const WlTrace *trace, guint32 id);
    /* What the window should derive in the background before it draws the row. May be NULL. */
    WlRowData (*data)(const WlTrace *trace, guint32 id);

    /* The drawing half. `heading` is the box on the left, `box` the one on the time axis. */
    gboolean draws_on_any_thread;
    void (*draw)(const WlRow *row, const WlFrame *frame, WlBox heading, WlBox box);
    void (*hit)(const WlRow *row, const WlProbe *probe, WlHit *hit); /* May be NULL. */
};

/* The kinds that a scene can have. gui/draw has the table. */
typedef struct {
    const WlRowClass *const *all; /* Those that a user can add, up to a NULL. */
    const WlRowClass *trace;      /* The band that names an added trace, above its rows. */
    const WlRowClass *latency, *path, *cpu, *task, *cycles, *process, *vcpu;
} WlRowKinds;

static inline gboolean wl_row_exists(const WlRowClass *kind, const WlTrace *trace, guint32 id)
{
    return !kind->exists || kind->exists(trace, id);
}

static inline WlRowKey wl_row_key(const WlRow *row)
{
    return (WlRowKey){row->source, row->kind, row->id};
}

/* Whether it is of this kind, and of the primary trace. */
static inline gboolean wl_row_is_primary(const WlRow *row, const WlRowClass *kind)
{
    return row->source == 0 && row->kind == kind;
}

/* The primary trace's task that the row is about, or WL_NO_TASK. */
static inline guint32 wl_row_primary_task(const WlRow *row)
{
    return row->source == 0 && row->kind->scope == WL_SCOPE_TASK ? row->id : WL_NO_TASK;
}
