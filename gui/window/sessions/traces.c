/* Several traces on one axis: adding, shifting and closing them. */
#include <glib/gi18n.h>

#include "shell/features.h"
#include "shell/prompt.h"
#include "widgets/choosers.h"
#include "widgets/menus.h"
#include "widgets/typed-time.h"

static gboolean is_added(gpointer window, guint source)
{
    return source > 0 && source < wl_window_scene(window)->traces->len;
}

static void append_chosen(gpointer window, const char *path)
{
    WlSession *session = wl_session_of_scene(wl_window_scene(window));
    WlOpening *opening;
    if (wl_is_overlay_file(path)) {
        opening = wl_opening_new_reload(session);
    } else {
        opening = wl_opening_new_again(wl_window_scene(window));
        opening->session = session;
    }
    wl_opening_append(opening, path);
    wl_window_open(window, opening);
}

static void append(GSimpleAction *action, GVariant *parameter, gpointer window)
{
    wl_choose_file_to_open(window, _("Add a Trace"), append_chosen, window);
}

static void shift(WlWindow *window, guint source, WlTime offset)
{
    if (!wl_document_shift_trace(wl_window_document(window), source, offset))
        wl_window_toast(window, _("A trace cannot be shifted that far"));
}

static gboolean take_offset(WlWindow *window, const char *text, gpointer source, gboolean for_real)
{
    WlTime offset;
    if (!wl_parse_signed_time(text, &offset) || !is_added(window, *(guint *)source))
        return FALSE;
    if (for_real)
        shift(window, *(guint *)source, offset);
    return TRUE;
}

static void ask_for_offset(GSimpleAction *action, GVariant *parameter, gpointer window)
{
    static const WlPrompt prompt = {N_("Shift the Trace"), N_("_Shift"), take_offset};
    guint source = g_variant_get_uint32(parameter);
    if (is_added(window, source))
        wl_prompt(window, &prompt, _("This is added to each of its times, as in “-2.5 ms”."),
                  wl_offset_label(wl_scene_offset_of(wl_window_scene(window), source)).text,
                  g_memdup2(&source, sizeof source));
}

static void shift_by_marks(GSimpleAction *action, GVariant *parameter, gpointer window)
{
    const WlScene *scene = wl_window_scene(window);
    guint source = g_variant_get_uint32(parameter);
    if (is_added(window, source) && scene->marks[0] != WL_NO_TIME && scene->marks[1] != WL_NO_TIME)
        shift(window, source,
              wl_scene_offset_of(scene, source) + (scene->marks[0] - scene->marks[1]));
}

static void close_trace(GSimpleAction *action, GVariant *source, gpointer window)
{
    if (is_added(window, g_variant_get_uint32(source)))
        wl_document_close_trace(wl_window_document(window), g_variant_get_uint32(source));
}

/* Analyses are of the primary trace, so any of them may become that. */
static void make_primary(GSimpleAction *action, GVariant *source, gpointer window)
{
    if (!is_added(window, g_variant_get_uint32(source)))
        return;
    WlScene *scene = wl_scene_with_primary(wl_window_scene(window), g_variant_get_uint32(source));

    WlOpening *opening = wl_opening_new(scene->trace->path);
    opening->scene = scene;
    opening->session = wl_session_of_scene(scene);
    wl_window_open(window, opening);
}

static void fill_chooser(GtkMenuButton *chooser, WlChange what, WlDocument *document)
{
    const WlScene *scene = wl_document_scene(document);
    if (!(what & WL_CHANGE_TRACES))
        return;
    g_autoptr(GMenu) menu = g_menu_new();
    for (guint source = 1; source < scene->traces->len; source++) {
        g_autofree char *name = g_filename_display_basename(wl_scene_trace_of(scene, source)->path);
        g_autofree char *label = g_strdup_printf(_("Analyse %s"), name);
        wl_menu_add_literal(menu, label, "win.make-primary-trace", g_variant_new_uint32(source));
    }
    gtk_menu_button_set_menu_model(chooser, G_MENU_MODEL(menu));
    gtk_widget_set_visible(GTK_WIDGET(chooser), scene->traces->len > 1);
}

static GtkWidget *new_chooser(WlDocument *document)
{
    g_autofree char *name = g_filename_display_basename(wl_document_trace(document)->path);
    g_autofree char *text = g_strdup_printf(_("Analysing %s"), name);
    GtkWidget *label =
        g_object_new(GTK_TYPE_LABEL, "label", text, "ellipsize", PANGO_ELLIPSIZE_MIDDLE, NULL);
    GtkMenuButton *chooser = g_object_new(
        GTK_TYPE_MENU_BUTTON, "child", label, "always-show-arrow", TRUE, "tooltip-text",
        _("The trace that incidents, tasks, latencies, statistics and plots are of"), NULL);
    gtk_widget_add_css_class(GTK_WIDGET(chooser), "trace-chooser");
    fill_chooser(chooser, WL_CHANGE_TRACES, document);
    g_signal_connect_object(document, "changed", G_CALLBACK(fill_chooser), chooser,
                            G_CONNECT_SWAPPED);
    return GTK_WIDGET(chooser);
}

static void populate_menu(WlTimeline *timeline, GMenu *menu, const WlHit *hit, const WlRow *row)
{
    if (!row || row->source == 0)
        return;
    const WlTime *marks = wl_document_scene(wl_timeline_document(timeline))->marks;
    g_autoptr(GVariant) source = g_variant_ref_sink(g_variant_new_uint32(row->source));
    GMenu *section = wl_menu_add_section(menu);
    wl_menu_add_literal(section, _("Shift This Trace…"), "win.shift-trace", source);
    if (marks[0] != WL_NO_TIME && marks[1] != WL_NO_TIME)
        wl_menu_add_literal(section, _("Shift It From Marker B to A"), "win.shift-by-marks",
                            source);
    wl_menu_add_literal(section, _("Analyse This Trace"), "win.make-primary-trace", source);
    wl_menu_add_literal(section, _("Close This Trace"), "win.close-trace", source);
}

static void follow_document(WlWindow *window)
{
    wl_workspace_add_side_bar(wl_window_workspace(window), new_chooser(wl_window_document(window)));
    g_signal_connect(wl_workspace_timeline(wl_window_workspace(window)), "populate-menu",
                     G_CALLBACK(populate_menu), NULL);
}

void wl_traces_install(WlWindow *window)
{
    static const GActionEntry entries[] = {
        {.name = "append-trace", .activate = append},
        {.name = "shift-trace", .activate = ask_for_offset, .parameter_type = "u"},
        {.name = "shift-by-marks", .activate = shift_by_marks, .parameter_type = "u"},
        {.name = "make-primary-trace", .activate = make_primary, .parameter_type = "u"},
        {.name = "close-trace", .activate = close_trace, .parameter_type = "u"},
    };
    static const WlKey keys[] = {
        {"<Control><Shift>a", "win.append-trace", N_("Add a trace to the same axis")}};
    static const WlMenuItem items[] = {{N_("_Add a Trace…"), "win.append-trace"}};
    wl_window_add_document_actions(window, entries, G_N_ELEMENTS(entries));
    wl_window_add_keys(window, N_("General"), keys, G_N_ELEMENTS(keys));
    wl_menu_add_items(wl_window_menu(window, WL_MENU_FILE), items, G_N_ELEMENTS(items));
    g_signal_connect(window, "document-changed", G_CALLBACK(follow_document), NULL);
}
