#include "events/event-menu.h"

#include <glib/gi18n.h>

#include "hit.h"
#include "timeline/row-items.h"
#include "widgets/menus.h"

/* Takes the labels. */
static void add_pair(GMenu *menu, const char *column, const char *value, char *only, char *hide)
{
    GMenu *section = wl_menu_add_section(menu);
    wl_menu_add_literal(section, only, "win.add-filter",
                        g_variant_new_printf("%s == %s", column, value));
    wl_menu_add_literal(section, hide, "win.add-filter",
                        g_variant_new_printf("%s != %s", column, value));
    g_free(only);
    g_free(hide);
}

static gboolean has_namesake(const WlTrace *trace, const WlTask *task)
{
    for (guint32 id = trace->n_cpus; id < trace->tasks->len; id++)
        if (id != task->id && g_str_equal(wl_trace_task(trace, id)->name, task->name))
            return TRUE;
    return FALSE;
}

static void add_task_filters(GMenu *menu, const WlTrace *trace, const WlTask *task, WlTime time)
{
    const char *name = wl_trace_task_name_at(trace, task, time);
    g_autofree char *value = wl_filter_quote(name);
    add_pair(menu, "TASK", value, g_strdup_printf(_("Show Only Events of %s"), name),
             g_strdup_printf(_("Hide Events of %s"), name));
    if (task->is_idle || !has_namesake(trace, task))
        return;
    g_autofree char *pid = g_strdup_printf("%d", task->pid);
    add_pair(menu, "PID", pid, g_strdup_printf(_("Show Only Events of Thread %d"), task->pid),
             g_strdup_printf(_("Hide Events of Thread %d"), task->pid));
}

static void add_event_filters(GMenu *menu, const char *name)
{
    g_autofree char *value = wl_filter_quote(name);
    add_pair(menu, "EVENT", value, g_strdup_printf(_("Show Only %s"), name),
             g_strdup_printf(_("Hide %s"), name));
}

static void add_cpu_filters(GMenu *menu, int cpu)
{
    g_autofree char *value = g_strdup_printf("%d", cpu);
    add_pair(menu, "CPU", value, g_strdup_printf(_("Show Only Events on CPU %d"), cpu),
             g_strdup_printf(_("Hide Events on CPU %d"), cpu));
}

static void add_event_items(GMenu *menu, const WlScene *scene, WlListed event)
{
    const WlStream *stream = event.ref.stream;
    const WlTrace *trace = wl_scene_trace_of(scene, event.source);
    WlTime time = wl_stream_time(stream, event.ref.index);
    const WlTask *task =
        wl_trace_task_at(trace, wl_stream_pid(stream, event.ref.index), stream->cpu, time);
    GMenu *section = wl_menu_add_section(menu);
    if (task && !task->is_idle)
        wl_menu_add_row_toggle(section, scene, (WlRowKey){event.source, &wl_task_row, task->id});
    wl_menu_add_row_toggle(section, scene, (WlRowKey){event.source, &wl_cpu_row, stream->cpu});
    if (task)
        add_task_filters(menu, trace, task, time);
    add_event_filters(menu, wl_trace_type(trace, stream->types[event.ref.index])->name);
    add_cpu_filters(menu, stream->cpu);
}

GMenu *wl_event_menu_new(const WlScene *scene, WlListed event)
{
    GMenu *menu = g_menu_new(), *section = wl_menu_add_section(menu);
    if (event.ref.stream) {
        g_menu_append(section, _("Show Details"), "win.show-details");
        g_menu_append(section, _("Copy"), "win.copy-events");
        if (event.source == 0)
            g_menu_append(section, _("Plot…"), "win.new-plot");
        add_event_items(menu, scene, event);
    }
    section = wl_menu_add_section(menu);
    g_menu_append(section, _("Clear Filters"), "win.clear-filters");
    g_menu_append(section, _("Save List as CSV…"), "win.save-list");
    return menu;
}

void wl_event_menu_extend_timeline(GMenu *menu, const WlScene *scene, const WlHit *hit,
                                   const WlRow *row)
{
    g_autoptr(GMenu) filters = g_menu_new();
    if (hit->task != WL_NO_TASK)
        add_task_filters(filters, scene->trace, wl_trace_task(scene->trace, hit->task),
                         hit->span.from == WL_NO_TIME ? scene->trace->end : hit->span.from);
    if (row && row->kind->scope == WL_SCOPE_CPU)
        add_cpu_filters(filters, (int)row->id);
    GMenu *section = wl_menu_add_section(filters);
    g_menu_append(section, _("Choose Events, Tasks or CPUs…"), "win.pick-filter");
    g_menu_append(section, _("Clear Filters"), "win.clear-filters");
    section = wl_menu_add_section(menu);
    g_menu_append_submenu(section, _("Filter"), G_MENU_MODEL(filters));
    if (scene->selection.from != WL_NO_TIME)
        g_menu_append(section, _("Save Selection as Trace…"), "win.cut");
}
