#include "record/setup-page.h"

#include <glib/gi18n.h>
#include <string.h>
#include <unistd.h>

#include "base/cpu-list.h"
#include "record/command-line.h"
#include "record/preset-row.h"
#include "record/probe-list.h"
#include "record/target-group.h"
#include "record/tracer-row.h"
#include "widgets/choosers.h"
#include "widgets/typed-time.h"
#include "widgets/widgets.h"

/* The recorder's limit. */
#define HIGHEST_SAMPLE_RATE 20000

struct _WlSetupPage {
    AdwBin parent;
    WlTargetGroup *target;
    WlSpikeGroup *spikes;
    WlPresetRow *preset;
    AdwComboRow *tracer;
    WlProbeList *probes;
    GtkMenuButton *add_probe;
    GtkEditable *functions, *devices, *duration, *output, *cpus, *buffer, *sample_rate;
    GtkSwitch *user_stacks;
    GtkLabel *event_count, *command_line;
    GtkWidget *last_group;
    AdwActionRow *last_row;
    AdwToastOverlay *toasts;

    WlEventPage *events;
    GStrv settings;  /* The options that a preset can hold; NULL while one is wrong. */
    GStrv arguments; /* `settings`, then the file and the command. */
    char *suggested_output;
    gboolean saves_folder;
};

G_DEFINE_FINAL_TYPE(WlSetupPage, wl_setup_page, ADW_TYPE_BIN)

/* A field that does not apply is hidden and left out. Returns how many words it holds. */
static guint read_words(WlReading *reading, GtkEditable *field, gboolean applies,
                        const char *option)
{
    gtk_widget_set_visible(GTK_WIDGET(field), applies);
    g_auto(GStrv) words = g_strsplit_set(gtk_editable_get_text(field), " ,", -1);
    guint count = 0;
    for (GStrv word = words; applies && *word; word++) {
        if (**word) {
            g_strv_builder_add_many(reading->words, option, *word, NULL);
            count++;
        }
    }
    return count;
}

static void read_stacks(WlSetupPage *self, WlReading *reading)
{
    gboolean is_on = gtk_switch_get_active(self->user_stacks);
    gtk_widget_set_visible(GTK_WIDGET(self->sample_rate), is_on);
    if (!is_on)
        return;
    g_autofree char *rate = wl_entry_text(self->sample_rate);
    wl_reading_check(reading, self->sample_rate,
                     !*rate ||
                         g_ascii_string_to_signed(rate, 10, 1, HIGHEST_SAMPLE_RATE, NULL, NULL),
                     _("The samples per second must be a whole number from 1 to 20000."));
    g_strv_builder_add_many(reading->words, "--user-stacks", *rate ? "--sample-rate" : NULL, rate,
                            NULL);
}

static void read_tracer(WlSetupPage *self, WlReading *reading)
{
    const char *tracer = wl_tracer_row_name(self->tracer);
    gboolean is_blk = g_str_equal(tracer, "blk");
    if (*tracer)
        g_strv_builder_add_many(reading->words, "-p", tracer, NULL);
    read_words(reading, self->functions, g_str_has_prefix(tracer, "function"),
               g_str_equal(tracer, "function") ? "-l" : "-g");
    guint devices = read_words(reading, self->devices, is_blk, "--block-device");
    wl_reading_check(reading, self->devices, devices || !is_blk,
                     _("The blk tracer needs a device."));
}

static void read_limits(WlSetupPage *self, WlReading *reading)
{
    g_autofree char *cpus = wl_entry_text(self->cpus), *buffer = wl_entry_text(self->buffer);
    g_autoptr(GArray) list = g_array_new(FALSE, FALSE, sizeof(guint32));
    wl_reading_check(reading, self->cpus, !*cpus || wl_parse_cpu_list(cpus, list),
                     _("The CPUs must be a list, such as 1,4-7."));
    wl_reading_check(reading, self->buffer,
                     !*buffer || g_ascii_string_to_signed(buffer, 10, 1, G_MAXINT, NULL, NULL),
                     _("The buffer must be a whole number of kilobytes."));
    if (*cpus)
        g_strv_builder_add_many(reading->words, "--cpus", cpus, NULL);
    if (*buffer)
        g_strv_builder_add_many(reading->words, "-b", buffer, NULL);
}

