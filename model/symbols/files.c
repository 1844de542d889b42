#include "symbols/files.h"

#include <elfutils/libdwelf.h>
#include <fcntl.h>
#include <sys/auxv.h>
#include <sys/stat.h>
#include <unistd.h>

#include "base/bytes.h"

#define BUILD_ID_SIZE 20

/* Old versions of perf pad a shorter id with zeros. */
char *wl_format_build_id(const guint8 *id, gsize size)
{
    GString *text = g_string_new(NULL);
    size = MIN(size, BUILD_ID_SIZE);
    while (size > 8 && size % 4 == 0 && wl_load32(id + size - 4, FALSE) == 0)
        size -= 4;
    for (gsize i = 0; i < size; i++)
        g_string_append_printf(text, "%02x", id[i]);
    return g_string_free(text, FALSE);
}

char *wl_elf_build_id(Elf *elf)
{
    const void *id;
    ssize_t size = dwelf_elf_gnu_build_id(elf, &id);
    return size >= 2 ? wl_format_build_id(id, size) : NULL;
}

gboolean wl_elf_has_section(Elf *elf, const char *name)
{
    gsize names;
    GElf_Shdr header;
    for (Elf_Scn *section = NULL;
         elf && elf_getshdrstrndx(elf, &names) == 0 && (section = elf_nextscn(elf, section));)
        if (gelf_getshdr(section, &header) && header.sh_type != SHT_NOBITS &&
            g_strcmp0(elf_strptr(elf, names, header.sh_name), name) == 0)
            return TRUE;
    return FALSE;
}

void wl_elf_close(WlElf *file)
{
    if (file->elf && !file->memory)
        close(file->fd);
    elf_end(file->elf);
    g_free(file->memory);
    *file = (WlElf){0};
}

static WlElf keep_if_same(WlElf file, const WlIdentity *identity)
{
    g_autofree char *id = file.elf && identity->build_id ? wl_elf_build_id(file.elf) : NULL;
    if (elf_kind(file.elf) != ELF_K_ELF || g_strcmp0(id, identity->build_id) != 0)
        wl_elf_close(&file);
    return file;
}

/* The path comes from a trace, and merely opening a device can have effects. */
static WlElf open_file(const char *path, const WlIdentity *identity)
{
    struct stat status;
    if (stat(path, &status) != 0 || !S_ISREG(status.st_mode) ||
        (!identity->build_id && status.st_ino != identity->inode))
        return (WlElf){0};
    WlElf file = {.fd = open(path, O_RDONLY | O_CLOEXEC | O_NONBLOCK)};
    if (file.fd >= 0 && !(file.elf = elf_begin(file.fd, ELF_C_READ, NULL)))
        close(file.fd);
    return keep_if_same(file, identity);
}

/* The kernel gives all its 64-bit processes the same. */
static WlElf copy_own_vdso(const WlIdentity *identity)
{
    const Elf64_Ehdr *header = GSIZE_TO_POINTER(getauxval(AT_SYSINFO_EHDR));
    if (!header || header->e_ident[EI_CLASS] != ELFCLASS64 ||
        (!identity->build_id && !identity->live_pid))
        return (WlElf){0};
    gsize size = header->e_shoff + (gsize)header->e_shnum * header->e_shentsize;
    WlElf file = {.memory = g_memdup2(header, size)};
    file.elf = elf_memory(file.memory, size);
    return keep_if_same(file, identity);
}

#define add_path(paths, ...) g_ptr_array_add(paths, g_strdup_printf(__VA_ARGS__))

/* In a sysroot, in a folder of loose files, and in a tree by build id. */
static void add_chosen_folders(GPtrArray *paths, const WlIdentity *identity, const char *suffix)
{
    const char *chosen = g_getenv(WL_SYMBOLS_VARIABLE), *id = identity->build_id;
    g_auto(GStrv) folders = g_strsplit(chosen ? chosen : "", ":", 0);
    g_autofree char *name = g_path_get_basename(identity->path);
    for (GStrv folder = folders; *folder; folder++) {
        add_path(paths, "%s/%s%s", *folder, identity->path, suffix);
        add_path(paths, "%s/%s%s", *folder, name, suffix);
        add_path(paths, "%s/usr/lib/debug/%s%s", *folder, identity->path, suffix);
        add_path(paths, "%s/.build-id/%.2s/%s%s", *folder, id, id + 2, suffix);
        add_path(paths, "%s/usr/lib/debug/.build-id/%.2s/%s%s", *folder, id, id + 2, suffix);
    }
}

