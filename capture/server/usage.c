#include "server/usage.h"

#include <stdlib.h>
#include <string.h>

void wl_usage_init(WlUsage *usage)
{
    *usage =
        (WlUsage){.addresses = g_hash_table_new_full(g_int64_hash, g_int64_equal, g_free, NULL),
                  .tasks = g_hash_table_new_full(NULL, NULL, NULL, g_free)};
}

void wl_usage_clear(WlUsage *usage)
{
    g_clear_pointer(&usage->addresses, g_hash_table_unref);
    g_clear_pointer(&usage->tasks, g_hash_table_unref);
}

static void add_address(WlUsage *usage, guint64 address)
{
    if (address && !g_hash_table_contains(usage->addresses, &address) &&
        g_hash_table_size(usage->addresses) < WL_MAX_ADDRESSES)
        g_hash_table_add(usage->addresses, g_memdup2(&address, sizeof address));
}

static char *read_status(int pid, const char *label)
{
    g_autofree char *status = wl_kernel_read_task(pid, "status");
    g_auto(GStrv) lines = wl_split(status, "\n");
    for (GStrv line = lines; *line; line++)
        if (g_str_has_prefix(*line, label))
            return g_strdup(*line + strlen(label));
    return NULL;
}

/* The kernel remembers few names, and /proc none of tasks that have ended. */
static void add_name(WlUsage *usage, const WlFormat *sched_switch, const char *record)
{
    gpointer pid = GINT_TO_POINTER(wl_load_field(record, sched_switch->prev_pid));
    const char *name = record + sched_switch->prev_comm->offset;
    usage->has_switches = TRUE;
    const char *known = g_hash_table_lookup(usage->tasks, pid);
    if (!known || strncmp(known, name, sched_switch->prev_comm->size) != 0)
        g_hash_table_insert(usage->tasks, pid, g_strndup(name, sched_switch->prev_comm->size));
}

static void add_task(WlUsage *usage, const WlFormats *formats, int pid)
{
    usage->last_pid = pid;
    if (!g_hash_table_contains(usage->tasks, GINT_TO_POINTER(pid)))
        g_hash_table_insert(
            usage->tasks, GINT_TO_POINTER(pid),
            usage->has_switches || formats->last_boot ? NULL : read_status(pid, "Name:\t"));
}

static void add_record(WlUsage *usage, WlFormats *formats, const char *record, guint size)
{
    usage->n_events++;
    if (wl_record_pid(record) != usage->last_pid)
        add_task(usage, formats, wl_record_pid(record));
    const WlFormat *format = wl_formats_get(formats, record);
    if (!format)
        return;
    if (format->prev_pid && format->prev_comm)
        add_name(usage, format, record);
    if (format->woken_pid) /* A task that is woken needs its name saved, even if it never runs. */
        add_task(usage, formats, (int)wl_load_field(record, format->woken_pid));
    guint width = formats->long_size;
    for (guint i = 0; i < format->address_offsets->len; i++) {
        guint offset = g_array_index(format->address_offsets, guint, i);
        add_address(usage, wl_load_number(record + offset, width));
    }
    for (guint at = format->address_array; at && at + width <= size; at += 4)
        add_address(usage, wl_load_number(record + at, width));
}

/* Every recorded event passes here and no time is needed, so this steps by the lengths alone
 * rather than through kbuffer. Up to MAX_SHORT_TYPE a header's type is the length in words; 0 and
 * padding have theirs in the next word; the rest are time stamps. */
void wl_usage_add_page(WlUsage *usage, WlFormats *formats, const void *page)
{
    enum {
        MAX_SHORT_TYPE = 28,
        PADDING = 29,
        LENGTH_MASK = (1 << 27) - 1
    };
    const char *commit = (const char *)page + 8, *data = commit + formats->long_size;
    gsize end = wl_load_number(commit, formats->long_size) & LENGTH_MASK;
    end = MIN(end, formats->page_size - 8 - formats->long_size);
    for (gsize at = 0, size; at + 8 <= end; at += 4 + size) {
        guint32 header = wl_load_number(data + at, 4), next = wl_load_number(data + at + 4, 4);
        guint type = G_BYTE_ORDER == G_BIG_ENDIAN ? header >> 27 : header & 31;
        guint delta = G_BYTE_ORDER == G_BIG_ENDIAN ? header & LENGTH_MASK : header >> 5;
        size = type == 0 || type == PADDING ? next : type <= MAX_SHORT_TYPE ? 4 * type : 4;
        if ((type == PADDING && delta == 0) || size > end - at - 4)
            return;
        if (type == 0 && size >= 12)
            add_record(usage, formats, data + at + 8, size - 4);
        else if (type >= 2 && type <= MAX_SHORT_TYPE)
            add_record(usage, formats, data + at + 4, size);
    }
}

