/* The text is a line with the version, then a line for each thing: its kind, its name and each
 * KEY=VALUE, with tabs between them. Names and values are percent-encoded. */
#include "store/settings.h"

#include "base/cpu-list.h"
#include "base/limits.h"
#include "base/text.h"

#define FIRST_LINE "wakeline-settings 1\n"
#define UNESCAPED " !\"#$&'()*+,/:;<=>?@[]|"
/* Far above what the recorder writes. They bound the work that a hostile file can cause. */
#define MAX_KEYS 64
#define MAX_VALUE_SIZE 65536

typedef struct {
    const char *name;
    GPtrArray *pairs;
} Thing;

struct WlSettings {
    GPtrArray *things[WL_N_ABOUTS];
    GHashTable *by_name[WL_N_ABOUTS]; /* Events are also there without their system. */
    GStringChunk *strings;
};

static const char *const kinds[WL_N_ABOUTS] = {"recording", "machine", "event", "cpu",
                                               "irq",       "cgroup",  "task"};

static void free_thing(gpointer thing)
{
    g_ptr_array_unref(((Thing *)thing)->pairs);
    g_free(thing);
}

WlSettings *wl_settings_new(void)
{
    WlSettings *settings = g_new(WlSettings, 1);
    for (guint about = 0; about < WL_N_ABOUTS; about++) {
        settings->things[about] = g_ptr_array_new_with_free_func(free_thing);
        settings->by_name[about] = g_hash_table_new(g_str_hash, g_str_equal);
    }
    settings->strings = g_string_chunk_new(4096);
    return settings;
}

void wl_settings_free(WlSettings *settings)
{
    for (guint about = 0; about < WL_N_ABOUTS; about++) {
        g_ptr_array_unref(settings->things[about]);
        g_hash_table_unref(settings->by_name[about]);
    }
    g_string_chunk_free(settings->strings);
    g_free(settings);
}

static char *keep(WlSettings *settings, const char *text)
{
    g_autofree char *printable = wl_printable(text);
    return g_string_chunk_insert_const(settings->strings, printable);
}

static Thing *find(const WlSettings *settings, WlAbout about, const char *name)
{
    return settings && name ? g_hash_table_lookup(settings->by_name[about], name) : NULL;
}

/* The index of the key, or the length if it is not there. */
static guint find_key(const GPtrArray *pairs, const char *key)
{
    guint at = 0;
    while (at < pairs->len && !g_str_equal(pairs->pdata[at], key))
        at += 2;
    return at;
}

void wl_settings_set(WlSettings *settings, WlAbout about, const char *name, const char *key,
                     const char *value)
{
    char *kept = keep(settings, name);
    Thing *thing = find(settings, about, kept);
    if (!thing) {
        thing = g_memdup2(&(Thing){kept, g_ptr_array_new_null_terminated(1, NULL, TRUE)},
                          sizeof(Thing));
        g_ptr_array_add(settings->things[about], thing);
        g_hash_table_insert(settings->by_name[about], kept, thing);
        if (about == WL_ABOUT_EVENT && strchr(kept, '/'))
            g_hash_table_insert(settings->by_name[about], strchr(kept, '/') + 1, thing);
    }
    if (!value || !*value || strlen(value) > MAX_VALUE_SIZE)
        return;
    guint at = find_key(thing->pairs, key);
    if (at < thing->pairs->len) {
        thing->pairs->pdata[at + 1] = keep(settings, value);
    } else if (at < 2 * MAX_KEYS) {
        g_ptr_array_add(thing->pairs, keep(settings, key));
        g_ptr_array_add(thing->pairs, keep(settings, value));
    }
}

void wl_settings_set_number(WlSettings *settings, WlAbout about, const char *name, const char *key,
                            gint64 value)
{
    g_autofree char *text = g_strdup_printf("%" G_GINT64_FORMAT, value);
    wl_settings_set(settings, about, name, key, text);
}

const char *wl_settings_get(const WlSettings *settings, WlAbout about, const char *name,
                            const char *key)
{
    const Thing *thing = find(settings, about, name);
    guint at = thing ? find_key(thing->pairs, key) : 0;
    return thing && at < thing->pairs->len ? thing->pairs->pdata[at + 1] : NULL;
}

