#include "client/elf-file.h"

#include <gelf.h>
#include <string.h>

#define NOTE_TYPE_USDT 3

struct WlElfFile {
    Elf *elf;
    GElf_Ehdr header;
    char *path;
};

WlElfFile *wl_elf_file_new(int fd, const char *path, GError **error)
{
    elf_version(EV_CURRENT);
    g_autoptr(WlElfFile) file = g_new0(WlElfFile, 1);
    file->path = g_strdup(path);
    file->elf = elf_begin(fd, ELF_C_READ, NULL);
    if (!file->elf || !gelf_getehdr(file->elf, &file->header)) {
        wl_fail_run(error, _("%s is not an ELF program or library"), path);
        return NULL;
    }
    return g_steal_pointer(&file);
}

void wl_elf_file_free(WlElfFile *file)
{
    elf_end(file->elf);
    g_free(file->path);
    g_free(file);
}

guint wl_elf_file_get_machine(const WlElfFile *file)
{
    return file->header.e_machine;
}

/* 0 if no part of the file is loaded at that address. */
static guint64 offset_of(const WlElfFile *file, guint64 address)
{
    GElf_Phdr segment;
    for (int i = 0; gelf_getphdr(file->elf, i, &segment); i++)
        if (segment.p_type == PT_LOAD && address >= segment.p_vaddr &&
            address - segment.p_vaddr < segment.p_filesz)
            return address - segment.p_vaddr + segment.p_offset;
    return 0;
}

static void add_once(GArray *offsets, guint64 offset)
{
    for (guint i = 0; i < offsets->len; i++)
        if (g_array_index(offsets, guint64, i) == offset)
            return;
    if (offset)
        g_array_append_val(offsets, offset);
}

static char *suggest(const char *name, GPtrArray *names)
{
    g_ptr_array_add(names, NULL);
    return wl_suggest(name, (const char *const *)names->pdata);
}

GArray *wl_elf_file_find_function(WlElfFile *file, const char *name, GError **error)
{
    g_autoptr(GArray) offsets = g_array_new(FALSE, FALSE, sizeof(guint64));
    g_autoptr(GPtrArray) names = g_ptr_array_new();
    gboolean is_indirect = FALSE;
    /* On 32-bit Arm the lowest bit of an address only says that the code is Thumb. */
    guint64 address_mask = file->header.e_machine == EM_ARM ? ~(guint64)1 : G_MAXUINT64;
    for (Elf_Scn *section = NULL; (section = elf_nextscn(file->elf, section));) {
        GElf_Shdr header;
        GElf_Sym symbol;
        if (!gelf_getshdr(section, &header) ||
            (header.sh_type != SHT_SYMTAB && header.sh_type != SHT_DYNSYM))
            continue;
        Elf_Data *table = elf_getdata(section, NULL);
        for (int i = 0; table && gelf_getsym(table, i, &symbol); i++) {
            char *found = elf_strptr(file->elf, header.sh_link, symbol.st_name);
            if (!found || symbol.st_shndx == SHN_UNDEF)
                continue;
            is_indirect |= GELF_ST_TYPE(symbol.st_info) == STT_GNU_IFUNC && !strcmp(found, name);
            if (GELF_ST_TYPE(symbol.st_info) != STT_FUNC)
                continue;
            g_ptr_array_add(names, found);
            if (g_str_equal(found, name))
                add_once(offsets, offset_of(file, symbol.st_value & address_mask));
        }
    }
    if (offsets->len > 0 && !is_indirect)
        return g_steal_pointer(&offsets);

    g_autofree char *hint = suggest(name, names);
    if (is_indirect)
        wl_fail_run(error,
                    _("%s in %s only picks an implementation at load time: probe that one instead"),
                    name, file->path);
    else
        wl_fail_run(error, _("%s defines no function \"%s\".%s"), file->path, name, hint);
    return NULL;
}

static Elf_Scn *find_section(const WlElfFile *file, const char *name, GElf_Shdr *header)
{
    size_t names;
    if (elf_getshdrstrndx(file->elf, &names) != 0)
        return NULL;
    for (Elf_Scn *section = NULL; (section = elf_nextscn(file->elf, section));)
        if (gelf_getshdr(section, header) &&
            g_strcmp0(elf_strptr(file->elf, names, header->sh_name), name) == 0)
            return section;
    return NULL;
}

/* A note holds three addresses, then the provider, the name and the arguments as strings. */
typedef struct {
    guint64 location, base, semaphore;
    const char *provider, *name, *arguments;
} UsdtNote;

static gboolean parse_note(const WlElfFile *file, const char *bytes, gsize size, UsdtNote *note)
{
    gsize width = gelf_getclass(file->elf) == ELFCLASS64 ? 8 : 4, at = 0;
    gboolean big_endian = file->header.e_ident[EI_DATA] == ELFDATA2MSB;
    guint64 *addresses[] = {&note->location, &note->base, &note->semaphore};
    const char **strings[] = {&note->provider, &note->name, &note->arguments};
    if (size < 3 * width)
        return FALSE;
    for (guint i = 0; i < 3; i++, at += width) {
        *addresses[i] = 0;
        for (gsize j = 0; j < width; j++)
            *addresses[i] =
                *addresses[i] << 8 | (guint8)bytes[at + (big_endian ? j : width - 1 - j)];
    }
    for (guint i = 0; i < 3; i++) {
        if (!memchr(bytes + at, 0, size - at))
            return FALSE;
        *strings[i] = bytes + at;
        at += strlen(bytes + at) + 1;
    }
    return TRUE;
}

static void clear_site(gpointer site)
{
    g_free(((WlUsdtSite *)site)->arguments);
}

GArray *wl_elf_file_find_usdt(WlElfFile *file, const char *name, GError **error)
{
    g_autoptr(GArray) sites = g_array_new(FALSE, FALSE, sizeof(WlUsdtSite));
    g_autoptr(GPtrArray) names = g_ptr_array_new_with_free_func(g_free);
    g_array_set_clear_func(sites, clear_site);

    GElf_Shdr base, unused;
    gboolean has_base = find_section(file, ".stapsdt.base", &base) != NULL;
    Elf_Scn *section = find_section(file, ".note.stapsdt", &unused);
    Elf_Data *notes = section ? elf_getdata(section, NULL) : NULL;
    GElf_Nhdr header;
    size_t owner, body;
    for (size_t at = 0; notes && (at = gelf_getnote(notes, at, &header, &owner, &body));) {
        UsdtNote note;
        if (header.n_type != NOTE_TYPE_USDT ||
            !parse_note(file, (const char *)notes->d_buf + body, header.n_descsz, &note))
            continue;
        char *full_name = g_strconcat(note.provider, ":", note.name, NULL);
        g_ptr_array_add(names, full_name);
        /* Prelinking moves the code but not the note, and the base section shows by how much. */
        guint64 shift = has_base ? base.sh_addr - note.base : 0;
        guint64 offset = offset_of(file, note.location + shift);
        if (offset && (g_str_equal(name, full_name) || g_str_equal(name, note.name))) {
            WlUsdtSite site = {offset, note.semaphore ? offset_of(file, note.semaphore + shift) : 0,
                               g_strdup(note.arguments)};
            g_array_append_val(sites, site);
        }
    }
    if (sites->len > 0)
        return g_steal_pointer(&sites);
    g_autofree char *hint = suggest(name, names);
    wl_fail_run(error, _("%s has no USDT probe \"%s\".%s"), file->path, name, hint);
    return NULL;
}
