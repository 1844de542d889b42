#include "kernel/timers.h"

#define TIMER_SOFTIRQ 1
#define HRTIMER_SOFTIRQ 8
#define TIMEOUT_FUNCTION "hrtimer_wakeup"
/* A task may be preempted a few times on its way to sleep. */
#define RUNS_BEFORE_SLEEP 4
#define MOST_HANDLERS 4096
/* Timers of other clocks are further from their time than this. */
#define SAME_CLOCK (60 * WL_SECOND)

WL_DEFINE_ROLES(start_roles, "hrtimer_start")

const char *wl_timer_function(const WlTrace *trace, guint32 interrupt)
{
    const WlInterrupt *source = wl_trace_interrupt(trace, interrupt);
    if (source->level != WL_INTERRUPT_TIMER)
        return "";
    const WlSymbol *symbol =
        source->address ? wl_symbols_find(trace->symbols, source->address) : NULL;
    return symbol ? symbol->name : wl_names_get(trace->names, source->name);
}

gboolean wl_interrupt_is_timer(const WlTrace *trace, guint32 interrupt)
{
    const WlInterrupt *source = wl_trace_interrupt(trace, interrupt);
    if (source->level == WL_INTERRUPT_SOFT)
        return source->number == TIMER_SOFTIRQ || source->number == HRTIMER_SOFTIRQ;
    return source->level == WL_INTERRUPT_TIMER ||
           g_str_has_suffix(wl_names_get(trace->names, source->name), "_timer");
}

gboolean wl_timer_is_timeout(const WlTrace *trace, guint32 interrupt)
{
    return g_str_has_prefix(wl_timer_function(trace, interrupt), TIMEOUT_FUNCTION);
}

static WlTime last_fired_on(const WlTrace *trace, guint cpu, const char *function, WlRange range)
{
    const WlSteps *track = &trace->cpus[cpu].interrupts[WL_INTERRUPT_TIMER];
    guint32 last = wl_steps_find(track, range.to), other = G_MAXUINT32;
    for (guint32 step = last;
         step != WL_NO_STEP && track->times[step] >= range.from && last - step < MOST_HANDLERS;
         step--) {
        guint32 id = wl_span_payload(track->values[step]);
        if (wl_span_class(track->values[step]) != WL_INTERRUPT_ENTERED || id == other)
            continue;
        if (g_str_has_prefix(wl_timer_function(trace, id), function))
            return track->times[step];
        other = id;
    }
    return WL_NO_TIME;
}

WlTime wl_timer_last_fired(const WlTrace *trace, const char *function, WlRange range)
{
    WlTime last = WL_NO_TIME;
    for (guint cpu = 0; cpu < trace->n_cpus; cpu++) {
        WlTime fired = last_fired_on(trace, cpu, function, range);
        last = MAX(last, fired);
        range.from = MAX(range.from, last);
    }
    return last;
}

/* Appends the WlSightings of the timers that the task itself set in the run before `step`. */
static void add_starts(const WlTrace *trace, const WlTask *task, guint32 step, GArray *starts)
{
    WlScan scan = wl_scan_run_before(trace, start_roles(trace), task, step);
    for (WlSighting start; wl_scan_next(&scan, &start);)
        if (!wl_is_in_interrupt(trace, &start))
            g_array_append_val(starts, start);
}

static GArray *starts_before_sleep(const WlTrace *trace, const WlTask *task, guint32 step)
{
    GArray *starts = g_array_new(FALSE, FALSE, sizeof(WlSighting));
    for (guint runs = 0; runs < RUNS_BEFORE_SLEEP && starts->len == 0; runs++, step -= 2) {
        add_starts(trace, task, step, starts);
        if (step < 2 || wl_span_class(task->states.values[step - 2]) != WL_STATE_PREEMPTED)
            break;
    }
    return starts;
}

gboolean wl_sleep_may_be_timed(const WlTrace *trace, const WlTask *task, guint32 step)
{
    if (!(trace->contents & WL_HAS_TIMER_START) || trace->interrupts_filtered || step == 0 ||
        wl_task_is_in_doubt(trace, task, task->states.times[step - 1], task->states.times[step]))
        return TRUE;
    g_autoptr(GArray) starts = starts_before_sleep(trace, task, step);
    return starts->len > 0;
}

