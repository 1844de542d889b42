#include "shell/window.h"

#include <glib/gi18n.h>

#include "background.h"
#include "base/error.h"
#include "base/program.h"
#include "shell/archive-chooser.h"
#include "shell/features.h"
#include "shell/outline-view.h"
#include "shell/welcome.h"
#include "timeline/actions.h"
#include "widgets/choosers.h"
#include "widgets/menus.h"
#include "widgets/recent.h"
#include "widgets/settings.h"
#include "widgets/widgets.h"

#define PROGRESS_INTERVAL_MS 120
#define MOST_RECENT 10

struct _WlWindow {
    AdwApplicationWindow parent;
    WlDocument *document;
    WlBackground *loading;
    guint progress_timer, arrival_idle;

    AdwWindowTitle *title;
    AdwToastOverlay *toasts;
    GtkStack *stack;
    WlWelcome *welcome;
    AdwStatusPage *loading_page, *error_page;
    GtkWidget *open_part;
    GtkProgressBar *progress;
    WlOutlineView *outline;
    AdwBin *workspace_bin;
    AdwHeaderBar *header;
    GtkWidget *chart_view; /* Weak. */
    GMenu *recent_menu, *menus[WL_N_MENUS];
};

G_DEFINE_FINAL_TYPE(WlWindow, wl_window, ADW_TYPE_APPLICATION_WINDOW)

WlWindow *wl_window_new(GtkApplication *application)
{
    WlWindow *self = g_object_new(WL_TYPE_WINDOW, "application", application, NULL);
    wl_settings_keep_size(GTK_WINDOW(self));
    return self;
}

WlDocument *wl_window_document(WlWindow *self)
{
    return self->document;
}

const WlScene *wl_window_scene(WlWindow *self)
{
    return wl_document_scene(self->document);
}

WlWorkspace *wl_window_workspace(WlWindow *self)
{
    return self->document ? WL_WORKSPACE(adw_bin_get_child(self->workspace_bin)) : NULL;
}

void wl_window_toast(WlWindow *self, const char *text)
{
    adw_toast_overlay_add_toast(self->toasts, wl_toast_new(text));
}

AdwToast *wl_window_offer(WlWindow *self, const char *text, const char *button, const char *action)
{
    AdwToast *toast = wl_toast_new(text);
    adw_toast_set_button_label(toast, button);
    adw_toast_set_detailed_action_name(toast, action);
    adw_toast_overlay_add_toast(self->toasts, toast);

    return toast;
}

void wl_window_set_chart_view(WlWindow *self, GtkWidget *view)
{
    g_set_weak_pointer(&self->chart_view, view);
}

GtkWidget *wl_window_chart_view(WlWindow *self)
{
    return self->chart_view;
}

GMenu *wl_window_menu(WlWindow *self, WlMenuId id)
{
    return self->menus[id];
}

static void enable(GSimpleAction *action)
{
    g_simple_action_set_enabled(action, TRUE);
}

void wl_window_add_document_actions(WlWindow *self, const GActionEntry *entries, gsize count)
{
    g_action_map_add_action_entries(G_ACTION_MAP(self), entries, (int)count, self);
    for (gsize i = 0; i < count; i++) {
        GAction *action = g_action_map_lookup_action(G_ACTION_MAP(self), entries[i].name);
        g_simple_action_set_enabled(G_SIMPLE_ACTION(action), self->document != NULL);
        g_signal_connect_object(self, "document-changed", G_CALLBACK(enable), action,
                                G_CONNECT_SWAPPED);
    }
}

void wl_window_add_keys(WlWindow *self, const char *group, const WlKey *keys, gsize count)
{
    wl_keys_bind(GTK_WIDGET(self), keys, count);
    wl_keys_list(group, keys, count);
}

void wl_window_add_header_button(WlWindow *self, GtkWidget *button)
{
    adw_header_bar_pack_end(self->header, button);
}

static void show_keys(GtkWidget *widget, const char *action, GVariant *parameter)
{
    wl_keys_show_window(GTK_WINDOW(widget));
}

static void show_title(WlWindow *self, const WlTrace *trace)
{
    g_autofree char *name = g_filename_display_basename(trace->path);
    g_autofree char *cpus =
        g_strdup_printf(ngettext("%u CPU", "%u CPUs", trace->n_cpus), trace->n_cpus);
    g_autofree char *events = g_strdup_printf(ngettext("%s event", "%s events", trace->n_events),
                                              wl_format_count(trace->n_events).text);
    WlLabel length = wl_duration_label(trace, trace->end - trace->start, 3);
    g_autofree char *facts =
        g_strjoin(" · ", cpus, events, *length.text && trace->n_events ? length.text : NULL, NULL);
    adw_window_title_set_title(self->title, name);
    adw_window_title_set_subtitle(self->title, facts);
    g_autofree char *title = g_strdup_printf(_("%s – Wakeline"), name);
    gtk_window_set_title(GTK_WINDOW(self), title);
}

