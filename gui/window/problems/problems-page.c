/* The problems beside the timeline. When they first arrive, the worst is put in view. */
#include <glib/gi18n.h>

#include "background.h"
#include "incidents/visit.h"
#include "problems/pages.h"
#include "problems/problem-tree.h"
#include "report/problem-words.h"
#include "widgets/typed-time.h"
#include "widgets/widgets.h"

/* Making and laying out all entries at once would hold up a frame. */
#define ENTRIES_PER_FRAME 10
/* These are shown while the rest of a huge trace's incidents are being explained. */
#define FIRST_INCIDENTS 2000
#define FIRST_OF_LARGE_TRACE 100
#define LARGE_TRACE 2000000

#define WL_TYPE_PROBLEMS_PAGE (wl_problems_page_get_type())
G_DECLARE_FINAL_TYPE(WlProblemsPage, wl_problems_page, WL, PROBLEMS_PAGE, GtkBox)

struct _WlProblemsPage {
    GtkBox parent;
    WlDocument *document;
    WlProblems *problems;
    WlIncidentOptions options; /* Of the latest search. */
    WlBackground *finding;
    GtkSliceListModel *revealed; /* The first of the tree's rows; it grows frame by frame. */
    GtkSingleSelection *selection;
    guint revealing;
    gboolean is_following; /* The selection is being set to the focus, and not by the user. */
    GtkLabel *verdict;
    GtkWidget *healthy_icon, *scope;
    GtkListView *list;
    GtkEditable *search, *deadline;
    GtkCheckButton *in_selection;
    GtkDropDown *sorting;
};

G_DEFINE_FINAL_TYPE(WlProblemsPage, wl_problems_page, GTK_TYPE_BOX)

static GListModel *rows_of(WlProblemsPage *self)
{
    return gtk_slice_list_model_get_model(self->revealed);
}

static gboolean is_in_document(WlProblemsPage *self, const WlInstance *instance)
{
    return g_str_equal(self->problems->files->pdata[instance->file],
                       wl_document_trace(self->document)->path);
}

static void mark_instances(WlProblemsPage *self, const WlProblem *problem)
{
    g_autoptr(GArray) points = g_array_new(FALSE, FALSE, sizeof(WlPoint));
    for (guint i = 0; problem && i < problem->instances->len; i++) {
        const WlInstance *instance = wl_instance(problem, i);
        WlPoint point = {instance->subject.start, wl_instance_length(instance), WL_NO_TASK, 0};
        if (is_in_document(self, instance))
            g_array_append_val(points, point);
    }
    wl_document_set_instances(self->document, points);
}

static void go_to_row(WlProblemsPage *self, GtkTreeListRow *row)
{
    const WlInstance *instance = wl_row_instance(self->problems, row);
    if (!is_in_document(self, instance)) {
        wl_window_open(WL_WINDOW(gtk_widget_get_root(GTK_WIDGET(self))),
                       wl_opening_new_in_pool(self->problems, instance));
        return;
    }
    mark_instances(self, wl_row_problem(self->problems, row));
    wl_go_to_instance(self->document, instance);
    /* The flame graph follows the incident too, so it may stay in front. */
    WlWorkspace *workspace = wl_workspace_of(GTK_WIDGET(self));
    GtkWidget *flame_graph = wl_workspace_page(workspace, WL_PAGE_FLAME_GRAPH);
    if (!flame_graph || !gtk_widget_get_mapped(flame_graph))
        wl_workspace_show_page(workspace, WL_PAGE_WHY);
}

static void on_selected(WlProblemsPage *self)
{
    GtkTreeListRow *row = gtk_single_selection_get_selected_item(self->selection);
    if (row && !self->is_following)
        go_to_row(self, row);
}

static void select_quietly(WlProblemsPage *self, guint position)
{
    if (position != GTK_INVALID_LIST_POSITION &&
        position >= gtk_slice_list_model_get_size(self->revealed))
        gtk_slice_list_model_set_size(self->revealed, position + 1);
    self->is_following = TRUE;
    gtk_single_selection_set_selected(self->selection, position);
    self->is_following = FALSE;
    if (position != GTK_INVALID_LIST_POSITION && gtk_widget_get_mapped(GTK_WIDGET(self)))
        gtk_widget_activate_action(GTK_WIDGET(self->list), "list.scroll-to-item", "u", position);
}

static gboolean is_focus(WlProblemsPage *self, const WlInstance *instance)
{
    const WlExplanation *focus = wl_document_scene(self->document)->focus;
    return focus && instance->subject.task == focus->subject.task &&
           instance->subject.end == focus->subject.end && is_in_document(self, instance);
}

