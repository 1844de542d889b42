#include "explain/judge.h"
#include "kernel/profile.h"

/* Some tens of milliseconds. */
#define MOST_PIECES 200000
#define MEMO_EFFORT 10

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

WlTrial wl_trial(const WlExplanation *explanation)
{
    return (WlTrial){explanation->trace, &explanation->subject, .path = &explanation->path};
}

void wl_trial_clear(WlTrial *trial)
{
    g_clear_pointer(&trial->pass, wl_pass_free);
    g_clear_pointer(&trial->memos, g_hash_table_unref);
}

WlPass *wl_trial_pass(WlTrial *trial)
{
    return trial->pass ? trial->pass : (trial->pass = wl_pass_new_reader(trial->trace));
}

gboolean wl_victim_runs_in(WlTrial *trial, const WlSegment *segment, gboolean in_user_code,
                           const char *const *fragments)
{
    return segment->depth == 0 && segment->phase == WL_PHASE_RUNNING &&
           !wl_is_negligible(trial, segment->to - segment->from) &&
           wl_samples_are_in(trial->trace, wl_trial_pass(trial), segment->owner,
                             (WlRange){segment->from, segment->to}, in_user_code, fragments);
}

typedef struct Memo {
    WlMemoFunc make;
    struct Memo *next; /* About the same hop. */
    gint64 data[];
} Memo;

static void free_memos(gpointer first)
{
    for (Memo *memo = first, *next; memo; memo = next) {
        next = memo->next;
        g_free(memo);
    }
}

gconstpointer wl_trial_recall(WlTrial *trial, WlMemoFunc make, gsize size, const WlHop *hop)
{
    if (!trial->memos)
        trial->memos = g_hash_table_new_full(NULL, NULL, NULL, free_memos);
    Memo *memo = g_hash_table_lookup(trial->memos, hop);
    while (memo && memo->make != make)
        memo = memo->next;
    if (memo)
        return memo->data;
    memo = g_malloc0(sizeof *memo + size);
    memo->make = make;
    make(trial, hop, memo->data);
    g_hash_table_steal_extended(trial->memos, hop, NULL, (gpointer *)&memo->next);
    g_hash_table_insert(trial->memos, (gpointer)hop, memo);
    trial->effort += MEMO_EFFORT;
    return memo->data;
}

typedef struct {
    WlPart part;
    WlTime longest;
} Total;

static guint hash_part(gconstpointer data)
{
    const WlPart *part = data;
    return ((part->task * 8191 + part->owner) * 127 + part->interrupt) * 31 + part->kind;
}

static gboolean equal_parts(gconstpointer a, gconstpointer b)
{
    const WlPart *left = a, *right = b;
    return left->kind == right->kind && left->judge == right->judge &&
           left->cause == right->cause && left->task == right->task &&
           left->priority == right->priority && left->interrupt == right->interrupt &&
           left->owner == right->owner && left->site == right->site;
}

typedef struct {
    WlTrial *trial;
    GPtrArray *totals;
    GHashTable *by_part;
} Hearing;

static void add_piece(Hearing *hearing, const WlPart *piece)
{
    if (piece->length == 0)
        return;
    Total *total = g_hash_table_lookup(hearing->by_part, piece);
    if (!total) {
        total = g_memdup2(&(Total){*piece, piece->length}, sizeof *total);
        g_ptr_array_add(hearing->totals, total);
        g_hash_table_add(hearing->by_part, total);
        return;
    }
    WlPart sum = total->part;
    if (piece->length > total->longest)
        *total = (Total){*piece, piece->length};
    total->part.length = sum.length + piece->length;
    total->part.on_several_cpus = sum.on_several_cpus || piece->cpu != sum.cpu;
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

/* Asks on until the answer reaches past `time`. */
static void renew(Hearing *hearing, const WlSegment *segment, const WlPart *plain,
                  const WlJudge *judge, WlTime time, Answer *answer)
{
    do {
        WlTime start = answer->piece.end;
        add_piece(hearing, &answer->piece);
        answer->piece = *plain;
        answer->piece.judge = judge;
        answer->piece.cause = judge->cause;
        answer->piece.start = start;
        answer->claims = !judge->claim || judge->claim(hearing->trial, segment, &answer->piece);
        answer->piece.end = CLAMP(answer->piece.end, start + 1, segment->to);
    } while (answer->piece.end <= time);
}

/* Returns how far it got. */
static WlTime hear_segment(Hearing *hearing, guint32 index)
{
    const WlSegment *segment = &g_array_index(hearing->trial->path->segments, WlSegment, index);
    const WlPart plain = plain_piece(hearing->trial, index);
    Answer answers[G_N_ELEMENTS(judges)];
    /* Those that were asked, less those that have declined the rest of the segment. */
    gsize n_answers = 0, n_asked = 0;
    WlTime time = segment->from;
    while (time < segment->to && hearing->trial->effort++ < MOST_PIECES) {
        WlTime until = segment->to;
        for (gsize at = 0;; at++) {
            Answer *answer = &answers[at];
            while (at == n_answers) {
                const WlJudge *judge = judges[n_asked++];
                if (!(judge->phases & segment->phase))
                    continue;
                answer->piece.end = segment->from;
                answer->piece.length = 0;
                renew(hearing, segment, &plain, judge, time, answer);
                n_answers += answer->claims || answer->piece.end < segment->to;
            }
            if (answer->piece.end <= time)
                renew(hearing, segment, &plain, answer->piece.judge, time, answer);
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
        add_piece(hearing, &answers[at].piece);
    return time;
}

GArray *wl_trial_hear(WlTrial *trial, WlTime *examined_until)
{
    g_autoptr(GPtrArray) totals = g_ptr_array_new_with_free_func(g_free);
    g_autoptr(GHashTable) by_part = g_hash_table_new(hash_part, equal_parts);
    Hearing hearing = {trial, totals, by_part};
    *examined_until = trial->subject->start;
    for (guint32 i = 0; i < trial->path->segments->len && trial->effort < MOST_PIECES; i++)
        *examined_until = hear_segment(&hearing, i);
    GArray *parts = g_array_sized_new(FALSE, FALSE, sizeof(WlPart), totals->len);
    for (guint i = 0; i < totals->len; i++)
        g_array_append_vals(parts, totals->pdata[i], 1);
    return parts;
}

GArray *wl_explanation_reason_times(const WlExplanation *explanation)
{
    g_auto(WlTrial) trial = wl_trial(explanation);
    trial.watched = explanation->judge;
    trial.taken = g_array_new(FALSE, FALSE, sizeof(WlRange));
    g_array_unref(wl_trial_hear(&trial, &(WlTime){0}));
    return trial.taken;
}
