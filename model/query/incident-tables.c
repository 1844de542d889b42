/* The tables incidents and path. A lane is an incident. */
#include <glib/gi18n-lib.h>

#include "explain/judge.h"
#include "query/scan.h"
#include "report/account.h"

static const WlIncident *incident_of(const WlSqlScan *scan, guint32 lane)
{
    return wl_incident(scan->context->incidents, lane);
}

static const WlGist *found(const WlSqlScan *scan, const WlSqlRow *row)
{
    return incident_of(scan, row->lane)->gist;
}

static void add_incident(WlSqlScan *scan, gint64 lane)
{
    if (lane >= 0 && lane < scan->context->incidents->list->len)
        wl_sql_add_lane(scan, lane, 0,
                        scan->table == &wl_path_table ? incident_of(scan, lane)->gist->n_segments
                                                      : 1);
}

static void list_incidents(WlSqlScan *scan)
{
    WlSqlContext *context = scan->context;
    WlIncidentOptions options = WL_DEFAULT_INCIDENT_OPTIONS;
    options.range = context->range;
    options.limit = G_MAXUINT;
    if (!context->incidents &&
        !(context->incidents = wl_find_incidents(scan->trace, &options, context->job, NULL)))
        return;
    const GArray *numbers = scan->wanted.numbers;
    for (guint i = 0; i < (numbers ? numbers->len : context->incidents->count); i++)
        add_incident(scan, numbers ? MAX(g_array_index(numbers, gint64, i), 0) - 1 : i);
}

static gboolean read_incident(WlSqlScan *scan, WlSqlRow *row)
{
    const WlGist *gist = found(scan, row);
    row->start = gist->start;
    row->end = gist->end;
    row->task = wl_sql_task(scan, gist->task);
    row->cpu = gist->cpu;
    return TRUE;
}

static WlValue number(WlSqlScan *scan, const WlSqlRow *row)
{
    return wl_integer_value(row->lane + 1);
}

static WlValue kind(WlSqlScan *scan, const WlSqlRow *row)
{
    return wl_text_value(wl_subject_kind_name(incident_of(scan, row->lane)->subject));
}

static WlValue lost(WlSqlScan *scan, const WlSqlRow *row)
{
    return wl_integer_value(incident_of(scan, row->lane)->lost);
}

static WlValue is_unfinished(WlSqlScan *scan, const WlSqlRow *row)
{
    return wl_integer_value(incident_of(scan, row->lane)->subject->unfinished != 0);
}

static WlValue cause(WlSqlScan *scan, const WlSqlRow *row)
{
    return wl_text_value(wl_cause_name(found(scan, row)->cause));
}

static WlValue reason(WlSqlScan *scan, const WlSqlRow *row)
{
    return wl_text_value(found(scan, row)->judge->reason);
}

static WlValue is_inferred(WlSqlScan *scan, const WlSqlRow *row)
{
    return wl_integer_value(found(scan, row)->inferred != 0);
}

static WlValue culprit_name(WlSqlScan *scan, const WlSqlRow *row)
{
    return wl_name_value(wl_sql_task(scan, found(scan, row)->culprit));
}

static WlValue culprit_pid(WlSqlScan *scan, const WlSqlRow *row)
{
    return wl_pid_value(wl_sql_task(scan, found(scan, row)->culprit));
}

static WlValue summary(WlSqlScan *scan, const WlSqlRow *row)
{
    g_autoptr(WlExplanation) whole = wl_explain_incident(scan->context->incidents, row->lane);
    return wl_sql_take(scan, wl_tell_summary(whole, NULL));
}

static WlValue remedy(WlSqlScan *scan, const WlSqlRow *row)
{
    g_autoptr(WlExplanation) whole = wl_explain_incident(scan->context->incidents, row->lane);
    return wl_sql_take(scan, wl_tell_remedy(whole, NULL));
}

#define NUMBER_COLUMN WL_INTEGER_COLUMN("incident", number, WL_KEY_NUMBER, WL_COLUMN_FEW)

