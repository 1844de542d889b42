#include "record/preset-row.h"

#include <glib/gi18n.h>
#include <string.h>

#include "record/recorder.h"
#include "widgets/choosers.h"
#include "widgets/widgets.h"

#define SUFFIX ".preset"
#define EXCLUSION "exclude="

static const struct {
    const char *name, *title;
} titles[] = {
    {"latency", N_("Latency")},       {"scheduler", N_("Scheduler")},
    {"interrupts", N_("Interrupts")}, {"syscalls", N_("System Calls")},
    {"block", N_("Block I/O")},       {"power", N_("Power")},
    {"bpf", N_("BPF Output")},        {"everything", N_("Everything")},
    {"none", N_("Markers Only")},
};

struct _WlPresetRow {
    AdwComboRow parent;
    WlRecorder *listing, *writing;
    GPtrArray *presets, *arriving; /* JsonObject */
    char *name;                    /* Of the chosen one. */
    gboolean filling;

    GStrv settings; /* What is being saved. */
    char *new_name; /* NULL for an export. */
    gboolean importing, written;
};

G_DEFINE_FINAL_TYPE(WlPresetRow, wl_preset_row, ADW_TYPE_COMBO_ROW)

static GtkWindow *window_of(WlPresetRow *self)
{
    return GTK_WINDOW(gtk_widget_get_root(GTK_WIDGET(self)));
}

static void complain(WlPresetRow *self, const char *heading, const char *error)
{
    GtkWidget *dialog = adw_message_dialog_new(window_of(self), heading, error);
    adw_message_dialog_add_response(ADW_MESSAGE_DIALOG(dialog), "close", _("_Close"));
    gtk_window_present(GTK_WINDOW(dialog));
}

static JsonObject *find(WlPresetRow *self, const char *name)
{
    for (guint i = 0; i < self->presets->len; i++)
        if (g_str_equal(wl_message_text(self->presets->pdata[i], "name"), name))
            return self->presets->pdata[i];
    return NULL;
}

static const char *built_in_title(const char *name)
{
    for (gsize i = 0; i < G_N_ELEMENTS(titles); i++)
        if (g_str_equal(titles[i].name, name))
            return _(titles[i].title);
    return NULL;
}

/* With all that it sets besides events, since the other rows do not show that. */
static char *describe(JsonObject *preset)
{
    g_auto(GStrv) settings = wl_message_list(preset, "settings");
    g_autofree char *joined = g_strjoinv(" · ", settings);
    const char *description = wl_message_text(preset, "description");
    if (!*description && !*joined)
        description = _("Your own choice of events");
    return g_strdup_printf("%s%s%s", description, *description && *joined ? "\n" : "", joined);
}

static void on_selected(WlPresetRow *self)
{
    guint selected = adw_combo_row_get_selected(ADW_COMBO_ROW(self));
    if (self->filling || selected >= self->presets->len)
        return;
    g_free(self->name);
    self->name = g_strdup(wl_message_text(self->presets->pdata[selected], "name"));
    g_autofree char *subtitle = describe(self->presets->pdata[selected]);
    adw_action_row_set_subtitle(ADW_ACTION_ROW(self), subtitle);
    g_signal_emit_by_name(self, "changed");
}

static void on_preset(gpointer owner, const char *type, JsonObject *message)
{
    if (g_str_equal(type, "preset"))
        g_ptr_array_add(WL_PRESET_ROW(owner)->arriving, json_object_ref(message));
}

static void on_listed(gpointer owner, const char *error)
{
    WlPresetRow *self = owner;
    if (error) {
        complain(self, _("Could Not List the Presets"), error);
        return;
    }
    g_ptr_array_set_size(self->presets, 0);
    g_autoptr(GtkStringList) labels = gtk_string_list_new(NULL);
    guint selected = 0;
    for (guint i = 0; i < self->arriving->len; i++) {
        const char *name = wl_message_text(self->arriving->pdata[i], "name");
        const char *title = built_in_title(name);
        g_ptr_array_add(self->presets, json_object_ref(self->arriving->pdata[i]));
        gtk_string_list_append(labels, title ? title : name);
        selected = g_str_equal(name, self->name) ? i : selected;
    }
    self->filling = TRUE;
    adw_combo_row_set_model(ADW_COMBO_ROW(self), G_LIST_MODEL(labels));
    adw_combo_row_set_selected(ADW_COMBO_ROW(self), selected);
    self->filling = FALSE;
    on_selected(self);
}

