#include "readers/load.h"

#include <glib/gi18n-lib.h>

#include "base/error.h"
#include "base/text.h"
#include "readers/dat/reader.h"

#define HEAD_SIZE 4096

static const struct {
    gboolean (*recognise)(const guint8 *head, gsize size);
    gboolean (*read)(WlBuilder *builder, GError **error);
} formats[] = {
    {wl_dat_recognise, wl_dat_read},
};

static gboolean read_file(WlBuilder *builder, GError **error)
{
    WlFile *file = builder->trace->file = wl_file_open(builder->trace->path, error);
    if (!file)
        return FALSE;
    guint8 head[HEAD_SIZE];
    gsize size = wl_file_read(file, 0, head, sizeof head);
    if (size == 0)
        return wl_fail(error, WL_ERROR_NOT_A_TRACE, _("The file is empty, so it is not a trace"));
    for (gsize i = 0; i < G_N_ELEMENTS(formats); i++)
        if (formats[i].recognise(head, size))
            return formats[i].read(builder, error);
    return wl_fail(error, WL_ERROR_NOT_A_TRACE,
                   _("This is not a trace that Wakeline can read; it reads trace.dat files"));
}

WlTrace *wl_trace_load(const char *path, WlJob *job, GError **error)
{
    g_autoptr(WlBuilder) builder = wl_builder_new(path, job);
    WlTrace *trace = read_file(builder, error) ? wl_builder_finish(builder, error) : NULL;
    if (!trace) {
        g_autofree char *name = wl_printable(path);
        g_prefix_error(error, "%s: ", name);
    }
    return trace;
}
