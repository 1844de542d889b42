#include "query/groups.h"

#include <sqlite3.h>

#define LONGEST_DELTA 10
#define ROWS_BETWEEN_CHECKS 65536
#define RECENT_BITS 10

/* Equal texts at two addresses make two groups, which end up side by side. */
typedef struct {
    guint8 *deltas; /* From each row's place to the next's, seven bits to a byte. */
    gsize size, capacity;
    guint64 last;
    guint hash, n_keys;
    WlValue keys[WL_MAX_ORDER_TERMS]; /* Allocated only as far as they are used. */
} Group;

struct WlGroups {
    WlSqlScan *scan;
    GPtrArray *all;
    guint group;
    gsize offset;
    guint64 place;
};

static guint64 bits_of(WlValue value)
{
    return value.type == WL_VALUE_TEXT ? (guintptr)value.text : (guint64)value.integer;
}

static guint hash_group(gconstpointer group)
{
    return ((const Group *)group)->hash;
}

static inline gboolean have_same_keys(gconstpointer a, gconstpointer b)
{
    const Group *left = a, *right = b;
    for (guint i = 0; i < left->n_keys; i++)
        if (left->keys[i].type != right->keys[i].type ||
            bits_of(left->keys[i]) != bits_of(right->keys[i]))
            return FALSE;
    return TRUE;
}

static int compare_groups(gconstpointer a, gconstpointer b, gpointer data)
{
    const Group *left = *(Group *const *)a, *right = *(Group *const *)b;
    const WlOrderTerm *terms = data;
    for (guint i = 0; i < left->n_keys; i++) {
        WlValue one = left->keys[i], other = right->keys[i];
        int order = one.type != other.type      ? WL_COMPARE(one.type, other.type)
                    : one.type == WL_VALUE_TEXT ? strcmp(one.text, other.text)
                                                : WL_COMPARE(one.integer, other.integer);
        if (order)
            return terms[i].descends ? -order : order;
    }
    return 0;
}

static void free_group(gpointer data)
{
    Group *group = data;
    sqlite3_free(group->deltas);
    sqlite3_free(group);
}

static Group *find_group(WlGroups *self, GHashTable *known, const Group *sought)
{
    Group *group = g_hash_table_lookup(known, sought);
    gsize size = offsetof(Group, keys) + sought->n_keys * sizeof(WlValue);
    if (!group && (group = sqlite3_malloc64(size))) {
        g_hash_table_add(known, memcpy(group, sought, size));
        g_ptr_array_add(self->all, group);
    }
    return group;
}

static gboolean add_place(Group *group, guint64 place)
{
    if (group->size + LONGEST_DELTA > group->capacity) {
        gsize capacity = group->capacity + group->capacity / 2 + 2 * (gsize)LONGEST_DELTA;
        guint8 *grown = sqlite3_realloc64(group->deltas, capacity);
        if (!grown)
            return FALSE;
        group->deltas = grown;
        group->capacity = capacity;
    }
    guint64 delta = place - group->last;
    for (; delta >= 0x80; delta >>= 7)
        group->deltas[group->size++] = delta | 0x80;
    group->deltas[group->size++] = delta;
    group->last = place;
    return TRUE;
}

static void gather(WlGroups *self, const WlOrderTerm *terms, guint n_terms)
{
    WlSqlScan *scan = self->scan;
    g_autoptr(GHashTable) known = g_hash_table_new(hash_group, have_same_keys);
    Group *recent[1 << RECENT_BITS] = {0};
    Group sought = {.n_keys = n_terms};
    WlSqlRow row;
    for (guint lane = 0, count = 0; lane < scan->lanes->len; lane++) {
        while (wl_sql_next_in_lane(scan, &g_array_index(scan->lanes, WlSqlLane, lane), &row)) {
            guint64 hash = 0;
            for (guint i = 0; i < n_terms; i++) {
                sought.keys[i] = terms[i].column->get(scan, &row);
                hash = (hash ^ hash >> 32 ^ bits_of(sought.keys[i])) * 0x9e3779b97f4a7c15u;
            }
            sought.hash = hash >> 32;
            Group **group = &recent[hash >> (64 - RECENT_BITS)];
            if (!*group || !have_same_keys(&sought, *group))
                *group = find_group(self, known, &sought);
            scan->is_out_of_memory |= !*group || !add_place(*group, wl_sql_row_place(&row));
            if (scan->is_out_of_memory ||
                (++count % ROWS_BETWEEN_CHECKS == 0 && !wl_job_check(scan->context->job, NULL)))
                return;
        }
    }
}

WlGroups *wl_groups_new(WlSqlScan *scan, const WlOrderTerm *terms, guint n_terms)
{
    WlGroups *self = g_new(WlGroups, 1);
    *self = (WlGroups){.scan = scan, .all = g_ptr_array_new_with_free_func(free_group)};
    gather(self, terms, n_terms);
    g_ptr_array_sort_with_data(self->all, compare_groups, (gpointer)terms);
    return self;
}

void wl_groups_free(WlGroups *self)
{
    g_ptr_array_unref(self->all);
    g_free(self);
}

const WlValue *wl_groups_next(WlGroups *self, WlSqlRow *row)
{
    for (; self->group < self->all->len; self->group++, self->offset = self->place = 0) {
        const Group *group = self->all->pdata[self->group];
        if (self->offset == group->size)
            continue;
        guint8 byte = 0x80;
        for (guint shift = 0; byte & 0x80; shift += 7) {
            byte = group->deltas[self->offset++];
            self->place += (guint64)(byte & 0x7f) << shift;
        }
        wl_sql_row_set_place(row, self->place);
        return group->keys;
    }
    return NULL;
}
