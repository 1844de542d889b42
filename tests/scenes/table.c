/* The scenes. A cause that a kernel cannot have is left out there, and a comment says why. */
#include "scene.h"

#define ALL (STOCK | RT | NEW | NEW_RT)
#define ONLY_RT (RT | NEW_RT)
#define NOT_RT (STOCK | NEW)

const Scene scenes[] = {
    {"healthy", healthy, ALL, "-", "nothing; a batch task shares the CPU", NULL},
    {"healthy-busy", healthy_busy, ALL, "-", "nothing; a server waits for requests", NULL},
    {"overrun", overrun, ALL, "own-work", "one job computes for long", NULL},

    {"preempted", preempted, ALL, "higher-priority", "a real-time process above the victim spins",
     "raise the victim's priority"},
    {"pinned", pinned, ALL, "higher-priority", "two real-time threads are pinned to one CPU",
     "move the victim to the other CPU"},
    {"same-priority", same_priority, ALL, "same-priority", "a SCHED_FIFO peer spins",
     "raise the victim's priority by one"},
    {"nice", niced, ALL, "fair-share", "a process of much lower nice value spins",
     "lower the victim's nice value"},
    {"weight", outweighed, ALL, "fair-share", "a cgroup of much more weight spins",
     "raise cpu.weight"},

    {"mutex-inversion", mutex_inversion, ALL, "priority-inversion", "a mutex's holder is preempted",
     "PTHREAD_PRIO_INHERIT"},
    {"chain-inversion", chain_inversion, ALL, "priority-inversion",
     "the last of a chain of three threads is preempted", "raise the last thread's priority"},
    /* No event shows a spinlock in user space. */
    {"spinlock-inversion", spinlock_inversion, ALL, "own-work|priority-inversion",
     "the holder of a user-space spinlock is preempted", NULL},
    /* PREEMPT_RT boosts the holder. */
    {"inode-inversion", inode_inversion, NOT_RT, "priority-inversion",
     "the holder of an inode's lock is preempted", NULL},
    /* Other kernels do these three in the interrupt. */
    {"irq-thread", irq_thread, ONLY_RT, "priority-inversion", "an interrupt's thread is starved",
     "put the spinner below the interrupt's thread"},
    {"timer-thread", timer_thread, ONLY_RT, "priority-inversion",
     "ktimers is starved and a timerfd is late", "sleep with clock_nanosleep"},
    {"packet-thread", packet_thread, ONLY_RT, "priority-inversion",
     "the thread that receives packets is starved", NULL},
    /* Since Linux 6.5 the next interrupt does what ksoftirqd has not, except on PREEMPT_RT. */
    {"ksoftirqd", softirq_thread, STOCK | ONLY_RT, "priority-inversion",
     "ksoftirqd is starved and a read does not complete", "move the spinner to the other CPU"},

    {"quota", quota, ALL, "cpu-quota", "a sibling spends the cgroup's quota", "raise cpu.max"},
    {"quota-neighbour", quota_with_neighbour, ALL, "cpu-quota",
     "a sibling spends the quota, and an outsider uses the free CPU", NULL},
    /* Linux 6.12 replaced real-time throttling with the fair server. */
    {"rt-throttling", rt_throttled, STOCK, "rt-throttling",
     "a lower real-time task spends the budget", "set sched_rt_runtime_us to -1"},
    {"deadline", deadline_budget, ALL, "deadline-budget", "one job exceeds the deadline runtime",
     "raise the runtime"},
    {"stopped", stopped, ALL, "stopped", "SIGSTOP, and later SIGCONT", NULL},
    {"frozen", frozen, ALL, "frozen", "the cgroup is frozen and thawed", NULL},
    {"timer-slack", timer_slack, ALL, "timer-slack", "a sleep has much timer slack",
     "set the slack to 1 ns"},

    {"minor-faults", minor_faults, ALL, "minor-faults", "one job touches fresh memory",
     "fault it in and lock it beforehand"},
    {"major-faults", major_faults, ALL, "major-fault", "one job reads a mapping of a slow disk",
     "lock the mapping beforehand"},
    {"swap-in", swap_in, ALL, "swap-in", "one job reads memory that was swapped out",
     "lock the memory"},
    {"memory-max", memory_max, ALL, "reclaim|memory-limit",
     "one job allocates at memory.max and reclaims to zram", "raise memory.max"},
    {"memory-high", memory_high, ALL, "memory-limit", "one job allocates past memory.high",
     "raise memory.high"},
    {"compaction", compaction, ALL, "compaction", "one job maps huge pages in fragmented memory",
     "reserve them in nr_hugepages beforehand"},

    {"mutex-sleep", mutex_over_sleep, ALL, "user-lock", "a mutex is held over a sleep", NULL},
    {"mutex-work", mutex_over_work, ALL, "user-lock", "a mutex is held over long work",
     "do the work outside the lock"},
    {"mmap-lock", mmap_lock, ALL, "kernel-lock", "a sibling populates a mapping", NULL},
    {"inode-lock", inode_lock, ALL, "kernel-lock", "a long write holds the inode's lock",
     "write to a file of its own"},
    {"kernel-mutex", kernel_mutex, ALL, "kernel-lock",
     "a long read holds the mutex of a shared file position", "use pread"},
    {"kernel-mutex-spin", kernel_mutex_spin, ALL, "kernel-lock",
     "a long read on the other CPU holds the mutex of a shared file position", NULL},

    {"journal", journal, ALL, "file-io", "fsync waits for a commit of another writer's data",
     "move the other writer to another file system"},
    {"slow-disk", slow_disk, ALL, "file-io|waiting-for-device", "a direct read of a slow disk",
     NULL},
    {"pipe", full_pipe, ALL, "waiting-for-task", "a pipe's reader pauses",
     "write without blocking"},
    {"terminal", full_terminal, ALL, "waiting-for-task", "a terminal's reader pauses", NULL},
    {"reply", slow_reply, ALL, "waiting-for-task", "a server computes long over one request", NULL},

    /* PREEMPT_RT does these two in threads, which the victim preempts. */
    {"packet-storm", packet_storm, NOT_RT, "softirq", "broadcasts are received on the victim's CPU",
     "steer them to the other CPU"},
    {"timer-storm", timer_storm, NOT_RT, "hard-interrupt",
     "thousands of timers expire in one interrupt", "move their owner to the other CPU"},
    /* The other kernels preempt system calls. */
    {"long-call", long_call, STOCK, "non-preemptible", "a poll of very many descriptors",
     "move the caller to the other CPU"},
    {"module-load", module_load, STOCK, "non-preemptible", "a large module is loaded", NULL},
    {"hotplug", hotplug, ALL, "stop-machine", "the other CPU goes offline", NULL},

    /* Last, because Linux 6.12 refuses to lower the server's runtime again. 6.1 has no server. */
    {"fair-server", fair_server, ALL & ~STOCK, "fair-server",
     "a starved ordinary task is run over a real-time poller", "move that task to the other CPU"},
    {0},
};
