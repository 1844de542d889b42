#include "trace.h"

#include <glib/gi18n-lib.h>

#include "base/compare.h"
#include "base/limits.h"
#include "base/output.h"
#include "base/text.h"

typedef struct {
    const WlDerived *derived;
    guint key;
    gpointer result;
} CacheEntry;

static guint hash_entry(gconstpointer data)
{
    const CacheEntry *entry = data;
    return g_direct_hash(entry->derived) + entry->key;
}

static gboolean equal_entries(gconstpointer a, gconstpointer b)
{
    const CacheEntry *left = a, *right = b;
    return left->derived == right->derived && left->key == right->key;
}

static void free_entry(gpointer data)
{
    CacheEntry *entry = data;
    if (entry->result)
        entry->derived->free(entry->result);
    g_free(entry);
}

static void clear_counter(gpointer counter)
{
    wl_series_clear(&((WlCounter *)counter)->readings);
}

WlTrace *wl_trace_new(const char *path)
{
    WlTrace *trace = g_atomic_rc_box_new0(WlTrace);
    trace->path = g_strdup(path);
    trace->part = WL_ALL_TIME;
    trace->warnings = g_ptr_array_new_with_free_func(g_free);
    /* Never reallocated, since one stream's thread may add a type while another looks one up. */
    trace->types = g_ptr_array_new_full(WL_MAX_EVENT_TYPES, (GDestroyNotify)wl_event_type_free);
    trace->streams = g_ptr_array_new_with_free_func((GDestroyNotify)wl_stream_free);
    trace->tasks = g_ptr_array_new_with_free_func((GDestroyNotify)wl_task_free);
    trace->last_task_of_pid = g_hash_table_new(NULL, NULL);
    trace->process_ids = g_hash_table_new(NULL, NULL);
    trace->kernel_threads = g_hash_table_new(NULL, NULL);
    trace->vcpu_threads = g_hash_table_new_full(NULL, NULL, NULL, g_free);
    trace->interrupts = g_array_new(FALSE, FALSE, sizeof(WlInterrupt));
    trace->boosts = g_array_new(FALSE, FALSE, sizeof(WlBoost));
    trace->counters = g_array_new(FALSE, FALSE, sizeof(WlCounter));
    g_array_set_clear_func(trace->counters, clear_counter);
    trace->sources = g_array_new(FALSE, FALSE, sizeof(WlSource));
    trace->names = wl_names_new();
    static atomic_uint n_traces;
    trace->serial = ++n_traces;
    g_mutex_init(&trace->cache_lock);
    trace->cache = g_hash_table_new_full(hash_entry, equal_entries, free_entry, NULL);
    return trace;
}

WlTrace *wl_trace_ref(const WlTrace *trace)
{
    return g_atomic_rc_box_acquire((WlTrace *)trace);
}

static void clear_cpu(WlCpu *cpu)
{
    g_ptr_array_unref(cpu->streams);
    wl_steps_clear(&cpu->tasks);
    wl_steps_clear(&cpu->blind);
    for (guint level = 0; level < WL_N_INTERRUPT_LEVELS; level++)
        wl_steps_clear(&cpu->interrupts[level]);
}

static void clear_trace(gpointer data)
{
    WlTrace *trace = data;
    wl_inputs_remove(trace);
    g_hash_table_unref(trace->cache);
    g_mutex_clear(&trace->cache_lock);
    for (guint i = 0; i < trace->sources->len; i++)
        wl_trace_source(trace, i)->class->free(wl_trace_source(trace, i)->data);
    g_array_unref(trace->sources);
    g_clear_pointer(&trace->file, wl_file_free);
    g_clear_pointer(&trace->symbols, wl_symbols_free);
    g_clear_pointer(&trace->settings, wl_settings_free);
    wl_names_free(trace->names);
    g_array_unref(trace->counters);
    g_array_unref(trace->boosts);
    g_array_unref(trace->interrupts);
    g_hash_table_unref(trace->last_task_of_pid);
    g_hash_table_unref(trace->process_ids);
    g_hash_table_unref(trace->kernel_threads);
    g_hash_table_unref(trace->vcpu_threads);
    g_ptr_array_unref(trace->tasks);
    wl_arena_clear(&trace->dead_tracks);
    wl_steps_clear(&trace->blind);
    for (guint cpu = 0; trace->cpus && cpu < trace->n_cpus; cpu++)
        clear_cpu(&trace->cpus[cpu]);
    g_free(trace->cpus);
    g_ptr_array_unref(trace->streams);
    g_ptr_array_unref(trace->types);
    g_ptr_array_unref(trace->warnings);
    g_free(trace->clock);
    g_free(trace->kernel);
    g_free(trace->format_detail);
    g_free(trace->format);
    g_free(trace->path);
}

void wl_trace_unref(WlTrace *trace)
{
    g_atomic_rc_box_release_full(trace, clear_trace);
}

void wl_trace_note_process(WlTrace *trace, gint64 thread_id, gint64 process_id)
{
    if (thread_id > 0 && thread_id <= WL_MAX_PID && process_id > 0 && process_id <= WL_MAX_PID)
        g_hash_table_insert(trace->process_ids, GINT_TO_POINTER(thread_id),
                            GINT_TO_POINTER(process_id));
}

