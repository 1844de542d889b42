#include "widgets/recent.h"

#include <glib/gi18n.h>

#include "base/text.h"
#include "readers/archive/path.h"

/*
 * File dialogs add whatever is chosen under the application's name, so traces go under another. GTK
 * drops a group whose name lies at an address with a zero first byte, so groups are only read.
 */
#define MARK "wakeline-traces"

void wl_recent_add(const char *path)
{
    g_autoptr(GFile) file = g_file_new_for_path(path);
    g_autofree char *uri = g_file_get_uri(file);
    GtkRecentData data = {
        .mime_type = "application/octet-stream", .app_name = MARK, .app_exec = "wakeline %f"};
    if (wl_path_test(path, G_FILE_TEST_IS_REGULAR | G_FILE_TEST_IS_DIR))
        gtk_recent_manager_add_full(gtk_recent_manager_get_default(), uri, &data);
}

static int compare_latest_first(gconstpointer a, gconstpointer b)
{
    return g_date_time_compare(gtk_recent_info_get_modified((GtkRecentInfo *)b),
                               gtk_recent_info_get_modified((GtkRecentInfo *)a));
}

GStrv wl_recent_list(guint most)
{
    g_autoptr(GStrvBuilder) paths = g_strv_builder_new();
    GList *items = g_list_sort(gtk_recent_manager_get_items(gtk_recent_manager_get_default()),
                               compare_latest_first);
    for (GList *item = items; item && most > 0; item = item->next) {
        if (!gtk_recent_info_has_application(item->data, MARK) &&
            !gtk_recent_info_has_group(item->data, MARK))
            continue;
        g_autofree char *path =
            g_filename_from_uri(gtk_recent_info_get_uri(item->data), NULL, NULL);
        if (path && wl_path_test(path, G_FILE_TEST_EXISTS)) {
            g_strv_builder_add(paths, path);
            most--;
        }
    }
    g_list_free_full(items, (GDestroyNotify)gtk_recent_info_unref);
    return g_strv_builder_end(paths);
}

char *wl_folder_label(const char *path)
{
    g_autofree char *folder = g_path_get_dirname(path);
    const char *home = g_get_home_dir();
    const char *rest = g_str_has_prefix(folder, home) ? folder + strlen(home) : NULL;
    if (rest && !*rest)
        return g_strdup(_("Home"));
    gboolean in_home = rest && *rest == '/';
    g_autofree char *label = in_home ? g_strconcat("~", rest, NULL) : g_strdup(folder);
    return wl_printable(label);
}
