#include "kernel/pass.h"

#include "base/merge.h"
#include "events/stack.h"

/* Roughly, in nanoseconds: to skip an event, to unpack one with its chunk, and to use one. */
#define SKIP_COST 1
#define UNPACK_COST 30
#define USE_COST 300
/* To read one event, a compressed chunk of about this many is unpacked. */
#define EVENTS_PER_CHUNK 500
#define NOTICEABLE (15 * WL_MILLISECOND)
#define CACHED_FIELD_BITS 6
#define N_STACK_NOTES 127

typedef struct {
    guint32 index, end, run, block;
    const WlTask *task; /* Of the last event seen. */
} Position;

typedef struct {
    const WlEventType *type;
    const char *name;
    const WlField *field;
} CachedField;

typedef struct {
    GArray *frames;
    gpointer note;
} StackNote;

struct WlPass {
    const WlTrace *trace;
    const WlTask *task;
    WlThreadShare share;
    guint8 *roles;
    Position *positions;
    WlMerge merge;

    WlDecoder *decoder;
    WlStackReader *reader;
    WlEvent event;
    GHashTable *names; /* By the address of a text. */
    CachedField fields[1 << CACHED_FIELD_BITS];
    StackNote notes[N_STACK_NOTES];
};

guint8 *wl_roles_new(const WlTrace *trace, WlRoleFunc role_of)
{
    guint8 *roles = g_new0(guint8, trace->types->len + 1);
    for (guint id = 0; id < trace->types->len; id++)
        if (wl_trace_type(trace, id)->count > 0)
            roles[id] = role_of(wl_trace_type(trace, id));
    return roles;
}

guint64 wl_count_events(const WlTrace *trace, WlRoleFunc role_of)
{
    guint64 count = 0;
    for (guint id = 0; id < trace->types->len; id++) {
        const WlEventType *type = wl_trace_type(trace, id);
        count += type->count > 0 && role_of(type) ? type->count : 0;
    }
    return count;
}

WlTime wl_pass_cost(const WlTrace *trace, guint64 n_events)
{
    guint64 unpacked = MIN(n_events * EVENTS_PER_CHUNK, trace->n_events);
    return (WlTime)(trace->n_events * SKIP_COST + unpacked * UNPACK_COST + n_events * USE_COST);
}

gboolean wl_is_costly(const WlTrace *trace, guint64 n_events)
{
    return n_events > 0 && wl_pass_cost(trace, n_events) > NOTICEABLE;
}

static int pid_of_run(const WlStream *stream, guint32 run)
{
    return g_array_index(stream->runs, WlRun, run).pid;
}

static gboolean is_wanted(const WlPass *pass, int pid)
{
    return (!pass->task || pid == pass->task->pid) &&
           (pass->share.count < 2 || (guint)pid % pass->share.count == pass->share.index);
}

/* Moves to the first wanted event at or after the position. */
static gboolean settle(const WlPass *pass, const WlStream *stream, Position *at)
{
    for (; at->index < at->end; at->run++) {
        guint32 stop = MIN(wl_stream_run_end(stream, at->run), at->end);
        if (!is_wanted(pass, pid_of_run(stream, at->run)))
            at->index = stop;
        for (; at->index < stop; at->index++)
            if (pass->roles[stream->types[at->index]])
                return TRUE;
    }
    return FALSE;
}

WlPass *wl_pass_new(const WlTrace *trace, WlRoleFunc role_of, const WlTask *task, WlRange range)
{
    return wl_pass_new_share(trace, role_of, task, range, (WlThreadShare){0});
}

WlPass *wl_pass_new_share(const WlTrace *trace, WlRoleFunc role_of, const WlTask *task,
                          WlRange range, WlThreadShare share)
{
    WlPass *pass = g_new0(WlPass, 1);
    pass->trace = trace;
    pass->task = task;
    pass->share = share;
    pass->roles = wl_roles_new(trace, role_of);
    pass->positions = g_new0(Position, trace->streams->len);
    pass->merge.heads = g_new(WlMergeHead, trace->streams->len);
    pass->decoder = wl_decoder_new(trace);
    pass->reader = wl_stack_reader_new(trace);
    pass->names = g_hash_table_new(NULL, NULL);
    if (wl_count_events(trace, role_of) == 0)
        return pass;
    /* At other times its pid is another task's. */
    if (task && task->namesake != WL_NO_TASK)
        range.from = MAX(range.from, task->born);
    if (task)
        range.to = MIN(range.to, task->superseded);

    for (guint id = 0; id < trace->streams->len; id++) {
        const WlStream *stream = wl_trace_stream(trace, id);
        Position *at = &pass->positions[id];
        at->index = wl_stream_count_before(stream, range.from);
        at->end = wl_stream_count_before(stream, range.to + 1);
        if (at->index >= at->end)
            continue;
        at->run = wl_stream_find_run(stream, at->index);
        if (settle(pass, stream, at))
            wl_merge_add(&pass->merge, id, wl_stream_time(stream, at->index));
    }
    return pass;
}

