#include "readers/perfetto/sequence.h"

enum {
    CLOCK_ID = 1,
    CLOCK_TIME,
    CLOCK_IS_INCREMENTAL,
    CLOCK_UNIT,
    N_CLOCK_FIELDS
};

#define DEFAULT_CLOCK 58

typedef struct {
    guint64 unit, last; /* The unit is 0 until a snapshot gives the clock. */
    gboolean is_incremental;
    guint32 reference;
    guint64 offset;
    guint32 era;
} PrivateClock;

static guint hash_interned(gconstpointer data)
{
    const WlInterned *key = data;
    return (guint)(key->id ^ key->id >> 32) * 61 + key->kind;
}

static gboolean equal_interned(gconstpointer a, gconstpointer b)
{
    const WlInterned *left = a, *right = b;
    return left->id == right->id && left->kind == right->kind;
}

WlSequence *wl_sequence_new(void)
{
    WlSequence *self = g_new0(WlSequence, 1);
    self->interned = g_hash_table_new_full(hash_interned, equal_interned, g_free, NULL);
    self->private_clocks = g_array_new(FALSE, TRUE, sizeof(PrivateClock));
    return self;
}

void wl_sequence_clear(WlSequence *self)
{
    g_hash_table_remove_all(self->interned);
    g_clear_pointer(&self->defaults, g_bytes_unref);
    self->clock = 0;
    self->n_clearings++;
}

void wl_sequence_free(WlSequence *self)
{
    wl_sequence_clear(self);
    g_hash_table_unref(self->interned);
    g_array_unref(self->private_clocks);
    g_free(self);
}

void wl_sequence_intern(WlSequence *self, const WlProtoField *interned_data)
{
    WlProto rest = wl_proto_open(interned_data);
    for (WlProtoField field; wl_proto_next(&rest, &field);) {
        if (!field.bytes)
            continue;
        WlInterned *entry = g_malloc(sizeof *entry + field.size);
        *entry = (WlInterned){wl_proto_find(field, 1).value, field.number, field, NULL};
        entry->message.bytes = memcpy(entry + 1, field.bytes, field.size);
        g_hash_table_add(self->interned, entry);
    }
}

WlInterned *wl_sequence_find(const WlSequence *self, WlInternedKind kind, guint64 id)
{
    return g_hash_table_lookup(self->interned, &(WlInterned){.id = id, .kind = kind});
}

WlProtoField wl_sequence_message(const WlSequence *self, WlInternedKind kind, guint64 id)
{
    const WlInterned *entry = wl_sequence_find(self, kind, id);
    return entry ? entry->message : (WlProtoField){0};
}

WlProtoField wl_sequence_text(const WlSequence *self, WlInternedKind kind, guint64 id)
{
    return wl_proto_find(wl_sequence_message(self, kind, id), 2);
}

void wl_sequence_set_defaults(WlSequence *self, const WlProtoField *defaults)
{
    g_clear_pointer(&self->defaults, g_bytes_unref);
    self->defaults = g_bytes_new(defaults->bytes, defaults->size);
    self->clock = wl_proto_find(*defaults, DEFAULT_CLOCK).value;
}

WlProtoField wl_sequence_default(const WlSequence *self, guint32 number)
{
    gsize size = 0;
    const guint8 *bytes = self->defaults ? g_bytes_get_data(self->defaults, &size) : NULL;
    return wl_proto_find((WlProtoField){.size = size, .bytes = bytes}, number);
}

static gboolean is_private(guint32 clock)
{
    return clock >= WL_CLOCK_FIRST_PRIVATE && clock <= WL_CLOCK_LAST_PRIVATE;
}

static gboolean next_clock(WlProto *snapshot, WlProtoField *fields, WlClockTime *time)
{
    for (WlProtoField clock; wl_proto_next(snapshot, &clock);) {
        if (clock.number != 1)
            continue;
        wl_proto_gather(wl_proto_open(&clock), fields, N_CLOCK_FIELDS);
        fields[CLOCK_UNIT].value = MAX(fields[CLOCK_UNIT].value, 1);
        *time = (WlClockTime){fields[CLOCK_ID].value,
                              (WlTime)(fields[CLOCK_TIME].value * fields[CLOCK_UNIT].value)};
        return TRUE;
    }
    return FALSE;
}

void wl_sequence_take_snapshot(WlSequence *self, WlClocks *clocks, guint32 era,
                               const WlProtoField *snapshot)
{
    WlProtoField fields[N_CLOCK_FIELDS];
    WlClockTime time, reference = {G_MAXUINT32, 0};
    for (WlProto rest = wl_proto_open(snapshot); next_clock(&rest, fields, &time);)
        if (!is_private(time.clock) && wl_clock_ranks_before(time.clock, reference.clock))
            reference = time;
    for (WlProto rest = wl_proto_open(snapshot); next_clock(&rest, fields, &time);) {
        if (!is_private(time.clock)) {
            wl_clocks_tie(clocks, time, reference);
            continue;
        }
        guint index = time.clock - WL_CLOCK_FIRST_PRIVATE;
        g_array_set_size(self->private_clocks, MAX(self->private_clocks->len, index + 1));
        g_array_index(self->private_clocks, PrivateClock, index) =
            (PrivateClock){fields[CLOCK_UNIT].value,
                           fields[CLOCK_TIME].value,
                           fields[CLOCK_IS_INCREMENTAL].value != 0,
                           reference.clock,
                           (guint64)reference.time - (guint64)time.time,
                           era + self->n_losses};
    }
}

gboolean wl_sequence_time(WlSequence *self, guint32 clock, guint64 stamp, guint32 era,
                          WlClockTime *time)
{
    clock = clock ? clock : self->clock;
    if (is_private(clock)) {
        guint index = clock - WL_CLOCK_FIRST_PRIVATE;
        PrivateClock *own = index < self->private_clocks->len
                                ? &g_array_index(self->private_clocks, PrivateClock, index)
                                : NULL;
        if (!own || own->unit == 0 || (own->is_incremental && own->era != era + self->n_losses))
            return FALSE;
        own->last = own->is_incremental ? own->last + stamp : stamp;
        stamp = own->last * own->unit + own->offset;
        clock = own->reference;
    }
    *time = (WlClockTime){clock, (WlTime)stamp};
    return stamp < WL_TIME_MAX;
}