static void read_duration(WlSetupPage *self, WlReading *reading)
{
    g_autofree char *seconds = wl_with_decimal_point(gtk_editable_get_text(self->duration));
    WlTime duration;
    wl_reading_check(reading, self->duration,
                     !*seconds || (wl_parse_seconds(seconds, &duration) && duration > 0),
                     _("The duration must be a number of seconds."));
    if (*seconds)
        g_strv_builder_add_many(reading->words, "-d", seconds, NULL);
}

WlSpikeGroup *wl_setup_page_spikes(WlSetupPage *self)
{
    return self->spikes;
}

char *wl_setup_page_output(WlSetupPage *self)
{
    const char *text = gtk_editable_get_text(self->output);
    return g_str_has_prefix(text, "~/") ? g_build_filename(g_get_home_dir(), text + 2, NULL)
                                        : g_canonicalize_filename(text, NULL);
}

static void read_run(WlSetupPage *self, WlReading *reading)
{
    g_autofree char *output = wl_setup_page_output(self);
    gboolean is_folder = g_file_test(output, G_FILE_TEST_IS_DIR);
    if (self->saves_folder)
        wl_reading_check(reading, self->output,
                         is_folder || !g_file_test(output, G_FILE_TEST_EXISTS),
                         _("The catches need a folder, and this is a file."));
    else
        wl_reading_check(reading, self->output, !is_folder, _("The trace needs a file name."));
    wl_spike_group_read_command(self->spikes, reading);
    g_strv_builder_add_many(reading->words, "-o", output, NULL);
    wl_target_group_read(self->target, reading);
}

static void show_command_line(WlSetupPage *self, const char *problem)
{
    g_autofree char *joined = problem ? NULL : wl_command_line_join(wl_setup_page_arguments(self));
    g_autofree char *line = g_strconcat("wakeline record --pkexec ", joined, NULL);
    g_autofree char *valid = g_utf8_make_valid(problem ? problem : line, -1);
    g_autoptr(PangoAttrList) attributes = wl_command_line_keep_words_whole(valid);
    gtk_label_set_text(self->command_line, valid);
    gtk_label_set_attributes(self->command_line, attributes);
    wl_set_css_class(GTK_WIDGET(self->command_line), "error", problem != NULL);
}

static void update(WlSetupPage *self)
{
    if (!self->events)
        return;
    g_clear_pointer(&self->settings, g_strfreev);
    g_clear_pointer(&self->arguments, g_strfreev);
    g_autoptr(GStrvBuilder) words = g_strv_builder_new();
    WlReading reading = {.words = words};
    g_strv_builder_add_many(words, "--preset", wl_preset_row_name(self->preset), NULL);
    wl_event_page_add_arguments(self->events, words);
    read_stacks(self, &reading);
    read_tracer(self, &reading);
    wl_probe_list_add_arguments(self->probes, words);
    read_limits(self, &reading);
    read_duration(self, &reading);
    wl_spike_group_read_settings(self->spikes, &reading);
    g_auto(GStrv) settings = g_strv_builder_end(words);
    if (!reading.problem)
        self->settings = g_strdupv(settings);
    g_strv_builder_addv(words, (const char **)settings);
    read_run(self, &reading);
    if (!reading.problem)
        self->arguments = g_strv_builder_end(words);

    g_autofree char *count = wl_event_page_describe(self->events);
    gtk_label_set_text(self->event_count, count);
    show_command_line(self, reading.problem);
    gtk_widget_action_set_enabled(GTK_WIDGET(self), "setup.copy", self->arguments != NULL);
    gtk_widget_action_set_enabled(GTK_WIDGET(self), "setup.save", self->settings != NULL);
    gtk_widget_action_set_enabled(GTK_WIDGET(self), "setup.export", self->settings != NULL);
    g_signal_emit_by_name(self, "changed");
}

static void on_preset_changed(WlSetupPage *self)
{
    g_auto(GStrv) patterns = NULL, excluded = NULL;
    wl_preset_row_get_events(self->preset, &patterns, &excluded);
    wl_event_page_set_preset(self->events, patterns, excluded);
}

/* What is left in the fields would be added to the new preset. */
static void clear_settings(WlSetupPage *self)
{
    GtkEditable *fields[] = {self->functions, self->devices, self->duration,
                             self->cpus,      self->buffer,  self->sample_rate};
    for (gsize i = 0; i < G_N_ELEMENTS(fields); i++)
        gtk_editable_set_text(fields[i], "");
    gtk_switch_set_active(self->user_stacks, FALSE);
    adw_combo_row_set_selected(self->tracer, 0);
    wl_probe_list_clear(self->probes);
    wl_spike_group_clear(self->spikes);
    wl_event_page_reset(self->events);
}

