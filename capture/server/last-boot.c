#include "server/last-boot.h"

#include "kernel/kernel.h"

#include <string.h>

#define KERNEL "[kernel]"

/* The kernel's image, or the code of a module. */
typedef struct {
    guint64 start, end; /* in this boot */
    guint64 then;       /* its start in the earlier one */
    char *tag;          /* "[module]", as in kallsyms; NULL for the kernel */
} Region;

struct WlLastBoot {
    GArray *regions;
};

static void clear_region(gpointer region)
{
    g_free(((Region *)region)->tag);
}

static guint64 find_symbol(const char *kallsyms, const char *pattern)
{
    g_autoptr(GRegex) regex = g_regex_new(pattern, G_REGEX_MULTILINE | G_REGEX_RAW, 0, NULL);
    g_autoptr(GMatchInfo) match = NULL;
    int at = 0;
    return g_regex_match(regex, kallsyms, 0, &match) && g_match_info_fetch_pos(match, 0, &at, NULL)
               ? g_ascii_strtoull(kallsyms + at, NULL, 16)
               : 0;
}

/* Its lines are "NAME SIZE USERS DEPENDENCIES STATE ADDRESS". */
static void add_module(WlLastBoot *self, GStrv modules, const char *name, guint64 then)
{
    for (; *modules; modules++) {
        g_auto(GStrv) words = wl_split(*modules, " ");
        if (g_strv_length(words) < 6 || !g_str_equal(words[0], name))
            continue;
        guint64 start = g_ascii_strtoull(words[5], NULL, 16);
        const Region module = {start, start + g_ascii_strtoull(words[1], NULL, 10), then,
                               g_strdup_printf("[%s]", name)};
        g_array_append_val(self->regions, module);
    }
}

/* The file has lines of "ADDRESS\tNAME", or only a comment. Linux 6.12 to 6.14 give
 * "text delta:\tNUMBER" instead, and no modules. */
WlLastBoot *wl_last_boot_read(const char *buffer_dir)
{
    g_auto(GStrv) lines = wl_kernel_read_lines(buffer_dir, "last_boot_info");
    gboolean has_delta = *lines && g_str_has_prefix(*lines, "text delta:");
    gint64 delta = has_delta ? g_ascii_strtoll(strchr(*lines, ':') + 1, NULL, 10) : 0;
    if (!*lines || (has_delta && !delta))
        return NULL;
    WlLastBoot *self = g_new(WlLastBoot, 1);
    self->regions = g_array_new(FALSE, FALSE, sizeof(Region));
    g_array_set_clear_func(self->regions, clear_region);
    g_autofree char *kallsyms = wl_kernel_read("/proc", "kallsyms");
    g_auto(GStrv) modules = wl_kernel_read_lines("/proc", "modules");
    Region kernel = {find_symbol(kallsyms, "^\\w+ . _text$"), G_MAXUINT64, 0, NULL};
    kernel.then = has_delta ? kernel.start - delta : 0;
    for (GStrv line = lines; *line && !has_delta; line++) {
        char *name;
        guint64 then = g_ascii_strtoull(*line, &name, 16);
        if (g_str_equal(g_strstrip(name), KERNEL))
            kernel.then = then;
        else
            add_module(self, modules, name, then);
    }
    g_array_append_vals(self->regions, &kernel, kernel.start && kernel.then);
    return self;
}

void wl_last_boot_free(WlLastBoot *self)
{
    g_array_unref(self->regions);
    g_free(self);
}

/* A module's data lies apart from its code, and at a distance that changes. */
static const Region *find_region(const WlLastBoot *self, guint64 address, const char *rest)
{
    const char *tag = strstr(rest, "\t[");
    for (guint i = 0; i < self->regions->len; i++) {
        const Region *region = &g_array_index(self->regions, Region, i);
        if (address >= region->start && address < region->end &&
            g_strcmp0(tag ? tag + 1 : NULL, region->tag) == 0 &&
            (!tag || g_ascii_tolower(rest[1]) == 't'))
            return region;
    }
    return NULL;
}

char *wl_last_boot_move(const WlLastBoot *self, char *table)
{
    if (!self)
        return table;
    GString *moved = g_string_new(NULL);
    for (char *next = table, *line; (line = strsep(&next, "\n"));) {
        char *rest;
        guint64 address = g_ascii_strtoull(line, &rest, 16);
        const Region *region = find_region(self, address, rest);
        if (region)
            g_string_append_printf(moved, "%s%jx%s\n", g_str_has_prefix(line, "0x") ? "0x" : "",
                                   address - region->start + region->then, rest);
    }
    g_free(table);
    return g_string_free(moved, FALSE);
}
