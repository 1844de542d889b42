/* What the commands that look for incidents share. */
#pragma once

#include "command.h"
#include "incidents/incidents.h"

/* Leaves `deadline` alone if `text` is NULL. Reports its own error. */
WlExit wl_parse_deadline(const char *command, const char *text, WlTime *deadline);
/* For the request's range and tasks. A `deadline` of 0 is none. */
WlIncidentOptions wl_request_incident_options(const WlRequest *request, WlTime deadline);
/* Shows progress. */
WlIncidents *wl_request_incidents(const WlRequest *request, WlTime deadline, guint limit);
/* Likewise, as many as `wakeline incidents` lists, or more if that is needed to reach `number`. */
WlIncidents *wl_request_incidents_up_to(const WlRequest *request, WlTime deadline, guint number);
/* --deadline, whose text is for wl_parse_deadline(). */
GOptionEntry wl_deadline_option(char **text);
