#include "explain/code.h"

#include "kernel/profile.h"
#include "kernel/stacks.h"
#include "latency/cycles.h"

#define SAMPLES_READ 256
#define SLEEPS_READ 256
/* How far around a cycle the usual ones are sought. */
#define USUAL_REACH (10 * WL_SECOND)

static gboolean starts_with_any(const char *text, const char *const *prefixes)
{
    for (; *prefixes; prefixes++)
        if (g_str_has_prefix(text, *prefixes))
            return TRUE;
    return FALSE;
}

gboolean wl_frame_is_system(const WlStackFrame *frame)
{
    static const char *const modules[] = {"libc.so",    "libc-",  "libm.so", "libm-",     "ld-",
                                          "libpthread", "librt",  "libdl",   "libstdc++", "libc++",
                                          "libgcc_s",   "[vdso]", NULL};
    static const char *const files[] = {"/usr/include/", "/usr/lib/", "/rustc/", NULL};
    static const char *const functions[] = {"std::",  "__gnu_cxx::", "__gthread_",
                                            "core::", "alloc::",     NULL};
    /* In a static program, the C library's functions are those without a source file. */
    static const char *const linked_in[] = {"_",     "pthread_", "sem_", "clock_", "start_thread",
                                            "clone", NULL};
    static const char *const calls[] = {"read",     "write",   "open",      "open64", "pread64",
                                        "pwrite64", "fsync",   "fdatasync", "ioctl",  "poll",
                                        "select",   "syscall", "nanosleep", "usleep", "sleep",
                                        "mmap64",   "munmap",  "malloc",    "free",   NULL};
    return !frame->is_user || starts_with_any(frame->module, modules) ||
           starts_with_any(frame->name, functions) ||
           (frame->file
                ? starts_with_any(frame->file, files) || strstr(frame->file, "/include/c++/")
                : starts_with_any(frame->name, linked_in) || g_strv_contains(calls, frame->name));
}

/* A program's own frame wins over an installed library's, and one with a line over one without. */
static const WlStackFrame *find_site(const GArray *frames)
{
    static const char *const installed[] = {"/usr/lib", "/lib", "/system/", "/apex/", NULL};
    const WlStackFrame *site = NULL;
    int best = 0;
    for (guint i = 0; i < frames->len; i++) {
        const WlStackFrame *frame = &g_array_index(frames, WlStackFrame, i);
        if (!*frame->module || wl_frame_is_system(frame))
            continue;
        int merit = frame->path && starts_with_any(frame->path, installed) ? 1 : 2;
        if (merit > best ||
            (merit == best && frame->module == site->module && frame->file && !site->file)) {
            site = frame;
            best = merit;
        }
    }
    return site;
}

/* The time that a task spent at one site. */
typedef struct {
    GArray *frames; /* Of the longest piece. */
    double time, longest, usual;
    gboolean is_sampled;
} Tally;

typedef struct {
    const WlTrace *trace;
    WlPass *pass;
    GHashTable *tallies;
} Search;

static void free_tally(gpointer tally)
{
    g_clear_pointer(&((Tally *)tally)->frames, g_array_unref);
    g_free(tally);
}

static GArray *frames_of(Search *search, WlEventRef ref)
{
    return wl_event_frames(search->trace, wl_pass_decoder(search->pass),
                           wl_pass_stack_reader(search->pass), ref);
}

static GArray *frames_at_switch(Search *search, const WlTask *task, guint32 step)
{
    WlEventRef ref;
    return wl_find_switch_out(search->trace, task, step, &ref) ? frames_of(search, ref) : NULL;
}

static Tally *tally_of(Search *search, const GArray *frames)
{
    const WlStackFrame *site = find_site(frames);
    site = site ? site : &g_array_index(frames, WlStackFrame, 0);
    char *key = g_strdup_printf("%s %d", site->name, site->line);
    Tally *tally = g_hash_table_lookup(search->tallies, key);
    if (tally)
        g_free(key);
    else
        g_hash_table_insert(search->tallies, key, tally = g_new0(Tally, 1));
    return tally;
}

static void add_time(Search *search, GArray *frames, double time, gboolean is_sampled)
{
    Tally *tally = frames && frames->len ? tally_of(search, frames) : NULL;
    if (!tally)
        return;
    tally->time += time;
    if (time > tally->longest) {
        g_clear_pointer(&tally->frames, g_array_unref);
        *tally = (Tally){g_array_ref(frames), tally->time, time, tally->usual, is_sampled};
    }
}

static double run_time(const WlTask *task, WlRange range)
{
    WlDigest digest;
    wl_steps_digest(&task->states, range.from, range.to, NULL, &digest);
    return (double)digest.time[WL_STATE_RUNNING];
}

