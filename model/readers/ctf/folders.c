#include "readers/ctf/folders.h"

#include <stdio.h>

#include "base/bytes.h"
#include "base/compare.h"
#include "base/file.h"

/* SESSION/archives/CHUNK/ust/uid/1000/64-bit, and a little more. */
#define MAX_DEPTH 9
/* Someone may open their home folder. */
#define MAX_FOLDERS 20000
#define PACKET_MAGIC 0xc1fc1fc1
#define METADATA_MAJOR_OFFSET 35
#define COPY_SIZE 65536

static GPtrArray *list(const char *folder, GFileTest kind)
{
    GPtrArray *names = g_ptr_array_new_with_free_func(g_free);
    g_autoptr(GDir) dir = g_dir_open(folder, 0, NULL);
    for (const char *name; dir && (name = g_dir_read_name(dir));) {
        g_autofree char *path = g_build_filename(folder, name, NULL);
        if (*name != '.' && !g_str_equal(name, "metadata") && g_file_test(path, kind))
            g_ptr_array_add(names, g_strdup(name));
    }
    g_ptr_array_sort(names, wl_compare_strings);
    return names;
}

static void search(const char *folder, guint depth, guint *visited, GPtrArray *found)
{
    g_autofree char *metadata = g_build_filename(folder, "metadata", NULL);
    if (g_file_test(metadata, G_FILE_TEST_IS_REGULAR)) {
        g_ptr_array_add(found, g_canonicalize_filename(folder, NULL));
        return;
    }
    if (depth == MAX_DEPTH || ++*visited > MAX_FOLDERS)
        return;
    g_autoptr(GPtrArray) names = list(folder, G_FILE_TEST_IS_DIR);
    for (guint i = 0; i < names->len; i++) {
        g_autofree char *path = g_build_filename(folder, names->pdata[i], NULL);
        if (!g_file_test(path, G_FILE_TEST_IS_SYMLINK))
            search(path, depth + 1, visited, found);
    }
}

/* What a trace's metadata says of its machine; either may be NULL. */
typedef struct {
    char *boot_id, *name;
    GPtrArray *traces;
} Host;

static void free_host(gpointer data)
{
    Host *host = data;
    g_free(host->boot_id);
    g_free(host->name);
    g_ptr_array_unref(host->traces);
    g_free(host);
}

static char *find_quoted(const char *text, gsize size, const char *before)
{
    g_autofree char *pattern = g_strconcat(before, "\"([^\"]+)\"", NULL);
    g_autoptr(GRegex) regex = g_regex_new(pattern, G_REGEX_RAW, 0, NULL);
    g_autoptr(GMatchInfo) match = NULL;
    return g_regex_match_full(regex, text, (gssize)size, 0, 0, &match, NULL)
               ? g_match_info_fetch(match, 1)
               : NULL;
}

static Host *read_host(const char *folder)
{
    g_autofree char *path = g_build_filename(folder, "metadata", NULL);
    g_autofree char *text = g_malloc(COPY_SIZE);
    g_autoptr(WlFile) file = wl_file_open(path, NULL);
    gsize size = file ? wl_file_read(file, 0, text, COPY_SIZE) : 0;
    /* LTTng gives its clock the id of the boot, which a container shares with its host. */
    Host host = {
        find_quoted(text, size,
                    "(?:name = \"?monotonic\"?;\\s*uuid = |\"clock-class\",\\s*\"uid\": ?)"),
        find_quoted(text, size, "\\bhost(?:name)?\"? ?[=:] ?"),
        g_ptr_array_new_with_free_func(g_free)};
    return g_memdup2(&host, sizeof host);
}

static gboolean is_same_host(gconstpointer a, gconstpointer b)
{
    const Host *left = a, *right = b;
    if (left->boot_id && right->boot_id)
        return g_str_equal(left->boot_id, right->boot_id);
    return !left->name || !right->name || g_str_equal(left->name, right->name);
}

static GPtrArray *find_hosts(const char *path)
{
    g_autoptr(GPtrArray) found = g_ptr_array_new_with_free_func(g_free);
    search(path, 0, &(guint){0}, found);
    GPtrArray *hosts = g_ptr_array_new_with_free_func(free_host);
    for (guint i = 0, at; i < found->len; i++) {
        Host *host = read_host(found->pdata[i]);
        if (g_ptr_array_find_with_equal_func(hosts, host, is_same_host, &at)) {
            free_host(host);
            host = hosts->pdata[at];
        } else {
            g_ptr_array_add(hosts, host);
        }
        g_ptr_array_add(host->traces, g_strdup(found->pdata[i]));
    }
    return hosts;
}

