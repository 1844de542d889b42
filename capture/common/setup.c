#include "common/setup.h"

#include "base/cpu-list.h"

#include <string.h>

#define MEMBER(type, setup, setting) G_STRUCT_MEMBER(type, setup, (setting)->offset)

/* The files that take these also take commands, as FUNCTION:COMMAND, which would outlive the
 * recording. So a word is printable ASCII without a colon: to the kernel, 0xa0 is a space too. */
#define FUNCTION_GLOB "^[!-9;-~]*(:mod:[!-9;-~]+)?$"

static void clear_assignment(gpointer data)
{
    g_free(((WlAssignment *)data)->value);
}

WlSetup *wl_setup_new(void)
{
    WlSetup *setup = g_new0(WlSetup, 1);
    setup->assignments = g_array_new(FALSE, FALSE, sizeof(WlAssignment));
    g_array_set_clear_func(setup->assignments, clear_assignment);
    for (const WlSetting *setting = wl_settings; setting->key; setting++)
        if (setting->type == WL_SETTING_LIST)
            MEMBER(GPtrArray *, setup, setting) = g_ptr_array_new_with_free_func(g_free);
    setup->buffer_kb = 4096;
    setup->sample_rate = 499; /* Not in step with loops of round periods. */
    setup->counter_interval_ns = 10000000;
    return setup;
}

void wl_setup_free(WlSetup *setup)
{
    for (const WlSetting *setting = wl_settings; setting->key; setting++) {
        if (setting->type == WL_SETTING_LIST)
            g_ptr_array_unref(MEMBER(GPtrArray *, setup, setting));
        else if (setting->type == WL_SETTING_TEXT)
            g_free(MEMBER(char *, setup, setting));
    }
    g_array_unref(setup->assignments);
    g_free(setup);
}

const WlSetting *wl_setting_find(const char *key)
{
    for (const WlSetting *setting = wl_settings; setting->key; setting++)
        if (g_str_equal(setting->key, key))
            return setting;
    return NULL;
}

/* Unlike a latency, a recording can take minutes, hours or days. */
static gboolean parse_time(const char *text, WlTime *time)
{
    gsize digits = strspn(text, "0123456789.");
    g_autofree char *number = g_strndup(text, digits);
    const char *unit = text + digits;
    WlTime seconds = g_str_equal(unit, "m")   ? 60
                     : g_str_equal(unit, "h") ? 3600
                     : g_str_equal(unit, "d") ? 86400
                                              : 0;
    if (!seconds)
        return wl_parse_duration(text, time) && *time > 0;
    return wl_parse_seconds(number, time) && *time < WL_TIME_MAX / seconds &&
           (*time *= seconds) > 0;
}

/* Returns what the value should have been, or NULL if it is good. */
static const char *store(WlSetup *setup, const WlSetting *setting, const char *value)
{
    WlTime *time = G_STRUCT_MEMBER_P(setup, setting->offset);
    switch (setting->type) {
    case WL_SETTING_FLAG:
        MEMBER(gboolean, setup, setting) = g_str_equal(value, "true");
        return g_str_equal(value, "true") || g_str_equal(value, "false") ? NULL
                                                                         : _("true or false");
    case WL_SETTING_TEXT:
        g_free(MEMBER(char *, setup, setting));
        MEMBER(char *, setup, setting) = g_strdup(value);
        return *value ? NULL : setting->argument;
    case WL_SETTING_LIST:
        g_ptr_array_add(MEMBER(GPtrArray *, setup, setting), g_strdup(value));
        /* Many of these go to kernel files, where a second line is a second command. */
        return *value && !strchr(value, '\n') ? NULL : _("one line of text");
    case WL_SETTING_NUMBER:
        return g_ascii_string_to_signed(value, 10, 1, G_MAXINT, &MEMBER(gint64, setup, setting),
                                        NULL)
                   ? NULL
                   : _("a positive whole number");
    case WL_SETTING_SECONDS:
        return (wl_parse_seconds(value, time) ? *time > 0 : parse_time(value, time))
                   ? NULL
                   : _("a time such as 2, 0.5 or 10m");
    case WL_SETTING_DURATION:
        return parse_time(value, time) ? NULL : _("a time with its unit, such as 500us or 2ms");
    }
    g_assert_not_reached();
}

