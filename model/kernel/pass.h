/* The events of some types in time order. The others are skipped without touching the file. */
#pragma once

#include "events/decoder.h"

#define WL_INTERRUPT_FLAGS (WL_FLAG_HARDIRQ | WL_FLAG_SOFTIRQ | WL_FLAG_NMI)

typedef struct WlPass WlPass;
typedef struct WlStackReader WlStackReader;

/* Says what the pass's user takes the type for; 0 to skip it. */
typedef guint8 (*WlRoleFunc)(const WlEventType *type);

/* A role for each type id. Types without events get 0. */
guint8 *wl_roles_new(const WlTrace *trace, WlRoleFunc role_of);
guint64 wl_count_events(const WlTrace *trace, WlRoleFunc role_of);
/* About how long a pass takes that reads so many events. */
WlTime wl_pass_cost(const WlTrace *trace, guint64 n_events);
/* Whether that would hold up a window noticeably. */
gboolean wl_is_costly(const WlTrace *trace, guint64 n_events);

/* With a `task`, only the events of its thread id. */
WlPass *wl_pass_new(const WlTrace *trace, WlRoleFunc role_of, const WlTask *task, WlRange range);
/* Of the thread ids, one share in so many. Zeroed, it is all. */
typedef struct {
    guint index, count;
} WlThreadShare;

WlPass *wl_pass_new_share(const WlTrace *trace, WlRoleFunc role_of, const WlTask *task,
                          WlRange range, WlThreadShare share);
/* One that finds no event, to read those that were found in other ways. */
WlPass *wl_pass_new_reader(const WlTrace *trace);
void wl_pass_free(WlPass *pass);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(WlPass, wl_pass_free)

/* Where a pass stands. */
typedef struct {
    WlEventRef ref;
    WlTime time;
    guint8 role;
    const WlTask *task; /* NULL if the event names none. */
} WlSighting;

gboolean wl_pass_next(WlPass *pass, WlSighting *sighting);
/* Decodes the event. If that fails, it has no fields. */
const WlEvent *wl_pass_read(WlPass *pass, WlEventRef ref);
/* The one last read. */
const WlEvent *wl_pass_event(WlPass *pass);

/* Fields of the event last read. `name` must be a literal, since its address is the cache's key. */
const WlField *wl_pass_field(WlPass *pass, const char *name);
gboolean wl_pass_number(WlPass *pass, const char *name, gint64 *value);
/* WL_NO_NAME if there is no such field. */
WlName wl_pass_function(WlPass *pass, const char *name);
/* For a text that lasts as long as the pass. */
WlName wl_pass_name(WlPass *pass, const char *text);

/*
 * Remembers what the caller made of these WlStackFrames of the pass's stack reader, since few
 * stacks come again and again. NULL the first time; what is put there is freed with g_free().
 */
gpointer *wl_pass_note_on_stack(WlPass *pass, GArray *frames);

WlDecoder *wl_pass_decoder(WlPass *pass);
WlStackReader *wl_pass_stack_reader(WlPass *pass);

static inline const WlEventType *wl_type_of_event(const WlTrace *trace, WlEventRef ref)
{
    return wl_trace_type(trace, ref.stream->types[ref.index]);
}
