#include <glib/gi18n.h>
#include <string.h>

#include "commands.h"
#include "figures/output.h"
#include "figures/report.h"
#include "incident-search.h"
#include "json.h"
#include "report/verdict.h"
#include "row-kinds.h"
#include "session/session.h"

/* Text is taken as bytes, whatever the locale. */
typedef struct {
    char *output, *size, *scale, *theme, *title, *caption, *plot, *session, *deadline, *incident;
    GStrv renames, colors, notes;
    gboolean report, linear, no_legend, source, neutral;
} Options;

static void clear_options(Options *options)
{
    char *texts[] = {options->output,   options->size,    options->scale, options->theme,
                     options->title,    options->caption, options->plot,  options->session,
                     options->deadline, options->incident};
    for (gsize i = 0; i < G_N_ELEMENTS(texts); i++)
        g_free(texts[i]);
    g_strfreev(options->renames);
    g_strfreev(options->colors);
    g_strfreev(options->notes);
}

G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Options, clear_options)

/* What the options say, as far as that needs no trace. */
typedef struct {
    WlFormat format;
    WlMedium medium;
    double density;
    WlPaper paper;
    WlChartStyle plot;
    guint64 incident;
    WlTime deadline;
} Choices;

static gboolean parse_plot(const char *name, WlChartStyle *plot)
{
    static const char *const names[] = {[WL_CHART_SCATTER] = "scatter",
                                        [WL_CHART_HISTOGRAM] = "histogram",
                                        [WL_CHART_TAIL] = "tail"};
    for (*plot = 0; *plot < G_N_ELEMENTS(names); ++*plot)
        if (g_str_equal(name, names[*plot]))
            return TRUE;
    return FALSE;
}

static gboolean parse_density(const char *text, double *density)
{
    char *end;
    *density = g_ascii_strtod(text, &end);
    return !*end && *density >= WL_MIN_FIGURE_DENSITY && *density <= WL_MAX_FIGURE_DENSITY;
}

/* Splits "KEY=VALUE". Returns the key, or NULL. */
static char *split_pair(const char *pair, const char **value)
{
    const char *equals = strchr(pair, '=');
    *value = equals ? equals + 1 : "";
    return equals && equals > pair && equals[1] ? g_strndup(pair, equals - pair) : NULL;
}

static gboolean parse_color(const char *text, WlColor *color)
{
    guint64 rgb = 0;
    text += *text == '#';
    gboolean is_sound =
        strlen(text) == 6 && g_ascii_string_to_unsigned(text, 16, 0, 0xffffff, &rgb, NULL);
    *color = rgb << 8 | 255;
    return is_sound;
}

/* "SECONDS=TEXT" or "FROM-TO=TEXT" */
static gboolean parse_note(const char *pair, WlRange *range, const char **text)
{
    g_autofree char *times = split_pair(pair, text);
    g_auto(GStrv) ends = times ? g_strsplit(times, "-", 2) : NULL;
    return ends && wl_parse_seconds(ends[0], &range->from) &&
           wl_parse_seconds(ends[1] ? ends[1] : ends[0], &range->to) && range->from <= range->to;
}

static WlExit check_pairs(const char *command, const Options *options)
{
    const char *value;
    for (GStrv pair = options->renames; pair && *pair; pair++) {
        g_autofree char *task = split_pair(*pair, &value);
        if (!task)
            return wl_command_misuse(command, _("“%s” is not TASK=NAME"), *pair);
    }
    for (GStrv pair = options->colors; pair && *pair; pair++) {
        g_autofree char *task = split_pair(*pair, &value);
        if (!task || !parse_color(value, &(WlColor){0}))
            return wl_command_misuse(command, _("“%s” is not TASK=#RRGGBB"), *pair);
    }
    for (GStrv pair = options->notes; pair && *pair; pair++)
        if (!parse_note(*pair, &(WlRange){0}, &value))
            return wl_command_misuse(command, _("“%s” is not SECONDS=TEXT or FROM-TO=TEXT"), *pair);
    return WL_EXIT_DONE;
}