/* Selects the focus's own row if that is unfolded or `unfolds`, and else its problem's. */
static void select_focused(WlProblemsPage *self, gboolean unfolds)
{
    GtkTreeListRow *selected = gtk_single_selection_get_selected_item(self->selection);
    if (!self->problems || (selected && is_focus(self, wl_row_instance(self->problems, selected))))
        return;
    GtkTreeListModel *tree = GTK_TREE_LIST_MODEL(rows_of(self));
    for (guint i = 0; i < g_list_model_get_n_items(gtk_tree_list_model_get_model(tree)); i++) {
        g_autoptr(GObject) held = (GObject *)gtk_tree_list_model_get_child_row(tree, i);
        GtkTreeListRow *row = GTK_TREE_LIST_ROW(held);
        const WlProblem *problem = wl_row_problem(self->problems, row);
        for (guint n = 0; n < problem->instances->len; n++) {
            if (!is_focus(self, wl_instance(problem, n)))
                continue;
            if (unfolds && n > 0)
                gtk_tree_list_row_set_expanded(row, TRUE);
            select_quietly(self, gtk_tree_list_row_get_position(row) +
                                     (gtk_tree_list_row_get_expanded(row) ? n + 1 : 0));
            mark_instances(self, problem);
            return;
        }
    }
    select_quietly(self, GTK_INVALID_LIST_POSITION);
    mark_instances(self, NULL);
}

static gboolean reveal_more(GtkWidget *widget, GdkFrameClock *clock, gpointer unused)
{
    WlProblemsPage *self = WL_PROBLEMS_PAGE(widget);
    guint total = g_list_model_get_n_items(rows_of(self));
    guint size = wl_list_next_count(MIN(gtk_slice_list_model_get_size(self->revealed), total),
                                    ENTRIES_PER_FRAME, total);
    gtk_slice_list_model_set_size(self->revealed, size);
    self->revealing = size < total ? self->revealing : 0;
    return self->revealing != 0;
}

static void start_revealing(WlProblemsPage *self)
{
    if (!self->revealing)
        self->revealing = gtk_widget_add_tick_callback(GTK_WIDGET(self), reveal_more, NULL, NULL);
}

/* The strip above the timeline has said what the trace lacks. */
static char *tell_verdict(const WlProblems *problems)
{
    return problems->list->len == 0 && problems->trace && wl_trace_advice(problems->trace)
               ? g_strdup(_("Nothing that this trace shows was late."))
               : wl_tell_problems(problems, NULL);
}

static void show_verdict(WlProblemsPage *self)
{
    const WlProblems *problems = self->problems;
    guint n_shown = g_list_model_get_n_items(rows_of(self));
    g_autofree char *verdict =
        self->finding && problems->has_more ? g_strdup(_("These are the worst. Counting the rest…"))
        : n_shown < problems->list->len
            ? g_strdup_printf(ngettext("%u of %u problem matches.", "%u of %u problems match.",
                                       problems->list->len),
                              n_shown, problems->list->len)
            : tell_verdict(problems);
    wl_label_set_prose(self->verdict, verdict);
    wl_set_css_class(GTK_WIDGET(self->verdict), "caption", problems->list->len > 0);
    gtk_widget_set_visible(self->healthy_icon, problems->healthy);
}

static void refill(WlProblemsPage *self)
{
    if (!self->problems)
        return;
    g_autoptr(GtkTreeListModel) tree =
        wl_problem_tree_new(self->problems, gtk_editable_get_text(self->search),
                            gtk_drop_down_get_selected(self->sorting));
    g_signal_connect_object(tree, "items-changed", G_CALLBACK(start_revealing), self,
                            G_CONNECT_SWAPPED);
    gtk_slice_list_model_set_size(self->revealed, 0);
    gtk_slice_list_model_set_model(self->revealed, G_LIST_MODEL(tree));
    start_revealing(self);
    show_verdict(self);
    select_focused(self, !self->problems->trace);
}

static void on_sorted(WlProblemsPage *self)
{
    refill(self);
    select_quietly(self, GTK_INVALID_LIST_POSITION);
    gtk_slice_list_model_set_size(self->revealed, 0);
}

/* An empty list is not worth its room. */
static void show_activity(WlProblemsPage *self)
{
    WlWorkspace *workspace = wl_workspace_of(GTK_WIDGET(self));
    if (workspace && self->problems->list->len == 0 &&
        gtk_widget_get_child_visible(GTK_WIDGET(self))) {
        wl_workspace_tell(workspace, gtk_label_get_text(self->verdict));
        wl_workspace_show_page(workspace, WL_PAGE_TASKS);
    }
    /* A healthy trace's longest wait is of interest only to someone who asked for that task. */
    const WlExplanation *worst =
        self->problems->incidents ? self->problems->incidents->worst : NULL;
    if (worst && wl_document_has_task_row(self->document, worst->subject.task))
        wl_document_set_focus(self->document, worst);
    else
        wl_document_show_activity(self->document);
}

