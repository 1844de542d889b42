/* Problems in words. The namer may be NULL; the caller frees what is not const. */
#pragma once

#include "base/namer.h"
#include "incidents/problems.h"

/* Makes a portrait's `extra`. */
typedef char *(*WlPortrayFunc)(const WlExplanation *worst);
/* Fills in the portraits of one trace's problems. `extra` may be NULL. */
void wl_portray_problems(WlProblems *problems, WlPortrayFunc extra, WlJob *job);

/* "21 problems, from 985 incidents.", or what was found instead. */
char *wl_tell_problems(const WlProblems *problems, WlNamer *namer);
/* The headline of its worst instance, with the site unless that says it: "its own work, in mix" */
char *wl_tell_problem(const WlProblem *problem, const char *headline);
/* "every 610 ms", "only in the first 1 s", "once" */
char *wl_tell_recurrence(const WlProblems *problems, const WlProblem *problem);
/* "12 times, every 610 ms" */
char *wl_tell_frequency(const WlProblems *problems, const WlProblem *problem);
/* "3.2/s", "12/min"; empty if it is not a number. */
WlLabel wl_format_rate(double per_second);
/* After “≥” if the trace shows only a part of it. */
WlLabel wl_instance_label(const WlInstance *instance);
/* Likewise, of the longest. */
WlLabel wl_problem_longest_label(const WlProblem *problem);