static WlExit check_options(const char *command, const Options *options, Choices *choices)
{
    /* Unless a size is asked for, a slide grows rather than have many rows in tiny text. */
    *choices = (Choices){.medium = wl_medium_of_preset(WL_PRESET_SLIDE), .density = 1};
    choices->medium.grows = TRUE;
    if (!options->output || !wl_format_of_path(options->output, &choices->format))
        return wl_command_misuse(command, _("Name the file with -o OUT.png, OUT.svg or OUT.pdf"));
    if (options->size && !wl_medium_parse(options->size, &choices->medium))
        return wl_command_misuse(
            command,
            _("“%s” is not slide, column, page, or a size such as 1920x1080, from %d to %d"),
            options->size, WL_MIN_FIGURE_SIDE, WL_MAX_FIGURE_SIDE);
    if (options->scale && !parse_density(options->scale, &choices->density))
        return wl_command_misuse(command, _("“%s” is not a scale from %g to %g"), options->scale,
                                 WL_MIN_FIGURE_DENSITY, WL_MAX_FIGURE_DENSITY);
    if (options->theme && !wl_paper_parse(options->theme, &choices->paper))
        return wl_command_misuse(
            command,
            _("“%s” is not a theme: light, dark, greyscale, transparent or transparent-dark"),
            options->theme);
    if (options->plot && !parse_plot(options->plot, &choices->plot))
        return wl_command_misuse(command, _("“%s” is not a plot: scatter, histogram or tail"),
                                 options->plot);
    if (options->incident && !g_ascii_string_to_unsigned(options->incident, 10, 1, WL_MAX_INCIDENTS,
                                                         &choices->incident, NULL))
        return wl_command_misuse(command, _("Incidents are numbered from 1 to %d"),
                                 WL_MAX_INCIDENTS);
    if (wl_parse_deadline(command, options->deadline, &choices->deadline))
        return WL_EXIT_USAGE;
    if (!!options->incident + !!options->plot + options->report > 1)
        return wl_command_misuse(command, _("Choose one of --incident, --plot and --report"));
    if (options->report && (choices->format != WL_FORMAT_PDF || options->size))
        return wl_command_misuse(command, _("A report is an A4 PDF: -o OUT.pdf, and no --size"));
    return check_pairs(command, options);
}

static WlScene *load_session_traces(WlRequest *request, const WlSession *session)
{
    g_autoptr(GError) error = NULL;
    g_autoptr(WlScene) scene = wl_session_load_traces(session, &wl_row_kinds, NULL, &error);
    if (scene)
        request->trace = wl_trace_ref(scene->trace);
    for (guint source = 0; scene && source < scene->traces->len; source++)
        wl_command_warn_of(wl_scene_trace_of(scene, source));
    if (!error)
        wl_request_find_tasks(request, &error);
    if (error)
        wl_command_fail("%s", error->message);
    return error ? NULL : g_steal_pointer(&scene);
}

/* As in the window, a filter that does not suit the trace is left out. */
static void apply_filters(const char *path, const WlSession *session, WlScene *scene)
{
    WlListing all = wl_scene_listing(scene, NULL);
    g_autoptr(WlListing) passed = wl_listing_copy(&all);
    for (gsize i = 0; i < g_variant_n_children(session->filters); i++) {
        const char *target, *expression;
        g_variant_get_child(session->filters, i, "(&s&s)", &target, &expression);
        if (g_str_equal(target, "list"))
            continue;
        g_autoptr(GError) error = NULL;
        g_autoptr(GPtrArray) filters = wl_listing_parse_filter(passed, expression, NULL, &error);
        if (!filters || !wl_listing_narrow(passed, filters, NULL, &error))
            wl_command_warn(_("%s: The filter “%s” is left out: %s"), path, expression,
                            error->message);
    }
    wl_scene_filter_ticks(scene, passed);
}

static void apply_session(const char *path, const WlSession *session, WlScene *scene)
{
    guint missing = wl_session_apply(session, scene);
    apply_filters(path, session, scene);
    if (!wl_session_fits(session, scene->trace))
        wl_command_warn(_("%s: It is of another recording, so only its rows are used."), path);
    const char *lost_marker = wl_session_marker_warning(session, scene);
    if (lost_marker)
        wl_command_warn("%s: %s", path, lost_marker);
    if (missing > 0)
        wl_command_warn(ngettext("%s: The trace has nothing for %u of its rows.",
                                 "%s: The trace has nothing for %u of its rows.", missing),
                        path, missing);
}

/* NULL after printing the error. */
static WlScene *load(WlRequest *request, const char *session_path)
{
    const char *file = request->files[0];
    if (!session_path && !g_str_equal(file, "-") && wl_session_is_file(file))
        session_path = file;
    g_autoptr(GError) error = NULL;
    g_autoptr(WlSession) session = session_path ? wl_session_read(session_path, &error) : NULL;
    if (error) {
        wl_command_fail("%s", error->message);
        return NULL;
    }
    WlScene *scene = NULL;
    if (session && (!*file || file == session_path))
        scene = load_session_traces(request, session);
    else if (wl_request_load(request) == WL_EXIT_DONE)
        scene = wl_scene_new(&wl_row_kinds, request->trace, request->overlays);
    if (scene && session)
        apply_session(session_path, session, scene);
    else if (scene)
        scene->plots_chosen_only = TRUE;

    return scene;
}

