#include "query/table.h"

const WlSqlTable *wl_sql_table(guint index)
{
    static const WlSqlTable *const tables[] = {
        &wl_tasks_table,      &wl_runs_table,   &wl_states_table,
        &wl_waits_table,      &wl_cycles_table, &wl_uncertain_waits_table,
        &wl_interrupts_table, &wl_spans_table,  &wl_counters_table,
        &wl_incidents_table,  &wl_path_table,   &wl_events_table,
    };
    return index < G_N_ELEMENTS(tables) ? tables[index] : NULL;
}
