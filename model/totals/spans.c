/* Tables of spans by name. They share their columns, and each fills those that it can. */
#include <glib/gi18n-lib.h>

#include "kernel/span-text.h"
#include "kernel/stacks.h"
#include "kernel/syscall-names.h"
#include "totals/kinds.h"
#include "totals/tally.h"

/* Each share of the threads reads the whole file. */
#define MOST_SHARES 8

enum {
    SELF,
    OFF_CPU,
    ERRORS,
    CUT,
    SHARE,
    WITHIN,
    SHARE_WITHIN,
    ERRNOS,
    CALLERS,
    ARGUMENTS
};

static const WlStatsColumn columns[] = {
    [SELF] = {"self_ns", N_("Self"), WL_STATS_DURATION},
    [OFF_CPU] = {"off_cpu_ns", N_("Off CPU"), WL_STATS_DURATION},
    [ERRORS] = {"errors", N_("Errors"), WL_STATS_COUNT},
    [CUT] = {"cut", N_("Cut"), WL_STATS_COUNT},
    [SHARE] = {"percent", N_("Share"), WL_STATS_PERCENT},
    [WITHIN] = {"within", N_("With callees"), WL_STATS_COUNT},
    [SHARE_WITHIN] = {"within_percent", N_("Share with callees"), WL_STATS_PERCENT},
    [ERRNOS] = {"errnos", N_("Error codes"), WL_STATS_TEXT},
    [CALLERS] = {"callers", N_("Callers"), WL_STATS_TEXT},
    [ARGUMENTS] = {"longest_arguments", N_("Arguments of the longest"), WL_STATS_TEXT},
    {0},
};

typedef struct {
    WlArray *lengths; /* gint64, of the whole spans. */
    double self, off_cpu, weight, weight_within;
    guint64 instants, cut, errors, within;
    guint64 last_sample; /* Keeps a recursive function from counting twice in one. */
    WlPoint first;       /* Of the instants or cut spans. */
    WlEventRef first_event;
    gboolean self_unknown;
    WlPoint longest;
    WlEventRef longest_entry;
    WlTally callers, errnos;
} Group;

typedef struct {
    _Alignas(WL_CACHE_LINE_SIZE) const WlTrace *trace;
    WlSpanQuery query;
    const WlSieve *sieve;
    GHashTable *groups;
    guint64 n_samples;
    double weight;
} Totals;

static void free_group(gpointer data)
{
    Group *group = data;
    wl_array_free(group->lengths);
    wl_tally_clear(&group->callers);
    wl_tally_clear(&group->errnos);
    g_free(group);
}

/* Ties are settled by the spans themselves, so that it does not matter which was met first. */
static gboolean is_earlier(WlPoint a, WlPoint b)
{
    return a.time != b.time ? a.time < b.time : a.task < b.task;
}

static gboolean is_longer(WlPoint a, WlPoint b)
{
    return a.value != b.value ? a.value > b.value : is_earlier(a, b);
}

static Group *group_of(Totals *self, WlName name, const WlSpan *span)
{
    Group *group = g_hash_table_lookup(self->groups, GUINT_TO_POINTER(name));
    if (!group) {
        group = g_new0(Group, 1);
        group->lengths = wl_array_new(sizeof(gint64));
        group->first.time = WL_TIME_MAX;
        g_hash_table_insert(self->groups, GUINT_TO_POINTER(name), group);
    }
    WlPoint place = {span->start, 0, span->task, span->cpu};
    if (is_earlier(place, group->first)) {
        group->first = place;
        group->first_event = span->entry.stream ? span->entry : span->exit;
    }
    return group;
}

static void add_sample(Totals *self, const WlSpan *span, WlPass *pass)
{
    self->n_samples++;
    self->weight += (double)span->value;
    group_of(self, span->name, span)->weight += (double)span->value;
    g_autoptr(GPtrArray) frames =
        wl_event_stack(self->trace, wl_pass_decoder(pass), wl_pass_stack_reader(pass), span->entry);
    for (guint i = 0; i < frames->len; i++) {
        Group *group = group_of(self, wl_pass_name(pass, frames->pdata[i]), span);
        if (group->last_sample == self->n_samples)
            continue;
        group->last_sample = self->n_samples;
        group->within++;
        group->weight_within += (double)span->value;
    }
}

