/* Seeded times, and traces without a file, for the unit tests. */
#pragma once

#include "readers/common/builder.h"

/* Mostly ties and tiny steps, with rare long silences: some too long for a 32-bit offset. */
static inline WlTime bursty_step(GRand *random)
{
    int dice = g_rand_int_range(random, 0, 1000);
    if (dice < 150)
        return 0;
    if (dice < 998)
        return g_rand_int_range(random, 1, dice < 950 ? 50 : 100000);
    return g_rand_int_range(random, 1, 10) * WL_SECOND;
}

static inline WlTime time_between(GRand *random, WlTime from, WlTime to)
{
    return from + (WlTime)(g_rand_double(random) * (double)(to - from));
}

static inline const WlEventType *add_type(WlBuilder *builder, const char *name,
                                          const char *const *fields)
{
    WlEventType *type = wl_event_type_new("test", name);
    for (guint32 i = 0; fields && fields[i]; i++) {
        WlField field = {
            .name = g_strdup(fields[i]), .kind = WL_FIELD_SIGNED, .offset = 8 * i, .size = 8};
        g_array_append_val(type->fields, field);
    }
    return wl_builder_add_type(builder, type);
}
