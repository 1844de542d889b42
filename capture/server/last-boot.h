/* A buffer in reserved memory can hold the events of the boot before this one. The kernel and its
 * modules lay at other addresses then, and the thread ids were other tasks'. */
#pragma once

#include <glib.h>

typedef struct WlLastBoot WlLastBoot;

/* NULL if its events are of this boot. Call it before reading, after which the kernel forgets. */
WlLastBoot *wl_last_boot_read(const char *buffer_dir);
void wl_last_boot_free(WlLastBoot *self);

/* Takes this boot's kallsyms or printk_formats, and returns that boot's: each line is moved with
 * its kernel or module, and dropped if that was not there. With NULL it returns `table` itself. */
char *wl_last_boot_move(const WlLastBoot *self, char *table);
