#include "readers/perfetto/tracks.h"

#include "base/text.h"

#define MOST_ANCESTORS 32
#define DEFAULTS_OF_TRACK_EVENTS 11

enum {
    EVENT_CATEGORY_ID = 3,
    EVENT_ANNOTATION = 4,
    EVENT_LEGACY = 6,
    EVENT_TYPE = 9,
    EVENT_NAME_ID = 10,
    EVENT_TRACK = 11,
    EVENT_MICROSECONDS = 16,
    EVENT_CATEGORY = 22,
    EVENT_NAME = 23,
    EVENT_COUNT = 30,
    EVENT_REAL_COUNT = 44,
    N_EVENT_FIELDS
};

typedef struct {
    guint64 id, parent;
    WlSliceTrack slices;
    WlSliceThread *owner; /* If it is a thread's or a process's own. */
    gint64 process;
    gboolean is_thread, is_incremental;
    gint64 unit;
    double real_total;
    guint64 total;
    guint32 n_clearings; /* Of the sequence, when the totals began. */
} Track;

struct WlTracks {
    WlSlices *slices;
    GHashTable *by_id;
    GPtrArray *all;
    GString *text;
};

WlTracks *wl_tracks_new(WlSlices *slices)
{
    WlTracks *self = g_new(WlTracks, 1);
    *self = (WlTracks){slices, g_hash_table_new(g_int64_hash, g_int64_equal),
                       g_ptr_array_new_with_free_func(g_free), g_string_new(NULL)};
    return self;
}

void wl_tracks_free(WlTracks *self)
{
    g_hash_table_unref(self->by_id);
    g_ptr_array_unref(self->all);
    g_string_free(self->text, TRUE);
    g_free(self);
}

static Track *find_track(WlTracks *self, guint64 id)
{
    Track *track = g_hash_table_lookup(self->by_id, &id);
    if (!track) {
        track = g_memdup2(&(Track){.id = id, .unit = 1}, sizeof *track);
        g_hash_table_add(self->by_id, track);
        g_ptr_array_add(self->all, track);
    }
    return track;
}

static const char *keep(const WlTracks *self, WlProtoField text)
{
    return wl_slices_name(self->slices, wl_proto_text(&text), text.size);
}

void wl_tracks_describe(WlTracks *self, const WlProtoField *descriptor)
{
    enum {
        ID = 1,
        NAME,
        PROCESS,
        THREAD,
        PARENT,
        COUNTER = 8,
        STATIC_NAME = 10,
        ATRACE_NAME = 13,
        N_FIELDS
    };
    enum {
        PID = 1,
        TID,
        COUNTER_UNIT = 4,
        IS_INCREMENTAL = 5,
        THREAD_NAME = 5,
        PROCESS_NAME
    };
    WlProtoField fields[N_FIELDS];
    WL_PROTO_GATHER(descriptor, fields);
    Track *track = find_track(self, fields[ID].value);
    const char *name = keep(self, fields[fields[NAME].number          ? NAME
                                         : fields[STATIC_NAME].number ? STATIC_NAME
                                                                      : ATRACE_NAME]);
    track->slices.name = name ? name : track->slices.name;
    track->parent = fields[PARENT].number ? fields[PARENT].value : track->parent;
    if (fields[THREAD].number || fields[PROCESS].number) {
        track->is_thread = fields[THREAD].number != 0;
        WlProtoField owner = fields[track->is_thread ? THREAD : PROCESS];
        track->process = (gint64)wl_proto_find(owner, PID).value;
        track->owner =
            wl_slices_thread(self->slices, track->process,
                             track->is_thread ? (gint64)wl_proto_find(owner, TID).value : 0);
        wl_slice_thread_name(
            track->owner,
            keep(self, wl_proto_find(owner, track->is_thread ? THREAD_NAME : PROCESS_NAME)),
            !track->is_thread);
    }
    if (fields[COUNTER].number) {
        track->unit = MAX((gint64)wl_proto_find(fields[COUNTER], COUNTER_UNIT).value, 1);
        track->is_incremental = wl_proto_find(fields[COUNTER], IS_INCREMENTAL).value != 0;
    }
}

static void append_text(GString *out, WlProtoField text)
{
    wl_append_bytes(out, wl_proto_text(&text), MIN(text.size, WL_MAX_SLICE_ARGUMENTS));
}