static void add_asked_cpus(const WlRequest *request, WlScene *scene)
{
    for (guint i = 0; i < request->cpus->len; i++)
        if (g_array_index(request->cpus, guint32, i) < request->trace->n_cpus)
            wl_scene_add_row(scene, &wl_cpu_row, g_array_index(request->cpus, guint32, i));
}

static void compose(const WlRequest *request, const Options *options, WlScene *scene)
{
    if (request->has_kind)
        scene->kind = request->kind;
    scene->linear_axis |= options->linear;
    WlRange whole = wl_scene_whole(scene), range = request->range;
    if (range.from != WL_NO_TIME || range.to != WL_TIME_MAX) {
        scene->view.from = CLAMP(range.from, whole.from, whole.to - WL_MIN_VIEW);
        scene->view.to = CLAMP(range.to, scene->view.from + WL_MIN_VIEW, whole.to);
    }
    if (scene->rows->len == 0) {
        wl_scene_add_default_rows(scene, request->cpus);
        /* Without switches, the threads' spans are what there is to see. */
        if (!(scene->trace->contents & WL_HAS_SWITCH) && request->tasks->len == 0)
            wl_scene_add_activity(scene);
    }
    add_asked_cpus(request, scene);
    if (!options->plot)
        wl_scene_add_bare_tasks(scene, request->tasks);
    for (GStrv pair = options->notes; pair && *pair; pair++) {
        const char *text;
        if (parse_note(*pair, &range, &text))
            wl_notes_add(scene->notes, range, text);
    }
}

static gboolean restyle_tasks(WlFigure *figure, GStrv pairs, gboolean are_colors, GError **error)
{
    const WlTrace *trace = figure->scene->trace;
    for (GStrv pair = pairs; pair && *pair; pair++) {
        const char *value;
        g_autofree char *task = split_pair(*pair, &value);
        g_autoptr(GArray) ids = g_array_new(FALSE, FALSE, sizeof(guint32));
        if (!wl_trace_find_tasks(trace, task, ids, error))
            return FALSE;
        const char *name = wl_trace_task(trace, g_array_index(ids, guint32, 0))->name;
        WlColor color;
        if (!are_colors)
            wl_figure_rename(figure, name, value);
        else if (parse_color(value, &color))
            wl_figure_recolor(figure, name, color);
    }
    return TRUE;
}

static gboolean set_style(WlFigure *figure, const Options *options, const Choices *choices,
                          GError **error)
{
    figure->medium = choices->medium;
    figure->density = choices->density;
    figure->paper = choices->paper;
    figure->title = g_strdup(options->title);
    figure->caption = g_strdup(options->caption);
    figure->has_legend = !options->no_legend;
    figure->has_source = options->source;
    figure->neutral = options->neutral;
    return restyle_tasks(figure, options->renames, FALSE, error) &&
           restyle_tasks(figure, options->colors, TRUE, error);
}

static WlExit show_incident(const WlRequest *request, const Choices *choices, WlFigure *figure)
{
    g_autoptr(WlIncidents) incidents =
        wl_request_incidents_up_to(request, choices->deadline, choices->incident);
    g_autofree char *verdict = wl_tell_verdict(incidents, NULL);
    if (choices->incident > incidents->list->len)
        return wl_command_fail(_("%s: There is no incident %u. %s"), request->trace->path,
                               (guint)choices->incident, verdict);
    g_autoptr(WlExplanation) explanation = wl_explain_incident(incidents, choices->incident - 1);
    wl_figure_show_incident(figure, explanation);
    add_asked_cpus(request, figure->scene);
    return WL_EXIT_DONE;
}

static WlExit show_plot(const WlRequest *request, const Choices *choices, WlFigure *figure)
{
    const WlScene *scene = figure->scene;
    const char *advice = wl_latency_advice(request->trace, scene->kind);
    if (advice)
        return wl_command_fail("%s: %s", request->trace->path, advice);
    g_autoptr(WlChart) chart =
        wl_chart_of_latency(request->trace, scene->kind, request->selection, request->range);
    wl_figure_show_chart(figure, chart,
                         (WlChartLook){choices->plot, scene->linear_axis, choices->deadline});
    return WL_EXIT_DONE;
}

