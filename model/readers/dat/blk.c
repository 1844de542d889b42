#include "readers/dat/blk.h"

#include "events/decoder.h"

#define MOST_VOTES 64

/* Offsets, from linux/blktrace_api.h. `pdu_len` bytes of payload follow the structure. */
typedef struct {
    guint size, action, action_size, pid, device, error, pdu_len;
} Layout;

static const Layout layouts[] = {{48, 28, 4, 32, 36, 44, 46}, {64, 32, 8, 28, 40, 48, 50}};

static char *format_of(const Layout *layout, guint id)
{
    return g_strdup_printf(
        "name: blktrace\nID: %u\nformat:\n"
        "\tfield:unsigned short common_type;\toffset:0;\tsize:2;\tsigned:0;\n"
        "\tfield:unsigned char common_flags;\toffset:2;\tsize:1;\tsigned:0;\n"
        "\tfield:unsigned char common_preempt_count;\toffset:3;\tsize:1;\tsigned:0;\n"
        "\tfield:int common_pid;\toffset:4;\tsize:4;\tsigned:1;\n\n"
        "\tfield:u64 sector;\toffset:16;\tsize:8;\tsigned:0;\n"
        "\tfield:u32 bytes;\toffset:24;\tsize:4;\tsigned:0;\n"
        "\tfield:u%u action;\toffset:%u;\tsize:%u;\tsigned:0;\n"
        "\tfield:u32 pid;\toffset:%u;\tsize:4;\tsigned:0;\n"
        "\tfield:u32 device;\toffset:%u;\tsize:4;\tsigned:0;\n"
        "\tfield:s16 error;\toffset:%u;\tsize:2;\tsigned:1;\n\n"
        "print fmt: \"%%u,%%u action=0x%%llx sector=%%llu bytes=%%u error=%%hd\", REC->device >> "
        "20, "
        "REC->device & 0xfffff, REC->action, REC->sector, REC->bytes, REC->error\n",
        id, 8 * layout->action_size, layout->action, layout->action_size, layout->pid,
        layout->device, layout->error);
}

/* The id in the records of ftrace's own event of this name, or 0. */
static guint id_of(const WlFtrace *ftrace, const char *name)
{
    for (guint id = 1; id <= G_MAXUINT8; id++)
        if (ftrace->types[id] && g_str_equal(ftrace->types[id]->name, name))
            return id;
    return 0;
}

/* The ids have moved, but the tracer's has always followed that of user_stack. */
void wl_blk_add_format(WlFtrace *ftrace, WlBuilder *builder)
{
    guint before = id_of(ftrace, "user_stack");
    if (before && !ftrace->types[before + 1] && !id_of(ftrace, "blktrace"))
        wl_ftrace_set_format(ftrace, builder, format_of(&layouts[0], before + 1));
}

/* The ring buffer pads a record to 4 or 8 bytes. */
static gboolean fits(const Layout *layout, const WlEvent *event)
{
    gboolean swap = event->type->swap;
    return event->size >= layout->size &&
           event->size - layout->size - wl_load16(event->record + layout->pdu_len, swap) < 8 &&
           (int)wl_load32(event->record + layout->pid, swap) == event->pid;
}

/* NULL if the records fit neither. */
static const Layout *elect_layout(const WlTrace *trace, const WlEventType *type)
{
    g_autoptr(WlDecoder) decoder = wl_decoder_new(trace);
    guint votes[G_N_ELEMENTS(layouts)] = {0}, count = 0;
    for (guint id = 0; id < trace->streams->len; id++) {
        WlEventRef ref = {wl_trace_stream(trace, id), 0};
        for (WlEvent event; ref.index < ref.stream->length && count < MOST_VOTES; ref.index++) {
            if (ref.stream->types[ref.index] != type->id || !wl_decoder_read(decoder, ref, &event))
                continue;
            count++;
            for (gsize i = 0; i < G_N_ELEMENTS(layouts); i++)
                votes[i] += fits(&layouts[i], &event);
        }
    }
    return votes[0] == votes[1] ? NULL : &layouts[votes[1] > votes[0]];
}

void wl_blk_settle_format(WlFtrace *ftrace, WlBuilder *builder)
{
    guint id = id_of(ftrace, "blktrace");
    if (!id || !wl_builder_has_events_of(builder, ftrace->types[id]->id))
        return;
    const Layout *layout = elect_layout(builder->trace, ftrace->types[id]);
    const WlField *action = wl_event_type_find_field(ftrace->types[id], "action");
    if (layout && (!action || action->offset != layout->action))
        wl_ftrace_set_format(ftrace, builder, format_of(layout, id));
}