gboolean wl_setup_set(WlSetup *setup, const char *key, const char *value, GError **error)
{
    const WlSetting *setting = wl_setting_find(key);
    if (!setting)
        return wl_fail_usage(error, _("there is no setting \"%s\""), key);
    const char *expected = store(setup, setting, value);
    if (expected)
        return wl_fail_usage(error, _("--%s takes %s, not \"%s\""), key, expected, value);
    WlAssignment assignment = {setting, g_strdup(value)};
    g_array_append_val(setup->assignments, assignment);
    return TRUE;
}

static gboolean parse_cpu_list(const char *text, cpu_set_t *cpus)
{
    g_autoptr(GArray) list = g_array_new(FALSE, FALSE, sizeof(guint32));
    if (!wl_parse_cpu_list(text, list) ||
        g_array_index(list, guint32, list->len - 1) >= CPU_SETSIZE)
        return FALSE;
    for (guint i = 0; i < list->len; i++)
        CPU_SET(g_array_index(list, guint32, i), cpus);
    return TRUE;
}

static gboolean parse_cpu_mask(const char *text, cpu_set_t *cpus)
{
    if (g_str_has_prefix(text, "0x"))
        text += 2;
    guint cpu = 0;
    for (gsize i = strlen(text); i-- > 0;) {
        if (text[i] == ',')
            continue;
        int digit = g_ascii_xdigit_value(text[i]);
        if (digit < 0 || cpu >= CPU_SETSIZE)
            return FALSE;
        for (guint bit = 0; bit < 4; bit++, cpu++)
            if (digit >> bit & 1)
                CPU_SET(cpu, cpus);
    }
    return TRUE;
}

/* Leaves the set empty if the text is bad. */
gboolean wl_setup_get_cpus(const WlSetup *setup, cpu_set_t *cpus)
{
    gboolean chosen = setup->cpu_list || setup->cpu_mask;
    memset(cpus, chosen ? 0 : 0xff, sizeof *cpus);
    if ((setup->cpu_list && !parse_cpu_list(setup->cpu_list, cpus)) ||
        (setup->cpu_mask && !parse_cpu_mask(setup->cpu_mask, cpus)))
        CPU_ZERO(cpus);
    return chosen;
}

WlKind wl_setup_get_kind(const WlSetup *setup)
{
    static const char *const names[] = {"wakeup", "runqueue", "preempt", "timer", "cycle"};
    if (!setup->kind)
        return setup->span ? WL_KIND_SPAN : WL_KIND_WAKEUP;
    for (WlKind kind = 0; kind < G_N_ELEMENTS(names); kind++)
        if (g_str_equal(setup->kind, names[kind]))
            return kind;
    return WL_KIND_UNKNOWN;
}

gboolean wl_setup_is_flight(const WlSetup *setup)
{
    return setup->flight || setup->stop_over_ns || setup->stop_marker;
}

gboolean wl_setup_trace_takes_stdout(const WlSetup *setup)
{
    return g_strcmp0(setup->output, "-") == 0;
}

int wl_setup_report_fd(const WlSetup *setup)
{
    return wl_setup_trace_takes_stdout(setup) ? STDERR_FILENO : STDOUT_FILENO;
}

static gboolean all_match(const GPtrArray *list, const char *pattern)
{
    for (guint i = 0; i < list->len; i++)
        if (!g_regex_match_simple(pattern, list->pdata[i], G_REGEX_RAW | G_REGEX_DOLLAR_ENDONLY, 0))
            return FALSE;
    return TRUE;
}

static gboolean says_what_or_when(const WlSetup *setup)
{
    for (guint i = 0; i < setup->assignments->len; i++)
        if (g_array_index(setup->assignments, WlAssignment, i).setting->group <= WL_GROUP_WHEN)
            return TRUE;
    return FALSE;
}

