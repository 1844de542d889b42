#include "figures/aliases.h"

#include <glib/gi18n-lib.h>
#include <string.h>

#define N_LETTERS 26

typedef struct {
    GHashTable *kinds;
    gsize longest;
} RealNames;

typedef struct {
    WlNamer namer;
    gboolean neutral;
    GHashTable *given[WL_N_NAME_KINDS]; /* From a real name or text to what is shown. */
    guint counts[WL_N_NAME_KINDS];

    /* What free text is searched for. */
    GPtrArray *real; /* RealNames of each trace, and then `files`; empty if nothing changes. */
    RealNames *files;
    gsize longest;
} WlAliases;

static void add_name(RealNames *real, const char *name, WlNameKind kind)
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
                         WL_NAME_MARKER);
    }
}

static void add_file(RealNames *real, const char *path)
{
    if (g_str_equal(path, "-"))
        return;
    g_autofree char *whole = g_filename_display_name(path);
    g_autofree char *name = g_filename_display_basename(path);
    add_name(real, whole, WL_NAME_FILE);
    add_name(real, name, WL_NAME_FILE);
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
        add_name(real, task->name, WL_NAME_TASK);
        for (guint32 i = 0; i < task->names.length; i++)
            add_name(real, wl_names_get(trace->names, task->names.values[i]), WL_NAME_TASK);
    }
    for (guint32 id = 0; id < trace->tasks->len; id++) {
        add_markers(real, trace, &wl_trace_task(trace, id)->markers);
        add_markers(real, trace, &wl_trace_task(trace, id)->async_markers);
    }
    for (guint i = 0; i < trace->counters->len; i++)
        add_name(real, g_array_index(trace->counters, WlCounter, i).name, WL_NAME_COUNTER);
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

/* The spaces do not break, so that a name stays on one line. */
static char *make_neutral_name(WlNameKind kind, guint index)
{
    static const char *const formats[WL_N_NAME_KINDS] = {
        [WL_NAME_TASK] = N_("Task\u00a0%u"),       [WL_NAME_MARKER] = N_("Span\u00a0%u"),
        [WL_NAME_COUNTER] = N_("Counter\u00a0%u"), [WL_NAME_FILE] = N_("File\u00a0%u"),
        [WL_NAME_CGROUP] = N_("Group\u00a0%u"),
    };
    if (kind == WL_NAME_TASK && index < N_LETTERS)
        return g_strdup_printf(_("Task\u00a0%c"), 'A' + index);
    return g_strdup_printf(formats[kind] ? _(formats[kind]) : "#%u", index + 1);
}

static const char *alias_of(WlAliases *aliases, WlNameKind kind, const char *name)
{
    char *alias = g_hash_table_lookup(aliases->given[kind], name);
    if (!alias && aliases->neutral) {
        alias = make_neutral_name(kind, aliases->counts[kind]++);
        g_hash_table_insert(aliases->given[kind], g_strdup(name), alias);
    }
    return alias ? alias : name;
}

/* Only ASCII counts, since some scripts put no spaces around a name. */
static gboolean is_word_letter(char letter)
{
    return g_ascii_isalnum(letter) || letter == '_';
}

static gboolean is_inside_word(const char *text, gsize place)
{
    return place > 0 && is_word_letter(text[place - 1]) && is_word_letter(text[place]);
}

static gboolean is_number(const char *name)
{
    return name[strspn(name, "0123456789.,-+ ")] == '\0';
}

static gboolean find_kind(const WlAliases *aliases, const char *name, gpointer *kind)
{
    for (guint i = 0; i < aliases->real->len; i++)
        if (g_hash_table_lookup_extended(((RealNames *)aliases->real->pdata[i])->kinds, name, NULL,
                                         kind))
            return TRUE;
    return FALSE;
}

/* Appends the alias of the longest name at the start of `text`, and returns its length; or 0. */
static gsize swap_name(WlAliases *aliases, const char *text, GString *out)
{
    g_autofree char *name = g_strndup(text, aliases->longest);
    for (gsize length = strlen(name); length > 0; name[--length] = '\0') {
        gpointer kind;
        if (is_inside_word(text, length) || is_number(name) || !find_kind(aliases, name, &kind))
            continue;
        if (aliases->neutral || GPOINTER_TO_UINT(kind) == WL_NAME_TASK) {
            g_string_append(out, alias_of(aliases, GPOINTER_TO_UINT(kind), name));
            return length;
        }
    }
    return 0;
}

static const char *reword(WlAliases *aliases, const char *text)
{
    char *known = g_hash_table_lookup(aliases->given[WL_NAME_TEXT], text);
    if (known)
        return known;
    GString *out = g_string_new(NULL);
    for (gsize place = 0; text[place];) {
        gsize swapped = is_inside_word(text, place) ? 0 : swap_name(aliases, text + place, out);
        if (!swapped)
            g_string_append_c(out, text[place++]);
        place += swapped;
    }
    g_hash_table_insert(aliases->given[WL_NAME_TEXT], g_strdup(text), out->str);
    return g_string_free(out, FALSE);
}

static const char *show_name(WlNamer *namer, WlNameKind kind, const char *real)
{
    WlAliases *aliases = (WlAliases *)namer;
    if (aliases->real->len == 0)
        return real;
    /* A marker that keeps its name may still mention a task that does not. */
    gboolean is_text = kind == WL_NAME_TEXT || (kind != WL_NAME_TASK && !aliases->neutral);
    return is_text ? reword(aliases, real) : alias_of(aliases, kind, real);
}

WlNamer *wl_aliases_new(const WlScene *scene, GHashTable *chosen, gboolean neutral)
{
    WlAliases *aliases = g_new(WlAliases, 1);
    *aliases =
        (WlAliases){{show_name}, neutral, .real = g_ptr_array_new(), .files = new_real_names()};
    if (neutral || g_hash_table_size(chosen) > 0)
        gather_real_names(aliases, scene);
    for (WlNameKind kind = 0; kind < WL_N_NAME_KINDS; kind++)
        aliases->given[kind] = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, g_free);
    GHashTableIter iter;
    gpointer name, alias;
    for (g_hash_table_iter_init(&iter, chosen); g_hash_table_iter_next(&iter, &name, &alias);)
        g_hash_table_insert(aliases->given[WL_NAME_TASK], g_strdup(name), g_strdup(alias));
    return &aliases->namer;
}

void wl_aliases_free(WlNamer *namer)
{
    WlAliases *aliases = (WlAliases *)namer;
    for (WlNameKind kind = 0; kind < WL_N_NAME_KINDS; kind++)
        g_hash_table_unref(aliases->given[kind]);
    g_ptr_array_unref(aliases->real);
    free_real_names(aliases->files);
    g_free(aliases);
}
