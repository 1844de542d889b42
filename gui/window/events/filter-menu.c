#include "events/filter-menu.h"

#include <glib/gi18n.h>

#include "filter/filter.h"
#include "menus.h"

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

void wl_filter_menu_add_task(GMenu *menu, const char *name)
{
    g_autofree char *value = wl_filter_quote(name);
    add_pair(menu, "TASK", value, g_strdup_printf(_("Show Only Events of %s"), name),
             g_strdup_printf(_("Hide Events of %s"), name));
}

void wl_filter_menu_add_event(GMenu *menu, const char *name)
{
    g_autofree char *value = wl_filter_quote(name);
    add_pair(menu, "EVENT", value, g_strdup_printf(_("Show Only %s"), name),
             g_strdup_printf(_("Hide %s"), name));
}

void wl_filter_menu_add_cpu(GMenu *menu, int cpu)
{
    g_autofree char *value = g_strdup_printf("%d", cpu);
    add_pair(menu, "CPU", value, g_strdup_printf(_("Show Only Events on CPU %d"), cpu),
             g_strdup_printf(_("Hide Events on CPU %d"), cpu));
}
