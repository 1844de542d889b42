/* In one cycle the victim touches memory that is not ready. */
#include "scene.h"

#include <fcntl.h>
#include <string.h>
#include <sys/mman.h>
#include <unistd.h>

#define HUGE_PAGE (2 * MB)
#define HUGE_PAGES_WANTED 30

static char *memory;
static long size;
static bool read_only;

static void touch(void)
{
    const int64_t end = now() + play->delay;
    for (long offset = 0; offset < size && now() < end; offset += PAGE)
        if (read_only)
            (void)*(volatile char *)(memory + offset);
        else
            memory[offset] = 1;
}

static void plan_touch(const char *counter_file, const char *counter)
{
    play->once = touch;
    play->counter_file = counter_file;
    play->counter = counter;
}

static void lock_if_remedied(void)
{
    if (play->remedied)
        MUST(mlock(memory, size));
}

static void fault_in(long bytes)
{
    char *trial = map_memory(bytes);
    for (long offset = 0; offset < bytes; offset += PAGE)
        trial[offset] = 1;
    munmap(trial, bytes);
}

void minor_faults(void)
{
    size = size_to_last(play->delay, fault_in, 2 * MB);
    memory = map_memory(size);
    lock_if_remedied();
    plan_touch("/proc/vmstat", "pgfault ");
}

void major_faults(void)
{
    add_disk(draw(12, 45) * MS, 8);
    add_filler();
    size = 24 * PAGE;
    memory = mmap(NULL, size, PROT_READ, MAP_SHARED, MUST(open("/dev/disk0", O_RDONLY)), 0);
    MUST(madvise(memory, size, MADV_RANDOM)); /* No read-ahead. */
    read_only = true;
    lock_if_remedied();
    plan_touch("/proc/vmstat", "pgmajfault ");
}

void swap_in(void)
{
    add_disk(draw(10, 25) * MS, 64);
    shell("mkswap -q /dev/disk0 && swapon /dev/disk0");
    afterwards("swapoff /dev/disk0");
    tune("/proc/sys/vm/page-cluster", 0);
    add_filler();
    join_group(APP_GROUP);
    size = 48 * PAGE;
    memory = memset(map_memory(size), 1, size);
    lock_if_remedied();
    /* One pass writes the pages out, and a later one drops them. Each fails for want of more. */
    const int reclaim = MUST(open(APP_GROUP "/memory.reclaim", O_WRONLY));
    for (int pass = 0; pass < 3 && write(reclaim, "2M", 2) != 0; pass++)
        sleep_until(now() + 150 * MS);
    read_only = true;
    plan_touch("/proc/vmstat", "pswpin ");
}

/* Leaves the application's group `room` below the limit in `file`. */
static void limit_memory(const char *file, long room)
{
    join_group(APP_GROUP);
    const long words = 12 * MB / sizeof(long);
    long *ballast = (long *)map_memory(12 * MB);
    for (long i = 0; i < words; i++)
        ballast[i] = i * i % 4093; /* Compresses, but not for free. */
    memory = map_memory(size);
    put(file, "%ld",
        read_number(APP_GROUP "/memory.current", "") + room + (play->remedied ? 4 * size : 0));
}

void memory_max(void)
{
    shell("modprobe zram && echo 96M >/sys/block/zram0/disksize &&"
          "mkswap -q /dev/zram0 && swapon /dev/zram0");
    afterwards("swapoff /dev/zram0; echo 1 >/sys/block/zram0/reset");
    size = 4 * MB;
    limit_memory(APP_GROUP "/memory.max", MB / 4);
    plan_touch(APP_GROUP "/memory.events", "max ");
}

/* Without swap nothing can be reclaimed, so the kernel makes the allocator sleep. */
void memory_high(void)
{
    add_filler();
    size = 4 * MB;
    limit_memory(APP_GROUP "/memory.high", MB);
    plan_touch(APP_GROUP "/memory.events", "high ");
}

/* Mapping huge pages reserves them without clearing them, which would take as long as compacting.
 */
static bool reserve_huge_pages(long count)
{
    return mmap(NULL, count * HUGE_PAGE, PROT_READ | PROT_WRITE,
                MAP_PRIVATE | MAP_ANONYMOUS | MAP_HUGETLB, -1, 0) != MAP_FAILED;
}

/* A failure does no harm: the kernel compacts before it gives up. */
static void grow_by_huge_pages(void)
{
    const int64_t end = now() + play->delay;
    for (int i = 0; i < HUGE_PAGES_WANTED && now() < end; i++)
        reserve_huge_pages(1);
}

/* Leaves free memory only as single pages. Filling all of it would take too long under emulation,
 * so most goes to the pool of huge pages. */
void compaction(void)
{
    const long riddled = 320 * MB;
    char *sieve = map_memory(riddled);
    MUST(madvise(sieve, riddled, MADV_POPULATE_WRITE));
    tune("/proc/sys/vm/compaction_proactiveness", 0);
    tune("/proc/sys/vm/nr_overcommit_hugepages", 1000);
    tune("/proc/sys/vm/nr_hugepages",
         (read_number("/proc/meminfo", "MemFree:") * 1024 - 100 * MB) / HUGE_PAGE);
    const long pool = read_number("/proc/sys/vm/nr_hugepages", "");
    must(reserve_huge_pages(pool - (play->remedied ? HUGE_PAGES_WANTED : 0)) ? 0 : -1, "the pool");
    for (long offset = 0; offset < riddled; offset += 2 * PAGE)
        madvise(sieve + offset, PAGE, MADV_DONTNEED);
    const long stalls = read_number("/proc/vmstat", "compact_stall ");
    while (!play->remedied && read_number("/proc/vmstat", "compact_stall ") == stalls &&
           reserve_huge_pages(1))
        continue;
    join_group(APP_GROUP);
    play->counter_file = APP_GROUP "/memory.pressure";
    play->counter = "total=";
    play->counter_unit = 1000;
    play->once = grow_by_huge_pages;
}
