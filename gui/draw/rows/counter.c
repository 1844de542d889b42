/* The readings of a C| marker. Processes may share a name, so the second is "name #2". */
#include <glib/gi18n-lib.h>

#include "level-painter.h"

typedef struct {
    GArray *ids;
    GHashTable *counters; /* By id. */
} Index;

static gpointer make_index(const WlTrace *trace, guint unused)
{
    Index *index = g_new(Index, 1);
    *index = (Index){g_array_new(FALSE, FALSE, sizeof(guint32)), g_hash_table_new(NULL, NULL)};
    g_autoptr(GHashTable) uses = g_hash_table_new(g_str_hash, g_str_equal);
    for (guint i = 0; i < trace->counters->len; i++) {
        WlCounter *counter = &g_array_index(trace->counters, WlCounter, i);
        guint use = GPOINTER_TO_UINT(g_hash_table_lookup(uses, counter->name)) + 1;
        g_hash_table_insert(uses, (char *)counter->name, GUINT_TO_POINTER(use));
        g_autofree char *numbered = g_strdup_printf("%s #%u", counter->name, use);
        guint32 id = g_quark_from_string(use > 1 ? numbered : counter->name);
        g_array_append_val(index->ids, id);
        g_hash_table_insert(index->counters, GUINT_TO_POINTER(id), counter);
    }
    return index;
}

static void free_index(gpointer index)
{
    g_array_unref(((Index *)index)->ids);
    g_hash_table_unref(((Index *)index)->counters);
    g_free(index);
}

static const Index *index_of(const WlTrace *trace)
{
    static const WlDerived derived = {make_index, free_index};
    return wl_trace_derive(trace, &derived, 0);
}

static const WlCounter *find_counter(const WlTrace *trace, guint32 id)
{
    return g_hash_table_lookup(index_of(trace)->counters, GUINT_TO_POINTER(id));
}

static gboolean exists(const WlTrace *trace, guint32 id)
{
    return find_counter(trace, id) != NULL;
}

static void list(const WlTrace *trace, GArray *ids)
{
    g_array_append_vals(ids, index_of(trace)->ids->data, index_of(trace)->ids->len);
}

static char *title(const WlTrace *trace, guint32 id)
{
    return g_strdup(g_quark_to_string(id));
}

static WlLevels levels_of(const WlTrace *trace, guint32 id)
{
    const WlCounter *counter = find_counter(trace, id);
    return (WlLevels){&counter->readings, counter->decimals, NULL};
}

static void draw(const WlRow *row, const WlFrame *frame, WlBox heading, WlBox box)
{
    wl_frame_heading(frame, heading,
                     wl_frame_name(frame, WL_NAME_COUNTER, g_quark_to_string(row->id)),
                     _("Counter"), 0);
    wl_levels_paint(frame, levels_of(frame->trace, row->id), box, frame->theme->load);
}

static void hit_row(const WlRow *row, const WlProbe *probe, WlHit *hit)
{
    if (wl_levels_hit(probe, levels_of(probe->trace, row->id), hit))
        hit->title = title(probe->trace, row->id);
}

const WlRowClass wl_counter_row = {
    .name = "counter",
    .scope = WL_SCOPE_NAMED,
    .automatic = TRUE,
    .exists = exists,
    .list = list,
    .title = title,
    .height = WL_LEVELS_HEIGHT,
    .draw = draw,
    .hit = hit_row,
};
