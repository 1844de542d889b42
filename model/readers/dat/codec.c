#include "readers/dat/codec.h"

#include <zlib.h>
#include <zstd.h>

static const char *const names[] = {"none", "zstd", "zlib"};

gboolean wl_codec_parse(const char *name, WlCodec *codec)
{
    for (guint i = 0; i < G_N_ELEMENTS(names); i++) {
        if (g_str_equal(name, names[i])) {
            *codec = i;
            return TRUE;
        }
    }
    return FALSE;
}

const char *wl_codec_name(WlCodec codec)
{
    return names[codec];
}

gboolean wl_codec_starts_block(WlCodec codec, const guint8 *head, gsize head_size, gsize plain_size)
{
    if (codec == WL_CODEC_ZLIB)
        return head_size >= 2 && head[0] == 0x78 && (head[0] << 8 | head[1]) % 31 == 0;
    unsigned long long size = ZSTD_getFrameContentSize(head, head_size);
    return size == plain_size || size == ZSTD_CONTENTSIZE_UNKNOWN;
}

void wl_unpacker_clear(WlUnpacker *unpacker)
{
    g_clear_pointer(&unpacker->zstd, ZSTD_freeDCtx);
}

gboolean wl_unpack(WlUnpacker *unpacker, const guint8 *packed, gsize packed_size, guint8 *plain,
                   gsize plain_size)
{
    if (unpacker->codec == WL_CODEC_ZLIB) {
        uLongf size = plain_size;
        return uncompress(plain, &size, packed, packed_size) == Z_OK && size == plain_size;
    }
    if (!unpacker->zstd)
        unpacker->zstd = ZSTD_createDCtx();
    return unpacker->zstd && ZSTD_decompressDCtx(unpacker->zstd, plain, plain_size, packed,
                                                 packed_size) == plain_size;
}
