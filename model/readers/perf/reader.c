#include "readers/perf/reader.h"

#include <glib/gi18n-lib.h>
#include <linux/perf_event.h>

#include "base/error.h"
#include "readers/ftrace/printer.h"
#include "readers/perf/names.h"
#include "readers/perf/reading.h"

#define PIPE_HEADER_SIZE 16
#define FILE_HEADER_SIZE 104
#define FEATURES_OFFSET 72
#define SECTION_SIZE 16
/* Old versions of perf mark no rounds. */
#define ROUND_SIZE (128 << 20)

gboolean wl_perf_recognise(const guint8 *head, gsize size)
{
    return size >= 8 && (memcmp(head, "PERFILE2", 8) == 0 || memcmp(head, "2ELIFREP", 8) == 0);
}

/* Loads what the offset and size next in `table` point to. */
static guint8 *load_section(const WlFile *file, WlScanner *table, WlScanner *section)
{
    guint64 offset = wl_scan_number(table, 8), size = wl_scan_number(table, 8);
    return wl_perf_load(file, offset, table->overrun ? G_MAXUINT64 : size, table->swap, section);
}

static gboolean read_attrs(WlPerfReading *reading, const WlFile *file, WlScanner *header)
{
    guint64 entry_size = wl_scan_number(header, 8);
    WlScanner table, ids;
    G_GNUC_UNUSED g_autofree guint8 *bytes = load_section(file, header, &table);
    while (!table.overrun && table.left > 0 && entry_size > SECTION_SIZE) {
        WlScanner attr = {table.at, entry_size - SECTION_SIZE, table.swap, FALSE};
        attr.overrun = !wl_scan_bytes(&table, attr.left);
        G_GNUC_UNUSED g_autofree guint8 *id_bytes = load_section(file, &table, &ids);
        if (ids.overrun || !wl_perf_attrs_add(&reading->attrs, attr, ids))
            return FALSE;
    }
    return reading->attrs.attrs->len > 0;
}

/* The table after the data has an entry for each bit that is set. Only the first few matter. */
static void read_features(WlPerfReading *reading, const WlFile *file, const guint8 *bitmap,
                          guint64 offset)
{
    gboolean swap = reading->attrs.swap;
    guint64 present = wl_load64(bitmap, swap);
    /* The bitmap is of longs, and a big-endian machine may have had short ones. */
    if (!(present >> WL_PERF_FEATURE_HOSTNAME & 1) &&
        present >> (32 + WL_PERF_FEATURE_HOSTNAME) & 1)
        present = present >> 32 | present << 32;
    WlScanner table, section;
    G_GNUC_UNUSED g_autofree guint8 *entries = wl_perf_load(
        file, offset, SECTION_SIZE * (guint64)__builtin_popcountll(present), swap, &table);
    for (guint feature = 0; feature < 64; feature++) {
        if (!(present >> feature & 1))
            continue;
        G_GNUC_UNUSED g_autofree guint8 *bytes = load_section(file, &table, &section);
        wl_perf_read_feature(reading, feature, section);
    }
}

static gboolean walk(WlPerfReading *reading, const WlFile *file, guint64 offset, guint64 end)
{
    reading->records = (WlPerfWalk){file,
                                    offset,
                                    end,
                                    reading->attrs.swap,
                                    reading->builder->job,
                                    wl_perf_take_record,
                                    reading,
                                    &reading->error};
    return wl_perf_walk(&reading->records);
}

static gboolean has_stack_copies(const WlPerfAttrs *attrs)
{
    for (guint i = 0; i < attrs->attrs->len; i++)
        if (((const WlPerfAttr *)attrs->attrs->pdata[i])->sample_type & PERF_SAMPLE_STACK_USER)
            return TRUE;
    return FALSE;
}

static void read_ahead(WlPerfReading *reading, const WlFile *file, guint64 offset, guint64 end)
{
    wl_perf_walk(&(WlPerfWalk){file, offset, end, reading->attrs.swap, reading->builder->job,
                               wl_perf_take_change, reading, NULL});
    wl_processes_finish(reading->processes, reading->builder);
    reading->has_read_ahead = TRUE;
}

static gboolean read_file_mode(WlPerfReading *reading, const WlFile *file, const guint8 *head,
                               gboolean *is_whole)
{
    WlScanner header = {head + PIPE_HEADER_SIZE, FILE_HEADER_SIZE - PIPE_HEADER_SIZE,
                        reading->attrs.swap, FALSE};
    if (!read_attrs(reading, file, &header))
        return FALSE;
    guint64 offset = wl_scan_number(&header, 8), size = wl_scan_number(&header, 8);
    if (offset > file->size)
        return FALSE;
    /* A perf that was killed never came back to fill in the size. */
    *is_whole = size > 0 && size <= file->size - offset;
    if (*is_whole)
        read_features(reading, file, head + FEATURES_OFFSET, offset + size);
    guint64 end = *is_whole ? offset + size : file->size;
    if (has_stack_copies(&reading->attrs) && !reading->folder)
        read_ahead(reading, file, offset, end);
    *is_whole &= walk(reading, file, offset, end);
    return TRUE;
}

