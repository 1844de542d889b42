/* A program or library that a process had mapped, if that very file is on this machine.
 * Thread-safe. */
#pragma once

#include "base/symbols.h"

typedef struct WlBinary WlBinary;

WlBinary *wl_binary_new(const char *path);
void wl_binary_free(WlBinary *binary);
const char *wl_binary_path(const WlBinary *binary);
/* Its base name. */
const char *wl_binary_module(const WlBinary *binary);

/* What tells the file. These come before it is first read, and the first build id stands. */
void wl_binary_set_build_id(WlBinary *binary, const guint8 *id, gsize size);
void wl_binary_set_inode(WlBinary *binary, guint64 inode);
void wl_binary_set_live_pid(WlBinary *binary, int pid);
/* In hexadecimal, or NULL. */
const char *wl_binary_build_id(const WlBinary *binary);

/* From an offset into the file to the address that it was linked for. Fails if it is not at hand.
 */
gboolean wl_binary_address(WlBinary *binary, guint64 offset, guint64 *address);
/* NULL if nothing is known of that address. The result lasts as long as the binary. */
const WlCode *wl_binary_code(WlBinary *binary, guint64 address);

/* How to find the caller from an address: libdw's Dwarf_Frame, for the ELF machine; or NULL. */
struct Dwarf_Frame_s *wl_binary_frame(WlBinary *binary, guint machine, guint64 address);
