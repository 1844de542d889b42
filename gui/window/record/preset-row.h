/*
 * The choice of a preset, and the making of new ones. The recorder reads and writes their files,
 * which needs no rights. Emits "changed", and "adopted" when the settings given to
 * wl_preset_row_save(), or imported ones, have become the chosen preset.
 */
#pragma once

#include <adwaita.h>

#define WL_TYPE_PRESET_ROW (wl_preset_row_get_type())
G_DECLARE_FINAL_TYPE(WlPresetRow, wl_preset_row, WL, PRESET_ROW, AdwComboRow)

void wl_preset_row_reload(WlPresetRow *self);
const char *wl_preset_row_name(WlPresetRow *self);
/* The patterns of the events that it records, and of those that it leaves out. */
void wl_preset_row_get_events(WlPresetRow *self, GStrv *patterns, GStrv *excluded);

/* Each asks for a name or a file. `settings` are options of the recorder. */
void wl_preset_row_save(WlPresetRow *self, GStrv settings);
void wl_preset_row_export(WlPresetRow *self, GStrv settings);
void wl_preset_row_import(WlPresetRow *self);
