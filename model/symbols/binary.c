#include "symbols/binary.h"

#include "base/compare.h"
#include "symbols/files.h"
#include "symbols/lines.h"

typedef struct {
    guint64 offset, size, address;
} Segment;

typedef struct {
    guint64 address, size;
    const char *name;
    guint rank; /* Of the names for one address, the lowest is shown. */
} Symbol;

struct WlBinary {
    WlIdentity identity;
    GMutex lock;
    /* Unwinding needs only the program, and must not wait for the rest. */
    gboolean looked_for_program, looked_for_names;
    WlElf program, debug;
    guint machine;
    GArray *segments, *symbols;
    GStringChunk *texts;
    Dwarf_CFI *eh_frame;
    WlSourceLines *lines;
    GHashTable *codes, *frames; /* By address; a value may be NULL. */
};

static const char *keep(WlBinary *binary, const char *text)
{
    return text ? g_string_chunk_insert_const(binary->texts, text) : NULL;
}

WlBinary *wl_binary_new(const char *path)
{
    WlBinary *binary = g_new0(WlBinary, 1);
    g_mutex_init(&binary->lock);
    binary->texts = g_string_chunk_new(256);
    binary->identity.path = keep(binary, path);
    binary->segments = g_array_new(FALSE, FALSE, sizeof(Segment));
    binary->symbols = g_array_new(FALSE, FALSE, sizeof(Symbol));
    binary->codes = g_hash_table_new_full(g_int64_hash, g_int64_equal, g_free, g_free);
    binary->frames = g_hash_table_new_full(g_int64_hash, g_int64_equal, g_free, free);
    return binary;
}

void wl_binary_free(WlBinary *binary)
{
    g_hash_table_unref(binary->frames);
    g_hash_table_unref(binary->codes);
    g_clear_pointer(&binary->lines, wl_source_lines_free);
    g_clear_pointer(&binary->eh_frame, dwarf_cfi_end);
    wl_elf_close(&binary->debug);
    wl_elf_close(&binary->program);
    g_array_unref(binary->symbols);
    g_array_unref(binary->segments);
    g_string_chunk_free(binary->texts);
    g_mutex_clear(&binary->lock);
    g_free(binary);
}

const char *wl_binary_path(const WlBinary *binary)
{
    return binary->identity.path;
}

const char *wl_binary_module(const WlBinary *binary)
{
    const char *slash = strrchr(binary->identity.path, '/');
    return slash ? slash + 1 : binary->identity.path;
}

void wl_binary_set_build_id(WlBinary *binary, const guint8 *id, gsize size)
{
    if (binary->identity.build_id || size < 2)
        return;
    g_autofree char *text = wl_format_build_id(id, size);
    binary->identity.build_id = keep(binary, text);
}

void wl_binary_set_inode(WlBinary *binary, guint64 inode)
{
    binary->identity.inode = inode;
}

void wl_binary_set_live_pid(WlBinary *binary, int pid)
{
    binary->identity.live_pid = pid;
}

const char *wl_binary_build_id(const WlBinary *binary)
{
    return binary->identity.build_id;
}

static void open_program(WlBinary *binary)
{
    if (binary->looked_for_program)
        return;
    binary->looked_for_program = TRUE;
    binary->program = wl_elf_find_program(&binary->identity);
    Elf *elf = binary->program.elf;
    GElf_Ehdr file;
    if (!elf || !gelf_getehdr(elf, &file))
        return;
    g_autofree char *build_id = wl_elf_build_id(elf);
    binary->identity.build_id = keep(binary, build_id);
    binary->machine = file.e_machine;
    binary->eh_frame = dwarf_getcfi_elf(elf);
    GElf_Phdr header;
    for (int i = 0; gelf_getphdr(elf, i, &header); i++) {
        Segment segment = {header.p_offset, header.p_filesz, header.p_vaddr};
        if (header.p_type == PT_LOAD)
            g_array_append_val(binary->segments, segment);
    }
}

static void read_symbols(WlBinary *binary, Elf *elf, Elf_Scn *section, gsize names)
{
    GElf_Ehdr header;
    guint64 thumb_bit = gelf_getehdr(elf, &header) && header.e_machine == EM_ARM;
    Elf_Data *data = elf_getdata(section, NULL);
    GElf_Sym entry;
    for (int i = 0; data && gelf_getsym(data, i, &entry); i++) {
        guint type = GELF_ST_TYPE(entry.st_info), binding = GELF_ST_BIND(entry.st_info);
        const char *name = elf_strptr(elf, names, entry.st_name);
        if ((type != STT_FUNC && type != STT_GNU_IFUNC) || entry.st_shndx == SHN_UNDEF ||
            entry.st_size == 0 || !name || !*name)
            continue;
        Symbol symbol = {entry.st_value & ~thumb_bit, entry.st_size,
                         g_string_chunk_insert_len(binary->texts, name, (gssize)strcspn(name, "@")),
                         (binding != STB_GLOBAL) + 2 * (guint)strspn(name, "_")};
        g_array_append_val(binary->symbols, symbol);
    }
}

