#include "readers/common/builder.h"

#include <glib/gi18n-lib.h>

#include "base/error.h"
#include "base/limits.h"
#include "store/outline.h"
#include "trackers/replay.h"

WlBuilder *wl_builder_new(const char *path, WlJob *job)
{
    WlBuilder *builder = g_new0(WlBuilder, 1);
    builder->trace = wl_trace_new(path);
    builder->job = job;
    builder->kept = WL_ALL_TIME;
    g_mutex_init(&builder->lock);
    builder->plans = g_new0(WlFactPlan, WL_MAX_EVENT_TYPES);
    builder->intakes = g_ptr_array_new_with_free_func((GDestroyNotify)wl_intake_free);
    builder->saved_names = g_hash_table_new(NULL, NULL);
    return builder;
}

void wl_builder_free(WlBuilder *builder)
{
    g_hash_table_unref(builder->saved_names);
    g_ptr_array_unref(builder->intakes);
    g_free(builder->plans);
    g_mutex_clear(&builder->lock);
    wl_trace_unref(builder->trace);
    g_free(builder);
}

const WlEventType *wl_builder_add_type(WlBuilder *builder, WlEventType *type)
{
    GPtrArray *types = builder->trace->types;
    g_mutex_lock(&builder->lock);
    if (types->len < WL_MAX_EVENT_TYPES) {
        type->id = types->len;
        builder->plans[type->id] = wl_fact_plan(type, builder->trace->names);
        g_ptr_array_add(types, type);
    } else {
        g_clear_pointer(&type, wl_event_type_free);
    }
    g_mutex_unlock(&builder->lock);
    return type;
}

WlIntake *wl_builder_add_stream(WlBuilder *builder, const char *buffer, guint64 cpu,
                                gpointer reader_data, GError **error)
{
    WlTrace *trace = builder->trace;
    if (cpu >= WL_MAX_CPUS || trace->streams->len == WL_MAX_STREAMS) {
        wl_fail(error, WL_ERROR_LIMIT, _("It has more than %d CPUs or %d per-CPU buffers"),
                WL_MAX_CPUS, WL_MAX_STREAMS);
        return NULL;
    }
    WlName name = wl_names_add(trace->names, buffer, strlen(buffer));
    WlStream *stream =
        wl_stream_new(trace->streams->len, wl_names_get(trace->names, name), (int)cpu);
    stream->source = trace->sources->len - 1;
    stream->reader_data = reader_data;
    g_ptr_array_add(trace->streams, stream);
    trace->n_cpus = MAX(trace->n_cpus, cpu + 1);

    WlIntake *intake = wl_intake_new(stream, builder->plans, trace->names, builder->kept,
                                     builder->job ? builder->job->outline : NULL);
    g_ptr_array_add(builder->intakes, intake);
    return intake;
}

void wl_builder_set_extent(WlBuilder *builder, WlRange extent)
{
    builder->extent = extent;
    WlRange shown = {MAX(extent.from, builder->kept.from), MIN(extent.to, builder->kept.to)};
    if (builder->job)
        wl_outline_set_extent(builder->job->outline, shown, builder->trace->n_cpus);
}

gboolean wl_builder_has_events_of(const WlBuilder *builder, guint type)
{
    for (guint i = 0; i < builder->intakes->len; i++)
        if (wl_fact_log_count(&((const WlIntake *)builder->intakes->pdata[i])->log, type) > 0)
            return TRUE;
    return FALSE;
}

void wl_builder_name_task(WlBuilder *builder, int pid, const char *name, gsize length)
{
    g_hash_table_insert(builder->saved_names, GINT_TO_POINTER(pid),
                        GUINT_TO_POINTER(wl_names_add(builder->trace->names, name, length)));
}

void wl_builder_warn(WlBuilder *builder, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    g_ptr_array_add(builder->trace->warnings, g_strdup_vprintf(format, arguments));
    va_end(arguments);
}

static void tally_stream(WlTrace *trace, const WlIntake *intake)
{
    WlStream *stream = intake->log.stream;
    g_ptr_array_add(trace->cpus[stream->cpu].streams, stream);
    trace->n_gaps += intake->n_losses;
    trace->lost_events += intake->uncounted_losses;
    for (guint i = 0; i < stream->gaps->len; i++)
        trace->lost_events += g_array_index(stream->gaps, WlGap, i).count;
    if (stream->length == 0)
        return;
    wl_stream_set_capacity(stream, stream->length);
    WlTime first = wl_stream_time(stream, 0);
    trace->start = trace->n_events ? MIN(trace->start, first) : first;
    trace->end = MAX(trace->end, wl_stream_time(stream, stream->length - 1));
    trace->n_events += stream->length;
    trace->cpus[stream->cpu].n_events += stream->length;
    for (guint type = 0; type < intake->log.n_types; type++)
        ((WlEventType *)trace->types->pdata[type])->count += wl_fact_log_count(&intake->log, type);
}

static void warn_of_faults(WlBuilder *builder)
{
    const WlTrace *trace = builder->trace;
    guint64 out_of_order = 0, unreadable = 0;
    for (guint i = 0; i < builder->intakes->len; i++) {
        out_of_order += ((const WlIntake *)builder->intakes->pdata[i])->out_of_order;
        unreadable += ((const WlIntake *)builder->intakes->pdata[i])->unreadable;
    }
    if (trace->n_gaps > 0) {
        g_autofree char *count =
            trace->lost_events
                ? g_strdup_printf(_(" (at least %s)"), wl_format_count(trace->lost_events).text)
                : g_strdup("");
        wl_builder_warn(builder,
                        g_dngettext(GETTEXT_PACKAGE,
                                    "The kernel lost events in %u place%s. Waits that overlap it "
                                    "are uncertain and left out of the statistics. A larger "
                                    "buffer avoids this.",
                                    "The kernel lost events in %u places%s. Waits that overlap "
                                    "them are uncertain and left out of the statistics. A larger "
                                    "buffer avoids this.",
                                    trace->n_gaps),
                        trace->n_gaps, count);
    }
    if (out_of_order > 0)
        wl_builder_warn(builder,
                        _("Events stamped earlier than the one before them on their CPU are shown "
                          "at that one’s time. Events: %s."),
                        wl_format_count(out_of_order).text);
    if (unreadable > 0)
        wl_builder_warn(builder,
                        _("Some scheduler, interrupt or timer events are damaged; they are listed, "
                          "but treated as lost. Events: %s."),
                        wl_format_count(unreadable).text);
}

WlTrace *wl_builder_finish(WlBuilder *builder, GError **error)
{
    WlTrace *trace = builder->trace;
    trace->cpus = g_new0(WlCpu, trace->n_cpus);
    for (guint cpu = 0; cpu < trace->n_cpus; cpu++)
        trace->cpus[cpu].streams = g_ptr_array_new();

    g_autofree WlFactLog **logs = g_new(WlFactLog *, builder->intakes->len);
    for (guint i = 0; i < builder->intakes->len; i++) {
        WlIntake *intake = builder->intakes->pdata[i];
        if (intake->too_long) {
            wl_fail(error, WL_ERROR_LIMIT, _("One CPU has more than %u events"),
                    WL_MAX_STREAM_EVENTS);
            return NULL;
        }
        tally_stream(trace, intake);
        logs[i] = &intake->log;
    }
    warn_of_faults(builder);
    if (builder->job && builder->job->outline)
        builder->job->outline->is_read = TRUE;
    if (!wl_job_check(builder->job, error) ||
        !wl_replay(trace, logs, builder->plans, builder->saved_names, builder->job, error))
        return NULL;
    return wl_trace_ref(trace);
}
