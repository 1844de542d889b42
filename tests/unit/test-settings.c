#include "store/settings.h"

/* Files hold this text, so it must read the same for ever. */
static const char version_1[] =
    "wakeline-settings 1\n"
    "recording\t\tcpus=0,2-3\tfollows=children\tstop=latency\ttrigger_pid=12\ttrigger_ns=1000"
    "\ttrigger_duration_ns=500\n"
    "event\tsched/sched_switch\n"
    "event\tsched/sched_waking\tfilter=comm == \"secret\" %25 2\n"
    "cgroup\t/\tcpu_weight=100\n"
    "cgroup\t/app\tcpu_quota_ns=40000000\n"
    "cgroup\t/app/web\tcpu_weight=50\n"
    "cgroup\t/secret\tcpu_weight=1\n"
    "task\t12\tfollowed=1\tcgroup=/app/web\taffinity=2\n"
    "task\t13\trecorder=1\tcgroup=/secret\n";

static void test_reads_version_1(void)
{
    g_autoptr(WlSettings) settings = wl_settings_parse(version_1);
    g_assert_true(wl_settings_left_out_cpu(settings, 1));
    g_assert_false(wl_settings_left_out_cpu(settings, 3));
    g_assert_cmpint(wl_settings_follows(settings), ==, WL_FOLLOWS_CHILDREN);
    g_assert_true(wl_settings_is_followed(settings, 12) && !wl_settings_is_followed(settings, 13));
    g_assert_true(wl_settings_is_recorder(settings, 13) && !wl_settings_is_recorder(settings, 12));
    g_assert_true(wl_settings_was_enabled(settings, "sched_switch"));
    g_assert_false(wl_settings_was_enabled(settings, "sched/sched_wakeup"));
    g_assert_null(wl_settings_event_filter(settings, "sched/sched_switch"));
    g_assert_cmpstr(wl_settings_event_filter(settings, "sched_waking"), ==,
                    "comm == \"secret\" % 2");
    WlTrigger trigger;
    g_assert_true(wl_settings_trigger(settings, &trigger));
    g_assert_true(trigger.pid == 12 && trigger.time == 1000 && trigger.duration == 500);
    g_autofree char *text = wl_settings_to_text(settings);
    g_assert_cmpstr(text, ==, version_1);
}

static void test_without_settings_nothing_is_known(void)
{
    WlTrigger trigger;
    g_assert_false(wl_settings_left_out_cpu(NULL, 0));
    g_assert_cmpint(wl_settings_follows(NULL), ==, WL_FOLLOWS_ALL);
    g_assert_false(wl_settings_is_recorder(NULL, 1));
    g_assert_false(wl_settings_was_enabled(NULL, "sched_switch"));
    g_assert_false(wl_settings_trigger(NULL, &trigger));
    g_assert_cmpuint(wl_settings_count(NULL, WL_ABOUT_TASK), ==, 0);
}

static void test_bad_text(void)
{
    const char *const refused[] = {"",
                                   "wakeline-settings 2\n",
                                   "wakeline-settings 1\ntask\t1\tcut=of",
                                   "wakeline-settings 1\ntask\n",
                                   "wakeline-settings 1\ntask\t1\tkey\n",
                                   "wakeline-settings 1\ntask\t%00\n"};
    for (guint i = 0; i < G_N_ELEMENTS(refused); i++)
        g_assert_null(wl_settings_parse(refused[i]));
    g_autoptr(WlSettings) settings = wl_settings_parse(
        "wakeline-settings 1\nlater\tkind\nrecording\t\tcpus=9-1\ttracer=%1B[2J%FF\n");
    g_assert_false(wl_settings_left_out_cpu(settings, 0));
    g_assert_cmpstr(wl_settings_get(settings, WL_ABOUT_RECORDING, "", "tracer"), ==,
                    "\\x1b[2J\\xff");
}

static void test_an_excerpt_keeps_only_its_own(void)
{
    g_autoptr(WlSettings) settings = wl_settings_parse(version_1);
    g_autoptr(GHashTable) pids = g_hash_table_new(NULL, NULL);
    g_hash_table_add(pids, GINT_TO_POINTER(12));
    g_autoptr(WlSettings) late = wl_settings_excerpt(settings, pids, (WlRange){2000, 3000});
    g_autoptr(WlSettings) around = wl_settings_excerpt(settings, pids, (WlRange){0, 3000});
    g_autofree char *text = wl_settings_to_text(late);
    g_assert_null(strstr(text, "secret"));
    g_assert_null(strstr(text, "trigger"));
    g_assert_cmpuint(wl_settings_count(late, WL_ABOUT_TASK), ==, 1);
    g_assert_cmpuint(wl_settings_count(late, WL_ABOUT_CGROUP), ==, 3);
    g_assert_nonnull(wl_settings_event_filter(late, "sched_waking"));
    g_assert_true(wl_settings_left_out_cpu(late, 1));
    WlTrigger trigger;
    g_assert_true(wl_settings_trigger(around, &trigger));
}

int main(int argc, char **argv)
{
    g_test_init(&argc, &argv, NULL);
    g_test_add_func("/settings/reads-version-1", test_reads_version_1);
    g_test_add_func("/settings/none", test_without_settings_nothing_is_known);
    g_test_add_func("/settings/bad-text", test_bad_text);
    g_test_add_func("/settings/excerpt", test_an_excerpt_keeps_only_its_own);
    return g_test_run();
}
