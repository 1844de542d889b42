/* A CTF trace is a folder with a file called metadata and a file for each stream. */
#pragma once

#include <glib.h>

/* Begins metadata that is cut into packets. */
#define WL_CTF_METADATA_MAGIC 0x75d11d57

/* The paths of the traces in and under `path`, sorted. Of several hosts, only the first one's. */
GPtrArray *wl_ctf_find_traces(const char *path);
/* Folders that each hold the traces of one host; NULL unless there are several hosts. */
GStrv wl_ctf_split_by_host(const char *path);
gboolean wl_ctf_is_version_2(const char *folder);
/* The names of a trace's stream files, sorted. */
GPtrArray *wl_ctf_list_streams(const char *folder);
/* Copies the whole packets at the start of a stream file that was cut. */
gboolean wl_ctf_copy_whole_packets(const char *from, const char *to);