const char *wl_settings_get_of(const WlSettings *settings, WlAbout about, int number,
                               const char *key)
{
    char name[sizeof "-2147483648"];
    if (!settings)
        return NULL;
    g_snprintf(name, sizeof name, "%d", number);
    return wl_settings_get(settings, about, name, key);
}

gint64 wl_settings_number(const char *value, gint64 unknown)
{
    gint64 number;
    return value && g_ascii_string_to_signed(value, 10, -WL_TIME_MAX, WL_TIME_MAX, &number, NULL)
               ? number
               : unknown;
}

gboolean wl_settings_excludes_cpu(const char *cpu_list, guint cpu)
{
    g_autoptr(GArray) cpus = g_array_new(FALSE, FALSE, sizeof(guint32));
    if (!cpu_list || !wl_parse_cpu_list(cpu_list, cpus))
        return FALSE;
    for (guint i = 0; i < cpus->len; i++)
        if (g_array_index(cpus, guint32, i) == cpu)
            return FALSE;
    return TRUE;
}

static const char *of_recording(const WlSettings *settings, const char *key)
{
    return wl_settings_get(settings, WL_ABOUT_RECORDING, "", key);
}

gboolean wl_settings_left_out_cpu(const WlSettings *settings, guint cpu)
{
    return wl_settings_excludes_cpu(of_recording(settings, "cpus"), cpu);
}

WlFollows wl_settings_follows(const WlSettings *settings)
{
    const char *follows = of_recording(settings, "follows");
    return !follows                           ? WL_FOLLOWS_ALL
           : g_str_equal(follows, "children") ? WL_FOLLOWS_CHILDREN
                                              : WL_FOLLOWS_TASKS;
}

gboolean wl_settings_is_followed(const WlSettings *settings, int pid)
{
    return wl_settings_get_of(settings, WL_ABOUT_TASK, pid, "followed") != NULL;
}

gboolean wl_settings_is_recorder(const WlSettings *settings, int pid)
{
    return wl_settings_get_of(settings, WL_ABOUT_TASK, pid, "recorder") != NULL;
}

gboolean wl_settings_was_enabled(const WlSettings *settings, const char *event)
{
    return find(settings, WL_ABOUT_EVENT, event) != NULL;
}

const char *wl_settings_event_filter(const WlSettings *settings, const char *event)
{
    return wl_settings_get(settings, WL_ABOUT_EVENT, event, "filter");
}

gboolean wl_settings_is_catch(const WlSettings *settings)
{
    return wl_settings_get(settings, WL_ABOUT_RECORDING, "", "spikes") != NULL;
}

gboolean wl_settings_trigger(const WlSettings *settings, WlTrigger *trigger)
{
    gint64 pid = wl_settings_number(of_recording(settings, "trigger_pid"), -1);
    *trigger = (WlTrigger){
        .pid = (int)CLAMP(pid, -1, WL_MAX_PID),
        .time = wl_settings_number(of_recording(settings, "trigger_ns"), -1),
        .duration = wl_settings_number(of_recording(settings, "trigger_duration_ns"), 0),
    };
    return trigger->pid >= 0 && trigger->time >= 0 && trigger->duration >= 0;
}

guint wl_settings_count(const WlSettings *settings, WlAbout about)
{
    return settings ? settings->things[about]->len : 0;
}

const char *wl_settings_nth(const WlSettings *settings, WlAbout about, guint index,
                            const char *const **pairs)
{
    const Thing *thing = settings->things[about]->pdata[index];
    *pairs = (const char *const *)thing->pairs->pdata;
    return thing->name;
}

char *wl_settings_to_text(const WlSettings *settings)
{
    GString *text = g_string_new(FIRST_LINE);
    for (guint about = 0; about < WL_N_ABOUTS; about++) {
        for (guint i = 0; i < wl_settings_count(settings, about); i++) {
            const char *const *pairs, *name = wl_settings_nth(settings, about, i, &pairs);
            g_string_append_printf(text, "%s\t", kinds[about]);
            g_string_append_uri_escaped(text, name, UNESCAPED, TRUE);
            for (; *pairs; pairs += 2) {
                g_string_append_printf(text, "\t%s=", pairs[0]);
                g_string_append_uri_escaped(text, pairs[1], UNESCAPED, TRUE);
            }
            g_string_append_c(text, '\n');
        }
    }
    return g_string_free(text, FALSE);
}

