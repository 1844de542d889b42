#include <glib/gi18n.h>

#include "incidents/incidents.h"
#include "incidents/pages.h"
#include "latency/samples.h"
#include "shell/features.h"

static void add_pages(WlWindow *window)
{
    WlWorkspace *workspace = wl_window_workspace(window);
    WlDocument *document = wl_window_document(window);
    const WlTrace *trace = wl_document_trace(document);
    if (wl_trace_may_have_incidents(trace))
        wl_workspace_add_page(workspace, WL_PAGE_WHY, _("Why"), wl_why_page_new(document));
    if (!trace->timeless && (trace->contents & WL_HAS_SWITCH || wl_trace_has_marker_spans(trace)))
        wl_workspace_add_page(workspace, WL_PAGE_LATENCY, _("Latency"),
                              wl_latency_page_new(document));
    wl_workspace_add_page(workspace, WL_PAGE_STATISTICS, _("Statistics"),
                          wl_statistics_page_new(document));
}

void wl_incidents_install(WlWindow *window)
{
    g_signal_connect(window, "document-changed", G_CALLBACK(add_pages), NULL);
}
