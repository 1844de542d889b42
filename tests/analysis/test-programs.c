/* Cycles, ranking and reasons, against programs with one planted delay. */
#include "incidents/incidents.h"
#include "latency/cycles.h"
#include "programs.h"
#include "report/account.h"

#define MS WL_MILLISECOND
#define US WL_MICROSECOND
#define START (50 * MS)

enum {
    VICTIM,
    CLIENT,
    HOLDER,
    HOG,
    BYSTANDER,
    N_PROGRAMS
};

typedef enum {
    PERIODIC,
    JITTERED,
    DEVICE_SERVER,
    TASK_SERVER,
    N_STYLES
} Style;

typedef enum {
    HEALTHY,
    HIGHER,
    SAME,
    LOCK_OVER_WORK,
    LOCK_OVER_READ,
    INVERSION,
    SLOW_READ,
    OVERRUN,
    N_PLANTS
} Plant;

/* Without futexes a lock is any wait for a task, and without interrupts a read is any block. */
static const struct {
    const char *reason, *vague_reason;
    int culprit;
} truths[N_PLANTS] = {
    [HIGHER] = {"higher-priority", "higher-priority", HOG},
    [SAME] = {"same-priority", "same-priority", HOG},
    [LOCK_OVER_WORK] = {"user-lock", "waiting-for-task", HOLDER},
    [LOCK_OVER_READ] = {"user-lock", "waiting-for-task", HOLDER},
    [INVERSION] = {"priority-inversion", "priority-inversion", HOG},
    [SLOW_READ] = {"file-io", "unexplained", -1},
    [OVERRUN] = {"own-work", "own-work", -1},
};

typedef struct {
    guint32 seed;
    GRand *random;
    Style style;
    Plant plant;
    WlTime period, delay, end;
    Program programs[N_PROGRAMS];
} Scene;