static void cancel_loading(WlWindow *self)
{
    wl_background_cancel(&self->loading);
    g_clear_handle_id(&self->progress_timer, g_source_remove);
    g_clear_handle_id(&self->arrival_idle, g_source_remove);
}

static void stop_loading(WlWindow *self)
{
    cancel_loading(self);
    gtk_stack_set_visible_child_name(self->stack, self->document ? "workspace" : "welcome");
    if (self->document)
        gtk_widget_grab_focus(GTK_WIDGET(wl_workspace_timeline(wl_window_workspace(self))));
}

static gpointer load(gpointer opening, WlJob *job)
{
    wl_opening_load(opening, job);
    return opening;
}

static void show_document(WlWindow *self, WlDocument *document, WlWorkspace *workspace,
                          const WlOpening *opening)
{
    g_signal_emit_by_name(self, "document-leaving");
    WlWorkspace *earlier = self->document ? g_object_ref(wl_window_workspace(self)) : NULL;
    WlDocument *previous = self->document;
    self->document = g_object_ref(document);
    gtk_window_set_focus(GTK_WINDOW(self), NULL);
    gtk_widget_insert_action_group(GTK_WIDGET(self), "view", wl_workspace_actions(workspace));
    adw_bin_set_child(self->workspace_bin, GTK_WIDGET(workspace));
    g_signal_emit_by_name(self, "opened", opening);
    g_signal_emit_by_name(self, "document-changed");
    wl_workspace_arrange(workspace);
    if (earlier)
        wl_workspace_copy_panes(workspace, earlier, opening->session && !opening->resumed);
    g_clear_object(&earlier);
    wl_name_by_tooltips(GTK_WIDGET(self));
    wl_document_reveal(document);
    g_clear_object(&previous);
}

static void show_error(WlWindow *self, const WlOpening *opening)
{
    stop_loading(self);
    g_autofree char *markup = g_markup_escape_text(opening->error->message, -1);
    adw_status_page_set_description(self->error_page, markup);
    gtk_stack_set_visible_child_name(self->stack, "error");
    g_autofree char *reason = g_utf8_make_valid(opening->error->message, -1);
    gtk_widget_set_visible(self->open_part,
                           g_error_matches(opening->error, WL_ERROR, WL_ERROR_NO_MEMORY) &&
                               !opening->scene && !opening->session);
    gtk_actionable_set_action_target(GTK_ACTIONABLE(self->open_part), "(^ays)", opening->path,
                                     reason);
    gtk_actionable_set_action_name(GTK_ACTIONABLE(self->open_part), "win.open-part");
}

/* A loaded trace on its way into the window. Each step gets a turn of the main loop to itself. */
typedef struct {
    WlWindow *window;
    WlOpening *opening;
    WlDocument *document;
    WlWorkspace *workspace;
    char *complaint;
    guint step;
} Arrival;

static void free_arrival(gpointer data)
{
    Arrival *arrival = data;
    g_clear_object(&arrival->workspace);
    g_clear_object(&arrival->document);
    wl_opening_free(arrival->opening);
    g_free(arrival->complaint);
    g_free(arrival);
}

static void make_workspace(Arrival *arrival)
{
    arrival->document = wl_opening_make_document(arrival->opening, &arrival->complaint);
    arrival->workspace = g_object_ref_sink(wl_workspace_new(arrival->document));
}

static void move_in(Arrival *arrival)
{
    WlWindow *self = arrival->window;
    const WlOpening *opening = arrival->opening;
    show_document(self, arrival->document, arrival->workspace, opening);

    show_title(self, opening->trace);
    wl_recent_add(opening->hides_path ? opening->trace->path : opening->path);
    if (arrival->complaint)
        wl_window_toast(self, arrival->complaint);
    for (guint i = 0; i < opening->remarks->len; i++)
        wl_window_toast(self, opening->remarks->pdata[i]);
    if (opening->resumed)
        wl_window_offer(self, _("Continuing where you left off"), _("_Reset View"),
                        "win.reset-view");
}

/* Loads the fonts and styles, which would be half of the first frame. */
static void measure_workspace(Arrival *arrival)
{
    gtk_widget_get_preferred_size(GTK_WIDGET(arrival->workspace), NULL, &(GtkRequisition){0});
}

