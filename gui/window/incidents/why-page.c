/* The explanation of the document's focus. Selecting a range explains it for one of the tasks
 * shown. */
#include <glib/gi18n.h>

#include "background.h"
#include "incidents/pages.h"
#include "incidents/parts-view.h"
#include "incidents/stack-list.h"
#include "query.h"
#include "report/account.h"
#include "shell/workspace.h"
#include "widgets/stack-reading.h"
#include "widgets/swatch.h"
#include "widgets/widgets.h"

/* With the tabs: enough for the words, and a few frames of each stack below them. */
#define HEIGHT_WITH_STACKS 350

#define WL_TYPE_WHY_PAGE (wl_why_page_get_type())
G_DECLARE_FINAL_TYPE(WlWhyPage, wl_why_page, WL, WHY_PAGE, AdwBin)

struct _WlWhyPage {
    AdwBin parent;
    WlDocument *document;
    WlBackground *explaining, *reading;
    WlExplanation *shown;  /* The focus, or the one before while its stacks are being read. */
    GArray *offered_tasks; /* guint32, as in the drop-down. */
    GtkStack *stack;
    GtkLabel *cause, *what, *summary, *remedy, *notes;
    GtkWidget *inferred;
    GtkBox *chain;
    GtkFlowBox *stacks;
    GtkDropDown *task;
    WlPartsView *parts;
};

G_DEFINE_FINAL_TYPE(WlWhyPage, wl_why_page, ADW_TYPE_BIN)

typedef struct {
    WlQuery query;
    guint32 task;
} Question;

static gpointer explain(gpointer input, WlJob *job)
{
    const Question *question = input;
    return wl_explain_span(question->query.trace, question->task, question->query.range.from,
                           question->query.range.to);
}

static void take_answer(gpointer owner, gpointer result)
{
    g_autoptr(WlExplanation) answer = result;
    wl_document_set_focus(WL_WHY_PAGE(owner)->document, answer);
}

static void free_question(gpointer question)
{
    wl_query_clear(&((Question *)question)->query);
    g_free(question);
}

/* For `wanted` if it has a row, else for the first task that has. */
static void explain_selection(WlWhyPage *self, guint32 wanted)
{
    static const WlWork work = {explain, take_answer, free_question,
                                (GDestroyNotify)wl_explanation_unref};
    Question *question = g_new(Question, 1);
    wl_query_init(&question->query, self->document);
    const GArray *chosen = question->query.chosen;
    if (question->query.range.from == WL_NO_TIME || chosen->len == 0) {
        wl_background_cancel(&self->explaining);
        free_question(question);
        return;
    }
    question->task = wl_document_has_task_row(self->document, wanted)
                         ? wanted
                         : g_array_index(chosen, guint32, 0);
    wl_background_start(&self->explaining, &work, question, self);
}

static void on_task_chosen(WlWhyPage *self)
{
    guint position = gtk_drop_down_get_selected(self->task);
    if (self->offered_tasks && position < self->offered_tasks->len)
        explain_selection(self, g_array_index(self->offered_tasks, guint32, position));
}

static void offer_tasks(WlWhyPage *self, const WlExplanation *focus)
{
    WlQuery query;
    wl_query_init(&query, self->document);
    gboolean is_selection =
        focus->subject.start == query.range.from && focus->subject.end == query.range.to;
    g_autoptr(GtkStringList) names = gtk_string_list_new(NULL);
    guint selected = 0;
    for (guint i = 0; is_selection && i < query.chosen->len; i++) {
        guint32 task = g_array_index(query.chosen, guint32, i);
        gtk_string_list_take(names, wl_task_title(wl_trace_task(query.trace, task)));
        selected = task == focus->subject.task ? i : selected;
    }
    /* Filling the drop-down must not count as choosing from it. */
    g_clear_pointer(&self->offered_tasks, g_array_unref);
    gtk_drop_down_set_model(self->task, G_LIST_MODEL(names));
    gtk_drop_down_set_selected(self->task, selected);
    gtk_widget_set_visible(GTK_WIDGET(self->task), is_selection && query.chosen->len > 1);
    self->offered_tasks = g_array_ref(query.chosen);
    wl_query_clear(&query);
}

