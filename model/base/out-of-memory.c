/* GLib ends the process when an allocation fails, and offers no hook but its log and the signal. */
#include "base/out-of-memory.h"

#include <errno.h>
#include <glib/gi18n-lib.h>
#include <signal.h>
#include <stdatomic.h>
#include <stdlib.h>
#include <unistd.h>

#include "base/file.h"
#include "base/spill.h"
#include "base/text.h"

/* Made while there is still memory for that. */
static char *message, *about_disk;

static void say(const char *text)
{
    G_GNUC_UNUSED gssize written = write(STDERR_FILENO, text, strlen(text));
}

static void give_up(void)
{
    static atomic_flag is_leaving = ATOMIC_FLAG_INIT;
    while (atomic_flag_test_and_set(&is_leaving))
        pause();
    say(message);
    if (wl_spill_failure())
        say(about_disk);
    _exit(EXIT_FAILURE);
}

static void take_error(const char *domain, GLogLevelFlags level, const char *text, gpointer data)
{
    if (strstr(text, "failed to allocate"))
        give_up();
    g_log_default_handler(domain, level, text, data);
}

/* With no room even for its own message, GLib aborts without logging. */
static void take_abort(int number)
{
    if (errno == ENOMEM)
        give_up();
    raise(number);
}

void wl_exit_when_out_of_memory(void)
{
    if (message)
        return;
    message = g_strdup_printf(
        "wakeline: %s\n",
        _("Out of memory. Narrow the question with --task, --from and --to, or save a part "
          "with “wakeline cut”."));
    g_autofree char *folder = wl_printable(wl_temporary_folder());
    about_disk = g_strdup_printf(_("wakeline: %s cannot hold the rest. TMPDIR can name a folder on "
                                   "a disk with more room.\n"),
                                 folder);
    const char *domains[] = {"GLib", NULL};
    for (gsize i = 0; i < G_N_ELEMENTS(domains); i++)
        g_log_set_handler(domains[i], G_LOG_LEVEL_ERROR | G_LOG_FLAG_FATAL | G_LOG_FLAG_RECURSION,
                          take_error, NULL);
    struct sigaction action = {.sa_handler = take_abort, .sa_flags = (int)SA_RESETHAND};
    sigaction(SIGABRT, &action, NULL);
    sigaction(SIGTRAP, &action, NULL);
}
