#include "record/run-page.h"

#include <glib/gi18n.h>

#include "base/text.h"
#include "record/catch-list.h"
#include "record/live-plot.h"
#include "record/recorder.h"
#include "widgets/widgets.h"

#define OUTPUT_KEPT 16384

struct _WlRunPage {
    AdwBin parent;
    GtkStack *stack;
    AdwStatusPage *failure;
    GtkLabel *elapsed, *size, *size_caption, *lost, *measure, *worst, *notice, *failure_details;
    WlLivePlot *plot;
    WlCatchList *catch_list;
    GtkWidget *catch_group, *output_group;
    GtkTextView *output_view;

    WlRecorder *recorder;
    WlRunState state;
    gboolean catches, started, saved, output_is_new;
    WlTime start, now, longest;
    gint64 bytes, lost_events, spikes;
    char *longest_task;
    guint refresh;
    GString *output, *notices;
    char *summary, *file;
};

G_DEFINE_FINAL_TYPE(WlRunPage, wl_run_page, ADW_TYPE_BIN)

static void set_state(WlRunPage *self, WlRunState state)
{
    self->state = state;
    g_signal_emit_by_name(self, "state-changed");
}

static void add_notice(WlRunPage *self, const char *text)
{
    g_autofree char *sentence = wl_message_sentence(text);
    g_string_append_printf(self->notices, "%s%s", self->notices->len ? "\n" : "", sentence);
    gtk_label_set_text(self->notice, self->notices->str);
    gtk_widget_set_visible(GTK_WIDGET(self->notice), TRUE);
}

static void on_output(gpointer owner, const char *bytes, gsize size)
{
    WlRunPage *self = owner;
    g_string_append_len(self->output, bytes, size);
    if (self->output->len > OUTPUT_KEPT)
        g_string_erase(self->output, 0, self->output->len - OUTPUT_KEPT);
    self->output_is_new = TRUE;
}

static char *printable_output(WlRunPage *self)
{
    GString *text = g_string_new(NULL);
    wl_append_printable(text, self->output->str, self->output->len, WL_TEXT_KEEP_LINES);
    return g_strchomp(g_string_free(text, FALSE));
}

/* At the pace of the progress messages, however fast the command writes. */
static void show_output(WlRunPage *self)
{
    if (!self->output_is_new)
        return;
    self->output_is_new = FALSE;
    g_autofree char *text = printable_output(self);
    GtkTextBuffer *buffer = gtk_text_view_get_buffer(self->output_view);
    gtk_text_buffer_set_text(buffer, text, -1);
    gtk_widget_set_visible(self->output_group, TRUE);
    gtk_text_view_scroll_mark_onscreen(self->output_view, gtk_text_buffer_get_insert(buffer));
}

static char *format_elapsed(WlTime elapsed)
{
    int seconds = (int)(elapsed / WL_SECOND), tenths = (int)(elapsed % WL_SECOND * 10 / WL_SECOND);
    return seconds < 3600
               ? g_strdup_printf("%d:%02d.%d", seconds / 60, seconds % 60, tenths)
               : g_strdup_printf("%d:%02d:%02d", seconds / 3600, seconds / 60 % 60, seconds % 60);
}

static void refresh(WlRunPage *self)
{
    g_clear_handle_id(&self->refresh, g_source_remove);
    g_autofree char *elapsed = format_elapsed(self->now);
    /* A ring stays in memory, and has no size until it is saved. */
    g_autofree char *size = self->bytes ? g_format_size(self->bytes) : g_strdup("—");
    g_autofree char *worst =
        self->longest ? g_strdup_printf(_("Worst: %s, %s"), wl_format_duration(self->longest).text,
                                        self->longest_task)
                      : g_strdup("");
    gtk_label_set_text(self->elapsed, elapsed);
    gtk_label_set_text(self->size, self->catches ? wl_format_count(self->spikes).text : size);
    gtk_label_set_text(self->size_caption, self->catches ? _("Spikes") : _("Size"));
    gtk_label_set_text(self->worst, worst);
    gtk_label_set_text(self->lost, wl_format_count(self->lost_events).text);
    wl_set_css_class(GTK_WIDGET(self->lost), "error", self->lost_events > 0);
    wl_live_plot_advance(self->plot, self->now);
    show_output(self);
}

