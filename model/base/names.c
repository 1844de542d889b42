#include "base/names.h"

#include "base/text.h"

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

WlName wl_names_add_cached(WlNames *names, WlNameCache *cache, const char *text, gsize length)
{
    char comm[WL_COMM_SIZE] = "";
    if (length == 0 || length > sizeof comm)
        return wl_names_add(names, text, length);
    memcpy(comm, text, length);
    return wl_names_add_comm(names, cache, comm);
}
