#include "client/presets.h"

#include "client/output.h"

#include <string.h>

#define GROUP "Wakeline Preset"
#define SUFFIX ".preset"
#define VERSION 1

/* An absent `event` gets a warning. An absent `optional-event`, which only some architectures or
 * kernel versions have, gets none. */
#define SCHEDULER                                                                      \
    "sched:sched_switch;sched:sched_waking;sched:sched_wakeup;sched:sched_wakeup_new;" \
    "sched:sched_migrate_task;sched:sched_process_fork;sched:sched_process_exec;"      \
    "sched:sched_process_exit;sched:sched_pi_setprio;task:task_rename;"
#define INTERRUPTS                                                                   \
    "irq:irq_handler_entry;irq:irq_handler_exit;irq:softirq_entry;irq:softirq_exit;" \
    "timer:hrtimer_start;timer:hrtimer_expire_entry;timer:hrtimer_expire_exit;"
#define VECTORS "irq_vectors:*_entry;irq_vectors:*_exit;ipi:ipi_entry;ipi:ipi_exit;"
/* What tells the causes of a delay apart. */
#define MEMORY                                                     \
    "exceptions:page_fault_*;vmscan:mm_vmscan_direct_reclaim_*;"   \
    "vmscan:mm_vmscan_memcg_reclaim_*;vmscan:mm_vmscan_throttled;" \
    "compaction:mm_compaction_begin;compaction:mm_compaction_end;"
#define WAITING                                                                    \
    "syscalls:sys_enter_futex;syscalls:sys_exit_futex;sched:sched_blocked_reason;" \
    "block:block_rq_issue;block:block_rq_complete;ext4:ext4_sync_file_*;"          \
    "jbd2:jbd2_start_commit;jbd2:jbd2_end_commit;"
#define LIMITS                                                                      \
    "cgroup:cgroup_*freeze;cgroup:cgroup_notify_*frozen;cgroup:cgroup_attach_task;" \
    "sched:sched_dl_throttle;sched:sched_dl_replenish;sched:sched_dl_server_*;"     \
    "power:cpu_frequency;power:cpu_frequency_limits;"
#define KERNEL_WORK                                                        \
    "workqueue:workqueue_execute_*;cpuhp:cpuhp_enter;cpuhp:cpuhp_exit;"    \
    "module:module_load;module:module_free;nmi:nmi_handler;ipi:ipi_raise;" \
    "ipi:ipi_send_cpumask;net:netif_rx;task:task_newtask;"
/* The signals that stop and continue; the locks that sleep, since tracing a spinning one makes its
 * contention worse; the IPIs that carry a call, since sched_waking explains the others; and the
 * network's softirqs. */
#define FILTERED                                                                        \
    "signal:signal_generate=sig >= 18 && sig <= 22;lock:contention_begin=!(flags & 1);" \
    "ipi:ipi_send_cpu=callback != 0;irq:softirq_raise=vec == 2 || vec == 3;"

static const struct {
    const char *name, *description, *settings;
} built_in[] = {
    {"latency", N_("Scheduler, interrupts, memory, locks and I/O: why a thread ran late"),
     "event=" SCHEDULER INTERRUPTS "power:cpu_idle\n"
     "optional-event=" VECTORS MEMORY WAITING LIMITS KERNEL_WORK "\n"
     "filtered-event=" FILTERED "\nblocking-stacks=true"},
    {"scheduler", N_("The scheduler alone: who ran where, at the least cost"), "event=" SCHEDULER},
    {"interrupts", N_("Every interrupt, softirq, timer and work item, with the scheduler"),
     "event=" SCHEDULER "irq:*;timer:*;workqueue:*\noptional-event=" VECTORS "ipi:*;nmi:*"},
    {"syscalls", N_("Every system call, with the scheduler"), "event=" SCHEDULER "raw_syscalls:*"},
    {"block", N_("Block I/O requests, with the scheduler and interrupts"),
     "event=" SCHEDULER INTERRUPTS "block:block_rq_*;block:block_bio_queue"},
    {"power", N_("Idle states, frequencies and suspend, with the scheduler"),
     "event=" SCHEDULER "power:*\noptional-event=thermal:*"},
    {"bpf", N_("What BPF programs write with bpf_trace_printk, with the scheduler"),
     "event=" SCHEDULER "bpf_trace:bpf_trace_printk"},
    {"everything", N_("Every event of this kernel: heavy, and likely to lose some"), "event=*"},
    {"none", N_("Markers only: a base for probes"), ""},
};

static char *user_folder(void)
{
    return g_build_filename(g_get_user_config_dir(), "wakeline", "presets", NULL);
}

static gboolean is_path(const char *name)
{
    return strchr(name, '/') || g_str_has_suffix(name, SUFFIX);
}

static char *path_of(const char *name)
{
    g_autofree char *folder = user_folder();
    return is_path(name) ? g_strdup(name) : g_strconcat(folder, "/", name, SUFFIX, NULL);
}

