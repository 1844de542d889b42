#include "common/spike.h"

#define NOTE_TAG "wakeline-catch-1"

char *wl_measured_tell(const WlMeasured *measured, const WlSetup *setup)
{
    g_autofree char *who = g_strdup_printf("%s (%d)", measured->name, measured->pid);
    WlLabel time = wl_format_duration((WlTime)measured->duration_ns);
    if (measured->duration_ns == 0)
        return g_strdup_printf(_("%s wrote the marker"), who);
    switch (wl_setup_get_kind(setup)) {
    case WL_KIND_RUNQUEUE:
        return g_strdup_printf(_("%s waited %s in the run queue"), who, time.text);
    case WL_KIND_PREEMPT:
        return g_strdup_printf(_("%s waited %s after being preempted"), who, time.text);
    case WL_KIND_TIMER:
        return g_strdup_printf(_("%s waited %s after its timer was due"), who, time.text);
    case WL_KIND_CYCLE:
        return g_strdup_printf(_("%s took %s for a cycle"), who, time.text);
    case WL_KIND_SPAN:
        return g_strdup_printf(_("%s took %s for the span “%s”"), who, time.text, setup->span);
    default:
        return g_strdup_printf(_("%s waited %s after its wake-up"), who, time.text);
    }
}

void wl_measured_add_to_json(const WlMeasured *measured, WlJson *json)
{
    wl_json_number(json, "start_ns", measured->start_ns);
    wl_json_number(json, "duration_ns", measured->duration_ns);
    wl_json_number(json, "pid", measured->pid);
    wl_json_text(json, "name", measured->name);
}

char *wl_catch_note_format(const WlCatchNote *note)
{
    g_autofree char *name = g_uri_escape_string(note->worst.name, NULL, FALSE);
    return g_strdup_printf(NOTE_TAG " %ju %jd %ju %ju %ju %d %s\n", note->size, note->date_us,
                           note->n_spikes, note->worst.start_ns, note->worst.duration_ns,
                           note->worst.pid, name);
}

gboolean wl_catch_note_parse(const char *line, WlCatchNote *note)
{
    guint64 numbers[6];
    g_auto(GStrv) words = g_strsplit(line, " ", -1);
    if (g_strv_length(words) != G_N_ELEMENTS(numbers) + 2 || !g_str_equal(words[0], NOTE_TAG))
        return FALSE;
    for (guint i = 0; i < G_N_ELEMENTS(numbers); i++)
        if (!g_ascii_string_to_unsigned(words[i + 1], 10, 0, G_MAXINT64, &numbers[i], NULL))
            return FALSE;
    g_autofree char *name = g_uri_unescape_string(words[G_N_ELEMENTS(numbers) + 1], NULL);
    *note = (WlCatchNote){numbers[0],
                          (gint64)numbers[1],
                          numbers[2],
                          {numbers[3], numbers[4], (int)MIN(numbers[5], G_MAXINT), {0}}};
    g_strlcpy(note->worst.name, name ? name : "", sizeof note->worst.name);
    return note->size > 0;
}
