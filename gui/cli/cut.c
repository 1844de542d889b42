#include <glib/gi18n.h>

#include "commands.h"
#include "json.h"
#include "report/excerpt/excerpt.h"

WlExit wl_cut_command(char **argv)
{
    g_autofree char *output = NULL;
    const GOptionEntry entries[] = {{"output", 'o', 0, G_OPTION_ARG_FILENAME, &output,
                                     N_("The file to write; Chrome JSON if its name ends in .json"),
                                     N_("OUT.dat")},
                                    G_OPTION_ENTRY_NULL};
    const WlSyntax syntax = {"cut",
                             _("FILE -o OUT.dat"),
                             1,
                             _("Save the range from --from to --to as a small trace.dat, or as "
                               "Chrome JSON for Perfetto."),
                             WL_TAKES_JSON | WL_TAKES_FORCE,
                             entries};
    g_auto(WlRequest) request = {0};
    WlExit status = wl_request_parse(&request, &syntax, argv);
    if (status)
        return status;
    if (!output)
        return wl_command_misuse(syntax.name, _("Name the new file with -o OUT.dat"));
    if ((status = wl_request_load(&request)))
        return status;

    WlExcerpt excerpt = {request.trace, request.range, NULL};
    gboolean is_chrome = wl_path_has_suffix(output, ".json");
    g_autoptr(GError) error = NULL;
    if (!is_chrome && !wl_excerpt_check_dat(request.trace, &error))
        return wl_command_fail("%s: %s", request.files[0], error->message);
    if (wl_excerpt_count(&excerpt) == 0)
        return wl_command_fail(_("%s: There are no events in this range"), request.files[0]);
    if (!wl_excerpt_save(&excerpt, is_chrome ? wl_excerpt_write_chrome : wl_excerpt_write_dat,
                         output, wl_request_replace(&request), NULL, &error))
        return wl_command_fail("%s: %s", output, error->message);
    if (request.json) {
        g_autoptr(WlJson) json = wl_json_new();
        g_autofree char *name = g_filename_display_name(output);
        wl_json_text(json, "output", name);
        wl_json_number(json, "events", (gint64)wl_excerpt_count(&excerpt));
        wl_json_print(json);
    }
    return WL_EXIT_DONE;
}
