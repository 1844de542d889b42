#include "table.h"

#include <stdio.h>
#include <string.h>

#include "base/column.h"

struct WlTable {
    const char *alignments;
    guint n_columns;
    int *widths;
    guint n_cells;
    WlArray *texts; /* Of the cells, each with its NUL. */
};

WlTable *wl_table_new(const char *alignments)
{
    WlTable *table = g_new(WlTable, 1);
    guint n_columns = strlen(alignments);
    *table = (WlTable){alignments, n_columns, g_new0(int, n_columns), 0, wl_array_new(1)};
    return table;
}

void wl_table_free(WlTable *table)
{
    wl_array_free(table->texts);
    g_free(table->widths);
    g_free(table);
}

static int width_of(const char *text)
{
    int width = 0;
    for (; *text; text = g_utf8_next_char(text)) {
        gunichar character = g_utf8_get_char(text);
        width += g_unichar_iszerowidth(character) ? 0 : 1 + g_unichar_iswide(character);
    }
    return width;
}

static void add_cell(WlTable *table, const char *text)
{
    int *width = &table->widths[table->n_cells++ % table->n_columns];
    g_autofree char *cell = g_utf8_make_valid(text, -1);
    *width = MAX(*width, width_of(cell));
    wl_array_append(table->texts, cell, strlen(cell) + 1);
}

void wl_table_add_row(WlTable *table, ...)
{
    va_list cells;
    va_start(cells, table);
    for (guint column = 0; column < table->n_columns; column++)
        add_cell(table, va_arg(cells, const char *));
    va_end(cells);
}

void wl_table_add_cells(WlTable *table, const char *const *cells)
{
    for (guint column = 0; column < table->n_columns; column++)
        add_cell(table, cells[column]);
}

void wl_table_print(const WlTable *table)
{
    g_autoptr(GString) line = g_string_new(NULL);
    const char *cell = table->texts->data;
    for (guint i = 0; i < table->n_cells; i++, cell += strlen(cell) + 1) {
        guint column = i % table->n_columns;
        int padding = table->widths[column] - width_of(cell);
        int before = table->alignments[column] == 'r' ? padding : 0;
        g_string_append_printf(line, "%*s%s%*s", before, "", cell, padding - before + 2, "");
        if (column + 1 == table->n_columns) {
            puts(g_strchomp(line->str));
            g_string_truncate(line, 0);
        }
    }
}
