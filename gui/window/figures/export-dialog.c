#include "figures/export-dialog.h"

#include <glib/gi18n.h>

#include "arrange.h"
#include "charts/chart-view.h"
#include "figures/figure-files.h"
#include "figures/figure-view.h"
#include "figures/legend.h"
#include "figures/task-style-row.h"
#include "figures/wording.h"
#include "widgets/appearance.h"
#include "widgets/choosers.h"
#include "widgets/widgets.h"

#define STYLE_KEY "figure-style"
#define MOST_LISTED_TASKS 40

struct _WlExportDialog {
    AdwWindow parent;
    WlWindow *window; /* The dialog goes when it does. */
    WlDocument *document;
    WlScene *scene;
    WlChart *chart;
    WlChartLook look;
    WlExportSubject subjects[WL_N_EXPORTS]; /* Those on offer. */
    WlFigure *figure;                       /* With all rows, ticked or not. */
    gboolean is_filling;                    /* The program is setting the widgets. */

    WlFigureView *preview;
    GtkLabel *status;
    GtkDropDown *format;
    AdwComboRow *subject, *size, *theme;
    GtkSpinButton *width, *height, *scale;
    GtkWidget *custom_size, *rows_group, *tasks_group;
    GtkEditable *title, *caption;
    GtkSwitch *legend, *source, *neutral;
    GtkListBox *rows, *tasks;
};

G_DEFINE_FINAL_TYPE(WlExportDialog, wl_export_dialog, ADW_TYPE_WINDOW)

WlFigure *wl_window_figure(WlWindow *window)
{
    WlDocument *document = wl_window_document(window);
    const WlFigure *style = g_object_get_data(G_OBJECT(document), STYLE_KEY);
    WlFigure *figure = style ? wl_figure_copy(style) : wl_figure_new(wl_document_scene(document));
    if (!style)
        wl_paper_parse(wl_current_theme()->name, &figure->paper);
    wl_figure_show_scene(figure, wl_document_scene(document));
    g_clear_pointer(&figure->title, g_free);
    g_clear_pointer(&figure->caption, g_free);
    return figure;
}

static WlFigure *make_figure(WlExportDialog *self)
{
    WlFigure *figure = wl_figure_copy(self->figure);
    for (guint i = figure->scene->rows->len; i-- > 0;) {
        GtkWidget *check =
            gtk_list_box_row_get_child(gtk_list_box_get_row_at_index(self->rows, (int)i));
        if (!gtk_check_button_get_active(GTK_CHECK_BUTTON(check)))
            g_ptr_array_remove_index(figure->scene->rows, i);
    }
    return figure;
}

static void on_changed(WlExportDialog *self)
{
    if (self->is_filling)
        return;
    WlFigure *figure = self->figure;
    WlPreset preset = adw_combo_row_get_selected(self->size);
    gtk_widget_set_visible(self->custom_size, preset == WL_N_PRESETS);
    figure->medium = preset < WL_N_PRESETS
                         ? wl_medium_of_preset(preset)
                         : wl_medium_of_size(gtk_spin_button_get_value_as_int(self->width),
                                             gtk_spin_button_get_value_as_int(self->height));
    figure->density = gtk_spin_button_get_value(self->scale);
    figure->paper = adw_combo_row_get_selected(self->theme);
    figure->has_legend = gtk_switch_get_active(self->legend);
    figure->has_source = gtk_switch_get_active(self->source);
    figure->neutral = gtk_switch_get_active(self->neutral);
    g_object_set_data_full(G_OBJECT(self->document), STYLE_KEY, wl_figure_copy(figure),
                           (GDestroyNotify)wl_figure_free);
    wl_figure_view_show(self->preview, make_figure(self), FALSE);
}

/* Until the user edits them, the entries follow the figure's own words. */
static void show_own_words(WlExportDialog *self)
{
    g_autoptr(WlFigure) figure = make_figure(self);
    g_autofree char *title = wl_figure_own_title(figure, NULL),
                    *caption = wl_figure_own_caption(figure, NULL);
    g_autofree char *remedy = wl_figure_own_remedy(figure, NULL);
    g_autofree char *both = g_strjoin(" ", caption, *remedy ? remedy : NULL, NULL);
    self->is_filling = TRUE;
    if (!figure->title)
        gtk_editable_set_text(self->title, title);
    if (!figure->caption)
        gtk_editable_set_text(self->caption, both);
    self->is_filling = FALSE;
    on_changed(self);
}

static void on_words_edited(WlExportDialog *self, GtkEditable *entry)
{
    if (self->is_filling)
        return;
    char **words = entry == self->title ? &self->figure->title : &self->figure->caption;
    g_free(*words);
    *words = g_strdup(gtk_editable_get_text(entry));
    on_changed(self);
}

