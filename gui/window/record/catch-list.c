#include "record/catch-list.h"

#include <glib/gi18n.h>

#include "background.h"
#include "base/text.h"
#include "incidents/incidents.h"
#include "readers/load.h"
#include "record/recorder.h"
#include "report/account.h"
#include "widgets/widgets.h"

struct _WlCatchList {
    AdwBin parent;
    GtkListBox *list;
    GHashTable *rows;   /* by file */
    GQueue unexplained; /* files; the first is being read */
    WlBackground *reading;
};

G_DEFINE_FINAL_TYPE(WlCatchList, wl_catch_list, ADW_TYPE_BIN)

/* The spike that a trace was saved for is its first incident. */
static gpointer explain(gpointer file, WlJob *job)
{
    WlIncidentOptions options = WL_DEFAULT_INCIDENT_OPTIONS;
    options.limit = 1;
    g_autoptr(WlTrace) trace = wl_trace_load(file, job, NULL);
    g_autoptr(WlIncidents) incidents = trace ? wl_find_incidents(trace, &options, job, NULL) : NULL;
    const WlExplanation *found = incidents ? incidents->worst : NULL;
    return found && found->subject.stopped_trace ? wl_tell_title(found, NULL) : NULL;
}

static void explain_next(WlCatchList *self);

static void show_explanation(gpointer owner, gpointer result)
{
    WlCatchList *self = owner;
    g_autofree char *title = result, *file = g_queue_pop_head(&self->unexplained);
    AdwPreferencesRow *row = g_hash_table_lookup(self->rows, file);
    if (row && title)
        adw_preferences_row_set_title(row, title);
    explain_next(self);
}

/* One at a time, since the machine is being measured. */
static void explain_next(WlCatchList *self)
{
    static const WlWork work = {explain, show_explanation, g_free, g_free};
    const char *file;
    while ((file = g_queue_peek_head(&self->unexplained)) &&
           !g_hash_table_contains(self->rows, file))
        g_free(g_queue_pop_head(&self->unexplained));
    if (file)
        wl_background_start(&self->reading, &work, g_strdup(file), self);
}

void wl_catch_list_add(WlCatchList *self, JsonObject *message)
{
    const char *file = wl_message_text(message, "file");
    GtkWidget *replaced = g_hash_table_lookup(self->rows, wl_message_text(message, "replaces"));
    if (replaced)
        gtk_list_box_remove(self->list, replaced);
    g_hash_table_remove(self->rows, wl_message_text(message, "replaces"));

    g_autofree char *what = wl_printable(wl_message_text(message, "what"));
    g_autoptr(GDateTime) date =
        g_date_time_new_from_unix_local(wl_message_number(message, "date_us") / G_USEC_PER_SEC);
    /* TRANSLATORS: when a spike came, for strftime: "Thu 09:41:07". */
    g_autofree char *when = date ? g_date_time_format(date, _("%a %X")) : NULL;
    GtkWidget *row = g_object_new(ADW_TYPE_ACTION_ROW, "use-markup", FALSE, NULL);
    GtkWidget *time = gtk_label_new(when);
    adw_preferences_row_set_title(ADW_PREFERENCES_ROW(row), what);
    gtk_widget_add_css_class(time, "numeric");
    gtk_widget_add_css_class(time, "dim-label");
    adw_action_row_add_suffix(ADW_ACTION_ROW(row), time);
    gtk_list_box_prepend(self->list, row);
    g_hash_table_insert(self->rows, g_strdup(file), row);
    g_queue_push_tail(&self->unexplained, g_strdup(file));
    if (self->unexplained.length == 1)
        explain_next(self);
}

guint wl_catch_list_count(WlCatchList *self)
{
    return g_hash_table_size(self->rows);
}

void wl_catch_list_clear(WlCatchList *self)
{
    wl_background_cancel(&self->reading);
    g_queue_clear_full(&self->unexplained, g_free);
    g_hash_table_remove_all(self->rows);
    wl_list_box_clear(self->list);
}

static void wl_catch_list_dispose(GObject *object)
{
    wl_background_cancel(&WL_CATCH_LIST(object)->reading);
    G_OBJECT_CLASS(wl_catch_list_parent_class)->dispose(object);
}

static void wl_catch_list_finalize(GObject *object)
{
    g_queue_clear_full(&WL_CATCH_LIST(object)->unexplained, g_free);
    g_hash_table_unref(WL_CATCH_LIST(object)->rows);
    G_OBJECT_CLASS(wl_catch_list_parent_class)->finalize(object);
}

static void wl_catch_list_class_init(WlCatchListClass *class)
{
    G_OBJECT_CLASS(class)->dispose = wl_catch_list_dispose;
    G_OBJECT_CLASS(class)->finalize = wl_catch_list_finalize;
}

static void wl_catch_list_init(WlCatchList *self)
{
    self->rows = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    self->list = g_object_new(GTK_TYPE_LIST_BOX, "selection-mode", GTK_SELECTION_NONE,
                              "show-separators", TRUE, NULL);
    GtkWidget *scroller =
        g_object_new(GTK_TYPE_SCROLLED_WINDOW, "child", self->list, "hscrollbar-policy",
                     GTK_POLICY_NEVER, "overflow", GTK_OVERFLOW_HIDDEN, NULL);
    gtk_list_box_set_placeholder(
        self->list, g_object_new(GTK_TYPE_LABEL, "label", _("No spike yet"), "vexpand", TRUE,
                                 "css-classes", (const char *[]){"dim-label", NULL}, NULL));
    gtk_widget_add_css_class(scroller, "card");
    adw_bin_set_child(ADW_BIN(self), scroller);
}
