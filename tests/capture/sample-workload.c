/* The program in data/sample.dat: a small synthesizer, on a machine with four CPUs that also runs
 * a compiler and a file indexer. Once, its sample loader, which shares a CPU with the audio thread
 * and outranks it, takes too long. */
#include <fcntl.h>
#include <pthread.h>
#include <sched.h>
#include <semaphore.h>
#include <stdatomic.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/prctl.h>
#include <sys/wait.h>
#include <time.h>
#include <unistd.h>

#define US INT64_C(1000)
#define MS (1000 * US)
#define LENGTH (2000 * MS)
#define AUDIO_PERIOD (5 * MS)
#define SLOW_LOAD_AT (1200 * MS)

typedef struct {
    int marker, pid;
    int64_t start;
    sem_t blocks;
    atomic_int n_blocks;
} Synth;

static int64_t now(void)
{
    struct timespec time;
    clock_gettime(CLOCK_MONOTONIC, &time);
    return time.tv_sec * 1000 * MS + time.tv_nsec;
}

static void sleep_until(int64_t ns)
{
    const struct timespec time = {ns / (1000 * MS), ns % (1000 * MS)};
    clock_nanosleep(CLOCK_MONOTONIC, TIMER_ABSTIME, &time, NULL);
}

static int64_t between(unsigned *seed, int64_t least, int64_t most)
{
    return least + rand_r(seed) % (most - least);
}

static void work(int64_t ns)
{
    for (int64_t end = now() + ns; now() < end;)
        continue;
}

static void begin(const Synth *synth, const char *name)
{
    dprintf(synth->marker, "B|%d|%s", synth->pid, name);
}

static void end(const Synth *synth)
{
    dprintf(synth->marker, "E|%d", synth->pid);
}

static void span(const Synth *synth, const char *name, int64_t ns)
{
    begin(synth, name);
    work(ns);
    end(synth);
}

static void become(const char *name, int cpu, int rt_priority)
{
    cpu_set_t cpus;
    CPU_ZERO(&cpus);
    CPU_SET(cpu, &cpus);
    const struct sched_param priority = {rt_priority};
    if (prctl(PR_SET_NAME, name) != 0 || sched_setaffinity(0, sizeof cpus, &cpus) != 0 ||
        sched_setscheduler(0, rt_priority ? SCHED_FIFO : SCHED_OTHER, &priority) != 0) {
        perror(name);
        exit(1);
    }
}

static void *audio_engine(void *data)
{
    Synth *synth = data;
    unsigned seed = 1;
    become("audio-engine", 1, 50);
    for (int64_t due = synth->start, n = 1; due < synth->start + LENGTH; due += AUDIO_PERIOD, n++) {
        sleep_until(due);
        begin(synth, "process block");
        span(synth, "voices", between(&seed, 500 * US, 900 * US));
        span(synth, "reverb", between(&seed, 250 * US, 350 * US));
        end(synth);
        dprintf(synth->marker, "C|%d|blocks to write|%d", synth->pid, ++synth->n_blocks);
        if (n % 8 == 0)
            sem_post(&synth->blocks);
    }
    sem_post(&synth->blocks);
    return NULL;
}

static void *sample_loader(void *data)
{
    const Synth *synth = data;
    become("sample-loader", 1, 70);
    for (int64_t at = 0; at < LENGTH; at += 300 * MS) {
        sleep_until(synth->start + at + 3 * MS);
        span(synth, at == SLOW_LOAD_AT ? "decode grand-piano.flac" : "check cache",
             at == SLOW_LOAD_AT ? 26 * MS : 600 * US);
    }
    return NULL;
}

static void *midi_input(void *data)
{
    const Synth *synth = data;
    unsigned seed = 2;
    become("midi-input", 0, 60);
    while (now() < synth->start + LENGTH) {
        sleep_until(now() + between(&seed, 8 * MS, 60 * MS));
        span(synth, "note", between(&seed, 100 * US, 300 * US));
    }
    return NULL;
}

static void *disk_writer(void *data)
{
    Synth *synth = data;
    unsigned seed = 3;
    become("disk-writer", 0, 0);
    while (now() < synth->start + LENGTH - AUDIO_PERIOD && sem_wait(&synth->blocks) == 0) {
        span(synth, "write take", between(&seed, 1 * MS, 3 * MS));
        synth->n_blocks = 0;
        dprintf(synth->marker, "C|%d|blocks to write|0", synth->pid);
    }
    return NULL;
}

static void *ui_render(void *data)
{
    const Synth *synth = data;
    unsigned seed = 4;
    become("ui-render", 2, 0);
    for (int64_t due = synth->start; due < synth->start + LENGTH; due += 16667 * US) {
        sleep_until(due);
        begin(synth, "frame");
        span(synth, "layout", between(&seed, 500 * US, 1500 * US));
        span(synth, "paint", between(&seed, 1500 * US, 4 * MS));
        end(synth);
    }
    return NULL;
}

static void run_job(const char *name, int64_t ns)
{
    pid_t job = fork();
    if (job == 0) {
        prctl(PR_SET_NAME, name);
        work(ns);
        _exit(0);
    }
    waitpid(job, NULL, 0);
}

static void make(int64_t start)
{
    unsigned seed = 5;
    become("make", 3, 0);
    sleep_until(start + 150 * MS);
    while (now() < start + 900 * MS) {
        run_job("cc1", between(&seed, 50 * MS, 130 * MS));
        run_job("as", between(&seed, 8 * MS, 20 * MS));
        sleep_until(now() + between(&seed, 5 * MS, 40 * MS));
    }
    sleep_until(start + 1450 * MS);
    run_job("ld", 220 * MS);
}

static void indexer(int64_t start)
{
    unsigned seed = 6;
    become("indexer", 3, 0);
    for (sleep_until(start + 1050 * MS); now() < start + 1400 * MS;) {
        work(between(&seed, 2 * MS, 9 * MS));
        sleep_until(now() + between(&seed, 2 * MS, 14 * MS));
    }
}

int main(void)
{
    void (*const programs[])(int64_t) = {make, indexer};
    void *(*const threads[])(void *) = {audio_engine, sample_loader, midi_input, disk_writer,
                                        ui_render};
    enum {
        N_THREADS = sizeof threads / sizeof *threads
    };
    Synth synth = {.marker = open("/sys/kernel/tracing/trace_marker", O_WRONLY),
                   .pid = getpid(),
                   .start = now() + 40 * MS};
    if (synth.marker < 0) {
        perror("trace_marker");
        return 1;
    }
    for (unsigned i = 0; i < sizeof programs / sizeof *programs; i++) {
        if (fork() == 0) {
            programs[i](synth.start);
            return 0;
        }
    }
    pthread_t running[N_THREADS];
    sem_init(&synth.blocks, 0, 0);
    for (unsigned i = 0; i < N_THREADS; i++)
        pthread_create(&running[i], NULL, threads[i], &synth);
    for (unsigned i = 0; i < N_THREADS; i++)
        pthread_join(running[i], NULL);
    while (wait(NULL) > 0)
        continue;
    return 0;
}
