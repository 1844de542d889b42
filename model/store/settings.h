/*
 * What Wakeline's recorder knew beyond the events: how it recorded, and how the machine was set up.
 * docs/recording.md lists every key. Each reading function takes NULL, which is what a trace from
 * any other source has, and then answers "not known".
 *
 * The recorder links this file too, so it needs nothing of the model but base/.
 */
#pragma once

#include "base/units.h"

typedef struct WlSettings WlSettings;

/* What a value is about, and how such a thing is named. */
typedef enum {
    WL_ABOUT_RECORDING, /* There is one, named "". */
    WL_ABOUT_MACHINE,   /* Likewise. */
    WL_ABOUT_EVENT,     /* "sched/sched_switch": each that was enabled, whether or not it came. */
    WL_ABOUT_CPU,       /* Its number. */
    WL_ABOUT_IRQ,       /* Its number. */
    WL_ABOUT_CGROUP,    /* "/app/web" */
    WL_ABOUT_TASK,      /* Its thread id. Of an id that was used twice, the last holder. */
    WL_N_ABOUTS,
} WlAbout;

/* Printable text, or NULL. */
const char *wl_settings_get(const WlSettings *settings, WlAbout about, const char *name,
                            const char *key);
/* The same, for what is named by a number. */
const char *wl_settings_get_of(const WlSettings *settings, WlAbout about, int number,
                               const char *key);
/* A value from one of those two as a number; `unknown` if it is NULL or no number. */
gint64 wl_settings_number(const char *value, gint64 unknown);
/* Whether a value that lists CPUs, such as an affinity, is known and lacks this one. */
gboolean wl_settings_excludes_cpu(const char *cpu_list, guint cpu);

/* Whether the CPU is known not to be recorded: it was not chosen, or was offline throughout. */
gboolean wl_settings_left_out_cpu(const WlSettings *settings, guint cpu);

typedef enum {
    WL_FOLLOWS_ALL,      /* Also where that is not known. */
    WL_FOLLOWS_TASKS,    /* Only those of wl_settings_is_followed(), */
    WL_FOLLOWS_CHILDREN, /* and also the threads and processes that they start. */
} WlFollows;

WlFollows wl_settings_follows(const WlSettings *settings);
gboolean wl_settings_is_followed(const WlSettings *settings, int pid);
gboolean wl_settings_is_recorder(const WlSettings *settings, int pid);

/* An event is named with its system, as "sched/sched_switch", or without. */
gboolean wl_settings_was_enabled(const WlSettings *settings, const char *event);
/* NULL if it had none. */
const char *wl_settings_event_filter(const WlSettings *settings, const char *event);

/* The wait that tripped --stop-over, or the marker that tripped --stop-marker. */
typedef struct {
    int pid;
    WlTime time;     /* Of the marker, or the start of the wait. */
    WlTime duration; /* 0 for a marker. */
} WlTrigger;

gboolean wl_settings_trigger(const WlSettings *settings, WlTrigger *trigger);
/* Whether --catch saved the trace for that, and recorded on. */
gboolean wl_settings_is_catch(const WlSettings *settings);

/* For listing it all, in the order in which it was set. `pairs` is key, value, key, ..., NULL. */
guint wl_settings_count(const WlSettings *settings, WlAbout about);
const char *wl_settings_nth(const WlSettings *settings, WlAbout about, guint index,
                            const char *const **pairs);

WlSettings *wl_settings_new(void);
void wl_settings_free(WlSettings *settings);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(WlSettings, wl_settings_free)

/* An empty or NULL value sets nothing, and only notes that the thing exists. */
void wl_settings_set(WlSettings *settings, WlAbout about, const char *name, const char *key,
                     const char *value);
void wl_settings_set_number(WlSettings *settings, WlAbout about, const char *name, const char *key,
                            gint64 value);

/* As a file holds them. Parsing gives NULL for text that is damaged, or of a later version. */
char *wl_settings_to_text(const WlSettings *settings);
WlSettings *wl_settings_parse(const char *text);

/* Adds to `excerpt` what it may carry: of the tasks only those whose thread ids are keys of `pids`,
 * of the cgroups only theirs, the trigger only if it lies in `range`, and no filter's text. */
void wl_settings_add_excerpt(WlSettings *excerpt, const WlSettings *settings, GHashTable *pids,
                             WlRange range);
/* The same, as new settings. */
WlSettings *wl_settings_excerpt(const WlSettings *settings, GHashTable *pids, WlRange range);