static GStrv all_names(void)
{
    g_autoptr(GStrvBuilder) names = g_strv_builder_new();
    for (guint i = 0; i < G_N_ELEMENTS(built_in); i++)
        g_strv_builder_add(names, built_in[i].name);
    g_autofree char *folder = user_folder();
    g_autoptr(GDir) dir = g_dir_open(folder, 0, NULL);
    for (const char *file; dir && (file = g_dir_read_name(dir));) {
        if (!g_str_has_suffix(file, SUFFIX))
            continue;
        g_autofree char *name = g_strndup(file, strlen(file) - strlen(SUFFIX));
        gboolean known = FALSE;
        for (guint i = 0; i < G_N_ELEMENTS(built_in); i++)
            known |= g_str_equal(built_in[i].name, name);
        if (!known)
            g_strv_builder_add(names, name);
    }
    return g_strv_builder_end(names);
}

static char *replace(const char *text, const char *pattern, const char *replacement)
{
    g_autoptr(GRegex) regex = g_regex_new(pattern, G_REGEX_RAW | G_REGEX_MULTILINE, 0, NULL);
    return g_regex_replace_literal(regex, text, -1, 0, replacement, 0, NULL);
}

/* As editors save it: perhaps with a byte-order mark, and with blanks at the ends of lines. */
static gboolean read_file(const char *path, GKeyFile *file, GError **error)
{
    g_autofree char *bytes = NULL;
    if (!g_file_test(path, G_FILE_TEST_IS_REGULAR))
        return wl_fail_run(error, _("there is no such file"));
    if (!g_file_get_contents(path, &bytes, NULL, error))
        return FALSE;
    g_autofree char *text = replace(bytes, "\\A\xef\xbb\xbf|(?<![ \t])[ \t]+$", "");
    return g_key_file_load_from_data(file, text, -1, G_KEY_FILE_NONE, error);
}

static gboolean read_preset(const char *name, GKeyFile *file, GError **error)
{
    g_autofree char *path = path_of(name);
    if (is_path(name) || g_file_test(path, G_FILE_TEST_EXISTS))
        return read_file(path, file, error);
    for (guint i = 0; i < G_N_ELEMENTS(built_in); i++) {
        if (!g_str_equal(built_in[i].name, name))
            continue;
        g_autofree char *text =
            g_strdup_printf("[" GROUP "]\nversion=%d\ndescription=%s\n%s", VERSION,
                            _(built_in[i].description), built_in[i].settings);
        return g_key_file_load_from_data(file, text, -1, G_KEY_FILE_NONE, error);
    }
    g_auto(GStrv) names = all_names();
    g_autofree char *hint = wl_suggest(name, (const char *const *)names);
    return wl_fail_run(
        error, _("there is none of that name; `wakeline check --presets` lists them.%s"), hint);
}

static gboolean belongs_in_preset(const WlSetting *setting)
{
    return setting && setting->group <= WL_GROUP_WHEN && !setting->local;
}

static gboolean apply_key(GKeyFile *file, const char *key, WlSetup *setup, GError **error)
{
    const WlSetting *setting = wl_setting_find(key);
    if (!belongs_in_preset(setting))
        return wl_fail_run(error, _("\"%s\" is not a setting that presets hold"), key);
    g_autoptr(GError) bad_text = NULL;
    g_auto(GStrv) values = NULL;
    if (setting->type == WL_SETTING_LIST) {
        g_autofree char *typed = g_key_file_get_value(file, GROUP, key, NULL);
        g_autofree char *list = replace(typed, "(?<![ \t\\\\])[ \t]*;[ \t]*", ";");
        g_key_file_set_value(file, GROUP, key, list);
        values = g_key_file_get_string_list(file, GROUP, key, NULL, &bad_text);
    } else {
        values = g_new0(char *, 2);
        values[0] = g_key_file_get_string(file, GROUP, key, &bad_text);
    }
    if (bad_text)
        return wl_fail_run(error, "%s", bad_text->message);
    for (GStrv value = values; *value; value++)
        if (!wl_setup_set(setup, g_str_equal(key, "event") ? "preset-event" : key, *value, error))
            return FALSE;
    return TRUE;
}

/* GKeyFile gives only the last value of a repeated key, but each counts, as an option's does. */
static gboolean apply_line(const char *line, WlSetup *setup, GError **error)
{
    g_autoptr(GKeyFile) file = g_key_file_new();
    g_autofree char *text = g_strconcat("[" GROUP "]\n", line, NULL);
    if (!g_key_file_load_from_data(file, text, -1, G_KEY_FILE_NONE, error))
        return FALSE;
    g_auto(GStrv) keys = g_key_file_get_keys(file, GROUP, NULL, NULL);
    return !*keys || g_str_equal(*keys, "version") || g_str_equal(*keys, "description") ||
           apply_key(file, *keys, setup, error);
}

