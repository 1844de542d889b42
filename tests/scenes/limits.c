/* The victim is not allowed to run. */
#include "scene.h"

#include <linux/sched.h>
#include <signal.h>
#include <stdio.h>
#include <sys/prctl.h>
#include <sys/syscall.h>
#include <unistd.h>

/* Stopping at the first throttling leaves the victim one long cycle rather than several alike. */
static void spin_until_throttled(void)
{
    sleep_until(play->onset);
    for (int64_t last = now(), gap = 0; gap < play->delay / 2 && last < play->onset + play->reach;
         last += gap) {
        spin_until(last + MS);
        gap = now() - last;
    }
}

void quota(void)
{
    const int64_t allowed = draw(35, 60) * MS, period = allowed + play->delay;
    put(APP_GROUP "/cpu.max", "%ld %ld", (play->remedied ? 2 * period : allowed) / 1000,
        period / 1000);
    join_group(APP_GROUP);
    play->reach = 2 * period;
    play->period += 8 * MS; /* The victim alone must stay well within the quota. */
    play->priority = NICE(0);
    play->counter_file = APP_GROUP "/cpu.stat";
    play->counter = "nr_throttled ";
    add_task(THREAD | CULPRIT, NICE(0), play->here, spin_until_throttled);
}

void quota_with_neighbour(void)
{
    add_filler();
    quota();
}

void rt_throttled(void)
{
    const int64_t allowed = draw(200, 300) * MS, period = allowed + play->delay;
    tune("/proc/sys/kernel/sched_rt_runtime_us", play->remedied ? -1 : allowed / 1000);
    tune("/proc/sys/kernel/sched_rt_period_us", period / 1000);
    play->reach = 2 * period;
    add_task(PROCESS | CULPRIT, play->low, play->here, spin_until_throttled);
}

/* It does not sleep first: on PREEMPT_RT the poller would starve its timer. */
static void compute_from_start(void)
{
    spin_until(play->start + 10 * MS);
    compute(play->delay * 9 / 10);
}

void fair_server(void)
{
    char path[64];
    snprintf(path, sizeof path, "/sys/kernel/debug/sched/fair_server/cpu%d/runtime", play->here);
    put(path, "%ld", play->delay);
    play->lead = 0;
    play->reach = 1200 * MS;
    play->polls = true;
    add_task(PROCESS | CULPRIT, NICE(0), play->remedied ? play->there : play->here,
             compute_from_start);
}

static void take_reservation(void)
{
    const struct {
        uint32_t size, policy;
        uint64_t flags;
        uint32_t nice, priority;
        uint64_t runtime, deadline, period;
    } attributes = {.size = sizeof attributes,
                    .policy = SCHED_DEADLINE,
                    .runtime = play->remedied ? play->period * 4 / 5 : play->period / 9,
                    .deadline = play->period,
                    .period = play->period};
    MUST(syscall(SYS_sched_setattr, 0, &attributes, 0));
}

static void exceed_reservation(void)
{
    compute(play->period * 2 / 3);
}

void deadline_budget(void)
{
    play->period = play->delay / 5;
    play->cpu = ANY_CPU; /* The kernel admits no deadline task that is pinned. */
    play->irregular = false;
    play->prepare = take_reservation;
    play->once = exceed_reservation;
}

static void stop_and_continue(void)
{
    sleep_until(play->onset);
    MUST(kill(play->application, SIGSTOP));
    sleep_until(now() + play->delay);
    MUST(kill(play->application, SIGCONT));
}

void stopped(void)
{
    add_filler();
    add_task(PROCESS | CULPRIT, NICE(0), play->there, stop_and_continue);
}

static void freeze_and_thaw(void)
{
    sleep_until(play->onset);
    put(APP_GROUP "/cgroup.freeze", "1");
    sleep_until(now() + play->delay);
    put(APP_GROUP "/cgroup.freeze", "0");
}

void frozen(void)
{
    add_filler();
    add_task(PROCESS | CULPRIT, NICE(0), play->there, freeze_and_thaw);
    join_group(APP_GROUP);
}

/* Another timer's interrupt may end a slack sleep early, so the slack stays until one was long. */
static int64_t rest_with_slack(int64_t due)
{
    const bool slack = due >= play->onset && play->worst.late < play->delay / 2;
    MUST(prctl(PR_SET_TIMERSLACK, play->remedied ? 1 : slack ? play->delay : 50000));
    sleep_until(due);
    return due;
}

void timer_slack(void)
{
    play->priority = NICE(0); /* Real-time threads have no slack. */
    play->reach *= 2;
    play->rest = rest_with_slack;
}