static WlExit export(WlRequest *request, const Options *options, const Choices *choices)
{
    g_autoptr(WlScene) scene = load(request, options->session);
    if (!scene)
        return WL_EXIT_FAILED;
    compose(request, options, scene);
    g_autoptr(WlFigure) figure = wl_figure_new(scene);
    g_autoptr(GError) error = NULL;
    if (!set_style(figure, options, choices, &error))
        return wl_command_fail("%s: %s", scene->trace->path, error->message);
    WlExit status = options->incident ? show_incident(request, choices, figure)
                    : options->plot   ? show_plot(request, choices, figure)
                                      : WL_EXIT_DONE;
    if (status)
        return status;

    WlIncidentOptions wanted = wl_request_incident_options(request, choices->deadline);
    g_autoptr(GBytes) bytes = options->report ? wl_report_encode(figure, &wanted, NULL, &error)
                                              : wl_figure_encode(figure, choices->format, &error);
    if (!bytes)
        return wl_command_fail("%s: %s", options->output, error->message);
    if (!wl_save_bytes(bytes, options->output, wl_request_replace(request), &error))
        return wl_command_fail("%s", error->message);
    if (request->json) {
        g_autoptr(WlJson) json = wl_json_new();
        g_autofree char *name = g_filename_display_name(options->output);
        wl_json_text(json, "output", name);
        wl_json_print(json);
    }
    return WL_EXIT_DONE;
}

#define VALUE(name, field, help, example)                                \
    {                                                                    \
        name, 0, 0, G_OPTION_ARG_FILENAME, &options.field, help, example \
    }
#define VALUES(name, field, help, example)                                     \
    {                                                                          \
        name, 0, 0, G_OPTION_ARG_FILENAME_ARRAY, &options.field, help, example \
    }
#define SWITCH(name, field, help)                                 \
    {                                                             \
        name, 0, 0, G_OPTION_ARG_NONE, &options.field, help, NULL \
    }

WlExit wl_export_command(char **argv)
{
    g_auto(Options) options = {0};
    const GOptionEntry entries[] = {
        {"output", 'o', 0, G_OPTION_ARG_FILENAME, &options.output,
         N_("The file to write: PNG, SVG or PDF"), N_("OUT")},
        VALUE("incident", incident, N_("Draw this one of “wakeline incidents”"), "N"),
        VALUE("plot", plot, N_("Draw the latencies: scatter, histogram or tail"), N_("PLOT")),
        SWITCH("report", report, N_("Write a PDF with the problems, their remedies, and plots")),
        VALUE("session", session, N_("Take the rows, view, filters and notes of a saved session"),
              N_("FILE")),
        VALUE("deadline", deadline, N_("What counts as late; a line in a plot"), N_("DURATION")),
        SWITCH("linear", linear, N_("Plot on a linear axis")),
        VALUE("size", size, N_("slide, column, page, or WxH in pixels"), N_("SIZE")),
        VALUE("scale", scale, N_("Multiply the pixels of a PNG"), N_("FACTOR")),
        VALUE("theme", theme, N_("light, dark, greyscale, transparent or transparent-dark"),
              N_("THEME")),
        VALUE("title", title, N_("Replace the title; empty for none"), N_("TEXT")),
        VALUE("caption", caption, N_("Replace the caption; empty for none"), N_("TEXT")),
        SWITCH("no-legend", no_legend, N_("Leave out the legend")),
        SWITCH("source", source, N_("Name the file and the kernel")),
        VALUES("note", notes, N_("Add a call-out; may be repeated"), N_("SECONDS=TEXT")),
        VALUES("rename", renames, N_("Rename a task; may be repeated"), N_("T=NAME")),
        VALUES("color", colors, N_("Recolour a task; may be repeated"), N_("T=#RRGGBB")),
        SWITCH("neutral", neutral, N_("Replace the names of tasks, markers and files")),
        G_OPTION_ENTRY_NULL};
    const WlSyntax syntax = {"export",
                             _("FILE -o OUT.png|svg|pdf"),
                             1,
                             _("Draw the timeline, an incident or a plot as a finished figure."),
                             WL_TAKES_NO_FILE | WL_TAKES_JSON | WL_TAKES_FORCE | WL_TAKES_TASK |
                                 WL_TAKES_CPU | WL_TAKES_KIND,
                             entries};
    g_auto(WlRequest) request = {0};
    Choices choices;
    WlExit status = wl_request_parse(&request, &syntax, argv);
    if (!status && !*request.files[0] && !options.session)
        return wl_command_misuse(syntax.name, _("Name a trace, or a session with --session"));
    if (status || (status = check_options(syntax.name, &options, &choices)))
        return status;
    return export(&request, &options, &choices);
}
