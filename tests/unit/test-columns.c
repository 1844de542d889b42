/* Columns in the spill file and in memory, against plain arrays. */
#include "base/column.h"
#include "base/compare.h"
#include "base/spill.h"

#define N_COLUMNS 24

typedef struct {
    guint32 *values;
    guint32 length, stamp;
} Column;

static void check(const Column *column)
{
    for (guint32 i = 0; i < column->length; i += 1 + i / 64)
        g_assert_cmpuint(column->values[i], ==, column->stamp + i);
    if (column->length > 0)
        g_assert_cmpuint(column->values[column->length - 1], ==,
                         column->stamp + column->length - 1);
}

static void resize(Column *column, guint32 length)
{
    WL_RESIZE_COLUMN(column->values, column->length, length);
    for (guint32 i = column->length; i < length; i++)
        column->values[i] = column->stamp + i;
    column->length = length;
}

static void test_columns_keep_their_values(void)
{
    g_autoptr(GRand) random = g_rand_new_with_seed(1);
    Column columns[N_COLUMNS] = {0};
    for (guint i = 0; i < N_COLUMNS; i++) {
        columns[i].stamp = g_rand_int(random);
        resize(&columns[i], 1u << i % 21);
        g_assert_false(wl_spill_holds(columns[i].values));
    }
    g_setenv("WAKELINE_MEMORY", "0", TRUE);
    wl_spill_allow();
    guint n_spilled = 0;
    for (guint round = 0; round < 400; round++) {
        Column *column = &columns[g_rand_int_range(random, 0, N_COLUMNS)];
        guint32 longer = column->length + column->length / 3 + 1;
        resize(column, g_rand_boolean(random)
                           ? MIN(longer, 5u << 20)
                           : g_rand_int(random) >> g_rand_int_range(random, 10, 32));
        n_spilled += wl_spill_holds(column->values);
        for (guint i = 0; i < N_COLUMNS; i++)
            check(&columns[i]);
    }
    g_assert_cmpuint(n_spilled, >, 300);
    guint64 before = wl_spill_size(), large = 0;
    for (guint i = 0; i < N_COLUMNS; i++) {
        gsize size = columns[i].length * sizeof(guint32);
        large += size >= WL_HUGE_PAGE_SIZE && wl_spill_holds(columns[i].values) ? size : 0;
        resize(&columns[i], 0);
    }
    g_assert_cmpuint(large, >, 0);
    g_assert_cmpuint(before - wl_spill_size(), >=, large);
}

typedef struct {
    guint32 key, place;
} Item;

WL_DEFINE_ASCENDING(compare_keys, Item, key)

static void test_sorting_is_stable(void)
{
    static const guint32 lengths[] = {0, 1, 1000, 65536, 65537, 333333};
    g_autoptr(GRand) random = g_rand_new_with_seed(2);
    for (gsize n = 0; n < G_N_ELEMENTS(lengths); n++) {
        g_autoptr(WlArray) array = wl_array_new(sizeof(Item));
        g_autoptr(GArray) twin = g_array_new(FALSE, FALSE, sizeof(Item));
        for (guint32 i = 0; i < lengths[n]; i++) {
            Item item = {g_rand_int_range(random, 0, 5000), i};
            WL_APPEND(array, item);
            g_array_append_val(twin, item);
        }
        wl_array_sort(array, compare_keys);
        g_array_sort(twin, compare_keys);
        g_assert_cmpmem(array->data, array->len * sizeof(Item), twin->data,
                        twin->len * sizeof(Item));
    }
}

int main(int argc, char **argv)
{
    g_test_init(&argc, &argv, NULL);
    g_test_add_func("/columns/keep-their-values", test_columns_keep_their_values);
    g_test_add_func("/columns/stable-sort", test_sorting_is_stable);
    return g_test_run();
}
