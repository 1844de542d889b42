/*
 * The names of code in events, whatever the format: stack frames, and fields that hold a function.
 *
 * ftrace records a stack as an event of its own, kernel_stack or user_stack, after the event that
 * it belongs to on the same stream. perf attaches one to the event itself. A profiling sample has
 * the system "perf", a field `period`, and at least one frame. Our recorder's user stacks are
 * events with a field `frames`; docs/formats.md describes it.
 */
#pragma once

#include "trace.h"

/* A sample of `perf record --off-cpu`. Its period is the nanoseconds spent off the CPU there. */
#define WL_PERF_OFF_CPU_EVENT "offcpu-time"

/* Stands in a kernel stack for code that ftrace generated, and is no frame. */
#define WL_TRAMPOLINE_MARKER 0x7fffffff

/* Texts are printable, and last as long as the WlStackReader. Equal texts are equal pointers. */
typedef struct {
    const char *name;   /* "vfs_read"; without a symbol, "libc.so.6+0x2724a" or "0xffff8100". */
    const char *module; /* "ext4", "libc.so.6"; empty in the kernel proper or when unknown. */
    const char *path;   /* Of the module, if it is a program or a library; else NULL. */
    const char *file;   /* Of the source, or NULL. */
    int line;
    gboolean is_user;
} WlStackFrame;

/* One for each thread. */
typedef struct WlStackReader WlStackReader;

WlStackReader *wl_stack_reader_new(const WlTrace *trace);
void wl_stack_reader_free(WlStackReader *reader);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(WlStackReader, wl_stack_reader_free)

gboolean wl_event_type_has_stack(const WlEventType *type);
/* The event's WlStackFrames, innermost first; perhaps none. The array is valid until the next call.
 */
const GArray *wl_stack_reader_frames(WlStackReader *reader, const WlEvent *event);
/*
 * The name, as in a WlStackFrame, of the function in a field such as func, ip or parent_ip, which
 * may hold an address or text. NULL if the event lacks it.
 */
const char *wl_stack_reader_function(WlStackReader *reader, const WlEvent *event,
                                     const WlField *field);
