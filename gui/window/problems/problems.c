#include <glib/gi18n.h>

#include "problems/pages.h"
#include "shell/features.h"
#include "widgets/choosers.h"

static void add_page(WlWindow *window, const WlOpening *opening)
{
    WlDocument *document = wl_window_document(window);
    if (opening->pool || wl_trace_may_have_incidents(opening->trace))
        wl_workspace_add_page(wl_window_workspace(window), WL_PAGE_PROBLEMS, _("Problems"),
                              wl_problems_page_new(document, opening->pool));
}

static void step(GSimpleAction *action, GVariant *direction, gpointer window)
{
    GtkWidget *page = wl_workspace_page(wl_window_workspace(window), WL_PAGE_PROBLEMS);
    if (page)
        wl_problems_page_step(page, g_variant_get_int32(direction));
}

static void open_comparison(gpointer window, const char *path)
{
    wl_compare_window_open(window, path);
}

static void compare(GSimpleAction *action, GVariant *parameter, gpointer window)
{
    wl_choose_file_to_open(window, _("Compare With an Earlier Trace"), open_comparison, window);
}

void wl_problems_install(WlWindow *window)
{
    static const GActionEntry entries[] = {
        {.name = "step-problem", .activate = step, .parameter_type = "i"},
        {.name = "compare", .activate = compare},
    };
    static const WlKey keys[] = {
        {"n", "win.step-problem(1)", N_("Next problem, or incident of an unfolded one")},
        {"p <Shift>n", "win.step-problem(-1)", N_("Previous problem or incident")},
    };
    wl_window_add_document_actions(window, entries, G_N_ELEMENTS(entries));
    wl_window_add_keys(window, N_("Problems"), keys, G_N_ELEMENTS(keys));
    g_menu_append(wl_window_menu(window, WL_MENU_GO), _("_Next Problem"), "win.step-problem(1)");
    g_menu_append(wl_window_menu(window, WL_MENU_GO), _("_Previous Problem"),
                  "win.step-problem(-1)");
    g_menu_append(wl_window_menu(window, WL_MENU_FILE), _("Co_mpare With…"), "win.compare");
    g_signal_connect(window, "opened", G_CALLBACK(add_page), NULL);
}
