/*
 * Arrays that may grow to gigabytes. Large ones are mapped, so that they grow without a copy and
 * their unused end costs nothing, and in huge pages, since page faults are a fifth of a load.
 * When memory runs short they go to the file of spill.h.
 */
#pragma once

#include <glib.h>
#include <string.h>

#define WL_HUGE_PAGE_SIZE ((gsize)2 << 20)

/* Like g_realloc(), but the caller knows the old size. A size of 0 frees. */
gpointer wl_column_resize(gpointer column, gsize old_size, gsize new_size);

/*
 * Without room on disk a column stays in memory, and the program ends when that is about to run
 * out. Between these two it does not, since a load is under way that stops itself in time.
 */
void wl_columns_begin_load(void);
void wl_columns_end_load(void);

/* Doubles at first. Later steps are bounded, so
 * that a limit on memory is never hit unawares. */
static inline guint32 wl_column_next_capacity(guint32 capacity)
{
    return MIN((guint64)capacity + CLAMP(capacity, 2, 1u << 20), G_MAXUINT32);
}

#define WL_RESIZE_COLUMN(column, old_count, new_count) \
    ((column) =                                        \
         wl_column_resize(column, (old_count) * sizeof *(column), (new_count) * sizeof *(column)))

/* A column that keeps its size, and knows it: in place of g_new(), g_new0() and g_autofree. */
gpointer wl_bulk_new(gsize size);
gpointer wl_bulk_new0(gsize size);
void wl_bulk_free(gpointer bulk);
#define WL_BULK(type, count) ((type *)wl_bulk_new(sizeof(type) * (gsize)(count)))
#define WL_BULK0(type, count) ((type *)wl_bulk_new0(sizeof(type) * (gsize)(count)))
#define wl_autobulk __attribute__((cleanup(wl_bulk_cleanup)))

static inline void wl_bulk_cleanup(gpointer variable)
{
    wl_bulk_free(*(gpointer *)variable);
}

/* A column in place of a GArray. g_array_index() reads it. */
typedef struct {
    char *data;
    guint32 len, capacity;
    gsize element_size;
} WlArray;

WlArray *wl_array_new(gsize element_size);
void wl_array_free(WlArray *array);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(WlArray, wl_array_free)
void wl_array_set_capacity(WlArray *array, guint32 capacity);

/* Uninitialised room for `count` more. */
static inline gpointer wl_array_extend(WlArray *array, guint32 count)
{
    if (G_UNLIKELY(count > array->capacity - array->len))
        wl_array_set_capacity(array,
                              MAX(wl_column_next_capacity(array->capacity), array->len + count));
    array->len += count;
    return array->data + (array->len - count) * array->element_size;
}

static inline void wl_array_append(WlArray *array, gconstpointer values, guint32 count)
{
    if (count > 0)
        memcpy(wl_array_extend(array, count), values, count * array->element_size);
}

/* Stable. */
void wl_array_sort(WlArray *array, GCompareFunc compare);

#define WL_APPEND(array, value) memcpy(wl_array_extend(array, 1), &(value), sizeof(value))
