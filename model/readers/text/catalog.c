#include "readers/text/catalog.h"

#include "readers/common/state-guess.h"
#include "readers/common/systems.h"

#define MAX_DERIVED 6

#define PREV "prev_comm={prev_comm} prev_pid={prev_pid:d} prev_prio={prev_prio:d} "
#define NEXT "next_comm={next_comm} next_pid={next_pid:d} next_prio={next_prio:d}"
#define TASK "comm={comm} pid={pid:d} prio={prio:d}"
#define SHORT_TASK "{comm}:{pid:d} [{prio:d}]"
#define TIMER "hrtimer={hrtimer:w} "
#define REQUEST "{dev:v} {rwbs:w} "
#define SECTORS "{sector:d} + {nr_sector:d}"
#define BLK "{dev:v} {action:w} {rwbs:w}"
#define NOISE "start {start:s} duration {duration:d} ns"
#define HWLAT \
    "#{seqnum:d} inner/outer(us): {duration:d}/{outer_duration:d} ts:{tv_sec:d}.{tv_nsec:d}"

/*
 * The layouts of the kernel, of trace-cmd's and perf's plugins, and of trace-cmd -R, with the field
 * names of the binary formats. Events are separated by blanks.
 */
static const struct {
    const char *events, *pattern;
} known_layouts[] = {
    {"sched_switch", PREV "prev_state={prev_state:w} ==> " NEXT},
    {"sched_switch", "{prev_comm}:{prev_pid:d} [{prev_prio:d}] {prev_state:w} ==> "
                     "{next_comm}:{next_pid:d} [{next_prio:d}]"},
    {"sched_switch", PREV "prev_state={prev_state:d} " NEXT},
    {"sched_switch", "prev_pid={prev_pid:d} prev_state={prev_state:w} ==> next_pid={next_pid:d}"},
    {"sched_waking sched_wakeup sched_wakeup_new", TASK " target_cpu={target_cpu:d}"},
    {"sched_waking sched_wakeup sched_wakeup_new",
     TASK " success={success:d} target_cpu={target_cpu:d}"},
    {"sched_waking sched_wakeup sched_wakeup_new", SHORT_TASK " CPU:{target_cpu:d}"},
    {"sched_waking sched_wakeup sched_wakeup_new",
     SHORT_TASK " success={success:d} CPU:{target_cpu:d}"},
    {"sched_waking sched_wakeup sched_wakeup_new",
     SHORT_TASK "<CANT FIND FIELD success> CPU:{target_cpu:d}"},
    {"sched_migrate_task", TASK " orig_cpu={orig_cpu:d} dest_cpu={dest_cpu:d}"},
    {"sched_process_fork",
     "comm={parent_comm} pid={parent_pid:d} child_comm={child_comm} child_pid={child_pid:d}"},
    {"sched_process_fork", "parent_comm={parent_comm} parent_pid={parent_pid:d} "
                           "child_comm={child_comm} child_pid={child_pid:d}"},
    {"sched_process_exec", "filename={filename} pid={pid:d} old_pid={old_pid:d}"},
    {"sched_process_exit sched_process_free sched_process_wait", TASK},
    {"sched_pi_setprio", "comm={comm} pid={pid:d} oldprio={oldprio:d} newprio={newprio:d}"},
    {"task_newtask",
     "pid={pid:d} comm={comm} clone_flags={clone_flags:x} oom_score_adj={oom_score_adj:d}"},
    {"task_rename",
     "pid={pid:d} oldcomm={oldcomm} newcomm={newcomm} oom_score_adj={oom_score_adj:d}"},
    {"task_rename", "oldcomm={oldcomm} newcomm={newcomm} oom_score_adj={oom_score_adj:d}"},
    {"irq_handler_entry", "irq={irq:d} name={name}"},
    {"irq_handler_exit", "irq={irq:d} ret={ret:w}"},
    {"ipi_entry ipi_exit", "({reason})"},
    {"softirq_entry softirq_exit softirq_raise", "vec={vec:d}"},
    {"hrtimer_start",
     TIMER "function={function:f}{} expires={expires:d} softexpires={softexpires:d}"},
    {"hrtimer_expire_entry", TIMER "function={function:f}{} now={now:d}"},
    {"hrtimer_expire_entry", TIMER "now={now:d} function={function:f}"},
    {"hrtimer_expire_exit hrtimer_cancel", "hrtimer={hrtimer:w}"},
    {"workqueue_execute_start workqueue_execute_end", "work struct {work}: function {function:f}"},
    {"workqueue_execute_end workqueue_activate_work", "work struct {work:w}"},
    {"sys_enter", "NR {id:d} ({args:a})"},
    {"sys_exit", "NR {id:d} = {ret:r}"},
    {"sys_exit_", "{ret:r}"},
    {"block_rq_issue block_rq_insert block_rq_merge block_io_start block_io_done",
     REQUEST "{bytes:d} ({cmd}) " SECTORS "{} [{comm}]"},
    {"block_rq_complete block_rq_requeue block_rq_error",
     REQUEST "({cmd}) " SECTORS "{} [{error:d}]"},
    {"block_bio_complete", REQUEST SECTORS " [{error:d}]"},
    {"block_bio_queue block_bio_backmerge block_bio_frontmerge block_getrq",
     REQUEST SECTORS " [{comm}]"},
    {"blktrace", BLK " " SECTORS " [{error:d}]"},
    {"blktrace", BLK " " SECTORS},
    {"blktrace", BLK " {sector:d} [{error:d}]"},
    {"blktrace", BLK},
    {"print", "ip={ip:w} buf={buf}"},
    {"print", "{ip}: {buf}"},
    {"function", "ip={ip:f} parent_ip={parent_ip:f}"},
    {"function", "{ip:f}{} <-- {parent_ip:f}"},
    {"function", "{ip:f}{} <-{parent_ip:f}"},
    {"function", "{ip:f}{}"},
    {"funcgraph_entry fgraph_retaddr_entry", "--> {func:f}{} ({depth:d})"},
    {"funcgraph_exit", "<-- {func:f}{} ({depth:d}) (start: {calltime:x} end: {rettime:x})"},
    {"funcgraph_exit", "<-- {func:f}{} ({depth:d})"},
    {"kernel_stack user_stack", "{}"},
    {"wakeup", "{prev_pid:d}:{prev_prio:d}:{prev_state:w} + [{next_cpu:d}] "
               "{next_pid:d}:{next_prio:d}:{next_state:w}"},
    {"context_switch", "{prev_pid:d}:{prev_prio:d}:{prev_state:w} ==> [{next_cpu:d}] "
                       "{next_pid:d}:{next_prio:d}:{next_state:w}"},
    {"wakeup context_switch", "{prev_pid:d}:{prev_prio:d}:{prev_state:w} =={:w} "
                              "{next_pid:d}:{next_prio:d}:{next_state:w} [{next_cpu:d}]"},
    {"timerlat", "#{seqnum:d} context {context:c} timer_latency {timer_latency:d} ns"},
    {"timerlat", "seq:{seqnum:d} context:{context:d} timer_latency:{timer_latency:d}"},
    {"osnoise", "{runtime:d} {noise:d} {:w} {max_sample:d} {hw_count:d} {nmi_count:d} "
                "{irq_count:d} {softirq_count:d} {thread_count:d}"},
    {"osnoise", "noise:{noise:d} max_sample:{max_sample:d} hw:{hw_count:d} nmi:{nmi_count:d} "
                "irq:{irq_count:d} softirq:{softirq_count:d} thread:{thread_count:d}"},
    {"thread_noise", "{comm}:{pid:d} " NOISE},
    {"irq_noise", "{desc}:{vector:d} " NOISE},
    {"softirq_noise", "{}:{vector:d} " NOISE},
    {"nmi_noise", NOISE},
    {"sample_threshold", NOISE " interference {interference:d}"},
    {"sched_blocked_reason", "pid={pid:d} iowait={io_wait:d} caller={caller:f}{}"},
    {"drm_sched_job_queue drm_sched_job_run",
     "dev={dev}, fence={fence_context:d}:{fence_seqno:d}, ring={name}, job count:{job_count:d}, "
     "hw job count:{hw_job_count:d}, client_id:{client_id:d}"},
    {"drm_sched_job_done", "fence={fence_context:d}:{fence_seqno:d} signaled"},
    {"contention_begin", "{lock_addr:w} (flags={flags})"},
    {"hwlat", HWLAT " count:{count:d} nmi-total:{nmi_total_ts:d} nmi-count:{nmi_count:d}"},
    {"hwlat", HWLAT " count:{count:d}"},
    {"hwlat", HWLAT},
    {"hwlat", "cnt:{seqnum:d} ts:{tv_sec:d}.{tv_nsec:d} inner:{duration:d} "
              "outer:{outer_duration:d}"},
};

