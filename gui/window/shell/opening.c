#include "shell/opening.h"

#include <glib/gi18n.h>

#include "arrange.h"
#include "base/error.h"
#include "base/text.h"
#include "palette.h"
#include "readers/ctf/folders.h"
#include "readers/load.h"
#include "report/pool.h"
#include "row-kinds.h"
#include "session/places.h"

#define MOST_REMARKS 3

WlOpening *wl_opening_new(const char *path)
{
    WlOpening *opening = g_new0(WlOpening, 1);
    opening->path = g_strdup(path);
    opening->at = WL_NO_TIME;
    opening->part = WL_ALL_TIME;
    opening->overlays = g_ptr_array_new_with_free_func(g_free);
    opening->appended = g_ptr_array_new_with_free_func(g_free);
    opening->remarks = g_ptr_array_new_with_free_func(g_free);
    opening->may_resume = TRUE;
    return opening;
}

WlOpening *wl_opening_new_again(const WlScene *scene)
{
    WlOpening *opening = wl_opening_new(scene->trace->path);
    opening->may_resume = FALSE;
    opening->scene = wl_scene_copy_bare(scene);
    return opening;
}

WlOpening *wl_opening_new_reload(WlSession *session)
{
    WlOpening *opening = wl_opening_new(g_array_index(session->traces, WlSessionTrace, 0).path);
    opening->session = session;
    opening->reloads = TRUE;
    return opening;
}

WlOpening *wl_opening_new_in_pool(const WlProblems *pool, const WlInstance *instance)
{
    WlOpening *opening = wl_opening_new(pool->files->pdata[instance->file]);
    opening->pool = wl_problems_ref(pool);
    opening->instance = instance;
    opening->may_resume = FALSE;
    return opening;
}

void wl_opening_free(WlOpening *opening)
{
    g_clear_pointer(&opening->focus, wl_explanation_unref);
    g_clear_pointer(&opening->pool, wl_problems_unref);
    g_free(opening->path);
    g_strfreev(opening->tasks);
    g_clear_pointer(&opening->cpus, g_array_unref);
    g_clear_pointer(&opening->trace, wl_trace_unref);
    g_clear_error(&opening->error);
    g_clear_pointer(&opening->pids, g_array_unref);
    g_ptr_array_unref(opening->overlays);
    g_ptr_array_unref(opening->appended);
    g_free(opening->session_path);
    g_clear_pointer(&opening->session, wl_session_free);
    g_clear_pointer(&opening->scene, wl_scene_free);
    g_clear_pointer(&opening->saved_notes, g_array_unref);
    g_ptr_array_unref(opening->remarks);
    g_free(opening);
}

gboolean wl_is_overlay_file(const char *path)
{
    g_autoptr(WlFile) file =
        g_file_test(path, G_FILE_TEST_IS_REGULAR) ? wl_file_open(path, NULL) : NULL;
    return file && wl_file_is_overlay(file);
}

void wl_opening_append(WlOpening *opening, const char *path)
{
    if (wl_is_overlay_file(path))
        g_ptr_array_add(opening->overlays, g_canonicalize_filename(path, NULL));
    else
        g_ptr_array_add(opening->appended, g_strdup(path));
}

static GStrv join_paths(const char *first, GStrv more, const GPtrArray *rest)
{
    g_autoptr(GStrvBuilder) paths = g_strv_builder_new();
    if (first)
        g_strv_builder_add(paths, first);
    if (more)
        g_strv_builder_addv(paths, (const char **)more);
    for (guint i = 0; i < rest->len; i++)
        g_strv_builder_add(paths, rest->pdata[i]);
    return g_strv_builder_end(paths);
}

