/* Each distinct name of a trace once, printable, under a small number. Thread-safe. */
#pragma once

#include <glib.h>
#include <string.h>

typedef guint32 WlName;

#define WL_NO_NAME ((WlName)0)
#define WL_COMM_SIZE 16

typedef struct WlNames WlNames;

WlNames *wl_names_new(void);
void wl_names_free(WlNames *names);
/* The empty text is WL_NO_NAME. */
WlName wl_names_add(WlNames *names, const char *text, gsize length);
/* Valid as long as `names`. */
const char *wl_names_get(WlNames *names, WlName name);

typedef struct {
    guint64 text[2];
    WlName name;
} WlCachedName;

/* Spares one thread the lock for the short names that it meets again and again. */
typedef struct {
    WlCachedName *slots;
    guint bits, misses; /* 2^bits slots, doubled while misses are frequent. */
} WlNameCache;

void wl_name_cache_init(WlNameCache *cache);
void wl_name_cache_clear(WlNameCache *cache);
WlName wl_names_add_cached(WlNames *names, WlNameCache *cache, const char *text, gsize length);
/* The slow path of wl_names_add_comm(). */
WlName wl_names_add_missed(WlNames *names, WlNameCache *cache, WlCachedName *slot,
                           const char *comm);

/* Likewise, for a name that ends at a NUL or after WL_COMM_SIZE bytes, all of which can be read. */
static inline WlName wl_names_add_comm(WlNames *names, WlNameCache *cache, const char *comm)
{
    guint64 key[2];
    memcpy(key, comm, sizeof key);
    guint64 hash = (key[0] ^ key[0] >> 29 ^ key[1] * 31) * 0x9e3779b97f4a7c15u;
    WlCachedName *slot = &cache->slots[hash >> (64 - cache->bits)];
    if (G_LIKELY(slot->text[0] == key[0] && slot->text[1] == key[1]))
        return slot->name;
    return wl_names_add_missed(names, cache, slot, comm);
}
