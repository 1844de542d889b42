#include "hit.h"

#include <glib/gi18n-lib.h>

#include "row-data.h"

#define REACH 3.0

void wl_hit_clear(WlHit *hit)
{
    g_free(hit->title);
    g_free(hit->text);
    *hit = (WlHit)WL_HIT_INIT;
}

void wl_hit_add_line(WlHit *hit, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    g_autofree char *line = g_strdup_vprintf(format, arguments);
    va_end(arguments);
    g_autofree char *before = hit->text;
    hit->text = before ? g_strjoin("\n", before, line, NULL) : g_steal_pointer(&line);
}

void wl_hit_set_span(WlHit *hit, const WlTrace *trace, WlRange span)
{
    hit->span = (WlRange){span.from, MAX(MIN(span.to, trace->end), span.from)};
    WlLabel start = wl_time_label(trace, span.from);
    WlLabel length = wl_duration_label(trace, wl_range_length(hit->span), 4);
    if (trace->timeless)
        wl_hit_add_line(hit, _("From %s"), start.text);
    else if (span.to > trace->end || span.from == trace->start)
        wl_hit_add_line(hit, _("At least %s, from %s"), length.text, start.text);
    else
        wl_hit_add_line(hit, _("%s, from %s"), length.text, start.text);
}

void wl_hit_set_task(WlHit *hit, const WlTask *task, WlTime time)
{
    g_autofree char *title = wl_task_title(task);
    WlLabel priority = wl_format_priority(wl_task_priority_at(task, time));
    hit->task = task->id;
    g_free(hit->title);
    hit->title = g_strjoin(" · ", title, *priority.text ? priority.text : NULL, NULL);
}

static void add_waker(WlHit *hit, const WlTrace *trace, const WlTask *task, const WlWait *wait)
{
    const WlWake *wake = wl_task_wake_of(task, wait->step);
    g_autofree char *name = NULL;
    if (!wake) {
        const WlSteps *tasks = &trace->cpus[wl_span_payload(task->states.values[wait->step])].tasks;
        guint32 value = wl_steps_at(tasks, wait->start, WL_CPU_UNKNOWN);
        if (wl_span_class(value) == WL_CPU_BUSY) {
            name = wl_task_title(wl_trace_task(trace, wl_span_payload(value)));
            wl_hit_add_line(hit, _("Preempted by %s"), name);
        }
    } else if (wake->waker_kind == WL_WAKER_TASK) {
        name = wl_task_title(wl_trace_task(trace, wake->waker));
        wl_hit_add_line(hit, _("Woken by %s"), name);
    } else if (wake->waker_kind == WL_WAKER_INTERRUPT) {
        name = wl_trace_interrupt_name(trace, wake->waker);
        wl_hit_add_line(hit,
                        wl_trace_interrupt(trace, wake->waker)->level == WL_INTERRUPT_TIMER
                            ? _("Woken by a timer: %s")
                            : _("Woken by an interrupt: %s"),
                        name);
    }
}

void wl_hit_set_wait(WlHit *hit, const WlTrace *trace, const WlWait *wait, WlLatencyKind kind)
{
    const WlTask *task = wl_trace_task(trace, wait->task);
    wl_hit_set_task(hit, task, wait->end);
    hit->span = (WlRange){wait->start, wait->end};
    gboolean is_cycle = kind == WL_LATENCY_CYCLE;
    if (wait->uncertain) {
        wl_hit_add_line(
            hit, is_cycle
                     ? _("Uncertain: events are missing during this cycle, so it may have ended.")
                     : _("Uncertain: events are missing during this wait, so it may have run."));
        if (wait->certain_end > wait->start)
            wl_hit_add_line(hit, is_cycle ? _("It took at least %s.") : _("It waited at least %s."),
                            wl_format_duration(wait->certain_end - wait->start).text);
        return;
    }
    hit->is_wait = TRUE;
    hit->wait = *wait;
    hit->kind = kind;
    wl_hit_add_line(hit, _("%s: %s"), wl_latency_kind_label(kind),
                    wl_format_duration_digits(wait->end - wait->start, 4).text);
    WlLabel start = wl_time_label(trace, wait->start);
    if (is_cycle)
        wl_hit_add_line(hit,
                        wait->open ? _("From %s, and unfinished at the end")
                                   : _("From %s, until it rested again"),
                        start.text);
    else
        wl_hit_add_line(hit,
                        wait->open ? _("From %s, and still waiting on CPU %d at the end")
                                   : _("From %s, then ran on CPU %d"),
                        start.text, wait->cpu);
    add_waker(hit, trace, task, wait);
}

guint32 wl_probe_step(const WlProbe *probe, const WlSteps *steps)
{
    WlTime time = wl_viewport_time(&probe->viewport, probe->x);
    WlTime reach = wl_viewport_duration(&probe->viewport, REACH);
    guint32 step = wl_steps_find(steps, time);
    if (step != WL_NO_STEP && time <= probe->trace->end && wl_span_class(steps->values[step]) != 0)
        return step;
    WlDigest digest;
    wl_steps_digest(steps, time - reach, MIN(time + reach, probe->trace->end), NULL, &digest);
    return digest.longest;
}

void wl_row_hit(const WlRow *row, WlProbe probe, WlHit *hit)
{
    const WlSceneTrace *source = wl_scene_source(probe.scene, row->source);
    if (!row->kind->hit || !wl_scene_has_row_data(probe.scene, wl_row_key(row)))
        return;
    if (row->source == 0) {
        row->kind->hit(row, &probe, hit);
        return;
    }
    probe.trace = source->trace;
    probe.viewport.view = wl_range_shift(probe.viewport.view, -source->offset);
    WlHit found = WL_HIT_INIT;
    row->kind->hit(row, &probe, &found);

    /* A hit's task and wait are taken for the primary trace's, so those are left out. */
    hit->title = found.title;
    hit->text = found.text;
    if (found.span.from != WL_NO_TIME)
        hit->span = wl_range_shift(found.span, source->offset);
    g_autofree char *name = g_filename_display_basename(source->trace->path);
    wl_hit_add_line(hit, _("In %s, on its own clock"), name);
}
