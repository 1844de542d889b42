#include "problems/compare-tables.h"

#include <glib/gi18n.h>
#include <math.h>

#include "report/account.h"
#include "report/change-words.h"
#include "report/problem-words.h"
#include "viewport.h"

#define NOWHERE ((WlRowTarget){.task = WL_NO_TASK, .span = WL_NO_RANGE})

static gint64 rate_cell(const WlOccurrence *side)
{
    return side->worst ? llround(100 * MIN(wl_occurrence_rate(side), 1e12)) : WL_EMPTY_CELL;
}

WlTableData *wl_tabulate_changes(gconstpointer comparison, WlJob *job)
{
    static const WlTableColumn columns[] = {
        {N_("Change"), WL_CELL_TEXT},        {N_("Task"), WL_CELL_TEXT},
        {N_("Why"), WL_CELL_TEXT},           {N_("Count before"), WL_CELL_COUNT},
        {N_("Count after"), WL_CELL_COUNT},  {N_("Per s before"), WL_CELL_RATE},
        {N_("Per s after"), WL_CELL_RATE},   {N_("Max before"), WL_CELL_DURATION},
        {N_("Max after"), WL_CELL_DURATION},
    };
    const GArray *changes = ((const WlComparison *)comparison)->changes;
    WlTableData *data = wl_table_data_new(columns, G_N_ELEMENTS(columns));
    for (guint i = 0; i < changes->len; i++) {
        const WlProblemChange *change = &g_array_index(changes, WlProblemChange, i);
        const WlOccurrence *before = &change->before, *after = &change->after;
        g_autofree char *why = wl_tell_common_headline(change->problem->worst, NULL);
        const gint64 cells[G_N_ELEMENTS(columns)] = {
            wl_table_data_text(data, wl_tell_trend(change)),
            wl_table_data_text(data, change->problem->task),
            wl_table_data_text(data, why),
            before->instances->len,
            after->instances->len,
            rate_cell(before),
            rate_cell(after),
            before->worst ? before->worst->longest : WL_EMPTY_CELL,
            after->worst ? after->worst->longest : WL_EMPTY_CELL};
        wl_table_data_add_row(data, cells, NOWHERE);
    }
    return data;
}

static gint64 worst_cell(const WlCompareSide *side)
{
    return side->waits.count || side->at_least ? wl_compare_worst(side) : WL_EMPTY_CELL;
}

static WlTableData *tabulate(const WlComparison *comparison, WlCompared table)
{
    const GArray *rows = comparison->rows[table];
    const WlTableColumn columns[] = {
        {table == WL_COMPARED_SPANS ? N_("Marker") : N_("Task"), WL_CELL_TEXT},
        {N_("Max before"), WL_CELL_DURATION},
        {N_("Max after"), WL_CELL_DURATION},
        {N_("Change"), WL_CELL_CHANGE},
        {N_("p99 before"), WL_CELL_DURATION},
        {N_("p99 after"), WL_CELL_DURATION},
        {N_("p50 before"), WL_CELL_DURATION},
        {N_("p50 after"), WL_CELL_DURATION},
        {table == WL_COMPARED_CYCLES ? N_("Missed before") : N_("Count before"), WL_CELL_COUNT},
        {table == WL_COMPARED_CYCLES ? N_("Missed after") : N_("Count after"), WL_CELL_COUNT},
    };
    WlTableData *data = wl_table_data_new(columns, G_N_ELEMENTS(columns));
    for (guint i = 0; i < rows->len; i++) {
        const WlCompareRow *row = &g_array_index(rows, WlCompareRow, i);
        const WlDistribution none = {
            .p50 = WL_EMPTY_CELL, .p99 = WL_EMPTY_CELL, .max = WL_EMPTY_CELL};
        const WlDistribution *before = row->before.waits.count ? &row->before.waits : &none;
        const WlDistribution *after = row->after.waits.count ? &row->after.waits : &none;
        const gint64 cells[G_N_ELEMENTS(columns)] = {
            wl_table_data_text(data, row->name),
            worst_cell(&row->before),
            worst_cell(&row->after),
            row->change_kind <= WL_CHANGE_STILL_WAITING ? row->change : WL_EMPTY_CELL,
            before->p99,
            after->p99,
            before->p50,
            after->p50,
            table == WL_COMPARED_CYCLES ? row->before.missed : (gint64)before->count,
            table == WL_COMPARED_CYCLES ? row->after.missed : (gint64)after->count};
        wl_table_data_add_row(data, cells, NOWHERE);
        const gboolean is_bound[] = {FALSE, row->before.at_least > row->before.waits.max,
                                     row->after.at_least > row->after.waits.max,
                                     row->change_kind != WL_CHANGE_EXACT};
        for (guint column = 0; column < G_N_ELEMENTS(is_bound); column++)
            if (is_bound[column])
                wl_table_data_mark_lower_bound(data, column);
    }
    return data;
}

WlTableData *wl_tabulate_cycles(gconstpointer comparison, WlJob *job)
{
    return tabulate(comparison, WL_COMPARED_CYCLES);
}

WlTableData *wl_tabulate_spans(gconstpointer comparison, WlJob *job)
{
    return tabulate(comparison, WL_COMPARED_SPANS);
}

WlTableData *wl_tabulate_waits(gconstpointer comparison, WlJob *job)
{
    return tabulate(comparison, WL_COMPARED_WAITS);
}
