/* A Perfetto file is a run of packets, some of which hold more of them compressed. */
#pragma once

#include "base/file.h"
#include "base/job.h"
#include "readers/perfetto/wire.h"

typedef struct {
    /* Gets only packets whose own fields are whole. Returns whether to go on. */
    gboolean (*take)(WlProto packet, gpointer data);
    /* Packets are missing here. */
    void (*skip)(gpointer data);
    gpointer data;

    guint64 n_damaged; /* Places. */
    gboolean is_cut_off;
    const char *compression; /* Or NULL. */
} WlPackets;

gboolean wl_packets_recognise(const guint8 *head, gsize size);
/* Fails only past a limit. */
gboolean wl_packets_read(WlPackets *packets, const WlFile *file, WlJob *job, GError **error);
