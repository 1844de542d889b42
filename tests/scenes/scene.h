/* Scenes for tools/score. Each plants one cause of delay in a small application, whose victim
 * measures its own cycles and writes no markers: the truth owes nothing to the trace.
 *
 * A scene is a row of table.c and a set-up function. That runs in the application's process before
 * the recording starts, adds tasks, and sets the victim's hooks in `play`.
 */
#pragma once

#include <semaphore.h>
#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>
#include <time.h>

#define MS INT64_C(1000000)
#define MB (1L << 20)
#define PAGE 4096L
#define APP_GROUP "/sys/fs/cgroup/service"
#define OTHER_GROUP "/sys/fs/cgroup/jobs"

/* A priority is SCHED_FIFO's if it is positive. */
#define NICE(n) ((n)-20)
#define ANY_CPU (-1)

typedef void Action(void);

/* The kernels of tools/guest-run. */
enum {
    STOCK = 1,
    RT = 2,
    NEW = 4,
    NEW_RT = 8,
};

typedef struct {
    const char *name;
    Action *set_up;
    unsigned kernels;
    const char *reason; /* "a|b" if both are true, "-" if nothing is planted */
    const char *planted;
    const char *remedy; /* What set_up changes if play->remedied; NULL if it changes nothing. */
} Scene;

typedef struct {
    int64_t start, duration, late; /* `late` is the part before the victim ran. */
} Cycle;

/* One run of a scene, in memory that all its processes share. Times are CLOCK_MONOTONIC. */
typedef struct {
    /* From the seed; a set-up may overrule them. */
    const char *victim_name, *culprit_name, *helper_names[3];
    int high, middle, low; /* Real-time priorities, with room between them and above. */
    int here, there;       /* The victim's CPU and the other. */
    int64_t period, work, delay, lead;
    bool irregular, remedied;
    unsigned short random[3];

    /* The victim. */
    int priority, cpu;
    Action *prepare;              /* In its thread, before the recording. */
    int64_t (*rest)(int64_t due); /* Replaces its sleep, and returns when the job was due. */
    Action *job;                  /* In every cycle. */
    Action *once;                 /* In the first cycle after `onset`. */
    bool polls;                   /* It never sleeps, so a cycle is one turn of its loop. */

    /* Known once the recording runs. The cause sets in at `onset`, and within `reach` of it. */
    int64_t start, onset, reach, end;
    bool repeats; /* The cause delays several cycles about as much. */

    int application, victim, culprit, tasks;
    Cycle worst, runner_up;
    const char *counter_file, *counter; /* A count of the kernel's that the cause must raise. */
    int64_t counter_unit; /* If it counts time, which must then be most of the worst cycle. */
    sem_t ready, go, done;
    char clean_up[2048];
} Play;

extern Play *play;
extern const Scene scenes[];

/* cast.c */
enum {
    THREAD = 0,
    PROCESS = 1,
    CULPRIT = 2,
};
void cast(const char *seed);
int64_t draw(int64_t least, int64_t most);
void move_to(int cpu);
void add_task(unsigned flags, int priority, int cpu, Action *run);
void hog(void);
void add_hog(int priority, int cpu);
void add_filler(void);
void add_bystander(void);
void add_victim(void);

/* victim.c */
void run_victim(void);

/* clock.c */
int64_t now(void);
struct timespec to_timespec(int64_t ns);
void sleep_until(int64_t time);
void spin_until(int64_t time);
void compute(int64_t cpu_time);
long size_to_last(int64_t cpu_time, void (*operation)(long size), long trial_size);

/* machine.c */
#define PRINTF(n) __attribute__((format(printf, n, (n) + 1)))
#define MUST(call) must((call), #call)
long must(long result, const char *what);
void await(sem_t *semaphore);
char *map_memory(long size);
long read_number(const char *path, const char *key);
void put(const char *path, const char *format, ...) PRINTF(2);
void tune(const char *path, long value);
void shell(const char *format, ...) PRINTF(1);
void afterwards(const char *format, ...) PRINTF(1);
void join_group(const char *group);
void add_disk(int64_t latency, int queue_depth);
void steer_packets_to(int cpu);
int bind_udp(const char *address);
int connect_udp(const char *address);

/* The set-ups, by file. */
Action preempted, pinned, same_priority, niced, outweighed, overrun, healthy, healthy_busy;
Action mutex_inversion, chain_inversion, spinlock_inversion, irq_thread, timer_thread,
    packet_thread, softirq_thread;
Action quota, quota_with_neighbour, rt_throttled, fair_server, deadline_budget, stopped, frozen,
    timer_slack;
Action minor_faults, major_faults, swap_in, memory_max, memory_high, compaction;
Action mutex_over_sleep, mutex_over_work, mmap_lock, inode_lock, inode_inversion, kernel_mutex,
    kernel_mutex_spin;
Action journal, slow_disk, full_pipe, full_terminal, slow_reply;
Action packet_storm, timer_storm, long_call, module_load, hotplug;