static void reveal(Arrival *arrival)
{
    stop_loading(arrival->window);
}

/* The last step removes the source. */
static gboolean take_step(gpointer data)
{
    static void (*const steps[])(Arrival *) = {make_workspace, move_in, measure_workspace, reveal};
    Arrival *arrival = data;
    steps[arrival->step++](arrival);
    return G_SOURCE_CONTINUE;
}

static void on_loaded(gpointer owner, gpointer result)
{
    WlWindow *self = owner;
    WlOpening *opening = result;
    if (!opening->trace) {
        if (wl_archive_chooser_take(self, opening)) {
            stop_loading(self);
            return;
        }
        show_error(self, opening);
        wl_opening_free(opening);
        return;
    }
    cancel_loading(self);
    Arrival *arrival = g_new(Arrival, 1);
    *arrival = (Arrival){.window = self, .opening = opening};
    self->arrival_idle = g_idle_add_full(G_PRIORITY_DEFAULT_IDLE, take_step, arrival, free_arrival);
}

static gboolean show_progress(gpointer data)
{
    WlWindow *self = data;
    gtk_progress_bar_set_fraction(self->progress, wl_background_progress(self->loading));
    g_autofree char *done = wl_outline_describe(wl_background_outline(self->loading));
    gtk_progress_bar_set_text(self->progress, done);
    wl_outline_view_show(self->outline, wl_background_outline(self->loading));
    return G_SOURCE_CONTINUE;
}

void wl_window_open(WlWindow *self, WlOpening *opening)
{
    static const WlWork work = {load, on_loaded, NULL, (GDestroyNotify)wl_opening_free};
    cancel_loading(self);
    g_autofree char *name = g_filename_display_basename(opening->path);
    g_autofree char *markup = g_markup_escape_text(name, -1);
    adw_status_page_set_description(self->loading_page, markup);
    gtk_stack_set_visible_child_name(self->stack, "loading");
    g_signal_emit_by_name(self, "document-leaving");
    opening->may_resume &= g_settings_get_boolean(wl_settings(), "resume");
    wl_background_load(&self->loading, &work, opening, self);
    show_progress(self);
    self->progress_timer = g_timeout_add(PROGRESS_INTERVAL_MS, show_progress, self);
}

static void open_chosen(gpointer window, const char *path)
{
    wl_window_open(window, wl_opening_new(path));
}

static void open_dialog(GtkWidget *widget, const char *action, GVariant *parameter)
{
    wl_choose_file_to_open(GTK_WINDOW(widget), _("Open a Trace"), open_chosen, widget);
}

static void open_folder(GtkWidget *widget, const char *action, GVariant *parameter)
{
    wl_choose_folder(GTK_WINDOW(widget), _("Open an LTTng Trace, or a Folder of Traces"),
                     open_chosen, widget);
}

static void open_path(GtkWidget *widget, const char *action, GVariant *path)
{
    open_chosen(widget, g_variant_get_bytestring(path));
}

static void open_sample(GtkWidget *widget, const char *action, GVariant *parameter)
{
    g_autofree char *path = wl_program_data_path("wakeline/sample.dat");
    open_chosen(widget, path);
}

static void go_back(GtkWidget *widget, const char *action, GVariant *parameter)
{
    stop_loading(WL_WINDOW(widget));
}

static gboolean on_drop(WlWindow *self, const GValue *value)
{
    g_autofree char *path = g_file_get_path(g_value_get_object(value));
    if (path)
        open_chosen(self, path);
    else
        wl_window_toast(self, _("Only local files can be opened"));
    return path != NULL;
}

static void show_recent(WlWindow *self)
{
    g_auto(GStrv) paths = wl_recent_list(MOST_RECENT);
    wl_welcome_set_recent(self->welcome, paths);
    g_menu_remove_all(self->recent_menu);
    for (GStrv path = paths; *path; path++) {
        g_autofree char *name = g_filename_display_basename(*path);
        g_autofree char *folder = wl_folder_label(*path);
        g_autofree char *label = g_strdup_printf("%s  (%s)", name, folder);
        wl_menu_add_literal(self->recent_menu, label, "win.open-path",
                            g_variant_new_bytestring(*path));
    }
}

static gboolean wl_window_close_request(GtkWindow *window)
{
    g_signal_emit_by_name(window, "document-leaving");
    return GTK_WINDOW_CLASS(wl_window_parent_class)->close_request(window);
}

