#include "shell/workspace.h"

#include <glib/gi18n.h>

#include "tasks/task-list.h"
#include "timeline/actions.h"
#include "timeline/toolbar.h"

/* Of the width that it shares with the timeline. */
#define ASIDE_SHARE 0.42
#define LEAST_PAGE_HEIGHT 240
#define LOW_HEIGHT 740

struct _WlWorkspace {
    AdwBin parent;
    GtkWidget *notice, *scrollbar, *side, *bottom;
    GtkLabel *notice_text, *message;
    GtkStack *side_pages, *bottom_pages;
    GtkInscription *pointer_line;
    GtkBox *bars;
    GtkPaned *upper;
    int suggested_height; /* Of the pages below; 0 until there is a suggestion. */
    int fitted_position;  /* Of the divider above them. Any other is the user's. */
    gboolean is_fitting, awaits_focus;
    GtkWidget *pages[WL_N_PAGES];
    const char *titles[WL_N_PAGES];
    GActionGroup *actions;
    WlToolbar *toolbar;
    WlTimeline *timeline;
};

G_DEFINE_FINAL_TYPE(WlWorkspace, wl_workspace, ADW_TYPE_BIN)

WlTimeline *wl_workspace_timeline(WlWorkspace *self)
{
    return self->timeline;
}

GtkInscription *wl_workspace_pointer_line(WlWorkspace *self)
{
    return self->pointer_line;
}

WlWorkspace *wl_workspace_of(GtkWidget *widget)
{
    return WL_WORKSPACE(gtk_widget_get_ancestor(widget, WL_TYPE_WORKSPACE));
}

GActionGroup *wl_workspace_actions(WlWorkspace *self)
{
    return self->actions;
}

static GtkStack *stack_of(WlWorkspace *self, WlPage page)
{
    return page < WL_PAGE_WHY ? self->side_pages : self->bottom_pages;
}

GtkWidget *wl_workspace_page(WlWorkspace *self, WlPage page)
{
    return self->pages[page];
}

void wl_workspace_show_page(WlWorkspace *self, WlPage page)
{
    if (!self->pages[page])
        return;
    gtk_stack_set_visible_child(stack_of(self, page), self->pages[page]);
    gtk_widget_set_visible(page < WL_PAGE_WHY ? self->side : self->bottom, TRUE);
}

void wl_workspace_show_row_picker(WlWorkspace *self)
{
    wl_toolbar_show_row_picker(self->toolbar);
}

void wl_workspace_toggle_pages(WlWorkspace *self, gboolean at_side)
{
    GtkWidget *pages = at_side ? self->side : self->bottom;
    gtk_widget_grab_focus(GTK_WIDGET(self->timeline));
    gtk_widget_set_visible(pages, !gtk_widget_get_visible(pages));
}

void wl_workspace_add_page(WlWorkspace *self, WlPage page, const char *title, GtkWidget *widget)
{
    self->pages[page] = g_object_ref_sink(widget);
    self->titles[page] = title;
}

void wl_workspace_arrange(WlWorkspace *self)
{
    for (WlPage page = 0; page < WL_N_PAGES; page++)
        if (self->pages[page])
            gtk_stack_add_titled(stack_of(self, page), self->pages[page], NULL, self->titles[page]);
    wl_workspace_suggest_height(self, LEAST_PAGE_HEIGHT);
}

gpointer wl_workspace_bar(WlWorkspace *self, GType type)
{
    GtkWidget *bar = gtk_widget_get_first_child(GTK_WIDGET(self->bars));
    while (bar && G_OBJECT_TYPE(bar) != type)
        bar = gtk_widget_get_next_sibling(bar);
    return bar;
}

void wl_workspace_add_bar(WlWorkspace *self, GtkWidget *bar)
{
    gtk_box_append(self->bars, bar);
}

void wl_workspace_add_side_bar(WlWorkspace *self, GtkWidget *bar)
{
    gtk_box_prepend(GTK_BOX(self->side), bar);
}

void wl_workspace_set_aside(WlWorkspace *self, GtkWidget *pane)
{
    gtk_paned_set_end_child(self->upper, pane);
    gtk_paned_set_position(
        self->upper, (int)(gtk_widget_get_width(GTK_WIDGET(self->upper)) * (1 - ASIDE_SHARE)));
}

GtkWidget *wl_workspace_aside(WlWorkspace *self)
{
    return gtk_paned_get_end_child(self->upper);
}

static gboolean reveal_rows(GtkWidget *timeline, GdkFrameClock *clock, gpointer unused)
{
    wl_document_reveal(wl_timeline_document(WL_TIMELINE(timeline)));
    return G_SOURCE_REMOVE;
}