GPtrArray *wl_ctf_find_traces(const char *path)
{
    g_autoptr(GPtrArray) hosts = find_hosts(path);
    return hosts->len ? g_ptr_array_ref(((Host *)hosts->pdata[0])->traces) : g_ptr_array_new();
}

static guint count_under(const GPtrArray *traces, const char *folder)
{
    guint count = 0;
    for (guint i = 0; i < traces->len; i++) {
        const char *trace = traces->pdata[i];
        count += g_str_has_prefix(trace, folder) && strchr("/", trace[strlen(folder)]);
    }
    return count;
}

/* The innermost folder that has all of the host's traces, or NULL if it has another's too. */
static char *folder_of_host(const GPtrArray *hosts, const Host *host)
{
    g_autofree char *folder = g_strdup(host->traces->pdata[0]);
    while (count_under(host->traces, folder) < host->traces->len)
        *strrchr(folder, '/') = '\0';
    for (guint i = 0; i < hosts->len; i++)
        if (hosts->pdata[i] != host && count_under(((Host *)hosts->pdata[i])->traces, folder) > 0)
            return NULL;
    return g_steal_pointer(&folder);
}

GStrv wl_ctf_split_by_host(const char *path)
{
    g_autoptr(GPtrArray) hosts = find_hosts(path);
    g_autoptr(GStrvBuilder) folders = g_strv_builder_new();
    for (guint i = 0; hosts->len > 1 && i < hosts->len; i++) {
        const Host *host = hosts->pdata[i];
        g_autofree char *folder = folder_of_host(hosts, host);
        for (guint n = 0; n < (folder ? 1 : host->traces->len); n++)
            g_strv_builder_add(folders, folder ? folder : host->traces->pdata[n]);
    }
    return hosts->len > 1 ? g_strv_builder_end(folders) : NULL;
}

/* Its metadata is a JSON text sequence, which begins with a record separator. */
gboolean wl_ctf_is_version_2(const char *folder)
{
    g_autofree char *path = g_build_filename(folder, "metadata", NULL);
    g_autoptr(WlFile) file = wl_file_open(path, NULL);
    guint8 head[METADATA_MAJOR_OFFSET + 1] = {0};
    if (file)
        wl_file_read(file, 0, head, sizeof head);
    if (wl_load32(head, FALSE) == WL_CTF_METADATA_MAGIC ||
        wl_load32(head, TRUE) == WL_CTF_METADATA_MAGIC)
        return head[METADATA_MAJOR_OFFSET] == 2;
    return *head == 0x1e;
}

GPtrArray *wl_ctf_list_streams(const char *folder)
{
    return list(folder, G_FILE_TEST_IS_REGULAR);
}

/*
 * The size of a whole packet, or 0. LTTng and perf begin a packet with a magic number, a UUID, a
 * stream id, in newer versions an instance id, two times, and the sizes of content and packet in
 * bits.
 */
static guint64 size_of_packet(const WlFile *file, guint64 offset)
{
    guint8 head[64];
    if (wl_file_read(file, offset, head, sizeof head) != sizeof head)
        return 0;
    gboolean swap = wl_load32(head, FALSE) != PACKET_MAGIC;
    for (guint at = 40; wl_load32(head, swap) == PACKET_MAGIC && at <= 48; at += 8) {
        guint64 content = wl_load64(head + at, swap), packet = wl_load64(head + at + 8, swap);
        guint8 next[4];
        if (content < 8 * sizeof head || content > packet || packet / 8 > file->size - offset)
            continue;
        if (memcmp(next, head, wl_file_read(file, offset + packet / 8, next, sizeof next)) == 0)
            return packet / 8;
    }
    return 0;
}

gboolean wl_ctf_copy_whole_packets(const char *from, const char *to)
{
    g_autoptr(WlFile) file = wl_file_open(from, NULL);
    guint64 end = 0;
    for (guint64 size; file && (size = size_of_packet(file, end));)
        end += size;
    FILE *copy = end ? fopen(to, "wxe") : NULL;
    if (!copy)
        return FALSE;
    g_autofree char *buffer = g_malloc(COPY_SIZE);
    gboolean copied = TRUE;
    for (guint64 at = 0; copied && at < end; at += COPY_SIZE)
        copied = fwrite(buffer, wl_file_read(file, at, buffer, MIN(end - at, COPY_SIZE)), 1, copy);
    return fclose(copy) == 0 && copied;
}
