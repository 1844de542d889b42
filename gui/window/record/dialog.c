#include "record/dialog.h"

#include <glib/gi18n.h>

#include "record/run-page.h"
#include "record/setup-page.h"
#include "widgets/widgets.h"

struct _WlRecordDialog {
    AdwWindow parent;
    GtkStack *pages;
    WlSetupPage *setup;
    WlEventPage *events;
    WlRunPage *run;
    GtkWidget *cancel_button, *back_button, *start_button, *stop_button, *done_button;

    char *output; /* Of the latest recording. */
};

G_DEFINE_FINAL_TYPE(WlRecordDialog, wl_record_dialog, ADW_TYPE_WINDOW)

static gboolean shows(WlRecordDialog *self, gpointer page)
{
    return gtk_stack_get_visible_child(self->pages) == page;
}

static gboolean is_running(WlRecordDialog *self)
{
    WlRunState state = wl_run_page_state(self->run);
    return state == WL_RUN_STARTING || state == WL_RUN_RECORDING || state == WL_RUN_STOPPING;
}

static const char *title_of(WlRecordDialog *self)
{
    if (!shows(self, self->run))
        return shows(self, self->events) ? _("Events") : _("Record a Trace");
    switch (wl_run_page_state(self->run)) {
    case WL_RUN_RECORDING:
        return _("Recording");
    case WL_RUN_STOPPING:
        return _("Stopping…");
    case WL_RUN_SAVED:
        return wl_run_page_catches(self->run) ? _("Catches Saved") : _("Trace Saved");
    default:
        return _("Record a Trace");
    }
}

static void update_header(WlRecordDialog *self)
{
    gboolean in_setup = shows(self, self->setup), running = is_running(self);
    WlRunState state = wl_run_page_state(self->run);
    gtk_window_set_title(GTK_WINDOW(self), title_of(self));
    gtk_widget_set_visible(self->cancel_button, in_setup || state == WL_RUN_STARTING);
    gtk_widget_set_visible(self->start_button, in_setup);
    gtk_widget_set_visible(self->back_button, !in_setup && !running);
    gtk_widget_set_visible(self->stop_button, running && state != WL_RUN_STARTING);
    gtk_widget_set_visible(self->done_button, shows(self, self->run) && state == WL_RUN_SAVED);
    gtk_button_set_label(GTK_BUTTON(self->done_button),
                         wl_run_page_catches(self->run) ? _("_Show Problems") : _("_Show Trace"));
    gtk_widget_action_set_enabled(GTK_WIDGET(self), "record.start",
                                  in_setup && wl_setup_page_arguments(self->setup));
    gtk_widget_action_set_enabled(GTK_WIDGET(self), "record.stop", state == WL_RUN_RECORDING);
}

static void show_page(WlRecordDialog *self, gpointer page)
{
    if (page == self->setup && !shows(self, self->events))
        wl_setup_page_refresh(self->setup);
    gtk_stack_set_visible_child(self->pages, page);
    update_header(self);
    if (page == self->setup)
        gtk_widget_grab_focus(self->start_button);
}

static void open_trace(WlRecordDialog *self)
{
    WlWindow *window = WL_WINDOW(gtk_window_get_transient_for(GTK_WINDOW(self)));
    /* JSON cannot spell a name that is not UTF-8. */
    const char *file =
        g_utf8_validate(self->output, -1, NULL) ? wl_run_page_file(self->run) : self->output;
    wl_window_open(window, wl_opening_new(file));
    /* A warning stays up until it has been read. */
    if (wl_run_page_has_notice(self->run))
        return;
    gtk_widget_set_visible(GTK_WIDGET(self), FALSE);
    if (wl_run_page_summary(self->run))
        wl_window_toast(window, wl_run_page_summary(self->run));
}

static void on_state_changed(WlRecordDialog *self)
{
    WlRunState state = wl_run_page_state(self->run);
    wl_setup_page_set_last_summary(self->setup, wl_run_page_summary(self->run));
    update_header(self);
    if (state == WL_RUN_RECORDING)
        gtk_widget_grab_focus(self->stop_button);
    else if (state == WL_RUN_FAILED || state == WL_RUN_CAUGHT_NOTHING)
        gtk_widget_grab_focus(self->back_button);
    else if (state == WL_RUN_CANCELLED)
        show_page(self, self->setup);
    else if (state == WL_RUN_SAVED)
        open_trace(self);
}

static void run(WlRecordDialog *self, gboolean may_replace)
{
    g_autoptr(GStrvBuilder) builder = g_strv_builder_new();
    /* The file may yet appear while we record, as from a second window. */
    g_strv_builder_add_many(builder, "record", "--supervised",
                            may_replace ? "--force" : "--no-clobber", NULL);
    g_strv_builder_addv(builder, (const char **)wl_setup_page_arguments(self->setup));
    g_auto(GStrv) arguments = g_strv_builder_end(builder);
    show_page(self, self->run);
    wl_run_page_start(self->run, (const char *const *)arguments, wl_setup_page_spikes(self->setup));
}

static void replace(WlRecordDialog *self)
{
    if (wl_setup_page_arguments(self->setup))
        run(self, TRUE);
}