static guint8 no_role(const WlEventType *type)
{
    return 0;
}

WlPass *wl_pass_new_reader(const WlTrace *trace)
{
    return wl_pass_new(trace, no_role, NULL, (WlRange){WL_NO_TIME, WL_NO_TIME});
}

static void clear_note(StackNote *slot)
{
    g_clear_pointer(&slot->frames, g_array_unref);
    g_clear_pointer(&slot->note, g_free);
}

void wl_pass_free(WlPass *pass)
{
    for (guint i = 0; i < N_STACK_NOTES; i++)
        clear_note(&pass->notes[i]);
    g_hash_table_unref(pass->names);
    wl_stack_reader_free(pass->reader);
    wl_decoder_free(pass->decoder);
    g_free(pass->merge.heads);
    g_free(pass->positions);
    g_free(pass->roles);
    g_free(pass);
}

gboolean wl_pass_next(WlPass *pass, WlSighting *sighting)
{
    while (pass->merge.count > 0) {
        WlMergeHead head = pass->merge.heads[0];
        const WlStream *stream = wl_trace_stream(pass->trace, head.source);
        Position *at = &pass->positions[head.source];
        int pid = pid_of_run(stream, at->run);
        if (!at->task || at->task->pid != pid || head.time >= at->task->superseded)
            at->task = wl_trace_task_at(pass->trace, pid, stream->cpu, head.time);
        *sighting = (WlSighting){
            {stream, at->index}, head.time, pass->roles[stream->types[at->index]], at->task};
        at->index++;
        if (settle(pass, stream, at))
            wl_merge_advance(&pass->merge, wl_stream_time_near(stream, at->index, &at->block));
        else
            wl_merge_drop(&pass->merge);
        if (!pass->task || sighting->task == pass->task)
            return TRUE;
    }
    return FALSE;
}

const WlEvent *wl_pass_read(WlPass *pass, WlEventRef ref)
{
    wl_decoder_read(pass->decoder, ref, &pass->event);
    return &pass->event;
}

const WlEvent *wl_pass_event(WlPass *pass)
{
    return &pass->event;
}

const WlField *wl_pass_field(WlPass *pass, const char *name)
{
    const WlEventType *type = pass->event.type;
    guint32 key = GPOINTER_TO_SIZE(name) + type->id;
    CachedField *slot = &pass->fields[wl_spread(key, CACHED_FIELD_BITS)];
    if (slot->type != type || slot->name != name)
        *slot = (CachedField){type, name, wl_event_type_find_field(type, name)};
    return slot->field;
}

gboolean wl_pass_number(WlPass *pass, const char *name, gint64 *value)
{
    return wl_event_number(&pass->event, wl_pass_field(pass, name), value);
}

WlName wl_pass_name(WlPass *pass, const char *text)
{
    WlName name = GPOINTER_TO_UINT(g_hash_table_lookup(pass->names, text));
    if (!name && text) {
        name = wl_names_add(pass->trace->names, text, strlen(text));
        g_hash_table_insert(pass->names, (char *)text, GUINT_TO_POINTER(name));
    }
    return name;
}

WlName wl_pass_function(WlPass *pass, const char *name)
{
    return wl_pass_name(
        pass, wl_stack_reader_function(pass->reader, &pass->event, wl_pass_field(pass, name)));
}

gpointer *wl_pass_note_on_stack(WlPass *pass, GArray *frames)
{
    gsize hash = 0;
    for (guint i = 0; i < frames->len; i++)
        hash = hash * 31 + GPOINTER_TO_SIZE(g_array_index(frames, WlStackFrame, i).name);
    StackNote *slot = &pass->notes[hash % N_STACK_NOTES];
    if (!slot->frames || slot->frames->len != frames->len ||
        memcmp(slot->frames->data, frames->data, frames->len * sizeof(WlStackFrame)) != 0) {
        clear_note(slot);
        slot->frames = g_array_ref(frames);
    }
    return &slot->note;
}

WlDecoder *wl_pass_decoder(WlPass *pass)
{
    return pass->decoder;
}

WlStackReader *wl_pass_stack_reader(WlPass *pass)
{
    return pass->reader;
}
