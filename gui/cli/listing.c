#include "listing.h"

#include <stdio.h>

#define ROWS_PER_BATCH 8192
/* Each thread keeps a cache of the file, and one writer cannot take the text of more. */
#define MOST_THREADS 16

/* Each thread takes the next batch of rows, and prints it when the one before is out. */
typedef struct {
    const WlRequest *request;
    const WlEventSet *set;
    const WlLineFormat *format;
    WlJob *job;
    guint64 end_row;
    _Atomic guint64 next_row;
    atomic_bool file_changed, write_failed;

    GMutex lock;
    GCond turn;
    guint64 printed_row;
    gboolean has_printed;
} Listing;

static gboolean is_wanted(const WlRequest *request, WlEventRef ref)
{
    if (!wl_request_wants_cpu(request, ref.stream->cpu))
        return FALSE;
    if (request->tasks->len == 0)
        return TRUE;
    WlTime time = wl_stream_time(ref.stream, ref.index);
    const WlTask *task = wl_trace_task_at(request->trace, wl_stream_pid(ref.stream, ref.index),
                                          ref.stream->cpu, time);
    return task && wl_selection_covers(request->selection, task->id, time);
}

/* Every line has the separator before it. */
static void format_batch(Listing *self, WlDecoder *decoder, guint64 row, guint count, GString *out)
{
    const WlTrace *trace = self->request->trace;
    g_autoptr(WlCursor) cursor = wl_cursor_new_in(trace, self->set, row);
    for (WlEventRef ref; count > 0 && wl_cursor_next(cursor, &ref); count--) {
        if (!is_wanted(self->request, ref))
            continue;
        WlEventLine line;
        if (!wl_event_line_read(&line, trace, decoder, ref))
            self->file_changed = TRUE;
        self->format->append(g_string_append(out, self->format->separator), &line);
    }
}

static void print_batch(Listing *self, guint64 row, guint count, const GString *text)
{
    g_mutex_lock(&self->lock);
    while (self->printed_row != row)
        g_cond_wait(&self->turn, &self->lock);
    gsize skipped = self->has_printed ? 0 : MIN(strlen(self->format->separator), text->len);
    if (fwrite(text->str + skipped, 1, text->len - skipped, stdout) != text->len - skipped)
        self->write_failed = TRUE; /* main() reports it. */
    self->has_printed |= text->len > 0;
    self->printed_row += count;
    g_cond_broadcast(&self->turn);
    g_mutex_unlock(&self->lock);
}

static void list_batches(guint thread, gpointer data)
{
    Listing *self = data;
    g_autoptr(WlDecoder) decoder = wl_decoder_new(self->request->trace);
    g_autoptr(GString) text = g_string_new(NULL);
    while (!self->write_failed) {
        guint64 row = atomic_fetch_add(&self->next_row, ROWS_PER_BATCH);
        if (row >= self->end_row)
            return;
        guint count = MIN(self->end_row - row, ROWS_PER_BATCH);
        format_batch(self, decoder, row, count, g_string_truncate(text, 0));
        print_batch(self, row, count, text);
        wl_job_advance(self->job, count);
    }
}

gboolean wl_list_events(const WlRequest *request, const WlEventSet *set, const WlLineFormat *format,
                        WlJob *job)
{
    guint64 first = wl_order_count_before_in(request->trace, set, request->range.from);
    guint64 end = wl_order_count_before_in(request->trace, set, request->range.to + 1);
    Listing listing = {request, set, format, job, end, first, .printed_row = first};
    g_mutex_init(&listing.lock);
    g_cond_init(&listing.turn);
    wl_job_begin_stage(job, 1, end - first);
    fputs(format->header, stdout);
    wl_parallel_for(MIN((end - first) / ROWS_PER_BATCH + 1, MOST_THREADS), list_batches, &listing);
    fputs(format->footer, stdout);
    g_cond_clear(&listing.turn);
    g_mutex_clear(&listing.lock);
    return !listing.file_changed;
}