static void add_samples(Search *search, const WlTask *task, WlRange range)
{
    g_autoptr(GArray) samples = wl_pick_samples(search->trace, task, range, SAMPLES_READ);
    double each = MAX(run_time(task, range), 1) / MAX(samples->len, 1);
    for (guint i = 0; i < samples->len; i++) {
        g_autoptr(GArray) frames = frames_of(search, g_array_index(samples, WlEventRef, i));
        add_time(search, frames, each, TRUE);
    }
}

static void add_sleeps(Search *search, const WlTask *task, WlRange range)
{
    const WlSteps *states = &task->states;
    guint32 first = wl_steps_find(states, range.from), last = wl_steps_find(states, range.to);
    first = first == WL_NO_STEP ? 0 : first;
    /* Of many short sleeps, one is read whenever their sum passes this. */
    WlTime grain = wl_range_length(range) / SLEEPS_READ, unread = 0;
    for (guint32 step = first; last != WL_NO_STEP && step <= last; step++) {
        if (!wl_state_is_asleep(wl_span_class(states->values[step])))
            continue;
        unread += MIN(wl_steps_end(states, step), range.to) - MAX(states->times[step], range.from);
        if (unread < grain)
            continue;
        g_autoptr(GArray) frames = frames_at_switch(search, task, step);
        add_time(search, frames, (double)unread, FALSE);
        unread = 0;
    }
}

/* What the task runs in as much time as a usual cycle takes. */
static void add_usual(Search *search, const WlTask *task, const WlSubject *subject)
{
    const WlRange around[] = {{subject->start - USUAL_REACH, subject->start},
                              {subject->end, subject->end + USUAL_REACH}};
    g_autoptr(GArray) samples = wl_pick_samples(search->trace, task, around[0], SAMPLES_READ / 2);
    g_autoptr(GArray) later = wl_pick_samples(search->trace, task, around[1], SAMPLES_READ / 2);
    g_array_append_vals(samples, later->data, later->len);
    const WlCycles *cycles = wl_cycles_of(search->trace, task);
    for (guint i = 0; i < samples->len; i++) {
        WlEventRef ref = g_array_index(samples, WlEventRef, i);
        const WlCycle *cycle = wl_cycle_at(cycles, wl_stream_time(ref.stream, ref.index));
        g_autoptr(GArray) frames =
            cycle && cycle->end - cycle->start > 4 * subject->usual ? NULL : frames_of(search, ref);
        if (frames && frames->len)
            tally_of(search, frames)->usual += (double)subject->usual / samples->len;
    }
}

static const char *keep(const WlTrace *trace, const char *text)
{
    return wl_names_get(trace->names, wl_names_add(trace->names, text, strlen(text)));
}

/* Takes the frames, which may be NULL. */
static void set_frames(WlCallStack *stack, const WlTrace *trace, const WlTask *task, GArray *frames)
{
    if (frames && frames->len == 0)
        g_array_unref(g_steal_pointer(&frames));
    for (guint i = 0; frames && i < frames->len; i++) {
        WlStackFrame *frame = &g_array_index(frames, WlStackFrame, i);
        *frame = (WlStackFrame){keep(trace, frame->name),
                                keep(trace, frame->module),
                                frame->path ? keep(trace, frame->path) : NULL,
                                frame->file ? keep(trace, frame->file) : NULL,
                                frame->line,
                                frame->is_user};
    }
    stack->task = task->id;
    stack->frames = frames;
    stack->site = frames ? find_site(frames) : NULL;
}

static void take_heaviest(Search *search, const WlTask *task, WlCallStack *stack)
{
    Tally *best = NULL, *tally;
    const char *best_key = "", *key;
    GHashTableIter iter;
    for (g_hash_table_iter_init(&iter, search->tallies);
         g_hash_table_iter_next(&iter, (gpointer *)&key, (gpointer *)&tally);) {
        double lead = best ? tally->time - tally->usual - (best->time - best->usual) : 1;
        if (tally->frames && (lead > 0 || (lead == 0 && strcmp(key, best_key) < 0))) {
            best = tally;
            best_key = key;
        }
    }
    if (best) {
        stack->is_sampled = best->is_sampled;
        stack->is_unusual = stack->is_unusual && best->usual == 0;
        set_frames(stack, search->trace, task, g_steal_pointer(&best->frames));
    }
    g_hash_table_remove_all(search->tallies);
}