typedef struct {
    WlPattern *pattern;
    WlEventType *type; /* NULL until a line matches. */
} Layout;

typedef struct {
    char *system, *name;
    GArray *layouts;
    guint n_derived;
    guint n_essential; /* If the trackers need the event, how many fields the kernel gives it. */
} Entry;

struct WlCatalog {
    WlSpool *spool;
    GHashTable *entries;
    WlStateGuess state_guess;
    guint8 record[WL_PATTERN_MAX_SIZE];
};

static void free_entry(gpointer data)
{
    Entry *entry = data;
    for (guint i = 0; i < entry->layouts->len; i++)
        wl_pattern_free(g_array_index(entry->layouts, Layout, i).pattern);
    g_array_unref(entry->layouts);
    g_free(entry->system);
    g_free(entry->name);
    g_free(entry);
}

WlCatalog *wl_catalog_new(WlSpool *spool)
{
    WlCatalog *catalog = g_new0(WlCatalog, 1);
    catalog->spool = spool;
    catalog->entries = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, free_entry);
    return catalog;
}

void wl_catalog_free(WlCatalog *catalog)
{
    g_hash_table_unref(catalog->entries);
    g_free(catalog);
}

static Layout *add_layout(Entry *entry, WlPattern *pattern)
{
    Layout layout = {pattern, NULL};
    g_array_append_val(entry->layouts, layout);
    return &g_array_index(entry->layouts, Layout, entry->layouts->len - 1);
}

