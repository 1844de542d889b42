/* Session files that are damaged, odd or hostile. */
#include <glib/gstdio.h>

#include "arrange.h"
#include "readers/load.h"
#include "row-kinds.h"
#include "session/session.h"

#define TRACE TESTS "/traces/rt-preempted.dat"

static char *sample(const char *name)
{
    g_autofree char *path = g_build_filename(TESTS, "workbench", "sessions", name, NULL);
    char *text = NULL;
    g_assert_true(g_file_get_contents(path, &text, NULL, NULL));
    return text;
}

static char *scratch_path(const char *name)
{
    g_mkdir_with_parents(g_get_user_cache_dir(), 0700);
    return g_build_filename(g_get_user_cache_dir(), name, NULL);
}

static WlSession *read_text(const char *text, GError **error)
{
    g_autofree char *path = scratch_path("some.wakeline");
    g_remove(path);
    g_assert_true(g_file_set_contents_full(path, text, -1, G_FILE_SET_CONTENTS_NONE, 0600, NULL));
    return wl_session_read(path, error);
}

static void test_damage_is_named_and_kept(void)
{
    g_autofree char *deep = g_strnfill(200000, '[');
    const char *const cases[][3] = {
        {"\"filters\": [", "\"filters\": [[", "cut short"},
        {"true", deep, "not JSON"},
        {"Drop-out", "\\ud800\\u0041", "not JSON"},
        {"Drop-out", "\xff", "not UTF-8"},
        {"\"version\"", "\"a\": 1}{\"version\"", "line 3 is not JSON"},
        {"8897}", "8897,}", "line 6 is not JSON"},
        {"\"version\"", "// \"version\"", "line 3 is not JSON"},
        {"\"cpu\": 1", "\"cpu\": 1.5", "cpu"},
        {"\"version\": 1", "\"version\": 2", "newer version"},
        {"10120000000", "1", "view_ns"},
        {"10120000000", "99999999999999999999999", "view_ns"},
        {"\"rows\": [", "\"rows\": [null, ", "rows"},
        {"\"cpu\": 1", "\"cpu\": -1", "cpu"},
        {"\"list\"", "\"lost\"", "filters"},
        {"\"traces\"", "\"tracks\"", "names no trace"},
        {"wakeline-session", "other", "not a session"},
    };
    g_autofree char *sound = sample("version-1.wakeline"), *path = scratch_path("some.wakeline");
    g_autoptr(WlSession) session = read_text(sound, NULL);
    for (gsize i = 0; i < G_N_ELEMENTS(cases); i++) {
        g_autoptr(GString) text = g_string_new(sound);
        g_assert_cmpuint(g_string_replace(text, cases[i][0], cases[i][1], 1), ==, 1);
        g_autoptr(GError) error = NULL;
        g_assert_null(read_text(text->str, &error));
        g_assert_true(g_str_has_prefix(error->message, path));
        g_assert_nonnull(strstr(error->message, cases[i][2]));

        g_autofree char *after = NULL;
        g_assert_false(wl_session_write(session, path, NULL));
        g_assert_true(g_file_get_contents(path, &after, NULL, NULL));
        g_assert_true(g_str_equal(after, text->str));
    }
}

static void test_whole_numbers_may_have_a_point(void)
{
    g_autofree char *sound = sample("version-1.wakeline");
    g_autoptr(GString) text = g_string_new(sound);
    g_assert_cmpuint(g_string_replace(text, "10120000000", "10120000000.0", 0), ==, 1);
    g_autoptr(WlSession) session = read_text(text->str, NULL);
    g_assert_cmpint(session->view.to, ==, 10120000000);
}

static void test_changed_bytes_do_no_harm(void)
{
    static const char bytes[] = "0123456789-\"\\u{}[],:.e' ";
    static const char *const names[] = {"version-1.wakeline", "kernelshark.json"};
    g_autoptr(WlTrace) trace = wl_trace_load(TRACE, NULL, NULL);
    g_autoptr(GRand) chance = g_rand_new_with_seed(1);
    guint applied = 0;
    for (guint round = 0; round < 3000; round++) {
        g_autofree char *text = sample(names[round % 2]);
        text[g_rand_int_range(chance, 0, (int)strlen(text))] =
            bytes[g_rand_int_range(chance, 0, sizeof bytes - 1)];
        g_autoptr(GError) error = NULL;
        g_autoptr(WlSession) session = read_text(text, &error);
        g_assert_true(!session != !error);
        if (!session)
            continue;
        g_autoptr(WlScene) scene = wl_scene_new(&wl_row_kinds, trace, NULL);
        wl_session_apply(session, scene);
        g_assert_cmpint(wl_range_length(scene->view), >=, WL_MIN_VIEW);
        applied++;
    }
    g_assert_cmpuint(applied, >, 300);
}

