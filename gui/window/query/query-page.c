/* The Query page: an editor for SQL, with questions and tables to start from, beside the answer. */
#include <glib/gi18n.h>

#include "background.h"
#include "query.h"
#include "query/answer-view.h"
#include "query/examples.h"
#include "query/table.h"
#include "shell/features.h"
#include "widgets/menus.h"
#include "widgets/widgets.h"

#define WL_TYPE_QUERY_PAGE (wl_query_page_get_type())
G_DECLARE_FINAL_TYPE(WlQueryPage, wl_query_page, WL, QUERY_PAGE, AdwBin)

struct _WlQueryPage {
    AdwBin parent;
    WlDocument *document;
    WlBackground *running;
    GtkTextView *sql;
    GtkTextBuffer *buffer;
    GtkTextTag *fault;
    GtkMenuButton *questions, *tables;
    GtkListBox *table_list;
    GtkButton *run_query;
    WlAnswerView *answer;
};

G_DEFINE_FINAL_TYPE(WlQueryPage, wl_query_page, ADW_TYPE_BIN)

static const WlKey page_keys[] = {
    {"<Control>Return <Control>KP_Enter", "query.run", NULL},
    {"Escape", "query.stop", NULL},
};

typedef struct {
    WlSqlResult *result;
    WlTableData *table;
} Run;

static void free_run(gpointer data)
{
    Run *run = data;
    wl_sql_result_unref(run->result);
    g_clear_pointer(&run->table, wl_table_data_free);
    g_free(run);
}

static gpointer work_out(gpointer input, WlJob *job)
{
    Run *run = input;
    wl_sql_result_fill(run->result, job);
    if (!run->result->error)
        run->table = wl_sql_result_table(run->result);
    return run;
}

/* One button does both, so that it keeps the keyboard. */
static void set_running(WlQueryPage *self, gboolean runs)
{
    GtkWidget *button = GTK_WIDGET(self->run_query);
    gtk_widget_action_set_enabled(GTK_WIDGET(self), "query.stop", runs);
    gtk_button_set_label(self->run_query, runs ? _("Stop") : _("Run"));
    gtk_widget_set_tooltip_text(button, runs ? _("Stop the query (Escape)")
                                             : _("Run the query (Ctrl+Enter)"));
    wl_set_css_class(button, "suggested-action", !runs);
}

static char *text_of(WlQueryPage *self)
{
    char *text;
    g_object_get(self->buffer, "text", &text, NULL);
    return text;
}

static void clear_fault(WlQueryPage *self)
{
    GtkTextIter start, end;
    gtk_text_buffer_get_bounds(self->buffer, &start, &end);
    gtk_text_buffer_remove_tag(self->buffer, self->fault, &start, &end);
}

static void mark_fault(WlQueryPage *self, const WlSqlResult *result)
{
    g_autofree char *text = text_of(self);
    if (result->fault < 0 || !g_str_equal(text, result->text))
        return;
    GtkTextIter start, end;
    const char *word = text + result->fault;
    gtk_text_buffer_get_iter_at_offset(self->buffer, &start,
                                       (int)g_utf8_pointer_to_offset(text, word));
    end = start;
    gtk_text_iter_forward_chars(&end,
                                MAX((int)g_utf8_strlen(word, (gssize)strcspn(word, " \n,()")), 1));
    gtk_text_buffer_apply_tag(self->buffer, self->fault, &start, &end);
    gtk_text_buffer_place_cursor(self->buffer, &start);
    gtk_text_view_scroll_mark_onscreen(self->sql, gtk_text_buffer_get_insert(self->buffer));
}

static void show_answer(gpointer owner, gpointer done)
{
    WlQueryPage *self = owner;
    Run *run = done;
    set_running(self, FALSE);
    mark_fault(self, run->result);
    wl_answer_view_show(self->answer, run->result, g_steal_pointer(&run->table));
}

