/*
 * The process that takes user stacks. It opens perf's events as root, gives up its rights, and only
 * then reads programs. Copies of stack memory never leave it: it hands back names.
 *
 *     server                       unwinder
 *     the command's pid, or 0  ->
 *                              <-  an error, or an empty text
 *     a WlStackRequest         ->
 *                              <-  a WlStackMessage for each stack, then one of WL_STACKS_LOST
 *     and so on
 */
#pragma once

#include "common/setup.h"

#include <time.h>

#define WL_MOST_FRAME_TEXT 4000
/* The server's thread that asks while the recording goes on. Its own stacks are not taken. */
#define WL_SAVER_THREAD "wakeline-saver"

typedef struct {
    WlTime stop_ns; /* If not 0: take no stacks after this time. That gets no answer. */
    WlRange range;  /* Else: send these, and drop the earlier ones. */
} WlStackRequest;

typedef enum {
    WL_STACK_AT_SWITCH,
    WL_STACK_AT_WAKING,
    WL_STACK_SAMPLED,
    WL_STACKS_LOST, /* `time_ns` is their number, since the last answer. */
} WlStackKind;

/* It is sent up to the end of its text. */
typedef struct {
    guint64 time_ns;
    gint32 tid;
    guint16 cpu, kind;
    char frames[WL_MOST_FRAME_TEXT]; /* docs/formats.md describes them. */
} WlStackMessage;

typedef struct {
    const WlSetup *setup;
    const char *tracefs;
    guint n_cpus;
    clockid_t clock;
    uid_t uid; /* Of whoever asked for the recording. */
    gid_t gid;
} WlUnwinderJob;

void wl_unwinder_run(const WlUnwinderJob *job, int server);
