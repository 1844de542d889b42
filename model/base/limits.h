/* Limits above anything real. docs/formats.md lists them, and what happens past each. */
#pragma once

/* A fuzzer's inputs are small, so its build has limits that they can reach. */
#ifdef __has_feature
#if __has_feature(coverage_sanitizer)
#define WL_LIMIT(real, fuzzing) (fuzzing)
#endif
#endif
#ifndef WL_LIMIT
#define WL_LIMIT(real, fuzzing) (real)
#endif

#define WL_MAX_CPUS WL_LIMIT(8192, 64)
#define WL_MAX_STREAMS WL_LIMIT(65536, 32)
#define WL_MAX_EVENT_TYPES WL_LIMIT(65535, 127)
#define WL_MAX_STREAM_EVENTS WL_LIMIT(0xf0000000u, 20000u)
/* The kernel's PID_MAX_LIMIT. */
#define WL_MAX_PID WL_LIMIT(4 << 20, 4096)
#define WL_MAX_TASKS WL_LIMIT(2 << 20, 128)
#define WL_MAX_NESTING WL_LIMIT(256, 16)
/* Bytes of one decompressed section or chunk. */
#define WL_MAX_BLOCK_SIZE WL_LIMIT(256u << 20, 1u << 20)
/* How many times its own size a compressed file may unpack to, beyond one such block. */
#define WL_MAX_EXPANSION 500
/* Bytes of text: in one line, and before the first event. */
#define WL_MAX_LINE_SIZE WL_LIMIT(1u << 20, 2048u)
#define WL_MAX_PREAMBLE_SIZE WL_LIMIT(64u << 20, 4096u)
/* Writers in a Perfetto trace. */
#define WL_MAX_SEQUENCES WL_LIMIT(262144, 64)
/* Files and folders in a zip or tar archive. */
#define WL_MAX_ARCHIVE_ENTRIES WL_LIMIT(100000, 16)
/* Seconds for which libbabeltrace2 may find nothing before it counts as stuck. */
#define WL_MAX_CTF_SILENCE 60
