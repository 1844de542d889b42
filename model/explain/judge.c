#include "explain/judge.h"
#include "kernel/profile.h"

/* Some tens of milliseconds. */
#define MOST_PIECES 200000
#define MEMO_EFFORT 10
#define USUAL_PARTS 8

/* In the order in which they are asked. */
#define JUDGES(X)         \
    X(stopped)            \
    X(frozen)             \
    X(machine_stall)      \
    X(steal)              \
    X(stop_machine)       \
    X(paused)             \
    X(timer_slack)        \
    X(cpu_quota)          \
    X(deadline_budget)    \
    X(rt_throttling)      \
    X(fair_server)        \
    X(sched_ext)          \
    X(throttled)          \
    X(hard_interrupt)     \
    X(softirq)            \
    X(interrupts_off)     \
    X(non_preemptible)    \
    X(recorder)           \
    X(priority_inversion) \
    X(higher_priority)    \
    X(same_priority)      \
    X(fair_share)         \
    X(idle_exit)          \
    X(memory_limit)       \
    X(compaction)         \
    X(reclaim)            \
    X(user_lock)          \
    X(kernel_lock)        \
    X(swap_in)            \
    X(major_fault)        \
    X(file_io)            \
    X(waiting_for_task)   \
    X(waiting_for_device) \
    X(own_timeout)        \
    X(minor_faults)       \
    X(spinning)           \
    X(slow_cpu)           \
    X(own_work)           \
    X(blocked)

#define DECLARE(name) extern const WlJudge wl_##name##_judge;
#define LIST(name) &wl_##name##_judge,
JUDGES(DECLARE)
static const WlJudge *const judges[] = {JUDGES(LIST) LIST(unexplained)};

#define N_PHASES 7
G_STATIC_ASSERT(WL_PHASES_ALL == (1 << N_PHASES) - 1);

/* Those that want to see it, in their order. */
static const WlJudge *const *judges_of(WlPhase phase)
{
    static const WlJudge *panels[N_PHASES][G_N_ELEMENTS(judges)];
    static gsize is_ready;
    if (g_once_init_enter(&is_ready)) {
        for (guint bit = 0; bit < N_PHASES; bit++)
            for (gsize i = 0, count = 0; i < G_N_ELEMENTS(judges); i++)
                if (judges[i]->phases >> bit & 1)
                    panels[bit][count++] = judges[i];
        g_once_init_leave(&is_ready, 1);
    }
    return panels[g_bit_storage(phase) - 1];
}

WlTrial wl_trial(const WlExplanation *explanation)
{
    return (WlTrial){explanation->trace, &explanation->subject, .path = &explanation->path};
}

void wl_trial_clear(WlTrial *trial)
{
    g_clear_pointer(&trial->own_pass, wl_pass_free);
    wl_arena_clear(&trial->scratch);
}

WlPass *wl_trial_pass(WlTrial *trial)
{
    if (!trial->pass)
        trial->pass = trial->own_pass = wl_pass_new_reader(trial->trace);
    return trial->pass;
}

gboolean wl_victim_runs_in(WlTrial *trial, const WlSegment *segment, gboolean in_user_code,
                           const char *const *fragments)
{
    return segment->depth == 0 && segment->phase == WL_PHASE_RUNNING &&
           !wl_is_negligible(trial, segment->to - segment->from) &&
           wl_samples_are_in(trial->trace, wl_trial_pass(trial), segment->owner,
                             (WlRange){segment->from, segment->to}, in_user_code, fragments);
}

static gpointer take_zeroed(WlTrial *trial, gsize size)
{
    return memset(wl_arena_take(&trial->scratch, size), 0, size);
}

typedef struct WlMemo {
    WlMemoFunc make;
    struct WlMemo *next; /* About the same hop. */
    gint64 data[];
} Memo;

