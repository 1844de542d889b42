/* The task ran from one page fault into the next. No event ends a fault, so only runs of them
 * count. */
#include "explain/judge.h"
#include "kernel/preemption.h"
#include "kernel/processes.h"

/* In paces of the machine: what a plain fault takes at most, and the gap that ends a run. */
#define PLAIN_FAULT 3
#define LONGEST_FAULT 200
#define LEAST_RUN 8
#define PAGE_SIZE 4096
#define WRITE_TO_PRESENT_PAGE 3 /* In x86's error code. */

WL_DEFINE_ROLES(fault_roles, "page_fault_user", "page_fault_kernel")

static WlScan scan_faults(const WlTrace *trace, const WlSegment *segment, WlTime from)
{
    return wl_scan(trace, fault_roles(trace), segment->cpu, segment->owner,
                   (WlRange){from, segment->to - 1});
}

typedef struct {
    WlTime first, last;
    guint count, n_plain;
} Run;

/* Some faults take far longer than others; but if few follow closely, there is work in between. */
static gboolean is_storm(const Run *run, WlTime pace)
{
    if (run->count < LEAST_RUN || run->last == run->first)
        return FALSE;
    WlTime mean = (run->last - run->first) / run->count;
    return mean <= (run->n_plain >= run->count / 4 ? 4 : 2) * PLAIN_FAULT * pace;
}

static gboolean claim(WlTrial *trial, const WlSegment *segment, WlPart *piece)
{
    static const char *const handlers[] = {"page_fault", "handle_mm_fault", NULL};
    if (segment->depth > 0 || fault_roles(trial->trace)->count == 0)
        return wl_victim_runs_in(trial, segment, FALSE, handlers);
    WlTime pace = wl_machine_pace(trial->trace);
    WlScan scan = scan_faults(trial->trace, segment, piece->start);
    Run run = {.last = WL_NO_TIME};
    for (WlSighting fault; wl_scan_next(&scan, &fault); run.last = fault.time, run.count++) {
        WlTime gap = fault.time - run.last;
        if (gap > LONGEST_FAULT * pace && is_storm(&run, pace))
            break;
        if (gap > LONGEST_FAULT * pace)
            run = (Run){.first = fault.time};
        run.n_plain += gap <= PLAIN_FAULT * pace;
    }
    if (!is_storm(&run, pace))
        return piece->start == segment->from && wl_victim_runs_in(trial, segment, FALSE, handlers);
    piece->inferred = run.n_plain < run.count / 4;
    piece->end = run.first > piece->start ? run.first : run.last;
    return run.first <= piece->start;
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
    guint64 count = count_faults(found);
    if (count > 0)
        wl_say(words, _("It took %s page faults, which followed one another for %s."),
               wl_format_count(count).text, wl_phrase_reason_time(words, found));
    else
        wl_say(words, _("It ran mostly in page faults for %s."),
               wl_phrase_reason_time(words, found));
    return _("page faults");
}

/* The thread that had just forked its process, if it is pages that were there that fault. */
static const WlTask *find_forker(const WlExplanation *found)
{
    const WlTrace *trace = found->trace;
    g_autoptr(WlPass) pass = wl_pass_new_reader(trace);
    WlSighting fault;
    if (!wl_scan_first(scan_faults(trace, wl_main_segment(found), found->main.start), &fault) ||
        (wl_read_number(wl_pass_decoder(pass), fault.ref, "error_code", 0) &
         WRITE_TO_PRESENT_PAGE) != WRITE_TO_PRESENT_PAGE)
        return NULL;
    guint32 process = wl_process_of(trace, found->subject.task);
    for (guint32 id = trace->tasks->len; process != WL_NO_TASK && id-- > trace->n_cpus;) {
        const WlTask *child = wl_trace_task(trace, id);
        if (child->parent != WL_NO_TASK && child->born > fault.time - WL_SECOND &&
            child->born < found->subject.end && wl_process_of(trace, child->parent) == process &&
            wl_process_of(trace, id) != process)
            return wl_trace_task(trace, child->parent);
    }
    return NULL;
}

static void advise(WlWords *words, const WlExplanation *found)
{
    const char *name = wl_phrase_task(words, found->subject.task);
    guint64 count = count_faults(found);
    const WlTask *forker = find_forker(found);
    if (forker)
        wl_say(
            words,
            _("%s forked, which made this memory copy-on-write. Have it use posix_spawn, or mark "
              "the memory MADV_DONTFORK."),
            wl_phrase_task(words, forker->id));
    else if (count > 0)
        wl_say(words,
               _("Have %s touch this memory beforehand (%s, if pages are 4 kB) and call mlockall."),
               name, wl_phrase_size(words, count * PAGE_SIZE));
    else
        wl_say(words, _("Have %s touch this memory beforehand and call mlockall."), name);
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