void wl_preset_row_reload(WlPresetRow *self)
{
    static const WlRecorderListener listener = {on_preset, NULL, on_listed};
    static const char *const arguments[] = {"check", "--json", "--presets", NULL};
    g_ptr_array_set_size(self->arriving, 0);
    wl_recorder_start(&self->listing, arguments, &listener, self);
}

const char *wl_preset_row_name(WlPresetRow *self)
{
    return self->name;
}

void wl_preset_row_get_events(WlPresetRow *self, GStrv *patterns, GStrv *excluded)
{
    JsonObject *preset = find(self, self->name);
    g_auto(GStrv) settings = preset ? wl_message_list(preset, "settings") : NULL;
    g_autoptr(GStrvBuilder) exclusions = g_strv_builder_new();
    for (GStrv setting = settings; setting && *setting; setting++)
        if (g_str_has_prefix(*setting, EXCLUSION))
            g_strv_builder_add(exclusions, *setting + strlen(EXCLUSION));
    *patterns = preset ? wl_message_list(preset, "events") : NULL;
    *excluded = g_strv_builder_end(exclusions);
}

static void on_write_message(gpointer owner, const char *type, JsonObject *message)
{
    WL_PRESET_ROW(owner)->written |= g_str_equal(type, "saved");
}

static void on_written(gpointer owner, const char *error)
{
    WlPresetRow *self = owner;
    if (!self->written) {
        complain(self,
                 self->importing ? _("Could Not Import the Settings")
                                 : _("Could Not Save the Settings"),
                 error);
    } else if (self->new_name) {
        g_free(self->name);
        self->name = g_steal_pointer(&self->new_name);
        g_signal_emit_by_name(self, "adopted");
        wl_preset_row_reload(self);
    }
}

static void write_preset(gpointer owner, const char *name_or_path)
{
    static const WlRecorderListener listener = {on_write_message, NULL, on_written};
    WlPresetRow *self = owner;
    g_autoptr(GStrvBuilder) builder = g_strv_builder_new();
    g_strv_builder_add_many(builder, "record", "--json", "--force", "--save-preset", name_or_path,
                            NULL);
    g_strv_builder_addv(builder, (const char **)self->settings);
    g_auto(GStrv) arguments = g_strv_builder_end(builder);
    self->written = FALSE;
    wl_recorder_start(&self->writing, (const char *const *)arguments, &listener, self);
}

static char *typed_name(AdwMessageDialog *dialog)
{
    GtkEditable *entry = GTK_EDITABLE(adw_message_dialog_get_extra_child(dialog));
    return wl_entry_text(entry);
}

static void judge_name(AdwMessageDialog *dialog)
{
    g_autofree char *name = typed_name(dialog);
    gboolean is_path = strchr(name, '/') || g_str_has_suffix(name, SUFFIX);
    gboolean is_built_in = built_in_title(name) != NULL;
    gboolean replaces = !is_built_in && find(g_object_get_data(G_OBJECT(dialog), "row"), name);
    adw_message_dialog_set_body(dialog, is_path       ? _("Use a name, not a file name.")
                                        : is_built_in ? _("A built-in preset has this name.")
                                        : replaces    ? _("You have a preset of this name already.")
                                                      : _("It will work in a terminal too."));
    adw_message_dialog_set_response_enabled(dialog, "save", *name && !is_path && !is_built_in);
    adw_message_dialog_set_response_label(dialog, "save", replaces ? _("_Replace") : _("_Save"));
    adw_message_dialog_set_response_appearance(
        dialog, "save", replaces ? ADW_RESPONSE_DESTRUCTIVE : ADW_RESPONSE_SUGGESTED);
}

