#include "base/team.h"

#include <stdatomic.h>

struct WlTeam {
    GPtrArray *threads;
    atomic_uint n_started;
    atomic_bool *is_taken; /* By index. */

    GMutex lock; /* For the rest, which changes only while no thread works. */
    GCond has_work, has_finished;
    guint round, n_working, count;
    void (*work)(guint index, gpointer data); /* NULL tells them to end. */
    gpointer data;
};

static void try_index(WlTeam *self, guint index)
{
    if (!self->is_taken[index] && !atomic_exchange(&self->is_taken[index], TRUE))
        self->work(index, self->data);
}

static void take_part(WlTeam *self, guint member)
{
    for (guint index = member; index < self->count; index += self->threads->len + 1)
        try_index(self, index);
    for (guint index = self->count; index > 0; index--)
        try_index(self, index - 1);
}

static gpointer run_member(gpointer data)
{
    WlTeam *self = data;
    guint member = ++self->n_started;
    g_mutex_lock(&self->lock);
    for (guint round = 0;; round = self->round) {
        while (self->round == round)
            g_cond_wait(&self->has_work, &self->lock);
        if (!self->work)
            break;
        g_mutex_unlock(&self->lock);
        take_part(self, member);
        g_mutex_lock(&self->lock);
        if (--self->n_working == 0)
            g_cond_signal(&self->has_finished);
    }
    g_mutex_unlock(&self->lock);
    return NULL;
}

WlTeam *wl_team_new(guint size, guint most_indices)
{
    WlTeam *self = g_new0(WlTeam, 1);
    self->threads = g_ptr_array_new_with_free_func((GDestroyNotify)(void (*)(void))g_thread_join);
    self->is_taken = g_new0(atomic_bool, most_indices);
    g_mutex_init(&self->lock);
    g_cond_init(&self->has_work);
    g_cond_init(&self->has_finished);
    for (guint i = 1; i < MIN(size, most_indices); i++) {
        GThread *thread = g_thread_try_new("worker", run_member, self, NULL);
        if (thread)
            g_ptr_array_add(self->threads, thread);
    }
    return self;
}

static void begin_round(WlTeam *self, guint count, void (*work)(guint index, gpointer data),
                        gpointer data)
{
    g_mutex_lock(&self->lock);
    for (guint index = 0; index < count; index++)
        atomic_store_explicit(&self->is_taken[index], FALSE, memory_order_relaxed);
    self->count = count;
    self->work = work;
    self->data = data;
    self->n_working = self->threads->len;
    self->round++;
    g_cond_broadcast(&self->has_work);
    g_mutex_unlock(&self->lock);
}

void wl_team_free(WlTeam *self)
{
    begin_round(self, 0, NULL, NULL);
    g_ptr_array_unref(self->threads);
    g_cond_clear(&self->has_work);
    g_cond_clear(&self->has_finished);
    g_mutex_clear(&self->lock);
    g_free(self->is_taken);
    g_free(self);
}

void wl_team_run(WlTeam *self, guint count, void (*work)(guint index, gpointer data), gpointer data)
{
    begin_round(self, count, work, data);
    take_part(self, 0);
    g_mutex_lock(&self->lock);
    while (self->n_working > 0)
        g_cond_wait(&self->has_finished, &self->lock);
    g_mutex_unlock(&self->lock);
}
