#include "tasks/task-list.h"

#include <glib/gi18n.h>

#include "base/compare.h"
#include "base/job.h"
#include "kernel/processes.h"
#include "row-kinds.h"
#include "tasks/task-entry.h"
#include "widgets/index-model.h"
#include "widgets/widgets.h"

#define ENTRIES_PER_FRAME 25
#define TASKS_PER_BATCH 8192
/* A larger process starts folded. */
#define MOST_THREADS_UNFOLDED 6

/* In the order of the drop-down. */
typedef enum {
    BY_WORST_LATENCY,
    BY_RUN_TIME,
    BY_NAME,
} Order;

struct _WlTaskList {
    GtkBox parent;
    WlDocument *document;
    WlIndexModel *model; /* Of positions in `shown`. */
    GArray *shown;       /* WlTaskLine: those that match. */
    GArray *sorted;      /* All tasks, as guint32, with each process's together. */
    WlTime *figures;     /* By task; negative for none. */
    guint32 *heads;      /* By task: head_of(). */
    WlTime *totals;      /* Likewise, by head_of(). */
    GHashTable *toggled; /* The processes that the user has folded or unfolded. */
    GHashTable
        *lower_bounds; /* Whose worst wait is known only in part: 2 × task, + 1 for a process. */
    gboolean is_stale;
    guint growing; /* A tick callback. */
    GtkEditable *search;
    GtkDropDown *order;
    GtkLabel *heading;
    GtkStack *stack;
    GtkListView *list;
};

G_DEFINE_FINAL_TYPE(WlTaskList, wl_task_list, GTK_TYPE_BOX)

/* What stands for it at the top of the tree: its process, or itself. */
static guint32 head_of(const WlTrace *trace, guint32 task)
{
    return wl_process_of(trace, task) == WL_NO_TASK ? task : wl_process_of(trace, task);
}

static void add_up(WlTaskList *self, Order order)
{
    const WlTrace *trace = wl_document_trace(self->document);
    for (guint id = 0; id < trace->tasks->len; id++)
        self->totals[id] = -1;
    for (guint id = 0; id < trace->tasks->len; id++) {
        WlTime *total = &self->totals[self->heads[id] = head_of(trace, id)],
               own = self->figures[id];
        *total = order == BY_RUN_TIME && *total > 0 && own > 0 ? *total + own : MAX(*total, own);
    }
}

static void find_figures(WlTaskList *self, Order order)
{
    const WlTrace *trace = wl_document_trace(self->document);
    gboolean has_run_times = trace->contents & WL_HAS_SWITCH && !trace->timeless;
    for (guint id = 0; id < trace->tasks->len; id++)
        self->figures[id] =
            order == BY_RUN_TIME && has_run_times ? wl_trace_task(trace, id)->run_time : -1;
    g_hash_table_remove_all(self->lower_bounds);
    const GArray *table = wl_document_latency_table(self->document);
    for (guint i = 0; order != BY_RUN_TIME && i < table->len; i++) {
        const WlLatencyRow *row = &g_array_index(table, WlLatencyRow, i);
        self->figures[row->task] =
            row->waits.count || row->at_least.value ? wl_latency_row_worst(row) : -1;
        if (!wl_latency_row_is_lower_bound(row))
            continue;
        g_hash_table_add(self->lower_bounds, GUINT_TO_POINTER(2 * row->task));
        g_hash_table_add(self->lower_bounds, GUINT_TO_POINTER(2 * head_of(trace, row->task) + 1));
    }
    add_up(self, order);
    WlLatencyKind kind = wl_document_scene(self->document)->kind;
    g_autofree char *worst = g_strdup_printf(_("%s, worst"), wl_latency_kind_label(kind));
    gtk_label_set_text(self->heading, order == BY_RUN_TIME ? _("Run time") : worst);
}

static int compare_figures(gconstpointer a, gconstpointer b, gpointer data)
{
    const WlTaskList *self = data;
    guint32 left = self->heads[*(const guint32 *)a], right = self->heads[*(const guint32 *)b];
    if (left == right)
        return WL_COMPARE(self->figures[*(const guint32 *)b], self->figures[*(const guint32 *)a]);
    return self->totals[left] != self->totals[right]
               ? WL_COMPARE(self->totals[right], self->totals[left])
               : WL_COMPARE(left, right);
}