static void set_output(gpointer owner, const char *path)
{
    g_autofree char *home = g_strconcat(g_get_home_dir(), "/", NULL);
    g_autofree char *shown = g_str_has_prefix(path, home)
                                 ? g_strconcat("~/", path + strlen(home), NULL)
                                 : g_strdup(path);
    g_autofree char *valid = g_utf8_make_valid(shown, -1);
    gtk_editable_set_text(WL_SETUP_PAGE(owner)->output, valid);
}

/* Unless the user has chosen a name. */
static void suggest_output(WlSetupPage *self)
{
    if (self->suggested_output &&
        !g_str_equal(self->suggested_output, gtk_editable_get_text(self->output)))
        return;
    g_autofree char *here = g_get_current_dir();
    const char *folder = access(here, W_OK) == 0 ? here : g_get_home_dir();
    const char *stem = self->saves_folder ? "catches" : "trace";
    const char *ending = self->saves_folder ? "" : ".dat";
    g_autofree char *path = g_strconcat(folder, "/", stem, ending, NULL);
    for (guint number = 2; g_file_test(path, G_FILE_TEST_EXISTS); number++) {
        g_free(path);
        path = g_strdup_printf("%s/%s-%u%s", folder, stem, number, ending);
    }
    set_output(self, path);
    g_free(self->suggested_output);
    self->suggested_output = g_strdup(gtk_editable_get_text(self->output));
}

static void on_spikes_changed(WlSetupPage *self)
{
    if (self->events && self->saves_folder != wl_spike_group_catches(self->spikes)) {
        self->saves_folder = !self->saves_folder;
        adw_preferences_row_set_title(ADW_PREFERENCES_ROW(self->output),
                                      self->saves_folder ? _("Save in This Folder") : _("Save As"));
        suggest_output(self);
    }
    update(self);
}

void wl_setup_page_refresh(WlSetupPage *self)
{
    wl_preset_row_reload(self->preset);
    wl_target_group_refresh(self->target);
    suggest_output(self);
}

void wl_setup_page_attach(WlSetupPage *self, WlEventPage *events)
{
    self->events = events;
    g_signal_connect_object(events, "changed", G_CALLBACK(update), self, G_CONNECT_SWAPPED);
    g_signal_connect_object(events, "tracer", G_CALLBACK(wl_tracer_row_learn), self->tracer,
                            G_CONNECT_SWAPPED);
}

void wl_setup_page_set_last_summary(WlSetupPage *self, const char *summary)
{
    g_autofree char *markup = g_markup_escape_text(summary ? summary : "", -1);
    adw_action_row_set_subtitle(self->last_row, markup);
    gtk_widget_set_visible(self->last_group, summary != NULL);
}

const char *const *wl_setup_page_arguments(WlSetupPage *self)
{
    return (const char *const *)self->arguments;
}

static void copy(GtkWidget *widget, const char *action, GVariant *parameter)
{
    WlSetupPage *self = WL_SETUP_PAGE(widget);
    gdk_clipboard_set_text(gtk_widget_get_clipboard(widget),
                           gtk_label_get_text(self->command_line));
    adw_toast_overlay_add_toast(self->toasts, wl_toast_new(_("Command line copied")));
}

static void choose_output(GtkWidget *widget, const char *action, GVariant *parameter)
{
    g_autofree char *path = wl_setup_page_output(WL_SETUP_PAGE(widget));
    g_autofree char *name = g_filename_display_basename(path);
    GtkWindow *window = GTK_WINDOW(gtk_widget_get_root(widget));
    if (WL_SETUP_PAGE(widget)->saves_folder)
        wl_choose_folder(window, _("Save the Catches In"), set_output, widget);
    else
        wl_choose_file_to_save(window, _("Save the Trace As"), name, set_output, widget);
}

static void add_probe(GtkWidget *widget, const char *action, GVariant *option)
{
    wl_probe_list_add(WL_SETUP_PAGE(widget)->probes, g_variant_get_string(option, NULL));
}

static void save(GtkWidget *widget, const char *action, GVariant *parameter)
{
    wl_preset_row_save(WL_SETUP_PAGE(widget)->preset, WL_SETUP_PAGE(widget)->settings);
}

