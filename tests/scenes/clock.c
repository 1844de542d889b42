/* Ways to pass time. */
#include "scene.h"

static int64_t read_clock(clockid_t clock)
{
    struct timespec time;
    clock_gettime(clock, &time);
    return time.tv_sec * 1000 * MS + time.tv_nsec;
}

int64_t now(void)
{
    return read_clock(CLOCK_MONOTONIC);
}

struct timespec to_timespec(int64_t ns)
{
    return (struct timespec){ns / (1000 * MS), ns % (1000 * MS)};
}

void sleep_until(int64_t time)
{
    const struct timespec due = to_timespec(time);
    while (clock_nanosleep(CLOCK_MONOTONIC, TIMER_ABSTIME, &due, NULL) != 0)
        continue;
}

void spin_until(int64_t time)
{
    while (now() < time)
        for (volatile int i = 0; i < 500; i++)
            continue;
}

/* Unlike a spin, this takes longer when the thread is kept off its CPU. */
void compute(int64_t cpu_time)
{
    const int64_t end = read_clock(CLOCK_THREAD_CPUTIME_ID) + cpu_time;
    while (read_clock(CLOCK_THREAD_CPUTIME_ID) < end)
        spin_until(now() + MS / 10);
}

/* Emulation's speed depends on the host, so the size of a long system call comes from trials. The
 * fastest counts: the others include translating the code, or a stall of the host. */
long size_to_last(int64_t cpu_time, void (*operation)(long size), long trial_size)
{
    int64_t fastest = INT64_MAX;
    for (int i = 0; i < 3; i++) {
        const int64_t start = now();
        operation(trial_size);
        const int64_t taken = now() - start;
        if (taken < fastest)
            fastest = taken;
    }
    return trial_size * cpu_time / fastest;
}