#define EXPECT(condition) \
    if (!(condition))     \
    g_error("seed %u, style %d, plant %d: %s", scene->seed, scene->style, scene->plant, #condition)

static WlTime between(Scene *scene, WlTime least, WlTime most)
{
    return g_rand_int_range(scene->random, (int)least, (int)most);
}

/* The planted delay begins just before the job that is due at `due`. */
static void plant_others(Scene *scene, WlTime due)
{
    Program *holder = &scene->programs[HOLDER], *hog = &scene->programs[HOG];
    Plant plant = scene->plant;
    if (plant == HIGHER || plant == SAME || plant == INVERSION) {
        hog->priority = scene->programs[VICTIM].priority + (plant == HIGHER ? -3
                                                            : plant == SAME ? 0
                                                                            : 5);
        hog->cpu = plant == INVERSION;
        program_add(hog, OP_REST_TIMED, due - 300 * US);
        program_add(hog, OP_WORK, scene->delay);
    }
    if (plant == LOCK_OVER_WORK || plant == LOCK_OVER_READ || plant == INVERSION) {
        program_add(holder, OP_REST_TIMED, due - 600 * US);
        program_add(holder, OP_LOCK, 0);
        program_add(holder, plant == LOCK_OVER_READ ? OP_READ : OP_WORK,
                    plant == INVERSION ? MS : scene->delay);
        program_add(holder, OP_UNLOCK, 0);
    }
}

static void add_job(Scene *scene, WlTime due, gboolean is_planted)
{
    Program *victim = &scene->programs[VICTIM], *holder = &scene->programs[HOLDER];
    if (scene->style == TASK_SERVER) {
        program_add(&scene->programs[CLIENT], OP_REST_TIMED, due);
        program_add(&scene->programs[CLIENT], OP_REQUEST, 0);
    }
    program_add(victim,
                scene->style == TASK_SERVER     ? OP_REST_REQUEST
                : scene->style == DEVICE_SERVER ? OP_REST_DEVICE
                                                : OP_REST_TIMED,
                due);
    program_add(victim, OP_WORK,
                is_planted && scene->plant == OVERRUN ? scene->delay
                                                      : between(scene, 300 * US, 400 * US));
    program_add(victim, OP_LOCK, 0);
    program_add(victim, OP_UNLOCK, 0);
    if (is_planted && scene->plant == SLOW_READ)
        program_add(victim, OP_READ, scene->delay);
    else if (between(scene, 0, 4) == 0)
        program_add(victim, OP_READ, between(scene, 50 * US, 200 * US));
    if (is_planted) {
        plant_others(scene, due);
    } else if (between(scene, 0, 8) == 0) {
        program_add(holder, OP_REST_TIMED, due - 100 * US);
        program_add(holder, OP_LOCK, 0);
        program_add(holder, OP_WORK, 700 * US);
        program_add(holder, OP_UNLOCK, 0);
    }
}

static void write_scene(Scene *scene)
{
    int priority = (int)between(scene, 10, 70);
    const int priorities[N_PROGRAMS] = {priority, 2, 90, 50, 120},
              cpus[N_PROGRAMS] = {0, 1, 1, 0, 0};
    for (int i = 0; i < N_PROGRAMS; i++)
        scene->programs[i] =
            (Program){100 + i, priorities[i], cpus[i], g_array_new(FALSE, FALSE, sizeof(Op)),
                      g_array_new(FALSE, FALSE, sizeof(WlRange))};
    scene->period = between(scene, 4 * MS, 20 * MS);
    scene->delay = between(scene, 60 * MS, 200 * MS);
    int n_jobs = (int)between(scene, 80, 160), planted = (int)between(scene, 10, 25);
    WlTime due = START, period = scene->period;
    for (int job = 0; job < n_jobs; job++) {
        add_job(scene, due, job == planted);
        due += scene->style == PERIODIC ? period
               : scene->style == JITTERED
                   ? between(scene, period / 2, 2 * period)
                   : between(scene, 3 * MS, job % 16 ? 2 * period : 400 * MS);
    }
    scene->end = due + scene->delay;
    /* One that missed a period of its own would rightly lead, as the victim of an overrun. */
    if (scene->plant == OVERRUN)
        program_add(&scene->programs[BYSTANDER], OP_WORK, scene->end);
    for (WlTime time = START; time < scene->end; time += 90 * MS) {
        program_add(&scene->programs[BYSTANDER], OP_REST_TIMED, time);
        program_add(&scene->programs[BYSTANDER], OP_WORK, 25 * MS);
    }
}

/* Every job is a cycle, to the nanosecond. Returns the longest. */
static WlRange check_cycles(const Scene *scene, const WlTrace *trace, const WlTask *victim)
{
    const GArray *truth = scene->programs[VICTIM].cycles;
    const WlCycles *cycles = wl_cycles_of(trace, victim);
    WlRange longest = {0};
    EXPECT(truth->len > 20 && cycles->count == truth->len);
    for (guint i = 0; i < truth->len; i++) {
        WlRange job = g_array_index(truth, WlRange, i);
        EXPECT(cycles->all[i].start == job.from && cycles->all[i].certain_end == job.to);
        longest = wl_range_length(job) > wl_range_length(longest) ? job : longest;
    }
    return longest;
}

static void check_scene(Scene *scene, Recorded recorded)
{
    g_autoptr(WlTrace) trace = run_programs(scene->programs, N_PROGRAMS, recorded, scene->end);
    const WlTask *victim = wl_trace_task_at(trace, scene->programs[VICTIM].pid, 0, START);
    WlRange worst = check_cycles(scene, trace, victim);
    g_autoptr(WlIncidents) incidents = wl_find_incidents(trace, NULL, NULL, NULL);
    guint n_own = 0;
    for (guint i = 0; i < incidents->list->len; i++) {
        g_autoptr(WlExplanation) one = wl_explain_incident(incidents, i);
        g_autofree char *summary = wl_tell_summary(one, NULL);
        if (g_test_verbose())
            g_test_message("seed %u, at %" G_GINT64_FORMAT ": %s", scene->seed, one->subject.start,
                           summary);
        n_own += one->subject.task == victim->id;
    }
    EXPECT(n_own == (scene->plant != HEALTHY));
    if (scene->plant == HEALTHY)
        return;
    const WlExplanation *first = incidents->worst;
    int culprit = truths[scene->plant].culprit;
    EXPECT(first->subject.task == victim->id && first->subject.start >= worst.from &&
           first->subject.end <= worst.to);
    EXPECT(wl_explanation_length(first) > wl_range_length(worst) / 10 * 9);
    EXPECT(g_str_equal(wl_reason_name(first), recorded.futexes
                                                  ? truths[scene->plant].reason
                                                  : truths[scene->plant].vague_reason));
    EXPECT(culprit < 0
               ? first->culprit == WL_NO_TASK
               : first->culprit != WL_NO_TASK &&
                     wl_trace_task(trace, first->culprit)->pid == scene->programs[culprit].pid);
    g_autofree char *remedy = wl_tell_remedy(first, NULL);
    EXPECT((remedy && strstr(remedy, "PRIO_INHERIT")) ==
           (scene->plant == INVERSION && recorded.futexes));
}

static void test_scenes(gconstpointer recorded)
{
    for (guint32 seed = 0; seed < (g_test_thorough() ? 100 : 5) * N_STYLES * N_PLANTS; seed++) {
        g_autoptr(GRand) random = g_rand_new_with_seed(seed);
        Scene scene = {seed, random, seed % N_STYLES, .plant = seed / N_STYLES % N_PLANTS};
        write_scene(&scene);
        check_scene(&scene, *(const Recorded *)recorded);
        for (int i = 0; i < N_PROGRAMS; i++) {
            g_array_unref(scene.programs[i].ops);
            g_array_unref(scene.programs[i].cycles);
        }
    }
}

int main(int argc, char **argv)
{
    static const Recorded all = {TRUE, TRUE}, least = {FALSE, FALSE};
    g_test_init(&argc, &argv, NULL);
    g_test_add_data_func("/programs/all-events", &all, test_scenes);
    g_test_add_data_func("/programs/switch-and-wakeup", &least, test_scenes);
    return g_test_run();
}
