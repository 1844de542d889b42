/*
 * LTTng's sched_pi_setprio does not give the new priority. It gives that of the top waiter, even if
 * that is the lower one, and once nobody waits it repeats the old, boosted one.
 */
#pragma once

#include <glib.h>

GHashTable *wl_ctf_boosts_new(void);
/* The priority that `pid` has after such an event, in the kernel's numbering. Call in time order.
 */
gint64 wl_ctf_boosts_follow(GHashTable *boosts, int pid, int emitter, gint64 before, gint64 told);
