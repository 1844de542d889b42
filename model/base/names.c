#include "base/names.h"

#include "base/text.h"

#define FIRST_CACHE_BITS 6
#define MOST_CACHE_BITS 12

struct WlNames {
    GMutex lock;
    GPtrArray *texts;
    GHashTable *numbers;
    GString *scratch;
};

WlNames *wl_names_new(void)
{
    WlNames *names = g_new0(WlNames, 1);
    g_mutex_init(&names->lock);
    names->texts = g_ptr_array_new_with_free_func(g_free);
    names->numbers = g_hash_table_new(g_str_hash, g_str_equal);
    names->scratch = g_string_new(NULL);
    g_ptr_array_add(names->texts, g_strdup(""));
    return names;
}

void wl_names_free(WlNames *names)
{
    g_mutex_clear(&names->lock);
    g_hash_table_unref(names->numbers);
    g_ptr_array_unref(names->texts);
    g_string_free(names->scratch, TRUE);
    g_free(names);
}

WlName wl_names_add(WlNames *names, const char *text, gsize length)
{
    if (length == 0)
        return WL_NO_NAME;
    g_mutex_lock(&names->lock);
    wl_append_printable(g_string_truncate(names->scratch, 0), text, length, WL_TEXT_ONE_LINE);
    WlName name = GPOINTER_TO_UINT(g_hash_table_lookup(names->numbers, names->scratch->str));
    if (name == WL_NO_NAME) {
        char *copy = g_strdup(names->scratch->str);
        name = names->texts->len;
        g_ptr_array_add(names->texts, copy);
        g_hash_table_insert(names->numbers, copy, GUINT_TO_POINTER(name));
    }
    g_mutex_unlock(&names->lock);
    return name;
}

const char *wl_names_get(WlNames *names, WlName name)
{
    g_mutex_lock(&names->lock);
    const char *text = names->texts->pdata[name];
    g_mutex_unlock(&names->lock);
    return text;
}

void wl_name_cache_init(WlNameCache *cache)
{
    *cache = (WlNameCache){g_new0(WlCachedName, 1 << FIRST_CACHE_BITS), FIRST_CACHE_BITS, 0};
}

void wl_name_cache_clear(WlNameCache *cache)
{
    g_free(cache->slots);
}

WlName wl_names_add_missed(WlNames *names, WlNameCache *cache, WlCachedName *slot, const char *comm)
{
    /* The cache is two-way: a name that is evicted moves to the neighbouring slot. */
    WlCachedName *spare = &cache->slots[(slot - cache->slots) ^ 1];
    if (memcmp(spare->text, comm, WL_COMM_SIZE) == 0)
        return spare->name;
    WlName name = wl_names_add(names, comm, strnlen(comm, WL_COMM_SIZE));
    if (slot->name != WL_NO_NAME)
        *spare = *slot;
    memcpy(slot->text, comm, WL_COMM_SIZE);
    slot->name = name;
    if (++cache->misses >> cache->bits && cache->bits < MOST_CACHE_BITS) {
        guint bits = cache->bits + 2;
        wl_name_cache_clear(cache);
        *cache = (WlNameCache){g_new0(WlCachedName, 1 << bits), bits, 0};
    }
    return name;
}

WlName wl_names_add_cached(WlNames *names, WlNameCache *cache, const char *text, gsize length)
{
    char comm[WL_COMM_SIZE] = "";
    if (length == 0 || length > sizeof comm)
        return wl_names_add(names, text, length);
    memcpy(comm, text, length);
    return wl_names_add_comm(names, cache, comm);
}