static int compare_names(gconstpointer a, gconstpointer b, gpointer data)
{
    const WlTaskList *self = data;
    const WlTrace *trace = wl_document_trace(self->document);
    guint32 left = self->heads[*(const guint32 *)a], right = self->heads[*(const guint32 *)b];
    if (left == right) {
        left = *(const guint32 *)a;
        right = *(const guint32 *)b;
    }
    int order =
        g_ascii_strcasecmp(wl_trace_task(trace, left)->name, wl_trace_task(trace, right)->name);
    return order ? order : WL_COMPARE(left, right);
}

static gboolean matches(const WlTask *task, const char *wanted)
{
    char pid[16];
    if (g_ascii_isdigit(*wanted) && g_snprintf(pid, sizeof pid, "%d", task->pid) &&
        g_str_has_prefix(pid, wanted))
        return TRUE;
    /* Folding 100,000 names would hold up each key. */
    if (g_str_is_ascii(task->name))
        return strcasestr(task->name, wanted) != NULL;
    g_autofree char *name = g_utf8_casefold(task->name, -1);
    return strstr(name, wanted) != NULL;
}

typedef struct {
    const WlTrace *trace;
    const char *wanted;
    guint8 *is_match; /* By task. */
} Matching;

/* By id, as the tasks lie in memory: twice as fast as in the order of the list. */
static void match_batch(guint batch, gpointer data)
{
    const Matching *matching = data;
    guint32 end = MIN((batch + 1) * TASKS_PER_BATCH, matching->trace->tasks->len);
    for (guint32 id = batch * TASKS_PER_BATCH; id < end; id++)
        matching->is_match[id] =
            !*matching->wanted || matches(wl_trace_task(matching->trace, id), matching->wanted);
}

static GArray *find_matches(WlTaskList *self)
{
    const WlTrace *trace = wl_document_trace(self->document);
    g_autofree char *wanted = g_strstrip(g_utf8_casefold(gtk_editable_get_text(self->search), -1));
    g_autofree guint8 *is_match = g_malloc(trace->tasks->len);
    wl_parallel_for(trace->tasks->len / TASKS_PER_BATCH + 1, match_batch,
                    &(Matching){trace, wanted, is_match});
    GArray *ids = g_array_new(FALSE, FALSE, sizeof(guint32));
    for (guint i = 0; i < self->sorted->len; i++) {
        guint32 id = g_array_index(self->sorted, guint32, i);
        if (is_match[id] || is_match[self->heads[id]])
            g_array_append_val(ids, id);
    }
    return ids;
}

static GArray *find_lines(WlTaskList *self)
{
    const WlTrace *trace = wl_document_trace(self->document);
    gboolean is_searching = *gtk_editable_get_text(self->search) != '\0';
    g_autoptr(GArray) ids = find_matches(self);
    GArray *lines = g_array_new(FALSE, FALSE, sizeof(WlTaskLine));
    WlTaskLine head = {.task = WL_NO_TASK};
    for (guint i = 0; i < ids->len; i++) {
        guint32 id = g_array_index(ids, guint32, i);
        if (self->heads[id] != head.task) {
            head = (WlTaskLine){.task = self->heads[id]};
            const GArray *threads = wl_process_threads(trace, head.task);
            head.is_process = threads != NULL;
            head.is_unfolded =
                threads && (is_searching || threads->len <= MOST_THREADS_UNFOLDED) !=
                               g_hash_table_contains(self->toggled, GUINT_TO_POINTER(head.task));
            g_array_append_val(lines, head);
        }
        if (head.is_unfolded)
            g_array_append_vals(lines, &(WlTaskLine){.task = id, .is_member = TRUE}, 1);
    }
    return lines;
}

static void show_entry(WlTaskList *self, GtkWidget *entry)
{
    guint position = GPOINTER_TO_UINT(g_object_get_data(G_OBJECT(entry), "position"));
    if (position >= self->shown->len)
        return;
    WlTaskLine line = g_array_index(self->shown, WlTaskLine, position);
    WlTime value = (line.is_process ? self->totals : self->figures)[line.task];
    WlLabel figure = value >= 0 ? wl_format_duration(value) : (WlLabel){""};
    if (g_hash_table_contains(self->lower_bounds,
                              GUINT_TO_POINTER(2 * line.task + line.is_process)))
        figure = wl_format_lower_bound(value, 3);
    wl_task_entry_show(WL_TASK_ENTRY(entry), line, figure.text);
}

/* Returns whether the model still lacks some of `shown`. */
static gboolean resize_model(WlTaskList *self)
{
    guint count = g_list_model_get_n_items(G_LIST_MODEL(self->model));
    count = wl_list_next_count(count, ENTRIES_PER_FRAME, self->shown->len);
    wl_index_model_recount(self->model, count);
    return count < self->shown->len;
}

