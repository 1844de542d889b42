#include "incidents/stack-list.h"

#include <glib/gi18n.h>

#include "report/account.h"
#include "widgets/swatch.h"

/* A runaway recursion must not become thousands of widgets. */
#define MOST_FRAMES 256
#define LEAST_WIDTH 210

static const WlStackFrame *frame_at(const WlCallStack *stack, guint index)
{
    return &g_array_index(stack->frames, WlStackFrame, index);
}

/* It takes the room that is left and asks for little, so a long name cannot widen the list. */
static GtkWidget *new_label(const char *text, PangoEllipsizeMode ellipsize, const char *style)
{
    GtkWidget *label = g_object_new(GTK_TYPE_LABEL, "label", text, "xalign", 0.0, "ellipsize",
                                    ellipsize, "hexpand", TRUE, "max-width-chars", 8, NULL);
    if (style)
        gtk_widget_add_css_class(label, style);
    return label;
}

static GtkWidget *new_place(const char *text, gboolean has_source)
{
    GtkWidget *label = new_label(text, PANGO_ELLIPSIZE_START, has_source ? "line" : "dim-label");
    g_object_set(label, "hexpand", FALSE, "max-width-chars", 14, NULL);
    return label;
}

/* `sign` and `place` may be NULL. The sign's room is kept, so that the names line up. */
static GtkWidget *new_row(GtkWidget *sign, GtkWidget *name, GtkWidget *place)
{
    GtkBox *box = GTK_BOX(gtk_box_new(GTK_ORIENTATION_HORIZONTAL, 5));
    sign = sign ? sign : gtk_label_new(NULL);
    gtk_widget_add_css_class(sign, "sign");
    gtk_box_append(box, sign);
    gtk_box_append(box, name);
    if (place)
        gtk_box_append(box, place);
    return g_object_new(GTK_TYPE_LIST_BOX_ROW, "child", box, NULL);
}

/* "synth.c:18", or else the module. */
static char *tell_place(const WlStackFrame *frame, gboolean in_full)
{
    if (!frame->file)
        return g_strdup(in_full && frame->path ? frame->path : frame->module);
    const char *slash = strrchr(frame->file, '/');
    const char *file = slash && !in_full ? slash + 1 : frame->file;
    return frame->line > 0 ? g_strdup_printf("%s:%d", file, frame->line) : g_strdup(file);
}

static GtkWidget *new_frame_row(const WlStackFrame *frame, gboolean is_site)
{
    gboolean is_system = wl_frame_is_system(frame), has_source = frame->file && frame->line > 0;
    g_autofree char *place = tell_place(frame, FALSE), *whole_place = tell_place(frame, TRUE);
    g_autofree char *tip = g_strjoin("\n", frame->name, *whole_place ? whole_place : NULL, NULL);
    /* A qualified name ends in what tells it from its neighbours. */
    PangoEllipsizeMode cut =
        strstr(frame->name, "::") ? PANGO_ELLIPSIZE_START : PANGO_ELLIPSIZE_END;
    /* The system's files have long names, which would crowd out those of the functions. */
    GtkWidget *row = new_row(is_site ? gtk_label_new("→") : NULL,
                             new_label(frame->name, cut, is_system ? "dim-label" : "function"),
                             is_system ? NULL : new_place(place, has_source));
    gtk_widget_set_tooltip_text(row, tip);
    gtk_list_box_row_set_activatable(GTK_LIST_BOX_ROW(row), has_source);
    if (has_source) {
        gtk_actionable_set_action_target(GTK_ACTIONABLE(row), "(si)", frame->file, frame->line);
        gtk_actionable_set_action_name(GTK_ACTIONABLE(row), "win.show-source");
    }
    if (is_site) {
        gtk_widget_add_css_class(row, "site");
        gtk_accessible_update_property(GTK_ACCESSIBLE(row), GTK_ACCESSIBLE_PROPERTY_DESCRIPTION,
                                       _("The innermost frame in the program’s own code"), -1);
    }
    return row;
}

