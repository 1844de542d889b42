/* The task waited for a file to be read or written. */
#include "explain/sleeping.h"
#include "role.h"

#define MOST_SWITCHES 20000
#define MOST_SLEEPS_READ 2000
#define LEAST_HOLD_UPS 4
#define LEAST_BYTES (512 * 1024)

WL_DEFINE_ROLES(issue_roles, "block_rq_issue")
WL_DEFINE_SLEEP_CLAIM(WL_SLEEP_FILE_IO)

/* The task that the kernel held back most often for filling a device's queue. */
static WlShare find_heavy_writer(WlTrial *trial, WlRange range)
{
    const WlTrace *trace = trial->trace;
    g_autoptr(GHashTable) counts = g_hash_table_new(NULL, NULL);
    WlShare share = {0};
    guint n_switches = 0, n_read = 0;
    for (guint cpu = 0; cpu < trace->n_cpus; cpu++) {
        const WlSteps *track = &trace->cpus[cpu].tasks;
        for (guint32 step = wl_steps_find(track, range.from) + 1;
             step < track->length && track->times[step] <= range.to &&
             n_switches++ < MOST_SWITCHES && n_read < MOST_SLEEPS_READ;
             step++) {
            const WlTask *task = wl_cpu_task_in(trace, (int)cpu, step - 1);
            guint32 state = task ? wl_steps_find(&task->states, track->times[step]) : WL_NO_STEP;
            if (state == WL_NO_STEP ||
                wl_span_class(task->states.values[state]) != WL_STATE_BLOCKED ||
                wl_task_role(trace, task) == WL_ROLE_KERNEL)
                continue;
            n_read++;
            if (!wl_sleep_fills_queue(trace, wl_trial_pass(trial), task, state))
                continue;
            int count = GPOINTER_TO_INT(g_hash_table_lookup(counts, task)) + 1;
            g_hash_table_insert(counts, (gpointer)task, GINT_TO_POINTER(count));
            share = count > share.amount ? (WlShare){task, count, share.whole} : share;
            share.whole++;
        }
    }
    return share;
}

static gboolean is_most(WlShare share, gint64 least)
{
    return share.task && share.amount >= least && share.amount > share.whole - share.whole / 3;
}

/* The other writer. What it wrote just before the wait may still fill the queue. */
static const WlTask *blame(WlTrial *trial, const WlExplanation *found)
{
    const WlTrace *trace = trial->trace;
    WlRange range = {found->subject.start - found->reason_time / 4, found->subject.end};
    WlShare share = find_heavy_writer(trial, range);
    if (is_most(share, LEAST_HOLD_UPS))
        return share.task;
    share = wl_main_writer(wl_scan(trace, issue_roles(trace), WL_ANY_CPU, NULL, range),
                           wl_trial_pass(trial), "bytes");
    return is_most(share, LEAST_BYTES) && wl_task_role(trace, share.task) != WL_ROLE_KERNEL
               ? share.task
               : NULL;
}

static const char *tell(WlWords *words, const WlExplanation *found)
{
    WlSleep sleep = wl_main_sleep(found);
    const char *place = wl_phrase_place(words, &sleep);
    const char *length = wl_phrase_reason_time(words, found);
    if (place)
        wl_say(words, _("It waited %s for file I/O, in %s."), length, place);
    else
        wl_say(words, _("It waited %s for file I/O."), length);
    if (found->culprit == WL_NO_TASK)
        return sleep.call ? wl_phrase(words, _("file I/O in %s"),
                                      wl_names_get(words->trace->names, sleep.call))
                          : _("file I/O");
    const char *other = wl_phrase_task(words, found->culprit);
    wl_say(words, _("%s was keeping the disk busy."), other);
    return wl_phrase(words, _("file I/O behind %s"), other);
}

static void advise(WlWords *words, const WlExplanation *found)
{
    WlSleep sleep = wl_main_sleep(found);
    const char *victim = wl_phrase_task(words, found->subject.task);
    if (found->culprit != WL_NO_TASK)
        wl_say(words, _("Limit the writing of %s with io.max, or give %s another disk."),
               wl_phrase_task(words, found->culprit), victim);
    else if (sleep.call)
        wl_say(words, _("Move the call to %s out of %s, into a thread that may wait."),
               wl_names_get(words->trace->names, sleep.call), victim);
    else
        wl_say(words, _("Move the reading and writing out of %s, into a thread that may wait."),
               victim);
}

static void doubt(WlWords *words, const WlExplanation *found)
{
    wl_doubt_sleep(words, found);
    if (found->culprit == WL_NO_TASK)
        wl_say_what_to_record(words, _("To see who else used the disk, record with %s."),
                              "block:block_rq_issue", NULL);
}

const WlJudge wl_file_io_judge = {
    .reason = "file-io",
    .label = N_("File I/O"),
    .cause = WL_CAUSE_BLOCKED,
    .phases = WL_PHASES_OF_SLEEP,
    .names_parts = TRUE,
    .claim = claim,
    .blame = blame,
    .tell = tell,
    .deed = N_("%s keeps the disk busy"),
    .advise = advise,
    .doubt = doubt,
};
