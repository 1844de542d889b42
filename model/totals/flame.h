/* Stacks added up into a tree, for a flame graph. */
#pragma once

#include "kernel/spans.h"
#include "selection.h"

typedef enum {
    WL_FLAME_SAMPLES, /* Weighted by period, as in perf report. */
    WL_FLAME_CALLS,   /* Nanoseconds in function_graph's calls, on the CPU or off it. */
    WL_FLAME_OFF_CPU, /* Nanoseconds, by the stack at the switch-out. */
    WL_N_FLAME_KINDS,
} WlFlameKind;

#define WL_FLAME_ROOT 0

typedef struct {
    WlName name;
    guint32 parent;
    guint32 depth;
    double total, self;
    double offset; /* The weight to its left. */
    guint64 count; /* Of the samples that pass through it. */
} WlFlameNode;

/* The root's children are tasks, by name. It never changes, so any thread may read it. */
typedef struct {
    WlTrace *trace;
    WlFlameKind kind;
    GArray *nodes; /* WlFlameNode; depth first, and siblings by name. */
    guint32 depth; /* The greatest. */
} WlFlame;

/* Cheap. */
gboolean wl_flame_is_available(const WlTrace *trace, WlFlameKind kind);
const char *wl_flame_label(WlFlameKind kind);

/* `tasks` and `cpus` are guint32, and NULL or empty for all. If cancelled, it is incomplete. */
WlFlame *wl_flame_new(const WlTrace *trace, WlFlameKind kind, WlRange range,
                      const WlSelection *tasks, const GArray *cpus, WlJob *job);
WlFlame *wl_flame_ref(const WlFlame *flame);
void wl_flame_unref(WlFlame *flame);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(WlFlame, wl_flame_unref)

static inline const WlFlameNode *wl_flame_node(const WlFlame *flame, guint32 index)
{
    return &g_array_index(flame->nodes, WlFlameNode, index);
}

const char *wl_flame_node_name(const WlFlame *flame, guint32 index);
/* "48.6 ms · 12.5%", or "120 samples · 3.2%" */
char *wl_flame_node_weight(const WlFlame *flame, guint32 index);
/* Lines of "task;outer;inner weight", as flamegraph.pl and speedscope read them. */
char *wl_flame_fold(const WlFlame *flame);
