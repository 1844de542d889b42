/* Changes to the guest, and their undoing. Any failure ends the run. */
#include "scene.h"

#include <arpa/inet.h>
#include <fcntl.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <unistd.h>

#define FORMAT(text, format)                              \
    do {                                                  \
        va_list arguments;                                \
        va_start(arguments, format);                      \
        vsnprintf(text, sizeof(text), format, arguments); \
        va_end(arguments);                                \
    } while (0)

long must(long result, const char *what)
{
    if (result < 0) {
        perror(what);
        exit(1);
    }
    return result;
}

void await(sem_t *semaphore)
{
    while (sem_wait(semaphore) != 0)
        continue;
}

char *map_memory(long size)
{
    char *memory = mmap(NULL, size, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    must(memory == MAP_FAILED ? -1 : 0, "mmap");
    return memory;
}

/* The number after `key`, which is empty for a file of one number. */
long read_number(const char *path, const char *key)
{
    char text[16384] = "";
    const int file = must(open(path, O_RDONLY), path);
    long length = 0, got;
    while ((got = must(read(file, text + length, sizeof text - 1 - length), path)) > 0)
        length += got;
    close(file);
    const char *found = strstr(text, key);
    must(found ? 0 : -1, key);
    return strtol(found + strlen(key), NULL, 10);
}

void put(const char *path, const char *format, ...)
{
    char text[64];
    FORMAT(text, format);
    const int file = must(open(path, O_WRONLY), path);
    must(write(file, text, strlen(text)), path);
    close(file);
}

/* Sets a number for this run only. */
void tune(const char *path, long value)
{
    afterwards("echo %ld >%s", read_number(path, ""), path);
    put(path, "%ld", value);
}

void shell(const char *format, ...)
{
    char script[sizeof play->clean_up];
    FORMAT(script, format);
    if (system(script) != 0) {
        fprintf(stderr, "failed: %s\n", script);
        exit(1);
    }
}

/* Commands run in reverse order, once the application is gone. */
void afterwards(const char *format, ...)
{
    char command[256];
    FORMAT(command, format);
    const size_t length = strlen(command), rest = strlen(play->clean_up) + 1;
    must(length + 1 + rest <= sizeof play->clean_up ? 0 : -1, "too much to undo");
    memmove(play->clean_up + length + 1, play->clean_up, rest);
    memcpy(play->clean_up, command, length);
    play->clean_up[length] = '\n';
}

void join_group(const char *group)
{
    char path[64];
    snprintf(path, sizeof path, "%s/cgroup.procs", group);
    put(path, "0");
}

/* /dev/disk0, where each request takes `latency`; with none, a softirq completes it at once. */
void add_disk(int64_t latency, int queue_depth)
{
    const char *folder = "/sys/kernel/config/nullb/disk0";
    shell("set -e; [ -d /sys/module/null_blk ] || { modprobe null_blk nr_devices=0 poll_queues=0;"
          "  mountpoint -q /sys/kernel/config || mount -t configfs none /sys/kernel/config; };"
          "mkdir %s; cd %s; echo 96 >size; echo 1 >memory_backed; echo %d >irqmode;"
          "echo %ld >completion_nsec; echo %d >hw_queue_depth; echo 1 >power;"
          "[ -b /dev/disk0 ] || ln -s nullb$(cat index) /dev/disk0",
          folder, folder, latency ? 2 : 1, latency, queue_depth);
    afterwards("echo 0 >%s/power; rmdir %s; rm -f /dev/disk0", folder, folder);
}

/* Loopback packets are otherwise received on the sender's CPU. */
void steer_packets_to(int cpu)
{
    tune("/sys/class/net/lo/queues/rx-0/rps_cpus", 1 << cpu);
}

static int open_udp(const char *address, bool sends)
{
    const struct sockaddr_in to = {
        .sin_family = AF_INET, .sin_port = htons(4810), .sin_addr = {inet_addr(address)}};
    const int udp = MUST(socket(AF_INET, SOCK_DGRAM, 0)), on = 1;
    MUST(setsockopt(udp, SOL_SOCKET, sends ? SO_BROADCAST : SO_REUSEADDR, &on, sizeof on));
    must((sends ? connect : bind)(udp, (const struct sockaddr *)&to, sizeof to), address);
    return udp;
}

int bind_udp(const char *address)
{
    return open_udp(address, false);
}

int connect_udp(const char *address)
{
    return open_udp(address, true);
}
