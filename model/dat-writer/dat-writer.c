#include "dat-writer.h"

#include "base/file.h"
#include "scratch.h"

#include <string.h>
#include <zstd.h>

/* A reader unpacks a whole chunk to show one event, so chunks stay small. */
#define CHUNK_SIZE (64 * 1024)
#define ZSTD_LEVEL 1
#define SECTION_HEADER_SIZE 16
#define SECTION_COMPRESSED 1

/* A section has the id of the option that points to it. */
enum {
    ID_OPTIONS = 0,
    ID_BUFFER = 3,
    ID_CPU_COUNT = 8,
    ID_STRINGS = 15,
    ID_HEADERS = 16,
    ID_FTRACE_FORMATS = 17,
    ID_EVENT_FORMATS = 18,
    ID_KALLSYMS = 19,
    ID_PRINTK = 20,
    ID_CMDLINES = 21,
    ID_TEXT_BUFFER = 22,
};

/* One CPU's data: the blocks in the scratch file, then `packed`, then `plain`. */
typedef struct {
    GArray *blocks; /* guint64 offsets in the scratch file */
    GByteArray *packed;
    GByteArray *plain;
    guint32 n_chunks;
    ZSTD_CCtx *zstd;
} Stream;

struct WlDatBuffer {
    WlDatWriter *writer;
    char *name, *clock;
    guint page_size; /* 0 for text */
    guint n_streams;
    Stream *streams;
};

typedef struct {
    char *name;
    guint32 n_formats;
    GByteArray *formats;
} System;

struct WlDatWriter {
    WlDatLayout layout;
    WlDatScratch scratch;
    guint n_cpus;
    GString *blobs[WL_DAT_N_BLOBS];
    GPtrArray *systems; /* System; the first is ftrace, which has a section of its own */
    GPtrArray *buffers;
    GByteArray *options;
    GByteArray *descriptions; /* of the sections */
};

static void store_number(const WlDatWriter *writer, guint8 *at, guint64 value, guint size)
{
    for (guint i = 0; i < size; i++)
        at[writer->layout.big_endian ? size - 1 - i : i] = value >> (8 * i);
}

static void put_number(const WlDatWriter *writer, GByteArray *out, guint64 value, guint size)
{
    guint8 bytes[8];
    store_number(writer, bytes, value, size);
    g_byte_array_append(out, bytes, size);
}

static void put_string(GByteArray *out, const char *text)
{
    g_byte_array_append(out, (const guint8 *)text, strlen(text) + 1);
}

static void put_blob(const WlDatWriter *writer, GByteArray *out, WlDatBlob blob, guint size_width)
{
    put_number(writer, out, writer->blobs[blob]->len, size_width);
    g_byte_array_append(out, (const guint8 *)writer->blobs[blob]->str, writer->blobs[blob]->len);
}

static void put_option(const WlDatWriter *writer, GByteArray *out, guint16 id, const void *payload,
                       gsize size)
{
    put_number(writer, out, id, 2);
    put_number(writer, out, size, 4);
    g_byte_array_append(out, payload, size);
}

static void put_number_option(const WlDatWriter *writer, GByteArray *out, guint16 id, guint64 value,
                              guint size)
{
    guint8 bytes[8];
    store_number(writer, bytes, value, size);
    put_option(writer, out, id, bytes, size);
}

static void put_compressed(const WlDatWriter *writer, GByteArray *out, const GByteArray *plain,
                           ZSTD_CCtx **zstd)
{
    gsize start = out->len, bound = ZSTD_compressBound(plain->len);
    if (!*zstd)
        *zstd = ZSTD_createCCtx();
    if (!*zstd)
        g_error("zstd: out of memory");
    g_byte_array_set_size(out, start + 8 + bound);
    gsize size =
        ZSTD_compressCCtx(*zstd, out->data + start + 8, bound, plain->data, plain->len, ZSTD_LEVEL);
    if (ZSTD_isError(size)) /* With room for the bound, only memory can run out. */
        g_error("zstd: %s", ZSTD_getErrorName(size));
    store_number(writer, out->data + start, size, 4);
    store_number(writer, out->data + start + 4, plain->len, 4);
    g_byte_array_set_size(out, start + 8 + size);
}

static void free_system(gpointer data)
{
    System *system = data;
    g_free(system->name);
    g_byte_array_unref(system->formats);
    g_free(system);
}

