/*
 * A buffer in reserved memory outlasts a reboot, but is saved with the next boot's tables, in which
 * the kernel and each module lie elsewhere. last_boot_info has lines of "ADDRESS\t[kernel]" and
 * "ADDRESS\tMODULE", which say where their code began.
 */
#include "readers/dat/layout.h"

#define KERNEL "[kernel]"
#define LEAST_PAGE_SIZE 4096
/* From _text on, with its constant strings. */
#define MOST_KERNEL_SIZE (128 << 20)

/* Where the code of the kernel or a module began in each boot; 0 if that is not known. */
typedef struct {
    guint64 then, now;
} Move;

WlDatBoots wl_dat_boots(const WlDatFile *layout)
{
    gboolean has_earlier = FALSE, has_own = FALSE;
    for (guint i = 0; layout->last_boot_info && i < layout->extents->len; i++) {
        const WlDatExtent *extent = &g_array_index(layout->extents, WlDatExtent, i);
        if (extent->data.size > 0)
            *(g_str_equal(extent->buffer, layout->last_boot_buffer) ? &has_earlier : &has_own) =
                TRUE;
    }
    return !has_earlier ? WL_DAT_THIS_BOOT : has_own ? WL_DAT_BOTH_BOOTS : WL_DAT_EARLIER_BOOT;
}

typedef struct {
    guint64 address;
    const char *rest; /* " t name\t[module]" */
    Move *move;       /* NULL for a module's data, and for a module that the earlier boot lacked. */
} Symbol;

static Symbol parse_symbol(GHashTable *moves, const char *line)
{
    Symbol symbol = {0};
    symbol.address = g_ascii_strtoull(line, (char **)&symbol.rest, 16);
    const char *module = strstr(symbol.rest, "\t[");
    g_autofree char *name = module ? g_strndup(module + 2, strcspn(module + 2, "]")) : NULL;
    if (symbol.address && *symbol.rest == ' ' &&
        (!module || g_ascii_tolower(symbol.rest[1]) == 't'))
        symbol.move = g_hash_table_lookup(moves, name ? name : KERNEL);
    return symbol;
}

/* By name. A module's code begins on the page of its first function. */
static GHashTable *find_moves(const char *info, GStrv symbols)
{
    GHashTable *moves = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, g_free);
    g_auto(GStrv) lines = g_strsplit(info, "\n", -1);
    for (GStrv line = lines; *line; line++) {
        char *name;
        Move move = {g_ascii_strtoull(*line, &name, 16), 0};
        if (move.then && *name == '\t')
            g_hash_table_insert(moves, g_strdup(name + 1), g_memdup2(&move, sizeof move));
    }
    const Move *kernel = g_hash_table_lookup(moves, KERNEL);
    for (GStrv line = symbols; *line; line++) {
        Symbol symbol = parse_symbol(moves, *line);
        Move *move = symbol.move;
        if (move && move == kernel && g_str_has_suffix(symbol.rest, " _text"))
            move->now = symbol.address;
        else if (move && move != kernel && (!move->now || symbol.address < move->now))
            move->now = symbol.address - symbol.address % LEAST_PAGE_SIZE;
    }
    return moves;
}

static GStrv load_lines(const WlDatFile *layout, WlDatPartId part)
{
    g_autofree char *text = wl_dat_load_text(layout, part, 4);
    g_autoptr(GStrvBuilder) lines = g_strv_builder_new();
    for (char *rest = text; rest;)
        g_strv_builder_add(lines, strsep(&rest, "\n"));
    return g_strv_builder_end(lines);
}

char *wl_dat_load_kallsyms(const WlDatFile *layout)
{
    if (wl_dat_boots(layout) != WL_DAT_EARLIER_BOOT)
        return wl_dat_load_text(layout, WL_DAT_PART_KALLSYMS, 4);
    g_auto(GStrv) lines = load_lines(layout, WL_DAT_PART_KALLSYMS);
    g_autoptr(GHashTable) moves = find_moves(layout->last_boot_info, lines);
    GString *text = g_string_new(NULL);
    for (GStrv line = lines; *line; line++) {
        Symbol symbol = parse_symbol(moves, *line);
        if (symbol.move && symbol.move->now)
            g_string_append_printf(text, "%" G_GINT64_MODIFIER "x%s\n",
                                   symbol.address - symbol.move->now + symbol.move->then,
                                   symbol.rest);
    }
    /* Code without symbols must not take the name of whatever lies before it. */
    GHashTableIter iter;
    gpointer name, move;
    for (g_hash_table_iter_init(&iter, moves); g_hash_table_iter_next(&iter, &name, &move);)
        if (!((Move *)move)->now && !g_str_equal(name, KERNEL))
            g_string_append_printf(text, "%" G_GINT64_MODIFIER "x t [%s]\n", ((Move *)move)->then,
                                   (const char *)name);
    return g_string_free(text, FALSE);
}

char *wl_dat_load_printk_formats(const WlDatFile *layout)
{
    if (wl_dat_boots(layout) != WL_DAT_EARLIER_BOOT)
        return wl_dat_load_text(layout, WL_DAT_PART_PRINTK, 4);
    g_auto(GStrv) symbols = load_lines(layout, WL_DAT_PART_KALLSYMS);
    g_auto(GStrv) lines = load_lines(layout, WL_DAT_PART_PRINTK);
    g_autoptr(GHashTable) moves = find_moves(layout->last_boot_info, symbols);
    const Move *kernel = g_hash_table_lookup(moves, KERNEL);
    GString *text = g_string_new(NULL);
    for (GStrv line = lines; kernel && kernel->now && *line; line++) {
        char *rest;
        guint64 offset = g_ascii_strtoull(*line, &rest, 16) - kernel->now;
        if (offset < MOST_KERNEL_SIZE)
            g_string_append_printf(text, "0x%" G_GINT64_MODIFIER "x%s\n", kernel->then + offset,
                                   rest);
    }
    return g_string_free(text, FALSE);
}
