#include "timeline/actions.h"

#include <glib/gi18n.h>

#include "timeline/menu.h"
#include "widgets/keys.h"
#include "widgets/menus.h"

#define ZOOM_PER_KEY 1.5
#define PANS_PER_VIEW 8
#define CLOSE_VIEW WL_MICROSECOND

static const WlScene *scene_of(gpointer timeline)
{
    return wl_document_scene(wl_timeline_document(timeline));
}

static void set_view(gpointer timeline, WlRange view)
{
    wl_document_set_view(wl_timeline_document(timeline), view);
}

static void zoom(gpointer timeline, double factor)
{
    const WlScene *scene = scene_of(timeline);
    wl_document_glide_view(wl_timeline_document(timeline),
                           wl_view_zoom_within(wl_scene_whole(scene), scene->view, factor,
                                               wl_timeline_anchor(timeline)));
}

static void zoom_in(GSimpleAction *action, GVariant *parameter, gpointer timeline)
{
    zoom(timeline, 1 / ZOOM_PER_KEY);
}

static void zoom_out(GSimpleAction *action, GVariant *parameter, gpointer timeline)
{
    zoom(timeline, ZOOM_PER_KEY);
}

static void zoom_to_fit(GSimpleAction *action, GVariant *parameter, gpointer timeline)
{
    set_view(timeline, wl_scene_whole(scene_of(timeline)));
}

static void zoom_to_limit(GSimpleAction *action, GVariant *parameter, gpointer timeline)
{
    WlTime anchor = wl_timeline_snapped_anchor(timeline);
    set_view(timeline, (WlRange){anchor - CLOSE_VIEW / 2, anchor + CLOSE_VIEW / 2});
}

static void zoom_to_selection(GSimpleAction *action, GVariant *parameter, gpointer timeline)
{
    set_view(timeline, scene_of(timeline)->selection);
    wl_document_set_selection(wl_timeline_document(timeline), WL_NO_RANGE);
}

static void frame(GSimpleAction *action, GVariant *parameter, gpointer timeline)
{
    WlRange span;
    g_variant_get(parameter, "(xx)", &span.from, &span.to);
    set_view(timeline, wl_view_frame_within(wl_scene_whole(scene_of(timeline)), span));
}

static void pan(GSimpleAction *action, GVariant *direction, gpointer timeline)
{
    const WlScene *scene = scene_of(timeline);
    WlTime step = MAX(wl_range_length(scene->view) / PANS_PER_VIEW, 1);
    wl_document_glide_view(wl_timeline_document(timeline),
                           wl_range_shift(scene->view, step * g_variant_get_int32(direction)));
}

static void scroll_rows(GSimpleAction *action, GVariant *direction, gpointer timeline)
{
    GtkAdjustment *scroll = wl_timeline_scroll(timeline);
    gtk_adjustment_set_value(scroll, gtk_adjustment_get_value(scroll) +
                                         gtk_adjustment_get_step_increment(scroll) *
                                             g_variant_get_int32(direction));
}

static void mark(GSimpleAction *action, GVariant *which, gpointer timeline)
{
    wl_document_set_mark(wl_timeline_document(timeline), g_variant_get_int32(which) != 0,
                         wl_timeline_snapped_anchor(timeline));
}

static void put_mark(GSimpleAction *action, GVariant *parameter, gpointer timeline)
{
    guint32 which;
    WlTime time;
    g_variant_get(parameter, "(ux)", &which, &time);
    wl_document_set_mark(wl_timeline_document(timeline), which != 0, time);
}

static void clear_marks(GSimpleAction *action, GVariant *parameter, gpointer timeline)
{
    for (guint which = 0; which < WL_N_MARKS; which++)
        wl_document_set_mark(wl_timeline_document(timeline), which, WL_NO_TIME);
}

static void select_between_marks(GSimpleAction *action, GVariant *parameter, gpointer timeline)
{
    const WlTime *marks = scene_of(timeline)->marks;
    wl_document_set_selection(wl_timeline_document(timeline),
                              (WlRange){MIN(marks[0], marks[1]), MAX(marks[0], marks[1])});
}

