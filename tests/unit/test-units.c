#include <math.h>

#include "base/job.h"
#include "base/json.h"
#include "base/program.h"
#include "base/text.h"
#include "base/units.h"

static void test_durations(void)
{
    static const struct {
        WlTime ns;
        const char *rounded, *exact;
    } cases[] = {
        {0, "0 ns", "0 ns"},
        {999, "999 ns", "999 ns"},
        {1000, "1.00 µs", "1 µs"},
        {999499, "999 µs", "999.499 µs"},
        {999500, "1.00 ms", "999.5 µs"},
        {36890127, "36.9 ms", "36.890127 ms"},
        {-2050000, "−2.05 ms", "−2.05 ms"},
        {86400 * WL_SECOND + 1, "86400 s", "86400.000000001 s"},
    };
    for (gsize i = 0; i < G_N_ELEMENTS(cases); i++) {
        WlLabel rounded = wl_format_duration(cases[i].ns),
                exact = wl_format_duration_exact(cases[i].ns);
        g_assert_cmpstr(rounded.text, ==, cases[i].rounded);
        g_assert_cmpstr(exact.text, ==, cases[i].exact);
        WlTime parsed = -1;
        g_assert_cmpint(wl_parse_duration(exact.text, &parsed), ==, cases[i].ns >= 0);
        g_assert_cmpint(parsed, ==, MAX(cases[i].ns, -1));
    }
}

static void test_parsing(void)
{
    WlTime time;
    g_assert_true(wl_parse_seconds("1700000000.123456789", &time));
    g_assert_cmpint(time, ==, 1700000000123456789);
    static const char *const wrong[] = {"",   ".", "1e3", "-1", "1.2.3", "99999999999999999999",
                                        "1 s"};
    for (gsize i = 0; i < G_N_ELEMENTS(wrong); i++)
        g_assert_false(wl_parse_seconds(wrong[i], &time));
    g_assert_false(wl_parse_duration("200", &time));
}

static void test_priorities(void)
{
    static const struct {
        int priority;
        const char *text;
    } cases[] = {{-1, "deadline"},  {0, "RT 99"},    {49, "RT 50"},
                 {100, "nice -20"}, {120, "nice 0"}, {WL_NO_PRIORITY, ""}};
    for (gsize i = 0; i < G_N_ELEMENTS(cases); i++) {
        WlLabel label = wl_format_priority(cases[i].priority);
        g_assert_cmpstr(label.text, ==, cases[i].text);
    }
}

static void test_text_stays_text(void)
{
    g_autofree char *printable = wl_printable("é\x1b[2J\n\xff\xc2\x9b");
    g_assert_cmpstr(printable, ==, "é\\x1b[2J\\x0a\\xff\\xc2\\x9b");
    g_autoptr(GString) csv = g_string_new(NULL);
    wl_append_csv_cell(csv, "=A1,\"x\"");
    g_assert_cmpstr(csv->str, ==, "\"'=A1,\"\"x\"\"\"");
}

static void test_json(void)
{
    g_autoptr(GString) out = g_string_new(NULL);
    WlJson *json = &(WlJson){out, .indented_depth = 1};
    wl_json_begin_object(json, NULL);
    wl_json_text(json, "a\"", "\\\n\x1b é\xff\xc3");
    wl_json_begin_array(json, "b");
    wl_json_number(json, NULL, G_MININT64);
    wl_json_double(json, NULL, 0.5);
    wl_json_double(json, NULL, INFINITY);
    wl_json_begin_object(json, NULL);
    wl_json_end(json);
    wl_json_end(json);
    wl_json_text(json, "c", NULL);
    wl_json_end(json);
    g_assert_cmpstr(out->str, ==,
                    "{\n  \"a\\\"\": \"\\\\\\n\\u001b é\ufffd\ufffd\",\n"
                    "  \"b\": [-9223372036854775808, 0.5, null, {}],\n  \"c\": null\n}");
}

static void note_locale(guint index, gpointer locales)
{
    ((locale_t *)locales)[index] = uselocale((locale_t)0);
    /* Leaves work for the other threads. */
    g_usleep(1000);
}

static void test_workers_speak_as_their_caller(void)
{
    locale_t locales[32];
    g_setenv("WAKELINE_THREADS", "4", TRUE);
    WlSpeech speech = wl_speech_begin_plain();
    wl_parallel_for(G_N_ELEMENTS(locales), note_locale, locales);
    for (gsize i = 0; i < G_N_ELEMENTS(locales); i++)
        g_assert_true(locales[i] == speech.plain);
    wl_speech_end(speech);
}

int main(int argc, char **argv)
{
    g_test_init(&argc, &argv, NULL);
    g_test_add_func("/units/durations", test_durations);
    g_test_add_func("/units/parsing", test_parsing);
    g_test_add_func("/units/priorities", test_priorities);
    g_test_add_func("/units/text-stays-text", test_text_stays_text);
    g_test_add_func("/units/json", test_json);
    g_test_add_func("/units/workers-speak-as-their-caller", test_workers_speak_as_their_caller);
    return g_test_run();
}
