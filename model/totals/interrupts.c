/* The table of hard and soft interrupts. */
#include <glib/gi18n-lib.h>

#include "totals/interrupt-facts.h"
#include "totals/kinds.h"

/* A piece whose entry was lost, or lies before the range, is left out. `earlier` may be NULL. */
static void resume_interrupt(const WlCpu *cpu, WlSeries *earlier, WlPoint piece)
{
    WlPoint *last = earlier ? &earlier->points[earlier->length - 1] : NULL;
    if (!last || last->tag != piece.tag)
        return;
    WlDigest blind;
    wl_steps_digest(&cpu->blind, last->time, piece.time, NULL, &blind);
    if (blind.time[1] == 0)
        last->value += piece.value;
}

/* Joins the pieces of each interrupt. Hard ones are taken out of the softirq that they hit. */
static void group_interrupts(const WlTrace *trace, guint cpu, WlInterruptLevel level, WlRange range,
                             const WlSelection *tasks, GHashTable *groups)
{
    const WlCpu *tracks = &trace->cpus[cpu];
    const WlSteps *track = &tracks->interrupts[level];
    guint32 hard_position = 0, first = wl_steps_find(track, range.from);
    for (guint32 step = first == WL_NO_STEP ? 0 : first;
         step + 1 < track->length && track->times[step] <= range.to; step++) {
        guint32 id = wl_span_payload(track->values[step]);
        WlPoint piece = {track->times[step], track->times[step + 1] - track->times[step],
                         WL_NO_TASK, cpu};
        if (wl_span_class(track->values[step]) == WL_INTERRUPT_NONE || piece.time < range.from ||
            (tasks &&
             !wl_selection_covers(
                 tasks, wl_span_payload(wl_steps_at(&tracks->tasks, piece.time, 0)), piece.time)))
            continue;
        if (level == WL_INTERRUPT_SOFT) {
            WlDigest hard;
            wl_steps_digest(&tracks->interrupts[WL_INTERRUPT_HARD], piece.time,
                            piece.time + piece.value, &hard_position, &hard);
            piece.value -= hard.time[WL_INTERRUPT_ENTERED] + hard.time[WL_INTERRUPT_RESUMED];
        }
        if (wl_span_class(track->values[step]) == WL_INTERRUPT_ENTERED)
            wl_stats_groups_add(groups, id, piece);
        else
            resume_interrupt(tracks, g_hash_table_lookup(groups, GUINT_TO_POINTER(id)), piece);
    }
}

static void collect_interrupts(const WlTrace *trace, const WlScope *scope, GArray *rows)
{
    g_auto(WlSieve) sieve = wl_sieve_of(trace, scope);
    g_autoptr(GHashTable) groups = wl_stats_groups_new();
    for (guint cpu = 0; cpu < trace->n_cpus; cpu++) {
        if (!sieve.cpus[cpu])
            continue;
        group_interrupts(trace, cpu, WL_INTERRUPT_HARD, scope->range, sieve.tasks, groups);
        group_interrupts(trace, cpu, WL_INTERRUPT_SOFT, scope->range, sieve.tasks, groups);
    }
    GHashTableIter iter;
    gpointer id, items;
    g_autoptr(WlInterruptFacts) facts = wl_interrupt_facts_new(trace, scope);
    for (g_hash_table_iter_init(&iter, groups); g_hash_table_iter_next(&iter, &id, &items);) {
        wl_stats_add_row(rows, wl_trace_interrupt_name(trace, GPOINTER_TO_UINT(id)), items);
        wl_interrupt_facts_fill(facts, GPOINTER_TO_UINT(id), items,
                                &g_array_index(rows, WlStatsRow, rows->len - 1));
    }
}

const WlStatsKind wl_interrupt_stats = {
    .name = "irq",
    .heading = N_("Interrupt"),
    .count_heading = N_("Count"),
    .description = N_("Time in hard and soft interrupts"),
    .timed = TRUE,
    .collect = collect_interrupts,
    .columns = wl_interrupt_columns,
};
