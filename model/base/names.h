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

/* Spares one thread the lock for the short names that it meets again and again. Starts zeroed. */
typedef struct {
    struct {
        guint64 text[2];
        WlName name;
    } slots[256];
} WlNameCache;

WlName wl_names_add_cached(WlNames *names, WlNameCache *cache, const char *text, gsize length);

/* Likewise, for a name that ends at a NUL or after WL_COMM_SIZE bytes, all of which can be read. */
static inline WlName wl_names_add_comm(WlNames *names, WlNameCache *cache, const char *comm)
{
    guint64 key[2];
    memcpy(key, comm, sizeof key);
    gsize slot = ((key[0] ^ key[1] * 31) * 0x9e3779b97f4a7c15u) >> 56;
    if (G_UNLIKELY(cache->slots[slot].text[0] != key[0] || cache->slots[slot].text[1] != key[1])) {
        memcpy(cache->slots[slot].text, comm, sizeof key);
        cache->slots[slot].name = wl_names_add(names, comm, strnlen(comm, WL_COMM_SIZE));
    }
    return cache->slots[slot].name;
}
