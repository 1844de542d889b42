#include "readers/perf/binary.h"

#include <fcntl.h>
#include <gelf.h>
#include <sys/stat.h>
#include <unistd.h>

#include "base/bytes.h"
#include "base/compare.h"

#define BUILD_ID_SIZE 20

typedef struct {
    guint64 offset, size, address;
} Segment;

typedef struct {
    guint64 address, size;
    const char *name;
    guint rank; /* Of the names for one address, the lowest is shown. */
} Symbol;

WlBinary *wl_binary_new(const char *path)
{
    WlBinary *binary = g_new0(WlBinary, 1);
    binary->path = g_strdup(path);
    const char *slash = strrchr(binary->path, '/');
    binary->module = slash ? slash + 1 : binary->path;
    binary->segments = g_array_new(FALSE, FALSE, sizeof(Segment));
    binary->symbols = g_array_new(FALSE, FALSE, sizeof(Symbol));
    binary->names = g_string_chunk_new(4096);
    return binary;
}

void wl_binary_free(WlBinary *binary)
{
    g_string_chunk_free(binary->names);
    g_array_unref(binary->symbols);
    g_array_unref(binary->segments);
    g_free(binary->build_id);
    g_free(binary->path);
    g_free(binary);
}

/* Old versions of perf pad a shorter id with zeros. */
static char *format_build_id(const guint8 *id, gsize size)
{
    GString *text = g_string_new(NULL);
    size = MIN(size, BUILD_ID_SIZE);
    while (size > 8 && size % 4 == 0 && wl_load32(id + size - 4, FALSE) == 0)
        size -= 4;
    for (gsize i = 0; i < size; i++)
        g_string_append_printf(text, "%02x", id[i]);
    return g_string_free(text, FALSE);
}

void wl_binary_set_build_id(WlBinary *binary, const guint8 *id, gsize size)
{
    if (!binary->build_id && size >= 2)
        binary->build_id = format_build_id(id, size);
}

static gboolean notes_match(const WlBinary *binary, const void *notes, gsize size)
{
    for (WlScanner scanner = {notes, size, FALSE, FALSE}; !scanner.overrun;) {
        guint64 name_size = wl_scan_number(&scanner, 4), id_size = wl_scan_number(&scanner, 4);
        guint64 type = wl_scan_number(&scanner, 4);
        const guint8 *name = wl_scan_bytes(&scanner, (name_size + 3) / 4 * 4);
        const guint8 *id = wl_scan_bytes(&scanner, (id_size + 3) / 4 * 4);
        if (id && type == NT_GNU_BUILD_ID && name_size == 4 && memcmp(name, "GNU", 4) == 0) {
            g_autofree char *found = format_build_id(id, id_size);
            return g_str_equal(found, binary->build_id);
        }
    }
    return FALSE;
}

static gboolean has_build_id(const WlBinary *binary, Elf *elf)
{
    GElf_Shdr header;
    for (Elf_Scn *section = NULL; (section = elf_nextscn(elf, section));) {
        const Elf_Data *data = gelf_getshdr(section, &header) && header.sh_type == SHT_NOTE
                                   ? elf_getdata(section, NULL)
                                   : NULL;
        if (data && data->d_buf && notes_match(binary, data->d_buf, data->d_size))
            return TRUE;
    }
    return FALSE;
}

static void read_segments(WlBinary *binary, Elf *elf)
{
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
                         g_string_chunk_insert_len(binary->names, name, (gssize)strcspn(name, "@")),
                         (binding != STB_GLOBAL) + 2 * (guint)strspn(name, "_")};
        g_array_append_val(binary->symbols, symbol);
    }
}

static void read_elf(WlBinary *binary, const char *path, gboolean has_code)
{
    struct stat status;
    if (stat(path, &status) != 0 || !S_ISREG(status.st_mode) ||
        (!binary->build_id && status.st_ino != binary->inode))
        return;
    int fd = open(path, O_RDONLY | O_CLOEXEC | O_NONBLOCK);
    if (fd < 0)
        return;
    Elf *elf = elf_begin(fd, ELF_C_READ, NULL);
    if (elf && (!binary->build_id || has_build_id(binary, elf))) {
        if (has_code)
            read_segments(binary, elf);
        GElf_Shdr header;
        for (Elf_Scn *section = NULL; (section = elf_nextscn(elf, section));)
            if (gelf_getshdr(section, &header) &&
                (header.sh_type == SHT_SYMTAB || header.sh_type == SHT_DYNSYM))
                read_symbols(binary, elf, section, header.sh_link);
    }
    elf_end(elf);
    close(fd);
}

/* perf keeps a copy of each file that it has seen samples in. */
static char *path_in_cache(const WlBinary *binary, const char *name)
{
    return g_strdup_printf("%s/.debug/.build-id/%.2s/%s/%s", g_get_home_dir(), binary->build_id,
                           binary->build_id + 2, name);
}

static int compare_symbols(gconstpointer a, gconstpointer b)
{
    const Symbol *left = a, *right = b;
    if (left->address != right->address)
        return left->address < right->address ? -1 : 1;
    return WL_COMPARE(right->rank, left->rank);
}

static void load(WlBinary *binary)
{
    elf_version(EV_CURRENT);
    if (*binary->path == '/')
        read_elf(binary, binary->path, TRUE);
    if (binary->build_id) {
        g_autofree char *copy = path_in_cache(binary, "elf");
        g_autofree char *debug = g_strdup_printf("/usr/lib/debug/.build-id/%.2s/%s.debug",
                                                 binary->build_id, binary->build_id + 2);
        if (binary->segments->len == 0)
            read_elf(binary, copy, TRUE);
        read_elf(binary, debug, FALSE);
    }
    g_array_sort(binary->symbols, compare_symbols);
}

static const char *find_symbol(const WlBinary *binary, guint64 address)
{
    const Symbol *symbols = (const Symbol *)binary->symbols->data;
    guint low = WL_BISECT(i, 0, binary->symbols->len, symbols[i].address <= address);
    return low > 0 && address - symbols[low - 1].address < symbols[low - 1].size
               ? symbols[low - 1].name
               : NULL;
}

const char *wl_binary_find(WlBinary *binary, guint64 offset)
{
    if (g_once_init_enter(&binary->loaded)) {
        load(binary);
        g_once_init_leave(&binary->loaded, 1);
    }
    for (guint i = 0; i < binary->segments->len; i++) {
        const Segment *segment = &g_array_index(binary->segments, Segment, i);
        if (offset - segment->offset < segment->size)
            return find_symbol(binary, offset - segment->offset + segment->address);
    }
    return NULL;
}

char *wl_binary_read_kallsyms(const WlBinary *binary)
{
    if (!binary->build_id)
        return NULL;
    g_autofree char *copy = path_in_cache(binary, "kallsyms");
    g_autofree char *notes = NULL;
    char *text = NULL;
    gsize size;
    if (!g_file_get_contents(copy, &text, NULL, NULL) &&
        g_file_get_contents("/sys/kernel/notes", &notes, &size, NULL) &&
        notes_match(binary, notes, size))
        g_file_get_contents("/proc/kallsyms", &text, NULL, NULL);
    return text;
}