static void add_span(const WlSpan *span, const WlSpan *outer, WlPass *pass, gpointer data)
{
    Totals *self = data;
    if (!self->sieve->cpus[span->cpu] || !wl_sieve_has_task(self->sieve, span->task, span->start))
        return;
    Group *group = group_of(self, span->name, span);
    if (span->seen == WL_SEEN_PARTLY) {
        group->cut++;
        return;
    }
    if (span->caller)
        wl_tally_add(&group->callers, wl_names_get(self->trace->names, span->caller));
    if (span->seen == WL_SEEN_INSTANT) {
        group->instants++;
        if (self->query.source == WL_SPANS_SAMPLE || self->query.source == WL_SPANS_OFF_CPU)
            add_sample(self, span, pass);
        return;
    }
    WlPoint item = {span->start, span->length, span->task, span->cpu};
    if (group->lengths->len == 0 || is_longer(item, group->longest)) {
        group->longest = item;
        group->longest_entry = span->entry;
    }
    WL_APPEND(group->lengths, item.value);
    group->self_unknown |= span->inner_unknown;
    group->off_cpu += (double)span->off_cpu;
    group->self += (double)MAX(span->length - span->off_cpu - span->inner + span->inner_off_cpu, 0);
    if (self->query.source == WL_SPANS_SYSCALL && span->value < 0 && span->value >= -WL_MAX_ERRNO) {
        group->errors++;
        wl_tally_add(&group->errnos, g_intern_string(wl_errno_name((int)-span->value).text));
    }
}

static void add_items(Group *group, const Group *other)
{
    if (group->lengths->len == 0 || is_longer(other->longest, group->longest)) {
        group->longest = other->longest;
        group->longest_entry = other->longest_entry;
    }
    wl_array_append(group->lengths, other->lengths->data, other->lengths->len);
}

/* Takes `other` from its share. */
static gboolean add_group(gpointer name, gpointer data, gpointer groups)
{
    Group *other = data, *group = g_hash_table_lookup(groups, name);
    if (!group)
        return g_hash_table_insert(groups, name, other);
    if (other->lengths->len > 0)
        add_items(group, other);
    if (is_earlier(other->first, group->first)) {
        group->first = other->first;
        group->first_event = other->first_event;
    }
    group->self += other->self;
    group->off_cpu += other->off_cpu;
    group->weight += other->weight;
    group->weight_within += other->weight_within;
    group->instants += other->instants;
    group->cut += other->cut;
    group->errors += other->errors;
    group->within += other->within;
    group->self_unknown |= other->self_unknown;
    wl_tally_add_all(&group->callers, &other->callers);
    wl_tally_add_all(&group->errnos, &other->errnos);
    free_group(other);
    return TRUE;
}

static void fill_timed(const Totals *self, const Group *group, WlDecoder *decoder, WlStatsRow *row)
{
    WlSpanSource source = self->query.source;
    if (source == WL_SPANS_CALL && !group->self_unknown)
        row->cells[SELF] = wl_stats_number(group->self);
    if (source != WL_SPANS_OFF_CPU && source != WL_SPANS_TIMER &&
        self->trace->contents & WL_HAS_SWITCH && !self->trace->timeless)
        row->cells[OFF_CPU] = wl_stats_number(group->off_cpu);
    if (source == WL_SPANS_SYSCALL)
        row->cells[ERRORS] = wl_stats_number((double)group->errors);
    if (source == WL_SPANS_SYSCALL || source == WL_SPANS_PROBE)
        row->cells[ARGUMENTS] = wl_stats_text(wl_span_fields(decoder, group->longest_entry));
}

static void add_row(const Totals *self, WlName name, Group *group, WlDecoder *decoder, GArray *rows)
{
    char *text = g_strdup(wl_names_get(self->trace->names, name));
    if (group->lengths->len > 0) {
        WlStatsRow timed = {.name = text,
                            .task = group->longest.task,
                            .cpu = (int)group->longest.tag,
                            .items = wl_distribution_of_values((gint64 *)group->lengths->data,
                                                               group->lengths->len)};
        timed.items.max_at = group->longest.time;
        g_array_append_val(rows, timed);
    } else {
        WlStatsRow counted = {.name = text,
                              .task = group->first.task,
                              .cpu = (int)group->first.tag,
                              .items = {.count = group->instants, .max_at = group->first.time},
                              .untimed = TRUE,
                              .first = group->first_event};
        g_array_append_val(rows, counted);
    }
    WlStatsRow *row = &g_array_index(rows, WlStatsRow, rows->len - 1);
    if (!row->untimed)
        fill_timed(self, group, decoder, row);
    /* function_graph's text may leave the durations out. */
    if (self->trace->timeless && row->items.total == 0) {
        row->untimed = TRUE;
        row->cells[SELF] = (WlStatsCell){0};
    }
    if (group->cut > 0)
        row->cells[CUT] = wl_stats_number((double)group->cut);
    if (self->weight > 0 && self->query.source == WL_SPANS_OFF_CPU)
        row->cells[OFF_CPU] = wl_stats_number(group->weight);
    if (self->weight > 0) {
        row->cells[SHARE] = wl_stats_number(100 * group->weight / self->weight);
        row->cells[WITHIN] = wl_stats_number((double)group->within);
        row->cells[SHARE_WITHIN] = wl_stats_number(100 * group->weight_within / self->weight);
    }
    row->cells[ERRNOS] = wl_stats_text(wl_tally_text(&group->errnos));
    row->cells[CALLERS] = wl_stats_text(wl_tally_text(&group->callers));
}

