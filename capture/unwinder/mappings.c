#include "unwinder/mappings.h"

#include "kernel/kernel.h"

#define HAS_BUILD_ID (1 << 14)
#define IDENTITY_SIZE 24

typedef struct {
    guint64 start, size, offset;
    WlBinary *binary;
} Mapping;

struct WlProcess {
    GArray *mappings; /* Later ones cover earlier ones. */
    int n_threads;
};

struct WlMappings {
    gboolean follows_all;
    GHashTable *processes;
    GHashTable *binaries; /* By path and identity, since a file may be replaced. */
};

static void free_process(gpointer process)
{
    g_array_unref(((WlProcess *)process)->mappings);
    g_free(process);
}

WlMappings *wl_mappings_new(gboolean follows_all)
{
    WlMappings *self = g_new(WlMappings, 1);
    *self = (WlMappings){follows_all, g_hash_table_new_full(NULL, NULL, NULL, free_process),
                         g_hash_table_new(g_str_hash, g_str_equal)};
    return self;
}

static WlProcess *new_process(WlMappings *self, int pid)
{
    WlProcess *process = g_new(WlProcess, 1);
    *process = (WlProcess){g_array_new(FALSE, FALSE, sizeof(Mapping)), 1};
    g_hash_table_insert(self->processes, GINT_TO_POINTER(pid), process);
    return process;
}

WlProcess *wl_mappings_find(WlMappings *self, int pid)
{
    return g_hash_table_lookup(self->processes, GINT_TO_POINTER(pid));
}

static WlBinary *binary_of(WlMappings *self, int pid, const char *path, guint64 inode,
                           const guint8 *id, gsize id_size)
{
    g_autofree char *id_text = g_base64_encode(id, id_size);
    g_autofree char *key = g_strdup_printf("%s %" G_GUINT64_FORMAT " %s", id_text, inode, path);
    WlBinary *binary = g_hash_table_lookup(self->binaries, key);
    if (!binary) {
        binary = wl_binary_new(path);
        wl_binary_set_inode(binary, inode);
        wl_binary_set_build_id(binary, id, id_size);
        g_hash_table_insert(self->binaries, g_steal_pointer(&key), binary);
    }
    wl_binary_set_live_pid(binary, pid);
    return binary;
}

/* Unmapping has no record, so a program that loads and unloads must not grow the list. */
static void add_mapping(WlProcess *process, Mapping mapping)
{
    for (guint i = process->mappings->len; i-- > 0;) {
        const Mapping *old = &g_array_index(process->mappings, Mapping, i);
        if (old->start >= mapping.start && old->start + old->size <= mapping.start + mapping.size)
            g_array_remove_index(process->mappings, i);
    }
    g_array_append_val(process->mappings, mapping);
}

void wl_mappings_add_process(WlMappings *self, int pid)
{
    g_autofree char *dir = g_strdup_printf("/proc/%d", pid);
    g_auto(GStrv) lines = wl_kernel_read_lines(dir, "maps");
    g_auto(GStrv) threads = wl_kernel_list_dir(dir, "task");
    WlProcess *process = new_process(self, pid);
    process->n_threads = (int)g_strv_length(threads);
    for (GStrv line = lines; *line; line++) {
        /* START-END RIGHTS OFFSET DEVICE INODE PATH */
        g_auto(GStrv) words = g_strsplit(*line, " ", 6);
        if (g_strv_length(words) < 5 || !strchr(words[1], 'x'))
            continue;
        char *end;
        guint64 start = g_ascii_strtoull(words[0], &end, 16);
        const char *path = words[5] && *g_strchug(words[5]) ? words[5] : "//anon";
        add_mapping(process, (Mapping){start, g_ascii_strtoull(end + 1, NULL, 16) - start,
                                       g_ascii_strtoull(words[2], NULL, 16),
                                       binary_of(self, pid, path,
                                                 g_ascii_strtoull(words[4], NULL, 10), NULL, 0)});
    }
}

static void take_mapping(WlMappings *self, WlProcess *process, int pid, WlScanner *body,
                         gboolean has_build_id)
{
    Mapping mapping = {0};
    wl_scan_bytes(body, 4);
    mapping.start = wl_scan_number(body, 8);
    mapping.size = wl_scan_number(body, 8);
    mapping.offset = wl_scan_number(body, 8);
    const guint8 *identity = wl_scan_bytes(body, IDENTITY_SIZE + 8);
    const char *path = wl_scan_string(body);
    if (body->overrun)
        return;
    mapping.binary =
        has_build_id
            ? binary_of(self, pid, path, 0, identity + 4, MIN(identity[0], IDENTITY_SIZE - 4))
            : binary_of(self, pid, path, wl_load64(identity + 8, FALSE), NULL, 0);
    add_mapping(process, mapping);
}

static void take_fork(WlMappings *self, int pid, int parent_pid)
{
    WlProcess *parent = wl_mappings_find(self, parent_pid);
    if (parent && pid == parent_pid)
        parent->n_threads++;
    else if (parent)
        g_array_append_vals(new_process(self, pid)->mappings, parent->mappings->data,
                            parent->mappings->len);
    else if (self->follows_all)
        new_process(self, pid);
}

void wl_mappings_take(WlMappings *self, const WlPerfRecord *record)
{
    WlScanner body = wl_perf_record_body(record);
    guint type = record->header.type;
    int pid = (int)wl_scan_number(&body, 4);
    WlProcess *process = wl_mappings_find(self, pid);
    if (type == PERF_RECORD_FORK)
        take_fork(self, pid, (int)wl_scan_number(&body, 4));
    else if (type == PERF_RECORD_COMM && record->header.misc & PERF_RECORD_MISC_COMM_EXEC &&
             (process || self->follows_all))
        new_process(self, pid);
    else if (type == PERF_RECORD_MMAP2 && process)
        take_mapping(self, process, pid, &body, record->header.misc & HAS_BUILD_ID);
    else if (type == PERF_RECORD_EXIT && process && --process->n_threads == 0)
        g_hash_table_remove(self->processes, GINT_TO_POINTER(pid));
}

WlBinary *wl_process_find_mapping(gpointer process, guint64 address, guint64 *offset)
{
    const GArray *mappings = ((const WlProcess *)process)->mappings;
    for (guint i = mappings->len; i-- > 0;) {
        const Mapping *mapping = &g_array_index(mappings, Mapping, i);
        if (address - mapping->start < mapping->size) {
            *offset = address - mapping->start + mapping->offset;
            return mapping->binary;
        }
    }
    return NULL;
}
