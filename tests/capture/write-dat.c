/* write-dat big|little LONG-SIZE PAGE-SIZE PAGES [SCRATCH]: writes a trace of made-up pages to
 * standard output. Each of CPUs 0 and 2 of three gets PAGES pages, full of "tick" events whose
 * field `n` is a number that does not compress. */
#include "dat-writer/dat-writer.h"

#include <fcntl.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#define RECORD_SIZE 12

static const char format[] = "name: tick\nID: 7\nformat:\n"
                             "\tfield:unsigned short common_type;\toffset:0;\tsize:2;\tsigned:0;\n"
                             "\tfield:unsigned char common_flags;\toffset:2;\tsize:1;\tsigned:0;\n"
                             "\tfield:int common_pid;\toffset:4;\tsize:4;\tsigned:1;\n\n"
                             "\tfield:unsigned int n;\toffset:8;\tsize:4;\tsigned:0;\n\n"
                             "print fmt: \"n=%u\", REC->n\n";

static guint8 *put(const WlDatLayout *layout, guint8 *at, guint64 value, guint size)
{
    for (guint i = 0; i < size; i++)
        at[layout->big_endian ? size - 1 - i : i] = value >> (8 * i);
    return at + size;
}

/* Event number i happens at 2 * i ns, and holds i * 2654435761. */
static void fill(const WlDatLayout *layout, guint8 *page, guint32 *i)
{
    guint n_records = (layout->page_size - 8 - layout->long_size) / (4 + RECORD_SIZE);
    guint8 *at = put(layout, page, 2 * (guint64)*i, 8);
    at = put(layout, at, n_records * (4 + RECORD_SIZE), layout->long_size);
    for (guint record = 0; record < n_records; record++, ++*i) {
        guint32 type = RECORD_SIZE / 4, delta = record ? 2 : 0;
        at = put(layout, at, layout->big_endian ? type << 27 | delta : delta << 5 | type, 4);
        at = put(layout, put(layout, put(layout, at, 7, 2), 0, 2), 42, 4);
        at = put(layout, at, *i * 2654435761U, 4);
    }
}

int main(int argc, char **argv)
{
    if (argc < 5)
        return 2;
    const WlDatLayout layout = {g_str_equal(argv[1], "big"), strtoul(argv[2], NULL, 10),
                                strtoul(argv[3], NULL, 10)};
    int scratch = argc > 5 ? open(argv[5], O_RDWR | O_CREAT, 0600) : -1;
    g_autoptr(WlDatWriter) writer = wl_dat_writer_new(&layout, scratch);
    g_autofree char *header = g_strdup_printf(
        "\tfield: u64 timestamp;\toffset:0;\tsize:8;\tsigned:0;\n"
        "\tfield: local_t commit;\toffset:8;\tsize:%u;\tsigned:1;\n"
        "\tfield: int overwrite;\toffset:8;\tsize:1;\tsigned:1;\n"
        "\tfield: char data;\toffset:%u;\tsize:%u;\tsigned:0;\n",
        layout.long_size, 8 + layout.long_size, layout.page_size - 8 - layout.long_size);
    wl_dat_writer_reserve(writer, 1 << 20);
    wl_dat_writer_set_blob(writer, WL_DAT_HEADER_PAGE, header, strlen(header));
    wl_dat_writer_set_blob(writer, WL_DAT_SAVED_CMDLINES, "42 clock\n", strlen("42 clock\n"));
    wl_dat_writer_add_format(writer, "test", format, strlen(format));

    WlDatBuffer *buffer = wl_dat_writer_add_buffer(writer, "", "mono", layout.page_size, 3);
    g_autofree guint8 *page = g_malloc0(layout.page_size);
    g_autoptr(GError) error = NULL;
    guint32 i = 0;
    for (long n = 0; n < 2 * strtol(argv[4], NULL, 10) && !error; n++) {
        fill(&layout, page, &i);
        wl_dat_buffer_append(buffer, n % 2 * 2, page, layout.page_size, &error);
    }
    if (!error && wl_dat_writer_finish(writer, STDOUT_FILENO, &error))
        return 0;
    g_printerr("%s\n", error->message);
    return 1;
}
