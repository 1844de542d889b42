#include "events/stack-text.h"

#include "kernel/stacks.h"
#include "report/account.h"

/* A stack follows its event, but the events of an interrupt may come between. */
#define FARTHEST_STACK 64

static void append_frames(const WlTrace *trace, const GArray *frames, GString *stack, GString *user)
{
    for (guint i = 0; i < frames->len; i++) {
        const WlStackFrame *frame = &g_array_index(frames, WlStackFrame, i);
        GString *text = frame->is_user ? user : stack;
        g_autofree char *line = wl_tell_frame(trace, frame, NULL);
        g_string_append_printf(text, "%s%s", text->len ? "\n" : "", line);
        if (*frame->module && !frame->file)
            g_string_append_printf(text, " [%s]", frame->module);
    }
}

static guint depth_of(const WlEvent *event)
{
    guint flags = event->flags;
    return flags & WL_FLAG_NMI ? 3 : flags & WL_FLAG_HARDIRQ ? 2 : flags & WL_FLAG_SOFTIRQ ? 1 : 0;
}

static gboolean follows_gap(WlEventRef ref)
{
    for (guint i = 0; i < ref.stream->gaps->len; i++)
        if (g_array_index(ref.stream->gaps, WlGap, i).next == ref.index)
            return TRUE;
    return FALSE;
}

void wl_stack_text_of(const WlTrace *trace, WlDecoder *decoder, WlEventRef ref, GString *stack,
                      GString *user)
{
    WlEvent owner, next;
    if (!wl_decoder_read(decoder, ref, &owner))
        return;
    g_autoptr(WlStackReader) reader = wl_stack_reader_new(trace);
    /* wl_event_frames() does not look past an interrupt, but these two run with interrupts off. */
    if (wl_event_type_has_stack(owner.type) || g_str_equal(owner.type->name, "sched_switch") ||
        g_str_equal(owner.type->name, "sched_waking")) {
        g_autoptr(GArray) frames = wl_event_frames(trace, decoder, reader, ref);
        append_frames(trace, frames, stack, user);
        return;
    }
    for (guint step = 0; step < FARTHEST_STACK && ++ref.index < ref.stream->length; step++) {
        if (follows_gap(ref) || !wl_decoder_read(decoder, ref, &next) || next.pid != owner.pid)
            return;
        if (depth_of(&next) > depth_of(&owner))
            continue;
        if (depth_of(&next) < depth_of(&owner) || !g_str_has_suffix(next.type->name, "_stack"))
            return;
        append_frames(trace, wl_stack_reader_frames(reader, &next), stack, user);
    }
}
