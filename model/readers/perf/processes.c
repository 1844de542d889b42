#include "readers/perf/processes.h"

#include "base/compare.h"
#include "symbols/files.h"

#define KERNEL_FILE "[kernel.kallsyms]"
#define MAX_ANCESTORS 256

/* An address space, from a fork or an exec on. What it did not map itself is its parent's. */
typedef struct Space {
    const struct Space *parent;
    WlTime born;
    GPtrArray *maps; /* WlChange */
} Space;

/* A thread's time in one space. */
typedef struct Stay {
    const struct Stay *earlier;
    WlTime since;
    Space *space;
} Stay;

typedef struct {
    WlTime time, later;
    int pid;
} Delay;

struct WlProcesses {
    WlSymbols *symbols;
    GArray *changes, *delays;
    GStringChunk *names;
    GHashTable *binaries, *aliases;
    GHashTable *stays; /* A thread id to its last Stay. */
    GPtrArray *all_stays, *spaces;
    Space *kernel;
    WlBinary *kernel_binary;
};

static void free_space(gpointer space)
{
    g_ptr_array_unref(((Space *)space)->maps);
    g_free(space);
}

static Space *add_space(WlProcesses *self, const Space *parent, WlTime born)
{
    Space *space = g_memdup2(&(Space){parent, born, g_ptr_array_new()}, sizeof(Space));
    g_ptr_array_add(self->spaces, space);
    return space;
}

static const WlChange *find_map(const Space *space, WlTime time, guint64 address)
{
    for (guint depth = 0; space && depth < MAX_ANCESTORS; depth++) {
        for (guint i = space->maps->len; i-- > 0;) {
            const WlChange *map = space->maps->pdata[i];
            if (map->time <= time && address - map->start < map->size)
                return map;
        }
        time = space->born;
        space = space->parent;
    }
    return NULL;
}

typedef struct {
    const Space *space; /* May be NULL. */
    WlTime time;
} View;

static View view_of(const WlProcesses *self, int pid, WlTime time)
{
    const Stay *stay = g_hash_table_lookup(self->stays, GINT_TO_POINTER(pid));
    while (stay && stay->earlier && stay->since > time)
        stay = stay->earlier;
    return (View){stay ? stay->space : NULL, time};
}

static WlBinary *find_mapping(gpointer data, guint64 address, guint64 *offset)
{
    const View *view = data;
    const WlChange *map = find_map(view->space, view->time, address);
    *offset = map ? address - map->start + map->offset : 0;
    return map ? map->binary : NULL;
}

guint wl_processes_unwind(const WlProcesses *self, int pid, WlTime time, const WlUserState *state,
                          guint64 addresses[WL_MOST_USER_FRAMES])
{
    View view = view_of(self, pid, time);
    return wl_unwind(state, find_mapping, &view, addresses);
}

static WlTime time_of_user_frames(const WlProcesses *self, int pid, WlTime time)
{
    const Delay *delays = (const Delay *)self->delays->data;
    guint at = WL_BISECT(i, 0, self->delays->len, delays[i].time < time);
    for (; at < self->delays->len && delays[at].time == time; at++)
        if (delays[at].pid == pid)
            return delays[at].later;
    return time;
}

static void locate(gpointer data, int pid, gint64 time, guint64 address, WlLocation *found)
{
    const WlProcesses *self = data;
    View view = view_of(self, pid, time_of_user_frames(self, pid, time));
    guint64 offset, linked;
    WlBinary *binary = find_mapping(&view, address, &offset);
    if (binary) {
        found->path = wl_binary_path(binary);
        found->code =
            wl_binary_address(binary, offset, &linked) ? wl_binary_code(binary, linked) : NULL;
        const WlCode *outermost = found->code;
        while (outermost && outermost->caller)
            outermost = outermost->caller;
        found->symbol = (WlSymbol){address - offset, outermost ? outermost->function : NULL,
                                   wl_binary_module(binary)};
        return;
    }
    const WlChange *map = find_map(self->kernel, WL_TIME_MAX, address);
    if (!map)
        return;
    const WlSymbol *symbol = wl_symbols_find(self->symbols, address);
    if (symbol && symbol->address >= map->start)
        found->symbol = *symbol;
    else if (map->binary == self->kernel_binary)
        found->symbol = (WlSymbol){map->offset, NULL, "kernel"};
    else
        found->symbol = (WlSymbol){map->start, NULL, wl_binary_module(map->binary)};
}

static char *fetch_kallsyms(gpointer self)
{
    return wl_find_kallsyms(wl_binary_build_id(((WlProcesses *)self)->kernel_binary));
}

WlProcesses *wl_processes_new(WlTrace *trace)
{
    WlProcesses *self = g_new0(WlProcesses, 1);
    self->symbols = trace->symbols = wl_symbols_new(fetch_kallsyms, self);
    wl_symbols_set_locator(self->symbols, locate);
    self->changes = g_array_new(FALSE, FALSE, sizeof(WlChange));
    self->delays = g_array_new(FALSE, FALSE, sizeof(Delay));
    self->names = g_string_chunk_new(4096);
    self->binaries =
        g_hash_table_new_full(g_str_hash, g_str_equal, NULL, (GDestroyNotify)wl_binary_free);
    self->aliases = g_hash_table_new(NULL, NULL);
    self->stays = g_hash_table_new(NULL, NULL);
    self->all_stays = g_ptr_array_new_with_free_func(g_free);
    self->spaces = g_ptr_array_new_with_free_func(free_space);
    self->kernel = add_space(self, NULL, 0);
    self->kernel_binary = wl_processes_binary(self, KERNEL_FILE);
    return self;
}

