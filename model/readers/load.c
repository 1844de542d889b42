#include "readers/load.h"

#include <errno.h>
#include <fcntl.h>
#include <glib/gi18n-lib.h>
#include <malloc.h>

#include "base/error.h"
#include "base/output.h"
#include "base/spill.h"
#include "base/text.h"
#include "readers/archive/archive.h"
#include "readers/archive/path.h"
#include "readers/chrome/reader.h"
#include "readers/common/unwrap.h"
#include "readers/ctf/reader.h"
#include "readers/dat/reader.h"
#include "readers/foreign.h"
#include "readers/part.h"
#include "readers/perf/reader.h"
#include "readers/perfetto/reader.h"
#include "readers/text/dialect.h"
#include "readers/text/reader.h"

#define HEAD_SIZE 4096

typedef struct {
    const char *name;
    gboolean (*recognise)(const guint8 *head, gsize size);
    gboolean (*read)(WlBuilder *builder, GError **error);
} Format;

/* Text, which has no signature, is what remains. */
static const Format formats[] = {
    {"trace.dat", wl_dat_recognise, wl_dat_read},
    {"perf.data", wl_perf_recognise, wl_perf_read},
    {"CTF", wl_ctf_recognise, wl_ctf_read},
    {"Perfetto", wl_perfetto_recognise, wl_perfetto_read},
    {"Chrome JSON", wl_chrome_recognise, wl_chrome_read},
};

static const Format *find_format(const WlFile *file)
{
    guint8 head[HEAD_SIZE];
    gsize size = wl_file_read(file, 0, head, sizeof head);
    for (gsize i = 0; i < G_N_ELEMENTS(formats); i++)
        if (formats[i].recognise(head, size))
            return &formats[i];
    return NULL;
}

/* NULL if it is no trace by itself. */
static const char *name_format(const WlFile *file)
{
    const Format *format = find_format(file);
    if (!format)
        return !wl_archive_recognise(file) && wl_dialect_find(file, &(WlDialect){0}) ? _("Text")
                                                                                     : NULL;
    return format->read != wl_ctf_read &&
                   (format->read != wl_chrome_read || wl_chrome_has_events(file))
               ? format->name
               : NULL;
}

gboolean wl_file_is_overlay(const WlFile *file)
{
    const Format *format = find_format(file);
    if (format)
        return format->read == wl_chrome_read && wl_chrome_has_events(file);
    guint8 head[HEAD_SIZE];
    return wl_chrome_recognise(head, wl_unwrap_head(file, head, sizeof head)) ||
           (!wl_archive_recognise(file) && wl_text_holds_script_lines(file));
}

/* One of the files named, opened but not read. */
typedef struct {
    const char *path;
    char *on_disk;
    WlFile *file; /* NULL for a folder. */
    WlUnpacked unpacked;
    GPtrArray *warnings;
} Input;

static void clear_input(gpointer data)
{
    Input *input = data;
    g_free(input->on_disk);
    g_clear_pointer(&input->file, wl_file_free);
    wl_unpacked_clear(&input->unpacked);
    g_ptr_array_unref(input->warnings);
}

static gboolean blame(const Input *input, GError **error)
{
    g_autofree char *name = wl_printable(input->path);
    g_prefix_error(error, "%s: ", name);
    return FALSE;
}

static gboolean unpack(Input *input, guint64 packed_size, WlJob *job, GError **error)
{
    const char *rest = input->path + strlen(input->on_disk);
    g_autofree char *member = g_canonicalize_filename(rest + strspn(rest, "/"), "/");
    if (!wl_archive_recognise(input->file))
        return !*rest || wl_fail(error, WL_ERROR_NOT_FOUND, "%s", g_strerror(ENOTDIR));
    g_autoptr(WlFile) archive = g_steal_pointer(&input->file);
    WlUnpacking unpacking = {input->on_disk,
                             member[1] ? member + 1 : NULL,
                             packed_size,
                             name_format,
                             wl_foreign_advice,
                             input->warnings,
                             job};
    gboolean done = wl_archive_unpack(archive, &unpacking, &input->unpacked, error);
    input->file = g_steal_pointer(&input->unpacked.file);
    return done;
}

