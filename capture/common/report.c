#include "common/report.h"

#include <errno.h>
#include <poll.h>

#define MAX_BACKLOG (16 << 20)
#define SENTENCE_PATIENCE (300 * WL_MILLISECOND)
#define FINAL_PATIENCE WL_SECOND

WlReport wl_report_new(gboolean json, int out, gboolean may_wait)
{
    return (WlReport){json, out,
                      may_wait ? NULL
                               : g_memdup2(&(WlBacklog){g_string_new(NULL), 0}, sizeof(WlBacklog))};
}

/* Removes from `text` what was written. O_NONBLOCK would change the descriptor for the command too,
 * but a pipe that polls as ready takes PIPE_BUF bytes at once. A negative patience has no end. */
static gboolean write_some(int fd, GString *text, WlTime patience)
{
    WlTime deadline = wl_now_ns() + patience;
    gsize done = 0;
    gssize size = 0;
    while (done < text->len && (size >= 0 || errno == EINTR || errno == EAGAIN)) {
        int left_ms = patience < 0 ? -1 : (int)MAX((deadline - wl_now_ns()) / WL_MILLISECOND, 0);
        if (poll(&(struct pollfd){fd, POLLOUT, 0}, 1, left_ms) == 0) {
            size = 0;
            break;
        }
        /* Whole lines where possible, since both halves of the recorder write here. */
        const char *from = text->str + done;
        gsize most = MIN(text->len - done, PIPE_BUF);
        const char *end = memrchr(from, '\n', most);
        size = write(fd, from, end ? (gsize)(end + 1 - from) : most);
        done += MAX(size, 0);
    }
    g_string_erase(text, 0, size < 0 ? -1 : (gssize)done);
    return size >= 0;
}

gboolean wl_report_flush(const WlReport *report, WlTime patience)
{
    return !report->backlog || write_some(report->out, report->backlog->text, patience);
}

static void put(const WlReport *report, GString *line, gboolean may_drop)
{
    g_string_append_c(line, '\n');
    if (!report->backlog)
        write_some(report->out, line, -1);
    else if (may_drop && report->backlog->text->len > MAX_BACKLOG)
        report->backlog->n_dropped++;
    else
        g_string_append_len(report->backlog->text, line->str, (gssize)line->len);
}

WlJson *wl_report_begin(const char *type)
{
    WlJson *object = g_memdup2(&(WlJson){.out = g_string_new(NULL)}, sizeof(WlJson));
    wl_json_begin_object(object, NULL);
    wl_json_text(object, "type", type);
    return object;
}

static void send(const WlReport *report, WlJson *object, const char *prefix, const char *message)
{
    g_autoptr(GString) line = object->out;
    if (message)
        wl_json_text(object, "message", message);
    wl_json_end(object);
    g_free(object);
    if (report->json)
        put(report, line, !message);
    wl_report_flush(report, message ? SENTENCE_PATIENCE : 0);
    if (report->json || !message)
        return;
    wl_append_printable(g_string_assign(line, prefix), message, strlen(message),
                        WL_TEXT_KEEP_LINES);
    write_some(STDERR_FILENO, g_string_append_c(line, '\n'),
               report->backlog ? SENTENCE_PATIENCE : -1);
}

void wl_report_data(const WlReport *report, WlJson *object)
{
    send(report, object, "", NULL);
}

void wl_report_send(const WlReport *report, WlJson *object, const char *format, ...)
{
    va_list args;
    va_start(args, format);
    g_autofree char *message = g_strdup_vprintf(format, args);
    va_end(args);
    send(report, object, "", message);
}

void wl_report_warning(const WlReport *report, const char *format, ...)
{
    va_list args;
    va_start(args, format);
    g_autofree char *message = g_strdup_vprintf(format, args);
    va_end(args);
    send(report, wl_report_begin("warning"), _("wakeline: warning: "), message);
}

WlExit wl_report_error(const WlReport *report, const GError *error)
{
    send(report, wl_report_begin("error"), "wakeline: ", error->message);
    if (error->domain == G_OPTION_ERROR || g_error_matches(error, WL_ERROR, WL_ERROR_INVALID))
        return WL_EXIT_USAGE;
    return WL_EXIT_FAILED;
}

void wl_report_line(const WlReport *report, const char *format, ...)
{
    va_list args;
    va_start(args, format);
    g_autofree char *text = g_strdup_vprintf(format, args);
    va_end(args);
    g_autoptr(GString) line = g_string_new(NULL);
    wl_append_printable(line, text, strlen(text), WL_TEXT_KEEP_LINES);
    put(report, line, TRUE);
}

void wl_report_finish(WlReport *report)
{
    WlBacklog *backlog = report->backlog;
    if (!backlog)
        return;
    wl_report_flush(report, FINAL_PATIENCE);
    for (const char *at = backlog->text->str; (at = strchr(at, '\n')); at++)
        backlog->n_dropped++;
    g_string_truncate(backlog->text, 0);
    if (backlog->n_dropped && !report->json)
        wl_report_warning(
            report,
            ngettext("%jd line was not printed, since the output was not read in time",
                     "%jd lines were not printed, since the output was not read in time",
                     backlog->n_dropped),
            backlog->n_dropped);
    g_string_free(backlog->text, TRUE);
    g_clear_pointer(&report->backlog, g_free);
}