static void on_named(AdwMessageDialog *dialog, const char *response, WlPresetRow *self)
{
    if (!adw_message_dialog_get_response_enabled(dialog, "save"))
        return;
    g_free(self->new_name);
    self->new_name = typed_name(dialog);
    write_preset(self, self->new_name);
}

static void ask_for_name(WlPresetRow *self, const char *heading, const char *suggestion)
{
    AdwMessageDialog *dialog =
        ADW_MESSAGE_DIALOG(adw_message_dialog_new(window_of(self), heading, NULL));
    GtkWidget *entry = g_object_new(GTK_TYPE_ENTRY, "text", suggestion, "placeholder-text",
                                    _("Name"), "activates-default", TRUE, NULL);
    g_object_set_data(G_OBJECT(dialog), "row", self);
    adw_message_dialog_set_extra_child(dialog, entry);
    adw_message_dialog_add_responses(dialog, "close", _("_Cancel"), "save", _("_Save"), NULL);
    adw_message_dialog_set_default_response(dialog, "save");
    g_signal_connect_swapped(entry, "changed", G_CALLBACK(judge_name), dialog);
    g_signal_connect_object(dialog, "response::save", G_CALLBACK(on_named), self, 0);
    judge_name(dialog);
    gtk_window_present(GTK_WINDOW(dialog));
    gtk_widget_grab_focus(entry);
}

static void keep_settings(WlPresetRow *self, GStrv settings, gboolean importing)
{
    g_strfreev(self->settings);
    self->settings = g_strdupv(settings);
    self->importing = importing;
    g_clear_pointer(&self->new_name, g_free);
}

void wl_preset_row_save(WlPresetRow *self, GStrv settings)
{
    keep_settings(self, settings, FALSE);
    ask_for_name(self, _("Save as Preset"), "");
}

void wl_preset_row_export(WlPresetRow *self, GStrv settings)
{
    keep_settings(self, settings, FALSE);
    g_autofree char *file = g_strconcat(self->name, SUFFIX, NULL);
    wl_choose_file_to_save(window_of(self), _("Export Settings"), file, write_preset, self);
}

static void import_chosen(gpointer owner, const char *path)
{
    g_autofree char *name = g_filename_display_basename(path);
    if (g_str_has_suffix(name, SUFFIX))
        name[strlen(name) - strlen(SUFFIX)] = '\0';
    keep_settings(owner, (char *[]){"--preset", (char *)path, NULL}, TRUE);
    ask_for_name(owner, _("Import as Preset"), name);
}

void wl_preset_row_import(WlPresetRow *self)
{
    wl_choose_file_to_open(window_of(self), _("Import Settings"), import_chosen, self);
}

static void wl_preset_row_finalize(GObject *object)
{
    WlPresetRow *self = WL_PRESET_ROW(object);
    wl_recorder_abandon(&self->listing);
    wl_recorder_abandon(&self->writing);
    g_ptr_array_unref(self->presets);
    g_ptr_array_unref(self->arriving);
    g_free(self->name);
    g_free(self->new_name);
    g_strfreev(self->settings);
    G_OBJECT_CLASS(wl_preset_row_parent_class)->finalize(object);
}

static void wl_preset_row_class_init(WlPresetRowClass *class)
{
    G_OBJECT_CLASS(class)->finalize = wl_preset_row_finalize;
    wl_class_add_signal(class, "changed");
    wl_class_add_signal(class, "adopted");
}

static void wl_preset_row_init(WlPresetRow *self)
{
    self->presets = g_ptr_array_new_with_free_func((GDestroyNotify)json_object_unref);
    self->arriving = g_ptr_array_new_with_free_func((GDestroyNotify)json_object_unref);
    self->name = g_strdup(titles[0].name);
    g_signal_connect(self, "notify::selected", G_CALLBACK(on_selected), NULL);
}
