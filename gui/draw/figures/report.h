/* A PDF of A4 pages: a summary, the latency table and plots, and a page for each top incident. */
#pragma once

#include "figures/figure.h"
#include "incidents/incidents.h"

/*
 * `style` gives the timeline of the first page, and the theme, names, title and caption. `options`
 * gives the range and the tasks. Fails when cancelled.
 */
GBytes *wl_report_encode(const WlFigure *style, const WlIncidentOptions *options, WlJob *job,
                         GError **error);
