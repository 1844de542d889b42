#include "row-data.h"

#include "background.h"
#include "kernel/pass.h"

#define PENDING_HEIGHT 24.0

typedef struct {
    const WlTrace *trace;
    WlRowData data;
} Track;

struct WlRowLoader {
    GArray *tracks; /* Track: those that have been derived. */
    WlBackground *running;
    void (*loaded)(gpointer owner);
    gpointer owner;
};

WlRowLoader *wl_row_loader_new(void (*loaded)(gpointer owner), gpointer owner)
{
    WlRowLoader loader = {g_array_new(FALSE, FALSE, sizeof(Track)), NULL, loaded, owner};
    return g_memdup2(&loader, sizeof loader);
}

void wl_row_loader_free(WlRowLoader *loader)
{
    wl_background_cancel(&loader->running);
    g_array_unref(loader->tracks);
    g_free(loader);
}

void wl_row_loader_forget(WlRowLoader *loader, const WlTrace *trace)
{
    wl_background_cancel(&loader->running);
    for (guint i = loader->tracks->len; i-- > 0;)
        if (g_array_index(loader->tracks, Track, i).trace == trace)
            g_array_remove_index_fast(loader->tracks, i);
}

gboolean wl_scene_has_row_data(const WlScene *scene, WlRowKey key)
{
    if ((!scene->loader && !scene->awaits_loader) || !key.kind->data)
        return TRUE;
    const WlTrace *trace = wl_scene_trace_of(scene, key.source);
    WlRowData data = key.kind->data(trace, key.id);
    for (guint i = 0; scene->loader && i < scene->loader->tracks->len; i++) {
        const Track *track = &g_array_index(scene->loader->tracks, Track, i);
        if (track->trace == trace && track->data.derive == data.derive &&
            track->data.variant == data.variant && track->data.id == data.id)
            return TRUE;
    }
    return !wl_is_costly(trace, data.n_events);
}

static gpointer derive(gpointer input, WlJob *job)
{
    Track *track = input;
    track->data.derive(track->trace, track->data.variant, track->data.id);
    return track;
}

static void finish(gpointer owner, gpointer track)
{
    WlRowLoader *loader = owner;
    g_array_append_vals(loader->tracks, track, 1);
    loader->loaded(loader->owner);
}

static void free_track(gpointer track)
{
    wl_trace_unref((WlTrace *)((Track *)track)->trace);
    g_free(track);
}

gboolean wl_scene_request_row_data(const WlScene *scene, WlRowKey key)
{
    static const WlWork work = {derive, finish, free_track, NULL};
    if (wl_scene_has_row_data(scene, key))
        return TRUE;
    WlRowLoader *loader = scene->loader;
    if (!loader->running) {
        const WlTrace *trace = wl_scene_trace_of(scene, key.source);
        Track track = {wl_trace_ref(trace), key.kind->data(trace, key.id)};
        wl_background_start(&loader->running, &work, g_memdup2(&track, sizeof track), loader);
    }
    return FALSE;
}

double wl_scene_natural_height(const WlScene *scene, WlRowKey key)
{
    if (!key.kind->natural_height)
        return key.kind->height;
    if (key.kind->sized_by_data && !wl_scene_has_row_data(scene, key))
        return PENDING_HEIGHT;
    return key.kind->natural_height(wl_scene_trace_of(scene, key.source), key.id);
}

void wl_scene_fit_heights(WlScene *scene)
{
    for (guint i = 0; i < scene->rows->len; i++) {
        WlRow *row = scene->rows->pdata[i];
        if (row->kind->sized_by_data && row->height == PENDING_HEIGHT)
            row->height = wl_scene_natural_height(scene, wl_row_key(row));
    }
}