gboolean wl_setup_validate(const WlSetup *setup, GError **error)
{
    cpu_set_t cpus;
    wl_setup_get_cpus(setup, &cpus);
    const char *tracer = setup->tracer ? setup->tracer : "nop";
    const struct {
        gboolean broken;
        const char *rule;
    } rules[] = {
        {CPU_COUNT(&cpus) == 0, N_("--cpus takes a list such as 1,4-7, and -M a mask such as f2")},
        {!all_match(setup->pids, "^[1-9][0-9]{0,8}(,[1-9][0-9]{0,8})*$"),
         N_("-P takes process ids, such as 312,540")},
        {!all_match(setup->filters, ".=.") || !all_match(setup->triggers, ".=.") ||
             !all_match(setup->filtered_events, ".=."),
         N_("a filter or trigger is EVENT=TEXT")},
        {!all_match(setup->triggers, "^[^=]+= *[a-z]"),
         N_("a trigger starts with its name, such as traceoff; none can be removed")},
        {!all_match(setup->functions, FUNCTION_GLOB) || !all_match(setup->notrace, FUNCTION_GLOB) ||
             !all_match(setup->graph_functions, FUNCTION_GLOB),
         N_("-l, -n and -g take GLOB or GLOB:mod:MODULE")},
        {!all_match(setup->globals, "^(tracing_thresh|(osnoise|hwlat_detector)/[a-z_]+)=[0-9]+$"),
         N_("--set takes tracing_thresh, osnoise/FILE or hwlat_detector/FILE, then =NUMBER")},
        {!all_match(setup->options, "^[a-z_-]+$"), N_("-O takes the name of a trace option")},
        {!all_match(setup->block_devices, "^\\w[\\w!-]*$"),
         N_("--block-device takes a name such as sda")},
        {(setup->block_devices->len > 0) != g_str_equal(tracer, "blk"),
         N_("-p blk and --block-device go together")},
        {(setup->graph_functions->len || setup->graph_depth) &&
             !g_str_equal(tracer, "function_graph"),
         N_("-g and --max-graph-depth need -p function_graph")},
        {(setup->functions->len || setup->notrace->len) && g_str_equal(tracer, "nop"),
         N_("-l and -n need a tracer, such as -p function")},
        {setup->children && !setup->only_command && !setup->pids->len, N_("-c needs -F or -P")},
        {setup->tasks->len && !setup->stop_over_ns && !setup->json,
         N_("--task goes with --stop-over; -P limits what is traced")},
        {wl_setup_get_kind(setup) == WL_KIND_UNKNOWN,
         N_("--kind takes wakeup, runqueue, preempt, timer or cycle")},
        {setup->kind && setup->span, N_("--kind and --span do not go together")},
        {(setup->kind || setup->span) && !setup->stop_over_ns && !setup->json,
         N_("--kind and --span say what --stop-over measures")},
        {wl_setup_get_kind(setup) == WL_KIND_CYCLE && !setup->tasks->len,
         N_("--kind cycle needs --task, since any busy program has long cycles")},
        {setup->n_catches && !setup->stop_over_ns && !setup->stop_marker,
         N_("--catch needs --stop-over or --stop-marker, to know a spike")},
        {setup->n_catches > 10000, N_("--catch keeps at most 10000")},
        {setup->n_catches && setup->bpftrace_program,
         N_("--catch and --bpftrace do not go together")},
        {setup->on_catch && (!setup->n_catches || wl_setup_trace_takes_stdout(setup)),
         N_("--on-catch needs --catch, with a folder")},
        {setup->sample_rate > 20000, N_("--sample-rate is at most 20000")},
        {setup->counter_interval_ns < 100000, N_("--counter-interval is at least 100us")},
        {(setup->instance || setup->consume) && !setup->extract,
         N_("--instance and --consume go with --extract")},
        {setup->instance && (strchr(setup->instance, '/') || *setup->instance == '.'),
         N_("--instance takes a name, not a path")},
        {setup->extract &&
             (says_what_or_when(setup) || setup->print || setup->pids->len || setup->attach),
         N_("--extract saves a buffer as it is, and takes no settings for tracing")},
        {setup->force && setup->no_clobber, N_("--force and --no-clobber do not go together")},
        {setup->print && setup->json, N_("--print and --json do not go together")},
        {(setup->ssh_command || setup->remote_recorder) && !setup->ssh_host,
         N_("--ssh-command and --remote-recorder go with --ssh")},
    };
    for (guint i = 0; i < G_N_ELEMENTS(rules); i++)
        if (rules[i].broken)
            return wl_fail_usage(error, "%s", _(rules[i].rule));
    return TRUE;
}