static gboolean open_input(Input *input, WlJob *job, GError **error)
{
    if (!g_str_equal(input->path, "-") && g_file_test(input->path, G_FILE_TEST_IS_DIR))
        return TRUE;
    input->file = wl_file_open(input->on_disk, error);
    guint64 packed_size = input->file ? input->file->size : 0;
    if (!input->file || !wl_unwrap(&input->file, input->warnings, job, error) ||
        !unpack(input, packed_size, job, error))
        return FALSE;
    return !input->file || input->file->size > 0 ||
           wl_fail(error, WL_ERROR_NOT_A_TRACE, _("The file is empty, so it is not a trace"));
}

static gboolean read_folder(WlBuilder *builder, GError **error)
{
    return wl_perf_recognise_folder(builder->trace->path) ? wl_perf_read_folder(builder, error)
                                                          : wl_ctf_read_folder(builder, error);
}

static void hide_scratch_folder(const Input *input, char **message)
{
    g_autofree char *archive = wl_printable(input->on_disk);
    GString *text = g_string_new(*message);
    g_string_replace(text, input->unpacked.scratch->path, archive, 0);
    g_free(*message);
    *message = g_string_free(text, FALSE);
}

/* The readers of folders go by the trace's path. */
static gboolean read_unpacked_folder(WlBuilder *builder, const Input *input, GError **error)
{
    WlTrace *trace = builder->trace;
    char *path = trace->path;
    trace->path = input->unpacked.folder;
    gboolean done = read_folder(builder, error);
    trace->path = path;
    for (guint i = 0; i < trace->warnings->len; i++)
        hide_scratch_folder(input, (char **)&trace->warnings->pdata[i]);
    if (!done && error)
        hide_scratch_folder(input, &(*error)->message);
    return done;
}

static gboolean read_base(WlBuilder *builder, Input *input, GError **error)
{
    for (guint i = 0; i < input->warnings->len; i++)
        wl_builder_warn(builder, "%s", (const char *)input->warnings->pdata[i]);
    if (input->unpacked.folder)
        return read_unpacked_folder(builder, input, error);
    if (!input->file)
        return read_folder(builder, error);

    const WlFile *file = builder->trace->file = g_steal_pointer(&input->file);
    const Format *format = find_format(file);
    if (format)
        return format->read(builder, error);
    if (wl_archive_recognise(file))
        return wl_fail(error, WL_ERROR_UNSUPPORTED,
                       _("This is an archive within an archive. Unpack the outer one first"));
    guint8 head[HEAD_SIZE];
    const char *advice = wl_foreign_advice(head, wl_file_read(file, 0, head, sizeof head));
    if (advice)
        return wl_fail(error, WL_ERROR_UNSUPPORTED, "%s", advice);
    gboolean done = wl_text_read(builder, file, error);
    /* The spool has all of it, and this may be a large temporary copy. */
    g_clear_pointer(&builder->trace->file, wl_file_free);
    return done;
}

static gboolean read_overlay(WlBuilder *builder, const Input *input, GError **error)
{
    GPtrArray *warnings = builder->trace->warnings;
    guint first = warnings->len;
    for (guint i = 0; i < input->warnings->len; i++)
        wl_builder_warn(builder, "%s", (const char *)input->warnings->pdata[i]);
    g_autofree char *name = g_path_get_basename(input->path);
    if (!(find_format(input->file) ? wl_chrome_read_overlay
                                   : wl_text_read_overlay)(builder, input->file, name, error))
        return FALSE;
    g_autofree char *path = wl_printable(input->path);
    for (guint i = first; i < warnings->len; i++) {
        g_autofree char *warning = warnings->pdata[i];
        warnings->pdata[i] = g_strconcat(path, ": ", warning, NULL);
    }
    return TRUE;
}

/* The one that cannot be laid over another; if all can, the first. */
static Input *choose_base(GArray *inputs, GError **error)
{
    Input *base = NULL;
    for (guint i = 0; inputs->len > 1 && i < inputs->len; i++) {
        Input *input = &g_array_index(inputs, Input, i);
        if (input->file && wl_file_is_overlay(input->file))
            continue;
        if (base) {
            wl_fail(error, WL_ERROR_UNSUPPORTED,
                    _("Only Chrome JSON and a script’s lines, “NANOSECONDS CPU THREAD TEXT”, can "
                      "be laid over another trace"));
            blame(input, error);
            return NULL;
        }
        base = input;
    }
    return base ? base : &g_array_index(inputs, Input, 0);
}

