#include "symbols/lines.h"

#include <dwarf.h>

#include "base/compare.h"

#define DEEPEST_SCOPE 128

typedef struct {
    Dwarf_Addr from, to;
    Dwarf_Die unit;
} UnitRange;

struct WlSourceLines {
    Dwarf *dwarf;
    GArray *ranges; /* UnitRange. Clang writes no table of them. */
    GStringChunk *paths;
};

WL_DEFINE_ASCENDING(compare_ranges, UnitRange, from)

WlSourceLines *wl_source_lines_new(Elf *elf)
{
    Dwarf *dwarf = elf ? dwarf_begin_elf(elf, DWARF_C_READ, NULL) : NULL;
    if (!dwarf)
        return NULL;
    WlSourceLines *lines = g_new(WlSourceLines, 1);
    *lines = (WlSourceLines){dwarf, g_array_new(FALSE, FALSE, sizeof(UnitRange)),
                             g_string_chunk_new(4096)};
    UnitRange range;
    Dwarf_Addr base;
    for (Dwarf_CU *unit = NULL;
         dwarf_get_units(dwarf, unit, &unit, NULL, NULL, &range.unit, NULL) == 0;)
        for (ptrdiff_t at = 0; range.unit.addr && (at = dwarf_ranges(&range.unit, at, &base,
                                                                     &range.from, &range.to)) > 0;)
            if (range.from > 0) /* The linker leaves what it dropped at 0. */
                g_array_append_val(lines->ranges, range);
    g_array_sort(lines->ranges, compare_ranges);
    return lines;
}

void wl_source_lines_free(WlSourceLines *lines)
{
    dwarf_end(lines->dwarf);
    g_array_unref(lines->ranges);
    g_string_chunk_free(lines->paths);
    g_free(lines);
}

Dwarf *wl_source_lines_dwarf(const WlSourceLines *lines)
{
    return lines->dwarf;
}

/* Appends the functions around the address, outermost first. Returns whether `parent` holds it. */
static gboolean find_scopes(Dwarf_Die *parent, Dwarf_Addr address, guint depth, GArray *scopes)
{
    Dwarf_Die die;
    for (int end = depth < DEEPEST_SCOPE ? dwarf_child(parent, &die) : 1; end == 0;
         end = dwarf_siblingof(&die, &die)) {
        int tag = dwarf_tag(&die);
        gboolean is_function = tag == DW_TAG_subprogram || tag == DW_TAG_inlined_subroutine;
        if ((is_function || tag == DW_TAG_lexical_block) && dwarf_haspc(&die, address) > 0) {
            g_array_append_vals(scopes, &die, is_function);
            find_scopes(&die, address, depth + 1, scopes);
            return TRUE;
        }
        /* A lambda or a local class lies inside a function that does not hold its code. */
        gboolean may_define = tag == DW_TAG_namespace || tag == DW_TAG_structure_type ||
                              tag == DW_TAG_class_type || tag == DW_TAG_subprogram ||
                              tag == DW_TAG_lexical_block;
        if (may_define && scopes->len == 0 && find_scopes(&die, address, depth + 1, scopes))
            return TRUE;
    }
    return FALSE;
}

static const char *text_of(Dwarf_Die *die, unsigned name)
{
    Dwarf_Attribute attribute;
    return dwarf_formstring(dwarf_attr_integrate(die, name, &attribute));
}

static Dwarf_Word number_of(Dwarf_Die *die, unsigned name)
{
    Dwarf_Attribute attribute;
    Dwarf_Word number;
    return dwarf_formudata(dwarf_attr(die, name, &attribute), &number) == 0 ? number : 0;
}

static const char *whole_path(WlSourceLines *lines, Dwarf_Die *unit, const char *file)
{
    const char *folder = text_of(unit, DW_AT_comp_dir);
    if (!file || *file == '/' || !folder || *folder != '/')
        return file;
    g_autofree char *path = g_canonicalize_filename(file, folder);
    return g_string_chunk_insert_const(lines->paths, path);
}

void wl_source_lines_find(WlSourceLines *lines, guint64 address, GArray *codes)
{
    UnitRange *ranges = (UnitRange *)lines->ranges->data;
    guint after = WL_BISECT(i, 0, lines->ranges->len, ranges[i].from <= address);
    if (after == 0 || address >= ranges[after - 1].to)
        return;
    Dwarf_Die *unit = &ranges[after - 1].unit;
    Dwarf_Line *row = dwarf_getsrc_die(unit, address);
    WlCode code = {.file = row ? whole_path(lines, unit, dwarf_linesrc(row, NULL, NULL)) : NULL};
    if (row)
        dwarf_lineno(row, &code.line);
    Dwarf_Files *files;
    gsize n_files = 0;
    g_autoptr(GArray) scopes = g_array_new(FALSE, FALSE, sizeof(Dwarf_Die));
    find_scopes(unit, address, 0, scopes);
    if (scopes->len == 0 || dwarf_getsrcfiles(unit, &files, &n_files) != 0) {
        g_array_append_val(codes, code);
        return;
    }
    for (guint i = scopes->len; i-- > 0;) {
        Dwarf_Die *scope = &g_array_index(scopes, Dwarf_Die, i);
        code.function = text_of(scope, DW_AT_linkage_name);
        code.function = code.function ? code.function : text_of(scope, DW_AT_name);
        g_array_append_val(codes, code);
        code.file = whole_path(lines, unit,
                               dwarf_filesrc(files, number_of(scope, DW_AT_call_file), NULL, NULL));
        code.line = (int)MIN(number_of(scope, DW_AT_call_line), G_MAXINT);
    }
}