static void start(GtkWidget *widget, const char *action, GVariant *parameter)
{
    WlRecordDialog *self = WL_RECORD_DIALOG(widget);
    g_free(self->output);
    self->output = wl_setup_page_output(self->setup);
    /* Catches replace nothing. */
    if (wl_spike_group_catches(wl_setup_page_spikes(self->setup)) ||
        !g_file_test(self->output, G_FILE_TEST_EXISTS)) {
        run(self, FALSE);
        return;
    }
    g_autofree char *name = g_filename_display_basename(self->output);
    AdwMessageDialog *question =
        ADW_MESSAGE_DIALOG(adw_message_dialog_new(GTK_WINDOW(self), _("Replace File?"), NULL));
    adw_message_dialog_format_body(
        question, _("“%s” already exists. The new trace will take its place."), name);
    adw_message_dialog_add_responses(question, "close", _("_Cancel"), "replace", _("_Replace"),
                                     NULL);
    adw_message_dialog_set_response_appearance(question, "replace", ADW_RESPONSE_DESTRUCTIVE);
    g_signal_connect_object(question, "response::replace", G_CALLBACK(replace), self,
                            G_CONNECT_SWAPPED);
    gtk_window_present(GTK_WINDOW(question));
}

static void stop(GtkWidget *widget, const char *action, GVariant *parameter)
{
    wl_run_page_stop(WL_RECORD_DIALOG(widget)->run);
}

static void show(GtkWidget *widget, const char *action, GVariant *name)
{
    WlRecordDialog *self = WL_RECORD_DIALOG(widget);
    show_page(self, gtk_stack_get_child_by_name(self->pages, g_variant_get_string(name, NULL)));
}

/* A stray Escape must not end a recording that has run for days. */
static gboolean on_escape(GtkWidget *widget, GVariant *arguments, gpointer data)
{
    WlRecordDialog *self = WL_RECORD_DIALOG(widget);
    if (shows(self, self->setup))
        gtk_window_close(GTK_WINDOW(self));
    else if (!is_running(self))
        show_page(self, self->setup);
    return TRUE;
}

/* No recording goes on unseen. */
static gboolean wl_record_dialog_close_request(GtkWindow *window)
{
    WlRecordDialog *self = WL_RECORD_DIALOG(window);
    if (is_running(self))
        wl_run_page_stop(self->run);
    else
        gtk_widget_set_visible(GTK_WIDGET(self), FALSE);
    return GDK_EVENT_STOP;
}

WlRecordDialog *wl_record_dialog_new(WlWindow *window)
{
    return g_object_new(WL_TYPE_RECORD_DIALOG, "transient-for", window, NULL);
}

void wl_record_dialog_present(WlRecordDialog *self)
{
    if (!gtk_widget_get_visible(GTK_WIDGET(self))) {
        gtk_stack_set_visible_child(self->pages, GTK_WIDGET(self->setup));
        show_page(self, self->setup);
    }
    gtk_window_present(GTK_WINDOW(self));
}

static void wl_record_dialog_finalize(GObject *object)
{
    g_free(WL_RECORD_DIALOG(object)->output);
    G_OBJECT_CLASS(wl_record_dialog_parent_class)->finalize(object);
}

static void wl_record_dialog_class_init(WlRecordDialogClass *class)
{
    GtkWidgetClass *widget = GTK_WIDGET_CLASS(class);
    G_OBJECT_CLASS(class)->finalize = wl_record_dialog_finalize;
    GTK_WINDOW_CLASS(class)->close_request = wl_record_dialog_close_request;
    g_type_ensure(WL_TYPE_SETUP_PAGE);
    g_type_ensure(WL_TYPE_EVENT_PAGE);
    g_type_ensure(WL_TYPE_RUN_PAGE);
    gtk_widget_class_set_template_from_resource(widget, WL_RESOURCES "/record/dialog.ui");
    gtk_widget_class_bind_template_child(widget, WlRecordDialog, pages);
    gtk_widget_class_bind_template_child(widget, WlRecordDialog, setup);
    gtk_widget_class_bind_template_child(widget, WlRecordDialog, events);
    gtk_widget_class_bind_template_child(widget, WlRecordDialog, run);
    gtk_widget_class_bind_template_child(widget, WlRecordDialog, cancel_button);
    gtk_widget_class_bind_template_child(widget, WlRecordDialog, back_button);
    gtk_widget_class_bind_template_child(widget, WlRecordDialog, start_button);
    gtk_widget_class_bind_template_child(widget, WlRecordDialog, stop_button);
    gtk_widget_class_bind_template_child(widget, WlRecordDialog, done_button);
    gtk_widget_class_bind_template_callback(widget, update_header);
    gtk_widget_class_bind_template_callback(widget, on_state_changed);
    gtk_widget_class_install_action(widget, "record.start", NULL, start);
    gtk_widget_class_install_action(widget, "record.stop", NULL, stop);
    gtk_widget_class_install_action(widget, "record.show", "s", show);
    gtk_widget_class_add_binding(widget, GDK_KEY_Escape, 0, on_escape, NULL);
}

static void wl_record_dialog_init(WlRecordDialog *self)
{
    gtk_widget_init_template(GTK_WIDGET(self));
    wl_setup_page_attach(self->setup, self->events);
    wl_name_by_tooltips(GTK_WIDGET(self));
}
