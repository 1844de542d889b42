#include "report/excerpt/excerpt.h"

#include <fcntl.h>
#include <glib/gi18n-lib.h>
#include <unistd.h>

#include "base/error.h"
#include "base/text.h"
#include "report/excerpt/event-lines.h"

gboolean wl_excerpt_fail_changed(GError **error)
{
    return wl_fail(error, WL_ERROR_DAMAGED, _("The trace’s file has changed since it was opened"));
}

#define CACHED_OUTPUT (32 << 20)

gboolean wl_excerpt_flush(int fd, GString *text, gsize least, WlJob *job, GError **error)
{
    if (text->len < least)
        return TRUE;
    if (!wl_write_all(fd, text->str, text->len, error))
        return FALSE;
    /* Gigabytes of text would push the trace out of the page cache, and leave all the writing to
     * the end. */
    off_t end = lseek(fd, 0, SEEK_CUR);
    if (end > 0 && end % CACHED_OUTPUT < (off_t)text->len)
        posix_fadvise(fd, 0, end, POSIX_FADV_DONTNEED);
    g_string_truncate(text, 0);
    return wl_job_check(job, error);
}

guint64 wl_excerpt_count(const WlExcerpt *excerpt)
{
    if (excerpt->listing)
        return wl_listing_count(excerpt->listing);
    return wl_order_count_before(excerpt->trace, excerpt->range.to + 1) -
           wl_order_count_before(excerpt->trace, excerpt->range.from);
}

static char *line_prefix(const WlListing *listing, guint source, gboolean is_csv)
{
    if (listing->n_parts == 1)
        return g_strdup("");
    g_autofree char *file = g_path_get_basename(listing->parts[source].trace->path);
    g_autofree char *name = wl_printable(file);
    if (!is_csv)
        return g_strconcat(name, ": ", NULL);
    GString *cell = g_string_new(NULL);
    wl_append_csv_cell(cell, name);
    return g_string_free(g_string_append_c(cell, ','), FALSE);
}

gboolean wl_excerpt_list(const WlListing *listing, guint64 first, guint64 count, const char *format,
                         GString *out, int fd, WlJob *job, GError **error)
{
    const WlLineFormat *writer = wl_line_format_find(format);
    g_autoptr(GPtrArray) decoders = g_ptr_array_new_with_free_func((GDestroyNotify)wl_decoder_free);
    g_autoptr(GPtrArray) prefixes = g_ptr_array_new_with_free_func(g_free);
    for (guint i = 0; i < listing->n_parts; i++) {
        g_ptr_array_add(decoders, wl_decoder_new(listing->parts[i].trace));
        g_ptr_array_add(prefixes, line_prefix(listing, i, g_str_equal(format, "csv")));
    }
    g_autoptr(WlListingCursor) cursor = wl_listing_cursor_new(listing, first);
    wl_job_begin_stage(job, 1, count);
    for (WlListed event; count > 0 && wl_listing_cursor_next(cursor, &event); count--) {
        const WlListingPart *part = &listing->parts[event.source];
        WlEventLine line;
        if (!wl_event_line_read(&line, part->trace, decoders->pdata[event.source], event.ref))
            return wl_excerpt_fail_changed(error);
        line.event.time += part->offset;
        writer->append(g_string_append(out, prefixes->pdata[event.source]), &line);
        if (count % WL_EVENTS_PER_REPORT == 0)
            wl_job_advance(job, WL_EVENTS_PER_REPORT);
        if (fd >= 0 && !wl_excerpt_flush(fd, out, WL_FLUSH_SIZE, job, error))
            return FALSE;
    }
    return TRUE;
}

gboolean wl_excerpt_write_csv(const WlExcerpt *excerpt, int fd, WlJob *job, GError **error)
{
    const WlListing *listing = excerpt->listing;
    g_autoptr(GString) out = g_string_new(listing->n_parts > 1 ? "trace," : "");
    g_string_append(out, wl_line_format_find("csv")->header);
    return wl_excerpt_list(listing, 0, wl_listing_count(listing), "csv", out, fd, job, error) &&
           wl_excerpt_flush(fd, out, 0, job, error);
}

const char *wl_excerpt_task_name(const WlExcerpt *excerpt, const WlTask *task, WlTime time)
{
    if (!task || (task->names.length > 0 && task->names.times[0] > excerpt->range.to))
        return NULL;
    return wl_trace_task_name_at(excerpt->trace, task, time);
}

typedef struct {
    const WlExcerpt *excerpt;
    WlExcerptWriter writer;
    WlJob *job;
} Saving;

static gboolean write_excerpt(int fd, gpointer data, GError **error)
{
    const Saving *saving = data;
    return saving->writer(saving->excerpt, fd, saving->job, error) &&
           wl_job_check(saving->job, error);
}

gboolean wl_excerpt_save(const WlExcerpt *excerpt, WlExcerptWriter writer, const char *path,
                         WlReplace replace, WlJob *job, GError **error)
{
    const char *signature = writer == wl_excerpt_write_dat      ? "\x17\x08\x44tracing"
                            : writer == wl_excerpt_write_chrome ? "\"traceEvents\""
                                                                : "time_ns,cpu,";
    return wl_output_write((WlDestination){path, replace, signature}, write_excerpt,
                           &(Saving){excerpt, writer, job}, error);
}
