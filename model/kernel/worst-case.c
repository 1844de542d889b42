#include "kernel/worst-case.h"

#include <glib/gi18n-lib.h>

typedef struct {
    const char *tracer, *label, *sentence;
} Section;

static const Section sections[] = {
    {"irqsoff", N_("Interrupts off"), N_("Interrupts were off on CPU %u for %s.")},
    {"preemptoff", N_("Preemption off"), N_("Preemption was off on CPU %u for %s.")},
    {"preemptirqsoff", N_("Scheduling off"),
     N_("Interrupts or preemption were off on CPU %u for %s.")},
};

/* A wakeup tracer's task is the one that waits; the other tracers' is the one that ran. */
static int cpu_of_worst_case(const WlTrace *trace, const WlTask *task, WlTime end)
{
    guint32 cpu = task ? wl_steps_at(&task->cpus, end, G_MAXUINT32) : G_MAXUINT32;
    if (cpu < trace->n_cpus)
        return (int)cpu;
    cpu = 0;
    for (guint other = 1; other < trace->n_cpus; other++)
        if (trace->cpus[other].n_events > trace->cpus[cpu].n_events)
            cpu = other;
    return (int)cpu;
}

static gpointer make_worst_case(const WlTrace *trace, guint unused)
{
    WlPoint *point = g_new0(WlPoint, 1);
    int pid = trace->worst_case_pid;
    if (trace->timeless || trace->n_events == 0 || trace->worst_case == 0)
        return point;
    point->value = trace->worst_case;
    /* A report counts from the start of its worst case, unless it was told to give real times. */
    point->time = trace->start <= point->value ? 0 : trace->start;
    WlTime end = point->time + point->value;
    const WlTask *task = pid ? wl_trace_task_at(trace, pid, 0, end) : NULL;
    point->tag = cpu_of_worst_case(trace, task, end);
    point->task = task ? task->id : pid == 0 ? point->tag : WL_NO_TASK;
    return point;
}

const WlPoint *wl_worst_case(const WlTrace *trace)
{
    static const WlDerived derived = {make_worst_case, g_free};
    const WlPoint *point = wl_trace_derive(trace, &derived, 0);
    return point->value > 0 ? point : NULL;
}

/* NULL for the wakeup tracers. */
static const Section *section_of(const WlTrace *trace)
{
    g_auto(GStrv) details = g_strsplit(trace->format_detail ? trace->format_detail : "", ", ", 0);
    for (gsize i = 0; i < G_N_ELEMENTS(sections); i++)
        if (g_strv_contains((const char *const *)details, sections[i].tracer))
            return &sections[i];
    return NULL;
}

gboolean wl_worst_case_is_section(const WlTrace *trace, gboolean *interrupts_off)
{
    const Section *section = section_of(trace);
    *interrupts_off = section == &sections[0];
    return section != NULL;
}

const char *wl_worst_case_label(const WlTrace *trace)
{
    const Section *section = section_of(trace);
    return section ? _(section->label) : _("Wake-up latency");
}

static guint8 function_role(const WlEventType *type)
{
    return g_str_equal(type->name, "function");
}

/* The tracer notes the callers that began and ended the section, as its first and last calls. */
static char *describe_ends(const WlTrace *trace)
{
    g_autoptr(WlPass) pass = wl_pass_new(trace, function_role, NULL, WL_ALL_TIME);
    WlSighting first, last = {0};
    if (!wl_pass_next(pass, &first))
        return NULL;
    for (WlSighting at; wl_pass_next(pass, &at);)
        last = at;
    if (!last.ref.stream || wl_trace_is_blind(trace, trace->start, last.time))
        return NULL;
    wl_pass_read(pass, first.ref);
    WlName began = wl_pass_function(pass, "parent_ip");
    wl_pass_read(pass, last.ref);
    WlName ended = wl_pass_function(pass, "parent_ip");
    if (!began || !ended)
        return NULL;
    if (began == ended)
        return g_strdup_printf(_("That began and ended in %s."), wl_names_get(trace->names, began));
    return g_strdup_printf(_("That began in %s and ended in %s."),
                           wl_names_get(trace->names, began), wl_names_get(trace->names, ended));
}

char *wl_worst_case_sentence(const WlTrace *trace, WlNamer *namer)
{
    const WlPoint *worst = wl_worst_case(trace);
    const Section *section = section_of(trace);
    WlLabel length = wl_format_duration_exact(worst->value);
    if (!section)
        return g_strdup_printf(
            _("%s waited for CPU %u for %s after its wake-up, the longest that the tracer saw."),
            worst->task == WL_NO_TASK
                ? _("A task")
                : wl_shown_name(namer, WL_NAME_TASK, wl_trace_task(trace, worst->task)->name),
            worst->tag, length.text);
    g_autofree char *fact = g_strdup_printf(_(section->sentence), worst->tag, length.text);
    g_autofree char *ends = describe_ends(trace);
    return g_strjoin(" ", fact, ends, NULL);
}
