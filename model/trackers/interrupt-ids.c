#include "trackers/interrupt-ids.h"

#include "base/compare.h"

typedef struct {
    WlInterrupt interrupt;
    WlTime time;     /* Where it was first seen, */
    guint cpu, rank; /* and how many that CPU had met before. */
    guint32 id;
} Sighting;

struct WlInterruptIds {
    WlTrace *trace;
    GMutex lock;
    GHashTable *ids;
    GArray *sightings; /* By id. */
    guint32 *final_ids;
};

static guint hash_interrupt(gconstpointer data)
{
    const WlInterrupt *key = data;
    return ((key->name * 31 + key->number) * 31 + (guint)key->address) * 31 + key->level;
}

static gboolean equal_interrupts(gconstpointer a, gconstpointer b)
{
    const WlInterrupt *left = a, *right = b;
    return left->level == right->level && left->number == right->number &&
           left->name == right->name && left->address == right->address;
}

GHashTable *wl_interrupt_table_new(void)
{
    return g_hash_table_new_full(hash_interrupt, equal_interrupts, g_free, NULL);
}

WlInterruptIds *wl_interrupt_ids_new(WlTrace *trace)
{
    WlInterruptIds *self = g_new0(WlInterruptIds, 1);
    self->trace = trace;
    g_mutex_init(&self->lock);
    self->ids = wl_interrupt_table_new();
    self->sightings = g_array_new(FALSE, FALSE, sizeof(Sighting));
    return self;
}

void wl_interrupt_ids_free(WlInterruptIds *self)
{
    g_mutex_clear(&self->lock);
    g_hash_table_unref(self->ids);
    g_array_unref(self->sightings);
    g_free(self->final_ids);
    g_free(self);
}

static int compare_sightings(gconstpointer a, gconstpointer b)
{
    const Sighting *left = a, *right = b;
    return left->time != right->time ? WL_COMPARE(left->time, right->time)
           : left->cpu != right->cpu ? WL_COMPARE(left->cpu, right->cpu)
                                     : WL_COMPARE(left->rank, right->rank);
}

guint32 wl_interrupt_id(WlInterruptIds *self, GHashTable *known, const WlInterrupt *interrupt,
                        WlTime time, guint cpu)
{
    gpointer id;
    if (g_hash_table_lookup_extended(known, interrupt, NULL, &id))
        return GPOINTER_TO_UINT(id);
    g_mutex_lock(&self->lock);
    Sighting seen = {*interrupt, time, cpu, g_hash_table_size(known), self->sightings->len};
    if (g_hash_table_lookup_extended(self->ids, interrupt, NULL, &id)) {
        seen.id = GPOINTER_TO_UINT(id);
        Sighting *first = &g_array_index(self->sightings, Sighting, seen.id);
        *first = compare_sightings(&seen, first) < 0 ? seen : *first;
    } else {
        g_hash_table_insert(self->ids, g_memdup2(interrupt, sizeof *interrupt),
                            GUINT_TO_POINTER(seen.id));
        g_array_append_val(self->sightings, seen);
    }
    g_mutex_unlock(&self->lock);
    g_hash_table_insert(known, g_memdup2(interrupt, sizeof *interrupt), GUINT_TO_POINTER(seen.id));
    return seen.id;
}

/* A CPU's number is its idle task's id. */
static void renumber(guint id, gpointer data)
{
    const WlInterruptIds *self = data;
    for (guint level = 0; id < self->trace->n_cpus && level < WL_N_INTERRUPT_LEVELS; level++) {
        const WlSteps *track = &self->trace->cpus[id].interrupts[level];
        for (guint32 step = 0; step < track->length; step++) {
            guint32 value = track->values[step];
            track->values[step] =
                value ? wl_span_value(wl_span_class(value), self->final_ids[wl_span_payload(value)])
                      : 0;
        }
    }
    const WlTask *task = wl_trace_task(self->trace, id);
    for (guint32 i = 0; i < task->n_wakes; i++)
        if (task->wakes[i].waker_kind == WL_WAKER_INTERRUPT)
            task->wakes[i].waker = self->final_ids[task->wakes[i].waker];
}

void wl_interrupt_ids_finish(WlInterruptIds *self)
{
    g_array_sort(self->sightings, compare_sightings);
    self->final_ids = g_new(guint32, self->sightings->len);
    gboolean differs = FALSE;
    for (guint32 i = 0; i < self->sightings->len; i++) {
        const Sighting *seen = &g_array_index(self->sightings, Sighting, i);
        g_array_append_vals(self->trace->interrupts, &seen->interrupt, 1);
        self->final_ids[seen->id] = i;
        differs |= seen->id != i;
    }
    wl_parallel_for(differs ? self->trace->tasks->len : 0, renumber, self);
}
