#include "base/program.h"

#include <libintl.h>
#include <malloc.h>

void wl_program_init(void)
{
    setlocale(LC_ALL, "");
    g_autofree char *locales = wl_program_data_path("locale");
    bindtextdomain(GETTEXT_PACKAGE, locales);
    bind_textdomain_codeset(GETTEXT_PACKAGE, "UTF-8");
    textdomain(GETTEXT_PACKAGE);
#ifdef M_MMAP_THRESHOLD
    /* Left alone, glibc raises this, and growing columns are then copied and leave holes. */
    mallopt(M_MMAP_THRESHOLD, 256 << 10);
    /* Without this, a thread's heap grows by only a few pages for each system call. */
    mallopt(M_TOP_PAD, 2 << 20);
#endif
}

char *wl_program_path(const char *name)
{
    g_autofree char *self = g_file_read_link("/proc/self/exe", NULL);
    g_autofree char *folder = self ? g_path_get_dirname(self) : g_strdup(WL_BINDIR);
    /* The test programs of a build tree lie in tests/SUBJECT. */
    g_autofree char *sign_of_build_tree = g_build_filename(folder, "../../meson-info", NULL);
    gboolean is_test =
        strstr(folder, "/tests/") && g_file_test(sign_of_build_tree, G_FILE_TEST_IS_DIR);
    return g_build_filename(folder, is_test ? "../.." : "", name, NULL);
}

char *wl_program_data_path(const char *relative)
{
    g_autofree char *sign_of_build_tree = wl_program_path("meson-info");
    if (g_file_test(sign_of_build_tree, G_FILE_TEST_IS_DIR)) {
        g_autofree char *name = g_path_get_basename(relative);
        g_autofree char *data = g_build_filename("data", name, NULL);
        return wl_program_path(data);
    }
    g_autofree char *share = wl_program_path("../share");
    return g_canonicalize_filename(relative, share);
}

WlSpeech wl_speech_begin_plain(void)
{
    locale_t plain = newlocale(LC_ALL_MASK, "C", (locale_t)0);
    return (WlSpeech){plain, uselocale(plain)};
}

void wl_speech_end(WlSpeech speech)
{
    uselocale(speech.before);
    freelocale(speech.plain);
}