/* Waits for the first layout, and lets another pass before it scrolls the shorter timeline. */
static gboolean take_suggestion(GtkWidget *paned, GdkFrameClock *clock, gpointer workspace)
{
    WlWorkspace *self = workspace;
    int whole = gtk_widget_get_height(paned);
    if (whole == 0)
        return G_SOURCE_CONTINUE;
    self->is_fitting = FALSE;
    gboolean is_set;
    g_object_get(paned, "position-set", &is_set, NULL);
    if (is_set && gtk_paned_get_position(GTK_PANED(paned)) != self->fitted_position)
        return G_SOURCE_REMOVE;
    GtkWidget *timeline = GTK_WIDGET(self->timeline);
    int needed = gtk_widget_get_height(GTK_WIDGET(self->upper)) - gtk_widget_get_height(timeline) +
                 wl_timeline_natural_height(self->timeline);
    /* In a low window, the rows matter more than the words. */
    int least = (int)MIN(self->suggested_height * wl_timeline_zoom(self->timeline),
                         whole * (whole < LOW_HEIGHT ? 0.3 : 0.42));
    /* An explanation is a few lines, while a table uses all the height that it gets. */
    double share =
        gtk_stack_get_visible_child(self->bottom_pages) == self->pages[WL_PAGE_WHY] ? 0.64 : 0.4;
    gtk_paned_set_position(GTK_PANED(paned),
                           CLAMP(needed, (int)(MIN(whole * share, whole - least)), whole - least));
    self->fitted_position = gtk_paned_get_position(GTK_PANED(paned));
    gtk_widget_add_tick_callback(timeline, reveal_rows, NULL, NULL);
    return G_SOURCE_REMOVE;
}

void wl_workspace_suggest_height(WlWorkspace *self, int height)
{
    if (!self->is_fitting && height > self->suggested_height)
        gtk_widget_add_tick_callback(gtk_widget_get_parent(self->bottom), take_suggestion, self,
                                     NULL);
    self->is_fitting |= height > self->suggested_height;
    self->suggested_height = MAX(self->suggested_height, height);
}

static void copy_pane(GtkWidget *pane, GtkWidget *earlier)
{
    gboolean is_set;
    int position;
    g_object_get(gtk_widget_get_parent(earlier), "position-set", &is_set, "position", &position,
                 NULL);
    if (is_set)
        gtk_paned_set_position(GTK_PANED(gtk_widget_get_parent(pane)), position);
    gtk_widget_set_visible(pane, gtk_widget_get_visible(earlier));
}

void wl_workspace_copy_panes(WlWorkspace *self, WlWorkspace *earlier, gboolean with_pages)
{
    for (WlPage page = 0; with_pages && page < WL_N_PAGES; page++)
        if (earlier->pages[page] == gtk_stack_get_visible_child(stack_of(earlier, page)))
            wl_workspace_show_page(self, page);
    copy_pane(self->side, earlier->side);
    copy_pane(self->bottom, earlier->bottom);
    self->fitted_position = earlier->fitted_position;
}

static void show_notices(WlWorkspace *self, const WlScene *scene)
{
    const WlTrace *trace = scene->trace;
    g_autoptr(GString) text = g_string_new(NULL);
    for (guint source = 1; source < scene->traces->len; source++) {
        const WlTrace *other = wl_scene_trace_of(scene, source);
        g_autofree char *name = g_filename_display_basename(other->path);
        for (guint i = 0; i < other->warnings->len; i++)
            g_string_append_printf(text, "%s: %s\n", name, (const char *)other->warnings->pdata[i]);
    }
    for (guint i = 0; i < trace->warnings->len; i++)
        g_string_append_printf(text, "%s\n", (const char *)trace->warnings->pdata[i]);
    if (text->len > 0)
        gtk_widget_add_css_class(self->notice, "has-warning");
    if (wl_trace_advice(trace))
        g_string_append(text, wl_trace_advice(trace));
    gtk_label_set_text(self->notice_text, g_strchomp(text->str));
    gtk_widget_set_visible(self->notice, text->len > 0);
}

void wl_workspace_tell(WlWorkspace *self, const char *text)
{
    if (*gtk_label_get_text(self->notice_text))
        return;
    gtk_label_set_text(self->notice_text, text);
    gtk_widget_set_visible(self->notice, TRUE);
}

static void on_notice_closed(WlWorkspace *self)
{
    gtk_widget_set_visible(self->notice, FALSE);
    gtk_widget_grab_focus(GTK_WIDGET(self->timeline));
}

static void on_scroll_changed(GtkWidget *scrollbar, GtkAdjustment *scroll)
{
    gboolean overflows = gtk_adjustment_get_upper(scroll) > gtk_adjustment_get_page_size(scroll);
    gtk_widget_set_opacity(scrollbar, overflows);
    gtk_widget_set_can_target(scrollbar, overflows);
}

