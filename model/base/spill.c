#include "base/spill.h"

#include <errno.h>
#include <fcntl.h>
#include <linux/fs.h>
#include <linux/magic.h>
#include <stdatomic.h>
#include <sys/ioctl.h>
#include <sys/mman.h>
#include <sys/resource.h>
#include <sys/statvfs.h>
#include <sys/vfs.h>
#include <unistd.h>

#include "base/file.h"
#include "base/memory.h"

/* Smaller blocks are cut from slabs. A larger one has a sparse slot, in which it can grow. */
#define SLAB_BITS 21
#define SLAB_SIZE ((gsize)1 << SLAB_BITS)
#define LEAST_BITS 4
#define BITS_BETWEEN_SLOTS 3
#define N_CLASSES 64
/* Others need the disk too. */
#define MOST_LEFT_FREE ((guint64)1 << 30)
#define MOST_UNCOUNTED 8192
#define LEAST_BETWEEN_LOOKS ((gint64)256 << 10)
#define MOST_BETWEEN_LOOKS ((gint64)64 << 20)

static struct {
    atomic_bool is_allowed, is_due, was_overdrawn;
    _Atomic(guint8 *) start, end;
    _Atomic guint64 size;
    atomic_int failure;

    _Alignas(64) _Atomic gint64 until_next_look; /* In bytes asked for. */

    GMutex lock; /* For the rest. */
    WlFile *file;
    guint8 *unused, *slab;
    gsize left_in_slab;
    gpointer free_blocks[SLAB_BITS]; /* Each holds the address of the next. */
    GSList *free_slots[N_CLASSES];
} spill;

void wl_spill_allow(void)
{
    spill.is_allowed = TRUE;
    spill.was_overdrawn = FALSE;
    spill.until_next_look = 0;
}

gboolean wl_spill_is_due(gsize size)
{
    if (!spill.is_allowed)
        return FALSE;
    /* Threads would fight over the count, so each saves up its small requests. */
    static _Thread_local gsize uncounted;
    if ((uncounted += size) < MOST_UNCOUNTED)
        return spill.is_due;
    gint64 left = atomic_fetch_sub(&spill.until_next_look, (gint64)uncounted) - (gint64)uncounted;
    uncounted = 0;
    if (left >= 0)
        return spill.is_due;
    gint64 headroom = wl_memory_headroom() - (gint64)size;
    spill.until_next_look = CLAMP(headroom < 0 ? MOST_BETWEEN_LOOKS / 8 : headroom / 4,
                                  LEAST_BETWEEN_LOOKS, MOST_BETWEEN_LOOKS);
    spill.is_due = headroom < LEAST_BETWEEN_LOOKS;
    return headroom < LEAST_BETWEEN_LOOKS;
}

static gboolean fail(int number)
{
    spill.failure = number;
    return FALSE;
}

static guint64 room_on_disk(int fd)
{
    struct statvfs disk;
    if (fstatvfs(fd, &disk) != 0)
        return 0;
    guint64 available = (guint64)disk.f_bavail * disk.f_frsize;
    return available -
           MIN(available, MIN((guint64)disk.f_blocks * disk.f_frsize / 20, MOST_LEFT_FREE));
}

static guint64 limit_of(int resource)
{
    struct rlimit limit;
    return getrlimit(resource, &limit) == 0 && limit.rlim_cur != RLIM_INFINITY ? limit.rlim_cur
                                                                               : G_MAXUINT64;
}

static gboolean open_file(void)
{
    if (spill.file)
        return TRUE;
    if (spill.failure == ENOMEM)
        return FALSE;
    /* A mapping does not help where addresses are short. */
    if (limit_of(RLIMIT_AS) != G_MAXUINT64 || sizeof(gpointer) < 8)
        return FALSE;
    g_autoptr(WlFile) file = wl_file_new_temporary(NULL);
    if (!file)
        return fail(errno);
    struct statfs disk;
    if (fstatfs(file->fd, &disk) != 0)
        return fail(errno);
    if (disk.f_type == TMPFS_MAGIC || disk.f_type == RAMFS_MAGIC)
        return fail(ENOMEM);
    /* Else btrfs needs new room whenever a page is written again. */
    if (disk.f_type == BTRFS_SUPER_MAGIC)
        ioctl(file->fd, FS_IOC_SETFLAGS, &(int){FS_NOCOW_FL});
    guint64 room = room_on_disk(file->fd);
    gsize length = MIN(MAX(room, 1u << 30) << (BITS_BETWEEN_SLOTS + 1), G_MAXSIZE / 2);
    guint8 *start = MAP_FAILED;
    while (room > 0 && length >= SLAB_SIZE &&
           (start = mmap(NULL, length, PROT_READ | PROT_WRITE, MAP_SHARED, file->fd, 0)) ==
               MAP_FAILED)
        length /= 2;
    if (start == MAP_FAILED)
        return fail(room ? errno : ENOSPC);
    madvise(start, length, MADV_DONTDUMP);
    spill.file = g_steal_pointer(&file);
    spill.start = spill.unused = start;
    spill.end = start + length;
    return TRUE;
}

