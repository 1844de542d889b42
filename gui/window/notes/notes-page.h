/* The list of a document's notes. */
#pragma once

#include <gtk/gtk.h>

#include "document.h"

#define WL_TYPE_NOTES_PAGE (wl_notes_page_get_type())
G_DECLARE_FINAL_TYPE(WlNotesPage, wl_notes_page, WL, NOTES_PAGE, GtkBox)

GtkWidget *wl_notes_page_new(WlDocument *document);