static void append_annotation(GString *out, const WlSequence *sequence, const WlProtoField *message)
{
    enum {
        NAME_ID = 1,
        BOOLEAN,
        UNSIGNED,
        SIGNED,
        REAL,
        TEXT,
        POINTER,
        JSON = 9,
        NAME,
        TEXT_ID = 17,
        N_FIELDS
    };
    WlProtoField fields[N_FIELDS];
    WL_PROTO_GATHER(message, fields);
    append_text(g_string_append(out, out->len ? " " : ""),
                fields[NAME].number ? fields[NAME]
                                    : wl_sequence_text(sequence, WL_INTERNED_ANNOTATION_NAME,
                                                       fields[NAME_ID].value));
    g_string_append_c(out, '=');
    char digits[G_ASCII_DTOSTR_BUF_SIZE];
    if (fields[BOOLEAN].number)
        g_string_append(out, fields[BOOLEAN].value ? "true" : "false");
    else if (fields[UNSIGNED].number)
        wl_append_padded(out, fields[UNSIGNED].value, 1, '0');
    else if (fields[SIGNED].number)
        wl_append_number(out, (gint64)fields[SIGNED].value);
    else if (fields[REAL].number)
        g_string_append(
            out, g_ascii_formatd(digits, sizeof digits, "%.15g", wl_proto_double(&fields[REAL])));
    else if (fields[POINTER].number)
        g_string_append_printf(out, "0x%" G_GINT64_MODIFIER "x", fields[POINTER].value);
    else if (fields[TEXT].number || fields[JSON].number)
        append_text(out, fields[fields[TEXT].number ? TEXT : JSON]);
    else if (fields[TEXT_ID].number)
        append_text(out,
                    wl_sequence_text(sequence, WL_INTERNED_ANNOTATION_TEXT, fields[TEXT_ID].value));
    else
        g_string_append(out, "…");
}

static const char *keep_interned(const WlTracks *self, const WlSequence *sequence,
                                 WlInternedKind kind, const WlProtoField *id)
{
    WlProto packed = wl_proto_open(id);
    WlInterned *entry =
        id->number
            ? wl_sequence_find(sequence, kind, id->bytes ? wl_proto_varint(&packed) : id->value)
            : NULL;
    if (entry && !entry->made)
        entry->made = keep(self, wl_proto_find(entry->message, 2));
    return entry ? entry->made : NULL;
}

static void read_count(Track *track, const WlSequence *sequence, const WlProtoField *fields,
                       WlSlice *slice)
{
    if (!track->is_incremental || track->n_clearings != sequence->n_clearings)
        track->real_total = track->total = 0;
    track->n_clearings = sequence->n_clearings;
    slice->name = NULL;
    if (fields[EVENT_REAL_COUNT].number) {
        track->real_total += wl_proto_double(&fields[EVENT_REAL_COUNT]);
        slice->kind = WL_SLICE_REAL_COUNT;
        slice->real_count = track->real_total * (double)track->unit;
    } else {
        track->total += fields[EVENT_COUNT].value;
        slice->count = (gint64)(track->total * (guint64)track->unit);
    }
}

/* An event in the terms of Chrome JSON. */
static void read_legacy(WlTracks *self, const WlSequence *sequence, const Track *track,
                        const WlProtoField *legacy, WlSlice *slice)
{
    enum {
        NAME_ID = 1,
        PHASE,
        MICROSECONDS,
        ID = 6,
        LOCAL_ID = 10,
        GLOBAL_ID,
        PID = 18,
        TID,
        N_FIELDS
    };
    WlProtoField fields[N_FIELDS];
    WL_PROTO_GATHER(legacy, fields);
    gboolean is_async;
    slice->kind = wl_slice_kind_of_phase((int)fields[PHASE].value, &is_async);
    slice->duration = (WlTime)(fields[MICROSECONDS].value * WL_MICROSECOND);
    if (!slice->name)
        slice->name = keep_interned(self, sequence, WL_INTERNED_EVENT_NAME, &fields[NAME_ID]);
    gint64 process = fields[PID].number ? (gint64)fields[PID].value : track->process;
    if (fields[TID].number || fields[PID].number || is_async)
        slice->thread = fields[TID].number || fields[PID].number || !track->owner
                            ? wl_slices_thread(self->slices, process, (gint64)fields[TID].value)
                            : track->owner;
    if (is_async) {
        g_string_printf(self->text, "%" G_GINT64_FORMAT " %" G_GUINT64_FORMAT " %s\t%s",
                        fields[LOCAL_ID].number ? process : 0,
                        fields[ID].value | fields[LOCAL_ID].value | fields[GLOBAL_ID].value,
                        slice->category ? slice->category : "", slice->name ? slice->name : "");
        slice->track = wl_slices_async_track(self->slices, self->text->str);
    } else if (slice->thread) {
        slice->track = wl_slice_thread_track(slice->thread);
    }
}

