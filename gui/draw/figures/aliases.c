#include "figures/aliases.h"

#include <glib/gi18n-lib.h>
#include <string.h>

#define N_LETTERS 26

typedef enum {
    NAME_TASK = 1,
    NAME_MARKER,
    NAME_COUNTER,
    NAME_FILE,
    N_NAME_KINDS,
} NameKind;

typedef struct {
    GHashTable *kinds;
    gsize longest;
} RealNames;

struct WlAliases {
    GPtrArray *real; /* RealNames of each trace, and then `files`; empty if nothing changes. */
    RealNames *files;
    gsize longest;
    gboolean neutral;
    GHashTable *given;
    guint counts[N_NAME_KINDS];
};

static void add_name(RealNames *real, const char *name, NameKind kind)
{
    if (!name || !*name || g_hash_table_contains(real->kinds, name))
        return;
    g_hash_table_insert(real->kinds, g_strdup(name), GUINT_TO_POINTER(kind));
    real->longest = MAX(real->longest, strlen(name));
}

static void add_markers(RealNames *real, const WlTrace *trace, const WlNest *nest)
{
    for (guint level = 0; level < nest->n_levels; level++) {
        const WlSteps *spans = &nest->levels[level];
        for (guint32 i = 0; i < spans->length; i++)
            if (wl_span_class(spans->values[i]) != WL_SPAN_NONE)
                add_name(real, wl_names_get(trace->names, wl_span_payload(spans->values[i])),
                         NAME_MARKER);
    }
}

static void add_file(RealNames *real, const char *path)
{
    if (g_str_equal(path, "-"))
        return;
    g_autofree char *whole = g_filename_display_name(path);
    g_autofree char *name = g_filename_display_basename(path);
    add_name(real, whole, NAME_FILE);
    add_name(real, name, NAME_FILE);
}

static RealNames *new_real_names(void)
{
    RealNames *real = g_new0(RealNames, 1);
    real->kinds = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    return real;
}

static gpointer find_real_names(const WlTrace *trace, guint unused)
{
    RealNames *real = new_real_names();
    for (guint32 id = trace->n_cpus; id < trace->tasks->len; id++) {
        const WlTask *task = wl_trace_task(trace, id);
        add_name(real, task->name, NAME_TASK);
        for (guint32 i = 0; i < task->names.length; i++)
            add_name(real, wl_names_get(trace->names, task->names.values[i]), NAME_TASK);
    }
    for (guint32 id = 0; id < trace->tasks->len; id++) {
        add_markers(real, trace, &wl_trace_task(trace, id)->markers);
        add_markers(real, trace, &wl_trace_task(trace, id)->async_markers);
    }
    for (guint i = 0; i < trace->counters->len; i++)
        add_name(real, g_array_index(trace->counters, WlCounter, i).name, NAME_COUNTER);
    return real;
}

static void free_real_names(gpointer real)
{
    g_hash_table_unref(((RealNames *)real)->kinds);
    g_free(real);
}

static void gather_real_names(WlAliases *aliases, const WlScene *scene)
{
    static const WlDerived derived = {find_real_names, free_real_names};
    for (guint source = 0; source < scene->traces->len; source++) {
        const WlTrace *trace = wl_scene_trace_of(scene, source);
        g_ptr_array_add(aliases->real, (gpointer)wl_trace_derive(trace, &derived, 0));
        add_file(aliases->files, trace->path);
        for (GStrv path = wl_scene_source(scene, source)->overlays; path && *path; path++)
            add_file(aliases->files, *path);
    }
    g_ptr_array_add(aliases->real, aliases->files);
    for (guint i = 0; i < aliases->real->len; i++)
        aliases->longest = MAX(aliases->longest, ((RealNames *)aliases->real->pdata[i])->longest);
}

