#include "incident-search.h"

#include <glib/gi18n.h>

#include "progress.h"

GOptionEntry wl_deadline_option(char **text)
{
    return (GOptionEntry){
        "deadline",
        0,
        0,
        G_OPTION_ARG_FILENAME,
        text,
        N_("List what takes longer than this, such as 200us, instead of what is unusual"),
        N_("DURATION")};
}

WlExit wl_parse_deadline(const char *command, const char *text, WlTime *deadline)
{
    if (!text || (wl_parse_duration(text, deadline) && *deadline > 0))
        return WL_EXIT_DONE;
    return wl_command_misuse(command, _("“%s” is not a duration, such as 200us or 1.5ms"), text);
}

WlIncidentOptions wl_request_incident_options(const WlRequest *request, WlTime deadline)
{
    WlIncidentOptions options = WL_DEFAULT_INCIDENT_OPTIONS;
    options.range = request->range;
    options.tasks = request->tasks;
    options.deadline = deadline;
    return options;
}

WlIncidents *wl_request_incidents(const WlRequest *request, WlTime deadline, guint limit)
{
    WlIncidentOptions options = wl_request_incident_options(request, deadline);
    options.limit = limit;
    g_autoptr(WlProgress) progress = wl_progress_begin(_("Looking for incidents"));
    return wl_find_incidents(request->trace, &options, wl_progress_job(progress), NULL);
}

WlIncidents *wl_request_incidents_up_to(const WlRequest *request, WlTime deadline, guint number)
{
    return wl_request_incidents(request, deadline, MAX(WL_DEFAULT_INCIDENT_OPTIONS.limit, number));
}