static void warn(const WlPerfReading *reading, gboolean is_whole)
{
    WlBuilder *builder = reading->builder;
    if (!is_whole)
        wl_builder_warn(builder,
                        _("The file is cut off, or perf did not finish it. The last events "
                          "are missing."));
    else if (reading->header_damaged)
        wl_builder_warn(builder, _("The file’s description of its events is cut off or damaged."));
    if (reading->n_damaged > 0)
        wl_builder_warn(builder, _("Damaged records were skipped. Places: %s."),
                        wl_format_count(reading->n_damaged).text);
    if (reading->n_without_format > 0)
        wl_builder_warn(builder,
                        _("Tracepoints whose format or data the file lacks are listed without "
                          "their fields. Events: %s."),
                        wl_format_count(reading->n_without_format).text);
    /* Newer versions of perf end with a sum of the losses that were told on the way. */
    if (reading->lost_samples > 0 && !reading->has_losses)
        wl_builder_warn(builder,
                        _("Samples were lost, and the file does not say when. Samples: %s."),
                        wl_format_count(reading->lost_samples).text);
    if (reading->has_hardware_trace)
        wl_builder_warn(builder, _("The file holds a processor’s own trace, which is not shown. "
                                   "“perf inject --itrace” turns it into samples."));
    if (has_stack_copies(&reading->attrs) && !reading->has_read_ahead)
        wl_builder_warn(builder, _("Stacks recorded with “--call-graph dwarf” into a pipe or a "
                                   "folder lack their user-space "
                                   "frames here. The output of “perf script” has them."));
    wl_warn_of_missing_cpus(builder, reading->n_without_cpu);
    wl_perf_switches_finish(&reading->switches, builder);
}

static void clear_reading(WlPerfReading *reading)
{
    g_clear_error(&reading->error);
    wl_perf_switches_clear(&reading->switches);
    g_array_unref(reading->chain);
    g_clear_pointer(&reading->deferred, g_hash_table_unref);
    g_ptr_array_unref(reading->totals);
    wl_perf_attrs_clear(&reading->attrs);
    wl_spool_free(reading->spool);
}

G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(WlPerfReading, clear_reading)

static gboolean read_perf(WlBuilder *builder, const char *folder, GError **error)
{
    WlTrace *trace = builder->trace;
    const WlFile *file = trace->file;
    guint8 head[FILE_HEADER_SIZE] = {0};
    gsize head_size = wl_file_read(file, 0, head, sizeof head);

    g_auto(WlPerfReading) reading = {
        .builder = builder,
        .folder = folder,
        .totals = g_ptr_array_new_with_free_func((GDestroyNotify)g_bytes_unref),
        .spool = wl_spool_new(builder, ROUND_SIZE),
        .processes = wl_processes_new(trace),
        .chain = g_array_new(FALSE, FALSE, sizeof(guint64))};
    reading.store = wl_spool_store(reading.spool);
    reading.store->extra = reading.processes;
    reading.store->free_extra = (GDestroyNotify)wl_processes_free;
    wl_perf_attrs_init(&reading.attrs, (*head == '2') != (G_BYTE_ORDER == G_BIG_ENDIAN));
    wl_job_begin_stage(builder->job, WL_READING_SHARE,
                       file->size + (folder ? wl_perf_size_of_threads_files(folder) : 0));

    gboolean is_pipe = wl_load64(head + 8, reading.attrs.swap) == PIPE_HEADER_SIZE,
             is_whole = FALSE;
    if (is_pipe)
        is_whole = walk(&reading, file, PIPE_HEADER_SIZE, file->size);
    if (is_pipe ? reading.attrs.attrs->len == 0
                : head_size < sizeof head || !read_file_mode(&reading, file, head, &is_whole))
        return wl_fail(error, WL_ERROR_DAMAGED, _("The file is cut off or damaged in its header"));
    if (folder)
        is_whole &= wl_perf_walk_threads_files(reading.records, folder);
    wl_perf_take_totals(&reading);
    if (reading.error) {
        g_propagate_error(error, g_steal_pointer(&reading.error));
        return FALSE;
    }
    if (!is_whole)
        wl_spool_add_holes(reading.spool);
    if (!wl_spool_finish(reading.spool, error))
        return FALSE;

    trace->format = g_strdup("perf.data");
    trace->format_detail = g_strdup(is_pipe ? "pipe" : NULL);
    trace->clock = g_strdup(((const WlPerfAttr *)reading.attrs.attrs->pdata[0])->clock);
    if (!reading.has_read_ahead)
        wl_processes_finish(reading.processes, builder);
    warn(&reading, is_whole);
    if (reading.store->ftrace)
        wl_ftrace_vet(reading.store->ftrace, builder);
    return TRUE;
}

gboolean wl_perf_read(WlBuilder *builder, GError **error)
{
    return read_perf(builder, NULL, error);
}

static WlFile *open_data(const char *folder, GError **error)
{
    g_autofree char *path = g_build_filename(folder, "data", NULL);
    if (g_file_test(path, G_FILE_TEST_IS_REGULAR))
        return wl_file_open(path, error);
    wl_fail(error, WL_ERROR_NOT_A_TRACE, _("The folder has no file called “data”"));
    return NULL;
}

gboolean wl_perf_recognise_folder(const char *path)
{
    g_autoptr(WlFile) file = open_data(path, NULL);
    guint8 head[8];
    return file && wl_perf_recognise(head, wl_file_read(file, 0, head, sizeof head));
}

gboolean wl_perf_read_folder(WlBuilder *builder, GError **error)
{
    builder->trace->file = open_data(builder->trace->path, error);
    return builder->trace->file && read_perf(builder, builder->trace->path, error);
}
