/*
 * Workloads with one planted delay each, whose cause is known: planted-workload CASE.
 *
 * The victim wakes every 10 ms. In one cycle, something goes wrong in the way that the case names.
 * Only the "fair" case writes markers; the others must be found from scheduler events alone.
 */
#include <pthread.h>
#include <sched.h>
#include <semaphore.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/prctl.h>
#include <sys/resource.h>
#include <time.h>
#include <unistd.h>

#define MS 1000000LL
#define CYCLES 40
#define BAD_CYCLE 25
#define HOG_TIME (80 * MS)

typedef struct {
    const char *name;
    int cpu;
    int priority; /* Real-time if positive; else a nice value. */
    void (*body)(void);
} Thread;

static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
static pthread_barrier_t ready;
static sem_t hog_go, holder_go, held;
static int pipes[4][2];
static long long hog_time = HOG_TIME;

static long long now(void)
{
    struct timespec time;
    clock_gettime(CLOCK_MONOTONIC, &time);
    return time.tv_sec * 1000 * MS + time.tv_nsec;
}

static void spin(long long length)
{
    for (long long end = now() + length; now() < end;)
        continue;
}

static void sleep_for(long long length)
{
    nanosleep(&(struct timespec){0, length}, NULL);
}

static void check(int good, const char *what)
{
    if (!good) {
        perror(what);
        exit(1);
    }
}

static void mark(const char *text)
{
    const char *fd = getenv("WAKELINE_MARKER_FD");
    check(fd && write((int)strtol(fd, NULL, 10), text, strlen(text)) > 0, "marker");
}

static void cycle(void (*work)(int bad))
{
    for (int i = 0; i < CYCLES; i++) {
        sleep_for(10 * MS);
        work(i == BAD_CYCLE);
    }
}

static void hog(void)
{
    sem_wait(&hog_go);
    spin(hog_time);
}

static void late_hog(void)
{
    sem_wait(&hog_go);
    sleep_for(3 * MS);
    spin(hog_time);
}

static void start_hog(int bad)
{
    if (bad)
        sem_post(&hog_go);
}

static void plain_victim(void)
{
    cycle(start_hog);
}

static void holder(void)
{
    sem_wait(&holder_go);
    pthread_mutex_lock(&lock);
    sem_post(&held);
    sleep_for(MS);
    sem_post(&hog_go);
    pthread_mutex_unlock(&lock);
}

static void take_lock(int bad)
{
    if (bad) {
        sem_post(&holder_go);
        sem_wait(&held);
    }
    pthread_mutex_lock(&lock);
    pthread_mutex_unlock(&lock);
}

static void busy_holder(void)
{
    sem_wait(&holder_go);
    pthread_mutex_lock(&lock);
    sem_post(&held);
    spin(HOG_TIME);
    pthread_mutex_unlock(&lock);
}

static void lock_victim(void)
{
    cycle(take_lock);
}

static void send_byte(int pipe, char byte)
{
    check(write(pipes[pipe][1], &byte, 1) == 1, "write");
}

static char receive_byte(int pipe)
{
    char byte;
    check(read(pipes[pipe][0], &byte, 1) == 1, "read");
    return byte;
}

static void ask(int bad)
{
    send_byte(0, (char)bad);
    receive_byte(3);
}

static void pipe_victim(void)
{
    cycle(ask);
}

static void relay(void)
{
    for (;;) {
        send_byte(1, receive_byte(0));
        send_byte(3, receive_byte(2));
    }
}

static void worker(void)
{
    for (;;) {
        start_hog(receive_byte(1));
        send_byte(2, 0);
    }
}

static void share_cpu(int bad)
{
    mark("B|1|frame");
    start_hog(bad);
    if (bad)
        sched_yield();
    for (volatile int i = 0; i < (bad ? 2000000 : 100000); i++)
        continue;
    mark("E|1");
}

static void fair_victim(void)
{
    cycle(share_cpu);
}

static const struct {
    const char *name;
    Thread threads[4];
} cases[] = {
    {"preempted", {{"victim", 1, 50, plain_victim}, {"hog", 1, 80, late_hog}}},
    {"lock", {{"victim", 1, 50, lock_victim}, {"holder", 1, 10, holder}, {"hog", 1, 30, hog}}},
    {"remote-lock",
     {{"victim", 1, 50, lock_victim}, {"holder", 2, 10, holder}, {"hog", 2, 30, hog}}},
    {"busy-holder", {{"victim", 1, 50, lock_victim}, {"holder", 2, 10, busy_holder}}},
    {"pipes",
     {{"victim", 1, 50, pipe_victim},
      {"relay", 2, 40, relay},
      {"worker", 3, 20, worker},
      {"hog", 3, 30, hog}}},
    {"throttled", {{"victim", 1, 50, plain_victim}, {"hog", 1, 30, hog}}},
    {"fair", {{"victim", 1, 0, fair_victim}, {"hog", 1, -15, hog}}},
};

static void *run(void *data)
{
    const Thread *thread = data;
    prctl(PR_SET_NAME, thread->name);
    cpu_set_t cpus;
    CPU_ZERO(&cpus);
    CPU_SET(thread->cpu, &cpus);
    check(sched_setaffinity(0, sizeof cpus, &cpus) == 0, "affinity");
    if (thread->priority > 0)
        check(sched_setscheduler(0, SCHED_FIFO, &(struct sched_param){thread->priority}) == 0,
              "priority");
    else
        check(setpriority(PRIO_PROCESS, gettid(), thread->priority) == 0, "nice");
    pthread_barrier_wait(&ready);
    thread->body();
    return NULL;
}

int main(int argc, char **argv)
{
    const Thread *threads = NULL;
    for (size_t i = 0; argc == 2 && i < sizeof cases / sizeof *cases; i++)
        if (strcmp(argv[1], cases[i].name) == 0)
            threads = cases[i].threads;
    if (!threads) {
        fputs("usage: planted-workload CASE\n", stderr);
        return 2;
    }
    if (strcmp(argv[1], "throttled") == 0)
        hog_time = 500 * MS;
    sem_init(&hog_go, 0, 0);
    sem_init(&holder_go, 0, 0);
    sem_init(&held, 0, 0);
    for (int i = 0; i < 4; i++)
        check(pipe(pipes[i]) == 0, "pipe");

    unsigned count = 0;
    while (count < 4 && threads[count].name)
        count++;
    pthread_barrier_init(&ready, NULL, count);
    pthread_t other;
    for (unsigned i = 1; i < count; i++)
        check(pthread_create(&other, NULL, run, (void *)&threads[i]) == 0, "thread");
    /* The victim is the main thread, so that a filter on the command follows it alone. */
    run((void *)threads);
    return 0;
}