static WlScene *load_traces(WlOpening *opening, WlJob *job, GError **error)
{
    if (opening->session && opening->reloads) {
        WlSessionTrace *first = &g_array_index(opening->session->traces, WlSessionTrace, 0);
        g_auto(GStrv) overlays = first->overlays;
        first->overlays = join_paths(NULL, overlays, opening->overlays);
        /* Overlays change the count of events, by which a session recognises its recording. */
        if (opening->overlays->len > 0)
            first->start = WL_NO_TIME;
        return wl_session_load_traces(opening->session, &wl_row_kinds, job, error);
    }
    g_auto(GStrv) paths = join_paths(
        opening->pool ? opening->pool->files->pdata[opening->instance ? opening->instance->file : 0]
                      : opening->path,
        NULL, opening->overlays);
    g_autoptr(WlTrace) trace =
        wl_trace_load_part((const char *const *)paths, opening->part, job, error);
    return trace ? wl_scene_new(&wl_row_kinds, trace, paths + 1) : NULL;
}

static gboolean append_trace(WlOpening *opening, const char *path, WlJob *job, GError **error)
{
    WlScene *scene = opening->scene;
    if (scene->traces->len == WL_MAX_LISTED_TRACES)
        return wl_fail(error, WL_ERROR_LIMIT, _("No more than %d traces can be added"),
                       WL_MAX_LISTED_TRACES - 1);
    g_autoptr(WlTrace) trace = wl_trace_load(path, job, error);
    if (!trace)
        return FALSE;
    g_autofree char *name = g_filename_display_basename(path);
    if (trace->timeless || scene->trace->timeless)
        return wl_fail(error, WL_ERROR_UNSUPPORTED,
                       _("%s cannot be added: both clocks must count nanoseconds"), name);
    guint source = wl_scene_add_trace(scene, trace, NULL);
    if ((trace->start > scene->trace->end || trace->end < scene->trace->start) &&
        wl_scene_shift_trace(scene, source, scene->trace->start - trace->start))
        g_ptr_array_add(
            opening->remarks,
            g_strdup_printf(_("%s covers another time, so it was shifted to start with the first"),
                            name));
    return TRUE;
}

static void apply_session(WlOpening *opening)
{
    guint missing = wl_session_apply(opening->session, opening->scene);
    if (!wl_session_fits(opening->session, opening->scene->trace))
        g_ptr_array_add(opening->remarks,
                        g_strdup(_("This is another recording, so only the layout was applied")));
    const char *lost_marker = wl_session_marker_warning(opening->session, opening->scene);
    if (lost_marker)
        g_ptr_array_add(opening->remarks, g_strdup(lost_marker));
    if (missing > 0)
        g_ptr_array_add(
            opening->remarks,
            g_strdup_printf(ngettext("%u row was left out: this trace has nothing for it",
                                     "%u rows were left out: this trace has nothing for them",
                                     missing),
                            missing));
}

static void arrange(WlOpening *opening)
{
    WlScene *scene = opening->scene;
    scene->view = wl_scene_whole(scene);
    scene->awaits_loader = TRUE;
    /* Notes come back even where the view does not. */
    g_autoptr(WlSession) place = wl_place_read(scene->trace, opening->remarks);
    opening->saved_notes = wl_notes_copy(place ? place->notes : NULL);
    if (place)
        wl_session_apply_notes(place, scene);
    if (place && !opening->session && opening->may_resume) {
        opening->session = g_steal_pointer(&place);
        opening->resumed = TRUE;
    }
    if (opening->session) {
        apply_session(opening);
    } else {
        wl_scene_add_default_rows(scene, opening->cpus);
        for (guint source = 1; source < scene->traces->len; source++)
            wl_scene_add_rows_of_trace(scene, source);
    }
    /* Shows what has just been added. */
    if (opening->appended->len > 0 && !opening->chooses_primary)
        wl_scene_select_row(
            scene, wl_scene_find_key(scene, (WlRowKey){scene->traces->len - 1, &wl_trace_row, 0}));
}

#define N_OWN_PARTS 4

/* Does all that would otherwise hold up the first frame. */
static void prepare_part(guint index, gpointer data)
{
    const WlScene *scene = data;
    if (index == 0)
        wl_symbols_find(scene->trace->symbols, 0);
    else if (index == 1)
        wl_document_prepare(scene->trace, WL_LATENCY_WAKEUP);
    else if (index == 2)
        wl_palette_prepare(scene->trace);
    else if (index == 3)
        wl_activity_prepare(scene->trace);
    else
        wl_rows_prepare(wl_scene_trace_of(scene, index - N_OWN_PARTS));
}