WlPacketResult wl_tracks_read(WlTracks *self, const WlSequence *sequence, const WlProtoField *event,
                              const WlClockTime *time, guint32 era)
{
    static const WlSliceKind kinds[] = {WL_SLICE_NONE, WL_SLICE_BEGIN, WL_SLICE_END,
                                        WL_SLICE_INSTANT, WL_SLICE_COUNT};
    WlProtoField fields[N_EVENT_FIELDS] = {0};
    GString *arguments = g_string_truncate(self->text, 0);
    WlProto rest = wl_proto_open(event);
    for (WlProtoField field; wl_proto_next(&rest, &field);) {
        if (field.number == EVENT_ANNOTATION && arguments->len < WL_MAX_SLICE_ARGUMENTS)
            append_annotation(arguments, sequence, &field);
        else if (field.number < N_EVENT_FIELDS)
            fields[field.number] = field;
    }
    if (rest.is_damaged)
        return WL_PACKET_DAMAGED;
    WlClockTime own_time = {WL_CLOCK_MONOTONIC,
                            (WlTime)(fields[EVENT_MICROSECONDS].value * WL_MICROSECOND)};
    time = fields[EVENT_MICROSECONDS].number && (guint64)own_time.time < WL_TIME_MAX ? &own_time
                                                                                     : time;
    if (!time)
        return WL_PACKET_INCOMPLETE;

    WlProtoField id =
        fields[EVENT_TRACK].number
            ? fields[EVENT_TRACK]
            : wl_proto_find(wl_sequence_default(sequence, DEFAULTS_OF_TRACK_EVENTS), EVENT_TRACK);
    Track *track = find_track(self, id.value);
    guint64 type = fields[EVENT_TYPE].value;
    WlSlice slice = {
        .time = time->time,
        .clock = time->clock,
        .kind = type < G_N_ELEMENTS(kinds) ? kinds[type] : WL_SLICE_NONE,
        .track = &track->slices,
        .name = fields[EVENT_NAME].number
                    ? keep(self, fields[EVENT_NAME])
                    : keep_interned(self, sequence, WL_INTERNED_EVENT_NAME, &fields[EVENT_NAME_ID]),
        .category =
            fields[EVENT_CATEGORY].number
                ? keep(self, fields[EVENT_CATEGORY])
                : keep_interned(self, sequence, WL_INTERNED_CATEGORY, &fields[EVENT_CATEGORY_ID]),
        .arguments = wl_slices_arguments(self->slices, arguments),
    };
    if (slice.kind == WL_SLICE_COUNT)
        read_count(track, sequence, fields, &slice);
    else if (type == 0 && fields[EVENT_LEGACY].number)
        read_legacy(self, sequence, track, &fields[EVENT_LEGACY], &slice);
    if (slice.kind == WL_SLICE_NONE)
        return WL_PACKET_UNKNOWN;
    /* Other tracks may be written by several sequences. */
    slice.era = era + (track->is_thread && !slice.track->is_async ? sequence->n_losses : 0);
    wl_slices_add(self->slices, &slice);
    return WL_PACKET_READ;
}

static gint64 made_up_id(const WlTracks *self, const Track *track)
{
    g_string_printf(self->text, "track %" G_GUINT64_FORMAT, track->id);
    return wl_slices_id_of_name(self->slices,
                                wl_slices_name(self->slices, self->text->str, self->text->len));
}

/* A track outside all processes becomes a thread, in a process named after its outermost. */
static void find_thread(WlTracks *self, Track *track)
{
    const Track *outer = track, *parent;
    for (guint depth = 0; !outer->owner && outer->parent && depth < MOST_ANCESTORS &&
                          (parent = g_hash_table_lookup(self->by_id, &outer->parent));
         depth++)
        outer = parent;
    track->slices.is_async = outer->owner && !track->is_thread;
    track->slices.thread = outer->owner;
    if (outer->owner)
        return;
    track->slices.thread =
        wl_slices_thread(self->slices, made_up_id(self, outer), made_up_id(self, track));
    wl_slice_thread_name(track->slices.thread, track->slices.name, FALSE);
}

void wl_tracks_finish(WlTracks *self)
{
    for (guint i = 0; i < self->all->len; i++)
        find_thread(self, self->all->pdata[i]);
    /* Several tracks may be one thread's, and their spans must nest. */
    for (guint i = 0; i < wl_slices_count(self->slices); i++) {
        WlSlice *slice = wl_slices_nth(self->slices, i);
        if (slice->kind <= WL_SLICE_WHOLE && !slice->track->is_async)
            slice->track = wl_slice_thread_track(slice->track->thread);
    }
}
