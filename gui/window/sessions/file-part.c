/* Opening only a part of a file that is too large for memory. */
#include <glib/gi18n.h>

#include "shell/features.h"
#include "shell/prompt.h"
#include "widgets/typed-time.h"

static gboolean take_range(WlWindow *window, const char *text, gpointer path, gboolean for_real)
{
    WlRange part;
    if (!wl_parse_time_range(text, &part))
        return FALSE;
    if (for_real) {
        WlOpening *opening = wl_opening_new(path);
        opening->part = part;
        opening->may_resume = FALSE;
        wl_window_open(window, opening);
    }
    return TRUE;
}

static void ask(WlWindow *window, const char *path, const char *reason)
{
    static const WlPrompt prompt = {N_("Open a Part"), N_("_Open"), take_range};
    g_autofree char *body =
        g_strconcat(reason, *reason ? "\n\n" : "",
                    _("Give its start and end in seconds, as in “57.5 to 60”."), NULL);
    wl_prompt(window, &prompt, body, "", g_strdup(path));
}

/* The target is the path, and the error that says where the file runs. */
static void open_part(GSimpleAction *action, GVariant *parameter, gpointer window)
{
    const char *path, *reason;
    g_variant_get(parameter, "(^&ay&s)", &path, &reason);
    ask(window, path, reason);
}

static void open_other_part(GSimpleAction *action, GVariant *parameter, gpointer window)
{
    ask(window, wl_document_trace(wl_window_document(window))->path, "");
}

static void follow_document(WlWindow *window, GSimpleAction *action)
{
    WlDocument *document = wl_window_document(window);
    g_simple_action_set_enabled(action, document && wl_trace_is_part(wl_document_trace(document)));
}

void wl_file_part_install(WlWindow *window)
{
    static const GActionEntry entries[] = {
        {.name = "open-part", .activate = open_part, .parameter_type = "(ays)"},
        {.name = "open-other-part", .activate = open_other_part},
    };
    g_action_map_add_action_entries(G_ACTION_MAP(window), entries, G_N_ELEMENTS(entries), window);
    GAction *other = g_action_map_lookup_action(G_ACTION_MAP(window), "open-other-part");
    follow_document(window, G_SIMPLE_ACTION(other));
    g_signal_connect_object(window, "document-changed", G_CALLBACK(follow_document), other, 0);

    g_autoptr(GMenuItem) item = g_menu_item_new(_("Open Another _Part…"), "win.open-other-part");
    g_menu_item_set_attribute(item, "hidden-when", "s", "action-disabled");
    g_menu_append_item(wl_window_menu(window, WL_MENU_FILE), item);
}
