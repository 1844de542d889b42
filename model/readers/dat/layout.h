/* Where everything lies in a trace.dat of version 6 or 7, and what its options say. */
#pragma once

#include "dat-writer/dat-writer.h"
#include "readers/dat/clock.h"
#include "readers/dat/codec.h"
#include "trace.h"

/* In the order of version 6, and of their option ids in version 7. */
typedef enum {
    WL_DAT_PART_HEADERS,
    WL_DAT_PART_FTRACE_FORMATS,
    WL_DAT_PART_EVENT_FORMATS,
    WL_DAT_PART_KALLSYMS,
    WL_DAT_PART_PRINTK,
    WL_DAT_PART_CMDLINES,
    WL_DAT_N_PARTS,
} WlDatPartId;

/* Ids of options besides the writer's, which version 7 also uses for sections. */
enum {
    WL_DAT_OPTION_DONE = 0,
    WL_DAT_OPTION_DATE = 1,
    WL_DAT_OPTION_BUFFER = 3,
    WL_DAT_OPTION_OFFSET = 7,
    WL_DAT_OPTION_CPU_COUNT = 8,
    WL_DAT_OPTION_TRACE_ID = 11,
    WL_DAT_OPTION_TIME_SHIFT = 12,
    WL_DAT_OPTION_GUEST = 13,
    WL_DAT_OPTION_TSC2NSEC = 14,
    WL_DAT_OPTION_FIRST_PART = 16,
    WL_DAT_OPTION_TEXT_BUFFER = 22,
    WL_DAT_OPTION_LAST_BOOT_INFO = 24,
};

/* A stretch of the file. */
typedef struct {
    guint64 offset, size;
    gboolean compressed;
} WlDatPart;

/* The pages of one CPU of one buffer. */
typedef struct {
    const char *buffer;
    guint32 cpu, page_size;
    WlDatPart data;
    gboolean incomplete; /* More of it once existed. */
} WlDatExtent;

/* The kernel's own counts for one CPU of one buffer. */
typedef struct {
    const char *buffer;
    guint32 cpu;
    guint64 events, overwritten, dropped;
} WlDatStats;

/* An option on who the threads are, which holds for any part of the trace. */
typedef struct {
    guint id;
    const char *payload; /* With a NUL after it. */
    gsize size;
} WlDatThreadOption;

typedef struct {
    const WlFile *file;
    guint version, long_size, page_size, n_cpus;
    gboolean big_endian, swap;
    WlCodec codec;

    WlDatPart parts[WL_DAT_N_PARTS]; /* The offset is 0 for those not found. */
    GArray *extents;                 /* WlDatExtent */
    GArray *text_buffers;            /* WlDatPart */
    GArray *stats;                   /* WlDatStats */
    GArray *thread_options;          /* WlDatThreadOption */
    gsize thread_options_size;
    const char *stats_buffer; /* While reading: whose statistics come next. */
    const char *kernel, *clock_name, *settings;
    /* A buffer that outlasted a reboot, and its last_boot_info; or NULL. */
    const char *last_boot_buffer, *last_boot_info;
    WlDatClock clock;

    gboolean index_damaged; /* Options or tables are cut off or make no sense. */
    gboolean end_missing;   /* Version 7's sections do not run to the end of the file. */
    gboolean salvaged;      /* Some extents were found by searching, with their CPUs inferred. */
    GStringChunk *strings;
} WlDatFile;

gboolean wl_dat_layout_read(WlDatFile *layout, const WlFile *file, GError **error);
void wl_dat_layout_clear(WlDatFile *layout);
gboolean wl_dat_page_size_is_sane(guint64 size);

/* The part's plain bytes, with a NUL after them; NULL if it cannot be read. Thread-safe. */
guint8 *wl_dat_load(const WlDatFile *layout, WlDatPart part, gsize *size);
/* Likewise, for a part that is a size, `size_bytes` wide, and then text. */
char *wl_dat_load_text(const WlDatFile *layout, WlDatPartId part, gsize size_bytes);

/* last-boot.c. How many of the buffers with events are from an earlier boot. */
typedef enum {
    WL_DAT_THIS_BOOT,
    WL_DAT_EARLIER_BOOT,
    WL_DAT_BOTH_BOOTS,
} WlDatBoots;

WlDatBoots wl_dat_boots(const WlDatFile *layout);
/* These two tables, with the addresses of the boot that the events are from; or NULL. */
char *wl_dat_load_kallsyms(const WlDatFile *layout);
char *wl_dat_load_printk_formats(const WlDatFile *layout);

/* Reads numbers at a moving offset, as WlScanner does in memory. */
typedef struct {
    const WlDatFile *layout;
    guint64 offset;
    gboolean overrun;
} WlDatWalk;

guint64 wl_dat_walk_number(WlDatWalk *walk, gsize size);
void wl_dat_walk_skip(WlDatWalk *walk, guint64 size);
/* A NUL-terminated string, into `buffer` of `size` bytes. */
const char *wl_dat_walk_string(WlDatWalk *walk, char *buffer, gsize size);

/* The parts of wl_dat_layout_read(), each in a file of its own. */
gboolean wl_dat_read_v6(WlDatFile *layout, WlDatWalk *walk, GError **error);
gboolean wl_dat_read_v7(WlDatFile *layout, WlDatWalk *walk, GError **error);
/* For the options that both versions share; others are skipped. */
void wl_dat_read_option(WlDatFile *layout, guint id, WlScanner payload);
/* Tells the trace its processes and vCPUs. FALSE if such an option is damaged. */
gboolean wl_dat_describe_threads(const WlDatFile *layout, WlTrace *trace);
/* Finds the CPUs' data in a version 7 buffer section whose index is lost. */
void wl_dat_salvage(WlDatFile *layout, WlDatPart section, gboolean is_cut);