/* A kind that a later release adds is skipped. */
static gboolean parse_line(WlSettings *settings, char *line)
{
    const char *kind = strsep(&line, "\t");
    g_autofree char *name = g_uri_unescape_string(strsep(&line, "\t"), NULL);
    guint about = 0;
    while (about < WL_N_ABOUTS && !g_str_equal(kind, kinds[about]))
        about++;
    if (!name || about == WL_N_ABOUTS)
        return name != NULL;
    if (wl_settings_count(settings, about) >= WL_MAX_TASKS || strlen(name) > MAX_VALUE_SIZE)
        return FALSE;
    wl_settings_set(settings, about, name, NULL, NULL);
    for (guint n_keys = 0; line && n_keys < MAX_KEYS; n_keys++) {
        char *pair = strsep(&line, "\t");
        const char *key = strsep(&pair, "=");
        g_autofree char *value = g_uri_unescape_string(pair, NULL);
        if (!value)
            return FALSE;
        wl_settings_set(settings, about, name, key, value);
    }
    return TRUE;
}

WlSettings *wl_settings_parse(const char *text)
{
    if (!g_str_has_prefix(text, FIRST_LINE) || !g_str_has_suffix(text, "\n"))
        return NULL;
    g_autoptr(WlSettings) settings = wl_settings_new();
    g_autofree char *lines = g_strdup(text + strlen(FIRST_LINE));
    for (char *rest = lines; *rest;)
        if (!parse_line(settings, strsep(&rest, "\n")))
            return NULL;
    return g_steal_pointer(&settings);
}

static void copy(WlSettings *to, WlAbout about, const Thing *thing, gboolean with_trigger)
{
    wl_settings_set(to, about, thing->name, NULL, NULL);
    for (char **pair = (char **)thing->pairs->pdata; *pair; pair += 2) {
        /* A filter may name any task or file. */
        gboolean is_filter = g_str_equal(*pair, "filter");
        if (with_trigger || !g_str_has_prefix(*pair, "trigger_"))
            wl_settings_set(to, about, thing->name, *pair, is_filter ? "…" : pair[1]);
    }
}

/* With those above it, whose limits hold for it too. */
static void copy_cgroup(WlSettings *to, const WlSettings *from, const char *cgroup)
{
    g_autofree char *path = g_strndup(cgroup, PATH_MAX);
    while (path && !find(to, WL_ABOUT_CGROUP, path)) {
        if (find(from, WL_ABOUT_CGROUP, path))
            copy(to, WL_ABOUT_CGROUP, find(from, WL_ABOUT_CGROUP, path), FALSE);
        char *slash = strrchr(path, '/');
        if (!slash || g_str_equal(path, "/"))
            break;
        slash[slash == path] = '\0';
    }
}

void wl_settings_add_excerpt(WlSettings *excerpt, const WlSettings *settings, GHashTable *pids,
                             WlRange range)
{
    WlTrigger trigger;
    gboolean with_trigger = wl_settings_trigger(settings, &trigger) && trigger.time >= range.from &&
                            trigger.time + trigger.duration <= range.to;
    for (guint about = 0; about < WL_N_ABOUTS; about++) {
        for (guint i = 0; about != WL_ABOUT_CGROUP && i < wl_settings_count(settings, about); i++) {
            const Thing *thing = settings->things[about]->pdata[i];
            gint64 pid = wl_settings_number(thing->name, -1);
            if (about == WL_ABOUT_TASK && !g_hash_table_contains(pids, GINT_TO_POINTER(pid)))
                continue;
            copy(excerpt, about, thing, with_trigger);
            copy_cgroup(excerpt, settings, wl_settings_get(settings, about, thing->name, "cgroup"));
            copy_cgroup(excerpt, settings,
                        wl_settings_get(settings, about, thing->name, "memory_cgroup"));
        }
    }
}

WlSettings *wl_settings_excerpt(const WlSettings *settings, GHashTable *pids, WlRange range)
{
    WlSettings *excerpt = wl_settings_new();
    wl_settings_add_excerpt(excerpt, settings, pids, range);
    return excerpt;
}