static GtkWidget *new_link(const WlScene *scene, const WlLink *link)
{
    const WlTask *task = wl_trace_task(scene->trace, link->task);
    GtkWidget *swatch = wl_swatch_new();
    wl_swatch_set_task(WL_SWATCH(swatch), scene, link->task);
    g_autofree char *markup = g_markup_printf_escaped("%s  <span alpha='78%%'>%s</span>",
                                                      task->name, wl_tell_link_kind(link->kind));
    GtkBox *box = GTK_BOX(gtk_box_new(GTK_ORIENTATION_HORIZONTAL, 6));
    gtk_box_append(box, swatch);
    gtk_box_append(box, g_object_new(GTK_TYPE_LABEL, "label", markup, "use-markup", TRUE,
                                     "ellipsize", PANGO_ELLIPSIZE_END, NULL));
    return g_object_new(GTK_TYPE_BUTTON, "child", box, NULL);
}

static void on_link_clicked(WlWhyPage *self, GObject *button)
{
    const WlLink link = g_array_index(self->shown->chain, WlLink,
                                      GPOINTER_TO_UINT(g_object_get_data(button, "link")));
    wl_document_show_task(self->document, link.task);
    wl_document_set_view(self->document, wl_view_frame(wl_document_trace(self->document),
                                                       (WlRange){link.start, link.end}));
}

static void show_chain(WlWhyPage *self, const WlExplanation *focus)
{
    wl_box_clear(self->chain);
    for (guint i = 0; i < focus->chain->len; i++) {
        const WlLink *link = &g_array_index(focus->chain, WlLink, i);
        GtkWidget *button = new_link(wl_document_scene(self->document), link);
        g_object_set_data(G_OBJECT(button), "link", GUINT_TO_POINTER(i));
        g_signal_connect_swapped(button, "clicked", G_CALLBACK(on_link_clicked), self);
        if (i > 0)
            gtk_box_append(self->chain, gtk_label_new("›"));
        gtk_box_append(self->chain, button);
    }
    gtk_widget_set_visible(GTK_WIDGET(self->chain), focus->chain->len > 1);
}

static void show_stacks(WlWhyPage *self, const WlExplanation *focus)
{
    GtkWidget *stacks = GTK_WIDGET(self->stacks);
    while (gtk_widget_get_first_child(stacks))
        gtk_flow_box_remove(self->stacks, gtk_widget_get_first_child(stacks));
    gboolean has_site = FALSE;
    for (WlStackRole role = 0; role < WL_N_STACK_ROLES; role++) {
        const WlCallStack *stack = wl_explanation_stack(focus, role);
        if (!stack)
            continue;
        gtk_flow_box_append(
            self->stacks,
            g_object_new(GTK_TYPE_FLOW_BOX_CHILD, "focusable", FALSE, "child",
                         wl_stack_list_new(wl_document_scene(self->document), stack), NULL));
        has_site |= stack->site != NULL;
    }
    gtk_widget_set_visible(stacks, gtk_widget_get_first_child(stacks) != NULL);
    /* Stacks that are all the system's matter less than the notes. */
    gtk_box_reorder_child_after(GTK_BOX(gtk_widget_get_parent(stacks)), stacks,
                                has_site ? GTK_WIDGET(self->chain) : GTK_WIDGET(self->notes));
    if (has_site && wl_workspace_of(stacks))
        wl_workspace_suggest_height(wl_workspace_of(stacks), HEIGHT_WITH_STACKS);
}

/* In the proportional font, the numbers of "chrt -f -p 71 308" run together. */
static void show_remedy(WlWhyPage *self, const WlExplanation *focus)
{
    g_autofree char *remedy = wl_tell_remedy(focus, NULL);
    g_autofree char *plain =
        g_markup_printf_escaped("<b>%s</b>%s", _("Remedy: "), remedy ? remedy : "");
    g_autoptr(GRegex) command =
        g_regex_new("\\b[a-z]+ -[a-z]+( -[a-z]+| -?\\d+)* \\d+\\b", 0, 0, NULL);
    g_autofree char *markup = g_regex_replace(
        command, plain, -1, 0, "<span face='monospace' size='92%' allow_breaks='false'>\\0</span>",
        0, NULL);
    gtk_label_set_markup(self->remedy, markup);
    wl_label_hold_together(self->remedy);
    gtk_widget_set_visible(GTK_WIDGET(self->remedy), remedy != NULL);
}

