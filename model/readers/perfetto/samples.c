#include "readers/perfetto/samples.h"

#include <glib/gi18n-lib.h>

#include "base/text.h"

#define MOST_FRAMES 1024
#define MOST_PATH_PARTS 64
#define MOST_INLINED 32
#define DEFAULTS_OF_PERF 12
#define DEFAULTS_OF_OTHERS 100

struct WlSamples {
    WlSlices *slices;
    GHashTable *chains;  /* GString, each once. */
    GHashTable *symbols; /* From the line of a nameless frame to those that replace it. */
    guint64 n_lost;
};

static void free_string(gpointer string)
{
    g_string_free(string, TRUE);
}

WlSamples *wl_samples_new(WlSlices *slices)
{
    WlSamples *self = g_new0(WlSamples, 1);
    self->slices = slices;
    self->chains = g_hash_table_new_full((GHashFunc)g_string_hash, (GEqualFunc)g_string_equal,
                                         free_string, NULL);
    self->symbols = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, g_free);
    return self;
}

void wl_samples_free(WlSamples *self)
{
    g_hash_table_unref(self->chains);
    g_hash_table_unref(self->symbols);
    g_free(self);
}

static GArray *list_numbers(WlProtoField message, guint32 number, guint most)
{
    GArray *numbers = g_array_new(FALSE, FALSE, sizeof(guint64));
    WlProto rest = wl_proto_open(&message);
    for (WlProtoField field; numbers->len < most && wl_proto_next(&rest, &field);)
        if (field.number == number)
            wl_proto_append_numbers(&field, numbers, most);
    return numbers;
}

static void append_name(GString *out, WlProtoField text)
{
    wl_append_printable(out, wl_proto_text(&text), MIN(text.size, WL_MAX_SLICE_NAME),
                        WL_TEXT_ONE_LINE);
}

/* Empty for the kernel. */
static const char *path_of_mapping(WlSamples *self, const WlSequence *sequence, guint64 id)
{
    enum {
        PATH_PARTS = 7
    };
    WlInterned *mapping = wl_sequence_find(sequence, WL_INTERNED_MAPPING, id);
    if (mapping && !mapping->made) {
        g_autoptr(GArray) parts = list_numbers(mapping->message, PATH_PARTS, MOST_PATH_PARTS);
        g_autoptr(GString) path = g_string_new(NULL);
        for (guint i = 0; i < parts->len; i++)
            append_name(g_string_append_c(path, '/'),
                        wl_sequence_text(sequence, WL_INTERNED_PATH_PART,
                                         g_array_index(parts, guint64, i)));
        gsize skipped = g_str_has_prefix(path->str, "//") || g_str_has_prefix(path->str, "/[");
        gboolean is_kernel = path->len == 0 || g_str_equal(path->str, "/kernel") ||
                             g_str_has_prefix(path->str, "/[kernel");
        mapping->made =
            is_kernel ? "" : wl_slices_name(self->slices, path->str + skipped, path->len - skipped);
    }
    return mapping ? mapping->made : "";
}

static void append_frame(GString *chain, WlProtoField name, const char *path, guint64 address)
{
    /* Where unwinding failed, Perfetto adds a frame that says why. */
    if (name.size > 6 && memcmp(wl_proto_text(&name), "ERROR ", 6) == 0)
        return;
    const char *slash = strrchr(path, '/');
    if (name.size > 0)
        append_name(chain, name);
    else
        g_string_append_printf(chain, "%s%s0x%" G_GINT64_MODIFIER "x", slash ? slash + 1 : path,
                               *path ? "+" : "", address);
    g_string_append_printf(chain, "\t%s\n", path);
}

/* Takes `chain`. */
static const GString *keep_chain(WlSamples *self, GString *chain)
{
    const GString *same = g_hash_table_lookup(self->chains, chain);
    if (same)
        g_string_free(chain, TRUE);
    else
        g_hash_table_add(self->chains, chain);
    return same ? same : chain;
}

/* Perfetto lists the outermost frame first. */
static const GString *interned_chain(WlSamples *self, const WlSequence *sequence, guint64 id)
{
    enum {
        FRAME_IDS = 2,
        FUNCTION = 2,
        MAPPING,
        ADDRESS,
        N_FIELDS
    };
    WlInterned *stack = wl_sequence_find(sequence, WL_INTERNED_CALLSTACK, id);
    if (stack && !stack->made) {
        g_autoptr(GArray) frames = list_numbers(stack->message, FRAME_IDS, G_MAXUINT16);
        GString *chain = g_string_new(NULL);
        for (guint i = frames->len; i > 0 && frames->len - i < MOST_FRAMES; i--) {
            WlProtoField fields[N_FIELDS],
                frame = wl_sequence_message(sequence, WL_INTERNED_FRAME,
                                            g_array_index(frames, guint64, i - 1));
            WL_PROTO_GATHER(&frame, fields);
            append_frame(chain,
                         fields[FUNCTION].number ? wl_sequence_text(sequence, WL_INTERNED_FUNCTION,
                                                                    fields[FUNCTION].value)
                                                 : fields[FUNCTION],
                         path_of_mapping(self, sequence, fields[MAPPING].value),
                         fields[ADDRESS].value);
        }
        stack->made = keep_chain(self, chain);
    }
    return stack ? stack->made : NULL;
}

