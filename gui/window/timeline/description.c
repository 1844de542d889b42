#include "timeline/description.h"

#include <glib/gi18n.h>

#include "arrange.h"
#include "report/account.h"

char *wl_describe_range(const WlTrace *trace, WlRange range)
{
    WlLabel start = wl_time_label(trace, range.from);
    if (range.from == range.to || trace->timeless)
        return g_strdup(start.text);
    return g_strdup_printf(_("%s, from %s"),
                           wl_duration_label(trace, wl_range_length(range), 4).text, start.text);
}

static char *describe(WlDocument *document, WlChange what)
{
    const WlScene *scene = wl_document_scene(document);
    const WlTime *marks = scene->marks;
    if (what & WL_CHANGE_MESSAGE)
        return g_strdup(wl_document_message(document));
    if (what & WL_CHANGE_FOCUS && scene->focus)
        return wl_tell_summary(scene->focus, NULL);
    if (what & WL_CHANGE_SELECTION && scene->selection.from != WL_NO_TIME) {
        g_autofree char *range = wl_describe_range(scene->trace, scene->selection);
        return g_strdup_printf(_("Selected %s"), range);
    }
    if (what & WL_CHANGE_MARKS && marks[0] != WL_NO_TIME && marks[1] != WL_NO_TIME) {
        g_autofree char *range = wl_describe_range(
            scene->trace, (WlRange){MIN(marks[0], marks[1]), MAX(marks[0], marks[1])});
        return g_strdup_printf(_("Between the markers: %s"), range);
    }
    const WlRow *row = what & WL_CHANGE_SELECTED_ROW ? wl_scene_selected_row(scene) : NULL;
    if (row) {
        g_autofree char *title = wl_row_key_title(scene, wl_row_key(row));
        return g_strdup_printf(row->collapsed ? _("Row %s, collapsed") : _("Row %s"), title);
    }
    if (what & WL_CHANGE_EVENT && scene->cursor != WL_NO_TIME)
        return g_strdup_printf(_("Cursor at %s"), wl_time_label(scene->trace, scene->cursor).text);
    return NULL;
}

char *wl_describe_change(WlDocument *document, WlChange what)
{
    g_autofree char *text = describe(document, what);
    return text ? g_strdup_printf(_("Timeline. %s"), text) : NULL;
}
