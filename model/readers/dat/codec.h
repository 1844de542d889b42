#pragma once

#include "base/file.h"

typedef enum {
    WL_CODEC_NONE,
    WL_CODEC_ZSTD,
    WL_CODEC_ZLIB,
} WlCodec;

gboolean wl_codec_parse(const char *name, WlCodec *codec);
const char *wl_codec_name(WlCodec codec);
/* Whether a block that unpacks to `plain_size` bytes could start with `head`. */
gboolean wl_codec_starts_block(WlCodec codec, const guint8 *head, gsize head_size,
                               gsize plain_size);

/* One for each thread. Starts zeroed but for the codec. */
typedef struct {
    WlCodec codec;
    struct ZSTD_DCtx_s *zstd;
} WlUnpacker;

void wl_unpacker_clear(WlUnpacker *unpacker);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(WlUnpacker, wl_unpacker_clear)
/* Fails unless exactly `plain_size` bytes come out. */
gboolean wl_unpack(WlUnpacker *unpacker, const guint8 *packed, gsize packed_size, guint8 *plain,
                   gsize plain_size);