static System *find_system(WlDatWriter *writer, const char *name)
{
    for (guint i = 0; i < writer->systems->len; i++) {
        System *system = writer->systems->pdata[i];
        if (g_str_equal(system->name, name))
            return system;
    }
    System *system = g_new(System, 1);
    *system = (System){.name = g_strdup(name), .formats = g_byte_array_new()};
    g_ptr_array_add(writer->systems, system);
    return system;
}

static void free_buffer(gpointer data)
{
    WlDatBuffer *buffer = data;
    for (guint i = 0; i < buffer->n_streams; i++) {
        g_array_unref(buffer->streams[i].blocks);
        g_byte_array_unref(buffer->streams[i].packed);
        g_byte_array_unref(buffer->streams[i].plain);
        ZSTD_freeCCtx(buffer->streams[i].zstd);
    }
    g_free(buffer->streams);
    g_free(buffer->name);
    g_free(buffer->clock);
    g_free(buffer);
}

WlDatWriter *wl_dat_writer_new(const WlDatLayout *layout, int scratch_fd)
{
    WlDatWriter *writer = g_new0(WlDatWriter, 1);
    writer->layout = *layout;
    wl_dat_scratch_init(&writer->scratch, scratch_fd);
    for (guint i = 0; i < WL_DAT_N_BLOBS; i++)
        writer->blobs[i] = g_string_new(NULL);
    writer->systems = g_ptr_array_new_with_free_func(free_system);
    writer->buffers = g_ptr_array_new_with_free_func(free_buffer);
    writer->options = g_byte_array_new();
    writer->descriptions = g_byte_array_new();
    find_system(writer, "ftrace");
    return writer;
}

void wl_dat_writer_free(WlDatWriter *writer)
{
    wl_dat_scratch_clear(&writer->scratch);
    for (guint i = 0; i < WL_DAT_N_BLOBS; i++)
        g_string_free(writer->blobs[i], TRUE);
    g_ptr_array_unref(writer->systems);
    g_ptr_array_unref(writer->buffers);
    g_byte_array_unref(writer->options);
    g_byte_array_unref(writer->descriptions);
    g_free(writer);
}

void wl_dat_writer_reserve(WlDatWriter *writer, guint64 bytes)
{
    wl_dat_scratch_reserve(&writer->scratch, bytes);
}

void wl_dat_writer_set_blob(WlDatWriter *writer, WlDatBlob blob, const char *text, gsize size)
{
    g_string_append_len(g_string_truncate(writer->blobs[blob], 0), text, size);
}

void wl_dat_writer_add_format(WlDatWriter *writer, const char *system, const char *text, gsize size)
{
    System *found = find_system(writer, system);
    found->n_formats++;
    put_number(writer, found->formats, size, 8);
    g_byte_array_append(found->formats, (const guint8 *)text, size);
}

void wl_dat_writer_add_option(WlDatWriter *writer, guint16 id, const void *payload, gsize size)
{
    put_option(writer, writer->options, id, payload, size);
}

WlDatBuffer *wl_dat_writer_add_buffer(WlDatWriter *writer, const char *name, const char *clock,
                                      guint page_size, guint n_cpus)
{
    WlDatBuffer *buffer = g_new(WlDatBuffer, 1);
    *buffer = (WlDatBuffer){.writer = writer,
                            .name = g_strdup(name),
                            .clock = g_strdup(clock),
                            .page_size = page_size,
                            .n_streams = n_cpus,
                            .streams = g_new(Stream, n_cpus)};
    for (guint i = 0; i < n_cpus; i++)
        buffer->streams[i] = (Stream){.blocks = g_array_new(FALSE, FALSE, sizeof(guint64)),
                                      .packed = g_byte_array_new(),
                                      .plain = g_byte_array_new()};
    writer->n_cpus = MAX(writer->n_cpus, n_cpus);
    g_ptr_array_add(writer->buffers, buffer);
    return buffer;
}

WlDatBuffer *wl_dat_writer_add_text_buffer(WlDatWriter *writer, const char *name, const char *clock,
                                           guint n_cpus)
{
    writer->n_cpus = MAX(writer->n_cpus, n_cpus);
    return wl_dat_writer_add_buffer(writer, name, clock, 0, 1);
}

static void end_chunk(const WlDatWriter *writer, Stream *stream)
{
    if (stream->plain->len == 0)
        return;
    put_compressed(writer, stream->packed, stream->plain, &stream->zstd);
    g_byte_array_set_size(stream->plain, 0);
    stream->n_chunks++;
}

