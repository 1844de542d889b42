/* Menus that are put together while the program runs. */
#pragma once

#include <gtk/gtk.h>

typedef struct {
    const char *label; /* Untranslated. */
    const char *action;
} WlMenuItem;

/* Adds a section that holds the items. */
void wl_menu_add_items(GMenu *menu, const WlMenuItem *items, gsize count);
/* The menu owns the section. */
GMenu *wl_menu_add_section(GMenu *menu);
/* For a label that may hold a task's or file's name: underscores are shown, not mnemonics. */
void wl_menu_add_literal(GMenu *menu, const char *label, const char *action, GVariant *target);
/* `parent` presents and unparents its popover children. */
void wl_menu_pop_up(GtkWidget *parent, GMenu *menu, double x, double y);
