#include "settings.h"

#include <glib/gi18n.h>

#include "report/settings-words.h"
#include "table.h"

/* A large machine has thousands of tasks and IRQs. */
#define MAX_ROWS 12

static const struct {
    const char *member, *label;
} kinds[WL_N_ABOUTS] = {
    [WL_ABOUT_RECORDING] = {"recording", N_("Recording")},
    [WL_ABOUT_MACHINE] = {"machine", N_("Machine")},
    [WL_ABOUT_EVENT] = {"events", N_("Event")},
    [WL_ABOUT_CPU] = {"cpus", N_("CPU")},
    [WL_ABOUT_IRQ] = {"irqs", N_("IRQ")},
    [WL_ABOUT_CGROUP] = {"cgroups", N_("Cgroup")},
    [WL_ABOUT_TASK] = {"tasks", N_("Task")},
};

/* The others are text even where they look like a number, as a list of one CPU does. */
static gboolean is_number(const char *key, const char *value)
{
    return wl_settings_number(value, G_MININT64) != G_MININT64 &&
           !g_regex_match_simple("(cpus|affinity|siblings|filter|_name)$", key, 0, 0);
}

static void add_pairs(WlJson *json, const char *const *pairs)
{
    for (; *pairs; pairs += 2) {
        if (is_number(pairs[0], pairs[1]))
            wl_json_number(json, pairs[0], wl_settings_number(pairs[1], 0));
        else
            wl_json_text(json, pairs[0], pairs[1]);
    }
}

void wl_settings_print_json(const WlSettings *settings, WlJson *json)
{
    if (!settings) {
        wl_json_null(json, "settings");
        return;
    }
    wl_json_begin_object(json, "settings");
    for (guint about = 0; about < WL_N_ABOUTS; about++) {
        wl_json_begin_object(json, kinds[about].member);
        for (guint i = 0; i < wl_settings_count(settings, about); i++) {
            const char *const *pairs, *name = wl_settings_nth(settings, about, i, &pairs);
            if (about > WL_ABOUT_MACHINE)
                wl_json_begin_object(json, name);
            add_pairs(json, pairs);
            if (about > WL_ABOUT_MACHINE)
                wl_json_end(json);
        }
        wl_json_end(json);
    }
    wl_json_end(json);
}

static gboolean is_worth_a_row(const WlSettings *settings, WlAbout about, const char *name)
{
    return wl_settings_number(wl_settings_get(settings, about, name, "kernel_thread"), 0) == 0 &&
           !wl_settings_get(settings, about, name, "recorder");
}

/* Things that are set up alike share a row. Returns how many got none. */
static guint add_rows(WlTable *table, const WlSettings *settings, WlAbout about)
{
    g_autoptr(GPtrArray) texts = g_ptr_array_new_with_free_func(g_free);
    g_autoptr(GPtrArray) names = g_ptr_array_new();
    guint n_left_out = 0;
    for (guint i = 0, row; i < wl_settings_count(settings, about); i++) {
        const char *const *pairs, *name = wl_settings_nth(settings, about, i, &pairs);
        if (!*pairs || !is_worth_a_row(settings, about, name))
            continue;
        g_autofree char *text = wl_tell_settings(pairs);
        gboolean has_row = g_ptr_array_find_with_equal_func(texts, text, g_str_equal, &row);
        if (has_row && ((GString *)names->pdata[row])->len < 24) {
            g_string_append_printf(names->pdata[row], ", %s", name);
        } else if (!has_row && texts->len < MAX_ROWS) {
            g_ptr_array_add(names, g_string_new(name));
            g_ptr_array_add(texts, g_steal_pointer(&text));
        } else {
            n_left_out++;
        }
    }
    for (guint row = 0; row < texts->len; row++) {
        g_autofree char *list = g_string_free(names->pdata[row], FALSE);
        g_autofree char *label = g_strjoin(" ", _(kinds[about].label), list, NULL);
        wl_table_add_row(table, label, texts->pdata[row]);
    }
    return n_left_out;
}

void wl_settings_print(const WlSettings *settings)
{
    if (!settings)
        return;
    g_autoptr(WlTable) table = wl_table_new("ll");
    for (guint about = 0; about < WL_N_ABOUTS; about++) {
        guint n_more = add_rows(table, settings, about);
        g_autofree char *more = g_strdup_printf(
            ngettext("and %u more; --json has all", "and %u more; --json has all", n_more), n_more);
        if (n_more > 0)
            wl_table_add_row(table, "", more);
    }
    putchar('\n');
    wl_table_print(table);
}
