/* For the files that make up WlDocument. */
#pragma once

#include "background.h"
#include "document.h"
#include "history.h"

struct _WlDocument {
    GObject parent;
    WlScene *scene;
    WlListed selected_event;
    guint32 revealed_task, selected_task;
    WlHistory history;
    gboolean keeps_view;
    char *message;
    WlBackground *measuring, *filtering;
    GPtrArray *filter_errors;
    WlListing *listed; /* NULL for all events. */
};

void wl_document_changed(WlDocument *self, WlChange what);
/* Works out anew, in the background, which events pass the scene's filters. */
void wl_document_run_filters(WlDocument *self);
