#include "base/column.h"

#include <stdatomic.h>
#include <string.h>
#include <sys/mman.h>

#include "base/memory.h"
#include "base/spill.h"

/* Keeps what follows aligned for any number. */
#define BULK_HEADER_SIZE 16
#define SORTED_RUN 65536
#define BYTES_BETWEEN_CHECKS (512 << 10)

static gboolean is_mapped(gsize size)
{
    return size >= WL_HUGE_PAGE_SIZE;
}

static gpointer check_mapping(gpointer mapping, gsize size)
{
    if (mapping == MAP_FAILED)
        g_error("failed to allocate %" G_GSIZE_FORMAT " bytes", size);
    return mapping;
}

static gpointer allocate(gsize size)
{
    if (!is_mapped(size))
        return g_malloc(size);
    gpointer mapping = check_mapping(
        mmap(NULL, size, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0), size);
    madvise(mapping, size, MADV_HUGEPAGE);
    return mapping;
}

static gpointer move(gpointer to, gpointer column, gsize old_size, gsize new_size)
{
    if (column && to)
        memcpy(to, column, MIN(old_size, new_size));
    if (wl_spill_holds(column))
        wl_spill_give_back(column, old_size);
    else if (is_mapped(old_size))
        munmap(column, old_size);
    else
        g_free(column);
    return to;
}

static atomic_uint n_loads;

void wl_columns_begin_load(void)
{
    n_loads++;
}

void wl_columns_end_load(void)
{
    n_loads--;
}

/* What is derived cannot fail, and the kernel would end the program without a word. */
static void check_room_in_memory(gsize size)
{
    static _Thread_local gsize unchecked;
    if ((unchecked += size) < BYTES_BETWEEN_CHECKS)
        return;
    unchecked = 0;
    if (n_loads == 0 && wl_memory_would_run_out(size))
        g_error("failed to allocate %" G_GSIZE_FORMAT " bytes", size);
}

gpointer wl_column_resize(gpointer column, gsize old_size, gsize new_size)
{
    gboolean is_spilled = wl_spill_holds(column);
    if (is_spilled && wl_spill_resize(column, old_size, new_size))
        return column;
    gboolean spills =
        is_spilled ? new_size > 0 : new_size > old_size && wl_spill_is_due(new_size - old_size);
    gpointer on_disk = spills ? wl_spill_take(new_size, is_spilled) : NULL;
    if (on_disk)
        return move(on_disk, column, old_size, new_size);
    if (spills)
        check_room_in_memory(new_size - (is_spilled ? 0 : old_size));
    if (is_spilled || is_mapped(old_size) != is_mapped(new_size))
        return move(allocate(new_size), column, old_size, new_size);
    return is_mapped(new_size)
               ? check_mapping(mremap(column, old_size, new_size, MREMAP_MAYMOVE), new_size)
               : g_realloc(column, new_size);
}

gpointer wl_bulk_new(gsize size)
{
    g_assert(size < G_MAXSIZE / 2);
    size = MAX(size, 1); /* A leak checker does not count a pointer just past a block. */
    gsize *header = wl_column_resize(NULL, 0, BULK_HEADER_SIZE + size);
    *header = BULK_HEADER_SIZE + size;
    return (guint8 *)header + BULK_HEADER_SIZE;
}

gpointer wl_bulk_new0(gsize size)
{
    return memset(wl_bulk_new(size), 0, size);
}

void wl_bulk_free(gpointer bulk)
{
    gsize *header = bulk ? (gsize *)((guint8 *)bulk - BULK_HEADER_SIZE) : NULL;
    if (header)
        wl_column_resize(header, *header, 0);
}

WlArray *wl_array_new(gsize element_size)
{
    return g_memdup2(&(WlArray){.element_size = element_size}, sizeof(WlArray));
}

void wl_array_free(WlArray *array)
{
    wl_array_set_capacity(array, 0);
    g_free(array);
}

void wl_array_set_capacity(WlArray *array, guint32 capacity)
{
    array->data = wl_column_resize(array->data, array->capacity * array->element_size,
                                   capacity * array->element_size);
    array->capacity = capacity;
}

/* GLib's sort takes scratch memory in proportion, so it gets only runs, which are then merged. */
void wl_array_sort(WlArray *array, GCompareFunc compare)
{
    gsize size = array->element_size, count = array->len;
    for (gsize first = 0; first < count; first += SORTED_RUN)
        g_qsort_with_data(array->data + first * size, (int)MIN(SORTED_RUN, count - first), size,
                          (GCompareDataFunc)(void (*)(void))compare, NULL);
    wl_autobulk char *scratch = count > SORTED_RUN ? wl_bulk_new(count * size) : NULL;
    for (gsize run = SORTED_RUN; run < count; run *= 2) {
        for (gsize first = 0; first + run < count; first += 2 * run) {
            char *to = array->data + first * size;
            const char *left = memcpy(scratch, to, run * size), *left_end = left + run * size;
            const char *right = to + run * size,
                       *right_end = array->data + MIN(first + 2 * run, count) * size;
            for (; left < left_end; to += size) {
                const char **next = right < right_end && compare(right, left) < 0 ? &right : &left;
                memcpy(to, *next, size);
                *next += size;
            }
        }
    }
}