static gboolean grow(GtkWidget *widget, GdkFrameClock *clock, gpointer unused)
{
    WlTaskList *self = WL_TASK_LIST(widget);
    if (!resize_model(self))
        self->growing = 0;
    return self->growing ? G_SOURCE_CONTINUE : G_SOURCE_REMOVE;
}

static void show_lines(WlTaskList *self)
{
    g_array_unref(self->shown);
    self->shown = find_lines(self);
    gtk_stack_set_visible_child_name(self->stack, self->shown->len ? "list" : "empty");
    if (resize_model(self) && !self->growing)
        self->growing = gtk_widget_add_tick_callback(GTK_WIDGET(self), grow, NULL, NULL);
    for (GtkWidget *row = gtk_widget_get_first_child(GTK_WIDGET(self->list)); row;
         row = gtk_widget_get_next_sibling(row))
        if (WL_IS_TASK_ENTRY(gtk_widget_get_first_child(row)))
            show_entry(self, gtk_widget_get_first_child(row));
}

static void fold(GtkWidget *widget, const char *action, GVariant *process)
{
    WlTaskList *self = WL_TASK_LIST(widget);
    gpointer key = GUINT_TO_POINTER(g_variant_get_uint32(process));
    if (!g_hash_table_remove(self->toggled, key))
        g_hash_table_add(self->toggled, key);
    show_lines(self);
}

/* Right unfolds the process that has the focus, and Left folds it. */
static gboolean on_key(WlTaskList *self, guint key)
{
    GtkWidget *row = gtk_widget_get_focus_child(GTK_WIDGET(self->list));
    guint position = row ? GPOINTER_TO_UINT(g_object_get_data(
                               G_OBJECT(gtk_widget_get_first_child(row)), "position"))
                         : self->shown->len;
    if (position >= self->shown->len || (key != GDK_KEY_Right && key != GDK_KEY_Left))
        return FALSE;
    WlTaskLine line = g_array_index(self->shown, WlTaskLine, position);
    if (line.is_process && line.is_unfolded == (key == GDK_KEY_Left))
        gtk_widget_activate_action(GTK_WIDGET(self), "tasks.fold", "u", line.task);
    return line.is_process;
}

static void refill(WlTaskList *self)
{
    g_hash_table_remove_all(self->toggled);
    show_lines(self);
    if (self->shown->len > 0)
        gtk_widget_activate_action(GTK_WIDGET(self->list), "list.scroll-to-item", "u", 0);
}

static void sort(WlTaskList *self)
{
    /* The entries take long enough to hold up a first frame that does not show them. */
    self->is_stale = !gtk_widget_get_mapped(GTK_WIDGET(self));
    if (self->is_stale)
        return;
    const WlTrace *trace = wl_document_trace(self->document);
    Order order = gtk_drop_down_get_selected(self->order);
    find_figures(self, order);
    g_array_set_size(self->sorted, 0);
    for (guint32 id = trace->n_cpus; id < trace->tasks->len; id++)
        g_array_append_val(self->sorted, id);
    g_array_sort_with_data(self->sorted, order == BY_NAME ? compare_names : compare_figures, self);
    refill(self);
}

static void on_map(WlTaskList *self)
{
    if (self->is_stale)
        sort(self);
}

static void on_add_all(WlTaskList *self)
{
    g_autoptr(GArray) ids = find_matches(self);
    wl_document_show_tasks(self->document, ids);
}

static void on_setup(WlTaskList *self, GtkListItem *item)
{
    gtk_list_item_set_child(item, wl_task_entry_new(self->document));
}

static void on_bind(WlTaskList *self, GtkListItem *item)
{
    GtkWidget *entry = gtk_list_item_get_child(item);
    guint32 position = wl_index_of_item(gtk_list_item_get_item(item));
    g_object_set_data(G_OBJECT(entry), "position", GUINT_TO_POINTER(position));
    show_entry(self, entry);
}

static void on_activate(WlTaskList *self, guint position)
{
    WlTaskLine line = g_array_index(self->shown, WlTaskLine, position);
    if (line.is_process)
        wl_document_toggle_row(self->document, (WlRowKey){0, &wl_process_row, line.task});
    else
        gtk_widget_activate_action(GTK_WIDGET(self), "view.toggle-task", "u", line.task);
}

/* A program's name adds all its threads, and a thread's only that one. */
static void on_search_activate(WlTaskList *self)
{
    refill(self);
    if (self->shown->len == 0)
        return;
    const WlTaskLine *first = &g_array_index(self->shown, WlTaskLine, 0);
    g_autofree char *wanted = g_strstrip(g_utf8_casefold(gtk_editable_get_text(self->search), -1));
    if (first->is_process &&
        matches(wl_trace_task(wl_document_trace(self->document), first->task), wanted))
        wl_document_show_row(self->document, (WlRowKey){0, &wl_process_row, first->task});
    else
        wl_document_show_task(self->document, first[first->is_unfolded].task);
}

