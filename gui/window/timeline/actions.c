#include "timeline/actions.h"

#define ZOOM_PER_KEY 1.5
#define PANS_PER_VIEW 8

static WlScene *scene_of(gpointer timeline)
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
    set_view(timeline,
             wl_view_zoom(scene->trace, scene->view, factor, wl_timeline_anchor(timeline)));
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
    set_view(timeline, wl_view_whole(scene_of(timeline)->trace));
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
    set_view(timeline, wl_view_frame(scene_of(timeline)->trace, span));
}

static void pan(GSimpleAction *action, GVariant *direction, gpointer timeline)
{
    const WlScene *scene = scene_of(timeline);
    WlTime step = MAX(wl_range_length(scene->view) / PANS_PER_VIEW, 1);
    set_view(timeline,
             wl_view_pan(scene->trace, scene->view, step * g_variant_get_int32(direction)));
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
                         wl_timeline_anchor(timeline));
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

/* One thing at a time, the most fleeting first. */
static void dismiss(GSimpleAction *action, GVariant *parameter, gpointer timeline)
{
    const WlScene *scene = scene_of(timeline);
    if (scene->selection.from != WL_NO_TIME)
        wl_document_set_selection(wl_timeline_document(timeline), WL_NO_RANGE);
    else if (scene->marks[0] != WL_NO_TIME || scene->marks[1] != WL_NO_TIME)
        clear_marks(action, NULL, timeline);
    else
        wl_document_clear_focus(wl_timeline_document(timeline));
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
}

typedef struct {
    const char *keys, *action;
    int argument; /* NO_ARGUMENT if it takes none. */
} Key;

#define NO_ARGUMENT G_MININT

static void add_keys(GtkWidget *widget, const Key *keys, gsize count)
{
    GtkEventController *controller = gtk_shortcut_controller_new();
    for (gsize i = 0; i < count; i++) {
        GtkShortcut *shortcut = gtk_shortcut_new(gtk_shortcut_trigger_parse_string(keys[i].keys),
                                                 gtk_named_action_new(keys[i].action));
        if (keys[i].argument != NO_ARGUMENT)
            gtk_shortcut_set_arguments(shortcut, g_variant_new_int32(keys[i].argument));
        gtk_shortcut_controller_add_shortcut(GTK_SHORTCUT_CONTROLLER(controller), shortcut);
    }
    gtk_widget_add_controller(widget, controller);
}

void wl_timeline_add_actions(WlTimeline *timeline, GtkWidget *owner)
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
        {.name = "dismiss", .activate = dismiss},
        {.name = "toggle-task", .activate = toggle_task, .parameter_type = "u"},
    };
    static const Key anywhere[] = {
        {"w|plus|equal|KP_Add", "view.zoom-in", NO_ARGUMENT},
        {"s|minus|KP_Subtract", "view.zoom-out", NO_ARGUMENT},
        {"a", "view.pan", -1},
        {"d", "view.pan", 1},
        {"0|KP_0", "view.zoom-to-fit", NO_ARGUMENT},
        {"z", "view.zoom-to-selection", NO_ARGUMENT},
        {"1|KP_1", "view.mark", 0},
        {"2|KP_2", "view.mark", 1},
        {"Escape", "view.dismiss", NO_ARGUMENT},
    };
    /* Elsewhere, these keys move the focus. */
    static const Key in_timeline[] = {
        {"Left", "view.pan", -1},
        {"Right", "view.pan", 1},
        {"Up", "view.scroll-rows", -1},
        {"Down", "view.scroll-rows", 1},
        {"Home", "view.zoom-to-fit", NO_ARGUMENT},
        {"Return", "view.zoom-to-selection", NO_ARGUMENT},
    };
    g_autoptr(GSimpleActionGroup) actions = g_simple_action_group_new();
    g_action_map_add_action_entries(G_ACTION_MAP(actions), entries, G_N_ELEMENTS(entries),
                                    timeline);
    gtk_widget_insert_action_group(owner, "view", G_ACTION_GROUP(actions));
    add_keys(owner, anywhere, G_N_ELEMENTS(anywhere));
    add_keys(GTK_WIDGET(timeline), in_timeline, G_N_ELEMENTS(in_timeline));

    WlDocument *document = wl_timeline_document(timeline);
    g_signal_connect_object(document, "changed", G_CALLBACK(update_enabled), actions, 0);
    update_enabled(document, 0, G_ACTION_MAP(actions));
}
