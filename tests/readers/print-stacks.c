/* print-stacks FILE [FIELD]: a line for each event with a stack, or with that function field. */
#include <stdio.h>

#include "events/decoder.h"
#include "events/stack.h"
#include "readers/load.h"

static void print_frames(const WlEvent *event, const GArray *frames)
{
    printf("%s", event->type->name);
    for (guint i = 0; i < frames->len; i++) {
        const WlStackFrame *frame = &g_array_index(frames, WlStackFrame, i);
        printf("\t%s|%s", frame->name, frame->module);
    }
    putchar('\n');
}

int main(int argc, char **argv)
{
    g_autoptr(GError) error = NULL;
    g_autoptr(WlTrace) trace = argc > 1 ? wl_trace_load(argv[1], NULL, &error) : NULL;
    if (!trace) {
        fprintf(stderr, "%s\n", error ? error->message : "Usage: print-stacks FILE [FIELD]");
        return 1;
    }
    g_autoptr(WlDecoder) decoder = wl_decoder_new(trace);
    g_autoptr(WlStackReader) stacks = wl_stack_reader_new(trace);
    g_autoptr(WlCursor) cursor = wl_cursor_new_in(trace, NULL, 0);
    for (WlEventRef ref; wl_cursor_next(cursor, &ref);) {
        WlEvent event;
        if (!wl_decoder_read(decoder, ref, &event))
            return 1;
        if (argc > 2) {
            const WlField *field = wl_event_type_find_field(event.type, argv[2]);
            const char *name = wl_stack_reader_function(stacks, &event, field);
            if (name)
                printf("%s\t%s\n", event.type->name, name);
        } else if (wl_event_type_has_stack(event.type)) {
            print_frames(&event, wl_stack_reader_frames(stacks, &event));
        }
    }
    return 0;
}
