/* load-all FILE...: loads the files as one trace, and prints what the commands do not show. */
#include <stdio.h>

#include "events/decoder.h"
#include "kernel/processes.h"
#include "readers/load.h"

static void print_spans(const WlTrace *trace, const WlTask *task)
{
    const WlSteps *spans = task->markers.n_levels ? &task->markers.levels[0] : NULL;
    for (guint32 i = 0; spans && i + 1 < spans->length; i++)
        if (wl_span_class(spans->values[i]) == WL_SPAN_WHOLE)
            printf("span\t%s\t%s\t%" G_GINT64_FORMAT "\n", task->name,
                   wl_names_get(trace->names, wl_span_payload(spans->values[i])),
                   spans->times[i + 1] - spans->times[i]);
}

static void print_wakes(const WlTrace *trace, const WlTask *task)
{
    for (const WlWake *wake = task->wakes; wake < task->wakes + task->n_wakes; wake++)
        if (wake->waker_kind == WL_WAKER_TASK)
            printf("wake\t%" G_GINT64_FORMAT "\t%d\t%d\n", task->states.times[wake->step],
                   task->pid, wl_trace_task(trace, wake->waker)->pid);
}

static void print_process(const WlTrace *trace, const WlTask *task)
{
    guint32 process = wl_process_of(trace, task->id);
    if (process != WL_NO_TASK)
        printf("thread\t%d\t%d\n", task->pid, wl_trace_task(trace, process)->pid);
}

int main(int argc, char **argv)
{
    g_autoptr(GError) error = NULL;
    g_autoptr(WlTrace) trace =
        argc > 1 ? wl_trace_load_all((const char *const *)argv + 1, NULL, &error) : NULL;
    if (!trace) {
        printf("error\t%s\n", error ? error->message : "Usage: load-all FILE...");
        return 0;
    }
    for (guint i = 0; i < trace->warnings->len; i++)
        printf("warning\t%s\n", (const char *)trace->warnings->pdata[i]);
    g_autoptr(WlDecoder) decoder = wl_decoder_new(trace);
    g_autoptr(WlCursor) cursor = wl_cursor_new_in(trace, NULL, 0);
    for (WlEventRef ref; wl_cursor_next(cursor, &ref);) {
        WlEvent event;
        wl_decoder_read(decoder, ref, &event);
        printf("event\t%" G_GINT64_FORMAT "\t%s\t%s\n", event.time, ref.stream->buffer,
               wl_decoder_text(decoder, &event));
    }
    for (guint id = 0; id < trace->tasks->len; id++) {
        print_spans(trace, wl_trace_task(trace, id));
        print_wakes(trace, wl_trace_task(trace, id));
        print_process(trace, wl_trace_task(trace, id));
    }
    return 0;
}
