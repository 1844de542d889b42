#include "record/spike-group.h"

#include <glib/gi18n.h>

#include "latency/latency.h"
#include "widgets/typed-time.h"

/* Each is a row of the dialog's list. */
#define MOST_CATCHES 1000
/* The list of measures is the kinds of latency, and then this. */
#define SPAN WL_N_LATENCY_KINDS

enum {
    IGNORE,
    STOP,
    CATCH
};

struct _WlSpikeGroup {
    AdwPreferencesGroup parent;
    AdwComboRow *mode, *kind;
    GtkEditable *threshold, *span, *task, *count, *on_catch;
};

G_DEFINE_FINAL_TYPE(WlSpikeGroup, wl_spike_group, ADW_TYPE_PREFERENCES_GROUP)

static gboolean watches(WlSpikeGroup *self)
{
    return adw_combo_row_get_selected(self->mode) != IGNORE;
}

static guint kind_of(WlSpikeGroup *self)
{
    return watches(self) ? adw_combo_row_get_selected(self->kind) : WL_LATENCY_WAKEUP;
}

gboolean wl_spike_group_catches(WlSpikeGroup *self)
{
    return adw_combo_row_get_selected(self->mode) == CATCH;
}

WlTime wl_spike_group_threshold(WlSpikeGroup *self)
{
    g_autofree char *text = wl_with_decimal_point(gtk_editable_get_text(self->threshold));
    WlTime threshold;
    return watches(self) && wl_parse_duration(text, &threshold) ? threshold : 0;
}

const char *wl_spike_group_measure(WlSpikeGroup *self)
{
    return gtk_string_list_get_string(GTK_STRING_LIST(adw_combo_row_get_model(self->kind)),
                                      kind_of(self));
}

static char *format_threshold(WlTime time)
{
    if (time % WL_MILLISECOND == 0)
        return g_strdup_printf("%" G_GINT64_FORMAT "ms", time / WL_MILLISECOND);
    if (time % WL_MICROSECOND == 0)
        return g_strdup_printf("%" G_GINT64_FORMAT "us", time / WL_MICROSECOND);
    return g_strdup_printf("%" G_GINT64_FORMAT "ns", time);
}

/* Without `if_empty`, the field may stay empty. */
static void read_text(WlReading *reading, GtkEditable *field, const char *option,
                      const char *if_empty)
{
    g_autofree char *text = wl_entry_text(field);
    wl_reading_check(reading, NULL, *text || !if_empty, if_empty);
    if (*text)
        g_strv_builder_add_many(reading->words, option, text, NULL);
}

void wl_spike_group_read_settings(WlSpikeGroup *self, WlReading *reading)
{
    if (!watches(self))
        return;
    guint kind = kind_of(self);
    g_autofree char *limit = format_threshold(wl_spike_group_threshold(self));
    g_autofree char *count = wl_entry_text(self->count);
    wl_reading_check(reading, self->threshold, wl_spike_group_threshold(self) > 0,
                     _("The length of a spike must have a unit, as in 500 us or 2 ms."));
    g_strv_builder_add_many(reading->words, "--stop-over", limit, NULL);
    if (kind == SPAN)
        read_text(reading, self->span, "--span", _("Type the name of the span."));
    else if (kind != WL_LATENCY_WAKEUP)
        g_strv_builder_add_many(reading->words, "--kind", wl_latency_kind_name(kind), NULL);
    read_text(reading, self->task, "--task",
              kind == WL_LATENCY_CYCLE ? _("Type the task whose cycles to watch.") : NULL);
    if (!wl_spike_group_catches(self))
        return;
    wl_reading_check(reading, self->count,
                     g_ascii_string_to_signed(count, 10, 1, MOST_CATCHES, NULL, NULL),
                     _("The number to keep must be from 1 to 1000."));
    g_strv_builder_add_many(reading->words, "--catch", count, NULL);
}

void wl_spike_group_read_command(WlSpikeGroup *self, WlReading *reading)
{
    if (!wl_spike_group_catches(self))
        return;
    g_autofree char *command = wl_entry_text(self->on_catch);
    wl_reading_check(reading, self->on_catch,
                     !*command || g_shell_parse_argv(command, NULL, NULL, NULL),
                     _("The command has a quote that is not closed."));
    read_text(reading, self->on_catch, "--on-catch", NULL);
}

/* A preset that catches still needs a folder, so this group goes on catching with it. */
void wl_spike_group_clear(WlSpikeGroup *self)
{
    if (!wl_spike_group_catches(self))
        adw_combo_row_set_selected(self->mode, IGNORE);
}

static void on_changed(WlSpikeGroup *self)
{
    static const char *const subtitles[] = {
        [IGNORE] = N_("Everything is saved, for as long as it runs"),
        [STOP] = N_("Saves what led up to it, however long that takes to come"),
        [CATCH] = N_("Saves what led up to each, and goes on until stopped")};
    adw_action_row_set_subtitle(ADW_ACTION_ROW(self->mode),
                                _(subtitles[MIN(adw_combo_row_get_selected(self->mode), CATCH)]));
    gtk_widget_set_visible(GTK_WIDGET(self->threshold), watches(self));
    gtk_widget_set_visible(GTK_WIDGET(self->kind), watches(self));
    gtk_widget_set_visible(GTK_WIDGET(self->span), kind_of(self) == SPAN);
    gtk_widget_set_visible(GTK_WIDGET(self->task), watches(self));
    gtk_widget_set_visible(GTK_WIDGET(self->count), wl_spike_group_catches(self));
    gtk_widget_set_visible(GTK_WIDGET(self->on_catch), wl_spike_group_catches(self));
    g_signal_emit_by_name(self, "changed");
}

static void wl_spike_group_class_init(WlSpikeGroupClass *class)
{
    GtkWidgetClass *widget = GTK_WIDGET_CLASS(class);
    wl_class_add_signal(class, "changed");
    gtk_widget_class_set_template_from_resource(widget, WL_RESOURCES "/record/spike-group.ui");
    gtk_widget_class_bind_template_child(widget, WlSpikeGroup, mode);
    gtk_widget_class_bind_template_child(widget, WlSpikeGroup, kind);
    gtk_widget_class_bind_template_child(widget, WlSpikeGroup, threshold);
    gtk_widget_class_bind_template_child(widget, WlSpikeGroup, span);
    gtk_widget_class_bind_template_child(widget, WlSpikeGroup, task);
    gtk_widget_class_bind_template_child(widget, WlSpikeGroup, count);
    gtk_widget_class_bind_template_child(widget, WlSpikeGroup, on_catch);
}

static void wl_spike_group_init(WlSpikeGroup *self)
{
    gtk_widget_init_template(GTK_WIDGET(self));
    /* Not in the template, whose rows announce changes before all of them are bound. */
    gpointer rows[] = {self->mode, self->kind,  self->threshold, self->span,
                       self->task, self->count, self->on_catch};
    for (gsize i = 0; i < G_N_ELEMENTS(rows); i++)
        g_signal_connect_object(rows[i], GTK_IS_EDITABLE(rows[i]) ? "changed" : "notify::selected",
                                G_CALLBACK(on_changed), self, G_CONNECT_SWAPPED);
    on_changed(self);
}
