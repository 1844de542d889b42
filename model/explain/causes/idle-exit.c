/* The CPU stayed idle, though it had a task to run or a timer due. */
#include "explain/interrupted.h"
#include "explain/passed-over.h"
#include "explain/sleeping.h"
#include "kernel/power.h"

static gboolean claim(WlTrial *trial, const WlSegment *segment, WlPart *piece)
{
    if (!segment->occupant || !segment->occupant->is_idle || segment->moves_unseen)
        return FALSE;
    /* A CPU that turned idle well into the wait did not have the task on its queue. */
    if (segment->phase == WL_PHASE_QUEUED && segment->queued == WL_TIME_MAX &&
        segment->from - wl_path_hop(trial->path, segment->hop)->from > WL_LONGEST_WAKING)
        return FALSE;
    piece->inferred = segment->to - segment->from >= WL_SUSPICIOUS;
    /* It may as well have been in an interrupt that the filter hid. */
    if (piece->inferred && trial->trace->interrupts_filtered)
        return FALSE;
    if (segment->phase != WL_PHASE_WAKING)
        return TRUE;
    piece->kind = WL_PART_IDLE_EXIT;
    return wl_task_wake_of(segment->owner, wl_path_hop(trial->path, segment->hop)->step)->remote;
}

typedef struct {
    int number;       /* In cpuidle; -1 if not known. */
    const char *name; /* Or NULL. */
    WlTime exit_time; /* As the driver states it; -1 if not known. */
} IdleState;

static IdleState find_state(WlWords *words, const WlPart *main)
{
    const WlTrace *trace = words->trace;
    int number = wl_idle_state_at(trace, main->cpu, main->start);
    if (number < 0)
        return (IdleState){-1, NULL, -1};
    const char *name = wl_settings_get_of(trace->settings, WL_ABOUT_CPU, main->cpu,
                                          wl_phrase(words, "idle%d_name", number));
    const char *time = wl_settings_get_of(trace->settings, WL_ABOUT_CPU, main->cpu,
                                          wl_phrase(words, "idle%d_exit_ns", number));
    return (IdleState){number, name, wl_settings_number(time, -1)};
}

/* With no idle driver the kernel reports state 1, which has nothing to turn off. */
static gboolean state_explains(const IdleState *state, const WlPart *main)
{
    WlTime length = main->end - main->start;
    return state->exit_time >= 0 ? state->exit_time >= length / 4
                                 : state->number > 1 && length < 10 * WL_SUSPICIOUS;
}

static const char *tell(WlWords *words, const WlExplanation *found)
{
    IdleState state = find_state(words, &found->main);
    wl_say_chain(words, found);
    wl_say(words,
           found->main.kind == WL_PART_TIMER
               ? _("The timer was overdue on %s for %s, with nothing else running.")
               : _("On %s, leaving idle took %s."),
           wl_phrase_cpus(words, &found->main), wl_phrase_time(words, found->main.length));
    if (state.name && state.exit_time >= 0)
        wl_say(words, _("It was in the idle state %s, which should take up to %s to leave."),
               state.name, wl_phrase_time(words, state.exit_time));
    return _("CPU slow to leave idle");
}

static void advise(WlWords *words, const WlExplanation *found)
{
    IdleState state = find_state(words, &found->main);
    if (state_explains(&state, &found->main))
        wl_say(words,
               _("Write 1 to /sys/devices/system/cpu/cpu%d/cpuidle/state%d/disable, or hold "
                 "/dev/cpu_dma_latency at 0."),
               found->main.cpu, state.number);
}

static void doubt(WlWords *words, const WlExplanation *found)
{
    IdleState state = find_state(words, &found->main);
    if (!found->inferred || state_explains(&state, &found->main))
        return;
    wl_say(words,
           state.number < 0
               ? _("Likely reasons: a deep idle state, firmware, or a hypervisor that was slow to "
                   "run the CPU. The hwlat tracer shows the last two.")
               : _("That is long for its idle state. Likely reasons: firmware, or a hypervisor "
                   "that was slow to run the CPU. The hwlat tracer shows both."));
    wl_say_what_to_record(words, _("To see the state, record with %s."), "power:cpu_idle", NULL);
}

const WlJudge wl_idle_exit_judge = {
    .reason = "idle-exit",
    .label = N_("Leaving idle"),
    .cause = WL_CAUSE_IDLE_EXIT,
    .phases = WL_PHASES_LATE,
    .claim = claim,
    .tell = tell,
    .advise = advise,
    .doubt = doubt,
};
