/* Taking a trace out of a zip or tar archive. path.h says how one is named. */
#pragma once

#include "base/file.h"
#include "base/job.h"
#include "readers/common/scratch.h"

typedef struct {
    const char *path;   /* Of the archive. */
    const char *member; /* The trace that is wanted; NULL if there should be only one. */
    guint64 packed_size;
    /* The name of a file's format, or NULL if it is no trace. */
    const char *(*name_format)(const WlFile *file);
    /* Not NULL for the start of what is known to be none, which is then not unpacked. */
    const char *(*name_foreign)(const guint8 *head, gsize size);
    GPtrArray *warnings;
    WlJob *job;
} WlUnpacking;

/* Either a nameless file without wrappings, or a folder within a scratch folder. */
typedef struct {
    WlFile *file;
    WlScratchFolder *scratch;
    char *folder;
} WlUnpacked;

gboolean wl_archive_recognise(const WlFile *file);
/* If there are several traces, the error is that of choice.h. Clear `unpacked` either way. */
gboolean wl_archive_unpack(const WlFile *archive, const WlUnpacking *unpacking,
                           WlUnpacked *unpacked, GError **error);
void wl_unpacked_clear(WlUnpacked *unpacked);
