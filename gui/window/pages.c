#include "pages.h"

#include <glib/gi18n.h>

#include "events/event-view.h"
#include "tasks/task-list.h"

/* `make` returns NULL when the trace has nothing for the page. */
static const struct {
    const char *name, *title;
    gboolean at_side;
    GtkWidget *(*make)(WlDocument *document);
} pages[] = {
    {"tasks", N_("Tasks"), TRUE, wl_task_list_new},
    {"events", N_("Events"), FALSE, wl_event_list_new},
};

void wl_add_pages(WlDocument *document, GtkStack *side, GtkStack *bottom)
{
    for (gsize i = 0; i < G_N_ELEMENTS(pages); i++) {
        GtkWidget *page = pages[i].make(document);
        if (page)
            gtk_stack_add_titled(pages[i].at_side ? side : bottom, page, pages[i].name,
                                 _(pages[i].title));
    }
}