/* The view is left alone if the user, a session or the command line has already chosen one. */
static void show_worst(WlProblemsPage *self)
{
    const WlProblems *problems = self->problems;
    if (wl_document_scene(self->document)->focus)
        return;
    if (problems->list->len == 0 || problems->healthy)
        show_activity(self);
    else if (wl_document_has_chosen_view(self->document))
        wl_document_set_focus(self->document, wl_problem(problems, 0)->worst);
    else
        wl_document_go_to_incident(self->document, wl_problem(problems, 0)->worst);
}

typedef struct {
    WlTrace *trace;
    WlIncidentOptions options;
} Search;

static gpointer find(gpointer input, WlJob *job)
{
    Search *search = input;
    /* The first frame needs the cores more. */
    if (!wl_background_hold_back(search->trace->n_events, job))
        return NULL;
    WlProblems *found = wl_find_problems(search->trace, &search->options, job, NULL);
    if (found)
        wl_portray_problems(found, NULL, job);
    return found;
}

static void free_search(gpointer search)
{
    wl_trace_unref(((Search *)search)->trace);
    g_free(search);
}

static void start_search(WlProblemsPage *self, guint limit);

static void show_problems(gpointer owner, gpointer result)
{
    WlProblemsPage *self = owner;
    gboolean is_first = !self->problems;
    gtk_slice_list_model_set_model(self->revealed, NULL);
    g_clear_pointer(&self->problems, wl_problems_unref);
    self->problems = result;
    if (self->problems->has_more && self->options.limit < WL_MAX_INCIDENTS)
        start_search(self, WL_MAX_INCIDENTS);
    refill(self);
    if (is_first && self->problems->trace)
        show_worst(self);
}

static void start_search(WlProblemsPage *self, guint limit)
{
    static const WlWork work = {find, show_problems, free_search,
                                (GDestroyNotify)wl_problems_unref};
    self->options.limit = limit;
    Search search = {wl_trace_ref(wl_document_trace(self->document)), self->options};
    wl_background_start(&self->finding, &work, g_memdup2(&search, sizeof search), self);
}

static void search_again(WlProblemsPage *self)
{
    WlTime deadline = 0;
    if (!wl_duration_entry_read(self->deadline, &deadline))
        return;
    /* Going to an incident clears the selection, which must not widen the list again. */
    WlRange selection = wl_document_scene(self->document)->selection;
    if (!gtk_check_button_get_active(self->in_selection))
        self->options.range = WL_ALL_TIME;
    else if (selection.from != WL_NO_TIME)
        self->options.range = selection;
    self->options.deadline = deadline;
    start_search(self, wl_document_trace(self->document)->n_events < LARGE_TRACE
                           ? FIRST_INCIDENTS
                           : FIRST_OF_LARGE_TRACE);
}

static void on_changed(WlProblemsPage *self, WlChange what)
{
    if (what & WL_CHANGE_FOCUS)
        select_focused(self, FALSE);
    if (!(what & WL_CHANGE_SELECTION))
        return;
    gboolean has_selection = wl_document_scene(self->document)->selection.from != WL_NO_TIME;
    gboolean is_narrowed = gtk_check_button_get_active(self->in_selection);
    gtk_widget_set_visible(GTK_WIDGET(self->in_selection), has_selection || is_narrowed);
    if (has_selection && is_narrowed)
        search_again(self);
}

static void on_narrowed(WlProblemsPage *self)
{
    search_again(self);
    if (!gtk_check_button_get_active(self->in_selection))
        on_changed(self, WL_CHANGE_SELECTION);
}

static void on_activate(WlProblemsPage *self, guint position)
{
    g_autoptr(GObject) row = g_list_model_get_item(rows_of(self), position);
    gtk_tree_list_row_set_expanded(GTK_TREE_LIST_ROW(row),
                                   !gtk_tree_list_row_get_expanded(GTK_TREE_LIST_ROW(row)));
    go_to_row(self, GTK_TREE_LIST_ROW(row));
}

/* A click on the row that is selected already leads back to it. */
static void on_pressed(GtkGesture *click, int count, double x, double y, GtkListItem *item)
{
    GtkWidget *entry = gtk_event_controller_get_widget(GTK_EVENT_CONTROLLER(click));
    if (gtk_list_item_get_selected(item))
        go_to_row(WL_PROBLEMS_PAGE(gtk_widget_get_ancestor(entry, WL_TYPE_PROBLEMS_PAGE)),
                  gtk_list_item_get_item(item));
}

