#include "tasks/task-entry.h"

#include <glib/gi18n.h>

#include "kernel/processes.h"
#include "row-kinds.h"
#include "widgets/swatch.h"
#include "widgets/widgets.h"

#define INDENT 18

struct _WlTaskEntry {
    GtkBox parent;
    WlDocument *document; /* Outlives the list. */
    WlTaskLine line;
    GtkWidget *fold;
    GtkCheckButton *check;
    WlSwatch *swatch;
    GtkLabel *name, *detail, *figure;
};

G_DEFINE_FINAL_TYPE(WlTaskEntry, wl_task_entry, GTK_TYPE_BOX)

static void on_changed(WlTaskEntry *self, WlChange what)
{
    const WlScene *scene = wl_document_scene(self->document);
    if (!(what & WL_CHANGE_ROWS))
        return;
    gtk_check_button_set_active(
        self->check,
        wl_scene_find_row(scene, self->line.is_process ? &wl_process_row : &wl_task_row,
                          self->line.task) != NULL);
    wl_swatch_set_task(self->swatch, scene, self->line.task);
}

GtkWidget *wl_task_entry_new(WlDocument *document)
{
    WlTaskEntry *self = g_object_new(WL_TYPE_TASK_ENTRY, NULL);
    self->document = document;
    g_signal_connect_object(document, "changed", G_CALLBACK(on_changed), self, G_CONNECT_SWAPPED);
    return GTK_WIDGET(self);
}

static char *describe_process(const WlTrace *trace, guint32 process)
{
    guint count = wl_process_threads(trace, process)->len;
    return g_strdup_printf(ngettext("%d · %u thread", "%d · %u threads", count),
                           wl_process_id(trace, process), count);
}

void wl_task_entry_show(WlTaskEntry *self, WlTaskLine line, const char *figure)
{
    const WlTrace *trace = wl_document_trace(self->document);
    const WlTask *task = wl_trace_task(trace, line.task);
    g_autofree char *name =
        line.is_process ? wl_process_name(trace, line.task) : g_strdup(task->name);
    g_autofree char *detail =
        line.is_process ? describe_process(trace, line.task) : wl_task_detail(task);
    self->line = line;
    gtk_widget_set_margin_start(GTK_WIDGET(self), line.is_member ? INDENT : 0);
    gtk_widget_set_visible(GTK_WIDGET(self->swatch), !line.is_process);
    gtk_widget_set_margin_start(GTK_WIDGET(self->detail), line.is_process ? 0 : 16);
    gtk_widget_set_visible(self->fold, line.is_process);
    gtk_button_set_icon_name(GTK_BUTTON(self->fold),
                             line.is_unfolded ? "pan-down-symbolic" : "pan-end-symbolic");
    gtk_actionable_set_action_target(GTK_ACTIONABLE(self->fold), "u", line.task);
    wl_set_css_class(GTK_WIDGET(self->name), "heading", line.is_process);
    gtk_label_set_text(self->name, name);
    gtk_label_set_text(self->detail, detail);
    gtk_label_set_text(self->figure, figure);
    on_changed(self, WL_CHANGE_ROWS);
}

static void wl_task_entry_class_init(WlTaskEntryClass *class)
{
    GtkWidgetClass *widget_class = GTK_WIDGET_CLASS(class);
    g_type_ensure(WL_TYPE_SWATCH);
    gtk_widget_class_set_template_from_resource(widget_class, WL_RESOURCES "/tasks/task-entry.ui");
    gtk_widget_class_bind_template_child(widget_class, WlTaskEntry, check);
    gtk_widget_class_bind_template_child(widget_class, WlTaskEntry, fold);
    gtk_widget_class_bind_template_child(widget_class, WlTaskEntry, swatch);
    gtk_widget_class_bind_template_child(widget_class, WlTaskEntry, name);
    gtk_widget_class_bind_template_child(widget_class, WlTaskEntry, detail);
    gtk_widget_class_bind_template_child(widget_class, WlTaskEntry, figure);
}

static void wl_task_entry_init(WlTaskEntry *self)
{
    gtk_widget_init_template(GTK_WIDGET(self));
}