static gsize whole_slabs(gsize size)
{
    return (size + SLAB_SIZE - 1) & ~(SLAB_SIZE - 1);
}

static guint bits_of(gsize size)
{
    guint bits = MAX(g_bit_storage(size - 1), LEAST_BITS);
    while (bits > SLAB_BITS && (bits - SLAB_BITS) % BITS_BETWEEN_SLOTS)
        bits++;
    return bits;
}

/* A hole is neither kept in memory nor ever written. */
static void punch(guint8 *slot, gsize from, gsize to)
{
    fallocate(spill.file->fd, FALLOC_FL_PUNCH_HOLE | FALLOC_FL_KEEP_SIZE,
              (off_t)(slot - spill.start + from), (off_t)(to - from));
}

static gboolean back_slot(guint8 *slot, gsize old_size, gsize new_size, gboolean may_overdraw)
{
    gsize from = whole_slabs(old_size), to = whole_slabs(new_size), offset = slot - spill.start;
    if (to < from) {
        punch(slot, to, from);
    } else if (to > from) {
        gboolean overdraws = to - from > room_on_disk(spill.file->fd);
        int number =
            offset + to > limit_of(RLIMIT_FSIZE) ? EFBIG
            : overdraws && !may_overdraw
                ? ENOSPC
                : posix_fallocate(spill.file->fd, (off_t)(offset + from), (off_t)(to - from));
        if (number) {
            punch(slot, from, to); /* ext4 keeps what it got before the disk was full. */
            return fail(number);
        }
        spill.failure = 0;
        if (overdraws)
            spill.was_overdrawn = TRUE;
    }
    spill.size += to - from;
    return TRUE;
}

static guint8 *take_slot(gsize size, gboolean may_overdraw)
{
    guint bits = bits_of(size);
    GSList **spare = &spill.free_slots[bits];
    if (!*spare && (gsize)1 << bits <= (gsize)(spill.end - spill.unused)) {
        *spare = g_slist_prepend(NULL, spill.unused);
        spill.unused += (gsize)1 << bits;
    }
    guint8 *slot = *spare ? (*spare)->data : NULL;
    if (slot ? !back_slot(slot, 0, size, may_overdraw) : !fail(ENOSPC))
        return NULL;
    *spare = g_slist_delete_link(*spare, *spare);
    return slot;
}

static gpointer take_block(guint bits)
{
    gpointer *block = spill.free_blocks[bits];
    if (block) {
        spill.free_blocks[bits] = *block;
        return block;
    }
    if (spill.left_in_slab < (gsize)1 << bits) {
        guint8 *slab = take_slot(SLAB_SIZE, FALSE);
        if (!slab)
            return NULL;
        spill.slab = slab;
        spill.left_in_slab = SLAB_SIZE;
    }
    spill.left_in_slab -= (gsize)1 << bits;
    return spill.slab + spill.left_in_slab;
}

gpointer wl_spill_take(gsize size, gboolean replaces)
{
    G_GNUC_UNUSED g_autoptr(GMutexLocker) locker = g_mutex_locker_new(&spill.lock);
    if (!open_file())
        return NULL;
    return bits_of(size) < SLAB_BITS ? take_block(bits_of(size)) : take_slot(size, replaces);
}

gboolean wl_spill_holds(gconstpointer block)
{
    return (guintptr)block < (guintptr)spill.end && (guintptr)block >= (guintptr)spill.start;
}

gboolean wl_spill_resize(gpointer block, gsize old_size, gsize new_size)
{
    return new_size > 0 && bits_of(old_size) == bits_of(new_size) &&
           (bits_of(new_size) < SLAB_BITS || back_slot(block, old_size, new_size, TRUE));
}

void wl_spill_give_back(gpointer block, gsize size)
{
    guint bits = bits_of(size);
    if (bits >= SLAB_BITS)
        back_slot(block, size, 0, FALSE);
    g_mutex_lock(&spill.lock);
    if (bits >= SLAB_BITS) {
        spill.free_slots[bits] = g_slist_prepend(spill.free_slots[bits], block);
    } else {
        *(gpointer *)block = spill.free_blocks[bits];
        spill.free_blocks[bits] = block;
    }
    g_mutex_unlock(&spill.lock);
}

gboolean wl_spill_was_overdrawn(void)
{
    return atomic_exchange(&spill.was_overdrawn, FALSE);
}

guint64 wl_spill_size(void)
{
    return spill.size;
}

guint64 wl_spill_room(void)
{
    return spill.end ? room_on_disk(spill.file->fd) : 0;
}

int wl_spill_failure(void)
{
    return spill.failure;
}
