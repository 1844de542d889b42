/* Saving the user's place soon after each change. */
#include <glib/gi18n.h>

#include "session/places.h"
#include "shell/parts.h"

#define SAVE_DELAY_MS 1000

typedef struct {
    WlWindow *window;
    guint timer;
    gboolean touched; /* A trace that was only looked at opens as new the next time too. */
    gboolean has_complained;
    GThread *writer; /* A session of thousands of rows takes long enough to drop frames. */
} Keeper;

typedef struct {
    WlSession *session;
    char *place; /* NULL for only the last session. */
} Draft;

/* Returns a GError or NULL. */
static gpointer write_draft(gpointer data)
{
    g_autofree Draft *draft = data;
    g_autoptr(WlSession) session = draft->session;
    g_autofree char *place = draft->place, *last = wl_place_of_last_session();
    g_autofree char *folder = g_path_get_dirname(last);
    GError *error = NULL;
    g_mkdir_with_parents(folder, 0700);
    if (!place || wl_session_write(session, place, &error))
        wl_session_write(session, last, NULL);
    return error;
}

static void finish_writing(Keeper *keeper)
{
    g_autoptr(GError) error =
        keeper->writer ? g_thread_join(g_steal_pointer(&keeper->writer)) : NULL;
    if (!error || keeper->has_complained)
        return;
    g_autofree char *text =
        g_strdup_printf(_("Your view and notes cannot be kept: %s"), error->message);
    wl_window_toast(keeper->window, text);
    keeper->has_complained = TRUE;
}

static void start_writing(Keeper *keeper)
{
    WlDocument *document = wl_window_document(keeper->window);
    g_clear_handle_id(&keeper->timer, g_source_remove);
    finish_writing(keeper);
    if (!document)
        return;
    Draft draft = {wl_session_of_scene(wl_window_scene(keeper->window)),
                   keeper->touched ? wl_place_of_trace(wl_document_trace(document)) : NULL};
    keeper->writer = g_thread_new("place", write_draft, g_memdup2(&draft, sizeof draft));
}

static void save(Keeper *keeper)
{
    if (keeper->timer)
        start_writing(keeper);
    finish_writing(keeper);
}

static void save_soon(Keeper *keeper)
{
    g_clear_handle_id(&keeper->timer, g_source_remove);
    keeper->timer = g_timeout_add_once(SAVE_DELAY_MS, (GSourceOnceFunc)start_writing, keeper);
}

static void on_changed(WlWindow *window, WlChange what)
{
    Keeper *keeper = g_object_get_data(G_OBJECT(window), "keeper");
    if (!keeper)
        return;
    keeper->touched |= (what & WL_CHANGE_NOTES) != 0;
    save_soon(keeper);
    if (what & WL_CHANGE_NOTES)
        save(keeper);
}

static void follow_document(Keeper *keeper)
{
    g_signal_connect_object(wl_window_document(keeper->window), "changed", G_CALLBACK(on_changed),
                            keeper->window, G_CONNECT_SWAPPED);
    save_soon(keeper);
}

static gboolean on_input(GtkEventController *controller, GdkEvent *event, Keeper *keeper)
{
    GdkEventType type = gdk_event_get_event_type(event);
    keeper->touched |= wl_window_document(keeper->window) &&
                       (type == GDK_KEY_PRESS || type == GDK_BUTTON_PRESS || type == GDK_SCROLL ||
                        type == GDK_TOUCH_BEGIN || type == GDK_TOUCHPAD_PINCH);
    return GDK_EVENT_PROPAGATE;
}

static void free_keeper(gpointer data)
{
    Keeper *keeper = data;
    g_clear_handle_id(&keeper->timer, g_source_remove);
    keeper->has_complained = TRUE; /* There is no window left to do so in. */
    finish_writing(keeper);
    g_free(keeper);
}

void wl_keeper_install(WlWindow *window)
{
    Keeper *keeper = g_new0(Keeper, 1);
    keeper->window = window;
    g_object_set_data_full(G_OBJECT(window), "keeper", keeper, free_keeper);
    g_signal_connect_swapped(window, "document-changed", G_CALLBACK(follow_document), keeper);
    g_signal_connect_swapped(window, "document-leaving", G_CALLBACK(save), keeper);

    GtkEventController *input = gtk_event_controller_legacy_new();
    gtk_event_controller_set_propagation_phase(input, GTK_PHASE_CAPTURE);
    g_signal_connect(input, "event", G_CALLBACK(on_input), keeper);
    gtk_widget_add_controller(GTK_WIDGET(window), input);
}