static void test_every_row_and_odd_names_come_back(void)
{
    g_autofree char *link = scratch_path("100% \xff\".dat"), *path = scratch_path("a.wakeline");
    g_autoptr(GFile) file = g_file_new_for_path(link);
    g_assert_true(g_file_make_symbolic_link(file, TRACE, NULL, NULL));
    g_autoptr(WlTrace) trace = wl_trace_load(link, NULL, NULL);
    g_autoptr(WlScene) scene = wl_scene_new(&wl_row_kinds, trace, NULL);
    wl_scene_add_default_rows(scene, NULL);
    for (guint32 task = trace->n_cpus; task < trace->tasks->len; task++)
        wl_scene_add_task(scene, task);
    g_assert_cmpuint(wl_scene_group_by_process(scene), ==, 1);
    g_autoptr(WlSession) saved = wl_session_of_scene(scene);
    g_assert_true(wl_session_write(saved, path, NULL));

    g_autoptr(WlSession) session = wl_session_read(path, NULL);
    g_autoptr(WlScene) again = wl_session_load_traces(session, &wl_row_kinds, NULL, NULL);
    g_assert_cmpuint(wl_session_apply(session, again), ==, 0);
    g_assert_cmpuint(again->rows->len, ==, scene->rows->len);
    for (guint i = 0; i < scene->rows->len; i++) {
        const WlRow *before = scene->rows->pdata[i], *after = again->rows->pdata[i];
        g_assert_true(before->kind == after->kind);
        g_assert_cmpuint(before->id, ==, after->id);
    }
}

/* The rows and their times are those that libkshark 2.2.1 loads. */
static void test_kernelsharks_rows_count_losses(void)
{
    static const struct {
        const char *path;
        gint64 row;
        WlTime time;
    } cases[] = {
        {TESTS "/traces/rt-dropped.dat", 2139, 63635542047},
        {TESTS "/traces/rt-dropped.dat", 14526, 63770656510},
        {TESTS "/traces/rt-dropped.dat", 29050, 63886121640},
        {TESTS "/traces/rt-dropped.dat", 29052, WL_NO_TIME},
        {TESTS "/traces/rt-wrapped.dat", 5, 43164429785},
        {TESTS "/traces/rt-wrapped.dat", 7428, 45779217877},
    };
    g_autofree char *text = sample("kernelshark.json");
    g_autoptr(WlSession) session = read_text(text, NULL);
    session->view = WL_NO_RANGE;
    for (gsize i = 0; i < G_N_ELEMENTS(cases); i++) {
        g_autoptr(WlTrace) trace = wl_trace_load(cases[i].path, NULL, NULL);
        g_autoptr(WlScene) scene = wl_scene_new(&wl_row_kinds, trace, NULL);
        session->mark_rows[0] = cases[i].row;
        wl_session_apply(session, scene);
        g_assert_cmpint(scene->marks[0], ==, cases[i].time);
        g_assert_cmpint(wl_session_marker_warning(session, scene) != NULL, ==,
                        cases[i].time == WL_NO_TIME);
    }
}

int main(int argc, char **argv)
{
    g_test_init(&argc, &argv, G_TEST_OPTION_ISOLATE_DIRS, NULL);
    g_test_add_func("/session/damage-is-named-and-kept", test_damage_is_named_and_kept);
    g_test_add_func("/session/changed-bytes-do-no-harm", test_changed_bytes_do_no_harm);
    g_test_add_func("/session/rows-and-odd-names", test_every_row_and_odd_names_come_back);
    g_test_add_func("/session/whole-numbers", test_whole_numbers_may_have_a_point);
    g_test_add_func("/session/kernelsharks-rows", test_kernelsharks_rows_count_losses);
    return g_test_run();
}