/* Its frames are a program's, with a source file in place of a module. */
static const GString *inline_chain(WlSamples *self, const WlProtoField *stack)
{
    GString *chain = g_string_new(NULL);
    g_autoptr(GString) line = g_string_new(NULL);
    g_autoptr(GString) path = g_string_new(NULL);
    WlProto rest = wl_proto_open(stack);
    WlProtoField frame;
    for (guint count = 0; count < MOST_FRAMES && wl_proto_next(&rest, &frame); count++) {
        append_name(g_string_truncate(path, 0), wl_proto_find(frame, 2));
        g_string_prepend(path, strchr(path->str, '/') ? "" : "./");
        append_frame(g_string_truncate(line, 0), wl_proto_find(frame, 1), path->str, 0);
        g_string_prepend(chain, line->str);
    }
    return keep_chain(self, chain);
}

static WlPacketResult add_sample(WlSamples *self, WlSlice *slice, const WlProtoField *cpu,
                                 guint64 process, guint64 thread)
{
    if (!slice->chain)
        return WL_PACKET_INCOMPLETE;
    if (cpu->value >= WL_MAX_CPUS)
        return WL_PACKET_DAMAGED;
    slice->cpu_plus_one = cpu->number ? cpu->value + 1 : 0;
    slice->track = wl_slice_thread_track(
        wl_slices_thread(self->slices, (gint64)(process ? process : thread), (gint64)thread));
    wl_slices_add(self->slices, slice);
    return WL_PACKET_READ;
}

static void read_timebase(WlSamples *self, const WlSequence *sequence, WlSlice *slice)
{
    enum {
        PERIOD = 1,
        FREQUENCY,
        TRACEPOINT,
        COUNTER,
        RAW_EVENT,
        NAME = 10,
        N_FIELDS
    };
    static const char *const counters[] = {
        "cpu-clock",        "cpu-clock",        "page-faults",  "task-clock",
        "context-switches", "cpu-migrations",   "minor-faults", "major-faults",
        "alignment-faults", "emulation-faults", "cycles",       "instructions",
        "cache-references", "cache-misses",     "branches",     "branch-misses"};
    WlProtoField fields[N_FIELDS],
        timebase = wl_proto_find(wl_sequence_default(sequence, DEFAULTS_OF_PERF), 1);
    WL_PROTO_GATHER(&timebase, fields);
    const char *name = fields[TRACEPOINT].number ? "stack"
                       : fields[COUNTER].value < G_N_ELEMENTS(counters) && !fields[RAW_EVENT].number
                           ? counters[fields[COUNTER].value]
                           : "sample";
    slice->kind = fields[TRACEPOINT].number ? WL_SLICE_STACK : WL_SLICE_SAMPLE;
    slice->name = wl_slices_name(self->slices, name, strlen(name));
    slice->count = g_str_has_suffix(name, "-clock") && fields[FREQUENCY].value
                       ? (gint64)(WL_SECOND / fields[FREQUENCY].value)
                       : (gint64)CLAMP(fields[PERIOD].value, 1, G_MAXUINT32);
}

WlPacketResult wl_samples_read_perf(WlSamples *self, const WlSequence *sequence,
                                    const WlProtoField *sample, WlClockTime time)
{
    enum {
        CPU = 1,
        PID,
        TID,
        STACK,
        LOST = 17,
        SKIPPED,
        N_FIELDS
    };
    enum {
        NOT_IN_SCOPE = 4
    };
    WlProtoField fields[N_FIELDS];
    if (!WL_PROTO_GATHER(sample, fields))
        return WL_PACKET_DAMAGED;
    if (fields[LOST].number || fields[SKIPPED].number) {
        self->n_lost += MIN(fields[LOST].value, G_MAXUINT32) +
                        (fields[SKIPPED].number && fields[SKIPPED].value != NOT_IN_SCOPE);
        return WL_PACKET_READ;
    }
    if (!fields[STACK].number)
        return WL_PACKET_UNKNOWN;
    WlSlice slice = {.time = time.time,
                     .clock = time.clock,
                     .chain = interned_chain(self, sequence, fields[STACK].value)};
    read_timebase(self, sequence, &slice);
    return add_sample(self, &slice, &fields[CPU], fields[PID].value, fields[TID].value);
}

