#include "trackers/prescan.h"

#include "base/compare.h"

static WlContents contents_of(WlFactKind kind)
{
    static const WlContents contents[WL_N_FACT_KINDS] = {
        [WL_FACT_SWITCH] = WL_HAS_SWITCH,
        [WL_FACT_WAKING] = WL_HAS_WAKING,
        [WL_FACT_WAKEUP] = WL_HAS_WAKEUP,
        [WL_FACT_MIGRATE] = WL_HAS_MIGRATE,
        [WL_FACT_FORK] = WL_HAS_FORK,
        [WL_FACT_HARD_ENTRY] = WL_HAS_HARD_INTERRUPTS,
        [WL_FACT_SOFT_ENTRY] = WL_HAS_SOFT_INTERRUPTS,
        [WL_FACT_TIMER_START] = WL_HAS_TIMER_START,
        [WL_FACT_TIMER_ENTRY] = WL_HAS_TIMER_EXPIRY,
        [WL_FACT_MARKER] = WL_HAS_MARKERS,
    };
    return contents[kind];
}

static char *partner_name(const char *name)
{
    const char *suffix = strrchr(name, '_');
    if (!suffix)
        return NULL;
    return g_strdup_printf("%.*s_%s", (int)(suffix - name), name,
                           g_str_equal(suffix, "_entry") ? "exit" : "entry");
}

static gboolean has_pair(GHashTable *present, const char *stem)
{
    g_autofree char *entry = g_strconcat(stem, "_entry", NULL), *exit = partner_name(entry);
    return g_hash_table_contains(present, entry) && g_hash_table_contains(present, exit);
}

/* There may have been no device's interrupt to record, so softirqs stand for their system, irq. */
static gboolean has_waking_interrupts(GHashTable *present)
{
    return has_pair(present, "softirq") &&
           (has_pair(present, "hrtimer_expire") || has_pair(present, "local_timer"));
}

static void scan_types(WlPrescan *prescan, WlTrace *trace, const WlFactPlan *plans)
{
    g_autoptr(GHashTable) present = g_hash_table_new(g_str_hash, g_str_equal);
    for (guint id = 0; id < trace->types->len; id++) {
        if (wl_trace_type(trace, id)->count > 0 && plans[id].kind != WL_FACT_NONE) {
            trace->contents |= contents_of(plans[id].kind);
            g_hash_table_add(present, wl_trace_type(trace, id)->name);
        }
    }
    if (has_waking_interrupts(present))
        trace->contents |= WL_HAS_WAKING_INTERRUPTS;
    prescan->unpaired = g_new0(gboolean, trace->types->len);
    for (guint id = 0; id < trace->types->len; id++) {
        if (plans[id].kind == WL_FACT_NONE)
            continue;
        g_autofree char *partner = partner_name(wl_trace_type(trace, id)->name);
        prescan->unpaired[id] = partner && !g_hash_table_contains(present, partner);
    }
}

/* Of the buffers that hold a type for one CPU, only that with the most facts is used. */
static void choose_stream(WlPrescan *prescan, const WlTrace *trace, const WlCpu *cpu,
                          WlFactLog *const *logs, guint type)
{
    const WlFactLog *best = NULL;
    for (guint i = 0; i < cpu->streams->len; i++) {
        const WlFactLog *log = logs[((const WlStream *)cpu->streams->pdata[i])->id];
        if (wl_fact_log_count(log, type) == 0)
            continue;
        const WlFactLog *loser = best && log->n_facts <= best->n_facts ? log : best;
        best = loser == log ? best : log;
        if (!loser)
            continue;
        gpointer *duplicates = &prescan->duplicates->pdata[loser->stream->id];
        if (!*duplicates)
            *duplicates = g_new0(guint8, trace->types->len);
        ((guint8 *)*duplicates)[type] = TRUE;
    }
    if (best)
        prescan->used[best->stream->id] = TRUE;
}

static void choose_streams(WlPrescan *prescan, const WlTrace *trace, WlFactLog *const *logs,
                           const WlFactPlan *plans)
{
    prescan->duplicates = g_ptr_array_new_with_free_func(g_free);
    g_ptr_array_set_size(prescan->duplicates, (int)trace->streams->len);
    prescan->used = g_new0(gboolean, trace->streams->len);
    for (guint type = 0; type < trace->types->len; type++)
        if (wl_fact_is_of_scheduling(plans[type].kind) && wl_trace_type(trace, type)->count > 0)
            for (guint cpu = 0; cpu < trace->n_cpus; cpu++)
                choose_stream(prescan, trace, &trace->cpus[cpu], logs, type);

    /* A stream that lost all that mattered in it still leaves its CPU blind. */
    g_autoptr(GHashTable) used_buffers = g_hash_table_new(g_str_hash, g_str_equal);
    for (guint id = 0; id < trace->streams->len; id++)
        if (prescan->used[id])
            g_hash_table_add(used_buffers, (char *)wl_trace_stream(trace, id)->buffer);
    for (guint id = 0; id < trace->streams->len; id++)
        if (!prescan->duplicates->pdata[id] &&
            (g_hash_table_size(used_buffers) == 0 ||
             g_hash_table_contains(used_buffers, wl_trace_stream(trace, id)->buffer)))
            prescan->used[id] = TRUE;
}