static void export(GtkWidget *widget, const char *action, GVariant *parameter)
{
    wl_preset_row_export(WL_SETUP_PAGE(widget)->preset, WL_SETUP_PAGE(widget)->settings);
}

static void import(GtkWidget *widget, const char *action, GVariant *parameter)
{
    wl_preset_row_import(WL_SETUP_PAGE(widget)->preset);
}

static void wl_setup_page_dispose(GObject *object)
{
    WL_SETUP_PAGE(object)->events = NULL; /* Rows announce changes as they are taken apart. */
    G_OBJECT_CLASS(wl_setup_page_parent_class)->dispose(object);
}

static void wl_setup_page_finalize(GObject *object)
{
    WlSetupPage *self = WL_SETUP_PAGE(object);
    g_strfreev(self->settings);
    g_strfreev(self->arguments);
    g_free(self->suggested_output);
    G_OBJECT_CLASS(wl_setup_page_parent_class)->finalize(object);
}

static void wl_setup_page_class_init(WlSetupPageClass *class)
{
    GtkWidgetClass *widget = GTK_WIDGET_CLASS(class);
    G_OBJECT_CLASS(class)->dispose = wl_setup_page_dispose;
    G_OBJECT_CLASS(class)->finalize = wl_setup_page_finalize;
    wl_class_add_signal(class, "changed");
    g_type_ensure(WL_TYPE_TARGET_GROUP);
    g_type_ensure(WL_TYPE_SPIKE_GROUP);
    g_type_ensure(WL_TYPE_PRESET_ROW);
    g_type_ensure(WL_TYPE_PROBE_LIST);
    gtk_widget_class_set_template_from_resource(widget, WL_RESOURCES "/record/setup-page.ui");
    gtk_widget_class_bind_template_child(widget, WlSetupPage, preset);
    gtk_widget_class_bind_template_child(widget, WlSetupPage, tracer);
    gtk_widget_class_bind_template_child(widget, WlSetupPage, probes);
    gtk_widget_class_bind_template_child(widget, WlSetupPage, add_probe);
    gtk_widget_class_bind_template_child(widget, WlSetupPage, functions);
    gtk_widget_class_bind_template_child(widget, WlSetupPage, devices);
    gtk_widget_class_bind_template_child(widget, WlSetupPage, duration);
    gtk_widget_class_bind_template_child(widget, WlSetupPage, spikes);
    gtk_widget_class_bind_template_child(widget, WlSetupPage, target);
    gtk_widget_class_bind_template_child(widget, WlSetupPage, output);
    gtk_widget_class_bind_template_child(widget, WlSetupPage, cpus);
    gtk_widget_class_bind_template_child(widget, WlSetupPage, buffer);
    gtk_widget_class_bind_template_child(widget, WlSetupPage, user_stacks);
    gtk_widget_class_bind_template_child(widget, WlSetupPage, sample_rate);
    gtk_widget_class_bind_template_child(widget, WlSetupPage, event_count);
    gtk_widget_class_bind_template_child(widget, WlSetupPage, command_line);
    gtk_widget_class_bind_template_child(widget, WlSetupPage, last_group);
    gtk_widget_class_bind_template_child(widget, WlSetupPage, last_row);
    gtk_widget_class_bind_template_child(widget, WlSetupPage, toasts);
    gtk_widget_class_bind_template_callback(widget, update);
    gtk_widget_class_bind_template_callback(widget, on_spikes_changed);
    gtk_widget_class_bind_template_callback(widget, on_preset_changed);
    gtk_widget_class_bind_template_callback(widget, clear_settings);
    gtk_widget_class_install_action(widget, "setup.copy", NULL, copy);
    gtk_widget_class_install_action(widget, "setup.choose-output", NULL, choose_output);
    gtk_widget_class_install_action(widget, "setup.add-probe", "s", add_probe);
    gtk_widget_class_install_action(widget, "setup.save", NULL, save);
    gtk_widget_class_install_action(widget, "setup.export", NULL, export);
    gtk_widget_class_install_action(widget, "setup.import", NULL, import);
}

static void wl_setup_page_init(WlSetupPage *self)
{
    gtk_widget_init_template(GTK_WIDGET(self));
    wl_tracer_row_set_up(self->tracer);
    g_autoptr(GMenuModel) kinds = wl_probe_list_menu_new("setup.add-probe");
    gtk_menu_button_set_menu_model(self->add_probe, kinds);
}