static void total_share(guint index, gpointer shares)
{
    Totals *self = (Totals *)shares + index;
    wl_each_span(self->trace, &self->query, add_span, self);
}

static void collect(const WlTrace *trace, WlSpanSource source, const WlScope *scope, GArray *rows)
{
    g_auto(WlSieve) sieve = wl_sieve_of(trace, scope);
    WlSpanQuery query = {.source = source,
                         .task = wl_scope_only_task(trace, scope),
                         .range = scope->range,
                         .job = scope->job};
    guint n_shares = query.task ? 1 : CLAMP(wl_count_threads(), 1, MOST_SHARES);
    Totals shares[MOST_SHARES] = {0}, *all = shares;
    for (guint i = 0; i < n_shares; i++) {
        query.share = (WlThreadShare){i, n_shares};
        shares[i] = (Totals){
            trace, query, &sieve, g_hash_table_new_full(NULL, NULL, NULL, free_group), 0, 0};
    }
    wl_job_begin_stage(scope->job, 1, wl_span_events(trace, source));
    wl_parallel_for(n_shares, total_share, shares);
    for (guint i = 1; i < n_shares; i++) {
        all->weight += shares[i].weight;
        g_hash_table_foreach_steal(shares[i].groups, add_group, all->groups);
        g_hash_table_unref(shares[i].groups);
    }

    g_autoptr(WlDecoder) decoder = wl_decoder_new(trace);
    GHashTableIter iter;
    gpointer name, group;
    for (g_hash_table_iter_init(&iter, all->groups); g_hash_table_iter_next(&iter, &name, &group);)
        add_row(all, GPOINTER_TO_UINT(name), group, decoder, rows);
    g_hash_table_unref(all->groups);
}

#define DEFINE_KIND(symbol, source, ...)                                                   \
    static void symbol##_collect(const WlTrace *trace, const WlScope *scope, GArray *rows) \
    {                                                                                      \
        collect(trace, source, scope, rows);                                               \
    }                                                                                      \
    static gboolean symbol##_applies(const WlTrace *trace)                                 \
    {                                                                                      \
        return wl_trace_has_spans(trace, source);                                          \
    }                                                                                      \
    const WlStatsKind wl_##symbol##_stats = {__VA_ARGS__, .collect = symbol##_collect,     \
                                             .applies = symbol##_applies, .columns = columns}

DEFINE_KIND(function, WL_SPANS_CALL, .name = "function", .heading = N_("Function"),
            .count_heading = N_("Calls"), .timed = TRUE, .needs_no_clock = TRUE,
            .description = N_("Traced calls; “Self” leaves out callees and time off the CPU"));
DEFINE_KIND(syscall, WL_SPANS_SYSCALL, .name = "syscall", .heading = N_("System call"),
            .count_heading = N_("Calls"), .timed = TRUE, .needs_no_clock = TRUE,
            .description = N_("System calls, from entry to exit"));
DEFINE_KIND(probe, WL_SPANS_PROBE, .name = "probe", .heading = N_("Probe"),
            .count_heading = N_("Hits"), .timed = TRUE, .needs_no_clock = TRUE,
            .description = N_("Kernel and user probes, from entry to return"));
DEFINE_KIND(work, WL_SPANS_WORK, .name = "work", .heading = N_("Work item"),
            .count_heading = N_("Runs"), .timed = TRUE,
            .description = N_("Work items, by function"));
DEFINE_KIND(timer, WL_SPANS_TIMER, .name = "timer", .heading = N_("Timer"),
            .count_heading = N_("Runs"), .timed = TRUE,
            .description = N_("Timer callbacks, by function"));
DEFINE_KIND(off_cpu, WL_SPANS_OFF_CPU, .name = "off-cpu", .heading = N_("Off the CPU in"),
            .count_heading = N_("Times"), .timed = TRUE,
            .description = N_("From leaving the CPU to running again, by where the task left"));
DEFINE_KIND(sample, WL_SPANS_SAMPLE, .name = "sample", .heading = N_("Sampled function"),
            .count_heading = N_("Samples"),
            .description = N_("Profiling samples; shares are weighted by period"));
