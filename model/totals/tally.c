#include "totals/tally.h"

#include "base/units.h"

#define MOST_NAMED 4

void wl_tally_clear(WlTally *tally)
{
    g_clear_pointer(&tally->counts, g_hash_table_unref);
}

static gsize count_of(GHashTable *counts, const char *text)
{
    return GPOINTER_TO_SIZE(g_hash_table_lookup(counts, text));
}

static void add(WlTally *tally, const char *text, gsize count)
{
    if (!tally->counts)
        tally->counts = g_hash_table_new(g_str_hash, g_str_equal);
    g_hash_table_insert(tally->counts, (char *)text,
                        GSIZE_TO_POINTER(count_of(tally->counts, text) + count));
}

void wl_tally_add(WlTally *tally, const char *text)
{
    add(tally, text, 1);
}

static void add_entry(gpointer text, gpointer count, gpointer tally)
{
    add(tally, text, GPOINTER_TO_SIZE(count));
}

void wl_tally_add_all(WlTally *tally, const WlTally *other)
{
    if (other->counts)
        g_hash_table_foreach(other->counts, add_entry, tally);
}

static int compare_texts(gconstpointer a, gconstpointer b, gpointer counts)
{
    const char *left = *(const char *const *)a, *right = *(const char *const *)b;
    if (count_of(counts, left) != count_of(counts, right))
        return count_of(counts, left) < count_of(counts, right) ? 1 : -1;
    return strcmp(left, right);
}

char *wl_tally_text(const WlTally *tally)
{
    if (!tally->counts)
        return NULL;
    guint count;
    g_autofree gpointer *texts = g_hash_table_get_keys_as_array(tally->counts, &count);
    g_qsort_with_data(texts, (int)count, sizeof *texts, compare_texts, tally->counts);
    GString *list = g_string_new(NULL);
    for (guint i = 0; i < MIN(count, MOST_NAMED); i++)
        g_string_append_printf(list, "%s%s (%s)", i ? ", " : "", (const char *)texts[i],
                               wl_format_count(count_of(tally->counts, texts[i])).text);
    return g_string_free(g_string_append(list, count > MOST_NAMED ? ", …" : ""), FALSE);
}
