/* The window's features. Each adds its own actions, keys, menu items and pages. */
#pragma once

#include "shell/window.h"

void wl_features_install(WlWindow *window);

void wl_sessions_install(WlWindow *window);
void wl_traces_install(WlWindow *window);
void wl_autosave_install(WlWindow *window);
void wl_reload_install(WlWindow *window);
void wl_file_part_install(WlWindow *window);
void wl_navigation_install(WlWindow *window);
void wl_rows_install(WlWindow *window);
void wl_notes_install(WlWindow *window);
void wl_panes_install(WlWindow *window);
void wl_problems_install(WlWindow *window);
void wl_incidents_install(WlWindow *window);
void wl_source_install(WlWindow *window);
void wl_events_install(WlWindow *window);
void wl_figures_install(WlWindow *window);
void wl_record_install(WlWindow *window);
void wl_flame_graph_install(WlWindow *window);
void wl_query_page_install(WlWindow *window);
