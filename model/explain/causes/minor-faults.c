/* The task ran from one page fault into the next. No event ends a fault, so only runs of them
 * count. */
#include "explain/judge.h"
#include "kernel/preemption.h"

/* Faults that lie further apart than this many of the machine's paces have work between them. */
#define PACES_PER_FAULT 5
#define LEAST_RUN 8
#define PAGE_SIZE 4096

WL_DEFINE_ROLES(fault_roles, "page_fault_user", "page_fault_kernel")

static WlScan scan_faults(const WlTrace *trace, const WlSegment *segment, WlTime from)
{
    return wl_scan(trace, fault_roles(trace), segment->cpu, segment->owner,
                   (WlRange){from, segment->to - 1});
}

static gboolean claim(WlTrial *trial, const WlSegment *segment, WlPart *piece)
{
    if (segment->depth > 0 || fault_roles(trial->trace)->count == 0)
        return FALSE;
    WlTime most = PACES_PER_FAULT * wl_machine_pace(trial->trace), first = 0, last = WL_NO_TIME;
    WlScan scan = scan_faults(trial->trace, segment, piece->start);
    guint count = 0;
    for (WlSighting fault; wl_scan_next(&scan, &fault); last = fault.time, count++) {
        if (fault.time - last <= most)
            continue;
        if (count >= LEAST_RUN)
            break;
        first = fault.time;
        count = 0;
    }
    if (count >= LEAST_RUN && last > first)
        piece->end = first > piece->start ? first : last;
    return count >= LEAST_RUN && last > first && first <= piece->start;
}

static guint64 count_faults(const WlExplanation *found)
{
    guint64 count = 0;
    for (guint i = 0; i < found->path.segments->len; i++) {
        const WlSegment *segment = &g_array_index(found->path.segments, WlSegment, i);
        if (segment->depth == 0 && segment->phase == WL_PHASE_RUNNING)
            count += wl_scan_count(scan_faults(found->trace, segment, segment->from));
    }
    return count;
}

static const char *tell(WlWords *words, const WlExplanation *found)
{
    wl_say(words, _("It took %s page faults, which followed one another for %s."),
           wl_format_count(count_faults(found)).text, wl_phrase_reason_time(words, found));
    return _("page faults");
}

static void advise(WlWords *words, const WlExplanation *found)
{
    wl_say(words,
           _("Have %s touch this memory beforehand (%s, if pages are 4 kB) and call mlockall."),
           wl_phrase_task(words, found->subject.task),
           wl_phrase_size(words, count_faults(found) * PAGE_SIZE));
}

const WlJudge wl_minor_faults_judge = {
    .reason = "minor-faults",
    .label = N_("Page faults"),
    .cause = WL_CAUSE_OWN_WORK,
    .phases = WL_PHASE_RUNNING,
    .names_parts = TRUE,
    .claim = claim,
    .tell = tell,
    .advise = advise,
};
