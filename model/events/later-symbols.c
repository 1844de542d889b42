#include "events/later-symbols.h"

#include "symbols/binary.h"
#include "symbols/files.h"

/* Each keeps files open. */
#define MOST_BINARIES 256
#define LONGEST_BUILD_ID 64

typedef struct {
    GMutex lock;
    GHashTable *by_build_id;
} Binaries;

static gpointer new_binaries(const WlTrace *trace, guint key)
{
    Binaries *binaries = g_new0(Binaries, 1);
    g_mutex_init(&binaries->lock);
    binaries->by_build_id =
        g_hash_table_new_full(g_str_hash, g_str_equal, g_free, (GDestroyNotify)wl_binary_free);
    return binaries;
}

static void free_binaries(gpointer data)
{
    Binaries *binaries = data;
    g_hash_table_unref(binaries->by_build_id);
    g_mutex_clear(&binaries->lock);
    g_free(binaries);
}

static WlBinary *find_binary(const WlTrace *trace, const char *path, const char *build_id)
{
    static const WlDerived derived = {new_binaries, free_binaries};
    Binaries *binaries = (Binaries *)wl_trace_derive(trace, &derived, 0);
    G_GNUC_UNUSED g_autoptr(GMutexLocker) locker = g_mutex_locker_new(&binaries->lock);
    WlBinary *binary = g_hash_table_lookup(binaries->by_build_id, build_id);
    if (binary || g_hash_table_size(binaries->by_build_id) >= MOST_BINARIES)
        return binary;
    guint8 id[LONGEST_BUILD_ID];
    gsize size = 0;
    for (const char *at = build_id;
         size < sizeof id && g_ascii_isxdigit(at[0]) && g_ascii_isxdigit(at[1]); at += 2)
        id[size++] = g_ascii_xdigit_value(at[0]) << 4 | g_ascii_xdigit_value(at[1]);
    binary = wl_binary_new(path);
    wl_binary_set_build_id(binary, id, size);
    g_hash_table_insert(binaries->by_build_id, g_strdup(build_id), binary);
    return binary;
}

const WlCode *wl_find_code_later(const WlTrace *trace, const char *path, const char *build_id,
                                 guint64 address, gboolean is_offset)
{
    if (!*build_id || (!g_getenv(WL_SYMBOLS_VARIABLE) && !g_getenv(WL_DEBUGINFOD_VARIABLE)))
        return NULL;
    WlBinary *binary = find_binary(trace, path, build_id);
    return binary && (!is_offset || wl_binary_address(binary, address, &address))
               ? wl_binary_code(binary, address)
               : NULL;
}

void wl_choose_symbols(GStrv folders, gboolean asks_debuginfod)
{
    g_autofree char *list = folders ? g_strjoinv(":", folders) : NULL;
    if (list)
        g_setenv(WL_SYMBOLS_VARIABLE, list, TRUE);
    if (asks_debuginfod)
        g_setenv(WL_DEBUGINFOD_VARIABLE, "1", TRUE);
}
