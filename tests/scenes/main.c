/* Plays one scene under the recorder. It changes cgroups, sysctls and CPUs, so it runs only in a
 * guest of tools/guest-run, which must have two CPUs.
 *
 *     scene KERNEL                                  lists the runs that this kernel allows
 *     scene KERNEL NAME[+remedy] SEED RECORDER...   prints a row of cases.tsv, from `planted` on
 *
 * The exit status is 3 if the victim's own clock shows that the cause, or the remedy, did not take.
 */
#include "scene.h"

#include <fcntl.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/prctl.h>
#include <sys/resource.h>
#include <sys/stat.h>
#include <sys/wait.h>
#include <unistd.h>

#define REMEDY_SUFFIX "+remedy"

Play *play;

static bool in_guest(void)
{
    char host[16] = "";
    return gethostname(host, sizeof host) == 0 && strcmp(host, "guest") == 0 &&
           access("/run/job/run", F_OK) == 0 &&
           access("/sys/bus/virtio/drivers/9pnet_virtio", F_OK) == 0;
}

static unsigned kernel_named(const char *name)
{
    static const char *const names[] = {"stock", "rt", "new", "new-rt"};
    for (unsigned i = 0; i < 4; i++)
        if (strcmp(name, names[i]) == 0)
            return 1U << i;
    return 0;
}

static void make_groups(void)
{
    if (access("/sys/fs/cgroup/cgroup.procs", F_OK) != 0)
        shell("mount -t cgroup2 none /sys/fs/cgroup &&"
              "echo +cpu +memory >/sys/fs/cgroup/cgroup.subtree_control");
    MUST(mkdir(APP_GROUP, 0755));
    MUST(mkdir(OTHER_GROUP, 0755));
    afterwards("rmdir " APP_GROUP " " OTHER_GROUP);
}

/* It posts `done` once every task is named and waits for `go`. */
static void start_application(const Scene *scene)
{
    if (MUST(fork()) == 0) {
        MUST(setpgid(0, 0));
        MUST(prctl(PR_SET_NAME, "launcher"));
        MUST(setrlimit(RLIMIT_NOFILE, &(struct rlimit){1 << 20, 1 << 20}));
        MUST(prctl(PR_SET_THP_DISABLE, 1, 0, 0, 0));
        play->application = getpid();
        add_bystander();
        scene->set_up();
        add_victim();
        sem_post(&play->done);
        for (;;)
            pause();
    }
}

/* The scene's tasks may hang, or end the application when a call fails. */
static void await_application(void)
{
    for (int seconds = 0; seconds < 40; seconds++) {
        const struct timespec limit = to_timespec(now() + 1000 * MS);
        if (sem_clockwait(&play->done, CLOCK_MONOTONIC, &limit) == 0)
            return;
        if (waitpid(-1, NULL, WNOHANG) > 0)
            break;
    }
    fputs("the scene did not finish\n", stderr);
    exit(1);
}

static void record(char **recorder)
{
    int input[2], output[2];
    MUST(pipe2(input, O_CLOEXEC));
    MUST(pipe2(output, O_CLOEXEC));
    MUST(fcntl(output[0], F_SETPIPE_SZ, MB)); /* Its progress is not read during the scene. */
    const int child = MUST(fork());
    if (child == 0) {
        dup2(input[0], STDIN_FILENO);
        dup2(output[1], STDOUT_FILENO);
        execv(recorder[0], recorder);
        perror(recorder[0]);
        _exit(1);
    }
    close(output[1]);
    FILE *messages = fdopen(output[0], "r");
    char line[4096];
    while (fgets(line, sizeof line, messages) && !strstr(line, "\"started\""))
        fputs(line, stderr);
    if (feof(messages))
        exit(1);

    play->start = now() + 120 * MS;
    play->onset = play->start + play->lead;
    play->end = play->onset + play->reach + 350 * MS;
    for (int i = 0; i < play->tasks; i++)
        sem_post(&play->go);
    await_application();

    close(input[1]);
    while (fgets(line, sizeof line, messages))
        if (strstr(line, "\"warning\"") || strstr(line, "\"error\""))
            fputs(line, stderr);
    int status;
    if (waitpid(child, &status, 0) < 0 || status != 0)
        exit(1);
}

