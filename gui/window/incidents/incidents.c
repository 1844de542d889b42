#include <glib/gi18n.h>

#include "incidents/pages.h"
#include "kernel/tracers.h"
#include "latency/samples.h"
#include "shell/features.h"
#include "widgets/choosers.h"

static gboolean has_tracer_samples(const WlTrace *trace)
{
    for (WlMeasure measure = 0; !trace->timeless && measure < WL_N_MEASURES; measure++)
        if (wl_may_have_measure(trace, measure))
            return TRUE;
    return FALSE;
}

static void add_pages(WlWindow *window)
{
    WlWorkspace *workspace = wl_window_workspace(window);
    WlDocument *document = wl_window_document(window);
    const WlTrace *trace = wl_document_trace(document);

    gboolean has_states = trace->contents & WL_HAS_SWITCH && !trace->timeless;
    if (has_states || has_tracer_samples(trace)) {

        wl_workspace_add_page(workspace, WL_PAGE_INCIDENTS, _("Incidents"),
                              wl_incidents_page_new(document));
        wl_workspace_add_page(workspace, WL_PAGE_WHY, _("Why"), wl_why_page_new(document));
    }
    if (has_states || (!trace->timeless && wl_trace_has_marker_spans(trace)))
        wl_workspace_add_page(workspace, WL_PAGE_LATENCY, _("Latency"),
                              wl_latency_page_new(document));
    wl_workspace_add_page(workspace, WL_PAGE_STATISTICS, _("Statistics"),
                          wl_statistics_page_new(document));
}

static void step(GSimpleAction *action, GVariant *direction, gpointer window)
{
    GtkWidget *page = wl_workspace_page(wl_window_workspace(window), WL_PAGE_INCIDENTS);
    if (page)
        wl_incidents_page_step(page, g_variant_get_int32(direction));
}

static void open_comparison(gpointer window, const char *path)
{
    wl_compare_window_open(window, path);
}

static void compare(GSimpleAction *action, GVariant *parameter, gpointer window)
{
    wl_choose_file_to_open(window, _("Compare With an Earlier Trace"), open_comparison, window);
}

void wl_incidents_install(WlWindow *window)
{
    static const GActionEntry entries[] = {
        {.name = "step-incident", .activate = step, .parameter_type = "i"},
        {.name = "compare", .activate = compare},
    };
    static const WlKey keys[] = {
        {"n", "win.step-incident(1)", N_("Next incident")},
        {"p <Shift>n", "win.step-incident(-1)", N_("Previous incident")},
    };
    wl_window_add_document_actions(window, entries, G_N_ELEMENTS(entries));
    wl_window_add_keys(window, N_("Incidents"), keys, G_N_ELEMENTS(keys));
    g_menu_append(wl_window_menu(window, WL_MENU_GO), _("_Next Incident"), "win.step-incident(1)");
    g_menu_append(wl_window_menu(window, WL_MENU_GO), _("_Previous Incident"),
                  "win.step-incident(-1)");
    g_menu_append(wl_window_menu(window, WL_MENU_FILE), _("Co_mpare With…"), "win.compare");
    g_signal_connect(window, "document-changed", G_CALLBACK(add_pages), NULL);
}
