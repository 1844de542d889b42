/* What the parts of the text reader share while they work through a file. */
#pragma once

#include "readers/perf/switches.h"
#include "readers/text/catalog.h"
#include "readers/text/head.h"
#include "readers/text/lines.h"

typedef enum {
    WL_DIALECT_FTRACE,
    WL_DIALECT_PERF,
    WL_DIALECT_SCRIPT,
    WL_N_DIALECTS,
} WlDialect;

#define WL_RECENT_NAMES 1024

typedef struct WlGraph WlGraph;

/* The lines that could not be read. */
typedef struct {
    guint64 count, too_long;
    guint64 first_number;
    char *first;
    gboolean ends_in_prompt; /* The last line is one, and so needs no ending. */
} WlRejects;

typedef struct {
    WlBuilder *builder;
    WlSpool *spool;
    WlCatalog *catalog;
    WlGraph *graph;
    WlLines lines;
    WlDialect dialect;
    const char *top_buffer;
    WlTime shift;
    GString *key, *text, *buffer;

    /* From the header. */
    char *tracer, *worst_case, *worst_task;
    guint64 promised, overwritten;
    gboolean has_wrapped, from_trace_cmd, is_log, is_graph;

    /* Of the event last added. Later lines may continue it while `open_type` is set. */
    WlEventType *open_type;
    guint64 open_line;
    WlQueue *last_queue;
    WlTime last_time;
    gboolean keeps_buffer; /* A note took the next event's "INSTANCE: ". */

    guint64 n_events, n_without_cpu, n_without_time, n_console_drops;
    guint64 n_too_deep;
    WlRejects rejects;
    WlRange extent;
    WlPerfSwitches switches;
    struct {
        int pid;
        guint hash;
    } recent_names[WL_RECENT_NAMES];
} WlTextReading;

/* summary.c. The second adds to what a trace.dat around the text has said of itself. */
void wl_text_warn(const WlTextReading *reading);
void wl_text_describe(const WlTextReading *reading, WlTrace *trace);

/* events.c: NULL past a limit. */
WlQueue *wl_text_queue(WlTextReading *reading, const WlLineHead *head);
/* events.c: `event` needs only its type and record. */
void wl_text_add_record(WlTextReading *reading, WlQueue *queue, const WlLineHead *head,
                        WlEvent *event, const char *text, gsize length);

/* All of these return whether they could read the line. */

/* events.c: an event named `key`, whose fields start `skip` bytes into `text`. */
gboolean wl_text_add_event(WlTextReading *reading, const WlLineHead *head, const char *key,
                           const char *text, gsize skip);
/* events.c: the body of a line, which need not name its event. */
gboolean wl_text_read_ftrace_body(WlTextReading *reading, const WlLineHead *head);
gboolean wl_text_read_graph_comment(WlTextReading *reading, const WlLineHead *head);
/* perf-script.c */
gboolean wl_text_read_perf_body(WlTextReading *reading, const WlLineHead *head);
/* frames.c: a line that goes on with the open event. */
gboolean wl_text_read_continuation(WlTextReading *reading, const char *line);
gboolean wl_text_read_perf_frame(WlTextReading *reading, const char *line);
/* notes.c: headers, and lines that tell of lost events. */
gboolean wl_text_read_note(WlTextReading *reading, const char *line);

/* graph.c: the function_graph tracer. */
WlGraph *wl_graph_new(void);
void wl_graph_free(WlGraph *graph);
/* Reads only a call or a return. */
gboolean wl_graph_read_call(WlTextReading *reading, const char *text);
gboolean wl_graph_read_line(WlTextReading *reading, const char *text);
/* What trace-cmd prints after the event's name: a duration and a call. */
gboolean wl_graph_read_body(WlTextReading *reading, const WlLineHead *head, const char *body);
