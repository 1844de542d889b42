#include <glib/gi18n.h>
#include <stdio.h>

#include "commands.h"
#include "figures/figure.h"
#include "json.h"

static gboolean parse_size(const char *text, WlFigure *figure)
{
    g_auto(GStrv) sides = g_strsplit(text, "x", 2);
    guint64 width, height;
    if (!sides[0] || !sides[1] ||
        !g_ascii_string_to_unsigned(sides[0], 10, WL_MIN_FIGURE_SIDE, WL_MAX_FIGURE_SIDE, &width,
                                    NULL) ||
        !g_ascii_string_to_unsigned(sides[1], 10, WL_MIN_FIGURE_SIDE, WL_MAX_FIGURE_SIDE, &height,
                                    NULL))
        return FALSE;
    figure->width = (int)width;
    figure->height = (int)height;
    return TRUE;
}

static WlScene *compose(const WlRequest *request)
{
    WlScene *scene = wl_scene_new(request->trace);
    if (request->has_kind)
        scene->kind = request->kind;
    scene->plots_chosen_only = TRUE;
    scene->view =
        wl_view_clamp(request->trace, (WlRange){MAX(request->range.from, scene->view.from),
                                                MIN(request->range.to, scene->view.to)});
    wl_scene_add_default_rows(scene, request->cpus);
    for (guint i = 0; i < request->tasks->len; i++)
        wl_scene_add_row(scene, &wl_task_row, g_array_index(request->tasks, guint32, i));
    return scene;
}

WlExit wl_export_command(char **argv)
{
    g_autofree char *output = NULL, *size = NULL, *theme = NULL;
    const GOptionEntry entries[] = {
        {"output", 'o', 0, G_OPTION_ARG_FILENAME, &output, N_("The file to write"), "OUT.png"},
        {"size", 0, 0, G_OPTION_ARG_STRING, &size, N_("In pixels"), "WxH"},
        {"theme", 0, 0, G_OPTION_ARG_STRING, &theme, N_("light or dark"), "THEME"},
        G_OPTION_ENTRY_NULL};
    const WlSyntax syntax = {"export",
                             "FILE -o OUT.png",
                             1,
                             _("Draw the timeline as an image."),
                             WL_TAKES_JSON | WL_TAKES_TASK | WL_TAKES_CPU | WL_TAKES_KIND,
                             entries};
    g_auto(WlRequest) request = {0};
    WlExit status = wl_request_parse(&request, &syntax, argv);
    if (status)
        return status;
    WlFigure figure = {1920, 0, wl_theme_find(theme ? theme : "light")};
    if (!output || !g_str_has_suffix(output, ".png"))
        return wl_command_misuse(syntax.name, _("Name the image with -o OUT.png"));
    if (size && !parse_size(size, &figure))
        return wl_command_misuse(syntax.name,
                                 _("“%s” is not a size such as 1920x1080, from %d to %d"), size,
                                 WL_MIN_FIGURE_SIDE, WL_MAX_FIGURE_SIDE);
    if (!figure.theme)
        return wl_command_misuse(syntax.name, _("“%s” is not a theme: light or dark"), theme);
    if ((status = wl_request_load(&request)))
        return status;

    g_autoptr(WlScene) scene = compose(&request);
    g_autoptr(GError) error = NULL;
    if (!wl_figure_write_png(&figure, scene, output, &error))
        return wl_command_fail("%s: %s", output, error->message);
    if (request.json) {
        g_autoptr(JsonBuilder) json = wl_json_new();
        g_autofree char *name = g_filename_display_name(output);
        wl_json_text(json, "output", name);
        wl_json_print(json);
    }
    return WL_EXIT_DONE;
}
