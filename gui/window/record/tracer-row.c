#include "record/tracer-row.h"

#include <glib/gi18n.h>

#include "record/recorder.h"
#include "widgets/widgets.h"

static const struct {
    const char *name, *description;
} tracers[] = {
    {"", NULL},
    {"function", N_("Every call of the chosen kernel functions")},
    {"function_graph", N_("Kernel calls, nested and timed")},
    {"wakeup", N_("The worst wake-up of the highest-priority task")},
    {"wakeup_rt", N_("The worst wake-up of a real-time task")},
    {"wakeup_dl", N_("The worst wake-up of a deadline task")},
    {"irqsoff", N_("The longest time with interrupts off")},
    {"preemptoff", N_("The longest time with preemption off")},
    {"preemptirqsoff", N_("The longest time with interrupts or preemption off")},
    {"timerlat", N_("The latency of a timer’s interrupt and thread")},
    {"osnoise", N_("The time that the system takes from a busy thread")},
    {"hwlat", N_("Stalls caused by hardware and firmware")},
    {"blk", N_("Block I/O of chosen devices, as blktrace sees it")},
    {"mmiotrace", N_("A driver’s memory-mapped I/O; stops all CPUs but one")},
};

static void describe(AdwComboRow *row)
{
    const char *description = tracers[adw_combo_row_get_selected(row)].description;
    const char *remedy =
        g_hash_table_lookup(g_object_get_data(G_OBJECT(row), "remedies"), wl_tracer_row_name(row));
    g_autofree char *subtitle = remedy ? g_strdup_printf(_("Not available: %s"), remedy)
                                       : g_strdup(description ? _(description) : "");
    adw_action_row_set_subtitle(ADW_ACTION_ROW(row), subtitle);
    wl_set_css_class(GTK_WIDGET(row), "error", remedy != NULL);
}

void wl_tracer_row_set_up(AdwComboRow *row)
{
    g_autoptr(GtkStringList) names = gtk_string_list_new(NULL);
    for (gsize i = 0; i < G_N_ELEMENTS(tracers); i++)
        gtk_string_list_append(names, i ? tracers[i].name : C_("tracer", "None"));
    g_object_set_data_full(G_OBJECT(row), "remedies",
                           g_hash_table_new_full(g_str_hash, g_str_equal, g_free, g_free),
                           (GDestroyNotify)g_hash_table_unref);
    adw_combo_row_set_model(row, G_LIST_MODEL(names));
    g_signal_connect(row, "notify::selected", G_CALLBACK(describe), NULL);
}

const char *wl_tracer_row_name(AdwComboRow *row)
{
    guint selected = adw_combo_row_get_selected(row);
    return selected < G_N_ELEMENTS(tracers) ? tracers[selected].name : "";
}

void wl_tracer_row_learn(AdwComboRow *row, JsonObject *message)
{
    if (json_object_get_boolean_member_with_default(message, "available", TRUE))
        return;
    g_hash_table_insert(g_object_get_data(G_OBJECT(row), "remedies"),
                        g_strdup(wl_message_text(message, "name")),
                        g_strdup(wl_message_text(message, "remedy")));
    describe(row);
}
