#include "tasks/task-entry.h"

#include "widgets/swatch.h"

struct _WlTaskEntry {
    GtkBox parent;
    WlDocument *document; /* Outlives the list. */
    guint32 task;
    GtkCheckButton *check;
    WlSwatch *swatch;
    GtkLabel *name, *detail, *figure;
};

G_DEFINE_FINAL_TYPE(WlTaskEntry, wl_task_entry, GTK_TYPE_BOX)

static void on_changed(WlTaskEntry *self, WlChange what)
{
    if (what & WL_CHANGE_ROWS)
        gtk_check_button_set_active(self->check,
                                    wl_document_has_task_row(self->document, self->task));
}

GtkWidget *wl_task_entry_new(WlDocument *document)
{
    WlTaskEntry *self = g_object_new(WL_TYPE_TASK_ENTRY, NULL);
    self->document = document;
    g_signal_connect_object(document, "changed", G_CALLBACK(on_changed), self, G_CONNECT_SWAPPED);
    return GTK_WIDGET(self);
}

void wl_task_entry_show(WlTaskEntry *self, guint32 id, const char *figure)
{
    const WlTask *task = wl_trace_task(wl_document_trace(self->document), id);
    g_autofree char *detail = wl_task_detail(task);
    self->task = id;
    wl_swatch_set_task(self->swatch, task);
    gtk_label_set_text(self->name, task->name);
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
    gtk_widget_class_bind_template_child(widget_class, WlTaskEntry, swatch);
    gtk_widget_class_bind_template_child(widget_class, WlTaskEntry, name);
    gtk_widget_class_bind_template_child(widget_class, WlTaskEntry, detail);
    gtk_widget_class_bind_template_child(widget_class, WlTaskEntry, figure);
}

static void wl_task_entry_init(WlTaskEntry *self)
{
    gtk_widget_init_template(GTK_WIDGET(self));
}
