/* A signal or a debugger had stopped the task. */
#include "explain/sleeping.h"
#include "kernel/processes.h"
#include "kernel/scan.h"
#include "role.h"

#define FIRST_STOP_SIGNAL 19
#define LAST_STOP_SIGNAL 22

WL_DEFINE_ROLES(signal_roles, "signal_generate")

static gboolean claim(WlTrial *trial, const WlSegment *segment, WlPart *piece)
{
    return wl_hop_state(wl_path_hop_above(trial->path, segment, 0)) == WL_STATE_STOPPED &&
           wl_claim_sleep(trial, segment, piece, WL_SLEEP_STOPPED);
}

static gboolean stops(WlTrial *trial, const WlSighting *signal, const WlTask *task)
{
    const WlTrace *trace = trial->trace;
    WlDecoder *decoder = wl_pass_decoder(wl_trial_pass(trial));
    gint64 number = wl_read_number(decoder, signal->ref, "sig", 0);
    gint64 pid = wl_read_number(decoder, signal->ref, "pid", -1);
    const WlTask *target = wl_trace_task_at(trace, (int)pid, 0, signal->time);
    guint32 process = wl_process_of(trace, task->id);
    return number >= FIRST_STOP_SIGNAL && number <= LAST_STOP_SIGNAL && target &&
           (target == task ||
            (process != WL_NO_TASK && wl_process_of(trace, target->id) == process));
}

/* The sender of the signal; or else of the one that let it go on, who is usually the same. */
static const WlTask *blame(WlTrial *trial, const WlExplanation *found)
{
    const WlTrace *trace = trial->trace;
    const WlHop *hop = wl_main_hop(found);
    WlTime stopped = hop->task->states.times[hop->step];
    WlScan scan = wl_scan(trace, signal_roles(trace), WL_ANY_CPU, NULL,
                          (WlRange){stopped - WL_SECOND, stopped});
    WlSighting signal;
    const WlTask *sender = wl_awaited_task(trace, hop->task, hop->step);
    for (guint i = 0; i < 64 && wl_scan_last(scan, &signal); i++) {
        if (stops(trial, &signal, hop->task)) {
            sender =
                wl_is_in_interrupt(trace, &signal) ? NULL : wl_task_of_sighting(trace, &signal);
            break;
        }
        scan.range.to = signal.time - 1;
    }
    return sender && wl_task_role(trace, sender) != WL_ROLE_KERNEL ? sender : NULL;
}

static const char *tell(WlWords *words, const WlExplanation *found)
{
    const char *length = wl_phrase_reason_time(words, found);
    if (found->culprit == WL_NO_TASK) {
        wl_say(words, _("A signal or a debugger kept it stopped for %s."), length);
        return _("stopped");
    }
    const char *sender = wl_phrase_task(words, found->culprit);
    wl_say(words, _("%s kept it stopped for %s, by a signal or as a debugger."), sender, length);
    return wl_phrase(words, _("stopped by %s"), sender);
}

static void advise(WlWords *words, const WlExplanation *found)
{
    if (found->culprit != WL_NO_TASK)
        wl_say(words, _("Keep %s from stopping the process of %s."),
               wl_phrase_task(words, found->culprit), wl_phrase_task(words, found->subject.task));
}

static void doubt(WlWords *words, const WlExplanation *found)
{
    wl_say_what_to_record(words, _("To be sure who sent the signal, record with %s."),
                          "signal:signal_generate", NULL);
}

const WlJudge wl_stopped_judge = {
    .reason = "stopped",
    .label = N_("Stopped"),
    .cause = WL_CAUSE_BLOCKED,
    .phases = WL_PHASES_ALL & ~WL_PHASE_RESTING,
    .names_parts = TRUE,
    .claim = claim,
    .blame = blame,
    .tell = tell,
    .deed = N_("%s sends the signal that stops it"),
    .advise = advise,
    .doubt = doubt,
};
