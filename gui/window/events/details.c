#include "events/details.h"

#include <glib/gi18n.h>

#include "events/stack-text.h"
#include "events/stack.h"

#define LONGEST_VALUE 4000
#define MOST_LINES 256
#define CONTEXT_FLAGS (WL_FLAG_HARDIRQ | WL_FLAG_SOFTIRQ | WL_FLAG_NMI)

struct _WlDetails {
    AdwBin parent;
    WlDocument *document;
    gboolean is_stale;
    GtkStack *stack;
    GtkWidget *empty, *scroller;
};

G_DEFINE_FINAL_TYPE(WlDetails, wl_details, ADW_TYPE_BIN)

static GtkWidget *new_label(const char *text, const char *style)
{
    g_autofree char *cut = g_utf8_substring(text, 0, MIN(g_utf8_strlen(text, -1), LONGEST_VALUE));
    g_autofree char *shown = g_strconcat(cut, strlen(cut) < strlen(text) ? "…" : NULL, NULL);
    g_autoptr(PangoAttrList) attributes = pango_attr_list_new();
    pango_attr_list_insert(attributes, pango_attr_insert_hyphens_new(FALSE));
    GtkWidget *label = g_object_new(GTK_TYPE_LABEL, "label", shown, "xalign", 0.0f, "yalign", 0.0f,
                                    "wrap", TRUE, "wrap-mode", PANGO_WRAP_WORD_CHAR, "attributes",
                                    attributes, "selectable", TRUE, NULL);
    gtk_widget_add_css_class(label, style);
    return label;
}

static void add_heading(GtkBox *box, const char *title)
{
    GtkWidget *label =
        g_object_new(GTK_TYPE_LABEL, "label", title, "xalign", 0.0f, "margin-top", 12, NULL);
    gtk_widget_add_css_class(label, "heading");
    gtk_box_append(box, label);
}

/* The names of one group are equally wide. */
static void add_pair(GtkBox *box, GtkSizeGroup *names, const char *name, const char *value)
{
    GtkWidget *line = gtk_box_new(GTK_ORIENTATION_HORIZONTAL, 12);
    GtkWidget *key =
        g_object_new(GTK_TYPE_LABEL, "label", name, "xalign", 0.0f, "yalign", 0.0f, "width-chars",
                     (int)MIN(g_utf8_strlen(name, -1), 12), "max-width-chars", 14, "ellipsize",
                     PANGO_ELLIPSIZE_END, "tooltip-text", name, NULL);
    gtk_widget_add_css_class(key, "dim-label");
    gtk_size_group_add_widget(names, key);
    GtkWidget *text = new_label(value, "numeric");
    gtk_widget_set_hexpand(text, TRUE);
    gtk_box_append(GTK_BOX(line), key);
    gtk_box_append(GTK_BOX(line), text);
    gtk_box_append(box, line);
}

static void add_origin(GtkBox *box, const WlScene *scene, WlListed listed, const WlEvent *event)
{
    const WlTrace *trace = wl_scene_trace_of(scene, listed.source);
    WlTime offset = wl_scene_offset_of(scene, listed.source);
    g_autofree char *file = g_filename_display_basename(trace->path);
    g_autoptr(GtkSizeGroup) names = gtk_size_group_new(GTK_SIZE_GROUP_HORIZONTAL);
    const WlTask *task = wl_trace_task_at(trace, event->pid, event->cpu, event->time);
    g_autofree char *cpu = g_strdup_printf("%d", event->cpu);
    add_pair(box, names, _("Time"), wl_time_label(trace, event->time + offset).text);
    if (offset != 0)
        add_pair(box, names, _("In its file"), wl_time_label(trace, event->time).text);
    if (scene->traces->len > 1)
        add_pair(box, names, _("Trace"), file);
    if (task) {
        g_autofree char *title =
            g_strdup_printf("%s (%d)", wl_trace_task_name_at(trace, task, event->time), event->pid);
        add_pair(box, names, _("Task"), title);
    }
    add_pair(box, names, _("CPU"), cpu);
    if (*event->type->system)
        add_pair(box, names, _("System"), event->type->system);
    if (*listed.ref.stream->buffer)
        add_pair(box, names, _("Buffer"), listed.ref.stream->buffer);
}

/* Whether it is the recorder's encoding of a stack, which is shown decoded further down. */
static gboolean is_raw_stack(const WlEventType *type, const WlField *field)
{
    return g_str_equal(field->name, "frames") && wl_event_type_has_stack(type);
}

static void add_fields(GtkBox *box, const WlEvent *event)
{
    g_autoptr(GtkSizeGroup) names = gtk_size_group_new(GTK_SIZE_GROUP_HORIZONTAL);
    if (event->type->fields->len > 0)
        add_heading(box, _("Fields"));
    for (guint i = 0; i < MIN(event->type->fields->len, MOST_LINES); i++) {
        const WlField *field = &g_array_index(event->type->fields, WlField, i);
        if (is_raw_stack(event->type, field))
            continue;
        g_autoptr(GString) value = g_string_new(NULL);
        wl_event_append_field(event, field, value);
        if (g_str_has_suffix(value->str, "\\x0a"))
            g_string_truncate(value, value->len - strlen("\\x0a"));
        add_pair(box, names, field->name, value->str);
    }
}

