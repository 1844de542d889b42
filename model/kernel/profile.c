#include "kernel/profile.h"

#include "kernel/spans.h"
#include "kernel/stacks.h"

#define LEAST_SAMPLES 4
#define SAMPLES_READ 32
/* Callers further out say nothing of what the task is doing. */
#define INNER_USER_FRAMES 3

static gpointer make_roles(const WlTrace *trace, guint key)
{
    return wl_roles_by_function(trace, wl_span_roles(trace, WL_SPANS_SAMPLE));
}

GArray *wl_pick_samples(const WlTrace *trace, const WlTask *task, WlRange range, guint most)
{
    static const WlDerived roles = {make_roles, g_free};
    WlScan scan = wl_scan(trace, wl_trace_derive(trace, &roles, 0), WL_ANY_CPU, task, range);
    guint64 count = wl_scan_count(scan), stride = count / (most + 1) + 1, seen = 0;
    GArray *picked = g_array_new(FALSE, FALSE, sizeof(WlEventRef));
    for (WlSighting at; count > 0 && wl_scan_next(&scan, &at);)
        g_array_append_vals(picked, &at.ref, seen++ % stride == 0);
    return picked;
}

/* "lock" starts a word in take_lock and "Lock" in takeLock, but neither in clock_gettime. */
static gboolean has_word(const char *name, const char *word)
{
    for (const char *at = name; (at = strstr(at, word)); at++)
        if (at == name || !g_ascii_isalpha(at[-1]) || g_ascii_isupper(*word))
            return TRUE;
    return FALSE;
}

static gboolean has_frame(const GArray *frames, gboolean in_user_code, const char *const *fragments)
{
    for (guint i = 0, n_user = 0; i < frames->len && n_user < INNER_USER_FRAMES; i++) {
        const WlStackFrame *frame = &g_array_index(frames, WlStackFrame, i);
        /* One atomic operation can be several frames of the language's runtime. */
        n_user += frame->is_user && !g_str_has_prefix(frame->name, "std::");
        for (const char *const *fragment = fragments; *fragment && frame->is_user == in_user_code;
             fragment++)
            if (has_word(frame->name, *fragment))
                return TRUE;
    }
    return FALSE;
}

gboolean wl_samples_are_in(const WlTrace *trace, WlPass *pass, const WlTask *task, WlRange range,
                           gboolean in_user_code, const char *const *fragments)
{
    g_autoptr(GArray) samples = wl_pick_samples(trace, task, range, SAMPLES_READ);
    guint count = 0;
    for (guint i = 0; samples->len >= LEAST_SAMPLES && i < samples->len; i++) {
        g_autoptr(GArray) frames =
            wl_event_frames(trace, wl_pass_decoder(pass), wl_pass_stack_reader(pass),
                            g_array_index(samples, WlEventRef, i));
        count += has_frame(frames, in_user_code, fragments);
    }
    return count > samples->len / 2;
}