static void find_victim(Search *search, const WlExplanation *self, const WlHop *hop,
                        WlCallStack *stack)
{
    WlState state = wl_hop_state(hop);
    if (state != WL_STATE_RUNNING) {
        guint32 step =
            hop->step - (state == WL_STATE_WOKEN &&
                         !wl_find_switch_out(self->trace, hop->task, hop->step, &(WlEventRef){0}));
        set_frames(stack, self->trace, hop->task, frames_at_switch(search, hop->task, step));
        return;
    }
    add_samples(search, hop->task, (WlRange){self->subject.start, self->subject.end});
    stack->is_unusual =
        self->subject.usual > 0 && wl_explanation_length(self) > 2 * self->subject.usual;
    if (stack->is_unusual && g_hash_table_size(search->tallies) > 0)
        add_usual(search, hop->task, &self->subject);
    take_heaviest(search, hop->task, stack);
}

WL_DEFINE_ROLES(waking_roles, "sched_waking", "sched_wakeup")

static void find_waker(Search *search, const WlHop *hop, WlCallStack *stack)
{
    const WlWake *wake =
        wl_task_wake_of(hop->task, hop->step + wl_state_is_asleep(wl_hop_state(hop)));
    if (!wake || wake->waker_kind != WL_WAKER_TASK || wake->raced)
        return;
    const WlTask *waker = wl_trace_task(search->trace, wake->waker);
    WlTime time = hop->task->states.times[wake->step];
    WlSighting at;
    if (wl_scan_first(wl_scan(search->trace, waking_roles(search->trace), wake->waker_cpu, waker,
                              (WlRange){time, time}),
                      &at))
        set_frames(stack, search->trace, waker, frames_of(search, at.ref));
}

static void find_culprit(Search *search, const WlExplanation *self, const WlHop *hop,
                         WlCallStack *stack)
{
    const WlTask *culprit = wl_trace_task(self->trace, self->culprit);
    WlRange range = {hop->from, hop->to};
    /* Who spent a budget did so before the wait. Only one that is waited for delays by sleeping. */
    if (self->cause == WL_CAUSE_THROTTLED)
        range.from -= wl_range_length(range);
    add_samples(search, culprit, range);
    if (self->cause == WL_CAUSE_BLOCKED)
        add_sleeps(search, culprit, range);
    take_heaviest(search, culprit, stack);
}

static WlCallStack *find_stacks(const WlExplanation *self, WlPass *pass, gboolean only_victim_s)
{
    WlCallStack *stacks = g_new0(WlCallStack, WL_N_STACK_ROLES);
    for (guint role = 0; role < WL_N_STACK_ROLES; role++)
        stacks[role].role = role;
    if (self->main.length == 0 || !wl_trace_has_stacks(self->trace))
        return stacks;
    g_autoptr(GHashTable) tallies =
        g_hash_table_new_full(g_str_hash, g_str_equal, g_free, free_tally);
    Search search = {self->trace, pass, tallies};
    const WlHop *hop = wl_path_hop_above(&self->path, wl_main_segment(self), 0);
    if (hop->step != WL_NO_STEP)
        find_victim(&search, self, hop, &stacks[WL_STACK_OF_VICTIM]);
    if (only_victim_s)
        return stacks;
    if (hop->step != WL_NO_STEP)
        find_waker(&search, hop, &stacks[WL_STACK_OF_WAKER]);
    if (self->culprit != WL_NO_TASK)
        find_culprit(&search, self, hop, &stacks[WL_STACK_OF_CULPRIT]);
    return stacks;
}

const WlCallStack *wl_explanation_stack(const WlExplanation *explanation, WlStackRole role)
{
    WlExplanation *self = (WlExplanation *)explanation;
    if (g_once_init_enter(&self->stacks)) {
        g_autoptr(WlPass) pass = wl_pass_new_reader(self->trace);
        g_once_init_leave(&self->stacks, find_stacks(self, pass, FALSE));
    }
    const WlCallStack *stack = (const WlCallStack *)self->stacks + role;
    return stack->frames ? stack : NULL;
}

const char *wl_victim_s_site_name(const WlExplanation *explanation, WlPass *pass)
{
    WlCallStack *stacks = find_stacks(explanation, pass, TRUE);
    const WlStackFrame *site = stacks[WL_STACK_OF_VICTIM].site;
    const char *name = site ? site->name : NULL;
    wl_call_stacks_free(stacks);
    return name;
}

gboolean wl_victim_s_site_matters(const WlExplanation *explanation)
{
    if (explanation->main.length == 0)
        return FALSE;
    const WlSegment *main = wl_main_segment(explanation);
    return !wl_state_is_waiting(wl_hop_state(wl_path_hop_above(&explanation->path, main, 0))) &&
           main->phase != WL_PHASE_OVERDUE;
}

void wl_call_stacks_free(WlCallStack *stacks)
{
    for (guint role = 0; stacks && role < WL_N_STACK_ROLES; role++)
        g_clear_pointer(&stacks[role].frames, g_array_unref);
    g_free(stacks);
}
