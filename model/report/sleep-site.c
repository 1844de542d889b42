/* The lock on which a task fell asleep, from its last events before the switch. */
#include <glib/gi18n-lib.h>

#include "events/decoder.h"
#include "report/sleep-site.h"

#define REACH 32

typedef struct {
    WlEventRef ref;
    WlTime time; /* WL_NO_TIME if there is no such event. */
} Sighting;

static void sight(Sighting *sighting, const WlStream *stream, guint32 index)
{
    WlTime time = wl_stream_time(stream, index);
    if (time > sighting->time)
        *sighting = (Sighting){{stream, index}, time};
}

static void look_back(const WlTrace *trace, const WlStream *stream, const WlTask *task, WlRange run,
                      Sighting *call, Sighting *lock)
{
    guint32 end = wl_stream_count_before(stream, run.to + 1, 0);
    for (guint32 index = end; index-- > end - MIN(end, REACH);) {
        if (wl_stream_time(stream, index) < run.from || wl_stream_pid(stream, index) != task->pid)
            continue;
        const char *name = wl_trace_type(trace, stream->types[index])->name;
        if (g_str_has_prefix(name, "sys_enter") || g_str_has_prefix(name, "sys_exit"))
            sight(call, stream, index);
        else if (g_str_has_prefix(name, "contention_"))
            sight(lock, stream, index);
    }
}

static gboolean read_number(const WlEvent *event, const char *field, gint64 *value)
{
    return wl_event_number(event, wl_event_type_find_field(event->type, field), value);
}

static const char *describe(WlWords *words, const WlTask *task, Sighting sighting)
{
    if (sighting.time == WL_NO_TIME)
        return NULL;
    g_autoptr(WlDecoder) decoder = wl_decoder_new(words->trace);
    WlEvent event;
    wl_decoder_read(decoder, sighting.ref, &event);
    const char *name = event.type->name;
    gint64 number;
    if (g_str_equal(name, "contention_begin") && read_number(&event, "lock_addr", &number))
        return wl_phrase(words, _("%s slept on the kernel lock at 0x%llx."),
                         wl_phrase_task(words, task->id), (unsigned long long)number);
    if (g_str_equal(name, "sys_enter_futex") && read_number(&event, "uaddr", &number))
        return wl_phrase(words, _("%s slept on the futex at 0x%llx."),
                         wl_phrase_task(words, task->id), (unsigned long long)number);
    return NULL;
}

const char *wl_phrase_sleep_site(WlWords *words, const WlTask *task, guint32 step)
{
    const WlTrace *trace = words->trace;
    const WlSteps *states = &task->states;
    if (step == WL_NO_STEP || step == 0)
        return NULL;
    WlState state = wl_span_class(states->values[step]);
    if ((state != WL_STATE_SLEEPING && state != WL_STATE_BLOCKED) ||
        wl_span_class(states->values[step - 1]) != WL_STATE_RUNNING)
        return NULL;

    const GPtrArray *streams = trace->cpus[wl_span_payload(states->values[step - 1])].streams;
    Sighting call = {.time = WL_NO_TIME}, lock = call;
    for (guint i = 0; i < streams->len; i++)
        look_back(trace, streams->pdata[i], task,
                  (WlRange){states->times[step - 1], states->times[step]}, &call, &lock);
    const char *site = lock.time > call.time ? describe(words, task, lock) : NULL;
    return site ? site : describe(words, task, call);
}
