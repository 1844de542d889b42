#include "query.h"

#include <glib/gi18n-lib.h>

WlRange wl_scope_range(const WlScene *scene)
{
    return scene->selection.from == WL_NO_TIME ? WL_ALL_TIME : scene->selection;
}

void wl_query_init(WlQuery *query, WlDocument *document)
{
    const WlScene *scene = wl_document_scene(document);
    *query = (WlQuery){
        .trace = wl_trace_ref(scene->trace),
        .range = wl_scope_range(scene),
        .kind = scene->kind,
        .chosen = g_array_new(FALSE, FALSE, sizeof(guint32)),
    };
    for (guint i = 0; i < scene->rows->len; i++) {
        const WlRow *row = scene->rows->pdata[i];
        if (wl_row_is_primary(row, scene->kinds->task))
            g_array_append_val(query->chosen, row->id);
    }
}

void wl_query_clear(WlQuery *query)
{
    wl_trace_unref(query->trace);
    g_array_unref(query->chosen);
}

char *wl_scope_label(const WlTrace *trace, WlRange range)
{
    if (range.from == WL_NO_TIME)
        return g_strdup(_("Whole trace"));
    return g_strdup_printf(_("Selection, %s"),
                           wl_duration_label(trace, wl_range_length(range), 3).text);
}
