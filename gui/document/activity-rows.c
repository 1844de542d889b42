/* The rows that show what a machine was doing, where no delay calls for others. */
#include "arrange.h"
#include "base/compare.h"
#include "kernel/processes.h"
#include "role.h"

#define EVENTS_SAMPLED 20000
#define MOST_THREADS 8
#define MOST_THREADS_OF_PROCESS 3
/* Of the busiest process's weight; any less would be an empty row. */
#define LEAST_SHARE 0.01

typedef struct {
    guint32 task, process; /* A process of one thread is that thread. */
    double own, shared;
} Activity;

/* By task: its run time, or without switches as much for its share of the events. */
static double *find_times(const WlTrace *trace)
{
    double *times = g_new0(double, trace->tasks->len);
    gboolean has_runs = trace->contents & WL_HAS_SWITCH;
    for (guint32 id = 0; has_runs && id < trace->tasks->len; id++)
        times[id] = (double)wl_trace_task(trace, id)->run_time;
    guint32 stride = MIN(trace->n_events / EVENTS_SAMPLED + 1, G_MAXINT32);
    for (guint i = 0; !has_runs && i < trace->streams->len; i++) {
        const WlStream *stream = wl_trace_stream(trace, i);
        for (guint64 at = 0; at < stream->length; at += stride) {
            const WlTask *task = wl_trace_task_at(trace, wl_stream_pid(stream, at), stream->cpu,
                                                  wl_stream_time(stream, at));
            if (task)
                times[task->id] += (double)stride * WL_MICROSECOND;
        }
    }
    return times;
}

/* Someone marked its spans, so it matters however little it ran. */
static double weight_of(const WlTrace *trace, const WlTask *task, double time)
{
    WlRole role = wl_task_role(trace, task);
    guint32 n_spans = task->markers.n_levels ? task->markers.levels[0].length : 0;
    n_spans += task->async_markers.n_levels ? task->async_markers.levels[0].length : 0;
    return role == WL_ROLE_RECORDER
               ? 0
               : (role == WL_ROLE_KERNEL ? time / 4 : time) * (n_spans ? 4 : 1) +
                     (double)n_spans * WL_MICROSECOND;
}

static int compare_activities(gconstpointer a, gconstpointer b)
{
    const Activity *left = a, *right = b;
    if (left->process == right->process)
        return WL_COMPARE(right->own, left->own);
    return left->shared != right->shared ? WL_COMPARE(right->shared, left->shared)
                                         : WL_COMPARE(left->process, right->process);
}

static gpointer rank_tasks(const WlTrace *trace, guint unused)
{
    GArray *all = g_array_new(FALSE, FALSE, sizeof(Activity));
    g_autofree double *times = find_times(trace);
    g_autofree double *shared = g_new0(double, trace->tasks->len);
    for (guint32 id = trace->n_cpus; id < trace->tasks->len; id++) {
        guint32 process = wl_process_of(trace, id);
        Activity activity = {id, process == WL_NO_TASK ? id : process,
                             weight_of(trace, wl_trace_task(trace, id), times[id]), 0};
        shared[activity.process] += activity.own;
        if (activity.own > 0)
            g_array_append_val(all, activity);
    }
    for (guint i = 0; i < all->len; i++)
        g_array_index(all, Activity, i).shared = shared[g_array_index(all, Activity, i).process];
    g_array_sort(all, compare_activities);

    Activity *ranked = (Activity *)all->data;
    guint kept = 0;
    for (guint i = 0; i < all->len && kept < MOST_THREADS; i++)
        if (ranked[i].own >= LEAST_SHARE * ranked[0].own &&
            (kept < MOST_THREADS_OF_PROCESS ||
             ranked[kept - MOST_THREADS_OF_PROCESS].process != ranked[i].process))
            ranked[kept++] = ranked[i];
    return g_array_set_size(all, kept);
}

static const GArray *busiest_of(const WlTrace *trace)
{
    static const WlDerived derived = {rank_tasks, (GDestroyNotify)g_array_unref};
    return wl_trace_derive(trace, &derived, 0);
}

void wl_activity_prepare(const WlTrace *trace)
{
    busiest_of(trace);
}

void wl_scene_add_activity(WlScene *scene)
{
    const GArray *busiest = busiest_of(scene->trace);
    guint kept = scene->rows->len;
    for (guint i = 0; i < busiest->len; i++) {
        const Activity *activity = &g_array_index(busiest, Activity, i);
        if (wl_process_of(scene->trace, activity->task) != WL_NO_TASK &&
            scene->trace->contents & WL_HAS_SWITCH)
            wl_scene_add_row(scene, scene->kinds->process, activity->process);
        /* Rows of kernel calls are for one thread that is being looked into, not for eight. */
        guint first = scene->rows->len;
        wl_scene_add_task(scene, activity->task);
        for (guint n = scene->rows->len; scene->trace->contents & WL_HAS_SWITCH && n-- > first + 1;)
            if (((const WlRow *)scene->rows->pdata[n])->kind->data)
                g_ptr_array_remove_index(scene->rows, n);
    }
    wl_scene_stage_new_rows(scene, kept, -1);
}
