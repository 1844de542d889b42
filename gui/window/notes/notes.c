/* Bookmarks and notes on times and ranges. */
#include <glib/gi18n.h>

#include "base/text.h"
#include "notes/notes-page.h"
#include "shell/features.h"
#include "shell/prompt.h"
#include "timeline/description.h"
#include "widgets/menus.h"

typedef struct {
    WlRange range;
    guint index; /* Of the note that is edited; G_MAXUINT for a new one. */
} Draft;

static gboolean take_text(WlWindow *window, const char *text, gpointer data, gboolean for_real)
{
    const Draft *draft = data;
    if (!*text || !for_real)
        return *text != '\0';
    g_autofree char *printable = wl_printable(text);
    wl_document_put_note(wl_window_document(window), draft->index, draft->range, printable);
    return TRUE;
}

static void ask(WlWindow *window, Draft draft, const char *text)
{
    static const WlPrompt adding = {N_("Add a Note"), N_("_Add"), take_text};
    static const WlPrompt editing = {N_("Edit the Note"), N_("_Save"), take_text};
    g_autofree char *place = wl_describe_range(wl_window_scene(window)->trace, draft.range);
    wl_prompt(window, draft.index == G_MAXUINT ? &adding : &editing, place, text,
              g_memdup2(&draft, sizeof draft));
}

static void ask_for_new(WlWindow *window, WlRange range)
{
    const WlScene *scene = wl_window_scene(window);
    WlRange extent = wl_scene_extent(scene);
    range = (WlRange){CLAMP(range.from, extent.from, extent.to),
                      CLAMP(range.to, extent.from, extent.to)};
    g_autofree char *name = g_strdup_printf(_("Bookmark %u"), scene->notes->len + 1);
    if (scene->notes->len < WL_SESSION_MAX_NOTES)
        ask(window, (Draft){range, G_MAXUINT}, name);
    else
        wl_window_toast(window, _("This trace cannot have more notes"));
}

static void add(GSimpleAction *action, GVariant *parameter, gpointer window)
{
    WlRange selection = wl_window_scene(window)->selection;
    WlTime time = wl_timeline_snapped_anchor(wl_workspace_timeline(wl_window_workspace(window)));
    ask_for_new(window, selection.from != WL_NO_TIME ? selection : (WlRange){time, time});
}

static void add_at(GSimpleAction *action, GVariant *parameter, gpointer window)
{
    WlRange selection = wl_window_scene(window)->selection;
    WlTime time = g_variant_get_int64(parameter);
    ask_for_new(window,
                time >= selection.from && time <= selection.to ? selection : (WlRange){time, time});
}

static const WlNote *note_of(WlWindow *window, GVariant *parameter)
{
    const GArray *notes = wl_window_scene(window)->notes;
    guint index = g_variant_get_uint32(parameter);
    return index < notes->len ? &g_array_index(notes, WlNote, index) : NULL;
}

static void edit(GSimpleAction *action, GVariant *index, gpointer window)
{
    const WlNote *note = note_of(window, index);
    if (note)
        ask(window, (Draft){note->range, g_variant_get_uint32(index)}, note->text);
}

static void restore(GSimpleAction *action, GVariant *parameter, gpointer window)
{
    WlTime start;
    WlRange range;
    const char *text;
    g_variant_get(parameter, "(xxx&s)", &start, &range.from, &range.to, &text);
    /* The offer to undo may outlive the trace. */
    if (start != wl_window_scene(window)->trace->start)
        return;
    wl_document_put_note(wl_window_document(window), G_MAXUINT, range, text);
}

static void remove_note(GSimpleAction *action, GVariant *index, gpointer window)
{
    const WlNote *note = note_of(window, index);
    if (!note)
        return;
    g_autoptr(GVariant) target =
        g_variant_ref_sink(g_variant_new("(xxxs)", wl_window_scene(window)->trace->start,
                                         note->range.from, note->range.to, note->text));
    g_autofree char *undo = g_action_print_detailed_name("win.restore-note", target);
    wl_document_put_note(wl_window_document(window), g_variant_get_uint32(index), note->range,
                         NULL);
    wl_window_offer(window, _("Note removed"), _("_Undo"), undo);
}

static void show(WlWindow *window, const WlNote *note)
{
    WlDocument *document = wl_window_document(window);
    WlRange whole = wl_scene_whole(wl_window_scene(window));
    WlRange range = {CLAMP(note->range.from, whole.from, whole.to),
                     CLAMP(note->range.to, whole.from, whole.to)};
    if (range.from < range.to)
        wl_document_set_view(document, wl_view_frame_within(whole, range));
    wl_document_go_to_time(document, range.from, -1);
    wl_document_say(document, "%s", note->text);
}

static void go_to(GSimpleAction *action, GVariant *index, gpointer window)
{
    if (note_of(window, index))
        show(window, note_of(window, index));
}

static void step(GSimpleAction *action, GVariant *direction, gpointer window)
{
    const WlScene *scene = wl_window_scene(window);
    const WlNote *notes = (const WlNote *)scene->notes->data;
    guint count = scene->notes->len, before = 0;
    gboolean forward = g_variant_get_int32(direction) > 0;
    while (before < count && notes[before].range.from < scene->cursor + forward)
        before++;
    if (count > 0)
        show(window, &notes[(before + count - !forward) % count]);
}

static void add_page(WlWindow *window)
{
    wl_workspace_add_page(wl_window_workspace(window), WL_PAGE_NOTES, _("Notes"),
                          wl_notes_page_new(wl_window_document(window)));
}

void wl_notes_install(WlWindow *window)
{
    static const GActionEntry entries[] = {
        {.name = "add-note", .activate = add},
        {.name = "add-note-at", .activate = add_at, .parameter_type = "x"},
        {.name = "edit-note", .activate = edit, .parameter_type = "u"},
        {.name = "remove-note", .activate = remove_note, .parameter_type = "u"},
        {.name = "restore-note", .activate = restore, .parameter_type = "(xxxs)"},
        {.name = "go-to-note", .activate = go_to, .parameter_type = "u"},
        {.name = "step-note", .activate = step, .parameter_type = "i"},
    };
    static const WlKey keys[] = {
        {"b", "win.add-note", N_("Add a bookmark or note")},
        {"m", "win.step-note(1)", N_("Next note")},
        {"<Shift>m", "win.step-note(-1)", N_("Previous note")},
    };
    static const WlMenuItem editing[] = {{N_("Add a _Note…"), "win.add-note"}};
    static const WlMenuItem going[] = {
        {N_("Next N_ote"), "win.step-note(1)"},
        {N_("Previous Note"), "win.step-note(-1)"},
    };
    wl_window_add_document_actions(window, entries, G_N_ELEMENTS(entries));
    wl_window_add_keys(window, N_("Notes and Sessions"), keys, G_N_ELEMENTS(keys));
    wl_menu_add_items(wl_window_menu(window, WL_MENU_EDIT), editing, G_N_ELEMENTS(editing));
    wl_menu_add_items(wl_window_menu(window, WL_MENU_GO), going, G_N_ELEMENTS(going));
    g_signal_connect(window, "document-changed", G_CALLBACK(add_page), NULL);
}
