#include "explain/ledger.h"

/* Some tens of milliseconds. */
#define EFFORT 200000
#define EFFORT_OF_NEW_ENTRY 10

static guint hash_part(gconstpointer data)
{
    const WlPart *part = data;
    return ((part->task * 8191 + part->owner) * 127 + part->interrupt) * 31 + part->kind;
}

static gboolean equal_parts(gconstpointer a, gconstpointer b)
{
    const WlPart *left = a, *right = b;
    return left->kind == right->kind && left->cause == right->cause && left->task == right->task &&
           left->priority == right->priority && left->interrupt == right->interrupt &&
           left->owner == right->owner;
}

void wl_ledger_init(WlLedger *ledger, const WlTrace *trace)
{
    *ledger = (WlLedger){.trace = trace,
                         .entries = g_ptr_array_new_with_free_func(g_free),
                         .index = g_hash_table_new(hash_part, equal_parts),
                         .rest = WL_NO_STEP,
                         .effort_left = EFFORT};
}

void wl_ledger_clear(WlLedger *ledger)
{
    g_hash_table_unref(ledger->index);
    g_ptr_array_unref(ledger->entries);
}

void wl_ledger_charge(WlLedger *ledger, WlPart piece)
{
    if (piece.length <= 0)
        return;
    piece.owner = wl_path_last(&ledger->path)->task->id;
    WlEntry *entry = g_hash_table_lookup(ledger->index, &piece);
    WlTime total = piece.length + (entry ? entry->part.length : 0);
    if (!entry) {
        entry = g_memdup2(&(WlEntry){.part = piece}, sizeof *entry);
        g_ptr_array_add(ledger->entries, entry);
        g_hash_table_add(ledger->index, entry);
        ledger->effort_left -= EFFORT_OF_NEW_ENTRY;
    }
    gboolean on_several_cpus = entry->part.on_several_cpus || piece.cpu != entry->part.cpu;
    if (piece.length > entry->longest)
        *entry = (WlEntry){piece, piece.length, ledger->path};
    entry->part.length = total;
    entry->part.on_several_cpus = on_several_cpus;
}

gboolean wl_ledger_spend(WlLedger *ledger, WlTime from, WlTime to)
{
    if (ledger->effort_left-- > 0)
        return TRUE;
    ledger->unexamined += to - from;
    return FALSE;
}

/* The interrupt on a track at `time`, if any. Brings `until` forward to the track's next change. */
static guint32 interrupt_at(const WlSteps *track, WlTime time, guint32 *step, WlTime *until)
{
    *step =
        *step == WL_NO_STEP ? wl_steps_find(track, time) : wl_steps_find_from(track, time, *step);
    if (*step == WL_NO_STEP) {
        *until = track->length ? MIN(*until, track->times[0]) : *until;
        return WL_NO_INTERRUPT;
    }
    *until = MIN(*until, wl_steps_end(track, *step));
    guint32 value = track->values[*step];
    return wl_span_class(value) == WL_INTERRUPT_NONE ? WL_NO_INTERRUPT : wl_span_payload(value);
}

void wl_ledger_charge_net(WlLedger *ledger, WlPart piece)
{
    /* A timer's handler counts only where the interrupt around it was not recorded. */
    static const WlInterruptLevel levels[] = {WL_INTERRUPT_HARD, WL_INTERRUPT_SOFT,
                                              WL_INTERRUPT_TIMER};
    const WlSteps *tracks = ledger->trace->cpus[piece.cpu].interrupts;
    guint32 steps[] = {WL_NO_STEP, WL_NO_STEP, WL_NO_STEP};
    piece.length = 0;
    for (WlTime time = piece.start, until; time < piece.end; time = until) {
        if (!wl_ledger_spend(ledger, time, piece.end)) {
            piece.end = time;
            break;
        }
        until = piece.end;
        guint32 id = WL_NO_INTERRUPT;
        gsize at = 0;
        for (; at < G_N_ELEMENTS(levels) && id == WL_NO_INTERRUPT; at++)
            id = interrupt_at(&tracks[levels[at]], time, &steps[at], &until);
        if (id == WL_NO_INTERRUPT) {
            piece.length += until - time;
            continue;
        }
        WlPart taken = wl_piece(levels[at - 1] == WL_INTERRUPT_SOFT ? WL_PART_SOFT_INTERRUPT
                                                                    : WL_PART_HARD_INTERRUPT,
                                WL_CAUSE_INTERRUPT, time, until, piece.cpu);
        taken.interrupt = id;
        wl_ledger_charge(ledger, taken);
    }
    wl_ledger_charge(ledger, piece);
}
