#include "readers/archive/choice.h"

#include <glib/gi18n-lib.h>

#include "base/text.h"
#include "base/units.h"

#define MOST_LISTED 50

typedef WlChoices WlChoiceErrorPrivate;

static void wl_choice_error_private_init(WlChoices *choices)
{
    *choices = (WlChoices){0};
}

static void wl_choice_error_private_copy(const WlChoices *from, WlChoices *to)
{
    *to = (WlChoices){g_strdup(from->archive), g_array_ref(from->choices)};
}

static void wl_choice_error_private_clear(WlChoices *choices)
{
    g_free(choices->archive);
    g_clear_pointer(&choices->choices, g_array_unref);
}

GQuark wl_choice_error_quark(void);
G_DEFINE_EXTENDED_ERROR(WlChoiceError, wl_choice_error)

gboolean wl_fail_with_choices(GError **error, const char *archive, GArray *choices)
{
    g_autoptr(GString) names = g_string_new(NULL);
    for (guint i = 0; i < MIN(choices->len, MOST_LISTED); i++)
        g_string_append(g_string_append(names, i ? ", " : ""),
                        g_array_index(choices, WlChoice, i).name);
    g_string_append(names, choices->len > MOST_LISTED ? ", …" : "");
    gboolean is_piped = !g_file_test(archive, G_FILE_TEST_IS_REGULAR) || g_str_equal(archive, "-");
    g_autofree char *example = g_build_filename(is_piped ? _("FILE") : archive,
                                                g_array_index(choices, WlChoice, 0).name, NULL);
    g_autofree char *raw = g_strdup_printf(
        is_piped ? _("The archive holds %s traces: %s. Save it as a file and name one, as in “%s”")
                 : _("The archive holds %s traces: %s. Name one, as in “%s”"),
        wl_format_count(choices->len).text, names->str, example);
    g_autofree char *message = wl_printable(raw);
    GError *made = g_error_new_literal(wl_choice_error_quark(), 0, message);
    *wl_choice_error_get_private(made) = (WlChoices){g_strdup(archive), g_array_ref(choices)};
    g_propagate_error(error, made);
    return FALSE;
}

const WlChoices *wl_error_choices(const GError *error)
{
    return error && error->domain == wl_choice_error_quark() ? wl_choice_error_get_private(error)
                                                             : NULL;
}