static WlTrace *read_inputs(GArray *inputs, Input *base, WlRange part, WlJob *job, GError **error)
{
    g_autoptr(WlBuilder) builder = wl_builder_new(base->path, job);
    for (guint i = 0; i < inputs->len; i++)
        wl_inputs_add(builder->trace, g_array_index(inputs, Input, i).on_disk);
    wl_part_choose(builder, part);
    gboolean done = read_base(builder, base, error) || blame(base, error);
    for (guint i = 0; done && i < inputs->len; i++) {
        const Input *input = &g_array_index(inputs, Input, i);
        done = input == base || read_overlay(builder, input, error) || blame(input, error);
    }
    WlTrace *trace = done ? wl_builder_finish(builder, error) : NULL;
    if (done && !trace)
        blame(base, error);
    if (trace)
        wl_part_describe(builder, part);
    else if (job->is_out_of_memory)
        wl_part_suggest(builder, error);
    return trace;
}

/* Only the whole file gives the same answers for every range, so a part is the last resort. */
static WlTrace *read_whole_or_part(GArray *inputs, Input *base, WlRange part, WlJob *job,
                                   GError **error)
{
    if ((part.from == WL_NO_TIME && part.to == WL_TIME_MAX) || wl_part_is_needed(base->file, job))
        return read_inputs(inputs, base, part, job, error);
    /* Reading takes the file, and standard input cannot be opened again. */
    g_autoptr(WlFile) spare = base->file ? g_memdup2(base->file, sizeof(WlFile)) : NULL;
    if (spare)
        spare->fd = fcntl(spare->fd, F_DUPFD_CLOEXEC, 0);
    WlTrace *trace = read_inputs(inputs, base, WL_ALL_TIME, job, error);
    if (trace || !job->is_out_of_memory)
        return trace;
    g_clear_error(error);
    base->file = g_steal_pointer(&spare);
    malloc_trim(0);
    wl_spill_allow();
    WlMemoryBudget budget = wl_memory_budget();
    job->budget = &budget;
    job->is_out_of_memory = job->is_out_of_disk = FALSE;
    job->stage_to = 0;
    trace = read_inputs(inputs, base, part, job, error);
    job->budget = NULL;
    return trace;
}

static WlTrace *load(const char *const *paths, WlRange part, WlJob *job, GError **error)
{
    g_autoptr(GArray) inputs = g_array_new(FALSE, FALSE, sizeof(Input));
    g_array_set_clear_func(inputs, clear_input);
    for (; *paths; paths++) {
        Input input = {*paths, wl_path_on_disk(*paths),
                       .warnings = g_ptr_array_new_with_free_func(g_free)};
        gboolean opened = open_input(&input, job, error) || blame(&input, error);
        g_array_append_val(inputs, input);
        if (!opened)
            return NULL;
    }
    Input *base = choose_base(inputs, error);
    return base ? read_whole_or_part(inputs, base, part, job, error) : NULL;
}

WlTrace *wl_trace_load_part(const char *const *paths, WlRange part, WlJob *job, GError **error)
{
    g_return_val_if_fail(paths && *paths, NULL);
    WlJob unwatched = {0};
    job = job ? job : &unwatched;
    wl_spill_allow();
    WlMemoryBudget budget = wl_memory_budget();
    job->budget = &budget;
    wl_columns_begin_load();
    WlTrace *trace = load(paths, part, job, error);
    wl_columns_end_load();
    job->budget = NULL;
    job->is_out_of_memory = job->is_out_of_disk = FALSE;
    return trace;
}

WlTrace *wl_trace_load_all(const char *const *paths, WlJob *job, GError **error)
{
    return wl_trace_load_part(paths, WL_ALL_TIME, job, error);
}

WlTrace *wl_trace_load(const char *path, WlJob *job, GError **error)
{
    return wl_trace_load_all((const char *[]){path, NULL}, job, error);
}
