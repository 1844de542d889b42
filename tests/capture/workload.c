/* What the recorder's tests trace. Each mode does a known thing a known number of times.
 *
 *     calls N       calls request(1..N) and getppid(), and fires the USDT probe shop:order
 *     faults N      touches N fresh pages on CPU 1
 *     spike MS      "victim" wakes every 2 ms on CPU 1; after a second "hog" holds it up for MS
 *     spikes N FILE "victim" wakes every 5 ms, and marks each period, in FILE too. In every
 *                   30th, "hog" and "peer" take turns to delay it by 2.0 to 3.9 ms
 *     hold          stays in poll() on CPU 1 while "victim" wakes there every millisecond
 *     bpf           runs a BPF program that calls bpf_trace_printk("n=%d", 42)
 *     threads       a second thread calls getppid()
 *     switches N    two threads yield to each other N times
 *     count N       counts to N
 */
#define _SDT_HAS_SEMAPHORES 1

#include <fcntl.h>
#include <linux/bpf.h>
#include <poll.h>
#include <pthread.h>
#include <sched.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/prctl.h>
#include <sys/resource.h>
#include <sys/sdt.h>
#include <sys/syscall.h>
#include <time.h>
#include <unistd.h>

/* On a page of its own: mold and lld map a file's page twice, and the kernel raises the first copy.
 */
__attribute__((section(".probes"), aligned(4096))) volatile unsigned short shop_order_semaphore;

long request(long id);

__attribute__((noinline)) long request(long id)
{
    /* The probe fires only if the recorder has the kernel raise the semaphore. */
    if (shop_order_semaphore)
        DTRACE_PROBE2(shop, order, id, (int)-id); // NOLINT(bugprone-*): the macro's own doing
    return getppid() >= 0 ? 2 * id : 0;
}

static void become(const char *name, int rt_priority)
{
    cpu_set_t cpus;
    CPU_ZERO(&cpus);
    CPU_SET(sysconf(_SC_NPROCESSORS_ONLN) > 1, &cpus);
    const struct sched_param priority = {rt_priority};
    if (prctl(PR_SET_NAME, name) != 0 || sched_setaffinity(0, sizeof cpus, &cpus) != 0 ||
        sched_setscheduler(0, rt_priority ? SCHED_FIFO : SCHED_OTHER, &priority) != 0) {
        perror(name);
        exit(1);
    }
}

static long now_us(void)
{
    struct timespec time;
    clock_gettime(CLOCK_MONOTONIC, &time);
    return time.tv_sec * 1000000 + time.tv_nsec / 1000;
}

static long now_ms(void)
{
    return now_us() / 1000;
}

static void *hog(void *ms)
{
    become("hog", 80);
    /* Until the victim sleeps, so that it is its wake-up that comes late. */
    sleep(1);
    for (;; usleep(700)) {
        char path[64], state = 0;
        snprintf(path, sizeof path, "/proc/self/task/%d/stat", getpid());
        FILE *stat = fopen(path, "r");
        int n_read = stat ? fscanf(stat, "%*d %*s %c", &state) : 0;
        if (stat)
            fclose(stat);
        if (n_read == 1 && state == 'S')
            break;
    }
    for (long end = now_ms() + *(long *)ms; now_ms() < end;)
        continue;
    return NULL;
}

static void spike(long ms)
{
    pthread_t thread;
    pthread_create(&thread, NULL, hog, &ms);
    become("victim", 50);
    for (long end = now_ms() + 30000; now_ms() < end;)
        usleep(2000);
}

enum {
    PERIOD_US = 5000,
    PERIODS_APART = 30
};

typedef struct {
    long start_us, first, n;
} Plan;

static void sleep_until(long us)
{
    clock_nanosleep(CLOCK_MONOTONIC, TIMER_ABSTIME,
                    &(struct timespec){us / 1000000, us % 1000000 * 1000}, NULL);
}

static void *plant(void *data)
{
    const Plan *plan = data;
    become(plan->first ? "peer" : "hog", plan->first ? 50 : 80);
    for (long i = plan->first; i < plan->n; i += 2) {
        long due_us = plan->start_us + (i + 1) * PERIODS_APART * PERIOD_US;
        sleep_until(due_us - PERIOD_US / 5);
        while (now_us() < due_us + 2000 + (19 + 7 * i) % 20 * 100)
            continue;
    }
    pause(); /* Its exit would delay the victim further. */
    return NULL;
}

