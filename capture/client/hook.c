#include "client/hook.h"

#include "client/account.h"
#include "common/channel.h"

#include <sys/wait.h>

struct WlHook {
    const WlReport *report;
    GStrv words, environment;
    gboolean changes_user;
    WlAccount account;
    GPid pid;
};

void wl_hook_free(WlHook *self)
{
    g_strfreev(self->words);
    g_strfreev(self->environment);
    wl_account_clear(&self->account);
    g_free(self);
}

static gboolean prepare(WlHook *self, const char *command, GError **error)
{
    if (!g_shell_parse_argv(command, NULL, &self->words, NULL))
        return wl_fail_usage(error, _("--on-catch takes a command, with its quotes closed"));
    char *program = g_find_program_in_path(self->words[0]);
    if (!program)
        return wl_fail_run(error, _("cannot run %s: there is no such program"), self->words[0]);
    g_free(self->words[0]);
    self->words[0] = program;
    self->changes_user = wl_account_of_sudo_caller(&self->account);
    self->environment = wl_account_environment(&self->account);
    return TRUE;
}

WlHook *wl_hook_new(const WlSetup *setup, const WlReport *report, GError **error)
{
    WlHook *self = g_memdup2(&(WlHook){.report = report}, sizeof *self);
    if (!prepare(self, setup->on_catch, error))
        g_clear_pointer(&self, wl_hook_free);
    return self;
}

/* In a group of its own, the Ctrl+C that ends the recording lets it finish. */
static void prepare_child(gpointer data)
{
    const WlHook *self = data;
    setpgid(0, 0);
    wl_signals_reset();
    if (self->changes_user && !wl_account_become(&self->account))
        _exit(126);
}

gboolean wl_hook_start(WlHook *self, const char *file)
{
    g_autoptr(GError) error = NULL;
    g_autoptr(GStrvBuilder) builder = g_strv_builder_new();
    g_strv_builder_addv(builder, (const char **)self->words);
    g_strv_builder_add(builder, file);
    g_auto(GStrv) argv = g_strv_builder_end(builder);
    if (g_spawn_async_with_fds(NULL, argv, self->environment, G_SPAWN_DO_NOT_REAP_CHILD,
                               prepare_child, self, &self->pid, -1,
                               self->report->json ? STDERR_FILENO : -1, -1, &error))
        return TRUE;
    wl_report_warning(self->report, "--on-catch: %s", error->message);
    return FALSE;
}

gboolean wl_hook_is_running(WlHook *self)
{
    int status = 0;
    g_autoptr(GError) error = NULL;
    if (!self->pid || waitpid(self->pid, &status, WNOHANG) == 0)
        return self->pid != 0;
    self->pid = 0;
    if (!g_spawn_check_wait_status(status, &error))
        wl_report_warning(self->report, "--on-catch: %s", error->message);
    return FALSE;
}
