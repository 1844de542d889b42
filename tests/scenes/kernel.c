/* An ordinary task sets the kernel to work on the victim's CPU. */
#include "scene.h"

#include <fcntl.h>
#include <poll.h>
#include <sys/syscall.h>
#include <sys/timerfd.h>
#include <unistd.h>

#define CPU_1_ONLINE "/sys/devices/system/cpu/cpu1/online"

static int file;
static long count;

static void broadcast(void)
{
    sleep_until(play->onset);
    for (int i = 0; i < 56; i++)
        MUST(write(file, "!", 1));
}

/* Each packet is copied to every listener, and the softirq yields only after a batch of them. */
void packet_storm(void)
{
    steer_packets_to(play->remedied ? play->there : play->here);
    for (int i = 0; i < 5 * play->delay / MS; i++)
        bind_udp("127.255.255.255");
    file = connect_udp("127.255.255.255");
    add_task(PROCESS | CULPRIT, NICE(0), play->there, broadcast);
}

/* Descriptors are handed out in order, so these are `file` and the `count` - 1 after it. */
static void create_timers(long how_many)
{
    count = how_many;
    file = MUST(timerfd_create(CLOCK_MONOTONIC, 0));
    for (long i = 1; i < count; i++)
        MUST(timerfd_create(CLOCK_MONOTONIC, 0));
}

/* A timer expires on the CPU that armed it. */
static void arm_timers(int64_t due)
{
    const struct itimerspec setting = {.it_value = to_timespec(due)};
    for (long i = 0; i < count; i++)
        MUST(timerfd_settime(file + i, TFD_TIMER_ABSTIME, &setting, NULL));
}

static void arm_timers_for_onset(void)
{
    arm_timers(play->onset);
}

void timer_storm(void)
{
    tune("/proc/sys/kernel/timer_migration", 0);
    create_timers(200 * play->delay / MS);
    play->lead += 900 * MS; /* Arming them takes longer than expiring them. */
    add_task(PROCESS | CULPRIT, NICE(0), play->remedied ? play->there : play->here,
             arm_timers_for_onset);
}

static struct pollfd watched[1 << 20];

static void poll_many(long how_many)
{
    MUST(poll(watched, how_many, 0));
}

static void poll_at_onset(void)
{
    sleep_until(play->onset);
    poll_many(count);
}

/* The loop in poll() has no point of voluntary preemption. */
void long_call(void)
{
    const long most = sizeof watched / sizeof *watched;
    file = bind_udp("127.0.0.1");
    for (long i = 0; i < most; i++)
        watched[i] = (struct pollfd){.fd = file, .events = POLLIN};
    count = size_to_last(play->delay, poll_many, 50000);
    if (count > most)
        count = most;
    add_task(THREAD | CULPRIT, NICE(0), play->remedied ? play->there : play->here, poll_at_onset);
}

static void load_module(void)
{
    sleep_until(play->onset);
    MUST(syscall(SYS_finit_module, file, "", 0));
}

/* The first load brings in the modules that it needs. */
void module_load(void)
{
    shell("modprobe xfs && rmmod xfs && cp $(modinfo -b /run -n xfs) /tmp/module.ko");
    afterwards("rmmod xfs; rm /tmp/module.ko");
    file = MUST(open("/tmp/module.ko", O_RDONLY));
    play->delay = 120 * MS;
    play->reach = 900 * MS;
    play->repeats = true;
    add_task(PROCESS | CULPRIT, NICE(0), play->here, load_module);
}

static void unplug(void)
{
    sleep_until(play->onset);
    put(CPU_1_ONLINE, "0");
}

/* A CPU that goes offline hands over its timers while all the others are stopped. */
void hotplug(void)
{
    tune("/proc/sys/kernel/timer_migration", 0);
    afterwards("echo 1 >" CPU_1_ONLINE);
    add_task(PROCESS | CULPRIT, NICE(0), 0, unplug);
    create_timers(700 * play->delay / MS);
    move_to(1);
    arm_timers(now() + 3600000 * MS);
    move_to(0);
    play->cpu = 0;
    play->reach += 400 * MS;
}
