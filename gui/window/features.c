#include "shell/features.h"

void wl_features_install(WlWindow *window)
{
    wl_sessions_install(window);
    wl_traces_install(window);
    wl_autosave_install(window);
    wl_reload_install(window);
    wl_file_part_install(window);
    wl_navigation_install(window);
    wl_rows_install(window);
    wl_notes_install(window);
    wl_panes_install(window);
    wl_record_install(window);
    wl_events_install(window);
    wl_problems_install(window);
    wl_incidents_install(window);
    wl_source_install(window);
    wl_flame_graph_install(window);
    wl_query_page_install(window);
    wl_figures_install(window);
}