static void list_rows(WlExportDialog *self)
{
    const WlScene *scene = self->figure->scene;
    wl_list_box_clear(self->rows);
    for (guint i = 0; i < scene->rows->len; i++) {
        g_autofree char *title = wl_row_key_title(scene, wl_row_key(scene->rows->pdata[i]));
        GtkWidget *label =
            g_object_new(GTK_TYPE_LABEL, "label", title, "ellipsize", PANGO_ELLIPSIZE_END, "xalign",
                         0.0f, "margin-start", 6, NULL);
        GtkWidget *check =
            g_object_new(GTK_TYPE_CHECK_BUTTON, "child", label, "active", TRUE, "margin-start", 6,
                         "margin-top", 3, "margin-bottom", 3, NULL);
        g_signal_connect_swapped(check, "toggled", G_CALLBACK(show_own_words), self);
        gtk_list_box_append(self->rows, check);
    }
    gtk_widget_set_visible(self->rows_group, !self->figure->chart && scene->rows->len > 0);
}

static void list_tasks(WlExportDialog *self)
{
    g_autoptr(GPtrArray) cast = wl_figure_cast(self->figure);
    wl_list_box_clear(self->tasks);
    for (guint i = 0; i < MIN(cast->len, MOST_LISTED_TASKS); i++) {
        GtkWidget *row = wl_task_style_row_new(self->figure, cast->pdata[i]);
        g_signal_connect_swapped(row, "restyled", G_CALLBACK(on_changed), self);
        gtk_list_box_append(self->tasks, row);
    }
    gtk_widget_set_visible(self->tasks_group, cast->len > 0);
}

static WlExportSubject chosen_subject(WlExportDialog *self)
{
    return self->subjects[adw_combo_row_get_selected(self->subject)];
}

static void on_subject_chosen(WlExportDialog *self)
{
    if (self->is_filling)
        return;
    WlExportSubject subject = chosen_subject(self);
    wl_figure_show_scene(self->figure, self->scene);
    if (subject == WL_EXPORT_SELECTION)
        self->figure->scene->view = wl_view_frame(self->scene->trace, self->scene->selection);
    else if (subject == WL_EXPORT_INCIDENT)
        wl_figure_show_incident(self->figure, self->scene->focus);
    else if (subject == WL_EXPORT_CHART)
        wl_figure_show_chart(self->figure, self->chart, self->look);
    list_rows(self);
    list_tasks(self);
    show_own_words(self);
}

static void offer_subjects(WlExportDialog *self, WlExportSubject first)
{
    const char *const labels[WL_N_EXPORTS] = {_("View"), _("Selection"), _("Incident"), _("Plot")};
    const gboolean exists[WL_N_EXPORTS] = {TRUE, self->scene->selection.from != WL_NO_TIME,
                                           self->scene->focus != NULL, self->chart != NULL};
    g_autoptr(GtkStringList) list = gtk_string_list_new(NULL);
    adw_combo_row_set_model(self->subject, G_LIST_MODEL(list));
    guint count = 0;
    for (WlExportSubject subject = 0; subject < WL_N_EXPORTS; subject++) {
        if (!exists[subject])
            continue;
        gtk_string_list_append(list, labels[subject]);
        if (subject == first)
            adw_combo_row_set_selected(self->subject, count);
        self->subjects[count++] = subject;
    }
}

static void show_style(WlExportDialog *self)
{
    const WlFigure *figure = self->figure;
    WlPreset preset = 0;
    while (preset < WL_N_PRESETS && (wl_medium_of_preset(preset).width != figure->medium.width ||
                                     wl_medium_of_preset(preset).height != figure->medium.height))
        preset++;
    adw_combo_row_set_selected(self->size, preset);
    if (preset == WL_N_PRESETS) {
        gtk_spin_button_set_value(self->width, figure->medium.width);
        gtk_spin_button_set_value(self->height, figure->medium.height);
    }
    gtk_spin_button_set_value(self->scale, figure->density);
    adw_combo_row_set_selected(self->theme, figure->paper);
    gtk_switch_set_active(self->legend, figure->has_legend);
    gtk_switch_set_active(self->source, figure->has_source);
    gtk_switch_set_active(self->neutral, figure->neutral);
}

void wl_export_dialog_open(WlWindow *window, WlExportSubject subject)
{
    WlExportDialog *self = g_object_new(WL_TYPE_EXPORT_DIALOG, "transient-for", window, NULL);
    WlChartView *view = WL_CHART_VIEW(wl_window_chart_view(window));
    self->window = window;
    self->document = g_object_ref(wl_window_document(window));
    self->scene = wl_scene_copy(wl_document_scene(self->document));
    self->figure = wl_window_figure(window);
    if (view && wl_chart_view_chart(view)) {
        self->chart = wl_chart_ref(wl_chart_view_chart(view));
        self->look = wl_chart_view_look(view);
    }
    offer_subjects(self, subject);
    show_style(self);
    self->is_filling = FALSE;
    on_subject_chosen(self);
    gtk_window_present(GTK_WINDOW(self));
    /* Otherwise Cancel has the focus, and gets Enter. */
    gtk_widget_grab_focus(gtk_window_get_default_widget(GTK_WINDOW(self)));
}

