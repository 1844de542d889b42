#include "base/memory.h"

#include <string.h>
#include <sys/resource.h>
#include <unistd.h>

#define UNLIMITED (G_MAXUINT64 / 16)
#define TENTHS_BEFORE_SPILLING 4
#define TENTHS_FOR_LOADING 7

/* The number after `key` in a file of the kernel's. */
static guint64 read_number(const char *folder, const char *name, const char *key, guint64 otherwise)
{
    g_autofree char *path = g_build_filename(folder, name, NULL);
    g_autofree char *text = NULL;
    const char *at = g_file_get_contents(path, &text, NULL, NULL) ? strstr(text, key) : NULL;
    if (!at)
        return otherwise;
    char *end;
    guint64 number = g_ascii_strtoull(at + strlen(key), &end, 10);
    return end == at + strlen(key) ? otherwise : MIN(number, UNLIMITED);
}

static void read_use(guint64 used[WL_N_MEMORY_KINDS])
{
    enum {
        SIZE,
        RESIDENT,
        SHARED,
        TEXT,
        LIBRARIES,
        DATA,
        N_COLUMNS
    };
    guint64 bytes[N_COLUMNS] = {0};
    g_autofree char *text = NULL;
    g_file_get_contents("/proc/self/statm", &text, NULL, NULL);
    char *at = text;
    for (guint i = 0; at && i < N_COLUMNS; i++)
        bytes[i] = g_ascii_strtoull(at, &at, 10) * sysconf(_SC_PAGESIZE);
    used[WL_MEMORY_RESIDENT] = bytes[RESIDENT] - MIN(bytes[SHARED], bytes[RESIDENT]);
    used[WL_MEMORY_MAPPED] = bytes[SIZE];
    used[WL_MEMORY_DATA] = bytes[DATA];
}

typedef struct {
    const char *line, *mount;
    const char *limit, *usage;
    const char *cache[2]; /* Keys in memory.stat of what the kernel can drop. */
} Hierarchy;

static guint64 room_in_hierarchy(const Hierarchy *files, const char *memberships)
{
    const char *line = strstr(memberships, files->line);
    if (!line)
        return UNLIMITED;
    line += strlen(files->line);
    g_autofree char *folder =
        g_strdup_printf("%s%.*s/", files->mount, (int)strcspn(line, "\n"), line);
    guint64 room = UNLIMITED;
    for (char *slash; (slash = strrchr(folder + strlen(files->mount), '/'));) {
        *slash = '\0';
        guint64 most = read_number(folder, files->limit, "", UNLIMITED);
        if (most == UNLIMITED)
            continue;
        for (gsize i = 0; i < G_N_ELEMENTS(files->cache); i++)
            most += read_number(folder, "memory.stat", files->cache[i], 0);
        guint64 usage = read_number(folder, files->usage, "", 0);
        room = MIN(room, most - MIN(usage, most));
    }
    return room;
}

/* Swap does not count: a trace in it would be too slow to use. */
static guint64 resident_room(void)
{
    static const Hierarchy hierarchies[] = {
        {"0::",
         "/sys/fs/cgroup",
         "memory.max",
         "memory.current",
         {"\nactive_file ", "\ninactive_file "}},
        {":memory:",
         "/sys/fs/cgroup/memory",
         "memory.limit_in_bytes",
         "memory.usage_in_bytes",
         {"total_active_file ", "total_inactive_file "}},
    };
    guint64 room = read_number("/proc", "meminfo", "MemAvailable:", UNLIMITED >> 10) << 10;
    g_autofree char *memberships = NULL;
    g_file_get_contents("/proc/self/cgroup", &memberships, NULL, NULL);
    for (gsize i = 0; memberships && i < G_N_ELEMENTS(hierarchies); i++) {
        guint64 in_group = room_in_hierarchy(&hierarchies[i], memberships);
        room = MIN(room, in_group);
    }
    return room;
}

static guint64 room_under_limit(int resource, guint64 used)
{
    struct rlimit limit;
    guint64 most = getrlimit(resource, &limit) == 0 ? MIN(limit.rlim_cur, UNLIMITED) : UNLIMITED;
    if (resource == RLIMIT_AS && sizeof(void *) == 4)
        most = MIN(most, 3u << 30);
    return most - MIN(used, most);
}

gint64 wl_memory_headroom(void)
{
    guint64 used[WL_N_MEMORY_KINDS], megabytes;
    read_use(used);
    guint64 resident = used[WL_MEMORY_RESIDENT], data = used[WL_MEMORY_DATA];
    guint64 most_resident = (resident + resident_room()) / 10 * TENTHS_BEFORE_SPILLING;
    guint64 most_data = room_under_limit(RLIMIT_DATA, 0) / 10 * TENTHS_BEFORE_SPILLING;
    const char *setting = g_getenv("WAKELINE_MEMORY");
    if (setting && g_ascii_string_to_unsigned(setting, 10, 0, G_MAXUINT32, &megabytes, NULL))
        most_resident = MIN(most_resident, megabytes * 1000000);
    return MIN((gint64)(most_resident - resident), (gint64)(most_data - data));
}

gboolean wl_memory_would_run_out(gsize size)
{
    guint64 used[WL_N_MEMORY_KINDS];
    read_use(used);
    guint64 swap = read_number("/proc", "meminfo", "SwapFree:", 0) << 10;
    return resident_room() + swap < size + used[WL_MEMORY_RESIDENT] / 16;
}

WlMemoryBudget wl_memory_budget(void)
{
    WlMemoryBudget budget = {.available = UNLIMITED};
    read_use(budget.ceilings);
    const guint64 room[WL_N_MEMORY_KINDS] = {
        resident_room(),
        room_under_limit(RLIMIT_AS, budget.ceilings[WL_MEMORY_MAPPED]),
        room_under_limit(RLIMIT_DATA, budget.ceilings[WL_MEMORY_DATA]),
    };
    for (guint kind = 0; kind < WL_N_MEMORY_KINDS; kind++) {
        budget.ceilings[kind] += room[kind] / 10 * TENTHS_FOR_LOADING;
        budget.available = MIN(budget.available, room[kind]);
    }
    return budget;
}

gboolean wl_memory_is_spent(const WlMemoryBudget *budget)
{
    guint64 used[WL_N_MEMORY_KINDS];
    read_use(used);
    for (guint kind = 0; kind < WL_N_MEMORY_KINDS; kind++)
        if (used[kind] > budget->ceilings[kind])
            return TRUE;
    return FALSE;
}
