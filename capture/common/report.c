#include "common/report.h"

GString *wl_report_begin(const char *type)
{
    GString *object = g_string_new("{");
    wl_json_append_string(object, "type", type);
    return object;
}

static void print_line(FILE *out, const char *prefix, const char *text)
{
    g_autoptr(GString) line = g_string_new(prefix);
    wl_append_printable(line, text, strlen(text), WL_TEXT_KEEP_LINES);
    fprintf(out, "%s\n", line->str);
}

static void send(const WlReport *report, GString *object, const char *prefix, const char *message)
{
    if (report->json) {
        if (*message)
            wl_json_append_string(object, "message", message);
        fprintf(report->out, "%s}\n", object->str);
        fflush(report->out);
    } else if (*message) {
        fflush(report->out);
        print_line(stderr, prefix, message);
    }
    g_string_free(object, TRUE);
}

void wl_report_send(const WlReport *report, GString *object, const char *format, ...)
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
    if (error->domain == G_OPTION_ERROR || g_error_matches(error, WL_CAPTURE_ERROR, WL_EXIT_USAGE))
        return WL_EXIT_USAGE;
    return WL_EXIT_FAILED;
}

void wl_report_line(const WlReport *report, const char *format, ...)
{
    va_list args;
    va_start(args, format);
    g_autofree char *text = g_strdup_vprintf(format, args);
    va_end(args);
    print_line(report->out, "", text);
}