void wl_processes_free(WlProcesses *self)
{
    g_ptr_array_unref(self->spaces);
    g_ptr_array_unref(self->all_stays);
    g_hash_table_unref(self->stays);
    g_hash_table_unref(self->aliases);
    g_hash_table_unref(self->binaries);
    g_string_chunk_free(self->names);
    g_array_unref(self->changes);
    g_array_unref(self->delays);
    g_free(self);
}

WlBinary *wl_processes_binary(WlProcesses *self, const char *path)
{
    WlBinary *binary = g_hash_table_lookup(self->binaries, path);
    if (!binary) {
        binary = wl_binary_new(path);
        g_hash_table_insert(self->binaries, (char *)wl_binary_path(binary), binary);
    }
    return binary;
}

WlBinary *wl_processes_add(WlProcesses *self, WlChange change)
{
    if (change.name)
        change.name = g_string_chunk_insert_const(self->names, change.name);
    /* "[kernel.kallsyms]_text" has that symbol's address for its offset. */
    if (change.kind == WL_CHANGE_MAP && g_str_has_prefix(change.name, KERNEL_FILE)) {
        wl_symbols_set_anchor(self->symbols, change.name + strlen(KERNEL_FILE), change.offset);
        change.binary = self->kernel_binary;
    } else if (change.kind == WL_CHANGE_MAP) {
        change.binary = wl_processes_binary(self, change.name);
    }
    g_array_append_val(self->changes, change);
    return change.binary;
}

void wl_processes_add_delay(WlProcesses *self, int pid, WlTime time, WlTime later)
{
    g_array_append_vals(self->delays, &(Delay){time, later, pid}, 1);
}

void wl_processes_add_alias(WlProcesses *self, int tid, int outer)
{
    g_hash_table_insert(self->aliases, GINT_TO_POINTER(tid), GINT_TO_POINTER(outer));
}

int wl_processes_outer_id(const WlProcesses *self, int tid)
{
    int outer = GPOINTER_TO_INT(g_hash_table_lookup(self->aliases, GINT_TO_POINTER(tid)));
    return outer ? outer : tid;
}

static Space *enter(WlProcesses *self, int tid, WlTime time, Space *space)
{
    gpointer key = GINT_TO_POINTER(wl_processes_outer_id(self, tid));
    Stay *stay =
        g_memdup2(&(Stay){g_hash_table_lookup(self->stays, key), time, space}, sizeof(Stay));
    g_ptr_array_add(self->all_stays, stay);
    g_hash_table_insert(self->stays, key, stay);
    return space;
}

static Space *space_of(WlProcesses *self, int pid)
{
    if (pid == WL_PERF_KERNEL_PID)
        return self->kernel;
    const Stay *stay =
        g_hash_table_lookup(self->stays, GINT_TO_POINTER(wl_processes_outer_id(self, pid)));
    return stay ? stay->space : enter(self, pid, 0, add_space(self, NULL, 0));
}

static void play(WlProcesses *self, WlChange *change)
{
    Space *space;
    if (change->kind == WL_CHANGE_MAP) {
        g_ptr_array_add(space_of(self, change->pid)->maps, change);
        return;
    }
    if (change->kind == WL_CHANGE_EXEC)
        space = add_space(self, NULL, change->time);
    else if (change->kind == WL_CHANGE_FORK && change->pid != change->parent_pid &&
             change->pid == change->tid)
        space =
            add_space(self, change->time ? space_of(self, change->parent_pid) : NULL, change->time);
    else
        space = space_of(self, change->pid);
    enter(self, change->tid, change->time, space);
}

WL_DEFINE_ASCENDING(compare_changes, WlChange, time)
WL_DEFINE_ASCENDING(compare_delays, Delay, time)

void wl_processes_finish(WlProcesses *self, WlBuilder *builder)
{
    g_array_sort(self->changes, compare_changes);
    g_array_sort(self->delays, compare_delays);
    g_autoptr(GHashTable) names = g_hash_table_new(NULL, NULL);
    for (guint i = 0; i < self->changes->len; i++) {
        WlChange *change = &g_array_index(self->changes, WlChange, i);
        play(self, change);
        if (change->kind != WL_CHANGE_MAP)
            wl_trace_note_process(builder->trace, wl_processes_outer_id(self, change->tid),
                                  wl_processes_outer_id(self, change->pid));
        const char *name = change->kind == WL_CHANGE_FORK
                               ? g_hash_table_lookup(names, GINT_TO_POINTER(change->parent_tid))
                               : change->name;
        if (change->kind == WL_CHANGE_MAP || !name)
            continue;
        g_hash_table_insert(names, GINT_TO_POINTER(change->tid), (char *)name);
        wl_builder_name_task(builder, wl_processes_outer_id(self, change->tid), name, strlen(name));
    }
}
