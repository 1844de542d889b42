/* Who takes part: names and numbers from the seed, and the tasks that many scenes share. */
#include "scene.h"

#include <errno.h>
#include <pthread.h>
#include <sched.h>
#include <stdlib.h>
#include <sys/prctl.h>
#include <sys/resource.h>
#include <unistd.h>

/* Any name can get any role, so that none gives the answer away. */
static const char *const names[] = {
    "lidar-merge", "gimbal",     "tick-feed", "beamformer", "order-book", "thumbnailer",
    "can-bridge",  "map tiles",  "vocoder",   "pool-2:w1",  "kiln-pid",   "rasterizer",
    "ledger",      "mesh-relay", "autofocus", "GC Worker",  "conveyor",   "spectrum",
    "uplink",      "tokenizer",  "winch",     "scrubber",   "ptp-servo",
};
#define NAME_COUNT (int)(sizeof names / sizeof *names)

typedef struct {
    const char *name;
    int priority, cpu;
    int *id;
    Action *prepare, *run;
} Task;

int64_t draw(int64_t least, int64_t most)
{
    return least + nrand48(play->random) % (most - least + 1);
}

void cast(const char *seed)
{
    for (const char *c = seed; *c; c++) {
        play->random[0] ^= *c;
        nrand48(play->random);
    }
    /* NAME_COUNT is prime, so every stride gives different names. */
    const int first = draw(0, NAME_COUNT - 1), stride = draw(1, NAME_COUNT - 1);
    play->victim_name = names[first];
    play->culprit_name = names[(first + stride) % NAME_COUNT];
    for (int i = 0; i < 3; i++)
        play->helper_names[i] = names[(first + (i + 2) * stride) % NAME_COUNT];
    /* Interrupt threads have 50. */
    play->priority = play->high = draw(66, 88);
    play->middle = draw(52, 63);
    play->low = draw(3, 24);
    play->cpu = play->here = draw(0, 1);
    play->there = 1 - play->here;
    play->period = draw(6, 18) * MS;
    play->work = draw(150, 600) * MS / 1000;
    play->reach = play->delay = draw(160, 280) * MS;
    play->lead = draw(450 * MS, 750 * MS);
    play->irregular = draw(0, 3) == 0;
}

void move_to(int cpu)
{
    cpu_set_t cpus;
    CPU_ZERO(&cpus);
    for (int i = 0; i < 2; i++)
        if (cpu == i || cpu == ANY_CPU)
            CPU_SET(i, &cpus);
    MUST(sched_setaffinity(0, sizeof cpus, &cpus));
}

/* A task outlives the recording, whose end is when the recorder reads its settings. */
static void *run_task(void *data)
{
    const Task task = *(const Task *)data;
    MUST(prctl(PR_SET_NAME, task.name));
    move_to(task.cpu);
    if (task.priority > 0)
        MUST(sched_setscheduler(0, SCHED_FIFO, &(struct sched_param){task.priority}));
    else
        MUST(setpriority(PRIO_PROCESS, gettid(), task.priority - NICE(0)));
    if (task.id)
        *task.id = gettid();
    if (task.prepare)
        task.prepare();
    sem_post(&play->ready);
    await(&play->go);
    task.run();
    for (;;)
        pause();
    return NULL;
}

static void start_task(Task task, bool as_process)
{
    pthread_t thread;
    if (!as_process)
        must((errno = pthread_create(&thread, NULL, run_task, &task)) ? -1 : 0, task.name);
    else if (MUST(fork()) == 0)
        run_task(&task);
    await(&play->ready);
    play->tasks++;
}

void add_task(unsigned flags, int priority, int cpu, Action *run)
{
    static int helpers;
    const bool guilty = flags & CULPRIT;
    start_task((Task){guilty ? play->culprit_name : play->helper_names[helpers++ % 3], priority,
                      cpu, guilty ? &play->culprit : NULL, NULL, run},
               flags & PROCESS);
}

void add_victim(void)
{
    start_task((Task){play->victim_name, play->priority, play->cpu, &play->victim, play->prepare,
                      run_victim},
               false);
}

void hog(void)
{
    sleep_until(play->onset);
    spin_until(play->onset + play->delay);
}

void add_hog(int priority, int cpu)
{
    add_task(PROCESS | CULPRIT, priority, cpu, hog);
}

static void fill(void)
{
    sleep_until(play->onset - 40 * MS);
    spin_until(play->onset + play->reach + 40 * MS);
}

/* An innocent task that uses the victim's CPU while the victim cannot. */
void add_filler(void)
{
    add_task(PROCESS, NICE(draw(4, 19)), play->here, fill);
}

static void stand_by(void)
{
    while (now() < play->end) {
        sleep_until(now() + 3 * play->period + MS / 3);
        compute(play->work);
    }
}

void add_bystander(void)
{
    add_task(PROCESS, NICE(0), play->there, stand_by);
}