gboolean wl_dat_buffer_append(WlDatBuffer *buffer, guint cpu, const void *pages, gsize size,
                              GError **error)
{
    gsize unit = MAX(buffer->page_size, 1);
    g_return_val_if_fail(cpu < buffer->n_streams && size % unit == 0, FALSE);

    WlDatWriter *writer = buffer->writer;
    Stream *stream = &buffer->streams[cpu];
    gsize chunk_size = MAX(CHUNK_SIZE / unit, 1) * unit;
    for (gsize done = 0, step; done < size; done += step) {
        step = MIN(size - done, chunk_size - stream->plain->len);
        g_byte_array_append(stream->plain, (const guint8 *)pages + done, step);
        if (stream->plain->len == chunk_size)
            end_chunk(writer, stream);
    }
    while (writer->scratch.fd >= 0 && stream->packed->len >= WL_DAT_SCRATCH_BLOCK_SIZE) {
        guint64 offset;
        if (!wl_dat_scratch_put(&writer->scratch, stream->packed->data, &offset, error))
            return FALSE;
        g_array_append_val(stream->blocks, offset);
        g_byte_array_remove_range(stream->packed, 0, WL_DAT_SCRATCH_BLOCK_SIZE);
    }
    return TRUE;
}

static guint64 packed_size(const Stream *stream)
{
    return (guint64)stream->blocks->len * WL_DAT_SCRATCH_BLOCK_SIZE + stream->packed->len;
}

/* With the count of chunks that leads each stream. */
static guint64 buffer_size(const WlDatBuffer *buffer)
{
    guint64 size = 0;
    for (guint i = 0; i < buffer->n_streams; i++)
        size += 4 + packed_size(&buffer->streams[i]);
    return size;
}

guint64 wl_dat_writer_get_data_size(const WlDatWriter *writer)
{
    guint64 size = 0;
    for (guint i = 0; i < writer->buffers->len; i++)
        size += buffer_size(writer->buffers->pdata[i]);
    return size;
}

static guint16 buffer_id(const WlDatBuffer *buffer)
{
    return buffer->page_size ? ID_BUFFER : ID_TEXT_BUFFER;
}

static void put_section_header(WlDatWriter *writer, GByteArray *out, guint16 id,
                               const char *description, guint64 size)
{
    put_number(writer, out, id, 2);
    put_number(writer, out, id == ID_OPTIONS ? 0 : SECTION_COMPRESSED, 2);
    put_number(writer, out, writer->descriptions->len, 4);
    put_number(writer, out, size, 8);
    put_string(writer->descriptions, description);
}

/* Moves `body` into a section of `out`, and adds the option that points to it. */
static void put_section(WlDatWriter *writer, GByteArray *out, guint16 id, const char *description,
                        GByteArray *body)
{
    gsize start = out->len;
    ZSTD_CCtx *zstd = NULL;
    put_section_header(writer, out, id, description, 0);
    put_compressed(writer, out, body, &zstd);
    ZSTD_freeCCtx(zstd);
    store_number(writer, out->data + start + 8, out->len - start - SECTION_HEADER_SIZE, 8);
    if (id != ID_STRINGS)
        put_number_option(writer, writer->options, id, start, 8);
    g_byte_array_set_size(body, 0);
}

static void put_formats(const WlDatWriter *writer, GByteArray *out, const System *system)
{
    put_number(writer, out, system->n_formats, 4);
    g_byte_array_append(out, system->formats->data, system->formats->len);
}

static void put_metadata(WlDatWriter *writer, GByteArray *out)
{
    g_autoptr(GByteArray) body = g_byte_array_new();
    put_string(body, "header_page");
    put_blob(writer, body, WL_DAT_HEADER_PAGE, 8);
    put_string(body, "header_event");
    put_blob(writer, body, WL_DAT_HEADER_EVENT, 8);
    put_section(writer, out, ID_HEADERS, "headers", body);

    put_formats(writer, body, writer->systems->pdata[0]);
    put_section(writer, out, ID_FTRACE_FORMATS, "ftrace formats", body);

    put_number(writer, body, writer->systems->len - 1, 4);
    for (guint i = 1; i < writer->systems->len; i++) {
        const System *system = writer->systems->pdata[i];
        put_string(body, system->name);
        put_formats(writer, body, system);
    }
    put_section(writer, out, ID_EVENT_FORMATS, "event formats", body);

    put_blob(writer, body, WL_DAT_KALLSYMS, 4);
    put_section(writer, out, ID_KALLSYMS, "kallsyms", body);
    put_blob(writer, body, WL_DAT_PRINTK_FORMATS, 4);
    put_section(writer, out, ID_PRINTK, "printk formats", body);
    put_blob(writer, body, WL_DAT_SAVED_CMDLINES, 8);
    put_section(writer, out, ID_CMDLINES, "task names", body);
}

