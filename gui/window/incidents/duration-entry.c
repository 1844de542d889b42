#include "incidents/duration-entry.h"

gboolean wl_duration_entry_read(GtkEditable *entry, WlTime *duration)
{
    g_autofree char *text = g_strstrip(g_strdup(gtk_editable_get_text(entry)));
    *duration = 0;
    gboolean valid = !*text || wl_parse_duration(g_strdelimit(text, ",", '.'), duration);
    (valid ? gtk_widget_remove_css_class : gtk_widget_add_css_class)(GTK_WIDGET(entry), "error");
    return valid;
}