/* A message that is in the field `number`, or interned under the id in the next. */
static WlProtoField given_or_interned(const WlSequence *sequence, const WlProtoField *fields,
                                      guint number, WlInternedKind kind)
{
    return fields[number].number ? fields[number]
                                 : wl_sequence_message(sequence, kind, fields[number + 1].value);
}

WlPacketResult wl_samples_read_other(WlSamples *self, const WlSequence *sequence,
                                     const WlProtoField *sample, WlClockTime time)
{
    enum {
        TASK = 1,
        EXECUTION = 3,
        STACK = 5,
        STACK_ID,
        TIMEBASE = 9,
        WEIGHT = 11,
        N_FIELDS
    };
    enum {
        PID = 2,
        TID,
        CPU = 2,
        NAME = 2,
        DEFAULT_TIMEBASE = 2
    };
    WlProtoField fields[N_FIELDS];
    if (!WL_PROTO_GATHER(sample, fields))
        return WL_PACKET_DAMAGED;
    WlProtoField task = given_or_interned(sequence, fields, TASK, WL_INTERNED_TASK);
    WlProtoField cpu =
        wl_proto_find(given_or_interned(sequence, fields, EXECUTION, WL_INTERNED_EXECUTION), CPU);
    WlProtoField timebase = given_or_interned(sequence, fields, TIMEBASE, WL_INTERNED_TIMEBASE);
    if (!timebase.number)
        timebase =
            wl_proto_find(wl_sequence_default(sequence, DEFAULTS_OF_OTHERS), DEFAULT_TIMEBASE);
    WlProtoField name = wl_proto_find(timebase, NAME);
    WlSlice slice = {
        .time = time.time,
        .clock = time.clock,
        .kind = WL_SLICE_SAMPLE,
        .name =
            name.size ? wl_slices_name(self->slices, wl_proto_text(&name), name.size) : "sample",
        .count = (gint64)CLAMP(fields[WEIGHT].value, 1, G_MAXUINT32),
        .chain = fields[STACK].number ? inline_chain(self, &fields[STACK])
                                      : interned_chain(self, sequence, fields[STACK_ID].value)};
    return add_sample(self, &slice, &cpu, wl_proto_find(task, PID).value,
                      wl_proto_find(task, TID).value);
}

void wl_samples_take_symbols(WlSamples *self, const WlProtoField *symbols)
{
    enum {
        PATH = 1,
        SYMBOL = 3,
        ADDRESS = 1,
        LINE,
        FUNCTION = 1
    };
    g_autoptr(GString) path = g_string_new(NULL);
    append_name(path, wl_proto_find(*symbols, PATH));
    WlProto rest = wl_proto_open(symbols);
    for (WlProtoField symbol; wl_proto_next(&rest, &symbol);) {
        if (symbol.number != SYMBOL)
            continue;
        guint64 address = wl_proto_find(symbol, ADDRESS).value;
        GString *nameless = g_string_new(NULL), *named = g_string_new(NULL);
        append_frame(nameless, (WlProtoField){0}, path->str, address);
        WlProto lines = wl_proto_open(&symbol);
        WlProtoField line;
        for (guint count = 0; count < MOST_INLINED && wl_proto_next(&lines, &line); count++)
            if (line.number == LINE)
                append_frame(named, wl_proto_find(line, FUNCTION), path->str, address);
        g_string_append(named, named->len ? "" : nameless->str);
        g_hash_table_insert(self->symbols, g_string_free(nameless, FALSE),
                            g_string_free(named, FALSE));
    }
}

static void name_frames(gpointer key, gpointer value, gpointer symbols)
{
    GString *chain = key;
    g_autofree char *old = g_strdup(chain->str);
    g_string_truncate(chain, 0);
    for (const char *at = old, *end; (end = strchr(at, '\n')); at = end + 1) {
        g_autofree char *line = g_strndup(at, end + 1 - at);
        const char *named = g_hash_table_lookup(symbols, line);
        g_string_append(chain, named ? named : line);
    }
}

void wl_samples_finish(WlSamples *self, WlBuilder *builder)
{
    if (g_hash_table_size(self->symbols) > 0)
        g_hash_table_foreach(self->chains, name_frames, self->symbols);
    if (self->n_lost > 0)
        wl_builder_warn(builder, _("The recorder lost or skipped stack samples. Samples: %s."),
                        wl_format_count(self->n_lost).text);
}
