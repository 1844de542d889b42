/* Phrases and sentences under way. Every text that these return lasts as long as the WlWords. */
#pragma once

#include <glib/gi18n-lib.h>

#include "base/namer.h"
#include "explain/code.h"

typedef struct {
    const WlTrace *trace;
    WlNamer *namer; /* May be NULL. */
    GString *text;  /* The sentences so far. */
    GPtrArray *phrases;
    gboolean is_brief;  /* For a slide: no addresses, and none of the kernel's functions. */
    gboolean omits_ids; /* It speaks of all tasks of a name. */
} WlWords;

WlWords wl_words(const WlTrace *trace, WlNamer *namer);
void wl_words_clear(WlWords *words);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(WlWords, wl_words_clear)

/* Adds a sentence. */
void wl_say(WlWords *words, const char *format, ...) G_GNUC_PRINTF(2, 3);
/* The sentences so far, or NULL if there are none; the next starts afresh. */
char *wl_words_take(WlWords *words);

const char *wl_phrase(WlWords *words, const char *format, ...) G_GNUC_PRINTF(2, 3);
/* "36.9 ms" */
const char *wl_phrase_time(WlWords *words, WlTime duration);
/* Its name alone. */
const char *wl_phrase_name(WlWords *words, guint32 task);
/* Its name, with its thread id if other tasks have that name too. */
const char *wl_phrase_task(WlWords *words, guint32 task);
/* "audio-engine (RT 50)" */
const char *wl_phrase_ranked(WlWords *words, guint32 task, int priority);
/* "a timer", "the interrupt virtio0 (IRQ 25)" */
const char *wl_phrase_interrupt(WlWords *words, guint32 interrupt);
/* "CPU 1", or "several CPUs" if the part was spread over them. */
const char *wl_phrase_cpus(WlWords *words, const WlPart *part);
/* Who ended a part spent asleep or blocked; else NULL. */
const char *wl_phrase_waker(WlWords *words, const WlPart *part);
/* The interrupt of a part spent in one. */
const char *wl_phrase_part_interrupt(WlWords *words, const WlPart *part);
/* The time of the reason's parts: "36.9 ms", or "36.9 ms in all" if there are several. */
const char *wl_phrase_reason_time(WlWords *words, const WlExplanation *found);
/* "read_params (synth.c:18)" */
const char *wl_phrase_frame(WlWords *words, const WlStackFrame *frame);
/* Likewise, for the site of that stack; or NULL. */
const char *wl_phrase_site(WlWords *words, const WlExplanation *found, WlStackRole role);
const char *wl_phrase_cgroup(WlWords *words, const char *cgroup);
const char *wl_phrase_size(WlWords *words, guint64 bytes);

/*
 * Says `sentence`, whose %s becomes the options that record the "system:name" events that follow,
 * up to a NULL. Leaves out those that the trace has or its machine lacks, and perhaps all.
 */
void wl_say_what_to_record(WlWords *words, const char *sentence, ...) G_GNUC_NULL_TERMINATED;
/* Whether a stack was taken wherever a task blocked. */
gboolean wl_has_blocking_stacks(const WlTrace *trace);