/* perf keeps a copy of each file that it has seen samples in. */
static char *path_in_perf_cache(const char *build_id, const char *name)
{
    const char *home = g_getenv("HOME");
    return g_strdup_printf("%s/.debug/.build-id/%.2s/%s/%s", home ? home : "", build_id,
                           build_id + 2, name);
}

static WlElf open_first(const GPtrArray *paths, const WlIdentity *identity, const char *section)
{
    WlElf file = {0};
    for (guint i = 0; i < paths->len && !file.elf; i++) {
        file = open_file(paths->pdata[i], identity);
        if (section && !wl_elf_has_section(file.elf, section))
            wl_elf_close(&file);
    }
    return file;
}

WlElf wl_elf_find_program(const WlIdentity *identity)
{
    elf_version(EV_CURRENT);
    gboolean is_vdso = g_str_equal(identity->path, "[vdso]");
    WlElf file = is_vdso ? copy_own_vdso(identity) : (WlElf){0};
    g_autoptr(GPtrArray) paths = g_ptr_array_new_with_free_func(g_free);
    if (*identity->path == '/')
        add_path(paths, "%s", identity->path);
    if (*identity->path == '/' && identity->live_pid) /* It may be in a container. */
        add_path(paths, "/proc/%d/root%s", identity->live_pid, identity->path);
    if (identity->build_id) {
        add_chosen_folders(paths, identity, "");
        g_ptr_array_add(paths, path_in_perf_cache(identity->build_id, is_vdso ? "vdso" : "elf"));
    }
    return file.elf ? file : open_first(paths, identity, NULL);
}

static WlElf ask_debuginfod(const WlIdentity *identity)
{
    const char *argv[] = {"debuginfod-find", "debuginfo", identity->build_id, NULL};
    g_autofree char *path = NULL;
    return g_spawn_sync(NULL, (char **)argv, NULL, G_SPAWN_SEARCH_PATH | G_SPAWN_STDERR_TO_DEV_NULL,
                        NULL, NULL, &path, NULL, NULL, NULL)
               ? open_file(g_strchomp(path), identity)
               : (WlElf){0};
}

WlElf wl_elf_find_debug(const WlIdentity *identity)
{
    const char *id = identity->build_id;
    if (!id)
        return (WlElf){0};
    g_autoptr(GPtrArray) paths = g_ptr_array_new_with_free_func(g_free);
    g_autofree char *folder = g_path_get_dirname(identity->path),
                    *name = g_path_get_basename(identity->path);
    add_chosen_folders(paths, identity, "");
    add_chosen_folders(paths, identity, ".debug");
    add_path(paths, "/usr/lib/debug/.build-id/%.2s/%s.debug", id, id + 2);
    add_path(paths, "%s/%s.debug", folder, name);
    add_path(paths, "%s/.debug/%s.debug", folder, name);
    g_ptr_array_add(paths, path_in_perf_cache(id, "debug"));
    WlElf file = open_first(paths, identity, ".debug_info");
    if (!file.elf && g_getenv(WL_DEBUGINFOD_VARIABLE))
        file = ask_debuginfod(identity);
    return file.elf ? file : open_first(paths, identity, ".symtab");
}

static gboolean is_running_kernel(const char *build_id)
{
    g_autofree char *notes = NULL;
    gsize size;
    if (!g_file_get_contents("/sys/kernel/notes", &notes, &size, NULL))
        return FALSE;
    for (WlScanner scanner = {(guint8 *)notes, size, FALSE, FALSE}; !scanner.overrun;) {
        guint64 name_size = wl_scan_number(&scanner, 4), id_size = wl_scan_number(&scanner, 4);
        guint64 type = wl_scan_number(&scanner, 4);
        const guint8 *name = wl_scan_bytes(&scanner, (name_size + 3) / 4 * 4);
        const guint8 *id = wl_scan_bytes(&scanner, (id_size + 3) / 4 * 4);
        if (id && type == NT_GNU_BUILD_ID && name_size == 4 && memcmp(name, "GNU", 4) == 0) {
            g_autofree char *found = wl_format_build_id(id, id_size);
            return g_str_equal(found, build_id);
        }
    }
    return FALSE;
}

char *wl_find_kallsyms(const char *build_id)
{
    if (!build_id)
        return NULL;
    g_autofree char *copy = path_in_perf_cache(build_id, "kallsyms");
    char *text = NULL;
    if (!g_file_get_contents(copy, &text, NULL, NULL) && is_running_kernel(build_id))
        g_file_get_contents("/proc/kallsyms", &text, NULL, NULL);
    return text;
}
