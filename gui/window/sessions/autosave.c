/* Saving the user's place soon after each change. */
#include <glib/gi18n.h>

#include "background.h"
#include "session/places.h"
#include "shell/features.h"

#define SAVE_DELAY_MS 1000

typedef struct {
    WlWindow *window;
    guint timer;
    gboolean touched; /* A trace that was only looked at opens as new the next time too. */
    gboolean has_complained;
    GArray *known_notes;   /* As they were last read from the place or saved to it. */
    WlBackground *writing; /* A session of thousands of rows takes long enough to drop frames. */
} Autosave;

typedef struct {
    WlSession *session;
    char *place; /* NULL for only the last session. */
    GArray *known_notes;
    GError *error;
} Draft;

static void free_draft(gpointer data)
{
    Draft *draft = data;
    wl_session_free(draft->session);
    g_free(draft->place);
    g_array_unref(draft->known_notes);
    g_clear_error(&draft->error);
    g_free(draft);
}

static gpointer write_draft(gpointer input, WlJob *job)
{
    Draft *draft = input;
    wl_place_write(draft->session, draft->place, draft->known_notes, &draft->error);
    return draft;
}

static void know_notes(Autosave *autosave, GArray *notes)
{
    g_clear_pointer(&autosave->known_notes, g_array_unref);
    autosave->known_notes = g_array_ref(notes);
}

static void on_written(gpointer owner, gpointer result)
{
    Autosave *autosave = owner;
    const Draft *draft = result;
    if (draft->place && !draft->error)
        know_notes(autosave, draft->session->notes);
    if (!draft->error || autosave->has_complained)
        return;
    g_autofree char *text =
        g_strdup_printf(_("Your view and notes cannot be kept: %s"), draft->error->message);
    wl_window_toast(autosave->window, text);
    autosave->has_complained = TRUE;
}

static void start_writing(Autosave *autosave)
{
    static const WlWork work = {write_draft, on_written, free_draft, NULL};
    WlDocument *document = wl_window_document(autosave->window);
    g_clear_handle_id(&autosave->timer, g_source_remove);
    wl_background_wait(&autosave->writing);
    if (!document)
        return;
    Draft draft = {wl_session_of_scene(wl_document_scene(document)),
                   autosave->touched ? wl_place_of_trace(wl_document_trace(document)) : NULL,
                   g_array_ref(autosave->known_notes), NULL};
    wl_background_start(&autosave->writing, &work, g_memdup2(&draft, sizeof draft), autosave);
}

static void save(Autosave *autosave)
{
    if (autosave->timer)
        start_writing(autosave);
    wl_background_wait(&autosave->writing);
}

static void save_soon(Autosave *autosave)
{
    g_clear_handle_id(&autosave->timer, g_source_remove);
    autosave->timer = g_timeout_add_once(SAVE_DELAY_MS, (GSourceOnceFunc)start_writing, autosave);
}

static void on_changed(WlWindow *window, WlChange what)
{
    Autosave *autosave = g_object_get_data(G_OBJECT(window), "autosave");
    if (!autosave)
        return;
    autosave->touched |= (what & WL_CHANGE_NOTES) != 0;
    save_soon(autosave);
    if (what & WL_CHANGE_NOTES)
        save(autosave);
}

static void follow_document(Autosave *autosave, const WlOpening *opening)
{
    know_notes(autosave, opening->saved_notes);
    g_signal_connect_object(wl_window_document(autosave->window), "changed", G_CALLBACK(on_changed),
                            autosave->window, G_CONNECT_SWAPPED);
    save_soon(autosave);
}

static gboolean on_input(GtkEventController *controller, GdkEvent *event, Autosave *autosave)
{
    GdkEventType type = gdk_event_get_event_type(event);
    autosave->touched |= wl_window_document(autosave->window) &&
                         (type == GDK_KEY_PRESS || type == GDK_BUTTON_PRESS || type == GDK_SCROLL ||
                          type == GDK_TOUCH_BEGIN || type == GDK_TOUCHPAD_PINCH);
    return GDK_EVENT_PROPAGATE;
}

static void free_autosave(gpointer data)
{
    Autosave *autosave = data;
    g_clear_handle_id(&autosave->timer, g_source_remove);
    autosave->has_complained = TRUE; /* There is no window left to show a failure in. */
    wl_background_wait(&autosave->writing);
    g_clear_pointer(&autosave->known_notes, g_array_unref);
    g_free(autosave);
}

void wl_autosave_install(WlWindow *window)
{
    Autosave *autosave = g_new0(Autosave, 1);
    autosave->window = window;
    g_object_set_data_full(G_OBJECT(window), "autosave", autosave, free_autosave);
    g_signal_connect_swapped(window, "opened", G_CALLBACK(follow_document), autosave);
    g_signal_connect_swapped(window, "document-leaving", G_CALLBACK(save), autosave);

    GtkEventController *input = gtk_event_controller_legacy_new();
    gtk_event_controller_set_propagation_phase(input, GTK_PHASE_CAPTURE);
    g_signal_connect(input, "event", G_CALLBACK(on_input), autosave);
    gtk_widget_add_controller(GTK_WIDGET(window), input);
}
