#include "record/live-plot.h"

#include <glib/gi18n.h>

#include "axis.h"
#include "widgets/appearance.h"
#include "widgets/picture.h"

#define SHORTEST_SPAN (5 * WL_SECOND)
#define LONGEST_SPAN (30 * WL_SECOND)

typedef struct {
    WlTime start, duration;
    char task[16];
} Wait;

struct _WlLivePlot {
    GtkWidget parent;
    WlPicture picture;
    GArray *waits;
    WlTime now, threshold;
};

G_DEFINE_FINAL_TYPE(WlLivePlot, wl_live_plot, GTK_TYPE_WIDGET)

static void paint_seconds(const WlAxis *time, WlCanvas *canvas, WlBox box)
{
    int step = time->high - time->low > 12.0 * WL_SECOND ? 5 : 1;
    for (gint64 second = (gint64)(time->high / WL_SECOND) / step * step;
         (double)(second * WL_SECOND) >= time->low; second -= step) {
        double x = wl_axis_place(time, (double)(second * WL_SECOND));
        g_autofree char *label = g_strdup_printf(_("%d s"), (int)second);
        wl_canvas_fill(canvas, (WlBox){x, box.y + box.height, 1, 4}, canvas->theme->sleeping);
        wl_canvas_text(canvas, (WlBox){x - 40, box.y + box.height + 5, 80, 16}, label,
                       WL_TEXT_TINY | WL_TEXT_CENTER, canvas->theme->dim_text);
    }
}

static void paint(GtkWidget *widget, WlCanvas *canvas, WlBox bounds)
{
    WlLivePlot *self = WL_LIVE_PLOT(widget);
    const WlTheme *theme = canvas->theme;
    const Wait *waits = (const Wait *)self->waits->data, *worst = waits;
    if (self->waits->len == 0) {
        wl_canvas_text(canvas, bounds, _("No wake-ups measured"), WL_TEXT_CENTER, theme->dim_text);
        return;
    }
    WlTime least = self->threshold ? self->threshold : WL_TIME_MAX;
    for (guint i = 0; i < self->waits->len; i++) {
        least = MIN(least, waits[i].duration);
        worst = waits[i].duration > worst->duration ? &waits[i] : worst;
    }
    WlBox box = {60, 12, bounds.width - 80, bounds.height - 40};
    WlAxis time = {.low = (double)MAX(self->now - LONGEST_SPAN, 0),
                   .high = (double)MAX(self->now, SHORTEST_SPAN),
                   .start = box.x,
                   .length = box.width};
    WlAxis latency = {
        .is_log = TRUE, .is_time = TRUE, .start = box.y + box.height, .length = -box.height};
    wl_axis_fit(&latency, least, MAX(worst->duration, self->threshold));
    wl_axis_paint_left(&latency, canvas, box);
    paint_seconds(&time, canvas, box);

    if (self->threshold)
        wl_canvas_fill(
            canvas, (WlBox){box.x, wl_axis_place(&latency, (double)self->threshold), box.width, 1},
            theme->waiting);
    for (const Wait *wait = waits; wait < waits + self->waits->len; wait++) {
        WlColor ink =
            wl_color_mix(wl_theme_name_color(theme, wait->task), theme->text, theme->dot_shade);
        wl_canvas_dot(canvas, wl_axis_place(&time, (double)wait->start),
                      wl_axis_place(&latency, (double)wait->duration), wait == worst ? 3.5 : 1.75,
                      wait == worst ? theme->waiting : ink);
    }
}

void wl_live_plot_reset(WlLivePlot *self, WlTime threshold)
{
    self->threshold = threshold;
    g_array_set_size(self->waits, 0);
    wl_live_plot_advance(self, 0);
}

void wl_live_plot_add(WlLivePlot *self, WlTime start, WlTime duration, const char *task)
{
    Wait wait = {.start = start, .duration = duration};
    g_strlcpy(wait.task, task, sizeof wait.task);
    g_array_append_val(self->waits, wait);
}

void wl_live_plot_advance(WlLivePlot *self, WlTime now)
{
    guint old = 0;
    while (old < self->waits->len &&
           g_array_index(self->waits, Wait, old).start < now - LONGEST_SPAN)
        old++;
    g_array_remove_range(self->waits, 0, old);
    self->now = now;
    wl_picture_invalidate(&self->picture, GTK_WIDGET(self));
}

static void wl_live_plot_snapshot(GtkWidget *widget, GtkSnapshot *snapshot)
{
    wl_picture_snapshot(&WL_LIVE_PLOT(widget)->picture, widget, snapshot, paint);
}

static void wl_live_plot_finalize(GObject *object)
{
    wl_picture_clear(&WL_LIVE_PLOT(object)->picture);
    g_array_unref(WL_LIVE_PLOT(object)->waits);
    G_OBJECT_CLASS(wl_live_plot_parent_class)->finalize(object);
}

static void wl_live_plot_class_init(WlLivePlotClass *class)
{
    G_OBJECT_CLASS(class)->finalize = wl_live_plot_finalize;
    GTK_WIDGET_CLASS(class)->snapshot = wl_live_plot_snapshot;
    gtk_widget_class_set_accessible_role(GTK_WIDGET_CLASS(class), GTK_ACCESSIBLE_ROLE_IMG);
}

static void wl_live_plot_init(WlLivePlot *self)
{
    self->waits = g_array_new(FALSE, FALSE, sizeof(Wait));
    wl_follow_theme(GTK_WIDGET(self));
    wl_picture_follow_text_size(&self->picture, GTK_WIDGET(self));
}