static void start(GtkWidget *widget, const char *action, GVariant *unused)
{
    static const WlWork work = {work_out, show_answer, free_run, NULL};
    WlQueryPage *self = WL_QUERY_PAGE(widget);
    const WlScene *scene = wl_document_scene(self->document);
    g_autofree char *text = text_of(self);
    Run run = {wl_sql_result_new(scene->trace, wl_scope_range(scene), text), NULL};
    set_running(self, TRUE);
    wl_answer_view_wait(self->answer);
    wl_background_start(&self->running, &work, g_memdup2(&run, sizeof run), self);
}

static void stop(GtkWidget *widget, const char *action, GVariant *unused)
{
    WlQueryPage *self = WL_QUERY_PAGE(widget);
    wl_background_cancel(&self->running);
    set_running(self, FALSE);
    wl_answer_view_say(self->answer, _("The query was stopped."));
}

static void on_run_clicked(WlQueryPage *self)
{
    (self->running ? stop : start)(GTK_WIDGET(self), NULL, NULL);
}

/* As one step, so that undoing it brings back what was typed. */
static void replace_and_run(WlQueryPage *self, const char *text)
{
    GtkTextIter from, to;
    gtk_text_buffer_begin_user_action(self->buffer);
    gtk_text_buffer_get_bounds(self->buffer, &from, &to);
    gtk_text_buffer_delete(self->buffer, &from, &to);
    gtk_text_buffer_insert(self->buffer, &from, text, -1);
    gtk_text_buffer_end_user_action(self->buffer);
    gtk_widget_grab_focus(GTK_WIDGET(self->sql));
    start(GTK_WIDGET(self), NULL, NULL);
}

/* The one that is being explained, else the first with a row, else the busiest. */
static const char *name_my_thread(WlDocument *document)
{
    const WlScene *scene = wl_document_scene(document);
    const WlTrace *trace = scene->trace;
    if (scene->focus && scene->focus->subject.task != WL_NO_TASK)
        return wl_trace_task(trace, scene->focus->subject.task)->name;
    WlQuery query;
    wl_query_init(&query, document);
    const WlTask *mine =
        query.chosen->len ? wl_trace_task(trace, g_array_index(query.chosen, guint32, 0)) : NULL;
    for (guint id = trace->n_cpus; query.chosen->len == 0 && id < trace->tasks->len; id++)
        if (!mine || wl_trace_task(trace, id)->run_time > mine->run_time)
            mine = wl_trace_task(trace, id);
    wl_query_clear(&query);
    return mine ? mine->name : "";
}

static void ask(GtkWidget *widget, const char *action, GVariant *index)
{
    WlQueryPage *self = WL_QUERY_PAGE(widget);
    const WlSqlExample *example = wl_sql_example(g_variant_get_uint32(index));
    if (!example)
        return;
    g_autofree char *sql = wl_sql_example_for(example, name_my_thread(self->document));
    g_autofree char *text = g_strdup_printf("-- %s\n%s", _(example->question), sql);
    replace_and_run(self, text);
}

static void on_table_activated(WlQueryPage *self, GtkListBoxRow *row)
{
    g_autofree char *text = g_strdup_printf("select * from %s limit 100",
                                            wl_sql_table(gtk_list_box_row_get_index(row))->name);
    gtk_menu_button_popdown(self->tables);
    replace_and_run(self, text);
}

static void add_label(GtkWidget *box, const char *text, const char *css_class)
{
    GtkWidget *label = g_object_new(GTK_TYPE_LABEL, "label", text, "xalign", 0.0, "wrap", TRUE,
                                    "max-width-chars", 60, NULL);
    gtk_widget_add_css_class(label, css_class);
    gtk_box_append(GTK_BOX(box), label);
}

static void list_tables(WlQueryPage *self)
{
    const WlSqlTable *table;
    for (guint i = 0; (table = wl_sql_table(i)); i++) {
        g_autoptr(GString) names = g_string_new(NULL);
        for (const WlSqlColumn *column = table->columns; column->name; column++)
            g_string_append_printf(names, "%s%s", column->name, column[1].name ? ", " : "");
        GtkWidget *box = gtk_box_new(GTK_ORIENTATION_VERTICAL, 2);
        add_label(box, table->name, "table-name");
        add_label(box, _(table->description), "table-description");
        add_label(box, names->str, "table-columns");
        gtk_list_box_append(self->table_list, box);
    }
}

