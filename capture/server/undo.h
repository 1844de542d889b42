/* The steps that put the kernel back as it was, taken last to first.
 *
 * Each step goes into a journal under /run before the change that it undoes, and the journal is
 * locked for as long as its writer lives. So a journal that can be locked belongs to a recorder
 * that was killed, and the next one takes its steps. */
#pragma once

#include "common/report.h"
#include "kernel/kernel.h"

typedef struct WlUndo WlUndo;

/* First takes the steps of dead recorders. */
WlUndo *wl_undo_new(const WlReport *report);

void wl_undo_add_write(WlUndo *undo, const char *dir, const char *file, const char *text);
void wl_undo_add_append(WlUndo *undo, const char *dir, const char *file, const char *text);
void wl_undo_add_instance(WlUndo *undo, const char *instance_dir);

/* Forgets the last step, whose change was refused. */
void wl_undo_drop_last(WlUndo *undo);

/* Notes the settings as we leave them. If they differ after our death, someone has taken them
 * over, and they are no longer ours to reset. */
void wl_undo_seal(WlUndo *undo);

/* Keeps other recorders away from the top-level buffer and the global settings. */
gboolean wl_undo_claim_globals(WlUndo *undo, GError **error);

/* Takes the steps. One that fails is reported, and left to the next recorder. */
void wl_undo_finish(WlUndo *undo);