static gboolean refresh_when_idle(gpointer owner)
{
    refresh(owner);
    return G_SOURCE_REMOVE;
}

/* Messages are read at once, or the recorder would stall. A busy machine just draws fewer. */
static void note_progress(WlRunPage *self, JsonObject *message)
{
    self->now = wl_message_number(message, "elapsed_ns");
    self->lost_events = wl_message_number(message, "lost_events");
    self->spikes = wl_message_number(message, "spikes");
    if (!self->refresh)
        self->refresh = g_idle_add_full(G_PRIORITY_LOW, refresh_when_idle, self, NULL);
}

static void add_wait(JsonArray *array, guint index, JsonNode *node, gpointer owner)
{
    WlRunPage *self = owner;
    JsonObject *wait = json_node_get_object(node);
    WlTime duration = wl_message_number(wait, "duration_ns");
    wl_live_plot_add(self->plot, wl_message_number(wait, "start_ns") - self->start, duration,
                     wl_message_text(wait, "name"));
    if (duration <= self->longest)
        return;
    self->longest = duration;
    g_free(self->longest_task);
    self->longest_task = wl_printable(wl_message_text(wait, "name"));
}

static void on_message(gpointer owner, const char *type, JsonObject *message)
{
    WlRunPage *self = owner;
    if (g_str_equal(type, "started")) {
        self->started = TRUE;
        self->start = wl_message_number(message, "start_ns");
        gtk_stack_set_visible_child_name(self->stack, "running");
        if (self->state == WL_RUN_STARTING)
            set_state(self, WL_RUN_RECORDING);
    } else if (g_str_equal(type, "progress")) {
        json_array_foreach_element(json_object_get_array_member(message, "latency"), add_wait,
                                   self);
        self->bytes = wl_message_number(message, "bytes");
        note_progress(self, message);
    } else if (g_str_equal(type, "summary")) {
        note_progress(self, message);
        g_free(self->summary);
        self->summary = g_strdup(wl_message_text(message, "message"));
        set_state(self, WL_RUN_STOPPING);
    } else if (g_str_equal(type, "caught")) {
        self->catches = TRUE; /* A preset may have asked for it. */
        gtk_widget_set_visible(self->catch_group, TRUE);
        wl_catch_list_add(self->catch_list, message);
    } else if (g_str_equal(type, "saved")) {
        self->catches = json_object_has_member(message, "catches");
        self->saved = TRUE;
        g_free(self->file);
        self->file = g_strdup(wl_message_text(message, "file"));
        self->bytes = wl_message_number(message, "bytes");
    } else if (g_str_equal(type, "warning") ||
               (g_str_equal(type, "probe") && wl_message_number(message, "misses"))) {
        add_notice(self, wl_message_text(message, "message"));
    }
}

static void show_failure(WlRunPage *self)
{
    g_autofree char *markup = g_markup_escape_text(self->notices->str, -1);
    g_autofree char *details = printable_output(self);
    adw_status_page_set_description(self->failure, markup);
    gtk_label_set_text(self->failure_details, details);
    gtk_stack_set_visible_child_name(self->stack, "failed");
}

static void on_finished(gpointer owner, const char *error)
{
    WlRunPage *self = owner;
    if (self->state == WL_RUN_STOPPING && !self->started && !self->saved) {
        set_state(self, WL_RUN_CANCELLED);
        return;
    }
    if (error || !self->saved) {
        add_notice(self, error ? error : _("The recorder ended without saving a trace."));
        gtk_widget_add_css_class(GTK_WIDGET(self->notice), "has-error");
    }
    refresh(self);
    if (!self->started)
        show_failure(self);
    gboolean is_empty = self->saved && self->catches && wl_catch_list_count(self->catch_list) == 0;
    if (is_empty && self->summary)
        add_notice(self, self->summary);
    set_state(self, is_empty ? WL_RUN_CAUGHT_NOTHING : self->saved ? WL_RUN_SAVED : WL_RUN_FAILED);
}

