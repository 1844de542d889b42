#include "events/pointer-line.h"

#include <glib/gi18n.h>

#include "events/event-cells.h"
#include "landmarks.h"

#define EVENT_REACH 4.0

/* A new decoder would unpack the same part of the file again at each motion. */
typedef struct {
    WlTrace *trace;
    WlDecoder *decoder;
} Reader;

static void free_reader(gpointer data)
{
    Reader *reader = data;
    wl_decoder_free(reader->decoder);
    wl_trace_unref(reader->trace);
    g_free(reader);
}

static WlDecoder *decoder_of(GtkInscription *line, const WlTrace *trace)
{
    Reader *reader = g_object_get_data(G_OBJECT(line), "reader");
    if (!reader || reader->trace != trace) {
        reader = g_memdup2(&(Reader){wl_trace_ref(trace), wl_decoder_new(trace)}, sizeof(Reader));
        g_object_set_data_full(G_OBJECT(line), "reader", reader, free_reader);
    }
    return reader->decoder;
}

/* NULL if there is none within `reach`. */
static char *describe_event(GtkInscription *line, const WlScene *scene, const WlRow *row,
                            WlTime time, WlTime reach)
{
    WlListing all = wl_scene_listing(scene, NULL);
    const WlListingPart *part = &all.parts[row->source];
    int cpu = wl_cpu_of_row(scene, row, time);
    if (cpu < 0)
        return NULL;
    WlListed event = {row->source, wl_find_nearest_event(part->trace, time - part->offset, cpu)};
    if (!event.ref.stream || ABS(wl_listing_time_of(&all, event) - time) > reach)
        return NULL;
    g_auto(GStrv) cells = wl_event_cells(part, decoder_of(line, part->trace), event.ref, 0);
    return g_strdup_printf(_("%s   CPU %s   %s   %s   %s: %s"), cells[WL_COLUMN_TIME],
                           cells[WL_COLUMN_CPU], cells[WL_COLUMN_TASK], cells[WL_COLUMN_FLAGS],
                           cells[WL_COLUMN_EVENT], cells[WL_COLUMN_TEXT]);
}

static void on_motion(GtkEventController *motion, double x, double y, GtkInscription *line)
{
    WlTimeline *timeline = WL_TIMELINE(gtk_event_controller_get_widget(motion));
    const WlScene *scene = wl_document_scene(wl_timeline_document(timeline));
    /* Decoding an event at each motion would slow a drag down. */
    if (gtk_event_controller_get_current_event_state(motion) & GDK_BUTTON1_MASK) {
        gtk_inscription_set_text(line, NULL);
        return;
    }
    g_auto(WlLayout) layout = {0};
    wl_timeline_lay_out(timeline, &layout);
    wl_timeline_to_layout(timeline, &x, &y);
    if (x < layout.viewport.x || y < layout.ruler.y) {
        gtk_inscription_set_text(line, NULL);
        return;
    }
    WlTime time = wl_viewport_time(&layout.viewport, x);
    const WlPlacedRow *placed = wl_layout_row_at(&layout, y);
    g_autofree char *event =
        placed ? describe_event(line, scene, placed->row, time,
                                wl_viewport_duration(&layout.viewport, EVENT_REACH))
               : NULL;
    gtk_inscription_set_text(line, event ? event : wl_time_label(scene->trace, time).text);
}

static void clear(GtkInscription *line)
{
    gtk_inscription_set_text(line, NULL);
}

static void on_changed(GtkInscription *line, WlChange what)
{
    if (what & WL_CHANGE_TRACES)
        g_object_set_data(G_OBJECT(line), "reader", NULL);
    if (what & WL_CHANGE_VIEW)
        clear(line);
}

void wl_timeline_add_pointer_line(WlTimeline *timeline, GtkInscription *line)
{
    GtkEventController *motion = gtk_event_controller_motion_new();
    g_signal_connect_object(motion, "motion", G_CALLBACK(on_motion), line, 0);
    g_signal_connect_object(motion, "leave", G_CALLBACK(clear), line, G_CONNECT_SWAPPED);
    g_signal_connect_object(wl_timeline_document(timeline), "changed", G_CALLBACK(on_changed), line,
                            G_CONNECT_SWAPPED);
    gtk_widget_add_controller(GTK_WIDGET(timeline), motion);
}