static void wl_window_dispose(GObject *object)
{
    WlWindow *self = WL_WINDOW(object);
    cancel_loading(self);
    g_signal_handlers_disconnect_by_data(gtk_recent_manager_get_default(), self);
    g_clear_weak_pointer(&self->chart_view);
    g_clear_object(&self->document);
    G_OBJECT_CLASS(wl_window_parent_class)->dispose(object);
}

static void wl_window_class_init(WlWindowClass *class)
{
    GtkWidgetClass *widget_class = GTK_WIDGET_CLASS(class);
    G_OBJECT_CLASS(class)->dispose = wl_window_dispose;
    GTK_WINDOW_CLASS(class)->close_request = wl_window_close_request;
    wl_class_add_signal(class, "document-leaving");
    wl_class_add_signal(class, "document-changed");
    g_signal_new("opened", WL_TYPE_WINDOW, G_SIGNAL_RUN_LAST, 0, NULL, NULL, NULL, G_TYPE_NONE, 1,
                 G_TYPE_POINTER);

    gtk_widget_class_install_action(widget_class, "win.open", NULL, open_dialog);
    gtk_widget_class_install_action(widget_class, "win.open-folder", NULL, open_folder);
    gtk_widget_class_install_action(widget_class, "win.open-path", "ay", open_path);
    gtk_widget_class_install_action(widget_class, "win.open-sample", NULL, open_sample);
    gtk_widget_class_install_action(widget_class, "win.back", NULL, go_back);
    gtk_widget_class_install_action(widget_class, "win.show-keys", NULL, show_keys);

    g_type_ensure(WL_TYPE_OUTLINE_VIEW);
    g_type_ensure(WL_TYPE_WELCOME);
    gtk_widget_class_set_template_from_resource(widget_class, WL_RESOURCES "/shell/window.ui");
    gtk_widget_class_bind_template_child(widget_class, WlWindow, title);
    gtk_widget_class_bind_template_child(widget_class, WlWindow, toasts);
    gtk_widget_class_bind_template_child(widget_class, WlWindow, stack);
    gtk_widget_class_bind_template_child(widget_class, WlWindow, welcome);
    gtk_widget_class_bind_template_child(widget_class, WlWindow, loading_page);
    gtk_widget_class_bind_template_child(widget_class, WlWindow, error_page);
    gtk_widget_class_bind_template_child(widget_class, WlWindow, open_part);
    gtk_widget_class_bind_template_child(widget_class, WlWindow, progress);
    gtk_widget_class_bind_template_child(widget_class, WlWindow, outline);
    gtk_widget_class_bind_template_child(widget_class, WlWindow, workspace_bin);
    gtk_widget_class_bind_template_child(widget_class, WlWindow, recent_menu);
    gtk_widget_class_bind_template_child(widget_class, WlWindow, header);
    static const char *const menus[] = {"file_menu", "edit_menu", "go_menu", "view_menu"};
    for (gsize i = 0; i < WL_N_MENUS; i++)
        gtk_widget_class_bind_template_child_full(
            widget_class, menus[i], FALSE, G_STRUCT_OFFSET(WlWindow, menus) + i * sizeof(GMenu *));
}

static void wl_window_init(WlWindow *self)
{
    gtk_widget_init_template(GTK_WIDGET(self));
    GtkDropTarget *drop = gtk_drop_target_new(G_TYPE_FILE, GDK_ACTION_COPY);
    g_signal_connect_swapped(drop, "drop", G_CALLBACK(on_drop), self);
    gtk_widget_add_controller(GTK_WIDGET(self), GTK_EVENT_CONTROLLER(drop));

    g_signal_connect_swapped(gtk_recent_manager_get_default(), "changed", G_CALLBACK(show_recent),
                             self);
    show_recent(self);

    static const WlKey keys[] = {
        {"<Control>o", "win.open", N_("Open a trace")},
        {"<Control>r", "win.record", N_("Record a trace")},
        {"<Control>e", "win.export", N_("Export a figure")},
        {"<Control>comma", "app.preferences", N_("Preferences")},
        {"F1", "app.help", N_("Help")},
        {"<Control>question", "win.show-keys", N_("Keyboard shortcuts")},
        {"<Control>w", "window.close", N_("Close the window")},
        {"<Control>q", "app.quit", N_("Quit")},
    };
    wl_window_add_keys(self, N_("General"), keys, G_N_ELEMENTS(keys));
    wl_timeline_list_keys();
    wl_timeline_fill_view_menu(self->menus[WL_MENU_VIEW]);
    wl_features_install(self);
    wl_name_by_tooltips(GTK_WIDGET(self));
}
