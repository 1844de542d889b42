#include "row.h"

extern const WlRowClass wl_boosts_row, wl_markers_row, wl_counter_row, wl_run_queue_row;
/* Each folder of rows lists its own, up to a NULL. */
extern const WlRowClass *const wl_activity_rows[], *const wl_plot_rows[];

static const WlRowClass *const scheduler_rows[] = {
    &wl_latency_row, &wl_cpu_row,     &wl_run_queue_row, &wl_task_row,
    &wl_boosts_row,  &wl_markers_row, &wl_counter_row,   NULL,
};

const WlRowClass *wl_row_kind(guint index)
{
    const WlRowClass *const *const lists[] = {scheduler_rows, wl_activity_rows, wl_plot_rows};
    for (gsize i = 0; i < G_N_ELEMENTS(lists); i++)
        for (const WlRowClass *const *kind = lists[i]; *kind; kind++)
            if (index-- == 0)
                return *kind;
    return NULL;
}
