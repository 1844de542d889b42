#include "background.h"

#include <sys/resource.h>
#include <unistd.h>

/* So that the main loop, and the display server, come first on busy cores. */
#define NICENESS 7
#define MANY_EVENTS 20000000
#define PAUSE_US 150000

struct WlBackground {
    const WlWork *work;
    gpointer input, owner, result;
    WlBackground **slot;
    WlJob job;
    GThread *thread;
};

static gboolean finish(gpointer data)
{
    WlBackground *self = data;
    if (!g_cancellable_is_cancelled(self->job.cancellable)) {
        *self->slot = NULL;
        self->work->done(self->owner, self->result);
    } else if (self->result && self->work->free_result) {
        self->work->free_result(self->result);
    }
    if (self->work->free_input)
        self->work->free_input(self->input);
    g_clear_pointer(&self->thread, g_thread_unref);
    g_object_unref(self->job.cancellable);
    g_clear_pointer(&self->job.outline, wl_outline_unref);
    g_free(self);
    return G_SOURCE_REMOVE;
}

/* A thread of its own, since one from a pool could not get its priority back afterwards. */
static gpointer run(gpointer data)
{
    WlBackground *self = data;
    id_t thread = gettid();
    setpriority(PRIO_PROCESS, thread, getpriority(PRIO_PROCESS, thread) + NICENESS);
    self->result = self->work->work(self->input, &self->job);
    g_idle_add_full(G_PRIORITY_DEFAULT, finish, self, NULL);
    return NULL;
}

static void start(WlBackground **slot, const WlWork *work, gpointer input, gpointer owner,
                  WlOutline *outline)
{
    wl_background_cancel(slot);
    WlBackground *self = *slot = g_new0(WlBackground, 1);
    self->work = work;
    self->input = input;
    self->owner = owner;
    self->slot = slot;
    self->job.cancellable = g_cancellable_new();
    self->job.outline = outline;
    self->thread = g_thread_new("background", run, self);
}

void wl_background_start(WlBackground **slot, const WlWork *work, gpointer input, gpointer owner)
{
    start(slot, work, input, owner, NULL);
}

void wl_background_load(WlBackground **slot, const WlWork *work, gpointer input, gpointer owner)
{
    start(slot, work, input, owner, wl_outline_new());
}

gboolean wl_background_hold_back(guint64 n_events, WlJob *job)
{
    if (n_events > MANY_EVENTS)
        g_usleep(PAUSE_US);
    return wl_job_check(job, NULL);
}

void wl_background_cancel(WlBackground **slot)
{
    if (*slot)
        g_cancellable_cancel((*slot)->job.cancellable);
    *slot = NULL;
}

void wl_background_wait(WlBackground **slot)
{
    WlBackground *self = *slot;
    if (!self)
        return;
    g_thread_join(g_steal_pointer(&self->thread));
    g_idle_remove_by_data(self);
    finish(self);
}

double wl_background_progress(WlBackground *self)
{
    return wl_job_progress(&self->job);
}

WlOutline *wl_background_outline(WlBackground *self)
{
    return self->job.outline;
}
