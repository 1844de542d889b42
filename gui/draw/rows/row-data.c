#include "rows/row-data.h"

#include <glib/gi18n-lib.h>

#include "kernel/pass.h"

/* Only the main loop's thread touches it. */
typedef struct {
    GArray *made; /* WlRowData */
    gboolean is_busy;
    void (*ready)(gpointer owner);
    GWeakRef owner;
} Progress;

typedef struct {
    WlTrace *trace;
    WlRowData data;
} Order;

static gpointer make_progress(const WlTrace *trace, guint unused)
{
    Progress *progress = g_new0(Progress, 1);
    progress->made = g_array_new(FALSE, FALSE, sizeof(WlRowData));
    return progress;
}

static void free_progress(gpointer progress)
{
    g_array_unref(((Progress *)progress)->made);
    g_weak_ref_clear(&((Progress *)progress)->owner);
    g_free(progress);
}

static Progress *progress_of(const WlTrace *trace)
{
    static const WlDerived derived = {make_progress, free_progress};
    return (Progress *)wl_trace_derive(trace, &derived, 0);
}

gboolean wl_row_data_is_ready(const WlTrace *trace, WlRowData data)
{
    if (!wl_is_costly(trace, data.n_events) || !g_main_context_is_owner(g_main_context_default()))
        return TRUE;
    const GArray *made = progress_of(trace)->made;
    for (guint i = 0; i < made->len; i++) {
        const WlRowData *other = &g_array_index(made, WlRowData, i);
        if (other->make == data.make && other->kind == data.kind && other->id == data.id)
            return TRUE;
    }
    return FALSE;
}

static void run(GTask *task, gpointer source, gpointer data, GCancellable *cancellable)
{
    const Order *order = data;
    order->data.make(order->trace, order->data.kind, order->data.id);
    g_task_return_boolean(task, TRUE);
}

static void finish(GObject *source, GAsyncResult *result, gpointer data)
{
    g_autofree Order *order = data;
    g_autoptr(WlTrace) trace = order->trace;
    Progress *progress = progress_of(trace);
    g_array_append_val(progress->made, order->data);
    progress->is_busy = FALSE;
    g_autoptr(GObject) owner = g_weak_ref_get(&progress->owner);
    if (owner)
        progress->ready(owner);
}

gboolean wl_row_data_await(const WlFrame *frame, WlRowData data, WlBox box)
{
    if (wl_row_data_is_ready(frame->trace, data))
        return TRUE;
    wl_canvas_text(frame->canvas, box, _("Reading…"), WL_TEXT_SMALL | WL_TEXT_CENTER,
                   frame->theme->dim_text);
    Progress *progress = progress_of(frame->trace);
    if (progress->is_busy)
        return FALSE;
    progress->is_busy = TRUE;
    Order *order = g_memdup2(&(Order){wl_trace_ref(frame->trace), data}, sizeof(Order));
    g_autoptr(GTask) task = g_task_new(NULL, NULL, finish, order);
    g_task_set_task_data(task, order, NULL);
    g_task_run_in_thread(task, run);
    return FALSE;
}

void wl_row_data_listen(const WlTrace *trace, void (*ready)(gpointer owner), gpointer owner)
{
    Progress *progress = progress_of(trace);
    progress->ready = ready;
    g_weak_ref_set(&progress->owner, owner);
}