static void add_flags(GtkBox *box, const WlEvent *event)
{
    static const struct {
        guint flag;
        const char *words;
    } meanings[] = {
        {WL_FLAG_NMI, N_("In a non-maskable interrupt")},
        {WL_FLAG_HARDIRQ, N_("In a hardware interrupt")},
        {WL_FLAG_SOFTIRQ, N_("In a softirq")},
        {WL_FLAG_IRQS_OFF, N_("Interrupts are off")},
        {WL_FLAG_BH_OFF, N_("Softirqs are off")},
        {WL_FLAG_NEED_RESCHED, N_("A reschedule is due")},
        {WL_FLAG_LAZY_RESCHED, N_("A lazy reschedule is due")},
        {WL_FLAG_PREEMPT_RESCHED, N_("A preemption is due")},
    };
    if (event->flags & WL_FLAG_ABSENT)
        return;
    g_autoptr(GString) text = g_string_new(NULL);
    if (!(event->flags & CONTEXT_FLAGS))
        g_string_append_printf(text, "%s\n", _("In the task’s own context"));
    for (gsize i = 0; i < G_N_ELEMENTS(meanings); i++)
        if (event->flags & meanings[i].flag)
            g_string_append_printf(text, "%s\n", _(meanings[i].words));
    if (event->preempt_count & 15)
        g_string_append_printf(text, _("Preemption is off, depth %d\n"), event->preempt_count & 15);
    if (event->preempt_count >> 4)
        g_string_append_printf(text, _("Migration is off, depth %d\n"), event->preempt_count >> 4);
    add_heading(box, _("Flags"));
    gtk_box_append(box, new_label(g_strchomp(text->str), "numeric"));
}

static void add_stack(GtkBox *box, const char *title, const GString *frames)
{
    if (frames->len == 0)
        return;
    add_heading(box, title);
    gtk_box_append(box, new_label(frames->str, "stack-frames"));
}

static GtkWidget *describe(const WlScene *scene, WlListed listed)
{
    const WlTrace *trace = wl_scene_trace_of(scene, listed.source);
    g_autoptr(WlDecoder) decoder = wl_decoder_new(trace);
    GtkBox *box = GTK_BOX(gtk_box_new(GTK_ORIENTATION_VERTICAL, 4));
    gtk_widget_add_css_class(GTK_WIDGET(box), "event-details");
    WlEvent event;
    wl_decoder_read(decoder, listed.ref, &event);
    gtk_box_append(box, new_label(event.type->name, "title-4"));
    const WlField *frames = wl_event_type_find_field(event.type, "frames");
    const char *text = wl_decoder_text(decoder, &event);
    if (*text && !g_str_has_suffix(event.type->name, "_stack") &&
        !(frames && is_raw_stack(event.type, frames)))
        gtk_box_append(box, new_label(text, "event-text"));
    add_origin(box, scene, listed, &event);
    add_fields(box, &event);
    add_flags(box, &event);
    g_autoptr(GString) stack = g_string_new(NULL);
    g_autoptr(GString) user_stack = g_string_new(NULL);
    wl_stack_text_of(trace, decoder, listed.ref, stack, user_stack);
    add_stack(box, _("Stack"), stack);
    add_stack(box, _("User Stack"), user_stack);
    return GTK_WIDGET(box);
}

static void refresh(WlDetails *self)
{
    if (!self->is_stale || !gtk_widget_get_mapped(GTK_WIDGET(self)))
        return;
    self->is_stale = FALSE;
    WlListed event = wl_document_selected_event(self->document);
    GtkWidget *page = event.ref.stream ? describe(wl_document_scene(self->document), event) : NULL;
    gtk_scrolled_window_set_child(GTK_SCROLLED_WINDOW(self->scroller), page);
    gtk_stack_set_visible_child(self->stack, page ? self->scroller : self->empty);
}

static void on_changed(WlDetails *self, WlChange what)
{
    self->is_stale |= (what & WL_CHANGE_EVENT) != 0;
    refresh(self);
}

GtkWidget *wl_details_new(WlDocument *document)
{
    WlDetails *self = g_object_new(WL_TYPE_DETAILS, NULL);
    self->document = g_object_ref(document);
    g_signal_connect_object(document, "changed", G_CALLBACK(on_changed), self, G_CONNECT_SWAPPED);
    g_signal_connect_after(self, "map", G_CALLBACK(refresh), NULL);
    return GTK_WIDGET(self);
}

static void wl_details_finalize(GObject *object)
{
    WlDetails *self = WL_DETAILS(object);
    g_clear_object(&self->document);
    G_OBJECT_CLASS(wl_details_parent_class)->finalize(object);
}

static void wl_details_class_init(WlDetailsClass *class)
{
    GtkWidgetClass *widget_class = GTK_WIDGET_CLASS(class);
    G_OBJECT_CLASS(class)->finalize = wl_details_finalize;
    gtk_widget_class_set_template_from_resource(widget_class, WL_RESOURCES "/events/details.ui");
    gtk_widget_class_bind_template_child(widget_class, WlDetails, stack);
    gtk_widget_class_bind_template_child(widget_class, WlDetails, empty);
    gtk_widget_class_bind_template_child(widget_class, WlDetails, scroller);
}

static void wl_details_init(WlDetails *self)
{
    self->is_stale = TRUE;
    gtk_widget_init_template(GTK_WIDGET(self));
}