static void spikes(long n, const char *other_path)
{
    const char *path = getenv("WAKELINE_MARKER");
    const int markers[] = {open(path ? path : "/dev/null", O_WRONLY), open(other_path, O_WRONLY)};
    long start_us = now_us() + 10L * PERIOD_US;
    Plan plans[] = {{start_us, 0, n}, {start_us, 1, n}};
    pthread_t thread;
    for (int i = 0; i < 2; i++)
        pthread_create(&thread, NULL, plant, &plans[i]);
    sleep_until(start_us - PERIOD_US);
    become("victim", 50);
    for (long period = 0; period < (n + 1) * PERIODS_APART; period++) {
        for (int i = 0; i < 2; i++)
            dprintf(markers[i], "B|%d|period %ld", getpid(), period);
        sleep_until(start_us + period * PERIOD_US);
        for (int i = 0; i < 2; i++)
            dprintf(markers[i], "E|%d", getpid());
    }
    _exit(0);
}

static void faults(long n)
{
    long page = sysconf(_SC_PAGESIZE);
    become("faults", 0);
    char *memory = mmap(NULL, n * page, PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    madvise(memory, n * page, MADV_NOHUGEPAGE);
    for (long i = 0; i < n; i++)
        memory[i * page] = 1;
}

static void *tick(void *unused)
{
    become("victim", 50);
    while (usleep(1000) == 0)
        continue;
    return NULL;
}

/* The kernel's loop over the descriptors has no preemption point. */
static int hold(void)
{
    static struct pollfd descriptors[500000];
    const rlim_t n = sizeof descriptors / sizeof *descriptors;
    pthread_t thread;
    if (setrlimit(RLIMIT_NOFILE, &(struct rlimit){n, n}) != 0)
        return 1;
    pthread_create(&thread, NULL, tick, NULL);
    become("holder", 0);
    for (int i = 0; i < 3; i++)
        poll(descriptors, n, 0);
    return 0;
}

static int run_bpf(void)
{
    int32_t format;
    memcpy(&format, "n=%d", sizeof format);
    const struct bpf_insn program[] = {
        {BPF_ST | BPF_MEM | BPF_W, BPF_REG_10, 0, -8, format},
        {BPF_ST | BPF_MEM | BPF_W, BPF_REG_10, 0, -4, 0},
        {BPF_ALU64 | BPF_MOV | BPF_X, BPF_REG_1, BPF_REG_10, 0, 0},
        {BPF_ALU64 | BPF_ADD, BPF_REG_1, 0, 0, -8},
        {BPF_ALU64 | BPF_MOV, BPF_REG_2, 0, 0, 5},
        {BPF_ALU64 | BPF_MOV, BPF_REG_3, 0, 0, 42},
        {BPF_JMP | BPF_CALL, 0, 0, 0, BPF_FUNC_trace_printk},
        {BPF_JMP | BPF_EXIT, 0, 0, 0, 0},
    };
    static union bpf_attr load, run;
    load.prog_type = BPF_PROG_TYPE_RAW_TRACEPOINT;
    load.insns = (uintptr_t)program;
    load.insn_cnt = sizeof program / sizeof *program;
    load.license = (uintptr_t) "GPL";
    run.test.prog_fd = syscall(SYS_bpf, BPF_PROG_LOAD, &load, sizeof load);
    return syscall(SYS_bpf, BPF_PROG_TEST_RUN, &run, sizeof run) != 0;
}

static void *second_thread(void *unused)
{
    printf("%d %d\n", gettid(), getpid());
    request(1);
    usleep(10000);
    return NULL;
}

static void *yield(void *times)
{
    for (long i = 0; i < *(long *)times; i++)
        sched_yield();
    return NULL;
}

/* Under SCHED_FIFO on one CPU, two threads take `n` turns in all. */
static int switches(long n)
{
    pthread_t thread;
    n /= 2;
    return pthread_create(&thread, NULL, yield, &n) || yield(&n) || pthread_join(thread, NULL);
}

static void count(long n)
{
    for (volatile long i = 0; i < n; i++)
        continue;
}

int main(int argc, char **argv)
{
    const char *mode = argc > 1 ? argv[1] : "";
    long n = argc > 2 ? strtol(argv[2], NULL, 10) : 0;
    if (strcmp(mode, "calls") == 0) {
        long sum = 0;
        for (long id = 1; id <= n; id++)
            sum += request(id);
        return sum != n * (n + 1);
    }
    pthread_t thread;
    if (strcmp(mode, "threads") == 0)
        return pthread_create(&thread, NULL, second_thread, NULL) || pthread_join(thread, NULL);
    if (strcmp(mode, "bpf") == 0)
        return run_bpf();
    if (strcmp(mode, "hold") == 0)
        return hold();
    if (strcmp(mode, "switches") == 0)
        return switches(n);
    if (strcmp(mode, "count") == 0)
        count(n);
    else if (strcmp(mode, "spike") == 0)
        spike(n);
    else if (strcmp(mode, "spikes") == 0)
        spikes(n, argc > 3 ? argv[3] : "/dev/null");
    else if (strcmp(mode, "faults") == 0)
        faults(n);
    else
        return 2;
    return 0;
}