static void on_changed(WlTaskList *self, WlChange what)
{
    if (what & WL_CHANGE_ACTIVITY)
        gtk_drop_down_set_selected(self->order, BY_RUN_TIME);
    if (what & WL_CHANGE_KIND)
        sort(self);
}

GtkWidget *wl_task_list_new(WlDocument *document)
{
    WlTaskList *self = g_object_new(WL_TYPE_TASK_LIST, NULL);
    self->document = g_object_ref(document);
    self->figures = g_new(WlTime, wl_document_trace(document)->tasks->len);
    self->totals = g_new(WlTime, wl_document_trace(document)->tasks->len);
    self->heads = g_new(guint32, wl_document_trace(document)->tasks->len);
    g_signal_connect_object(document, "changed", G_CALLBACK(on_changed), self, G_CONNECT_SWAPPED);
    g_autoptr(GtkNoSelection) selection =
        gtk_no_selection_new(G_LIST_MODEL(g_object_ref(self->model)));
    gtk_list_view_set_model(self->list, GTK_SELECTION_MODEL(selection));
    self->is_stale = TRUE;
    /* Without switches there are no figures to sort by. */
    if (!(wl_document_trace(document)->contents & WL_HAS_SWITCH)) {
        gtk_drop_down_set_selected(self->order, BY_NAME);
        gtk_widget_set_visible(gtk_widget_get_parent(GTK_WIDGET(self->order)), FALSE);
    }
    g_signal_connect_after(self, "map", G_CALLBACK(on_map), NULL);
    return GTK_WIDGET(self);
}

static void wl_task_list_finalize(GObject *object)
{
    WlTaskList *self = WL_TASK_LIST(object);
    g_free(self->figures);
    g_free(self->totals);
    g_free(self->heads);
    g_hash_table_unref(self->toggled);
    g_array_unref(self->sorted);
    g_array_unref(self->shown);
    g_clear_pointer(&self->lower_bounds, g_hash_table_unref);
    g_clear_object(&self->model);
    g_clear_object(&self->document);
    G_OBJECT_CLASS(wl_task_list_parent_class)->finalize(object);
}

static void wl_task_list_class_init(WlTaskListClass *class)
{
    GtkWidgetClass *widget_class = GTK_WIDGET_CLASS(class);
    G_OBJECT_CLASS(class)->finalize = wl_task_list_finalize;
    gtk_widget_class_install_action(widget_class, "tasks.fold", "u", fold);
    gtk_widget_class_set_template_from_resource(widget_class, WL_RESOURCES "/tasks/task-list.ui");
    gtk_widget_class_bind_template_child(widget_class, WlTaskList, search);
    gtk_widget_class_bind_template_child(widget_class, WlTaskList, order);
    gtk_widget_class_bind_template_child(widget_class, WlTaskList, heading);
    gtk_widget_class_bind_template_child(widget_class, WlTaskList, stack);
    gtk_widget_class_bind_template_child(widget_class, WlTaskList, list);
    gtk_widget_class_bind_template_callback(widget_class, refill);
    gtk_widget_class_bind_template_callback(widget_class, sort);
    gtk_widget_class_bind_template_callback(widget_class, on_add_all);
    gtk_widget_class_bind_template_callback(widget_class, on_setup);
    gtk_widget_class_bind_template_callback(widget_class, on_bind);
    gtk_widget_class_bind_template_callback(widget_class, on_activate);
    gtk_widget_class_bind_template_callback(widget_class, on_search_activate);
}

static void wl_task_list_init(WlTaskList *self)
{
    self->sorted = g_array_new(FALSE, FALSE, sizeof(guint32));
    self->shown = g_array_new(FALSE, FALSE, sizeof(WlTaskLine));
    self->toggled = g_hash_table_new(NULL, NULL);
    self->lower_bounds = g_hash_table_new(NULL, NULL);
    self->model = wl_index_model_new();
    gtk_widget_init_template(GTK_WIDGET(self));
    GtkEventController *keys = gtk_event_controller_key_new();
    gtk_event_controller_set_propagation_phase(keys, GTK_PHASE_CAPTURE);
    g_signal_connect_swapped(keys, "key-pressed", G_CALLBACK(on_key), self);
    gtk_widget_add_controller(GTK_WIDGET(self->list), keys);
}
