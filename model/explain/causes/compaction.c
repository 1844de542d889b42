/* The kernel moved pages to make a large free block, and the task did that or waited for it. */
#include "explain/sleeping.h"

static gboolean claim(WlTrial *trial, const WlSegment *segment, WlPart *piece)
{
    return wl_claim_detour(trial, segment, piece, WL_DETOUR_COMPACTION, WL_SLEEP_COMPACTION);
}

static const char *tell(WlWords *words, const WlExplanation *found)
{
    wl_say(words, _("It lost %s while the kernel moved pages to make a large free block."),
           wl_phrase_reason_time(words, found));
    return _("memory compaction");
}

static void advise(WlWords *words, const WlExplanation *found)
{
    const char *function = wl_names_get(words->trace->names, wl_main_sleep(found).function);
    if (strstr(function, "migration_entry"))
        wl_say(words,
               _("Have %s call mlockall, and set vm.compact_unevictable_allowed to 0, so that its "
                 "pages stay where they are."),
               wl_phrase_task(words, found->subject.task));
    else
        wl_say(words,
               _("Have %s allocate its memory beforehand; or, if it is for huge pages, write "
                 "“defer” to /sys/kernel/mm/transparent_hugepage/defrag."),
               wl_phrase_task(words, found->subject.task));
}

const WlJudge wl_compaction_judge = {
    .reason = "compaction",
    .label = N_("Memory compaction"),
    .cause = WL_CAUSE_BLOCKED,
    .phases = WL_PHASES_OF_SLEEP,
    .names_parts = TRUE,
    .claim = claim,
    .tell = tell,
    .advise = advise,
};
