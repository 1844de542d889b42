/* The victim waits for a disk, or for the task at the other end. */
#include "scene.h"

#include <errno.h>
#include <fcntl.h>
#include <stdlib.h>
#include <string.h>
#include <sys/socket.h>
#include <unistd.h>

static int near_end, far_end;
static _Alignas(PAGE) char buffer[MB];

static void commit_record(void)
{
    MUST(write(near_end, buffer, 80));
    MUST(fsync(near_end));
}

static void write_in_bulk(void)
{
    sleep_until(play->onset);
    for (int i = 0; i < 2; i++)
        MUST(write(far_end, buffer, MB));
    MUST(fsync(far_end));
}

/* With these options a commit first writes the data of every file that grew. */
void journal(void)
{
    add_disk(draw(2000, 3000) * MS / 1000, 2);
    shell("set -e; modprobe -qa crc32c_generic ext4 || modprobe ext4; mkdir -p /data;"
          "mkfs.ext4 -q -b 4096 -N 64 -J size=4 -E nodiscard,lazy_itable_init=0 /dev/disk0 32M;"
          "mount -o data=ordered,nodelalloc,dioread_lock /dev/disk0 /data;"
          "echo 16 >/sys/block/$(basename $(realpath /dev/disk0))/queue/max_sectors_kb");
    afterwards("umount /data");
    near_end = MUST(open("/data/records", O_WRONLY | O_CREAT, 0600));
    far_end = MUST(open(play->remedied ? "/tmp/bulk" : "/data/bulk", O_WRONLY | O_CREAT, 0600));
    commit_record();
    add_task(PROCESS | CULPRIT, NICE(0), play->there, write_in_bulk);
    play->period += 45 * MS;
    play->reach += 700 * MS;
    play->repeats = true;
    play->priority = NICE(0);
    play->job = commit_record;
}

static void read_block(void)
{
    MUST(read(near_end, buffer, PAGE));
}

void slow_disk(void)
{
    add_disk(play->delay, 8);
    add_filler();
    near_end = MUST(open("/dev/disk0", O_RDONLY | O_DIRECT));
    play->once = read_block;
}

static void write_log(void)
{
    if (write(near_end, buffer, PAGE) < 0 && errno != EAGAIN)
        must(-1, "write");
}

static void read_log_with_a_pause(void)
{
    while (now() < play->onset)
        MUST(read(far_end, buffer, MB));
    sleep_until(now() + play->delay);
    while (read(far_end, buffer, MB) > 0)
        continue;
}

static void log_to_reader(void)
{
    memset(buffer, '.', PAGE);
    if (play->remedied)
        MUST(fcntl(near_end, F_SETFL, O_NONBLOCK));
    add_filler();
    add_task(PROCESS | CULPRIT, NICE(0), play->there, read_log_with_a_pause);
    play->job = write_log;
}

void full_pipe(void)
{
    int ends[2];
    MUST(pipe(ends));
    far_end = ends[0];
    near_end = ends[1];
    MUST(fcntl(near_end, F_SETPIPE_SZ, 2 * PAGE));
    log_to_reader();
}

void full_terminal(void)
{
    shell("[ -e /dev/pts/ptmx ] || { mkdir -p /dev/pts && mount -t devpts none /dev/pts; }");
    far_end = MUST(posix_openpt(O_RDWR | O_NOCTTY));
    MUST(unlockpt(far_end));
    char path[32];
    must(-ptsname_r(far_end, path, sizeof path), "ptsname");
    near_end = MUST(open(path, O_WRONLY | O_NOCTTY));
    play->reach = play->delay += 6 * play->period; /* Its buffers take that long to fill. */
    log_to_reader();
}

static void ask(void)
{
    MUST(write(near_end, buffer, 1));
    MUST(read(near_end, buffer, 1));
}

static void answer(void)
{
    for (bool was_slow = false; read(far_end, buffer, 1) > 0;) {
        const bool slow = !was_slow && now() >= play->onset;
        compute(slow ? play->delay : play->work);
        was_slow |= slow;
        MUST(write(far_end, buffer, 1));
    }
}

void slow_reply(void)
{
    int ends[2];
    MUST(socketpair(AF_UNIX, SOCK_STREAM, 0, ends));
    near_end = ends[0];
    far_end = ends[1];
    add_filler();
    add_task(PROCESS | CULPRIT, play->middle, play->there, answer);
    play->job = ask;
}