gconstpointer wl_trial_recall(WlTrial *trial, WlMemoFunc make, gsize size, const WlHop *hop)
{
    if (!trial->memos)
        trial->memos = take_zeroed(trial, trial->path->hops->len * sizeof(Memo *));
    Memo **first = &trial->memos[hop - wl_path_hop(trial->path, 0)];
    for (const Memo *memo = *first; memo; memo = memo->next)
        if (memo->make == make)
            return memo->data;
    Memo *memo = take_zeroed(trial, sizeof *memo + size);
    memo->make = make;
    make(trial, hop, memo->data);
    memo->next = *first;
    *first = memo;
    trial->effort += MEMO_EFFORT;
    return memo->data;
}

typedef struct {
    WlTime longest;
    guint32 next; /* With the same hash, counted from 1; or 0. */
} Total;

static guint hash_part(const WlPart *part)
{
    return (((part->task * 8191 + part->owner) * 127 + part->interrupt) * 31 + part->kind) * 7 +
           part->site;
}

static gboolean are_one_part(const WlPart *left, const WlPart *right)
{
    return left->kind == right->kind && left->judge == right->judge &&
           left->cause == right->cause && left->task == right->task &&
           left->priority == right->priority && left->interrupt == right->interrupt &&
           left->owner == right->owner && left->site == right->site;
}

typedef struct {
    WlTrial *trial;
    GArray *parts;
    GArray *totals;   /* One for each part. */
    guint32 *by_hash; /* The first of a chain, as Total's `next`. */
    guint n_chains;
} Hearing;

static void add_piece(Hearing *hearing, const WlPart *piece)
{
    guint32 *first = &hearing->by_hash[hash_part(piece) % hearing->n_chains];
    for (guint32 at = *first; at > 0;) {
        WlPart *part = &g_array_index(hearing->parts, WlPart, at - 1);
        Total *total = &g_array_index(hearing->totals, Total, at - 1);
        at = total->next;
        if (!are_one_part(part, piece))
            continue;
        WlTime length = part->length + piece->length;
        gboolean on_several_cpus = part->on_several_cpus || piece->cpu != part->cpu;
        if (piece->length > total->longest) {
            total->longest = piece->length;
            *part = *piece;
        }
        part->length = length;
        part->on_several_cpus = on_several_cpus;
        return;
    }
    g_array_append_vals(hearing->parts, piece, 1);
    g_array_append_vals(hearing->totals, &(Total){piece->length, *first}, 1);
    *first = hearing->parts->len;
}

/* What the segment shows by itself. */
static WlPart plain_piece(const WlTrial *trial, guint32 index)
{
    const WlSegment *segment = &g_array_index(trial->path->segments, WlSegment, index);
    const WlHop *hop = wl_path_hop(trial->path, segment->hop);
    const WlTask *occupant = segment->occupant;
    WlPart piece = {.kind = WL_PART_UNKNOWN,
                    .task = WL_NO_TASK,
                    .priority = WL_NO_PRIORITY,
                    .interrupt = WL_NO_INTERRUPT,
                    .owner = segment->owner->id,
                    .end = segment->to,
                    .cpu = segment->cpu,
                    .segment = index,
                    .depth = segment->depth};
    if (segment->phase == WL_PHASE_RUNNING) {
        piece.kind = WL_PART_RUNNING;
        piece.task = piece.owner;
        piece.priority = segment->priority;
    } else if (segment->phase & (WL_PHASE_RESTING | WL_PHASE_ASLEEP)) {
        const WlWake *wake = wl_task_wake_of(hop->task, hop->step + 1);
        piece.kind = wl_hop_state(hop) == WL_STATE_SLEEPING ? WL_PART_ASLEEP : WL_PART_BLOCKED;
        if (wl_awaited_task(trial->trace, hop->task, hop->step))
            piece.task = wake->waker;
        else if (wake && wake->waker_kind == WL_WAKER_INTERRUPT)
            piece.interrupt = wake->waker;
    } else if (segment->phase & (WL_PHASE_OVERDUE | WL_PHASE_WAKING)) {
        piece.kind = segment->phase == WL_PHASE_OVERDUE ? WL_PART_TIMER : WL_PART_WAKING;
    } else if (occupant && occupant->is_idle) {
        piece.kind = WL_PART_IDLE_EXIT;
    } else if (occupant) {
        piece.kind = WL_PART_TASK;
        piece.task = occupant->id;
        piece.priority = segment->occupant_priority;
    }
    return piece;
}

