/* The event types of a text trace, made as lines turn up: one for each name and layout. */
#pragma once

#include "readers/spool/spool.h"
#include "readers/text/pattern.h"

typedef struct WlCatalog WlCatalog;

WlCatalog *wl_catalog_new(WlSpool *spool);
void wl_catalog_free(WlCatalog *catalog);

/*
 * Finds the type of an event with this text, whose fields start `skip` bytes in, and sets the
 * event's type, record and size. The name may be "system:event". Fails for an event that the
 * trackers need and whose text lacks something. The record is valid until the next call.
 */
WlEventType *wl_catalog_read(WlCatalog *catalog, const char *name, const char *text, gsize skip,
                             WlEvent *event);
