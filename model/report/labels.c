#include <glib/gi18n-lib.h>

#include "report/wording.h"

static const struct {
    const char *name, *label;
} causes[WL_N_CAUSES] = {
    [WL_CAUSE_HIGHER_PRIORITY] = {"higher-priority", N_("Higher priority")},
    [WL_CAUSE_SAME_PRIORITY] = {"same-priority", N_("Same priority")},
    [WL_CAUSE_FAIR_SHARE] = {"fair-share", N_("Fair share")},
    [WL_CAUSE_PRIORITY_INVERSION] = {"priority-inversion", N_("Priority inversion")},
    [WL_CAUSE_BLOCKED] = {"blocked", N_("Blocked")},
    [WL_CAUSE_INTERRUPT] = {"interrupt", N_("Interrupt")},
    [WL_CAUSE_IDLE_EXIT] = {"idle-exit", N_("Leaving idle")},
    [WL_CAUSE_THROTTLED] = {"throttled", N_("Throttled")},
    [WL_CAUSE_OWN_WORK] = {"own-work", N_("Own work")},
    [WL_CAUSE_UNEXPLAINED] = {"unexplained", N_("Unexplained")},
};

static const struct {
    const char *name, *label;
} roles[] = {
    [WL_ROLE_VICTIM] = {"victim", N_("Victim")},
    [WL_ROLE_HOLDER] = {"holder", N_("Waited for")},
    [WL_ROLE_CULPRIT] = {"culprit", N_("Culprit")},
};

static const struct {
    const char *name, *label;
} part_kinds[WL_N_PART_KINDS] = {
    [WL_PART_RUNNING] = {"running", N_("Running")},
    [WL_PART_TASK] = {"task", NULL},
    [WL_PART_NOT_PREEMPTED] = {"not-preempted", NULL},
    [WL_PART_HARD_INTERRUPT] = {"hard-interrupt", NULL},
    [WL_PART_SOFT_INTERRUPT] = {"soft-interrupt", NULL},
    [WL_PART_TIMER] = {"timer", N_("Timer overdue")},
    [WL_PART_WAKING] = {"waking", N_("Being woken")},
    [WL_PART_IDLE_EXIT] = {"idle-exit", N_("Leaving idle")},
    [WL_PART_MIGRATION] = {"migration", N_("Moving to another CPU")},
    [WL_PART_THROTTLED] = {"throttled", N_("Throttled")},
    [WL_PART_ASLEEP] = {"asleep", N_("Asleep")},
    [WL_PART_BLOCKED] = {"blocked", N_("Blocked")},
    [WL_PART_UNKNOWN] = {"unknown", N_("Not recorded")},
    [WL_PART_REST] = {"rest", NULL},
};

const char *wl_cause_name(WlCause cause)
{
    return causes[cause].name;
}

const char *wl_cause_label(WlCause cause)
{
    return _(causes[cause].label);
}

const char *wl_role_name(WlRole role)
{
    return roles[role].name;
}

const char *wl_role_label(WlRole role)
{
    return _(roles[role].label);
}

const char *wl_part_kind_name(WlPartKind kind)
{
    return part_kinds[kind].name;
}

/* Equal names are one string, so pointers tell them apart. */
static gpointer find_shared_names(const WlTrace *trace, guint key)
{
    g_autoptr(GHashTable) seen = g_hash_table_new(NULL, NULL);
    GHashTable *shared = g_hash_table_new(NULL, NULL);
    for (guint32 id = trace->n_cpus; id < trace->tasks->len; id++)
        if (!g_hash_table_add(seen, (char *)wl_trace_task(trace, id)->name))
            g_hash_table_add(shared, (char *)wl_trace_task(trace, id)->name);
    return shared;
}

static gpointer make_name_with_pid(const WlTrace *trace, guint id)
{
    const WlTask *task = wl_trace_task(trace, id);
    return g_strdup_printf("%s %d", task->name, task->pid);
}

const char *wl_task_in_words(const WlTrace *trace, guint32 task)
{
    static const WlDerived shared = {find_shared_names, (GDestroyNotify)g_hash_table_unref};
    static const WlDerived with_pid = {make_name_with_pid, g_free};
    const char *name = wl_trace_task(trace, task)->name;
    return g_hash_table_contains((GHashTable *)wl_trace_derive(trace, &shared, 0), name)
               ? wl_trace_derive(trace, &with_pid, task)
               : name;
}

