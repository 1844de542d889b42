/* What the user asked for. One table of settings serves the command line, preset files, the
 * request to the server and the command line of a remote recorder. */
#pragma once

#include "common/text.h"

#include <sched.h>

typedef enum {
    WL_SETTING_FLAG,     /* gboolean */
    WL_SETTING_TEXT,     /* char * */
    WL_SETTING_LIST,     /* GPtrArray of char *; repeats */
    WL_SETTING_NUMBER,   /* gint64, positive */
    WL_SETTING_SECONDS,  /* gint64 ns; the unit is optional */
    WL_SETTING_DURATION, /* gint64 ns; the unit is required */
} WlSettingType;

typedef enum {
    WL_GROUP_WHAT,  /* what to trace: kept in presets, and taken by both commands */
    WL_GROUP_WHEN,  /* when to stop: kept in presets */
    WL_GROUP_RUN,   /* how this one recording runs */
    WL_GROUP_CHECK, /* what `check` reports */
    WL_GROUP_BOTH,  /* how either command runs */
} WlSettingGroup;

typedef struct {
    const char *key;
    char letter;
    WlSettingGroup group;
    WlSettingType type;
    gsize offset;
    const char *argument;
    const char *help; /* NULL hides it */
    gboolean local;   /* acted on by the first client, and passed to no one */
} WlSetting;

typedef struct {
    const WlSetting *setting;
    char *value;
} WlAssignment;

typedef struct {
    GArray *assignments; /* WlAssignment: all that was set, in order */

    GPtrArray *presets, *events, *preset_events, *optional_events, *excluded;
    GPtrArray *filtered_events;    /* "EVENT=FILTER": optional, and whole if chosen otherwise too */
    GPtrArray *filters, *triggers; /* "EVENT=TEXT" */
    GPtrArray *stack_events, *options, *globals;
    GPtrArray *functions, *notrace, *graph_functions, *block_devices;
    GPtrArray *kprobes, *kretprobes, *uprobes, *uretprobes, *usdts;
    GPtrArray *pids, *counters, *tasks;
    char *tracer, *clock, *cpu_mask, *cpu_list, *bpftrace_file, *bpftrace_program;
    gint64 buffer_kb, graph_depth, counter_interval_ns, sample_rate;
    gboolean all_stacks, blocking_stacks, user_stacks, only_command, children, tgids, top_level;

    gint64 duration_ns, stop_over_ns, n_catches, attach;
    char *stop_marker, *kind, *span, *on_catch;
    gboolean flight;

    char *output, *save_preset, *user, *ssh_host, *ssh_command, *remote_recorder, *instance;
    gboolean no_clobber, force, print, extract, consume, marker_fd, json, pkexec, watch_stdin,
        supervised;
    gboolean translate;

    gboolean list_events, list_fields, list_functions, list_presets, list_tracers, overhead;
    char *search;
} WlSetup;

/* What --stop-over measures. */
typedef enum {
    WL_KIND_WAKEUP,
    WL_KIND_RUNQUEUE,
    WL_KIND_PREEMPT,
    WL_KIND_TIMER,
    WL_KIND_CYCLE,
    WL_KIND_SPAN,
    WL_KIND_UNKNOWN,
} WlKind;

extern const WlSetting wl_settings[]; /* ends with a NULL key */

WlSetup *wl_setup_new(void);
void wl_setup_free(WlSetup *setup);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(WlSetup, wl_setup_free)

const WlSetting *wl_setting_find(const char *key);

/* A flag's value is "true" or "false". */
gboolean wl_setup_set(WlSetup *setup, const char *key, const char *value, GError **error);

/* Refuses settings that contradict each other or do nothing. */
gboolean wl_setup_validate(const WlSetup *setup, GError **error);

/* The CPUs to trace. Returns FALSE, with every CPU set, if the user chose none. */
gboolean wl_setup_get_cpus(const WlSetup *setup, cpu_set_t *cpus);

WlKind wl_setup_get_kind(const WlSetup *setup);
gboolean wl_setup_is_flight(const WlSetup *setup);
gboolean wl_setup_trace_takes_stdout(const WlSetup *setup);
/* Where JSON lines and listings go. */
int wl_setup_report_fd(const WlSetup *setup);
