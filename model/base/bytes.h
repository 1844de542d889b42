/* Reading numbers of either byte order from untrusted memory. */
#pragma once

#include <glib.h>
#include <string.h>

static inline guint16 wl_load16(const guint8 *at, gboolean swap)
{
    guint16 value;
    memcpy(&value, at, sizeof value);
    return swap ? __builtin_bswap16(value) : value;
}

static inline guint32 wl_load32(const guint8 *at, gboolean swap)
{
    guint32 value;
    memcpy(&value, at, sizeof value);
    return swap ? __builtin_bswap32(value) : value;
}

static inline guint64 wl_load64(const guint8 *at, gboolean swap)
{
    guint64 value;
    memcpy(&value, at, sizeof value);
    return swap ? __builtin_bswap64(value) : value;
}

/* `size` is 1, 2, 4 or 8. */
static inline guint64 wl_load(const guint8 *at, gsize size, gboolean swap)
{
    switch (size) {
    case 4:
        return wl_load32(at, swap);
    case 8:
        return wl_load64(at, swap);
    case 2:
        return wl_load16(at, swap);
    default:
        return *at;
    }
}

/* A read past the end yields zeros and sets `overrun`, so a parser checks once, at its end. */
typedef struct {
    const guint8 *at;
    gsize left;
    gboolean swap, overrun;
} WlScanner;

static inline const guint8 *wl_scan_bytes(WlScanner *scanner, guint64 size)
{
    if (scanner->overrun || size > scanner->left) {
        scanner->overrun = TRUE;
        return NULL;
    }
    const guint8 *bytes = scanner->at;
    scanner->at += size;
    scanner->left -= size;
    return bytes;
}

static inline guint64 wl_scan_number(WlScanner *scanner, gsize size)
{
    const guint8 *bytes = wl_scan_bytes(scanner, size);
    return bytes ? wl_load(bytes, size, scanner->swap) : 0;
}

static inline const char *wl_scan_string(WlScanner *scanner)
{
    gsize length = scanner->left ? strnlen((const char *)scanner->at, scanner->left) : 0;
    const guint8 *bytes = wl_scan_bytes(scanner, length + 1);
    return bytes ? (const char *)bytes : "";
}