char *wl_task_with_priority(const WlTrace *trace, guint32 task, int priority)
{
    const char *name = wl_task_in_words(trace, task);
    if (priority == WL_NO_PRIORITY)
        return g_strdup(name);
    return g_strdup_printf("%s (%s)", name, wl_format_priority(priority).text);
}

/* A timer's function goes unnamed: that would mean parsing all of the kernel's symbols. */
char *wl_interrupt_in_words(const WlTrace *trace, guint32 id)
{
    const WlInterrupt *interrupt = wl_trace_interrupt(trace, id);
    if (interrupt->level == WL_INTERRUPT_TIMER)
        return g_strdup(_("a timer"));
    gboolean hard = interrupt->level == WL_INTERRUPT_HARD;
    if (interrupt->name == WL_NO_NAME && interrupt->number < 0)
        return g_strdup(hard ? _("an interrupt") : _("a softirq"));
    g_autofree char *name = wl_trace_interrupt_name(trace, id);
    return g_strdup_printf(hard ? _("the interrupt %s") : _("the %s"), name);
}

char *wl_part_waker(const WlTrace *trace, const WlPart *part)
{
    if (part->kind != WL_PART_ASLEEP && part->kind != WL_PART_BLOCKED)
        return NULL;
    if (part->task != WL_NO_TASK)
        return g_strdup(wl_task_in_words(trace, part->task));
    return part->interrupt == WL_NO_INTERRUPT ? NULL
                                              : wl_interrupt_in_words(trace, part->interrupt);
}

static char *plain_label(const WlTrace *trace, const WlPart *part)
{
    if (part->kind == WL_PART_TASK || part->kind == WL_PART_NOT_PREEMPTED) {
        g_autofree char *who = wl_task_with_priority(trace, part->task, part->priority);
        return part->kind == WL_PART_TASK ? g_steal_pointer(&who)
                                          : g_strdup_printf(_("Not yet preempted: %s"), who);
    }
    if (part->kind == WL_PART_TIMER && part->cause == WL_CAUSE_IDLE_EXIT)
        return g_strdup(_("Timer overdue, CPU idle"));
    g_autofree char *waker = wl_part_waker(trace, part);
    if (waker)
        return g_strdup_printf(part->kind == WL_PART_ASLEEP ? _("Asleep, woken by %s")
                                                            : _("Blocked, woken by %s"),
                               waker);
    if (part->interrupt == WL_NO_INTERRUPT)
        return g_strdup(_(part_kinds[part->kind].label));
    const WlInterrupt *interrupt = wl_trace_interrupt(trace, part->interrupt);
    WlInterruptLevel level = interrupt->level;
    g_autofree char *name =
        interrupt->address && !wl_symbols_find(trace->symbols, interrupt->address)
            ? g_strdup_printf("0x%" G_GINT64_MODIFIER "x", interrupt->address)
            : wl_trace_interrupt_name(trace, part->interrupt);
    if (level == WL_INTERRUPT_TIMER)
        return interrupt->address || interrupt->name ? g_strdup_printf(_("Timer handler %s"), name)
                                                     : g_strdup(_("Timer handler"));
    return level == WL_INTERRUPT_HARD ? g_strdup_printf(_("Interrupt %s"), name)
                                      : g_steal_pointer(&name);
}

char *wl_part_label(const WlTrace *trace, const WlPart *part, guint32 victim)
{
    const WlTask *owner = wl_trace_task(trace, part->owner);
    if (part->kind == WL_PART_RUNNING) {
        g_autofree char *who = wl_task_with_priority(trace, owner->id, part->priority);
        return g_strdup_printf(_("%s running"), who);
    }
    g_autofree char *plain = plain_label(trace, part);
    if (part->owner == victim)
        return g_steal_pointer(&plain);
    if (part->kind == WL_PART_TASK)
        return g_strdup_printf(_("%s, ahead of %s"), plain, wl_task_in_words(trace, owner->id));
    return g_strdup_printf(_("%s: %s"), wl_task_in_words(trace, owner->id), plain);
}

char *wl_boost_describe(const WlTrace *trace, const WlBoost *boost)
{
    g_autofree char *who = wl_task_with_priority(trace, boost->task, boost->own_priority);
    WlLabel priority = wl_format_priority(boost->priority);
    WlLabel length = wl_format_duration(boost->end - boost->start);
    if (boost->donor == WL_NO_TASK)
        return g_strdup_printf(_("%s was boosted to %s for %s by priority inheritance."), who,
                               priority.text, length.text);
    return g_strdup_printf(_("%s boosted %s to %s for %s by priority inheritance."),
                           wl_task_in_words(trace, boost->donor), who, priority.text, length.text);
}
