/* GLib ends the process when an allocation fails, and offers no hook but its log and the signal. */
#include "out-of-memory.h"

#include <errno.h>
#include <glib/gi18n.h>
#include <signal.h>
#include <unistd.h>

#include "command.h"

static char message[512];
static gsize message_length;

static void give_up(void)
{
    G_GNUC_UNUSED gssize written = write(STDERR_FILENO, message, message_length);
    _exit(WL_EXIT_FAILED);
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
    g_snprintf(message, sizeof message, "wakeline: %s\n",
               _("Out of memory. Narrow the question with --task, --from and --to, or save a part "
                 "with “wakeline cut”."));
    message_length = strlen(message);
    const char *domains[] = {"GLib", NULL};
    for (gsize i = 0; i < G_N_ELEMENTS(domains); i++)
        g_log_set_handler(domains[i], G_LOG_LEVEL_ERROR | G_LOG_FLAG_FATAL | G_LOG_FLAG_RECURSION,
                          take_error, NULL);
    struct sigaction action = {.sa_handler = take_abort, .sa_flags = (int)SA_RESETHAND};
    sigaction(SIGABRT, &action, NULL);
    sigaction(SIGTRAP, &action, NULL);
}