static WlEventType *make_type(const Entry *entry, const WlPattern *pattern)
{
    WlEventType *type = wl_event_type_new(entry->system, entry->name);
    wl_pattern_add_fields(pattern, type);
    const WlField *state = wl_event_type_find_field(type, "prev_state");
    if (state && wl_field_is_number(state) && g_str_equal(entry->name, "sched_switch"))
        type->state_bits = g_new0(WlStateBits, 1);
    return type;
}

/* How many fields such events have, if the trackers can use them; else 0. */
static guint count_for_trackers(const WlCatalog *catalog, const Entry *entry,
                                const WlPattern *pattern)
{
    g_autoptr(WlEventType) type = make_type(entry, pattern);
    WlFactKind kind = wl_fact_plan(type, wl_spool_store(catalog->spool)->trace->names).kind;
    return wl_fact_is_of_scheduling(kind) ? type->fields->len : 0;
}

static gboolean lists(const char *events, const char *name)
{
    gsize length = strlen(name);
    for (const char *at = events; length && (at = strstr(at, name)); at++)
        if ((at == events || at[-1] == ' ') && (!at[length] || at[length] == ' '))
            return TRUE;
    return FALSE;
}

static Entry *add_entry(WlCatalog *catalog, const char *key)
{
    Entry *entry = g_new0(Entry, 1);
    const char *colon = strchr(key, ':');
    entry->name = g_strdup(colon ? colon + 1 : key);
    entry->system = colon ? g_strndup(key, colon - key) : g_strdup(wl_system_of(key));
    entry->layouts = g_array_new(FALSE, FALSE, sizeof(Layout));
    g_hash_table_insert(catalog->entries, g_strdup(key), entry);

    /* A message with nothing before it. */
    if (colon && g_str_equal(entry->name, "print")) {
        add_layout(entry, wl_pattern_new("{buf}"));
        return entry;
    }
    const char *name = g_str_has_prefix(entry->name, "sys_exit_") ? "sys_exit_" : entry->name;
    for (gsize i = 0; i < G_N_ELEMENTS(known_layouts); i++)
        if (lists(known_layouts[i].events, name))
            add_layout(entry, wl_pattern_new(known_layouts[i].pattern));
    if (entry->layouts->len > 0)
        entry->n_essential =
            count_for_trackers(catalog, entry, g_array_index(entry->layouts, Layout, 0).pattern);
    return entry;
}

/* Where a value was a number in one line and not in another, the later layouts are all text. */
static Layout *derive_layout(WlCatalog *catalog, Entry *entry, const char *text, gsize skip)
{
    g_autofree char *description = NULL;
    if (entry->n_derived >= MAX_DERIVED && !entry->n_essential)
        description = g_strdup("{}");
    else if (g_str_has_prefix(entry->name, "sys_enter_") &&
             text[skip + strcspn(text + skip, ":=")] != '=')
        description = wl_pattern_derive_arguments(text + skip);
    else
        description = wl_pattern_derive(text + skip, entry->n_derived < 2);

    WlPattern *pattern = wl_pattern_new(description);
    if (!wl_pattern_match(pattern, text, skip, catalog->record)) {
        wl_pattern_free(pattern);
        pattern = wl_pattern_new("{}");
    }
    /* Vendors add fields. With fewer, the line was cut, perhaps inside a number. */
    if (entry->n_essential && (entry->n_derived >= MAX_DERIVED ||
                               count_for_trackers(catalog, entry, pattern) < entry->n_essential)) {
        wl_pattern_free(pattern);
        return NULL;
    }
    entry->n_derived++;
    return add_layout(entry, pattern);
}

static Layout *find_layout(WlCatalog *catalog, Entry *entry, const char *text, gsize skip)
{
    for (guint i = 0; i < entry->layouts->len; i++) {
        Layout *layout = &g_array_index(entry->layouts, Layout, i);
        if (wl_pattern_match(layout->pattern, text, skip, catalog->record))
            return layout;
    }
    return derive_layout(catalog, entry, text, skip);
}

WlEventType *wl_catalog_read(WlCatalog *catalog, const char *name, const char *text, gsize skip,
                             WlEvent *event)
{
    Entry *entry = g_hash_table_lookup(catalog->entries, name);
    if (!entry)
        entry = add_entry(catalog, name);
    Layout *layout = find_layout(catalog, entry, text, skip);
    if (layout && !layout->type)
        layout->type = wl_spool_add_type(catalog->spool, make_type(entry, layout->pattern));
    if (!layout || !layout->type)
        return NULL;

    WlEventType *type = layout->type;
    event->type = type;
    event->record = catalog->record;
    event->size = wl_pattern_size(layout->pattern);
    gint64 state;
    if (type->state_bits &&
        wl_event_number(event, wl_event_type_find_field(type, "prev_state"), &state))
        wl_state_guess_add(&catalog->state_guess, state, type->state_bits);
    return type;
}