/* Counting needs marker A, so it is put down if it is missing. */
static void count_from_mark(GSimpleAction *action, GVariant *state, gpointer timeline)
{
    if (g_variant_get_boolean(state) && scene_of(timeline)->marks[0] == WL_NO_TIME)
        wl_document_set_mark(wl_timeline_document(timeline), 0,
                             wl_timeline_snapped_anchor(timeline));
    wl_document_count_from_mark(wl_timeline_document(timeline), g_variant_get_boolean(state));
}

static void go_back(GSimpleAction *action, GVariant *parameter, gpointer timeline)
{
    wl_document_step_history(wl_timeline_document(timeline), -1);
}

static void go_forward(GSimpleAction *action, GVariant *parameter, gpointer timeline)
{
    wl_document_step_history(wl_timeline_document(timeline), 1);
}

static void show_menu(GSimpleAction *action, GVariant *parameter, gpointer timeline)
{
    wl_timeline_show_menu_of_selection(timeline);
}

static void take_focus(GSimpleAction *action, GVariant *parameter, gpointer timeline)
{
    gtk_widget_grab_focus(timeline);
}

/* Each press clears one thing: the selection, then the markers, then the focus. */
static void dismiss(GSimpleAction *action, GVariant *parameter, gpointer timeline)
{
    const WlScene *scene = scene_of(timeline);
    if (scene->selection.from != WL_NO_TIME)
        wl_document_set_selection(wl_timeline_document(timeline), WL_NO_RANGE);
    else if (scene->marks[0] != WL_NO_TIME || scene->marks[1] != WL_NO_TIME)
        clear_marks(action, NULL, timeline);
    else
        wl_document_set_focus(wl_timeline_document(timeline), NULL);
}

static void toggle_task(GSimpleAction *action, GVariant *parameter, gpointer timeline)
{
    WlDocument *document = wl_timeline_document(timeline);
    guint32 task = g_variant_get_uint32(parameter);
    if (wl_document_has_task_row(document, task))
        wl_document_hide_task(document, task);
    else
        wl_document_show_task(document, task);
}

static void enable(GActionMap *actions, const char *name, gboolean enabled)
{
    g_simple_action_set_enabled(G_SIMPLE_ACTION(g_action_map_lookup_action(actions, name)),
                                enabled);
}

static void update_enabled(WlDocument *document, WlChange what, GActionMap *actions)
{
    const WlScene *scene = wl_document_scene(document);
    enable(actions, "zoom-to-selection", scene->selection.from != WL_NO_TIME);
    enable(actions, "clear-marks", scene->marks[0] != WL_NO_TIME || scene->marks[1] != WL_NO_TIME);
    enable(actions, "select-between-marks",
           scene->marks[0] != WL_NO_TIME && scene->marks[1] != WL_NO_TIME);
    enable(actions, "back", wl_document_can_step_history(document, -1));
    enable(actions, "forward", wl_document_can_step_history(document, 1));
    g_simple_action_set_state(
        G_SIMPLE_ACTION(g_action_map_lookup_action(actions, "count-from-mark")),
        g_variant_new_boolean(scene->counts_from_mark && scene->marks[0] != WL_NO_TIME));
}

static const WlKey anywhere[] = {
    {"w plus equal KP_Add", "view.zoom-in", N_("Zoom in")},
    {"s minus KP_Subtract", "view.zoom-out", N_("Zoom out")},
    {"a", "view.pan(-1)", N_("Move left")},
    {"d", "view.pan(1)", N_("Move right")},
    {"0", "view.zoom-to-fit", N_("Show the whole trace")},
    {"9", "view.zoom-to-limit", N_("Zoom in to a microsecond")},
    {"z", "view.zoom-to-selection", N_("Zoom to the selection")},
    {"1", "view.mark(0)", N_("Put marker A at the pointer")},
    {"2", "view.mark(1)", N_("Put marker B at the pointer")},
    {"x", "view.select-between-marks", N_("Select from marker to marker")},
    {"t", "view.count-from-mark", N_("Count time from marker A")},
    {"<Control>t", "view.take-focus", N_("Put the keyboard in the timeline")},
    {"Escape", "view.dismiss", N_("Clear the selection, markers or focus")},
};

