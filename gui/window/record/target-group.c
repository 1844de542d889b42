#include "record/target-group.h"

#include <glib/gi18n.h>
#include <sys/stat.h>

#include "base/text.h"
#include "record/command-line.h"

#define LONGEST_LABEL 34

struct _WlTargetGroup {
    AdwPreferencesGroup parent;
    GtkToggleButton *launch_button, *running_button;
    GtkEditable *command;
    GtkWidget *process_row, *machine_row;
    GtkDropDown *process;
    GArray *processes; /* Process, in the list's order after its prompt */
};

G_DEFINE_FINAL_TYPE(WlTargetGroup, wl_target_group, ADW_TYPE_PREFERENCES_GROUP)

typedef struct {
    int pid;
    gboolean is_own;
    char *label;
} Process;

static void clear_process(gpointer process)
{
    g_free(((Process *)process)->label);
}

static int compare_processes(gconstpointer left, gconstpointer right)
{
    const Process *a = left, *b = right;
    return a->is_own != b->is_own ? b->is_own - a->is_own : g_ascii_strcasecmp(a->label, b->label);
}

/* The program with its first arguments, which tell one interpreter from another. NULL for the
 * kernel's threads, which have none. */
static char *describe(const char *folder, int pid)
{
    g_autofree char *path = g_build_filename(folder, "cmdline", NULL), *words = NULL;
    gsize size;
    if (!g_file_get_contents(path, &words, &size, NULL) || !*words)
        return NULL;
    const char *slash = memrchr(words, '/', strcspn(words, " "));
    for (gsize i = 0; i + 1 < size; i++)
        words[i] = (char)(words[i] ? words[i] : ' ');
    g_autofree char *line = wl_printable(slash ? slash + 1 : words);
    g_autofree char *start = g_utf8_substring(line, 0, MIN(g_utf8_strlen(line, -1), LONGEST_LABEL));
    return g_strdup_printf("%s%s (%d)", start, strlen(start) < strlen(line) ? "…" : "", pid);
}

static int chosen_pid(WlTargetGroup *self)
{
    guint index = gtk_drop_down_get_selected(self->process) - 1;
    return index < self->processes->len ? g_array_index(self->processes, Process, index).pid : 0;
}

void wl_target_group_refresh(WlTargetGroup *self)
{
    if (!gtk_toggle_button_get_active(self->running_button))
        return;
    int chosen = chosen_pid(self);
    g_array_set_size(self->processes, 0);
    g_autoptr(GDir) all = g_dir_open("/proc", 0, NULL);
    for (const char *name; all && (name = g_dir_read_name(all));) {
        g_autofree char *folder = g_build_filename("/proc", name, NULL);
        Process process = {(int)g_ascii_strtoll(name, NULL, 10), FALSE, NULL};
        struct stat file;
        if (process.pid <= 0 || process.pid == getpid() || stat(folder, &file) != 0 ||
            !(process.label = describe(folder, process.pid)))
            continue;
        process.is_own = file.st_uid == getuid();
        g_array_append_val(self->processes, process);
    }
    g_array_sort(self->processes, compare_processes);

    g_autoptr(GtkStringList) labels = gtk_string_list_new((const char *[]){_("Choose…"), NULL});
    guint selected = 0;
    for (guint i = 0; i < self->processes->len; i++) {
        gtk_string_list_append(labels, g_array_index(self->processes, Process, i).label);
        selected = g_array_index(self->processes, Process, i).pid == chosen ? i + 1 : selected;
    }
    gtk_drop_down_set_model(self->process, G_LIST_MODEL(labels));
    gtk_drop_down_set_selected(self->process, selected);
}

void wl_target_group_read(WlTargetGroup *self, WlReading *reading)
{
    if (gtk_toggle_button_get_active(self->launch_button)) {
        g_autofree char *command = wl_entry_text(self->command);
        g_strv_builder_add(reading->words, "--");
        wl_reading_check(reading, self->command, wl_command_line_split(command, reading->words),
                         *command ? _("The command has a quote that is not closed.")
                                  : _("Type the command that starts the program."));
    } else if (gtk_toggle_button_get_active(self->running_button)) {
        g_autofree char *pid = g_strdup_printf("%d", chosen_pid(self));
        g_strv_builder_add_many(reading->words, "--attach", pid, NULL);
        wl_reading_check(reading, NULL, chosen_pid(self) != 0, _("Choose a running program."));
    }
}

static void on_changed(WlTargetGroup *self)
{
    g_signal_emit_by_name(self, "changed");
}

static void on_toggled(WlTargetGroup *self, GtkToggleButton *button)
{
    if (!gtk_toggle_button_get_active(button))
        return;
    gboolean launches = button == self->launch_button, attaches = button == self->running_button;
    gtk_widget_set_visible(GTK_WIDGET(self->command), launches);
    gtk_widget_set_visible(self->process_row, attaches);
    gtk_widget_set_visible(self->machine_row, !launches && !attaches);
    wl_target_group_refresh(self);
    if (launches)
        gtk_widget_grab_focus(GTK_WIDGET(self->command));
    on_changed(self);
}

static void wl_target_group_finalize(GObject *object)
{
    g_array_unref(WL_TARGET_GROUP(object)->processes);
    G_OBJECT_CLASS(wl_target_group_parent_class)->finalize(object);
}

static void wl_target_group_class_init(WlTargetGroupClass *class)
{
    GtkWidgetClass *widget = GTK_WIDGET_CLASS(class);
    G_OBJECT_CLASS(class)->finalize = wl_target_group_finalize;
    wl_class_add_signal(class, "changed");
    gtk_widget_class_set_template_from_resource(widget, WL_RESOURCES "/record/target-group.ui");
    gtk_widget_class_bind_template_child(widget, WlTargetGroup, launch_button);
    gtk_widget_class_bind_template_child(widget, WlTargetGroup, running_button);
    gtk_widget_class_bind_template_child(widget, WlTargetGroup, command);
    gtk_widget_class_bind_template_child(widget, WlTargetGroup, process_row);
    gtk_widget_class_bind_template_child(widget, WlTargetGroup, machine_row);
    gtk_widget_class_bind_template_child(widget, WlTargetGroup, process);
    gtk_widget_class_bind_template_callback(widget, on_changed);
    gtk_widget_class_bind_template_callback(widget, on_toggled);
}

static void wl_target_group_init(WlTargetGroup *self)
{
    self->processes = g_array_new(FALSE, FALSE, sizeof(Process));
    g_array_set_clear_func(self->processes, clear_process);
    gtk_widget_init_template(GTK_WIDGET(self));
}