/* A judge's last answer, which holds until the piece ends. Its length is what the judge has won. */
typedef struct {
    WlPart piece;
    gboolean claims;
} Answer;

static inline void ask(WlTrial *trial, const WlSegment *segment, const WlPart *plain,
                       const WlJudge *judge, WlTime start, Answer *answer)
{
    answer->piece = *plain;
    answer->piece.judge = judge;
    answer->piece.cause = judge->cause;
    answer->piece.start = start;
    answer->claims = !judge->claim || judge->claim(trial, segment, &answer->piece);
    answer->piece.end = CLAMP(answer->piece.end, start + 1, segment->to);
}

/* Asks on until the answer reaches past `time`. */
static void renew(Hearing *hearing, const WlSegment *segment, const WlPart *plain, WlTime time,
                  Answer *answer)
{
    do {
        if (answer->piece.length > 0)
            add_piece(hearing, &answer->piece);
        ask(hearing->trial, segment, plain, answer->piece.judge, answer->piece.end, answer);
    } while (answer->piece.end <= time);
}

/* Returns how far it got. */
static WlTime hear_segment(Hearing *hearing, guint32 index)
{
    const WlSegment *segment = &g_array_index(hearing->trial->path->segments, WlSegment, index);
    const WlPart plain = plain_piece(hearing->trial, index);
    Answer answers[G_N_ELEMENTS(judges)];
    /* Those that were asked, less those that have declined the rest of the segment. */
    gsize n_answers = 0;
    const WlJudge *const *unasked = judges_of(segment->phase);
    WlTime time = segment->from;
    while (time < segment->to && hearing->trial->effort++ < MOST_PIECES) {
        WlTime until = segment->to;
        for (gsize at = 0;; at++) {
            Answer *answer = &answers[at];
            while (at == n_answers) {
                ask(hearing->trial, segment, &plain, *unasked++, segment->from, answer);
                n_answers += answer->claims || answer->piece.end < segment->to;
            }
            if (answer->piece.end <= time)
                renew(hearing, segment, &plain, time, answer);
            until = MIN(until, answer->piece.end);
            if (answer->claims) {
                answer->piece.length += until - time;
                if (answer->piece.judge == hearing->trial->watched)
                    g_array_append_vals(hearing->trial->taken, &(WlRange){time, until}, 1);
                break;
            }
        }
        time = until;
    }
    for (gsize at = 0; at < n_answers; at++)
        if (answers[at].piece.length > 0)
            add_piece(hearing, &answers[at].piece);
    return time;
}

GArray *wl_trial_hear(WlTrial *trial, WlTime *examined_until)
{
    g_autoptr(GArray) totals = g_array_sized_new(FALSE, FALSE, sizeof(Total), USUAL_PARTS);
    guint n_chains = trial->path->segments->len + 2 * USUAL_PARTS + 1;
    Hearing hearing = {trial, g_array_sized_new(FALSE, FALSE, sizeof(WlPart), USUAL_PARTS), totals,
                       take_zeroed(trial, n_chains * sizeof(guint32)), n_chains};
    *examined_until = trial->subject->start;
    for (guint32 i = 0; i < trial->path->segments->len && trial->effort < MOST_PIECES; i++)
        *examined_until = hear_segment(&hearing, i);
    return hearing.parts;
}

GArray *wl_explanation_reason_times(const WlExplanation *explanation)
{
    g_auto(WlTrial) trial = wl_trial(explanation);
    trial.watched = explanation->judge;
    trial.taken = g_array_new(FALSE, FALSE, sizeof(WlRange));
    g_array_unref(wl_trial_hear(&trial, &(WlTime){0}));
    return trial.taken;
}
