#include "server/probes.h"

#include "common/channel.h"

#include <errno.h>
#include <string.h>

#define NAME_CHARACTERS G_CSET_a_2_z G_CSET_A_2_Z G_CSET_DIGITS "_"
#define MAX_NAME 50
#define MAX_NAMESAKES 64

static gboolean define(WlSession *session, const char *file, char kind, const char *name,
                       const char *place, GError **error)
{
    g_autofree char *removal = g_strdup_printf("-:%s/%s", session->probe_system, name);
    g_autofree char *line =
        g_strdup_printf("%c:%s/%s %s", kind, session->probe_system, name, place);
    wl_undo_add_append(session->undo, session->tracefs, file, removal);
    if (!wl_kernel_submit(session->tracefs, file, line, WL_WRITE_APPEND, error)) {
        int code = errno;
        wl_undo_drop_last(session->undo);
        errno = code;
        return FALSE;
    }
    if (!g_ptr_array_find_with_equal_func(session->probes, name, g_str_equal, NULL))
        g_ptr_array_add(session->probes, g_strdup(name));
    return TRUE;
}

/* Places with one name become one event if their arguments agree, and else name_2, name_3... */
static gboolean create(WlSession *session, const char *file, char kind, const char *wanted_name,
                       const char *place, GError **error)
{
    if (!wl_kernel_has(session->tracefs, file))
        return wl_fail_run(error, _("this kernel has no %s: build it with CONFIG_%cPROBE_EVENTS"),
                           file, g_ascii_toupper(*file));
    g_autofree char *base =
        g_strdup_printf("%s%.*s", g_ascii_isdigit(*wanted_name) ? "p_" : "", MAX_NAME, wanted_name);
    g_strcanon(base, NAME_CHARACTERS, '_');
    for (guint n = 1;; n++) {
        g_autofree char *name = n == 1 ? g_strdup(base) : g_strdup_printf("%s_%u", base, n);
        g_autoptr(GError) refusal = NULL;
        if (define(session, file, kind, name, place, &refusal))
            return TRUE;
        if (errno != EEXIST || n == MAX_NAMESAKES)
            return wl_fail_run(error, _("the kernel refuses the probe %s: %s"), base,
                               refusal->message);
    }
}

static gboolean create_kprobe(WlSession *session, const char *text, char kind, GError **error)
{
    gsize name_length = strspn(text, NAME_CHARACTERS);
    gboolean is_named = name_length > 0 && text[name_length] == '=';
    const char *place = is_named ? text + name_length + 1 : text;
    g_autofree char *target = g_strndup(place, strcspn(place, " "));
    const char *colon = strchr(target, ':'), *function = colon ? colon + 1 : target;
    g_autofree char *name = is_named ? g_strndup(text, name_length)
                                     : g_strconcat(function, kind == 'r' ? "_ret" : "", NULL);
    g_autoptr(GError) refusal = NULL;
    if (create(session, "kprobe_events", kind, name, place, &refusal)) {
        g_autofree char *module = colon ? g_strndup(target, colon - target) : NULL;
        if (module && !wl_kernel_has("/sys/module", module))
            wl_report_warning(session->report,
                              _("the module %s is not loaded; the probe %s takes hold when it is"),
                              module, name);
        return TRUE;
    }
    g_auto(GStrv) functions = wl_kernel_list_functions(session->tracefs);
    g_autofree char *symbol = g_strndup(function, strcspn(function, "+%"));
    g_autofree char *hint = g_strv_contains((const char *const *)functions, symbol)
                                ? g_strdup("")
                                : wl_suggest(symbol, (const char *const *)functions);
    return wl_fail_run(error, "%s%s%s", refusal->message, *hint ? "\n" : "", g_strchug(hint));
}

static gboolean create_uprobe(WlSession *session, const WlMessage *binary, GError **error)
{
    g_auto(GStrv) parts = g_strsplit(binary->text, " ", 3);
    /* To the kernel, a second line would be a second command. */
    if (!g_regex_match_simple("^[pr] [^ \\n]+ 0x[^\\n]+\\z", binary->text, G_REGEX_RAW, 0))
        return wl_fail_run(error, _("the uprobe \"%s\" is malformed"), binary->text);
    /* The kernel follows the link to the very file that the user opened, whatever its name. */
    g_autofree char *place = g_strdup_printf("/proc/self/fd/%d:%s", binary->fd, parts[2]);
    return create(session, "uprobe_events", *parts[0], parts[1], place, error);
}

gboolean wl_probes_create(WlSession *session, const GArray *binaries, GError **error)
{
    const WlSetup *setup = session->setup;
    for (guint i = 0; i < setup->kprobes->len; i++)
        if (!create_kprobe(session, setup->kprobes->pdata[i], 'p', error))
            return FALSE;
    for (guint i = 0; i < setup->kretprobes->len; i++)
        if (!create_kprobe(session, setup->kretprobes->pdata[i], 'r', error))
            return FALSE;
    for (guint i = 0; i < binaries->len; i++)
        if (!create_uprobe(session, &g_array_index(binaries, WlMessage, i), error))
            return FALSE;
    return TRUE;
}

/* A profile does not name the systems, but its lines are in the order of the definitions. Those of
 * kprobes end in hits and misses, those of uprobes in hits. */
static void add_profile(const WlSession *session, const char *kind, WlProbeCount *counts)
{
    g_autofree char *events_file = g_strconcat(kind, "_events", NULL);
    g_autofree char *profile_file = g_strconcat(kind, "_profile", NULL);
    g_auto(GStrv) definitions = wl_kernel_read_lines(session->tracefs, events_file);
    g_auto(GStrv) profile = wl_kernel_read_lines(session->tracefs, profile_file);
    for (guint i = 0; definitions[i] && profile[i]; i++) {
        g_auto(GStrv) words = wl_split(definitions[i], ":/ ");
        g_auto(GStrv) columns = wl_split(profile[i], " ");
        guint n_columns = g_strv_length(columns), probe;
        if (g_strv_length(words) < 3 || n_columns < 3 ||
            !g_str_equal(words[1], session->probe_system) ||
            !g_ptr_array_find_with_equal_func(session->probes, words[2], g_str_equal, &probe))
            continue;
        guint64 last = g_ascii_strtoull(columns[n_columns - 1], NULL, 10);
        counts[probe].hits +=
            *kind == 'k' ? g_ascii_strtoull(columns[n_columns - 2], NULL, 10) : last;
        counts[probe].misses += *kind == 'k' ? last : 0;
    }
}

WlProbeCount *wl_probes_count(const WlSession *session)
{
    if (session->probes->len == 0)
        return NULL;
    WlProbeCount *counts = g_new0(WlProbeCount, session->probes->len);
    add_profile(session, "kprobe", counts);
    add_profile(session, "uprobe", counts);
    return counts;
}

void wl_probes_report(const WlSession *session, const WlProbeCount *at_start,
                      const WlProbeCount *at_end)
{
    for (guint i = 0; i < session->probes->len; i++) {
        const char *name = session->probes->pdata[i];
        gint64 hits = at_end[i].hits - at_start[i].hits;
        gint64 misses = at_end[i].misses - at_start[i].misses;
        WlJson *object = wl_report_begin("probe");
        wl_json_text(object, "name", name);
        wl_json_number(object, "hits", hits);
        wl_json_number(object, "misses", misses);
        wl_report_send(session->report, object, _("Probe %s: %jd hits, %jd missed."), name, hits,
                       misses);
    }
}
