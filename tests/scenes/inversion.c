/* The victim needs a task of low priority, which a task of middle priority keeps off the CPU. */
#include "scene.h"

#include <fcntl.h>
#include <pthread.h>
#include <stdatomic.h>
#include <sys/timerfd.h>
#include <unistd.h>

static pthread_mutex_t mutex;
static atomic_flag spinlock = ATOMIC_FLAG_INIT;
static sem_t cue;
static int source, sink;

static void hog_on_cue(void)
{
    await(&cue);
    spin_until(now() + play->delay);
}

/* A cue rather than a timer, so that the hog cannot miss the critical section. */
static void add_cued_hog(int cpu)
{
    sem_init(&cue, false, 0);
    add_task(THREAD | CULPRIT, play->middle, cpu, hog_on_cue);
}

static void use_mutex(void)
{
    pthread_mutex_lock(&mutex);
    pthread_mutex_unlock(&mutex);
}

static void hold_mutex(void)
{
    sleep_until(play->onset);
    pthread_mutex_lock(&mutex);
    sem_post(&cue);
    compute(2 * MS);
    pthread_mutex_unlock(&mutex);
}

void mutex_inversion(void)
{
    pthread_mutexattr_t attributes;
    pthread_mutexattr_init(&attributes);
    if (play->remedied)
        pthread_mutexattr_setprotocol(&attributes, PTHREAD_PRIO_INHERIT);
    pthread_mutex_init(&mutex, &attributes);
    add_task(THREAD, play->low, play->here, hold_mutex);
    add_cued_hog(play->here);
    play->job = use_mutex;
}

static void use_spinlock(void)
{
    while (atomic_flag_test_and_set(&spinlock))
        continue;
    atomic_flag_clear(&spinlock);
}

static void hold_spinlock(void)
{
    sleep_until(play->onset);
    while (atomic_flag_test_and_set(&spinlock))
        continue;
    sem_post(&cue);
    compute(2 * MS);
    atomic_flag_clear(&spinlock);
}

void spinlock_inversion(void)
{
    add_task(THREAD, play->low, play->there, hold_spinlock);
    add_cued_hog(play->there);
    play->job = use_spinlock;
}

static struct {
    sem_t request, reply;
} stages[2];

static void call(int stage)
{
    sem_post(&stages[stage].request);
    await(&stages[stage].reply);
}

static void call_first_stage(void)
{
    call(0);
}

static void run_stage(int stage)
{
    for (;;) {
        await(&stages[stage].request);
        compute(play->work);
        if (stage == 0)
            call(1);
        sem_post(&stages[stage].reply);
    }
}

static void run_first_stage(void)
{
    run_stage(0);
}

static void run_last_stage(void)
{
    run_stage(1);
}

void chain_inversion(void)
{
    for (int i = 0; i < 2; i++) {
        sem_init(&stages[i].request, false, 0);
        sem_init(&stages[i].reply, false, 0);
    }
    add_task(THREAD, play->high - 1, play->here, run_first_stage);
    add_task(THREAD, play->remedied ? play->high : play->low, play->there, run_last_stage);
    add_hog(play->middle, play->there);
    play->job = call_first_stage;
}

static void read_source(void)
{
    static _Alignas(PAGE) char block[PAGE];
    MUST(pread(source, block, sizeof block, 0));
}

/* Files shared with the host are not cached, so each read ends in a virtio interrupt. */
void irq_thread(void)
{
    shell("for irq in $(awk -F: '/virtio/ {print $1}' /proc/interrupts); do"
          "  echo %d >/proc/irq/$irq/smp_affinity_list; done",
          play->here);
    afterwards("for irq in $(awk -F: '/virtio/ {print $1}' /proc/interrupts); do"
               "  echo 0-1 >/proc/irq/$irq/smp_affinity_list; done");
    source = MUST(open("/run/job/run", O_RDONLY));
    add_hog(play->remedied ? 45 : play->middle, play->here);
    play->job = read_source;
}

static int64_t rest_on_timerfd(int64_t due)
{
    uint64_t expiries;
    MUST(timerfd_settime(source, TFD_TIMER_ABSTIME,
                         &(struct itimerspec){.it_value = to_timespec(due)}, NULL));
    MUST(read(source, &expiries, sizeof expiries));
    return due;
}

/* PREEMPT_RT expires a timerfd in ktimers/N, but a real-time thread's sleep in the interrupt. */
void timer_thread(void)
{
    source = MUST(timerfd_create(CLOCK_MONOTONIC, 0));
    add_hog(play->middle, play->here);
    if (!play->remedied)
        play->rest = rest_on_timerfd;
}

static void send_times(void)
{
    for (int64_t due = play->start; now() < play->end + 200 * MS; due += play->period) {
        sleep_until(due);
        const int64_t time = now();
        MUST(write(sink, &time, sizeof time));
    }
}

static int64_t rest_on_socket(int64_t due)
{
    MUST(read(source, &due, sizeof due));
    return due;
}

void packet_thread(void)
{
    steer_packets_to(play->here);
    source = bind_udp("127.0.0.1");
    sink = connect_udp("127.0.0.1");
    add_task(PROCESS, play->middle + 1, play->there, send_times);
    add_hog(play->middle, play->here);
    play->rest = rest_on_socket;
    play->irregular = false;
}

/* The disk raises its softirq outside any interrupt, which leaves it to ksoftirqd. */
void softirq_thread(void)
{
    add_disk(0, 8);
    source = MUST(open("/dev/disk0", O_RDONLY | O_DIRECT));
    add_hog(play->middle, play->remedied ? play->there : play->here);
    play->job = read_source;
}
