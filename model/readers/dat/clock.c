#include "readers/dat/clock.h"

#include "base/compare.h"
#include "base/limits.h"

#define SHIFT_INTERPOLATE 1

typedef struct {
    guint64 time, offset, scale, fraction_bits;
} Sample;

void wl_dat_clock_clear(WlDatClock *clock)
{
    g_clear_pointer(&clock->shifts, g_ptr_array_unref);
}

WL_DEFINE_ASCENDING(compare_samples, Sample, time)

/* A count, then all times, all offsets and all scales. */
static GArray *read_samples(WlScanner *option)
{
    GArray *samples = g_array_new(FALSE, TRUE, sizeof(Sample));
    guint64 count = wl_scan_number(option, 4);
    const guint8 *columns = wl_scan_bytes(option, count * 24);
    for (guint64 i = 0; columns && i < count; i++) {
        Sample sample = {wl_load64(columns + 8 * i, option->swap),
                         wl_load64(columns + 8 * (count + i), option->swap),
                         wl_load64(columns + 8 * (2 * count + i), option->swap), 0};
        g_array_append_val(samples, sample);
    }
    return samples;
}

gboolean wl_dat_clock_read_shift(WlDatClock *clock, WlScanner option)
{
    wl_scan_bytes(&option, 8); /* The host's trace id. */
    gboolean interpolate = wl_scan_number(&option, 4) & SHIFT_INTERPOLATE;
    guint64 n_cpus = wl_scan_number(&option, 4);
    if (n_cpus > WL_MAX_CPUS)
        return FALSE;
    g_autoptr(GPtrArray) shifts = g_ptr_array_new_with_free_func((GDestroyNotify)g_array_unref);
    for (guint cpu = 0; cpu < n_cpus; cpu++)
        g_ptr_array_add(shifts, read_samples(&option));

    gboolean has_fractions = option.left > 0;
    for (guint cpu = 0; cpu < n_cpus; cpu++) {
        GArray *samples = shifts->pdata[cpu];
        for (guint i = 0; has_fractions && i < samples->len; i++)
            g_array_index(samples, Sample, i).fraction_bits = wl_scan_number(&option, 8) & 63;
        g_array_sort(samples, compare_samples);
    }
    if (option.overrun)
        return FALSE;
    wl_dat_clock_clear(clock);
    clock->shifts = g_steal_pointer(&shifts);
    clock->interpolate = interpolate;
    return TRUE;
}

/* The option's third number, an offset, is never applied by its writer either. */
gboolean wl_dat_clock_read_scale(WlDatClock *clock, WlScanner option)
{
    guint32 multiplier = wl_scan_number(&option, 4), shift = wl_scan_number(&option, 4);
    if (option.overrun || shift > 32)
        return FALSE;
    clock->multiplier = multiplier;
    clock->shift = shift;
    return TRUE;
}

/* The low 64 bits of a * b >> shift, without losing the high bits of the product. */
static guint64 multiply_and_shift(guint64 a, guint64 b, guint shift)
{
    guint64 a_low = (guint32)a, a_high = a >> 32, b_low = (guint32)b, b_high = b >> 32;
    guint64 cross = a_high * b_low + (a_low * b_low >> 32);
    guint64 high = a_high * b_high + (cross >> 32) + (((guint32)cross + a_low * b_high) >> 32);
    return shift ? a * b >> shift | high << (64 - shift) : a * b;
}

static guint64 to_host(const GArray *array, gboolean interpolate, guint64 stamp)
{
    const Sample *samples = (const Sample *)array->data;
    if (array->len < 2)
        return array->len ? stamp + samples[0].offset : stamp;
    guint low = 0;
    for (guint count = array->len - 1; count > 1; count -= count / 2)
        if (samples[low + count / 2].time <= stamp)
            low += count / 2;

    const Sample *before = &samples[low], *after = before + 1;
    guint64 offset = before->offset;
    gint64 span = (gint64)(after->time - before->time);
    if (interpolate && span > 0) {
        long double drift =
            (long double)(gint64)(stamp - before->time) * (gint64)(after->offset - before->offset);
        gint64 half = span / 2;
        offset += (gint64)CLAMP((drift + half) / span, G_MININT64 / 2.0L, G_MAXINT64 / 2.0L);
    }
    return multiply_and_shift(stamp, before->scale, before->fraction_bits) + offset;
}

guint64 wl_dat_clock_correct(const WlDatClock *clock, guint cpu, guint64 stamp)
{
    if (clock->shifts && cpu < clock->shifts->len)
        stamp = to_host(clock->shifts->pdata[cpu], clock->interpolate, stamp);
    return clock->multiplier ? multiply_and_shift(stamp, clock->multiplier, clock->shift) : stamp;
}