static void clean_up(void)
{
    if (getpgrp() == play->application)
        return;
    if (play->application > 0)
        kill(-play->application, SIGKILL);
    while (waitpid(-play->application, NULL, 0) > 0)
        continue;
    if (system(play->clean_up) != 0)
        fputs("the guest was not restored\n", stderr);
}

static long read_counter(void)
{
    return play->counter ? read_number(play->counter_file, play->counter) : 0;
}

static bool is_timely(Cycle cycle)
{
    return cycle.start + cycle.duration > play->onset && cycle.start < play->onset + play->reach;
}

/* A stall of the host can outdo the cause, so the worst cycle must be at its time and stand out. */
static bool cause_took(long counted)
{
    const bool stands_out = 2 * play->worst.duration >= 3 * play->runner_up.duration ||
                            (play->repeats && is_timely(play->runner_up));
    const int64_t duration = play->worst.duration;
    if (play->counter && counted == 0)
        return false;
    if (play->counter_unit && 3 * counted * play->counter_unit < 2 * duration)
        return false;
    return duration >= play->delay / 3 && duration <= 4 * play->reach && is_timely(play->worst) &&
           stands_out;
}

static void print_row(const Scene *scene, long counted)
{
    if (play->remedied)
        printf("remedied: %s", scene->remedy);
    else
        printf("%s", scene->planted);
    printf("%s\t%d\t%s\t%ld\t%ld\t", play->irregular && !play->polls ? "; irregular victim" : "",
           play->victim, play->victim_name, play->worst.start, play->worst.duration);
    if (play->culprit && !play->remedied)
        printf("%d\t%s\t", play->culprit, play->culprit_name);
    else
        printf("-\t-\t");
    printf("%s\tvictim's clock: began %ld ms after the onset, woke %ld ms late, next worst %ld ms",
           play->remedied ? "-" : scene->reason, (play->worst.start - play->onset) / MS,
           play->worst.late / MS, play->runner_up.duration / MS);
    if (play->counter)
        printf("; %s+%ld", play->counter, counted);
    printf("\n");
}

static int run(const Scene *scene, bool remedied, char **argv)
{
    play = mmap(NULL, sizeof *play, PROT_READ | PROT_WRITE, MAP_SHARED | MAP_ANONYMOUS, -1, 0);
    must(play == MAP_FAILED ? -1 : 0, "mmap");
    sem_init(&play->ready, true, 0);
    sem_init(&play->go, true, 0);
    sem_init(&play->done, true, 0);
    char seed[128];
    snprintf(seed, sizeof seed, "%s %s %s", argv[3], argv[1], scene->name);
    cast(seed);
    play->remedied = remedied;

    MUST(prctl(PR_SET_CHILD_SUBREAPER, 1)); /* To wait for the application's children. */
    atexit(clean_up);
    make_groups();
    start_application(scene);
    await_application();
    const long before = read_counter();
    record(argv + 4);
    const long counted = read_counter() - before;
    print_row(scene, counted);
    if (remedied)
        return play->worst.duration < play->delay / 3 ? 0 : 3;
    return strcmp(scene->reason, "-") == 0 || cause_took(counted) ? 0 : 3;
}

int main(int argc, char **argv)
{
    if (!in_guest()) {
        fputs("scene: runs only in a guest of tools/guest-run\n", stderr);
        return 2;
    }
    const unsigned kernel = argc == 2 || argc > 4 ? kernel_named(argv[1]) : 0;
    for (const Scene *scene = scenes; scene->name; scene++) {
        if (!(scene->kernels & kernel))
            continue;
        char remedied[64];
        snprintf(remedied, sizeof remedied, "%s" REMEDY_SUFFIX, scene->name);
        if (argc == 2)
            printf("%s %s\n", scene->name, scene->remedy ? remedied : "");
        else if (strcmp(argv[2], scene->name) == 0)
            return run(scene, false, argv);
        else if (scene->remedy && strcmp(argv[2], remedied) == 0)
            return run(scene, true, argv);
    }
    if (argc == 2 && kernel)
        return 0;
    fputs("usage: scene KERNEL [NAME[" REMEDY_SUFFIX "] SEED RECORDER...]\n", stderr);
    return 2;
}
