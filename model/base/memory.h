/* How much memory may be taken: before columns spill, and before a load stops for want of disk. */
#pragma once

#include <glib.h>

typedef enum {
    WL_MEMORY_RESIDENT, /* Bounded by the machine and by control groups. */
    WL_MEMORY_MAPPED,   /* By ulimit -v. */
    WL_MEMORY_DATA,     /* By ulimit -d. */
    WL_N_MEMORY_KINDS,
} WlMemoryKind;

/* In bytes. */
typedef struct {
    guint64 ceilings[WL_N_MEMORY_KINDS];
    guint64 available; /* Under the tightest limit, when the budget was set. */
} WlMemoryBudget;

/* How many more bytes the process may take before columns spill; negative if it is past that. */
gint64 wl_memory_headroom(void);
/* Whether so many more bytes would leave next to nothing, so that the kernel may kill us. */
gboolean wl_memory_would_run_out(gsize size);
/* A share of what is available now; the rest is for the analyses. */
WlMemoryBudget wl_memory_budget(void);
gboolean wl_memory_is_spent(const WlMemoryBudget *budget);
