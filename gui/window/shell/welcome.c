#include "shell/welcome.h"

#include "widgets/recent.h"
#include "widgets/widgets.h"

#define MOST_RECENT_SHOWN 4

struct _WlWelcome {
    AdwBin parent;
    GtkWidget *recent_group;
    GtkListBox *recent;
};

G_DEFINE_FINAL_TYPE(WlWelcome, wl_welcome, ADW_TYPE_BIN)

static GtkWidget *new_row(const char *path)
{
    g_autofree char *name = g_filename_display_basename(path);
    g_autofree char *folder = wl_folder_label(path);
    g_autofree char *title = g_markup_escape_text(name, -1);
    g_autofree char *subtitle = g_markup_escape_text(folder, -1);
    GtkWidget *row = g_object_new(ADW_TYPE_ACTION_ROW, "title", title, "subtitle", subtitle,
                                  "title-lines", 1, "subtitle-lines", 1, "activatable", TRUE, NULL);
    gtk_actionable_set_action_target(GTK_ACTIONABLE(row), "^ay", path);
    gtk_actionable_set_action_name(GTK_ACTIONABLE(row), "win.open-path");
    return row;
}

void wl_welcome_set_recent(WlWelcome *self, GStrv paths)
{
    wl_list_box_clear(self->recent);
    for (guint i = 0; paths[i] && i < MOST_RECENT_SHOWN; i++)
        gtk_list_box_append(self->recent, new_row(paths[i]));
    gtk_widget_set_visible(self->recent_group, paths[0] != NULL);
}

static void wl_welcome_class_init(WlWelcomeClass *class)
{
    GtkWidgetClass *widget_class = GTK_WIDGET_CLASS(class);
    gtk_widget_class_set_template_from_resource(widget_class, WL_RESOURCES "/shell/welcome.ui");
    gtk_widget_class_bind_template_child(widget_class, WlWelcome, recent_group);
    gtk_widget_class_bind_template_child(widget_class, WlWelcome, recent);
}

static void wl_welcome_init(WlWelcome *self)
{
    gtk_widget_init_template(GTK_WIDGET(self));
}
