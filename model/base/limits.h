/* Limits above anything real. Past one, a file is refused. docs/formats.md lists them. */
#pragma once

#define WL_MAX_CPUS 8192
#define WL_MAX_STREAMS 65536
#define WL_MAX_EVENT_TYPES 65535
#define WL_MAX_STREAM_EVENTS 0xf0000000u
/* The kernel's PID_MAX_LIMIT. */
#define WL_MAX_PID (4 << 20)
#define WL_MAX_TASKS (16 << 20)
#define WL_MAX_NESTING 256
/* Bytes of one decompressed section or chunk. */
#define WL_MAX_BLOCK_SIZE (256u << 20)
/* How many times its own size a compressed file may unpack to, beyond one such block. */
#define WL_MAX_EXPANSION 500
/* Bytes of text: in one line, and before the first event. */
#define WL_MAX_LINE_SIZE (1u << 20)
#define WL_MAX_PREAMBLE_SIZE (64u << 20)
/* Seconds for which libbabeltrace2 may find nothing before it counts as stuck. */
#define WL_MAX_CTF_SILENCE 60
