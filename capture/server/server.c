#include "server/server.h"

#include "common/language.h"
#include "server/boundary.h"

#include <poll.h>
#include <string.h>
#include <sys/resource.h>

/* Every event of a large kernel, each with a filter, is a tenth of this. */
#define MAX_REQUEST_SIZE (16 << 20)
#define COST_OF_A_MESSAGE 256

static void clear_request(WlRequest *request)
{
    wl_report_finish(&request->report);
    wl_setup_free(request->setup);
    g_array_unref(request->binaries);
    wl_close(&request->output);
    wl_close(&request->scratch);
    wl_close(&request->signals);
}
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(WlRequest, clear_request)

gboolean wl_request_is_cancelled(const WlRequest *request, int timeout_ms)
{
    struct pollfd sources[] = {{request->channel, POLLRDHUP, 0}, {request->signals, POLLIN, 0}};
    return poll(sources, G_N_ELEMENTS(sources), timeout_ms) > 0;
}

WlMessage wl_request_receive(const WlRequest *request)
{
    struct pollfd sources[] = {{request->channel, POLLIN, 0}, {request->signals, POLLIN, 0}};
    if (TEMP_FAILURE_RETRY(poll(sources, G_N_ELEMENTS(sources), -1)) < 0 || sources[1].revents)
        return (WlMessage){.type = WL_MESSAGE_END, .fd = -1};
    return wl_channel_receive(request->channel);
}

static gboolean take_setting(WlRequest *request, const char *text, GError **error)
{
    g_auto(GStrv) parts = g_strsplit(text, "=", 2);
    const WlSetting *setting = parts[0] && parts[1] ? wl_setting_find(parts[0]) : NULL;
    if (!setting || setting->local)
        return wl_fail_usage(error, _("there is no setting \"%s\""), text);
    return wl_setup_set(request->setup, setting->key, parts[1], error);
}

static gboolean take_descriptor(WlRequest *request, WlMessage *message, GError **error)
{
    if (!wl_boundary_check_descriptor(message, error))
        return FALSE;
    if (message->type == WL_MESSAGE_BINARY) {
        WlMessage binary = {message->type, g_strdup(message->text), g_steal_fd(&message->fd)};
        g_array_append_val(request->binaries, binary);
    } else {
        WlFd *fd = message->type == WL_MESSAGE_OUTPUT ? &request->output : &request->scratch;
        wl_close(fd);
        *fd = g_steal_fd(&message->fd);
    }
    return TRUE;
}

/* The client is not trusted to have checked anything. */
static gboolean receive(WlRequest *request, WlMessageType *type, GError **error)
{
    wl_channel_send(request->channel, WL_MESSAGE_HELLO, "", -1);
    for (gsize size = 0; size < MAX_REQUEST_SIZE;) {
        g_auto(WlMessage) message = wl_request_receive(request);
        *type = message.type;
        if (*type == WL_MESSAGE_SETTING) {
            if (!take_setting(request, message.text, error))
                return FALSE;
        } else if (*type == WL_MESSAGE_OUTPUT || *type == WL_MESSAGE_SCRATCH ||
                   *type == WL_MESSAGE_BINARY) {
            if (!take_descriptor(request, &message, error))
                return FALSE;
        } else if (*type == WL_MESSAGE_CHECK ||
                   (*type == WL_MESSAGE_RECORD && request->output >= 0 && request->setup->output)) {
            return wl_setup_validate(request->setup, error);
        } else {
            return wl_fail_run(error,
                               _("no request came; `serve` is for `wakeline record` to call"));
        }
        size += COST_OF_A_MESSAGE + strlen(message.text);
    }
    return wl_fail_run(error, _("the request is too large"));
}

/* Each CPU takes a descriptor, and another for every counter. */
static void raise_file_limit(void)
{
    struct rlimit limit;
    if (getrlimit(RLIMIT_NOFILE, &limit) == 0) {
        limit.rlim_cur = limit.rlim_max;
        setrlimit(RLIMIT_NOFILE, &limit);
    }
}

static gboolean serve(const WlRequest *request, WlMessageType type, GError **error)
{
    const WlSetup *setup = request->setup;
    if (type == WL_MESSAGE_RECORD)
        return (setup->extract ? wl_extract : wl_record)(request, error);
    if (setup->list_events || setup->list_fields || setup->list_functions || setup->list_tracers)
        return wl_list(request, error);
    return (setup->overhead ? wl_measure_overhead : wl_check)(request, error);
}

WlExit wl_server_run(int channel)
{
    g_auto(WlRequest) request = {.setup = wl_setup_new(),
                                 .binaries = g_array_new(FALSE, FALSE, sizeof(WlMessage)),
                                 .channel = channel,
                                 .output = -1,
                                 .scratch = -1,
                                 .signals = wl_stop_signals_open()};
    g_array_set_clear_func(request.binaries, (GDestroyNotify)wl_message_clear);
    raise_file_limit();

    g_autoptr(GError) error = NULL;
    WlMessageType type = WL_MESSAGE_END;
    gboolean is_good =
        wl_boundary_check_streams(channel, &error) && receive(&request, &type, &error);
    wl_language_settle(request.setup);
    request.report = wl_report_new(request.setup->json, wl_setup_report_fd(request.setup),
                                   type != WL_MESSAGE_RECORD);
    is_good = is_good && serve(&request, type, &error);
    return is_good ? WL_EXIT_DONE : wl_report_error(&request.report, error);
}