const WlTask *wl_trace_task_at(const WlTrace *trace, int pid, int cpu, WlTime time)
{
    if (pid == 0)
        return wl_trace_task(trace, cpu);
    const WlTask *task = g_hash_table_lookup(trace->last_task_of_pid, GINT_TO_POINTER(pid));
    while (task && task->born > time && task->namesake != WL_NO_TASK) {
        const WlTask *far = wl_trace_task(trace, task->far_namesake);
        task = far->born > time ? far : wl_trace_task(trace, task->namesake);
    }
    return task;
}

const char *wl_trace_task_name_at(const WlTrace *trace, const WlTask *task, WlTime time)
{
    if (task->names.length < 2)
        return task->name;
    return wl_names_get(trace->names, wl_steps_at(&task->names, time, task->names.values[0]));
}

char *wl_trace_interrupt_name(const WlTrace *trace, guint32 id)
{
    const WlInterrupt *interrupt = wl_trace_interrupt(trace, id);
    const char *name = wl_names_get(trace->names, interrupt->name);
    if (interrupt->level == WL_INTERRUPT_SOFT)
        return *name ? g_strdup_printf(_("%s softirq"), name) : g_strdup(_("softirq"));
    if (interrupt->level == WL_INTERRUPT_HARD && interrupt->number >= 0)
        return *name ? g_strdup_printf(_("%s (IRQ %d)"), name, interrupt->number)
                     : g_strdup_printf(_("IRQ %d"), interrupt->number);
    if (*name)
        return g_strdup(name);
    if (interrupt->level == WL_INTERRUPT_HARD)
        return g_strdup(_("interrupt"));
    const WlSymbol *symbol = wl_symbols_find(trace->symbols, interrupt->address);
    return symbol ? wl_printable(symbol->name) : g_strdup(_("timer"));
}

const WlTask *wl_cpu_task_in(const WlTrace *trace, int cpu, guint32 step)
{
    const WlSteps *track = &trace->cpus[cpu].tasks;
    if (step >= track->length || wl_span_class(track->values[step]) == WL_CPU_UNKNOWN)
        return NULL;
    return wl_trace_task(trace, wl_span_payload(track->values[step]));
}

const WlTask *wl_cpu_task_at(const WlTrace *trace, int cpu, WlTime time)
{
    return wl_cpu_task_in(trace, cpu, wl_steps_find(&trace->cpus[cpu].tasks, time));
}

gboolean wl_trace_is_blind(const WlTrace *trace, WlTime from, WlTime to)
{
    return wl_blind_from(&trace->blind, from, to) != WL_TIME_MAX;
}

const WlSteps *wl_task_blind(const WlTrace *trace, const WlTask *task)
{
    return task->is_pinned ? &trace->cpus[task->cpus.values[0]].blind : &trace->blind;
}

WlTime wl_task_doubt_from(const WlTrace *trace, const WlTask *task, WlTime from, WlTime to)
{
    return task->partial ? from : wl_blind_from(wl_task_blind(trace, task), from, to);
}

WlTime wl_cpu_last_event(const WlCpu *cpu)
{
    return wl_streams_extent(cpu->streams).to;
}

const char *wl_trace_advice(const WlTrace *trace)
{
    if (wl_trace_is_part(trace) && !(trace->contents & WL_HAS_SWITCH))
        return _("This part of the trace has no task switches, so who ran and who waited is not "
                 "known. A longer part may have some.");
    if (trace->n_events == 0)
        return _("This trace holds no events. Record with “wakeline record”, or enable events "
                 "such as sched_switch and sched_waking before starting.");
    if (trace->timeless)
        return _("This trace’s clock does not count nanoseconds, so no durations can be given. "
                 "Next time, record with the “mono” or “local” clock.");
    if (!(trace->contents & WL_HAS_SWITCH))
        return _("This trace has no scheduler events. To see who ran and who waited, record "
                 "sched_switch and sched_waking too, as “wakeline record” does.");
    if (!(trace->contents & (WL_HAS_WAKING | WL_HAS_WAKEUP)))
        return _("This trace has no wake-up events. To see wake-up latency, record sched_waking "
                 "too, as “wakeline record” does.");
    return NULL;
}

gconstpointer wl_trace_derive(const WlTrace *trace, const WlDerived *derived, guint key)
{
    /* Threads ask for the same few things millions of times, and would queue for the lock. */
    static _Thread_local struct {
        guint serial;
        CacheEntry entry;
    } recent[32];
    guint slot = wl_spread((guint)((guintptr)derived >> 4) + key, 5);
    if (recent[slot].serial == trace->serial && recent[slot].entry.derived == derived &&
        recent[slot].entry.key == key)
        return recent[slot].entry.result;

    WlTrace *shared = (WlTrace *)trace;
    CacheEntry wanted = {derived, key, NULL};
    g_mutex_lock(&shared->cache_lock);
    CacheEntry *entry = g_hash_table_lookup(trace->cache, &wanted);
    if (!entry) {
        entry = g_memdup2(&wanted, sizeof wanted);
        g_hash_table_add(trace->cache, entry);
    }
    g_mutex_unlock(&shared->cache_lock);

    if (g_once_init_enter(&entry->result))
        g_once_init_leave(&entry->result, derived->make(trace, key));
    recent[slot].serial = trace->serial;
    recent[slot].entry = *entry;
    return entry->result;
}