static int compare_symbols(gconstpointer a, gconstpointer b)
{
    const Symbol *left = a, *right = b;
    if (left->address != right->address)
        return left->address < right->address ? -1 : 1;
    return WL_COMPARE(right->rank, left->rank);
}

static void read_symbol_tables(WlBinary *binary, Elf *elf)
{
    GElf_Shdr header;
    for (Elf_Scn *section = NULL; elf && (section = elf_nextscn(elf, section));)
        if (gelf_getshdr(section, &header) &&
            (header.sh_type == SHT_SYMTAB || header.sh_type == SHT_DYNSYM))
            read_symbols(binary, elf, section, header.sh_link);
}

static void read_names(WlBinary *binary)
{
    if (binary->looked_for_names)
        return;
    binary->looked_for_names = TRUE;
    open_program(binary);
    if (!wl_elf_has_section(binary->program.elf, ".debug_info"))
        binary->debug = wl_elf_find_debug(&binary->identity);
    read_symbol_tables(binary, binary->program.elf);
    read_symbol_tables(binary, binary->debug.elf);
    g_array_sort(binary->symbols, compare_symbols);
    binary->lines =
        wl_source_lines_new(binary->debug.elf ? binary->debug.elf : binary->program.elf);
}

static const char *find_symbol(const WlBinary *binary, guint64 address)
{
    const Symbol *symbols = (const Symbol *)binary->symbols->data;
    guint low = WL_BISECT(i, 0, binary->symbols->len, symbols[i].address <= address);
    return low > 0 && address - symbols[low - 1].address < symbols[low - 1].size
               ? symbols[low - 1].name
               : NULL;
}

gboolean wl_binary_address(WlBinary *binary, guint64 offset, guint64 *address)
{
    G_GNUC_UNUSED g_autoptr(GMutexLocker) locker = g_mutex_locker_new(&binary->lock);
    open_program(binary);
    for (guint i = 0; i < binary->segments->len; i++) {
        const Segment *segment = &g_array_index(binary->segments, Segment, i);
        if (offset - segment->offset < segment->size) {
            *address = offset - segment->offset + segment->address;
            return TRUE;
        }
    }
    return FALSE;
}

static WlCode *look_up(WlBinary *binary, guint64 address)
{
    const char *symbol = find_symbol(binary, address);
    GArray *found = g_array_new(FALSE, TRUE, sizeof(WlCode));
    if (binary->lines)
        wl_source_lines_find(binary->lines, address, found);
    guint count = symbol ? MAX(found->len, 1) : found->len;
    WlCode *codes = (WlCode *)g_array_free(g_array_set_size(found, count), count == 0);
    for (guint i = 0; i + 1 < count; i++)
        codes[i].caller = &codes[i + 1];
    if (symbol)
        codes[count - 1].function = symbol;
    return codes;
}

const WlCode *wl_binary_code(WlBinary *binary, guint64 address)
{
    G_GNUC_UNUSED g_autoptr(GMutexLocker) locker = g_mutex_locker_new(&binary->lock);
    read_names(binary);
    gpointer code;
    if (!g_hash_table_lookup_extended(binary->codes, &address, NULL, &code))
        g_hash_table_insert(binary->codes, g_memdup2(&address, sizeof address),
                            code = look_up(binary, address));
    return code;
}

static Dwarf_Frame *find_frame(WlBinary *binary, guint64 address)
{
    Dwarf_Frame *frame = NULL;
    if (binary->eh_frame && dwarf_cfi_addrframe(binary->eh_frame, address, &frame) == 0)
        return frame;
    /* Go, and C without unwind tables, have the rules among the debug sections. */
    if (!wl_elf_has_section(binary->program.elf, ".debug_frame"))
        return NULL;
    read_names(binary);
    Dwarf_CFI *rules = binary->lines ? dwarf_getcfi(wl_source_lines_dwarf(binary->lines)) : NULL;
    return rules && dwarf_cfi_addrframe(rules, address, &frame) == 0 ? frame : NULL;
}

Dwarf_Frame *wl_binary_frame(WlBinary *binary, guint machine, guint64 address)
{
    G_GNUC_UNUSED g_autoptr(GMutexLocker) locker = g_mutex_locker_new(&binary->lock);
    open_program(binary);
    gpointer frame = NULL;
    if (machine == binary->machine &&
        !g_hash_table_lookup_extended(binary->frames, &address, NULL, &frame))
        g_hash_table_insert(binary->frames, g_memdup2(&address, sizeof address),
                            frame = find_frame(binary, address));
    return frame;
}
