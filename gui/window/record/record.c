#include "record/dialog.h"
#include "shell/features.h"

/* The dialog lives as long as its window, and so keeps its settings for the next recording. */
static void record(GSimpleAction *action, GVariant *parameter, gpointer window)
{
    WlRecordDialog *dialog = g_object_get_data(window, "record-dialog");
    if (!dialog) {
        dialog = wl_record_dialog_new(window);
        g_object_set_data(window, "record-dialog", dialog);
    }
    wl_record_dialog_present(dialog);
}

void wl_record_install(WlWindow *window)
{
    static const GActionEntry entries[] = {{.name = "record", .activate = record}};
    g_action_map_add_action_entries(G_ACTION_MAP(window), entries, G_N_ELEMENTS(entries), window);
}