void wl_usage_merge(WlUsage *usage, WlUsage *from)
{
    GHashTableIter iter;
    gpointer key, name;
    usage->n_events += from->n_events;
    g_hash_table_iter_init(&iter, from->addresses);
    while (g_hash_table_iter_next(&iter, &key, NULL))
        add_address(usage, *(guint64 *)key);
    g_hash_table_iter_init(&iter, from->tasks);
    while (g_hash_table_iter_next(&iter, &key, &name))
        if (!g_hash_table_lookup(usage->tasks, key))
            g_hash_table_insert(usage->tasks, key, g_strdup(name));
    wl_usage_clear(from);
    wl_usage_init(from);
}

/* pid -> the rest of its line. */
static GHashTable *read_pid_table(const char *tracefs, const char *file)
{
    GHashTable *table = g_hash_table_new_full(NULL, NULL, NULL, g_free);
    g_auto(GStrv) lines = wl_kernel_read_lines(tracefs, file);
    for (GStrv line = lines; *line; line++) {
        char *rest;
        long pid = strtol(*line, &rest, 10);
        if (*rest == ' ' && !g_str_equal(rest, " <...>"))
            g_hash_table_insert(table, GINT_TO_POINTER(pid), g_strdup(rest + 1));
    }
    return table;
}

const char *wl_live_names_get(WlLiveNames *names, int pid)
{
    gpointer key = GINT_TO_POINTER(pid);
    if (!names->by_pid)
        names->by_pid = read_pid_table(names->tracefs, "saved_cmdlines");
    if (pid != 0 && !g_hash_table_contains(names->by_pid, key))
        g_hash_table_insert(names->by_pid, key, wl_kernel_read_task(pid, "comm"));
    const char *name = pid ? g_hash_table_lookup(names->by_pid, key) : "<idle>";
    return *name ? name : "<...>";
}

void wl_live_names_clear(WlLiveNames *names)
{
    g_clear_pointer(&names->by_pid, g_hash_table_unref);
}

/* Appends "pid value", from the first source that has a value. */
static void add_line(GString *text, int pid, const char *saved, const char *seen, const char *label)
{
    g_autofree char *value =
        saved || seen ? g_strdup(saved ? saved : seen) : read_status(pid, label);
    if (value && *value)
        g_string_append_printf(text, "%d %s\n", pid, g_strdelimit(value, "\n", ' '));
}

void wl_usage_save_tasks(const WlUsage *usage, const char *tracefs, gboolean with_tgids,
                         WlDatWriter *writer)
{
    g_autoptr(GHashTable) names = read_pid_table(tracefs, "saved_cmdlines");
    g_autoptr(GHashTable) tgids = with_tgids ? read_pid_table(tracefs, "saved_tgids") : NULL;
    g_autoptr(GString) name_lines = g_string_new(NULL);
    g_autoptr(GString) tgid_lines = g_string_new(NULL);
    GHashTableIter iter;
    g_hash_table_iter_init(&iter, usage->tasks);
    for (gpointer key, seen; g_hash_table_iter_next(&iter, &key, &seen);) {
        int pid = GPOINTER_TO_INT(key);
        if (pid > 0)
            add_line(name_lines, pid, g_hash_table_lookup(names, key), seen, "Name:\t");
        if (pid > 0 && tgids)
            add_line(tgid_lines, pid, g_hash_table_lookup(tgids, key), NULL, "Tgid:\t");
    }
    wl_dat_writer_set_blob(writer, WL_DAT_SAVED_CMDLINES, name_lines->str, name_lines->len);
    if (tgids)
        wl_dat_writer_add_option(writer, WL_DAT_OPTION_TGIDS, tgid_lines->str, tgid_lines->len + 1);
}

void wl_usage_save_switched_tasks(const WlUsage *usage, WlDatWriter *writer)
{
    g_autoptr(GString) lines = g_string_new(NULL);
    GHashTableIter iter;
    g_hash_table_iter_init(&iter, usage->tasks);
    for (gpointer pid, seen; g_hash_table_iter_next(&iter, &pid, &seen);)
        if (GPOINTER_TO_INT(pid) > 0 && seen)
            add_line(lines, GPOINTER_TO_INT(pid), NULL, seen, NULL);
    wl_dat_writer_set_blob(writer, WL_DAT_SAVED_CMDLINES, lines->str, lines->len);
}
