#include "readers/foreign.h"

#include <glib/gi18n-lib.h>
#include <string.h>

#define MAGIC(text) text, sizeof(text) - 1

static const struct {
    gsize offset;
    const char *magic;
    gsize size;
    const char *advice;
} formats[] = {
    {0, MAGIC("7z\xbc\xaf"), N_("This is a 7-Zip archive. Unpack it with “7z x” first")},
    {0, MAGIC("\177ELF"),
     N_("This is a program or a memory dump, not a trace. From a kernel dump, the crash "
        "utility’s “trace dump -t” writes a trace.dat")},
    {0, MAGIC("KDUMP   "),
     N_("This is a kernel dump. The crash utility’s “trace dump -t” writes its trace.dat")},
    {0, MAGIC("\xc1\x1f\xfc\xc1"),
     N_("This is one stream of a CTF trace. Open the folder that holds it and its metadata")},
    {0, MAGIC("\xc1\xfc\x1f\xc1"),
     N_("This is one stream of a CTF trace. Open the folder that holds it and its metadata")},
    {0, MAGIC("\x07\x74\x61\x65"),
     N_("This is blktrace data, which blkparse reads. For Wakeline, record the kernel’s block "
        "events instead")},
    {0, MAGIC("\x5e\x97\xca\xfd"),
     N_("This is a Sysprof capture, which Sysprof opens. For Wakeline, record with “perf record” "
        "or “wakeline record”")},
    {0, MAGIC("PERFFILE"),
     N_("This is the first version of perf.data. Convert it to text with “perf script”")},
};

const char *wl_foreign_advice(const guint8 *head, gsize size)
{
    for (gsize i = 0; i < G_N_ELEMENTS(formats); i++)
        if (size >= formats[i].offset + formats[i].size &&
            memcmp(head + formats[i].offset, formats[i].magic, formats[i].size) == 0)
            return _(formats[i].advice);
    return NULL;
}