static void on_changed(WlWorkspace *self, WlChange what, WlDocument *document)
{
    /* The first rows that come with a delay, or for want of one, settle how the height is shared.
     */
    if (what & (WL_CHANGE_ACTIVITY | WL_CHANGE_FOCUS) && what & WL_CHANGE_ROWS)
        wl_workspace_suggest_height(self, LEAST_PAGE_HEIGHT + 1);
    GtkWidget *front = gtk_stack_get_visible_child(self->bottom_pages);
    if (what & WL_CHANGE_ACTIVITY && front && front == self->pages[WL_PAGE_WHY]) {
        self->awaits_focus = TRUE;
        wl_workspace_show_page(self, wl_document_trace(document)->contents & WL_HAS_SWITCH
                                         ? WL_PAGE_STATISTICS
                                         : WL_PAGE_EVENTS);
    }
    /* The page that had nothing to say comes back with its first answer. */
    if (what & WL_CHANGE_FOCUS && self->awaits_focus && wl_document_scene(document)->focus) {
        self->awaits_focus = FALSE;
        wl_workspace_show_page(self, WL_PAGE_WHY);
    }
    if (what & WL_CHANGE_MESSAGE)
        gtk_label_set_text(self->message, wl_document_message(document));
    if (what & (WL_CHANGE_MESSAGE | WL_CHANGE_VIEW | WL_CHANGE_EVENT | WL_CHANGE_FOCUS |
                WL_CHANGE_SELECTED_ROW))
        gtk_widget_set_visible(GTK_WIDGET(self->message), (what & WL_CHANGE_MESSAGE) != 0);
}

WlWorkspace *wl_workspace_new(WlDocument *document)
{
    WlWorkspace *self = g_object_new(WL_TYPE_WORKSPACE, NULL);
    wl_timeline_set_document(self->timeline, document);
    self->actions = wl_timeline_add_actions(self->timeline, GTK_WIDGET(self));

    wl_toolbar_set_document(self->toolbar, document);
    show_notices(self, wl_document_scene(document));
    g_signal_connect_object(document, "changed", G_CALLBACK(on_changed), self, G_CONNECT_SWAPPED);

    GtkAdjustment *scroll = wl_timeline_scroll(self->timeline);
    gtk_scrollbar_set_adjustment(GTK_SCROLLBAR(self->scrollbar), scroll);
    g_signal_connect_object(scroll, "changed", G_CALLBACK(on_scroll_changed), self->scrollbar,
                            G_CONNECT_SWAPPED);
    wl_workspace_add_page(self, WL_PAGE_TASKS, _("Tasks"), wl_task_list_new(document));
    return self;
}

static void wl_workspace_dispose(GObject *object)
{
    WlWorkspace *self = WL_WORKSPACE(object);
    for (WlPage page = 0; page < WL_N_PAGES; page++)
        g_clear_object(&self->pages[page]);
    g_clear_object(&self->actions);
    G_OBJECT_CLASS(wl_workspace_parent_class)->dispose(object);
}

static void wl_workspace_class_init(WlWorkspaceClass *class)
{
    GtkWidgetClass *widget_class = GTK_WIDGET_CLASS(class);
    G_OBJECT_CLASS(class)->dispose = wl_workspace_dispose;
    g_type_ensure(WL_TYPE_TIMELINE);
    g_type_ensure(WL_TYPE_TOOLBAR);

    gtk_widget_class_set_template_from_resource(widget_class, WL_RESOURCES "/shell/workspace.ui");
    gtk_widget_class_bind_template_child(widget_class, WlWorkspace, notice);
    gtk_widget_class_bind_template_child(widget_class, WlWorkspace, notice_text);
    gtk_widget_class_bind_template_child(widget_class, WlWorkspace, scrollbar);
    gtk_widget_class_bind_template_child(widget_class, WlWorkspace, side_pages);
    gtk_widget_class_bind_template_child(widget_class, WlWorkspace, bottom_pages);
    gtk_widget_class_bind_template_child(widget_class, WlWorkspace, toolbar);
    gtk_widget_class_bind_template_child(widget_class, WlWorkspace, bars);
    gtk_widget_class_bind_template_child(widget_class, WlWorkspace, upper);
    gtk_widget_class_bind_template_child(widget_class, WlWorkspace, side);
    gtk_widget_class_bind_template_child(widget_class, WlWorkspace, bottom);
    gtk_widget_class_bind_template_child(widget_class, WlWorkspace, message);
    gtk_widget_class_bind_template_child(widget_class, WlWorkspace, pointer_line);
    gtk_widget_class_bind_template_child(widget_class, WlWorkspace, timeline);
    gtk_widget_class_bind_template_callback(widget_class, on_notice_closed);
}

static void wl_workspace_init(WlWorkspace *self)
{
    gtk_widget_init_template(GTK_WIDGET(self));
}
