/* The columns that begin an event's line: who, where and when. */
#pragma once

#include "store/event.h"

#define WL_NO_CPU_COLUMN G_MAXUINT64

typedef struct {
    const char *buffer, *name; /* Point into the line. */
    gsize buffer_length, name_length;
    int pid;
    int process; /* Its thread group; 0 without that column. */
    guint64 cpu;
    WlTime time; /* WL_NO_TIME without that column. */
    gboolean counts_ticks;
    guint16 flags;
    guint8 preempt_count;
    const char *body;
} WlLineHead;

void wl_head_init(WlLineHead *head);
/* The kernel's plain, latency and verbose layouts, and those of `trace-cmd report`. */
gboolean wl_head_parse_ftrace(const char *line, WlLineHead *head);
gboolean wl_head_parse_perf(const char *line, WlLineHead *head);
gboolean wl_head_parse_script(const char *line, WlLineHead *head);
/* "dNh2." */
gboolean wl_head_take_flags(const char **at, WlLineHead *head);