static GtkWidget *new_fold_row(guint count)
{
    g_autofree char *text = g_strdup_printf(
        ngettext("%u frame of the system", "%u frames of the system", count), count);
    GtkWidget *row = new_row(gtk_image_new_from_icon_name("pan-end-symbolic"),
                             new_label(text, PANGO_ELLIPSIZE_END, NULL), NULL);
    gtk_widget_add_css_class(row, "dim-label");
    g_object_set_data(G_OBJECT(row), "folded", GUINT_TO_POINTER(count));
    gtk_accessible_update_state(GTK_ACCESSIBLE(row), GTK_ACCESSIBLE_STATE_EXPANDED, FALSE, -1);
    return row;
}

static void toggle_fold(GtkListBox *list, GtkListBoxRow *row)
{
    int count = GPOINTER_TO_INT(g_object_get_data(G_OBJECT(row), "folded"));
    if (count == 0)
        return;
    int first = gtk_list_box_row_get_index(row) + 1;
    gboolean opens =
        !gtk_widget_get_visible(GTK_WIDGET(gtk_list_box_get_row_at_index(list, first)));
    for (int i = first; i < first + count; i++)
        gtk_widget_set_visible(GTK_WIDGET(gtk_list_box_get_row_at_index(list, i)), opens);
    gtk_image_set_from_icon_name(
        GTK_IMAGE(gtk_widget_get_first_child(gtk_list_box_row_get_child(row))),
        opens ? "pan-down-symbolic" : "pan-end-symbolic");
    gtk_accessible_update_state(GTK_ACCESSIBLE(row), GTK_ACCESSIBLE_STATE_EXPANDED, opens, -1);
}

/* The frame that the program called stays in view, since it says what the program asked for. */
static guint count_folded(const WlCallStack *stack, guint first, guint end)
{
    guint last = first;
    while (last < end && wl_frame_is_system(frame_at(stack, last)))
        last++;
    guint count = last - first - (last > first && last < end);
    return count > 1 ? count : 0;
}

static void add_frames(GtkListBox *list, const WlCallStack *stack)
{
    guint end = MIN(stack->frames->len, MOST_FRAMES), left_out = stack->frames->len - end;
    for (guint i = 0, folded_until = 0; i < end; i++) {
        guint count = i < folded_until ? 0 : count_folded(stack, i, end);
        if (count > 0) {
            gtk_list_box_append(list, new_fold_row(count));
            folded_until = i + count;
        }
        GtkWidget *row = new_frame_row(frame_at(stack, i), frame_at(stack, i) == stack->site);
        gtk_widget_set_visible(row, i >= folded_until);
        gtk_list_box_append(list, row);
    }
    if (left_out == 0)
        return;
    g_autofree char *text =
        g_strdup_printf(ngettext("%u more frame", "%u more frames", left_out), left_out);
    GtkWidget *row = new_row(NULL, new_label(text, PANGO_ELLIPSIZE_END, "dim-label"), NULL);
    gtk_list_box_row_set_activatable(GTK_LIST_BOX_ROW(row), FALSE);
    gtk_list_box_append(list, row);
}

GtkWidget *wl_stack_list_new(const WlScene *scene, const WlCallStack *stack)
{
    g_autofree char *title = wl_tell_stack(scene->focus, stack, NULL);
    GtkWidget *swatch = wl_swatch_new();
    wl_swatch_set_task(WL_SWATCH(swatch), scene, stack->task);
    GtkWidget *heading = gtk_box_new(GTK_ORIENTATION_HORIZONTAL, 7);
    gtk_widget_add_css_class(heading, "stack-title");
    gtk_box_append(GTK_BOX(heading), swatch);
    gtk_box_append(GTK_BOX(heading), new_label(title, PANGO_ELLIPSIZE_MIDDLE, NULL));

    GtkWidget *list = g_object_new(GTK_TYPE_LIST_BOX, "selection-mode", GTK_SELECTION_NONE, NULL);
    gtk_accessible_update_property(GTK_ACCESSIBLE(list), GTK_ACCESSIBLE_PROPERTY_LABEL, title, -1);
    g_signal_connect(list, "row-activated", G_CALLBACK(toggle_fold), NULL);
    add_frames(GTK_LIST_BOX(list), stack);

    GtkWidget *box = gtk_box_new(GTK_ORIENTATION_VERTICAL, 2);
    gtk_widget_set_size_request(box, LEAST_WIDTH, -1);
    gtk_widget_add_css_class(box, "call-stack");
    gtk_box_append(GTK_BOX(box), heading);
    gtk_box_append(GTK_BOX(box), list);
    return box;
}