static void show_focus(gpointer page)
{
    WlWhyPage *self = page;
    const WlExplanation *focus = wl_document_scene(self->document)->focus;
    gtk_stack_set_visible_child_name(self->stack, focus ? "answer" : "empty");
    if (!focus)
        return;
    g_clear_pointer(&self->shown, wl_explanation_unref);
    self->shown = wl_explanation_ref(focus);
    g_autofree char *kind = wl_tell_what(focus, NULL), *summary = wl_tell_summary(focus, NULL);
    g_autofree char *what =
        g_strdup_printf(_("%s · %s from %s s"), kind, wl_explanation_length_label(focus, 4).text,
                        wl_format_seconds(focus->subject.start, 6).text);
    g_auto(GStrv) each_note = wl_tell_notes(focus, NULL);
    g_autofree char *notes = g_strjoinv("\n", each_note);
    gtk_label_set_text(self->cause, wl_tell_reason(focus));
    gtk_label_set_text(self->what, what);
    wl_label_set_prose(self->summary, summary);
    wl_label_set_prose(self->notes, notes);
    show_remedy(self, focus);
    gtk_widget_set_visible(self->inferred, focus->inferred);
    show_chain(self, focus);
    show_stacks(self, focus);
    offer_tasks(self, focus);
    wl_parts_view_show(self->parts, self->document, focus);
}

static void on_changed(WlWhyPage *self, WlChange what)
{
    const WlExplanation *focus = wl_document_scene(self->document)->focus;
    if (what & WL_CHANGE_FOCUS)
        wl_await_stacks(&self->reading, focus, show_focus, self);
    else if (what & WL_CHANGE_SELECTION)
        explain_selection(self,
                          focus ? focus->subject.task : wl_document_revealed_task(self->document));
}

GtkWidget *wl_why_page_new(WlDocument *document)
{
    WlWhyPage *self = g_object_new(WL_TYPE_WHY_PAGE, NULL);
    self->document = g_object_ref(document);
    g_signal_connect_object(document, "changed", G_CALLBACK(on_changed), self, G_CONNECT_SWAPPED);
    wl_await_stacks(&self->reading, wl_document_scene(document)->focus, show_focus, self);
    return GTK_WIDGET(self);
}

static void wl_why_page_dispose(GObject *object)
{
    wl_background_cancel(&WL_WHY_PAGE(object)->reading);
    G_OBJECT_CLASS(wl_why_page_parent_class)->dispose(object);
}

static void wl_why_page_finalize(GObject *object)
{
    WlWhyPage *self = WL_WHY_PAGE(object);
    wl_background_cancel(&self->explaining);
    g_clear_pointer(&self->offered_tasks, g_array_unref);
    g_clear_pointer(&self->shown, wl_explanation_unref);
    g_clear_object(&self->document);
    G_OBJECT_CLASS(wl_why_page_parent_class)->finalize(object);
}

static void wl_why_page_class_init(WlWhyPageClass *class)
{
    GtkWidgetClass *widget_class = GTK_WIDGET_CLASS(class);
    G_OBJECT_CLASS(class)->dispose = wl_why_page_dispose;
    G_OBJECT_CLASS(class)->finalize = wl_why_page_finalize;
    g_type_ensure(WL_TYPE_PARTS_VIEW);
    gtk_widget_class_set_template_from_resource(widget_class,
                                                WL_RESOURCES "/incidents/why-page.ui");
    gtk_widget_class_bind_template_child(widget_class, WlWhyPage, stack);
    gtk_widget_class_bind_template_child(widget_class, WlWhyPage, cause);
    gtk_widget_class_bind_template_child(widget_class, WlWhyPage, what);
    gtk_widget_class_bind_template_child(widget_class, WlWhyPage, summary);
    gtk_widget_class_bind_template_child(widget_class, WlWhyPage, remedy);
    gtk_widget_class_bind_template_child(widget_class, WlWhyPage, inferred);
    gtk_widget_class_bind_template_child(widget_class, WlWhyPage, notes);
    gtk_widget_class_bind_template_child(widget_class, WlWhyPage, chain);
    gtk_widget_class_bind_template_child(widget_class, WlWhyPage, stacks);
    gtk_widget_class_bind_template_child(widget_class, WlWhyPage, task);
    gtk_widget_class_bind_template_child(widget_class, WlWhyPage, parts);
    gtk_widget_class_bind_template_callback(widget_class, on_task_chosen);
}

static void wl_why_page_init(WlWhyPage *self)
{
    gtk_widget_init_template(GTK_WIDGET(self));
}
