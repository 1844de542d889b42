#include "recorder.h"

#define FIELD_SIZE 24
#define MAX_FIELDS 8

struct Recorder {
    WlBuilder *builder;
    GPtrArray *intakes;
    GHashTable *types;
    GArray *records; /* Record. The trace owns it. */
};

typedef struct {
    char fields[MAX_FIELDS][FIELD_SIZE];
    guint16 flags;
} Record;

static gpointer open_records(gpointer records)
{
    return records;
}

static void close_records(gpointer records)
{
}

static gboolean fetch_record(gpointer records, const WlStream *stream, guint64 location,
                             WlEvent *event)
{
    const Record *record = &g_array_index((GArray *)records, Record, location);
    event->record = (const guint8 *)record->fields;
    event->size = sizeof record->fields;
    event->flags = record->flags;
    return TRUE;
}

static void describe_record(gpointer records, const WlEvent *event, GString *text)
{
    wl_event_append_fields(event, text);
}

Recorder *recorder_new(guint n_cpus)
{
    Recorder *self = g_new(Recorder, 1);
    *self = (Recorder){wl_builder_new("simulated", NULL), g_ptr_array_new(),
                       g_hash_table_new(g_str_hash, g_str_equal),
                       g_array_new(FALSE, FALSE, sizeof(Record))};
    static const WlSourceClass class = {open_records, close_records, fetch_record, describe_record,
                                        (GDestroyNotify)g_array_unref};
    WlSource source = {&class, self->records};
    g_array_append_val(self->builder->trace->sources, source);
    for (guint cpu = 0; cpu < n_cpus; cpu++)
        g_ptr_array_add(self->intakes, wl_builder_add_stream(self->builder, "", cpu, NULL, NULL));
    return self;
}

static const WlEventType *find_type(Recorder *self, const char *name, GStrv words)
{
    const WlEventType *known = g_hash_table_lookup(self->types, name);
    if (known)
        return known;
    WlEventType *type = wl_event_type_new("simulated", name);
    for (guint i = 0; words[2 * i]; i++) {
        WlField field = {.name = g_strdup(words[2 * i]),
                         .kind = WL_FIELD_TEXT,
                         .offset = i * FIELD_SIZE,
                         .size = FIELD_SIZE};
        g_array_append_val(type->fields, field);
    }
    g_hash_table_insert(self->types, type->name, type);
    return wl_builder_add_type(self->builder, type);
}

void recorder_add(Recorder *self, WlEvent event, const char *type, const char *fields)
{
    if (g_test_verbose())
        g_test_message("%" G_GINT64_FORMAT " [%d] %d %s %s", event.time, event.cpu, event.pid, type,
                       fields);
    g_auto(GStrv) words = g_strsplit_set(fields, "= ", 2 * MAX_FIELDS);
    Record record = {.flags = event.flags};
    for (guint i = 0; words[2 * i]; i++)
        g_strlcpy(record.fields[i], words[2 * i + 1], FIELD_SIZE);
    event.type = find_type(self, type, words);
    event.record = (const guint8 *)record.fields;
    event.size = sizeof record.fields;
    wl_intake_add(self->intakes->pdata[event.cpu], &event, self->records->len);
    g_array_append_val(self->records, record);
}

void recorder_lose(Recorder *self, int cpu)
{
    if (g_test_verbose())
        g_test_message("[%d] loses events", cpu);
    wl_intake_add_loss(self->intakes->pdata[cpu], 0);
}

WlTrace *recorder_finish(Recorder *self)
{
    WlTrace *trace = wl_builder_finish(self->builder, NULL);
    g_assert_nonnull(trace);
    wl_builder_free(self->builder);
    g_hash_table_unref(self->types);
    g_ptr_array_unref(self->intakes);
    g_free(self);
    return trace;
}
