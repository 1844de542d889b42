#include "source/source-pane.h"

#include <glib/gi18n.h>
#include <sys/stat.h>

#include "background.h"
#include "shell/workspace.h"
#include "source/code-view.h"

struct _WlSourcePane {
    GtkBox parent;
    WlBackground *reading;
    GtkLabel *source_name, *source_folder, *source_problem, *source_caveat;
    GtkStack *stack;
    WlCodeView *code;
};

G_DEFINE_FINAL_TYPE(WlSourcePane, wl_source_pane, GTK_TYPE_BOX)

/* Files that were unpacked together differ by this much. */
#define COPYING_SECONDS 5

typedef struct {
    char *trace_path, *file;
    int line;
    WlSourceExcerpt *excerpt;
    gboolean is_newer; /* Than the trace's file. */
} Request;

static void free_request(gpointer data)
{
    Request *request = data;
    g_free(request->trace_path);
    g_free(request->file);
    g_clear_pointer(&request->excerpt, wl_source_excerpt_free);
    g_free(request);
}

static gpointer read_file(gpointer input, WlJob *job)
{
    Request *request = input;
    g_autofree char *folder = g_path_get_dirname(request->trace_path);
    g_autofree char *path = g_path_is_absolute(request->file)
                                ? g_strdup(request->file)
                                : g_build_filename(folder, request->file, NULL);
    struct stat trace;
    request->excerpt = wl_source_excerpt_read(path, request->line);
    request->is_newer = stat(request->trace_path, &trace) == 0 &&
                        request->excerpt->modified > trace.st_mtime + COPYING_SECONDS;
    return request;
}

static char *tell_caveat(const Request *request)
{
    const WlSourceExcerpt *excerpt = request->excerpt;
    if (request->line > excerpt->n_lines)
        return g_strdup_printf(_("The file ends at line %d, so it is not the one that was built."),
                               excerpt->n_lines);
    if (request->is_newer)
        return g_strdup(_("The file is newer than the trace, so its lines may have moved."));
    if (excerpt->first > 1 || excerpt->last < excerpt->n_lines)
        return g_strdup_printf(_("Only lines %d to %d are shown."), excerpt->first, excerpt->last);
    return NULL;
}

static void show_file(gpointer owner, gpointer result)
{
    WlSourcePane *self = owner;
    const Request *request = result;
    if (request->excerpt->problem) {
        gtk_label_set_text(self->source_problem, request->excerpt->problem);
        gtk_stack_set_visible_child_name(self->stack, "problem");
        return;
    }
    g_autofree char *caveat = tell_caveat(request);
    gtk_label_set_text(self->source_caveat, caveat ? caveat : "");
    gtk_widget_set_visible(GTK_WIDGET(self->source_caveat), caveat != NULL);
    gtk_stack_set_visible_child_name(self->stack, "code");
    wl_code_view_show(self->code, request->excerpt, request->line);
}

void wl_source_pane_open(WlSourcePane *self, const char *trace_path, const char *file, int line)
{
    static const WlWork work = {read_file, show_file, free_request, NULL};
    g_autofree char *name = g_path_get_basename(file), *folder = g_path_get_dirname(file);
    g_autofree char *title = g_strdup_printf("%s:%d", name, line);
    gtk_label_set_text(self->source_name, title);
    gtk_label_set_text(self->source_folder, folder);
    gtk_widget_set_tooltip_text(GTK_WIDGET(self->source_folder), file);
    gtk_stack_set_visible_child_name(self->stack, "reading");
    gtk_widget_set_visible(GTK_WIDGET(self), TRUE);
    Request request = {.trace_path = g_strdup(trace_path), .file = g_strdup(file), .line = line};
    wl_background_start(&self->reading, &work, g_memdup2(&request, sizeof request), self);
}

gboolean wl_source_pane_close(WlSourcePane *self)
{
    GtkWidget *widget = GTK_WIDGET(self);
    if (!gtk_widget_get_visible(widget))
        return FALSE;
    wl_background_cancel(&self->reading);
    if (gtk_widget_get_focus_child(widget))
        gtk_widget_grab_focus(GTK_WIDGET(wl_workspace_timeline(wl_workspace_of(widget))));
    gtk_widget_set_visible(widget, FALSE);
    return TRUE;
}

static void on_close_clicked(WlSourcePane *self)
{
    wl_source_pane_close(self);
}

static void wl_source_pane_dispose(GObject *object)
{
    wl_background_cancel(&WL_SOURCE_PANE(object)->reading);
    G_OBJECT_CLASS(wl_source_pane_parent_class)->dispose(object);
}

static void wl_source_pane_class_init(WlSourcePaneClass *class)
{
    GtkWidgetClass *widget_class = GTK_WIDGET_CLASS(class);
    G_OBJECT_CLASS(class)->dispose = wl_source_pane_dispose;
    g_type_ensure(WL_TYPE_CODE_VIEW);
    gtk_widget_class_set_template_from_resource(widget_class,
                                                WL_RESOURCES "/source/source-pane.ui");
    gtk_widget_class_bind_template_child(widget_class, WlSourcePane, source_name);
    gtk_widget_class_bind_template_child(widget_class, WlSourcePane, source_folder);
    gtk_widget_class_bind_template_child(widget_class, WlSourcePane, source_problem);
    gtk_widget_class_bind_template_child(widget_class, WlSourcePane, source_caveat);
    gtk_widget_class_bind_template_child(widget_class, WlSourcePane, stack);
    gtk_widget_class_bind_template_child(widget_class, WlSourcePane, code);
    gtk_widget_class_bind_template_callback(widget_class, on_close_clicked);
}

static void wl_source_pane_init(WlSourcePane *self)
{
    gtk_widget_init_template(GTK_WIDGET(self));
}