static gboolean apply(GKeyFile *file, WlSetup *setup, GError **error)
{
    int version = g_key_file_get_integer(file, GROUP, "version", NULL);
    if (version > VERSION)
        return wl_fail_run(error, _("its version, %d, needs a newer Wakeline"), version);
    if (version < 1)
        return wl_fail_run(error, _("it has no [Wakeline Preset] group with a version"));
    g_autofree char *text = g_key_file_to_data(file, NULL, NULL);
    g_auto(GStrv) lines = g_strsplit(text, "\n", -1);
    gboolean is_ours = FALSE;
    for (GStrv line = lines; *line; line++) {
        if (**line == '[')
            is_ours = g_str_equal(*line, "[" GROUP "]");
        else if (is_ours && !apply_line(*line, setup, error))
            return FALSE;
    }
    return TRUE;
}

static gboolean load(const char *name, GKeyFile *file, WlSetup *setup, GError **error)
{
    g_autoptr(GError) cause = NULL;
    if (read_preset(name, file, &cause) && apply(file, setup, &cause))
        return TRUE;
    return wl_fail_run(error, _("preset %s: %s"), name, cause->message);
}

gboolean wl_preset_load(const char *name, WlSetup *setup, GError **error)
{
    g_autoptr(GKeyFile) file = g_key_file_new();
    return load(name, file, setup, error);
}

static void add_to_list(GKeyFile *file, const char *key, const char *value)
{
    gsize length = 0;
    g_auto(GStrv) values = g_key_file_get_string_list(file, GROUP, key, &length, NULL);
    values = g_renew(char *, values, length + 2);
    values[length] = g_strdup(value);
    values[length + 1] = NULL;
    g_key_file_set_string_list(file, GROUP, key, (const char *const *)values, length + 1);
}

gboolean wl_preset_save(const char *name, const WlSetup *setup, const WlReport *report,
                        GError **error)
{
    g_autoptr(GKeyFile) file = g_key_file_new();
    g_key_file_set_integer(file, GROUP, "version", VERSION);
    for (guint i = 0; i < setup->assignments->len; i++) {
        const WlAssignment *given = &g_array_index(setup->assignments, WlAssignment, i);
        const char *key = given->setting->key;
        if (!belongs_in_preset(given->setting))
            continue;
        if (!g_utf8_validate(given->value, -1, NULL))
            return wl_fail_run(error, _("a preset holds UTF-8 only, which --%s is not"), key);
        if (given->setting->type == WL_SETTING_LIST)
            add_to_list(file, g_str_equal(key, "preset-event") ? "event" : key, given->value);
        else
            g_key_file_set_string(file, GROUP, key, given->value);
    }

    g_autofree char *folder = user_folder(), *path = path_of(name);
    if (!is_path(name) && g_mkdir_with_parents(folder, 0700) != 0)
        return wl_fail_errno(error, _("cannot create %s"), folder);
    g_autofree char *data = g_key_file_to_data(file, NULL, NULL);
    g_autofree char *text = replace(data, " (?=;|$)", "\\s"); /* or loading would drop it */
    gsize size = strlen(text);
    g_auto(WlOutput) output = WL_OUTPUT_INIT;
    if (!wl_output_open_text(&output, setup, path, "[" GROUP "]", error))
        return FALSE;
    if (write(output.fd, text, size) != (ssize_t)size)
        return wl_fail_errno(error, _("cannot write %s"), path);
    return wl_output_commit(&output, report, error);
}

static void list_events(WlJson *object, const GPtrArray *events)
{
    for (guint i = 0; i < events->len; i++) {
        g_autofree char *event = g_strndup(events->pdata[i], strcspn(events->pdata[i], "="));
        wl_json_text(object, NULL, event);
    }
}

/* All but the events, and the stacks that come with them. */
static void list_settings(WlJson *object, const WlSetup *setup)
{
    wl_json_begin_array(object, "settings");
    for (guint i = 0; i < setup->assignments->len; i++) {
        const WlAssignment *given = &g_array_index(setup->assignments, WlAssignment, i);
        g_autofree char *text = g_strconcat(given->setting->key, "=", given->value, NULL);
        if (!g_str_has_suffix(given->setting->key, "-event") &&
            !g_str_equal(given->setting->key, "blocking-stacks"))
            wl_json_text(object, NULL, text);
    }
    wl_json_end(object);
}

void wl_presets_list(const WlReport *report)
{
    g_auto(GStrv) names = all_names();
    for (GStrv name = names; *name; name++) {
        g_autoptr(GKeyFile) file = g_key_file_new();
        g_autoptr(WlSetup) setup = wl_setup_new();
        g_autoptr(GError) error = NULL;
        if (!load(*name, file, setup, &error)) {
            wl_report_warning(report, "%s", error->message);
            continue;
        }
        g_autofree char *description = g_key_file_get_string(file, GROUP, "description", NULL);
        if (!report->json) {
            wl_report_line(report, "%-12s %s", *name, description ? description : "");
            continue;
        }
        WlJson *object = wl_report_begin("preset");
        wl_json_text(object, "name", *name);
        wl_json_text(object, "description", description);
        wl_json_text(object, "tracer", setup->tracer);
        wl_json_begin_array(object, "events");
        list_events(object, setup->preset_events);
        list_events(object, setup->optional_events);
        list_events(object, setup->filtered_events);
        wl_json_end(object);
        list_settings(object, setup);
        wl_report_data(report, object);
    }
}
