/* Protobuf's encoding, read from untrusted memory. */
#pragma once

#include "base/bytes.h"

/* What is left of a message, or of a packed array. */
typedef struct {
    const guint8 *at, *end;
    gboolean is_damaged;
} WlProto;

/* A number has no bytes, and bytes have the value 0, so a field of the wrong type does no harm. */
typedef struct {
    guint32 number; /* 0 if the field is absent. */
    guint32 size;
    guint64 value;
    const guint8 *bytes;
} WlProtoField;

static inline WlProto wl_proto_of_bytes(const guint8 *bytes, gsize size)
{
    return (WlProto){bytes, bytes ? bytes + size : NULL, FALSE};
}

static inline WlProto wl_proto_open(const WlProtoField *field)
{
    return wl_proto_of_bytes(field->bytes, field->size);
}

static inline gboolean wl_proto_fail(WlProto *proto)
{
    proto->at = proto->end;
    proto->is_damaged = TRUE;
    return FALSE;
}

/* 0, and damage, past the end. */
static inline guint64 wl_proto_varint(WlProto *proto)
{
    const guint8 *at = proto->at;
    if (G_LIKELY(at != proto->end && *at < 128))
        return *proto->at++;
    guint64 value = 0;
    for (guint shift = 0; at != proto->end && shift < 64; shift += 7) {
        value |= (guint64)(*at & 127) << shift;
        if (*at++ < 128) {
            proto->at = at;
            return value;
        }
    }
    return wl_proto_fail(proto);
}

G_ALWAYS_INLINE static inline gboolean wl_proto_next(WlProto *proto, WlProtoField *field)
{
    enum {
        VARINT = 0,
        FIXED_64 = 1,
        BYTES = 2,
        FIXED_32 = 5
    };
    if (proto->at == proto->end)
        return FALSE;
    guint64 tag = wl_proto_varint(proto), size;
    *field = (WlProtoField){.number = tag >> 3};
    if (tag < 8 || tag > G_MAXUINT32)
        return wl_proto_fail(proto);
    if ((tag & 7) == VARINT) {
        field->value = wl_proto_varint(proto);
        return !proto->is_damaged;
    }
    if ((tag & 7) == BYTES)
        size = wl_proto_varint(proto);
    else if ((tag & 7) == FIXED_64 || (tag & 7) == FIXED_32)
        size = (tag & 7) == FIXED_64 ? 8 : 4;
    else
        return wl_proto_fail(proto);
    if (proto->is_damaged || size > (guint64)(proto->end - proto->at))
        return wl_proto_fail(proto);
    if ((tag & 7) == BYTES) {
        field->bytes = proto->at;
        field->size = size;
    } else {
        field->value = wl_load(proto->at, size, G_BYTE_ORDER == G_BIG_ENDIAN);
    }
    proto->at += size;
    return TRUE;
}

/* Sets each of `count` places to the last field of that number. Returns whether all was whole. */
static inline gboolean wl_proto_gather(WlProto proto, WlProtoField *fields, guint count)
{
    memset(fields, 0, count * sizeof *fields);
    for (WlProtoField field; wl_proto_next(&proto, &field);)
        if (field.number < count)
            fields[field.number] = field;
    return !proto.is_damaged;
}

#define WL_PROTO_GATHER(message, fields) \
    wl_proto_gather(wl_proto_open(message), fields, G_N_ELEMENTS(fields))

/* The first field of that number in a message. */
static inline WlProtoField wl_proto_find(WlProtoField message, guint32 number)
{
    WlProto proto = wl_proto_open(&message);
    for (WlProtoField field; wl_proto_next(&proto, &field);)
        if (field.number == number)
            return field;
    return (WlProtoField){0};
}

/* Appends to an array of guint64 what one field of a repeated number holds, packed or not. */
static inline void wl_proto_append_numbers(const WlProtoField *field, GArray *numbers, guint most)
{
    if (!field->bytes && numbers->len < most)
        g_array_append_vals(numbers, &field->value, 1);
    for (WlProto packed = wl_proto_open(field); packed.at != packed.end && numbers->len < most;)
        g_array_append_vals(numbers, &(guint64){wl_proto_varint(&packed)}, 1);
}

static inline const char *wl_proto_text(const WlProtoField *field)
{
    return field->bytes ? (const char *)field->bytes : "";
}

static inline double wl_proto_double(const WlProtoField *field)
{
    double value;
    memcpy(&value, &field->value, sizeof value);
    return value;
}