static gboolean is_timeout(const WlTrace *trace, const WlEvent *event)
{
    const WlField *field = wl_event_type_find_field(event->type, "function");
    gsize size;
    gint64 address;
    const guint8 *text = wl_event_bytes(event, field, &size);
    if (text && wl_field_is_text(field))
        return g_strstr_len((const char *)text, (gssize)size, TIMEOUT_FUNCTION) != NULL;
    const WlSymbol *symbol =
        wl_event_number(event, field, &address) ? wl_symbols_find(trace->symbols, address) : NULL;
    return symbol && g_str_has_prefix(symbol->name, TIMEOUT_FUNCTION);
}

/* Its `due` is on the timer's own clock. */
static gboolean read_timeout(const WlTrace *trace, WlDecoder *decoder, const WlSighting *start,
                             WlTimeout *timeout)
{
    WlEvent event;
    wl_decoder_read(decoder, start->ref, &event);
    if (!is_timeout(trace, &event))
        return FALSE;
    gint64 due = wl_read_number(decoder, start->ref, "softexpires", -1);
    gint64 latest = wl_read_number(decoder, start->ref, "expires", -1);
    if (due < 0 || latest < due || latest > WL_TIME_MAX)
        return FALSE;
    *timeout = (WlTimeout){start->time, due, latest - due};
    return TRUE;
}

static gboolean read_last_timeout(const WlTrace *trace, WlDecoder *decoder, const WlTask *task,
                                  const WlWake *wake, WlTimeout *timeout)
{
    if (wake->due == WL_NO_TIME || wake->step == 0)
        return FALSE;
    g_autoptr(GArray) starts = starts_before_sleep(trace, task, wake->step - !wake->raced);
    for (guint i = starts->len; i-- > 0;)
        if (read_timeout(trace, decoder, &g_array_index(starts, WlSighting, i), timeout))
            return TRUE;
    return FALSE;
}

gboolean wl_timeout_of_wake(const WlTrace *trace, WlDecoder *decoder, const WlTask *task,
                            const WlWake *wake, WlTimeout *timeout)
{
    gboolean found = read_last_timeout(trace, decoder, task, wake, timeout);
    timeout->due = wake->due;
    return found;
}

/* The end of the task's time awake from `time`, or else `limit`. */
static WlTime awake_until(const WlTask *task, WlTime time, WlTime limit)
{
    const WlSteps *states = &task->states;
    for (guint32 step = wl_steps_find(states, time) + 1;
         step < states->length && states->times[step] < limit; step++)
        if (wl_span_class(states->values[step]) != WL_STATE_RUNNING &&
            wl_span_class(states->values[step]) != WL_STATE_PREEMPTED)
            return WL_NO_TIME;
    return limit;
}

void wl_missed_timeouts(const WlTrace *trace, WlDecoder **decoder, const WlTask *task,
                        guint32 first_step, guint32 end_step, const WlWake *wake, GArray *timeouts)
{
    g_autoptr(GArray) starts = g_array_new(FALSE, FALSE, sizeof(WlSighting));
    for (guint32 step = first_step + 1; step <= end_step; step++)
        add_starts(trace, task, step, starts);
    WlTimeout known, timeout;
    if (starts->len < 2)
        return;
    *decoder = *decoder ? *decoder : wl_decoder_new(trace);
    if (!read_last_timeout(trace, *decoder, task, wake, &known))
        return;
    for (guint i = 0; i + 1 < starts->len; i++) {
        const WlSighting *start = &g_array_index(starts, WlSighting, i);
        if (!read_timeout(trace, *decoder, start, &timeout) ||
            ABS(timeout.due - known.due) > SAME_CLOCK + ABS(wake->due - start->time))
            continue;
        timeout.due += wake->due - known.due;
        if (timeout.due <= timeout.set ||
            timeout.due <= awake_until(task, timeout.set, start[1].time))
            g_array_append_val(timeouts, timeout);
    }
}
