#include "readers/part.h"

#include <glib/gi18n-lib.h>

/* Even text takes more memory than this share of its size. */
#define MOST_BYTES_PER_MEMORY 16
/* Shows the states and timers that reach into the part, and the ends of waits that leave it. */
#define MARGIN WL_SECOND

gboolean wl_part_is_needed(const WlFile *file, const WlJob *job)
{
    return file && file->size / MOST_BYTES_PER_MEMORY > job->budget->available;
}

void wl_part_choose(WlBuilder *builder, WlRange part)
{
    builder->kept =
        (WlRange){MAX(part.from - MARGIN, WL_NO_TIME), MIN(part.to + MARGIN, WL_TIME_MAX)};
}

void wl_part_describe(WlBuilder *builder, WlRange part)
{
    WlTrace *trace = builder->trace;
    gboolean has_earlier = FALSE;
    for (guint i = 0; i < builder->intakes->len; i++) {
        has_earlier |= ((const WlIntake *)builder->intakes->pdata[i])->skipped_early;
        trace->continues |= wl_intake_is_done(builder->intakes->pdata[i]);
    }
    if (!has_earlier && !trace->continues)
        return;
    trace->part = part;
    if (trace->n_events == 0 && builder->extent.to > 0)
        wl_builder_warn(builder,
                        _("There are no events in this part: the file runs from %s to %s s."),
                        wl_format_seconds(builder->extent.from, 3).text,
                        wl_format_seconds(builder->extent.to, 3).text);
    else if (trace->n_events == 0)
        wl_builder_warn(builder, _("There are no events in this part of the file."));
    else
        wl_builder_warn(builder,
                        _("Only the part from %s to %s s was read, since the file is too large for "
                          "memory. What began before it or ends after it is unknown."),
                        wl_format_seconds(trace->start, 3).text,
                        wl_format_seconds(trace->end, 3).text);
}

static char *describe_extent(const WlBuilder *builder)
{
    if (builder->extent.to > 0)
        return g_strdup_printf(_("It runs from %s to %s s."),
                               wl_format_seconds(builder->extent.from, 3).text,
                               wl_format_seconds(builder->extent.to, 3).text);
    WlTime start = wl_streams_extent(builder->trace->streams).from;
    if (start == WL_TIME_MAX)
        return NULL;
    return g_strdup_printf(_("Its first events are at %s s."), wl_format_seconds(start, 3).text);
}

void wl_part_suggest(const WlBuilder *builder, GError **error)
{
    if (!error || !*error)
        return;
    g_autofree char *extent = describe_extent(builder);
    g_autofree char *cause = (*error)->message;
    g_autofree char *advice = g_strdup_printf(
        _("%s. Open a shorter part with --from and --to, or save one with “wakeline cut”."), cause);
    (*error)->message = g_strjoin(" ", advice, extent, NULL);
}