static void on_drawn(WlExportDialog *self, const char *status, gboolean succeeded)
{
    gtk_label_set_text(self->status, status);
    gtk_widget_action_set_enabled(GTK_WIDGET(self), "figure.save", succeeded);
    gtk_widget_action_set_enabled(GTK_WIDGET(self), "figure.copy", succeeded);
}

static void save_to(gpointer dialog, const char *path)
{
    WlExportDialog *self = dialog;
    wl_deliver_file(self->window, make_figure(self), gtk_drop_down_get_selected(self->format),
                    path);
    gtk_window_close(GTK_WINDOW(self));
}

static void save(GtkWidget *widget, const char *action, GVariant *parameter)
{
    WlExportDialog *self = WL_EXPORT_DIALOG(widget);
    const char *const names[WL_N_EXPORTS] = {_("timeline"), _("selection"), _("incident"),
                                             _("plot")};
    g_autofree char *name = wl_suggest_file_name(self->figure, names[chosen_subject(self)],
                                                 gtk_drop_down_get_selected(self->format));
    wl_choose_file_to_save(GTK_WINDOW(self), _("Save the Figure"), name, save_to, self);
}

static void copy(GtkWidget *widget, const char *action, GVariant *parameter)
{
    WlExportDialog *self = WL_EXPORT_DIALOG(widget);
    wl_deliver_to_clipboard(self->window, make_figure(self));
    gtk_window_close(GTK_WINDOW(self));
}

static void wl_export_dialog_dispose(GObject *object)
{
    WL_EXPORT_DIALOG(object)->is_filling = TRUE;
    G_OBJECT_CLASS(wl_export_dialog_parent_class)->dispose(object);
}

static void wl_export_dialog_finalize(GObject *object)
{
    WlExportDialog *self = WL_EXPORT_DIALOG(object);
    wl_figure_free(self->figure);
    g_clear_pointer(&self->chart, wl_chart_unref);
    wl_scene_free(self->scene);
    g_object_unref(self->document);
    G_OBJECT_CLASS(wl_export_dialog_parent_class)->finalize(object);
}

static void wl_export_dialog_class_init(WlExportDialogClass *class)
{
    GtkWidgetClass *widget_class = GTK_WIDGET_CLASS(class);
    G_OBJECT_CLASS(class)->dispose = wl_export_dialog_dispose;
    G_OBJECT_CLASS(class)->finalize = wl_export_dialog_finalize;
    gtk_widget_class_install_action(widget_class, "figure.save", NULL, save);
    gtk_widget_class_install_action(widget_class, "figure.copy", NULL, copy);

    g_type_ensure(WL_TYPE_FIGURE_VIEW);
    gtk_widget_class_set_template_from_resource(widget_class,
                                                WL_RESOURCES "/figures/export-dialog.ui");
    gtk_widget_class_bind_template_child(widget_class, WlExportDialog, preview);
    gtk_widget_class_bind_template_child(widget_class, WlExportDialog, status);
    gtk_widget_class_bind_template_child(widget_class, WlExportDialog, format);
    gtk_widget_class_bind_template_child(widget_class, WlExportDialog, subject);
    gtk_widget_class_bind_template_child(widget_class, WlExportDialog, size);
    gtk_widget_class_bind_template_child(widget_class, WlExportDialog, theme);
    gtk_widget_class_bind_template_child(widget_class, WlExportDialog, width);
    gtk_widget_class_bind_template_child(widget_class, WlExportDialog, height);
    gtk_widget_class_bind_template_child(widget_class, WlExportDialog, scale);
    gtk_widget_class_bind_template_child(widget_class, WlExportDialog, custom_size);
    gtk_widget_class_bind_template_child(widget_class, WlExportDialog, rows_group);
    gtk_widget_class_bind_template_child(widget_class, WlExportDialog, tasks_group);
    gtk_widget_class_bind_template_child(widget_class, WlExportDialog, title);
    gtk_widget_class_bind_template_child(widget_class, WlExportDialog, caption);
    gtk_widget_class_bind_template_child(widget_class, WlExportDialog, legend);
    gtk_widget_class_bind_template_child(widget_class, WlExportDialog, source);
    gtk_widget_class_bind_template_child(widget_class, WlExportDialog, neutral);
    gtk_widget_class_bind_template_child(widget_class, WlExportDialog, rows);
    gtk_widget_class_bind_template_child(widget_class, WlExportDialog, tasks);
    gtk_widget_class_bind_template_callback(widget_class, on_changed);
    gtk_widget_class_bind_template_callback(widget_class, on_drawn);
    gtk_widget_class_bind_template_callback(widget_class, on_subject_chosen);
    gtk_widget_class_bind_template_callback(widget_class, on_words_edited);
}

static void wl_export_dialog_init(WlExportDialog *self)
{
    static const WlKey keys[] = {
        {"Escape", "window.close", NULL},
        {"<Control>s", "figure.save", NULL},
        {"<Control><Shift>c", "figure.copy", NULL},
    };
    self->is_filling = TRUE;
    gtk_widget_init_template(GTK_WIDGET(self));
    wl_keys_bind(GTK_WIDGET(self), keys, G_N_ELEMENTS(keys));
}