static const WlKey history[] = {
    {"<Alt>Left", "view.back", N_("Previous view")},
    {"<Alt>Right", "view.forward", N_("Next view")},
};

static const WlKey menu_key[] = {{"Menu <Shift>F10", "view.show-menu", N_("Context menu")}};

/* Elsewhere, these keys move the focus. */
static const WlKey in_timeline[] = {
    {"Left", "view.pan(-1)", NULL},       {"Right", "view.pan(1)", NULL},
    {"Up", "view.scroll-rows(-1)", NULL}, {"Down", "view.scroll-rows(1)", NULL},
    {"Home", "view.zoom-to-fit", NULL},   {"Return", "view.zoom-to-selection", NULL},
};

void wl_timeline_list_keys(void)
{
    wl_keys_list(N_("Timeline"), anywhere, G_N_ELEMENTS(anywhere));
    wl_keys_list(N_("Timeline"), menu_key, G_N_ELEMENTS(menu_key));
    wl_keys_list(N_("Moving About"), history, G_N_ELEMENTS(history));
}

void wl_timeline_fill_view_menu(GMenu *menu)
{
    static const WlMenuItem zooming[] = {
        {N_("Zoom _In"), "view.zoom-in"},
        {N_("Zoom _Out"), "view.zoom-out"},
        {N_("Zoom to _Selection"), "view.zoom-to-selection"},
        {N_("Show the _Whole Trace"), "view.zoom-to-fit"},
    };
    static const WlMenuItem marking[] = {
        {N_("Count _Time From Marker A"), "view.count-from-mark"},
    };
    wl_menu_add_items(menu, zooming, G_N_ELEMENTS(zooming));
    wl_menu_add_items(menu, marking, G_N_ELEMENTS(marking));
}

GActionGroup *wl_timeline_add_actions(WlTimeline *timeline, GtkWidget *owner)
{
    static const GActionEntry entries[] = {
        {.name = "zoom-in", .activate = zoom_in},
        {.name = "zoom-out", .activate = zoom_out},
        {.name = "zoom-to-fit", .activate = zoom_to_fit},
        {.name = "zoom-to-selection", .activate = zoom_to_selection},
        {.name = "frame", .activate = frame, .parameter_type = "(xx)"},
        {.name = "pan", .activate = pan, .parameter_type = "i"},
        {.name = "scroll-rows", .activate = scroll_rows, .parameter_type = "i"},
        {.name = "mark", .activate = mark, .parameter_type = "i"},
        {.name = "put-mark", .activate = put_mark, .parameter_type = "(ux)"},
        {.name = "clear-marks", .activate = clear_marks},
        {.name = "zoom-to-limit", .activate = zoom_to_limit},
        {.name = "select-between-marks", .activate = select_between_marks},
        {.name = "count-from-mark", .state = "false", .change_state = count_from_mark},
        {.name = "back", .activate = go_back},
        {.name = "forward", .activate = go_forward},
        {.name = "show-menu", .activate = show_menu},
        {.name = "take-focus", .activate = take_focus},
        {.name = "dismiss", .activate = dismiss},
        {.name = "toggle-task", .activate = toggle_task, .parameter_type = "u"},
    };
    GSimpleActionGroup *actions = g_simple_action_group_new();
    g_action_map_add_action_entries(G_ACTION_MAP(actions), entries, G_N_ELEMENTS(entries),
                                    timeline);
    gtk_widget_insert_action_group(owner, "view", G_ACTION_GROUP(actions));

    wl_keys_bind(owner, history, G_N_ELEMENTS(history));
    wl_keys_bind(GTK_WIDGET(timeline), menu_key, G_N_ELEMENTS(menu_key));
    wl_keys_bind(owner, anywhere, G_N_ELEMENTS(anywhere));
    wl_keys_bind(GTK_WIDGET(timeline), in_timeline, G_N_ELEMENTS(in_timeline));

    WlDocument *document = wl_timeline_document(timeline);
    g_signal_connect_object(document, "changed", G_CALLBACK(update_enabled), actions, 0);
    update_enabled(document, 0, G_ACTION_MAP(actions));
    return G_ACTION_GROUP(actions);
}