static void on_bind(WlProblemsPage *self, GtkListItem *item)
{
    g_autoptr(GtkWidget) entry = wl_problem_entry_new(self->problems, gtk_list_item_get_item(item));
    GtkGesture *click = gtk_gesture_click_new();
    g_signal_connect_object(click, "pressed", G_CALLBACK(on_pressed), item, 0);
    gtk_widget_add_controller(entry, GTK_EVENT_CONTROLLER(click));
    gtk_list_item_set_child(item, entry);
}

void wl_problems_page_step(GtkWidget *page, int direction)
{
    WlProblemsPage *self = WL_PROBLEMS_PAGE(page);
    guint position = gtk_single_selection_get_selected(self->selection);
    gboolean has_start = position != GTK_INVALID_LIST_POSITION;
    /* An unfolded problem's first instance is the one that its own row stands for. */
    for (position = has_start ? position + direction : 0; self->problems; position += direction) {
        g_autoptr(GObject) row = g_list_model_get_item(rows_of(self), position);
        if (!row)
            return;
        if (has_start && is_focus(self, wl_row_instance(self->problems, GTK_TREE_LIST_ROW(row))))
            continue;
        select_quietly(self, position);
        go_to_row(self, GTK_TREE_LIST_ROW(row));
        return;
    }
}

GtkWidget *wl_problems_page_new(WlDocument *document, const WlProblems *pool)
{
    WlProblemsPage *self = g_object_new(WL_TYPE_PROBLEMS_PAGE, NULL);
    self->document = g_object_ref(document);
    g_signal_connect_object(document, "changed", G_CALLBACK(on_changed), self, G_CONNECT_SWAPPED);
    gtk_widget_set_visible(self->scope, !pool);
    if (pool)
        show_problems(self, wl_problems_ref(pool));
    else
        search_again(self);
    return GTK_WIDGET(self);
}

static void wl_problems_page_dispose(GObject *object)
{
    WlProblemsPage *self = WL_PROBLEMS_PAGE(object);
    wl_background_cancel(&self->finding);
    if (self->selection)
        g_signal_handlers_disconnect_by_data(self->selection, self);
    g_clear_object(&self->selection);
    G_OBJECT_CLASS(wl_problems_page_parent_class)->dispose(object);
}

static void wl_problems_page_finalize(GObject *object)
{
    WlProblemsPage *self = WL_PROBLEMS_PAGE(object);
    g_clear_pointer(&self->problems, wl_problems_unref);
    g_clear_object(&self->document);
    G_OBJECT_CLASS(wl_problems_page_parent_class)->finalize(object);
}

static void wl_problems_page_class_init(WlProblemsPageClass *class)
{
    GtkWidgetClass *widget_class = GTK_WIDGET_CLASS(class);
    G_OBJECT_CLASS(class)->dispose = wl_problems_page_dispose;
    G_OBJECT_CLASS(class)->finalize = wl_problems_page_finalize;
    gtk_widget_class_set_template_from_resource(widget_class,
                                                WL_RESOURCES "/problems/problems-page.ui");
    gtk_widget_class_bind_template_child(widget_class, WlProblemsPage, verdict);
    gtk_widget_class_bind_template_child(widget_class, WlProblemsPage, healthy_icon);
    gtk_widget_class_bind_template_child(widget_class, WlProblemsPage, scope);
    gtk_widget_class_bind_template_child(widget_class, WlProblemsPage, list);
    gtk_widget_class_bind_template_child(widget_class, WlProblemsPage, search);
    gtk_widget_class_bind_template_child(widget_class, WlProblemsPage, sorting);
    gtk_widget_class_bind_template_child(widget_class, WlProblemsPage, deadline);
    gtk_widget_class_bind_template_child(widget_class, WlProblemsPage, in_selection);
    gtk_widget_class_bind_template_callback(widget_class, refill);
    gtk_widget_class_bind_template_callback(widget_class, on_sorted);
    gtk_widget_class_bind_template_callback(widget_class, search_again);
    gtk_widget_class_bind_template_callback(widget_class, on_narrowed);
    gtk_widget_class_bind_template_callback(widget_class, on_activate);
    gtk_widget_class_bind_template_callback(widget_class, on_bind);
}

static void wl_problems_page_init(WlProblemsPage *self)
{
    gtk_widget_init_template(GTK_WIDGET(self));
    self->options = WL_DEFAULT_INCIDENT_OPTIONS;
    self->revealed = gtk_slice_list_model_new(NULL, 0, 0);
    self->selection = g_object_new(GTK_TYPE_SINGLE_SELECTION, "autoselect", FALSE, "can-unselect",
                                   TRUE, "model", self->revealed, NULL);
    g_object_unref(self->revealed);
    gtk_list_view_set_model(self->list, GTK_SELECTION_MODEL(self->selection));
    g_signal_connect_swapped(self->selection, "selection-changed", G_CALLBACK(on_selected), self);
}
