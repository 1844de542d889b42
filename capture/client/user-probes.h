/* Turns --uprobe, --uretprobe and --usdt into open files and offsets, with the user's rights. */
#pragma once

#include "common/report.h"
#include "common/setup.h"

typedef struct {
    char *definition; /* the text of a WL_MESSAGE_BINARY */
    WlFd binary;
} WlUserProbe;

GPtrArray *wl_user_probes_resolve(const WlSetup *setup, const WlReport *report, GError **error);