static void wl_query_page_dispose(GObject *object)
{
    WlQueryPage *self = WL_QUERY_PAGE(object);
    wl_background_cancel(&self->running);
    g_clear_object(&self->document);
    G_OBJECT_CLASS(wl_query_page_parent_class)->dispose(object);
}

static void wl_query_page_class_init(WlQueryPageClass *class)
{
    GtkWidgetClass *widget_class = GTK_WIDGET_CLASS(class);
    G_OBJECT_CLASS(class)->dispose = wl_query_page_dispose;
    g_type_ensure(WL_TYPE_ANSWER_VIEW);
    gtk_widget_class_install_action(widget_class, "query.run", NULL, start);
    gtk_widget_class_install_action(widget_class, "query.stop", NULL, stop);
    gtk_widget_class_install_action(widget_class, "query.ask", "u", ask);
    gtk_widget_class_set_template_from_resource(widget_class, WL_RESOURCES "/query/query-page.ui");
    gtk_widget_class_bind_template_child(widget_class, WlQueryPage, sql);
    gtk_widget_class_bind_template_child(widget_class, WlQueryPage, questions);
    gtk_widget_class_bind_template_child(widget_class, WlQueryPage, tables);
    gtk_widget_class_bind_template_child(widget_class, WlQueryPage, table_list);
    gtk_widget_class_bind_template_child(widget_class, WlQueryPage, run_query);
    gtk_widget_class_bind_template_child(widget_class, WlQueryPage, answer);
    gtk_widget_class_bind_template_callback(widget_class, on_run_clicked);
    gtk_widget_class_bind_template_callback(widget_class, on_table_activated);
}

static void wl_query_page_init(WlQueryPage *self)
{
    gtk_widget_init_template(GTK_WIDGET(self));
    self->buffer = gtk_text_view_get_buffer(self->sql);
    self->fault =
        gtk_text_buffer_create_tag(self->buffer, NULL, "underline", PANGO_UNDERLINE_ERROR, NULL);
    g_signal_connect_object(self->buffer, "changed", G_CALLBACK(clear_fault), self,
                            G_CONNECT_SWAPPED);
    list_tables(self);
    g_autoptr(GMenu) menu = g_menu_new();
    for (guint i = 0; wl_sql_example(i); i++)
        wl_menu_add_literal(menu, _(wl_sql_example(i)->question), "query.ask",
                            g_variant_new_uint32(i));
    gtk_menu_button_set_menu_model(self->questions, G_MENU_MODEL(menu));
    /* Before the editor, which would take Ctrl+Enter for a new line. */
    gtk_event_controller_set_propagation_phase(
        wl_keys_bind(GTK_WIDGET(self), page_keys, G_N_ELEMENTS(page_keys)), GTK_PHASE_CAPTURE);
    set_running(self, FALSE);
    wl_answer_view_say(self->answer,
                       _("Ask about this trace in SQL, or start from one of the questions.\n"
                         "A row with a time leads to its place on the timeline."));
}

static void attach(WlWindow *window)
{
    WlQueryPage *self = g_object_new(WL_TYPE_QUERY_PAGE, NULL);
    self->document = g_object_ref(wl_window_document(window));
    wl_answer_view_set_document(self->answer, self->document);
    wl_workspace_add_page(wl_window_workspace(window), WL_PAGE_QUERY, _("Query"), GTK_WIDGET(self));
}

static void show_page(GSimpleAction *action, GVariant *parameter, gpointer window)
{
    WlWorkspace *workspace = wl_window_workspace(window);
    wl_workspace_show_page(workspace, WL_PAGE_QUERY);
    gtk_widget_grab_focus(
        GTK_WIDGET(WL_QUERY_PAGE(wl_workspace_page(workspace, WL_PAGE_QUERY))->sql));
}

void wl_query_page_install(WlWindow *window)
{
    static const GActionEntry entry = {.name = "query", .activate = show_page};
    static const WlKey key = {"<Control>j", "win.query", N_("Write a query")};
    wl_window_add_document_actions(window, &entry, 1);
    wl_window_add_keys(window, N_("General"), &key, 1);
    g_signal_connect(window, "document-changed", G_CALLBACK(attach), NULL);
}
