#include "trackers/pair-names.h"

/* Longer than any chain of owners, it ends one that damage made a circle. */
#define MOST_OWNERS 8

typedef struct {
    guint64 address;
    gint32 process;
} Key;

typedef struct {
    Key key;
    guint64 owner; /* An address in the same process, or 0. */
    WlName label, symbol;
    WlName path, name; /* The name is the path, with a number if another object had that first. */
    guint64 n_links;   /* How many there had been when those were made. */
} Object;

struct WlPairNames {
    WlNames *names;
    GHashTable *objects;
    GHashTable *uses; /* A path to how many objects have had it. */
    guint64 n_links;
};

static guint hash_key(gconstpointer data)
{
    const Key *key = data;
    return (guint)(key->address * 0x9e3779b97f4a7c15u >> 32) + key->process;
}

static gboolean equal_keys(gconstpointer a, gconstpointer b)
{
    const Key *left = a, *right = b;
    return left->address == right->address && left->process == right->process;
}

WlPairNames *wl_pair_names_new(WlNames *names)
{
    WlPairNames self = {names, g_hash_table_new_full(hash_key, equal_keys, g_free, NULL),
                        g_hash_table_new(NULL, NULL), 0};
    return g_memdup2(&self, sizeof self);
}

void wl_pair_names_free(WlPairNames *self)
{
    g_hash_table_unref(self->objects);
    g_hash_table_unref(self->uses);
    g_free(self);
}

static Object *object_of(WlPairNames *self, const WlFact *fact)
{
    Key key = {fact->pair.keys[0], fact->pair.process};
    Object *object = g_hash_table_lookup(self->objects, &key);
    if (!object)
        g_hash_table_add(self->objects, object = g_memdup2(&(Object){.key = key}, sizeof(Object)));
    return object;
}

void wl_pair_names_link(WlPairNames *self, WlLinkKind kind, const WlFact *fact)
{
    Object *object = object_of(self, fact);
    self->n_links++;
    if (kind == WL_LINK_SYMBOL)
        object->symbol = fact->pair.label;
    else
        object->owner = fact->pair.keys[1];
    if (kind == WL_LINK_NEW)
        object->label = fact->pair.label;
}

static WlName path_of(const WlPairNames *self, const Object *object)
{
    g_autoptr(GString) path = g_string_new(NULL);
    const Object *part = object;
    for (guint depth = 0; part && depth < MOST_OWNERS; depth++) {
        if (part->label)
            g_string_prepend(g_string_prepend(path, path->len ? " " : ""),
                             wl_names_get(self->names, part->label));
        part = part->owner
                   ? g_hash_table_lookup(self->objects, &(Key){part->owner, part->key.process})
                   : NULL;
    }
    if (path->len == 0 && object->symbol)
        return object->symbol;
    /* Tracing began after the node had started. */
    if (path->len == 0)
        g_string_printf(path, "callback 0x%" G_GINT64_MODIFIER "x", object->key.address);
    return wl_names_add(self->names, path->str, path->len);
}

/* Two timers of one node may have the same period, and their durations must not be mixed. */
WlName wl_pair_names_get(WlPairNames *self, const WlFact *fact)
{
    Object *object = object_of(self, fact);
    WlName path =
        object->name && object->n_links == self->n_links ? object->path : path_of(self, object);
    object->n_links = self->n_links;
    if (path == object->path)
        return object->name;
    guint number = GPOINTER_TO_UINT(g_hash_table_lookup(self->uses, GUINT_TO_POINTER(path))) + 1;
    g_hash_table_insert(self->uses, GUINT_TO_POINTER(path), GUINT_TO_POINTER(number));
    g_autofree char *numbered = g_strdup_printf("%s #%u", wl_names_get(self->names, path), number);
    object->path = path;
    return object->name =
               number == 1 ? path : wl_names_add(self->names, numbered, strlen(numbered));
}
