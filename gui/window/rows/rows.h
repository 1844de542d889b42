#pragma once

#include "document.h"
#include "session/arrange.h"

/* Adds the row if need be, with those that come with it, and selects it. */
void wl_document_show_row(WlDocument *document, WlRowKey key);