/* Each machine under one folder is a trace of its own. */
static void split_by_host(WlOpening *opening)
{
    g_auto(GStrv) hosts = wl_ctf_split_by_host(opening->path);
    if (!hosts)
        return;
    g_free(opening->path);
    opening->chooses_primary = TRUE;
    opening->path = g_strdup(hosts[0]);
    for (int i = 1; hosts[i] && i < WL_MAX_LISTED_TRACES; i++)
        g_ptr_array_insert(opening->appended, i - 1, g_strdup(hosts[i]));
    if (g_strv_length(hosts) > WL_MAX_LISTED_TRACES)
        g_ptr_array_add(opening->remarks, g_strdup_printf(_("No more than %d traces can be added"),
                                                          WL_MAX_LISTED_TRACES - 1));
}

static gboolean pool_folder(WlOpening *opening, WlJob *job, GError **error)
{
    const WlPoolOptions options = {.range = opening->part, .tasks = opening->tasks};
    opening->pool =
        wl_pool_problems((const char *[]){opening->path, NULL}, &options, &(guint){0}, job, error);
    opening->may_resume = FALSE;
    if (opening->pool && opening->pool->list->len > 0)
        opening->instance = wl_instance(wl_problem(opening->pool, 0), 0);
    for (guint i = 0; opening->pool && i < MIN(opening->pool->warnings->len, MOST_REMARKS); i++)
        g_ptr_array_add(opening->remarks, wl_printable(opening->pool->warnings->pdata[i]));
    if (opening->pool && opening->pool->warnings->len > MOST_REMARKS)
        g_ptr_array_add(
            opening->remarks,
            g_strdup(_("There are more warnings: “wakeline problems” prints them all")));
    return opening->pool != NULL;
}

/* The first that has the scheduler's events. */
static void choose_primary(WlOpening *opening)
{
    const WlScene *scene = opening->scene;
    guint source = 0;
    while (source < scene->traces->len &&
           !(wl_scene_trace_of(scene, source)->contents & WL_HAS_SWITCH))
        source++;
    if (source == 0 || source == scene->traces->len)
        return;
    g_autoptr(WlScene) first = opening->scene;
    opening->scene = wl_scene_with_primary(first, source);
    g_ptr_array_set_size(opening->scene->rows, 0);
}

static gboolean load(WlOpening *opening, WlJob *job, GError **error)
{
    gboolean is_new = !opening->scene;
    gboolean is_session =
        is_new && !opening->session &&
        (g_strcmp0(opening->path, opening->session_path) == 0 || wl_session_is_file(opening->path));
    if (is_session || opening->session_path) {
        opening->session =
            wl_session_read(is_session ? opening->path : opening->session_path, error);
        opening->reloads = is_session;
        if (!opening->session)
            return FALSE;
    }
    if (is_new && !opening->reloads && wl_is_folder_of_traces(opening->path) &&
        !pool_folder(opening, job, error))
        return FALSE;
    if (is_new && !opening->reloads && !opening->pool)
        split_by_host(opening);
    if (is_new && !(opening->scene = load_traces(opening, job, error)))
        return FALSE;
    for (guint i = 0; i < opening->appended->len; i++)
        if (!append_trace(opening, opening->appended->pdata[i], job, error))
            return FALSE;
    if (opening->chooses_primary && !opening->session)
        choose_primary(opening);
    WlSubject subject;
    if (opening->instance && wl_instance_find(opening->instance, opening->scene->trace, &subject))
        opening->focus = wl_explain(opening->scene->trace, &subject);
    wl_job_begin_stage(job, 1, 1);
    if (!wl_job_check(job, error))
        return FALSE;
    wl_parallel_for(opening->scene->traces->len + N_OWN_PARTS, prepare_part, opening->scene);
    arrange(opening);
    wl_document_prepare(opening->scene->trace, opening->scene->kind);
    return TRUE;
}

void wl_opening_load(WlOpening *opening, WlJob *job)
{
    if (load(opening, job, &opening->error))
        opening->trace = wl_trace_ref(opening->scene->trace);
}
