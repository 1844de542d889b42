#include "server/catcher.h"

#include "server/catch-saver.h"
#include "server/machine.h"

/* A catch goes on for TAIL after its spike, to show the recovery. Spikes less than CALM apart share
 * a catch, which leaves the next one a lead-up; but not for ever, if the limit is passed all the
 * time. */
#define TAIL (20 * WL_MILLISECOND)
#define CALM (100 * WL_MILLISECOND)
#define LONGEST_BURST WL_SECOND
/* These two go by our own clock, since the trace's stands still while no event comes. */
#define SILENCE WL_SECOND
#define PATIENCE (10 * WL_SECOND)

struct WlCatcher {
    const WlRecording *recording;
    WlCatchSaver *saver;
    guint64 n_spikes;
    GHashTable *cut_open; /* pid -> the start of a wait that a catch took before its end */

    WlCatch next; /* Its `n_spikes` is 0 until there is something to catch. */
    guint64 first_start_ns, first_end_ns, last_end_ns;
    WlTime first_seen, last_seen;
};

WlCatcher *wl_catcher_new(const WlRecording *recording, GError **error)
{
    WlCatchSaver *saver = wl_catch_saver_new(recording, error);
    if (!saver)
        return NULL;
    WlCatcher *self = g_new(WlCatcher, 1);
    *self =
        (WlCatcher){recording, saver, .cut_open = g_hash_table_new_full(NULL, NULL, NULL, g_free),
                    .next.steal = wl_machine_read_steal()};
    return self;
}

void wl_catcher_free(WlCatcher *self)
{
    wl_catch_saver_free(self->saver);
    g_hash_table_unref(self->cut_open);
    g_array_unref(self->next.steal);
    g_free(self);
}

static void cut(WlCatcher *self, guint64 until_ns)
{
    WlCatch *next = &self->next;
    const WlRecording *recording = self->recording;
    gboolean is_our_clock = g_str_equal(recording->file->clock, "mono");
    guint64 now_ns = is_our_clock ? (guint64)wl_now_ns() : wl_watch_get_time(recording->watch);
    next->note.date_us = g_get_real_time() - (gint64)(now_ns - next->note.worst.start_ns) / 1000;
    next->until_ns = until_ns;
    next->elapsed = wl_now_ns() - recording->start_ns;
    next->pages = wl_reader_split(recording->reader, self->first_start_ns, until_ns);
    wl_catch_saver_add(self->saver, next);
    *next = (WlCatch){.from_ns = until_ns + 1, .steal = wl_machine_read_steal()};
}

/* No spike that is yet to end begins before `calm_until_ns`. */
static void cut_if_calm(WlCatcher *self, guint64 calm_until_ns)
{
    guint64 gap = self->last_end_ns - self->first_end_ns > LONGEST_BURST ? 0 : CALM;
    if (calm_until_ns > self->last_end_ns + gap)
        cut(self, MIN(self->last_end_ns + TAIL, calm_until_ns - 1));
}

static WlMeasured get_oldest_open(const WlCatcher *self)
{
    return wl_watch_get_oldest_open(self->recording->watch, self->next.from_ns);
}

static void join(WlCatcher *self, const WlMeasured *spike)
{
    WlCatchNote *note = &self->next.note;
    guint64 end_ns = spike->start_ns + spike->duration_ns;
    self->n_spikes++;
    self->last_seen = wl_now_ns();
    if (note->n_spikes++ == 0) {
        self->first_start_ns = spike->start_ns;
        self->first_end_ns = end_ns;
        self->first_seen = self->last_seen;
    }
    if (note->n_spikes == 1 || spike->duration_ns > note->worst.duration_ns)
        note->worst = *spike;
    self->first_start_ns = MIN(self->first_start_ns, spike->start_ns);
    self->last_end_ns = MAX(self->last_end_ns, end_ns);
}

void wl_catcher_add(WlCatcher *self, const WlMeasured *spike)
{
    g_autofree gpointer start_ns = NULL;
    if (g_hash_table_steal_extended(self->cut_open, GINT_TO_POINTER(spike->pid), NULL, &start_ns) &&
        *(guint64 *)start_ns == spike->start_ns)
        return;
    /* Here too, so that the catches do not depend on how much one round has read. */
    if (self->next.note.n_spikes && spike->start_ns > self->last_end_ns)
        cut_if_calm(self, MIN(spike->start_ns, get_oldest_open(self).start_ns));
    join(self, spike);
}

/* A wait that is over the limit already counts with its length so far. */
static void cut_now(WlCatcher *self)
{
    guint64 now_ns = wl_watch_get_time(self->recording->watch);
    WlMeasured open = get_oldest_open(self);
    open.duration_ns = now_ns - MIN(open.start_ns, now_ns);
    if (open.pid && open.duration_ns > (guint64)self->recording->setup->stop_over_ns) {
        join(self, &open);
        g_hash_table_insert(self->cut_open, GINT_TO_POINTER(open.pid),
                            g_memdup2(&open.start_ns, sizeof open.start_ns));
    }
    if (self->next.note.n_spikes)
        cut(self, now_ns);
}

/* Whether to cut although a spike may still be going on. */
static gboolean cannot_wait(const WlCatcher *self, const WlMeasured *open, guint64 now_ns)
{
    const WlReader *reader = self->recording->reader;
    if (!self->next.note.n_spikes) /* A hang is caught while the ring still has its start. */
        return open->pid &&
               (now_ns > open->start_ns + PATIENCE || wl_reader_is_crowded(reader, open->start_ns));
    return (open->start_ns == G_MAXUINT64 && wl_now_ns() - self->last_seen > SILENCE) ||
           wl_now_ns() - self->first_seen > PATIENCE ||
           wl_reader_is_crowded(reader, MIN(self->first_start_ns, open->start_ns));
}

guint64 wl_catcher_settle(WlCatcher *self)
{
    const WlCatchNote *note = &self->next.note;
    const WlMeasured open = get_oldest_open(self);
    guint64 now_ns = wl_watch_get_time(self->recording->watch);
    if (note->n_spikes)
        cut_if_calm(self, MIN(open.start_ns, now_ns));
    if (cannot_wait(self, &open, now_ns))
        cut_now(self);
    return note->n_spikes ? MIN(open.start_ns, self->first_start_ns) : open.start_ns;
}

gboolean wl_catcher_check(WlCatcher *self, GError **error)
{
    return wl_catch_saver_check(self->saver, error);
}

void wl_catcher_finish(WlCatcher *self)
{
    cut_now(self);
    wl_catch_saver_finish(self->saver);
}

guint64 wl_catcher_count_spikes(const WlCatcher *self)
{
    return self->n_spikes;
}
