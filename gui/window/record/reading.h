/* The recorder's arguments, as the parts of the form add them. */
#pragma once

#include "widgets/widgets.h"

typedef struct {
    GStrvBuilder *words;
    const char *problem; /* With the first field that is wrong. */
} WlReading;

/* Marks a field that is wrong. An empty one only lacks something, and is not marked. */
static inline void wl_reading_check(WlReading *reading, GtkEditable *field, gboolean valid,
                                    const char *problem)
{
    if (field)
        wl_set_css_class(GTK_WIDGET(field), "error", !valid && *gtk_editable_get_text(field));
    if (!valid && !reading->problem)
        reading->problem = problem;
}