static const WlSqlColumn incident_columns[] = {
    NUMBER_COLUMN,
    WL_TASK_COLUMNS("name"),
    WL_TEXT_COLUMN("kind", kind, 0, 0),
    WL_TIME_COLUMNS,
    WL_INTEGER_COLUMN("lost_ns", lost, 0, 0),
    WL_INTEGER_COLUMN("unfinished", is_unfinished, 0, 0),
    WL_CPU_COLUMN,
    WL_TEXT_COLUMN("cause", cause, 0, 0),
    WL_TEXT_COLUMN("reason", reason, 0, 0),
    WL_INTEGER_COLUMN("inferred", is_inferred, 0, 0),
    WL_TEXT_COLUMN("culprit", culprit_name, 0, 0),
    WL_INTEGER_COLUMN("culprit_pid", culprit_pid, 0, 0),
    WL_TASK_ID_COLUMN,
    WL_TEXT_COLUMN("summary", summary, 0, WL_COLUMN_FLEETING | WL_COLUMN_HIDDEN),
    WL_TEXT_COLUMN("remedy", remedy, 0, WL_COLUMN_FLEETING | WL_COLUMN_HIDDEN),
    {0},
};

const WlSqlTable wl_incidents_table = {
    .name = "incidents",
    .description = N_("The times when a thread was late, and why"),
    .columns = incident_columns,
    .rows_per_event = 0.001,
    .list = list_incidents,
    .read = read_incident,
};

/* Valid until the next call. Paths are walked again, since all together may not fit in memory. */
static const WlSegment *segment_of(WlSqlScan *scan, const WlSqlRow *row)
{
    WlSqlPath *recent = &scan->context->paths[row->lane % WL_N_RECENT_PATHS];
    const WlIncident *incident = incident_of(scan, row->lane);
    if (recent->incident != incident) {
        if (recent->incident)
            wl_path_clear(&recent->path);
        WlSubject clipped = *incident->subject;
        clipped.start = incident->gist->start;
        clipped.end = incident->gist->end;
        wl_path_init(&recent->path, scan->trace, &clipped);
        recent->incident = incident;
    }
    const GArray *segments = recent->path.segments;
    scan->context->file_changed |= segments->len != incident->gist->n_segments;
    return &g_array_index(segments, WlSegment, MIN(row->index, segments->len - 1));
}

static gboolean read_segment(WlSqlScan *scan, WlSqlRow *row)
{
    const WlSegment *segment = segment_of(scan, row);
    row->start = segment->from;
    row->end = segment->to;
    row->task = segment->owner;
    row->cpu = segment->cpu;
    return TRUE;
}

static WlValue depth(WlSqlScan *scan, const WlSqlRow *row)
{
    return wl_integer_value(segment_of(scan, row)->depth);
}

static WlValue phase(WlSqlScan *scan, const WlSqlRow *row)
{
    static const char *const names[] = {"running", "resting", "asleep", "overdue",
                                        "waking",  "queued",  "unknown"};
    G_STATIC_ASSERT(WL_PHASES_ALL == (1 << G_N_ELEMENTS(names)) - 1);
    return wl_text_value(names[g_bit_storage(segment_of(scan, row)->phase) - 1]);
}

static WlValue occupant_name(WlSqlScan *scan, const WlSqlRow *row)
{
    return wl_name_value(segment_of(scan, row)->occupant);
}

static WlValue occupant_pid(WlSqlScan *scan, const WlSqlRow *row)
{
    return wl_pid_value(segment_of(scan, row)->occupant);
}

static const WlSqlColumn path_columns[] = {
    NUMBER_COLUMN,
    WL_TASK_COLUMNS("name"),
    WL_INTEGER_COLUMN("depth", depth, 0, WL_COLUMN_FEW),
    WL_TEXT_COLUMN("state", phase, 0, WL_COLUMN_FEW),
    WL_TIME_COLUMNS,
    WL_CPU_COLUMN,
    WL_TEXT_COLUMN("occupant", occupant_name, 0, WL_COLUMN_FEW),
    WL_INTEGER_COLUMN("occupant_pid", occupant_pid, 0, WL_COLUMN_FEW),
    WL_TASK_ID_COLUMN,
    {0},
};

const WlSqlTable wl_path_table = {
    .name = "path",
    .description = N_("Each incident’s time in order, through the tasks that it waited for"),
    .columns = path_columns,
    .rows_per_event = 0.01,
    .list = list_incidents,
    .read = read_segment,
};
