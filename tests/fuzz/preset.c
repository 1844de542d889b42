/* The input is a preset. One that loads must do so again once saved, and no setting may be lost. */
#include "target.h"

#include "client/presets.h"

static gboolean has(const WlSetup *setup, const WlAssignment *wanted)
{
    for (guint i = 0; i < setup->assignments->len; i++) {
        const WlAssignment *given = &g_array_index(setup->assignments, WlAssignment, i);
        if (given->setting == wanted->setting && g_str_equal(given->value, wanted->value))
            return TRUE;
    }
    return FALSE;
}

static gboolean is_overridden(const GArray *assignments, guint index)
{
    const WlSetting *setting = g_array_index(assignments, WlAssignment, index).setting;
    while (setting->type != WL_SETTING_LIST && ++index < assignments->len)
        if (g_array_index(assignments, WlAssignment, index).setting == setting)
            return TRUE;
    return FALSE;
}

int LLVMFuzzerTestOneInput(const guint8 *data, size_t size)
{
    g_autoptr(GError) error = NULL;
    g_autoptr(WlSetup) setup = wl_setup_new();
    if (!wl_preset_load(scratch_file("input.preset", data, size), setup, &error)) {
        g_assert_nonnull(error);
        return 0;
    }
    wl_setup_validate(setup, NULL);

    g_autoptr(WlSetup) again = wl_setup_new();
    if (wl_preset_save("saved.preset", setup, &(WlReport){.out = STDOUT_FILENO}, &error))
        wl_preset_load("saved.preset", again, &error);
    g_assert_no_error(error);
    for (guint i = 0; i < setup->assignments->len; i++)
        if (!is_overridden(setup->assignments, i))
            g_assert_true(has(again, &g_array_index(setup->assignments, WlAssignment, i)));
    return 0;
}
