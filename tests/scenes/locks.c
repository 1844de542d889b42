/* The victim takes a lock in every cycle, and once another thread holds it for long. */
#include "scene.h"

#include <fcntl.h>
#include <pthread.h>
#include <sys/mman.h>
#include <sys/uio.h>
#include <unistd.h>

static pthread_mutex_t mutex = PTHREAD_MUTEX_INITIALIZER;
static void (*long_operation)(long size);
static long size;
static int holder_file, victim_file;
static char buffer[MB];

static void hold(void)
{
    sleep_until(play->onset);
    long_operation(size);
}

static void use_mutex(void)
{
    pthread_mutex_lock(&mutex);
    pthread_mutex_unlock(&mutex);
}

static void sleep_with_mutex(long duration)
{
    pthread_mutex_lock(&mutex);
    sleep_until(now() + duration);
    pthread_mutex_unlock(&mutex);
}

static void work_with_mutex(long duration)
{
    if (play->remedied)
        compute(duration);
    pthread_mutex_lock(&mutex);
    if (!play->remedied)
        compute(duration);
    pthread_mutex_unlock(&mutex);
}

static void share_mutex(void (*operation)(long duration))
{
    long_operation = operation;
    size = play->delay;
    add_filler();
    add_task(THREAD | CULPRIT, play->low, play->there, hold);
    play->job = use_mutex;
}

void mutex_over_sleep(void)
{
    share_mutex(sleep_with_mutex);
}

void mutex_over_work(void)
{
    share_mutex(work_with_mutex);
}

static void plan_operation(void (*operation)(long size), int64_t duration, Action *job)
{
    long_operation = operation;
    size = size_to_last(duration, operation, 4 * MB);
    play->job = job;
}

static void map_and_unmap(void)
{
    munmap(map_memory(8 * PAGE), 8 * PAGE);
}

static void populate(long bytes)
{
    MUST(madvise(map_memory(bytes), bytes, MADV_POPULATE_WRITE));
}

void mmap_lock(void)
{
    plan_operation(populate, play->delay, map_and_unmap);
    add_task(THREAD | CULPRIT, NICE(0), play->there, hold);
}

/* One system call of any size, from one small buffer. */
static void transfer(ssize_t (*call)(int, const struct iovec *, int), long bytes)
{
    struct iovec parts[1024];
    int count = 0;
    for (; count < 1024 && count * MB < bytes; count++)
        parts[count] = (struct iovec){buffer, MB};
    MUST(call(holder_file, parts, count));
}

static void write_much(long bytes)
{
    transfer(writev, bytes);
}

static void read_much(long bytes)
{
    transfer(readv, bytes);
}

static void write_little(void)
{
    MUST(pwrite(victim_file, buffer, 64, 0));
}

static int open_scratch_file(void)
{
    return MUST(open("/tmp", O_RDWR | O_TMPFILE, 0600));
}

void inode_lock(void)
{
    holder_file = open_scratch_file();
    victim_file = play->remedied ? open_scratch_file() : holder_file;
    plan_operation(write_much, play->delay, write_little);
    add_task(PROCESS | CULPRIT, NICE(0), play->here, hold);
}

static void hold_before_onset(void)
{
    sleep_until(play->onset - 6 * MS);
    long_operation(size);
}

void inode_inversion(void)
{
    victim_file = holder_file = open_scratch_file();
    plan_operation(write_much, 25 * MS, write_little);
    add_task(PROCESS, play->low, play->here, hold_before_onset);
    add_hog(play->middle, play->here);
}

static void read_little(void)
{
    char line[64];
    MUST(play->remedied ? pread(holder_file, line, sizeof line, 0)
                        : read(holder_file, line, sizeof line));
}

/* A mutex guards the position of an open file that threads share. */
static void share_position(int holder_cpu)
{
    holder_file = open_scratch_file();
    MUST(ftruncate(holder_file, 2048 * MB));
    plan_operation(read_much, play->delay, read_little);
    add_task(THREAD | CULPRIT, NICE(0), holder_cpu, hold);
}

void kernel_mutex(void)
{
    share_position(play->here);
}

/* While a mutex's holder runs on another CPU, the waiter spins rather than sleeps. */
void kernel_mutex_spin(void)
{
    share_position(play->there);
}