void wl_run_page_start(WlRunPage *self, const char *const *arguments, WlSpikeGroup *spikes)
{
    static const WlRecorderListener listener = {on_message, on_output, on_finished};
    self->started = self->saved = self->output_is_new = FALSE;
    self->now = self->longest = self->bytes = self->lost_events = self->spikes = 0;
    self->catches = wl_spike_group_catches(spikes);
    wl_catch_list_clear(self->catch_list);
    gtk_widget_set_visible(self->catch_group, self->catches);
    gtk_widget_set_vexpand(GTK_WIDGET(self->plot), !self->catches);
    gtk_label_set_text(self->measure, wl_spike_group_measure(spikes));
    g_clear_pointer(&self->summary, g_free);
    g_string_truncate(self->output, 0);
    g_string_truncate(self->notices, 0);
    gtk_widget_set_visible(self->output_group, FALSE);
    gtk_widget_set_visible(GTK_WIDGET(self->notice), FALSE);
    gtk_widget_remove_css_class(GTK_WIDGET(self->notice), "has-error");
    wl_live_plot_reset(self->plot, wl_spike_group_threshold(spikes));
    refresh(self);
    gtk_stack_set_visible_child_name(self->stack, "starting");
    set_state(self, WL_RUN_STARTING);
    wl_recorder_start(&self->recorder, arguments, &listener, self);
}

void wl_run_page_stop(WlRunPage *self)
{
    if (!self->recorder)
        return;
    wl_recorder_stop(self->recorder);
    set_state(self, WL_RUN_STOPPING);
}

WlRunState wl_run_page_state(WlRunPage *self)
{
    return self->state;
}

gboolean wl_run_page_catches(WlRunPage *self)
{
    return self->catches;
}

gboolean wl_run_page_has_notice(WlRunPage *self)
{
    return self->notices->len > 0;
}

const char *wl_run_page_file(WlRunPage *self)
{
    return self->file;
}

const char *wl_run_page_summary(WlRunPage *self)
{
    return self->summary;
}

static void wl_run_page_finalize(GObject *object)
{
    WlRunPage *self = WL_RUN_PAGE(object);
    wl_recorder_abandon(&self->recorder);
    g_clear_handle_id(&self->refresh, g_source_remove);
    g_free(self->longest_task);
    g_string_free(self->output, TRUE);
    g_free(self->file);
    g_string_free(self->notices, TRUE);
    g_free(self->summary);
    G_OBJECT_CLASS(wl_run_page_parent_class)->finalize(object);
}

static void wl_run_page_class_init(WlRunPageClass *class)
{
    GtkWidgetClass *widget = GTK_WIDGET_CLASS(class);
    G_OBJECT_CLASS(class)->finalize = wl_run_page_finalize;
    wl_class_add_signal(class, "state-changed");
    g_type_ensure(WL_TYPE_LIVE_PLOT);
    g_type_ensure(WL_TYPE_CATCH_LIST);
    gtk_widget_class_set_template_from_resource(widget, WL_RESOURCES "/record/run-page.ui");
    gtk_widget_class_bind_template_child(widget, WlRunPage, stack);
    gtk_widget_class_bind_template_child(widget, WlRunPage, failure);
    gtk_widget_class_bind_template_child(widget, WlRunPage, failure_details);
    gtk_widget_class_bind_template_child(widget, WlRunPage, elapsed);
    gtk_widget_class_bind_template_child(widget, WlRunPage, size);
    gtk_widget_class_bind_template_child(widget, WlRunPage, size_caption);
    gtk_widget_class_bind_template_child(widget, WlRunPage, measure);
    gtk_widget_class_bind_template_child(widget, WlRunPage, catch_group);
    gtk_widget_class_bind_template_child(widget, WlRunPage, catch_list);
    gtk_widget_class_bind_template_child(widget, WlRunPage, lost);
    gtk_widget_class_bind_template_child(widget, WlRunPage, worst);
    gtk_widget_class_bind_template_child(widget, WlRunPage, notice);
    gtk_widget_class_bind_template_child(widget, WlRunPage, plot);
    gtk_widget_class_bind_template_child(widget, WlRunPage, output_group);
    gtk_widget_class_bind_template_child(widget, WlRunPage, output_view);
}

static void wl_run_page_init(WlRunPage *self)
{
    self->output = g_string_new(NULL);
    self->notices = g_string_new(NULL);
    gtk_widget_init_template(GTK_WIDGET(self));
}