WL_DEFINE_ASCENDING(compare_starts, WlRange, from)

static void unite(GArray *ranges, WlSteps *track)
{
    g_array_sort(ranges, compare_starts);
    for (guint i = 0; i < ranges->len; i++) {
        WlRange range = g_array_index(ranges, WlRange, i);
        if (track->length > 0 && range.from <= track->times[track->length - 1]) {
            WlTime *end = &track->times[track->length - 1];
            *end = MAX(*end, range.to);
        } else {
            wl_steps_append(track, range.from, 1);
            wl_steps_append(track, range.to, 0);
        }
    }
}

static void add_gaps(const WlTrace *trace, const WlStream *stream, GArray *ranges)
{
    for (guint i = 0; i < stream->gaps->len; i++) {
        guint32 next = g_array_index(stream->gaps, WlGap, i).next;
        WlRange range = {next > 0 ? wl_stream_time(stream, next - 1) : trace->start,
                         next < stream->length ? wl_stream_time(stream, next) : trace->end};
        g_array_append_val(ranges, range);
    }
}

static void find_blind_stretches(const WlPrescan *prescan, WlTrace *trace)
{
    g_autoptr(GArray) all = g_array_new(FALSE, FALSE, sizeof(WlRange));
    for (guint number = 0; number < trace->n_cpus; number++) {
        WlCpu *cpu = &trace->cpus[number];
        g_autoptr(GArray) own = g_array_new(FALSE, FALSE, sizeof(WlRange));
        for (guint i = 0; i < cpu->streams->len; i++) {
            const WlStream *stream = cpu->streams->pdata[i];
            if (!prescan->used[stream->id])
                continue;
            add_gaps(trace, stream, own);
            cpu->is_recorded |= stream->length > 0 || stream->gaps->len > 0;
        }
        g_array_append_vals(all, own->data, own->len);
        unite(own, &cpu->blind);
    }
    unite(all, &trace->blind);
}

void wl_find_losses(const WlTrace *trace, const char *buffer, WlSteps *track)
{
    g_autoptr(GArray) ranges = g_array_new(FALSE, FALSE, sizeof(WlRange));
    for (guint id = 0; id < trace->streams->len; id++)
        if (g_str_equal(wl_trace_stream(trace, id)->buffer, buffer))
            add_gaps(trace, wl_trace_stream(trace, id), ranges);
    unite(ranges, track);
}

void wl_add_blind_start(WlTrace *trace, guint cpu, WlTime until)
{
    WlSteps *tracks[] = {&trace->cpus[cpu].blind, &trace->blind};
    for (gsize i = 0; i < G_N_ELEMENTS(tracks); i++) {
        g_autoptr(GArray) ranges = g_array_new(FALSE, FALSE, sizeof(WlRange));
        g_array_append_vals(ranges, &(WlRange){trace->start, until}, 1);
        for (guint32 step = 0; step < tracks[i]->length; step += 2)
            g_array_append_vals(ranges,
                                &(WlRange){tracks[i]->times[step], tracks[i]->times[step + 1]}, 1);
        tracks[i]->length = 0;
        unite(ranges, tracks[i]);
    }
}

void wl_prescan_init(WlPrescan *prescan, WlTrace *trace, WlFactLog *const *logs,
                     const WlFactPlan *plans)
{
    *prescan = (WlPrescan){0};
    scan_types(prescan, trace, plans);
    choose_streams(prescan, trace, logs, plans);
    find_blind_stretches(prescan, trace);

    guint64 switches = 0, mismatches = 0;
    for (guint id = 0; id < trace->streams->len; id++) {
        if (!prescan->used[id])
            continue;
        switches += logs[id]->n_switches;
        mismatches +=
            logs[id]->n_mismatches - MIN(logs[id]->n_mismatches, logs[id]->thread_execs->len);
    }
    prescan->misses_switches =
        mismatches > switches / 100 || wl_settings_follows(trace->settings) != WL_FOLLOWS_ALL;
    /* A filter by task leaves out the interrupts that hit the others. */
    if (prescan->misses_switches)
        trace->contents &= ~WL_HAS_WAKING_INTERRUPTS;
}

void wl_prescan_clear(WlPrescan *prescan)
{
    g_ptr_array_unref(prescan->duplicates);
    g_free(prescan->used);
    g_free(prescan->unpaired);
}
