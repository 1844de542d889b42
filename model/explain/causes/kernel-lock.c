/* The task waited for a lock inside the kernel. */
#include "explain/locks.h"

typedef struct {
    const char *takers[12]; /* Fragments of the names of functions that take it. */
    const char *name, *remedy;
} Lock;

static const Lock locks[] = {
    {{"mmap", "munmap", "mprotect", "madvise", "mremap", "mlock", "brk", "addr_fault", "page_fault",
      "find_vma", "vma_start"},
     N_("the lock on its process’s memory map"),
     N_("Have %s map, unmap and fault in memory in smaller pieces or in another process; or have "
        "%s "
        "map all that it needs beforehand.")},
    {{"write_iter", "read_iter", "buffered_write", "xfs_ilock", "truncate", "fallocate",
      "fdget_pos"},
     N_("the lock on a file"),
     N_("Have %s read and write in smaller pieces, or give %s a file of its own.")},
    {{"path_openat", "lookup_", "iterate_dir", "unlinkat", "filename_create", "rename"},
     N_("the lock on a directory"),
     N_("Keep %s out of that directory, or have %s open its files beforehand.")},
};

static gboolean claim(WlTrial *trial, const WlSegment *segment, WlPart *piece)
{
    static const char *const spins[] = {"spin_on_owner", "optimistic_spin", "lock_slowpath",
                                        "slowlock", NULL};
    return wl_claim_detour(trial, segment, piece, WL_DETOUR_LOCK, WL_SLEEP_KERNEL_LOCK) ||
           (piece->start == segment->from && piece->end == segment->to &&
            wl_victim_runs_in(trial, segment, FALSE, spins));
}

static const Lock *find_lock(const WlExplanation *found)
{
    const char *function = wl_names_get(found->trace->names, wl_main_sleep(found).function);
    for (const Lock *lock = locks; lock < locks + G_N_ELEMENTS(locks); lock++)
        for (const char *const *taker = lock->takers; *taker; taker++)
            if (strstr(function, *taker))
                return lock;
    return NULL;
}

static const char *tell(WlWords *words, const WlExplanation *found)
{
    const Lock *lock = find_lock(found);
    return wl_tell_lock(words, found,
                        lock              ? _(lock->name)
                        : found->inferred ? _("something in the kernel, probably a lock")
                                          : _("a kernel lock"));
}

static void advise(WlWords *words, const WlExplanation *found)
{
    const Lock *lock = find_lock(found);
    WlSleep sleep = wl_main_sleep(found);
    const char *victim = wl_phrase_task(words, found->subject.task);
    if (lock && found->culprit != WL_NO_TASK)
        wl_say(words, _(lock->remedy), wl_phrase_task(words, found->culprit), victim);
    else if (sleep.call)
        wl_say(words, _("Move the call to %s out of %s, into a thread that may wait."),
               wl_names_get(words->trace->names, sleep.call), victim);
}

const WlJudge wl_kernel_lock_judge = {
    .reason = "kernel-lock",
    .label = N_("Kernel lock"),
    .cause = WL_CAUSE_BLOCKED,
    .phases = WL_PHASES_OF_SLEEP,
    .names_site = TRUE,
    .claim = claim,
    .blame = wl_blame_awaited,
    .tell = tell,
    .deed = N_("%s holds the lock"),
    .advise = advise,
    .doubt = wl_doubt_sleep,
};