WlAliases *wl_aliases_new(const WlScene *scene, GHashTable *chosen, gboolean neutral)
{
    WlAliases *aliases = g_new0(WlAliases, 1);
    aliases->real = g_ptr_array_new();
    aliases->files = new_real_names();
    if (neutral || g_hash_table_size(chosen) > 0)
        gather_real_names(aliases, scene);
    aliases->neutral = neutral;
    aliases->given = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, g_free);
    GHashTableIter iter;
    gpointer name, alias;
    for (g_hash_table_iter_init(&iter, chosen); g_hash_table_iter_next(&iter, &name, &alias);)
        g_hash_table_insert(aliases->given, g_strdup(name), g_strdup(alias));
    return aliases;
}

void wl_aliases_free(WlAliases *aliases)
{
    g_hash_table_unref(aliases->given);
    g_ptr_array_unref(aliases->real);
    free_real_names(aliases->files);
    g_free(aliases);
}

/* The spaces do not break, so that a name stays on one line. */
static char *make_neutral_name(NameKind kind, guint index)
{
    switch (kind) {
    case NAME_TASK:
        return index < N_LETTERS ? g_strdup_printf(_("Task\u00a0%c"), 'A' + index)
                                 : g_strdup_printf(_("Task\u00a0%u"), index + 1);
    case NAME_MARKER:
        return g_strdup_printf(_("Span\u00a0%u"), index + 1);
    case NAME_COUNTER:
        return g_strdup_printf(_("Counter\u00a0%u"), index + 1);
    default:
        return g_strdup_printf(_("File\u00a0%u"), index + 1);
    }
}

static const char *alias_of(WlAliases *aliases, const char *name, NameKind kind)
{
    char *alias = g_hash_table_lookup(aliases->given, name);
    if (!alias && aliases->neutral) {
        alias = make_neutral_name(kind, aliases->counts[kind]++);
        g_hash_table_insert(aliases->given, g_strdup(name), alias);
    }
    return alias ? alias : name;
}

/* Only ASCII counts, since some scripts put no spaces around a name. */
static gboolean is_inside_word(const char *text, gsize place)
{
    return place > 0 && g_ascii_isalnum(text[place - 1]) && g_ascii_isalnum(text[place]);
}

static gboolean is_number(const char *name)
{
    return name[strspn(name, "0123456789.,-+ ")] == '\0';
}

/* 0 if nothing has this name. */
static NameKind kind_of(const WlAliases *aliases, const char *name)
{
    gpointer kind = NULL;
    for (guint i = 0; !kind && i < aliases->real->len; i++)
        kind = g_hash_table_lookup(((RealNames *)aliases->real->pdata[i])->kinds, name);
    return GPOINTER_TO_UINT(kind);
}

/* Appends the alias of the longest name at `start`, and returns the name's length; or 0. */
static gsize swap_name(WlAliases *aliases, const char *text, gsize start, gboolean is_prose,
                       GString *out)
{
    g_autofree char *name = g_strndup(text + start, aliases->longest);
    gboolean quoted = g_str_has_suffix(out->str, "“");
    for (gsize length = strlen(name); length > 0; name[--length] = '\0') {
        if (is_inside_word(text, start + length))
            continue;
        NameKind kind = kind_of(aliases, name);
        gboolean stands_alone = quoted || (start == 0 && !text[length]);
        if (!kind || (!stands_alone && (is_number(name) || (is_prose && kind == NAME_MARKER))))
            continue;
        g_string_append(out, alias_of(aliases, name, kind));
        return length;
    }
    return 0;
}

static char *apply(WlAliases *aliases, const char *text, gboolean is_prose)
{
    if (aliases->real->len == 0)
        return g_strdup(text);
    GString *out = g_string_new(NULL);
    for (gsize place = 0; text[place];) {
        gsize swapped =
            is_inside_word(text, place) ? 0 : swap_name(aliases, text, place, is_prose, out);
        if (!swapped)
            g_string_append_c(out, text[place++]);
        place += swapped;
    }
    return g_string_free(out, FALSE);
}

char *wl_aliases_apply(WlAliases *aliases, const char *text)
{
    return apply(aliases, text, FALSE);
}

char *wl_aliases_apply_to_prose(WlAliases *aliases, const char *text)
{
    return apply(aliases, text, TRUE);
}
