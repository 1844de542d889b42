#include "figures/presentation.h"

#include <glib/gi18n.h>

#include "figures/figure-view.h"
#include "widgets/keys.h"

struct _WlPresentation {
    GtkWindow parent;
    WlFigure *opening, *timeline;
    guint slide; /* 0 for the opening one, then the bookmarks from 1. */
    WlFigureView *view;
    GtkLabel *counter;
};

G_DEFINE_FINAL_TYPE(WlPresentation, wl_presentation, GTK_TYPE_WINDOW)

static const WlKey keys[] = {
    {"Right space Down Page_Down", "slides.step(1)", N_("Next bookmark")},
    {"Left BackSpace Up Page_Up", "slides.step(-1)", N_("Previous bookmark")},
    {"Home", "slides.step(-1000000)", NULL},
    {"End", "slides.step(1000000)", NULL},
    {"Escape F5", "window.close", N_("Leave the presentation")},
};

void wl_presentation_list_keys(void)
{
    wl_keys_list(N_("Presentation"), keys, G_N_ELEMENTS(keys));
}

/* A range is framed. A point is centred at the view's zoom. */
static WlFigure *make_bookmark_slide(const WlFigure *timeline, guint index)
{
    const WlNote *note = &g_array_index(timeline->scene->notes, WlNote, index);
    WlFigure *figure = wl_figure_copy(timeline);
    WlScene *scene = figure->scene;
    WlTime shift = note->range.from - wl_range_middle(scene->view);
    scene->view = wl_range_length(note->range) > 0 ? wl_view_frame(scene->trace, note->range)
                                                   : wl_view_pan(scene->trace, scene->view, shift);
    figure->title = note->text && *note->text ? g_strdup(note->text) : NULL;
    return figure;
}

static void show_slide(WlPresentation *self)
{
    wl_figure_view_show(self->view,
                        self->slide ? make_bookmark_slide(self->timeline, self->slide - 1)
                                    : wl_figure_copy(self->opening),
                        TRUE);
}

static void on_drawn(WlPresentation *self, const char *status, gboolean succeeded)
{
    guint count = self->timeline->scene->notes->len + 1;
    g_autofree char *place = g_strdup_printf(_("%u of %u"), self->slide + 1, count);
    gtk_label_set_text(self->counter, !succeeded ? status : count > 1 ? place : "");
}

static void step(GtkWidget *widget, const char *action, GVariant *parameter)
{
    WlPresentation *self = WL_PRESENTATION(widget);
    gint64 wanted = (gint64)self->slide + g_variant_get_int32(parameter);
    self->slide = CLAMP(wanted, 0, self->timeline->scene->notes->len);
    show_slide(self);
}

void wl_presentation_open(GtkWindow *parent, WlFigure *opening, WlFigure *timeline)
{
    WlPresentation *self = g_object_new(WL_TYPE_PRESENTATION, "transient-for", parent, NULL);
    self->opening = opening;
    self->timeline = timeline;
    show_slide(self);
    gtk_window_fullscreen(GTK_WINDOW(self));
    gtk_window_present(GTK_WINDOW(self));
}

static void wl_presentation_finalize(GObject *object)
{
    wl_figure_free(WL_PRESENTATION(object)->opening);
    wl_figure_free(WL_PRESENTATION(object)->timeline);
    G_OBJECT_CLASS(wl_presentation_parent_class)->finalize(object);
}

static void wl_presentation_class_init(WlPresentationClass *class)
{
    GtkWidgetClass *widget_class = GTK_WIDGET_CLASS(class);
    G_OBJECT_CLASS(class)->finalize = wl_presentation_finalize;
    gtk_widget_class_install_action(widget_class, "slides.step", "i", step);
    g_type_ensure(WL_TYPE_FIGURE_VIEW);
    gtk_widget_class_set_template_from_resource(widget_class,
                                                WL_RESOURCES "/figures/presentation.ui");
    gtk_widget_class_bind_template_child(widget_class, WlPresentation, view);
    gtk_widget_class_bind_template_child(widget_class, WlPresentation, counter);
    gtk_widget_class_bind_template_callback(widget_class, on_drawn);
}

static void wl_presentation_init(WlPresentation *self)
{
    gtk_widget_init_template(GTK_WIDGET(self));
    wl_keys_bind(GTK_WIDGET(self), keys, G_N_ELEMENTS(keys));
}
