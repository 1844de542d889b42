#include "kernel/retries.h"

#include "base/compare.h"
#include "kernel/detours.h"
#include "kernel/timers.h"

/* Between two tries, a thread is awake for at most this part of the time that it slept. */
#define BRIEF 4

typedef struct {
    guint32 first, last;
} Run;

struct WlRetries {
    guint count;
    Run runs[];
};

static gboolean is_timeout(const WlTrace *trace, const WlWake *wake)
{
    return wake && wake->waker_kind == WL_WAKER_INTERRUPT &&
           wl_timer_is_timeout(trace, wake->waker);
}

/* A run lies between two sleeps of another kind; else it may be how the thread rests. */
static void add_runs(GArray *runs, const WlTrace *trace, const WlTask *task)
{
    const WlTime *times = task->states.times;
    Run run = {WL_NO_STEP, WL_NO_STEP}, ended = run;
    gboolean follows_other = FALSE;
    for (const WlWake *wake = task->wakes; wake < WL_END(task->wakes, task->n_wakes); wake++) {
        guint32 step = wake->step - 1;
        if (wake->step == 0 || wl_span_class(task->states.values[step]) != WL_STATE_SLEEPING)
            continue;
        if (!wl_is_on_detour(trace, task, WL_DETOUR_FUTEX, times[step], NULL)) {
            g_array_append_vals(runs, &ended, ended.first != WL_NO_STEP);
            run.first = ended.first = WL_NO_STEP;
            follows_other = TRUE;
            continue;
        }
        if (run.first != WL_NO_STEP &&
            times[step] - times[run.last + 1] > (times[run.last + 1] - times[run.first]) / BRIEF)
            run.first = WL_NO_STEP;
        if (is_timeout(trace, wake)) {
            run = (Run){run.first == WL_NO_STEP && follows_other ? step : run.first, step};
            ended.first = WL_NO_STEP;
        } else if (run.first != WL_NO_STEP) {
            ended = (Run){wake->waker_kind == WL_WAKER_TASK ? run.first : WL_NO_STEP, step};
            run.first = WL_NO_STEP;
        }
        follows_other &= !is_timeout(trace, wake);
    }
}

static gpointer make_retries(const WlTrace *trace, guint id)
{
    g_autoptr(GArray) runs = g_array_new(FALSE, FALSE, sizeof(Run));
    const WlTask *task = wl_trace_task(trace, id);
    gboolean is_ever_released = FALSE;
    for (guint32 i = 1; i < task->n_wakes && !is_ever_released; i++)
        is_ever_released =
            task->wakes[i].waker_kind == WL_WAKER_TASK && is_timeout(trace, &task->wakes[i - 1]);
    if (is_ever_released)
        add_runs(runs, trace, task);
    WlRetries *self = g_malloc(sizeof *self + runs->len * sizeof(Run));
    for (self->count = 0; self->count < runs->len; self->count++)
        self->runs[self->count] = g_array_index(runs, Run, self->count);
    return self;
}

const WlRetries *wl_retries_of(const WlTrace *trace, const WlTask *task)
{
    static const WlDerived derived = {make_retries, g_free};
    return wl_trace_derive(trace, &derived, task->id);
}

static int compare_step(const void *step, const void *run)
{
    return (*(const guint32 *)step > ((const Run *)run)->last) -
           (*(const guint32 *)step < ((const Run *)run)->first);
}

gboolean wl_find_retries(const WlRetries *retries, guint32 step, guint32 *first, guint32 *last)
{
    const Run *run = bsearch(&step, retries->runs, retries->count, sizeof *run, compare_step);
    if (run) {
        *first = run->first;
        *last = run->last;
    }
    return run != NULL;
}

const WlWake *wl_final_wake(const WlTrace *trace, const WlTask *task, guint32 step)
{
    const WlWake *wake = wl_task_wake_of(task, step + 1);
    guint32 first, last;
    return is_timeout(trace, wake) &&
                   wl_find_retries(wl_retries_of(trace, task), step, &first, &last)
               ? wl_task_wake_of(task, last + 1)
               : wake;
}