/* All options, given that the buffers' sections follow each other from `offset`. */
static GByteArray *build_options(const WlDatWriter *writer, guint64 offset)
{
    GByteArray *out = g_byte_array_new();
    g_byte_array_append(out, writer->options->data, writer->options->len);
    put_number_option(writer, out, ID_CPU_COUNT, writer->n_cpus, 4);
    for (guint i = 0; i < writer->buffers->len; i++) {
        const WlDatBuffer *buffer = writer->buffers->pdata[i];
        g_autoptr(GByteArray) option = g_byte_array_new();
        put_number(writer, option, offset, 8);
        put_string(option, buffer->name);
        put_string(option, buffer->clock);
        if (buffer->page_size) {
            put_number(writer, option, buffer->page_size, 4);
            put_number(writer, option, buffer->n_streams, 4);
            guint64 at = offset + SECTION_HEADER_SIZE;
            for (guint cpu = 0; cpu < buffer->n_streams; cpu++) {
                guint64 size = packed_size(&buffer->streams[cpu]);
                put_number(writer, option, cpu, 4);
                put_number(writer, option, at, 8);
                put_number(writer, option, size, 8); /* less the chunk count, as in trace-cmd */
                at += 4 + size;
            }
        }
        put_option(writer, out, buffer_id(buffer), option->data, option->len);
        offset += SECTION_HEADER_SIZE + buffer_size(buffer);
    }
    put_number_option(writer, out, ID_OPTIONS, 0, 8);
    return out;
}

static void put_head(WlDatWriter *writer, GByteArray *out)
{
    put_string(out, "\027\010\104tracing7");
    put_number(writer, out, writer->layout.big_endian ? 1 : 0, 1);
    put_number(writer, out, writer->layout.long_size, 1);
    put_number(writer, out, writer->layout.page_size, 4);
    put_string(out, "zstd");
    put_string(out, ZSTD_versionString());
    gsize options_pointer = out->len;
    put_number(writer, out, 0, 8);
    put_metadata(writer, out);
    store_number(writer, out->data + options_pointer, out->len, 8);

    /* The options' size decides where the buffers lie, and does not depend on it. */
    g_autoptr(GByteArray) draft = build_options(writer, 0);
    put_section_header(writer, out, ID_OPTIONS, "options", draft->len);
    g_autoptr(GByteArray) options = build_options(writer, out->len + draft->len);
    g_byte_array_append(out, options->data, options->len);
}

/* Writes `bytes` and empties it. */
static gboolean flush(int fd, GByteArray *bytes, GError **error)
{
    if (!wl_write_all(fd, bytes->data, bytes->len, error))
        return FALSE;
    g_byte_array_set_size(bytes, 0);
    return TRUE;
}

static gboolean write_stream(WlDatWriter *writer, Stream *stream, int fd, GByteArray *out,
                             GError **error)
{
    put_number(writer, out, stream->n_chunks, 4);
    if (!flush(fd, out, error))
        return FALSE;
    for (guint i = 0; i < stream->blocks->len; i++) {
        guint64 offset = g_array_index(stream->blocks, guint64, i);
        g_byte_array_set_size(out, WL_DAT_SCRATCH_BLOCK_SIZE);
        if (!wl_dat_scratch_take(&writer->scratch, offset, out->data, error) ||
            !flush(fd, out, error))
            return FALSE;
    }
    return flush(fd, stream->packed, error);
}

gboolean wl_dat_writer_finish(WlDatWriter *writer, int fd, GError **error)
{
    for (guint i = 0; i < writer->buffers->len; i++) {
        WlDatBuffer *buffer = writer->buffers->pdata[i];
        for (guint cpu = 0; cpu < buffer->n_streams; cpu++)
            end_chunk(writer, &buffer->streams[cpu]);
    }
    wl_dat_scratch_release_reserve(&writer->scratch);

    g_autoptr(GByteArray) out = g_byte_array_new();
    put_head(writer, out);
    for (guint i = 0; i < writer->buffers->len; i++) {
        WlDatBuffer *buffer = writer->buffers->pdata[i];
        put_section_header(writer, out, buffer_id(buffer), "buffer", buffer_size(buffer));
        for (guint cpu = 0; cpu < buffer->n_streams; cpu++)
            if (!write_stream(writer, &buffer->streams[cpu], fd, out, error))
                return FALSE;
    }
    put_section(writer, out, ID_STRINGS, "strings", writer->descriptions);
    return flush(fd, out, error);
}
