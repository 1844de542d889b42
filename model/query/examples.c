#include "query/examples.h"

#include <glib/gi18n-lib.h>
#include <sqlite3.h>

static const WlSqlExample examples[] = {
    {N_("Who preempted my thread, how often, per second?"),
     "select start_ns / 1000000000 * 1000000000\n"
     "    as time_ns, preempted_by,\n"
     "  count(*) as times, sum(duration_ns) as lost_ns\n"
     "from waits\n"
     "where kind = 'preempt' and name = 'audio-engine'\n"
     "group by 1, 2 order by 1, times desc"},
    {N_("Which wake-ups took longest?"), "select start_ns, duration_ns, name, pid, cpu,\n"
                                         "  woken_by\n"
                                         "from waits\n"
                                         "where kind = 'wakeup'\n"
                                         "order by duration_ns desc limit 100"},
    {N_("How does latency differ from CPU to CPU?"),
     "select cpu,\n"
     "  percentile(duration_ns, 99) as p99_ns,\n"
     "  percentile(duration_ns, 50) as median_ns,\n"
     "  max(duration_ns) as max_ns, count(*) as waits\n"
     "from waits\n"
     "where kind = 'wakeup'\n"
     "group by cpu"},
    {N_("Who ran while my thread waited?"), "select r.name, sum(min(r.end_ns, w.end_ns)\n"
                                            "  - max(r.start_ns, w.start_ns)) as overlap_ns\n"
                                            "from waits w join runs r on r.cpu = w.cpu\n"
                                            "  and r.end_ns > w.start_ns\n"
                                            "  and r.start_ns < w.end_ns\n"
                                            "where kind = 'wakeup' and w.name = 'audio-engine'\n"
                                            "group by r.name order by overlap_ns desc"},
    {N_("Who wakes whom?"), "select woken_by, name, count(*) as times\n"
                            "from waits\n"
                            "where kind = 'wakeup'\n"
                            "group by woken_by, name order by times desc"},
    {N_("Where does my thread’s time go?"), "select state, sum(duration_ns) as total_ns,\n"
                                            "  max(duration_ns) as max_ns, count(*) as times\n"
                                            "from states\n"
                                            "where name = 'audio-engine' and not uncertain\n"
                                            "group by state order by total_ns desc"},
    {N_("Which cycles missed their period?"), "select start_ns, duration_ns, period_ns, name, pid\n"
                                              "from cycles\n"
                                              "where missed\n"
                                              "order by start_ns"},
    {N_("Which interrupts hit my thread?"), "select name, sum(own_ns) as total_ns,\n"
                                            "  max(own_ns) as max_ns, sum(not resumed) as times\n"
                                            "from interrupts\n"
                                            "where task = 'audio-engine'\n"
                                            "  and kind in ('hard', 'soft')\n"
                                            "group by name order by total_ns desc"},
    {N_("Whose time was the worst incident?"), "select name, state, occupant,\n"
                                               "  sum(duration_ns) as total_ns\n"
                                               "from path\n"
                                               "where incident = 1\n"
                                               "group by 1, 2, 3 order by total_ns desc"},
    {N_("Which threads move between CPUs?"), "select field(id, 'comm') as name,\n"
                                             "  count(*) as moves,\n"
                                             "  count(distinct field(id, 'dest_cpu')) as cpus\n"
                                             "from events\n"
                                             "where event = 'sched_migrate_task'\n"
                                             "group by 1 order by moves desc"},
};

const WlSqlExample *wl_sql_example(guint index)
{
    return index < G_N_ELEMENTS(examples) ? &examples[index] : NULL;
}

char *wl_sql_example_for(const WlSqlExample *example, const char *task_name)
{
    GString *sql = g_string_new(example->sql);
    char *quoted = sqlite3_mprintf("%Q", task_name);
    if (quoted)
        g_string_replace(sql, "'audio-engine'", quoted, 0);
    sqlite3_free(quoted);
    return g_string_free(sql, FALSE);
}
