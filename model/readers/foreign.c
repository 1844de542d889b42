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
    {257, MAGIC("ustar"), N_("This is a tar archive. Unpack it with “tar xf” and open the trace")},
    {0, MAGIC("PK\3\4"), N_("This is a zip archive. Unpack it with “unzip” and open the trace")},
    {0, MAGIC("7z\xbc\xaf"), N_("This is a 7-Zip archive. Unpack it with “7z x” first")},
    {4, MAGIC("1AY&SY"), N_("This is compressed with bzip2. Unpack it with “bunzip2” first")},
    {0, MAGIC("\x04\x22\x4d\x18"), N_("This is compressed with LZ4. Unpack it with “unlz4” first")},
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

/* A run of protobuf fields with the number 1, of which text that starts with a newline is not. */
static gboolean is_perfetto(const guint8 *head, gsize size)
{
    gsize at = 0;
    while (at < size) {
        if (head[at++] != 0x0a)
            return FALSE;
        guint64 length = 0;
        for (guint shift = 0; at < size && shift < 28; shift += 7) {
            length |= (guint64)(head[at] & 127) << shift;
            if (head[at++] < 128)
                break;
        }
        at += length;
    }
    for (gsize i = 0; i < size; i++)
        if (head[i] < '\t' || (head[i] > '\r' && head[i] < 0x1b))
            return TRUE;
    return FALSE;
}

static gboolean is_chrome_json(const guint8 *head, gsize size)
{
    return (*head == '{' || *head == '[') &&
           (memmem(head, size, MAGIC("raceEvents\"")) || memmem(head, size, MAGIC("\"ph\":")));
}

const char *wl_foreign_advice(const guint8 *head, gsize size)
{
    for (gsize i = 0; i < G_N_ELEMENTS(formats); i++)
        if (size >= formats[i].offset + formats[i].size &&
            memcmp(head + formats[i].offset, formats[i].magic, formats[i].size) == 0)
            return _(formats[i].advice);
    if (is_perfetto(head, size))
        return _("This is a Perfetto protobuf trace. Convert it with Perfetto’s “traceconv "
                 "systrace FILE trace.txt”, and open that");
    if (is_chrome_json(head, size))
        return _("This is a Chrome JSON trace. If it holds kernel events, “jq -r "
                 ".systemTraceEvents FILE” prints them as text that Wakeline reads");
    return NULL;
}
