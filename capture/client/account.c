#include "client/account.h"

#include <grp.h>
#include <stdlib.h>

/* Reads /etc/passwd itself, since a static program has no name service. */
gboolean wl_account_find(const char *user, WlAccount *account)
{
    g_autofree char *passwd = NULL;
    g_file_get_contents("/etc/passwd", &passwd, NULL, NULL);
    g_auto(GStrv) lines = wl_split(passwd ? passwd : "", "\n");
    for (GStrv line = lines; *line; line++) {
        g_auto(GStrv) fields = g_strsplit(*line, ":", 7);
        if (g_strv_length(fields) == 7 &&
            (g_str_equal(fields[0], user) || g_str_equal(fields[2], user))) {
            *account = (WlAccount){strtoul(fields[2], NULL, 10), strtoul(fields[3], NULL, 10),
                                   g_strdup(fields[0]), g_strdup(fields[5])};
            return TRUE;
        }
    }
    return FALSE;
}

static gboolean id_from_environment(const char *variable, guint64 *id)
{
    const char *text = g_getenv(variable);
    return text && g_ascii_string_to_unsigned(text, 10, 0, G_MAXUINT32 - 1, id, NULL);
}

gboolean wl_account_of_sudo_caller(WlAccount *account)
{
    guint64 uid, gid;
    if (geteuid() != 0 || !id_from_environment("SUDO_UID", &uid) ||
        !id_from_environment("SUDO_GID", &gid))
        return FALSE;
    wl_account_find(g_getenv("SUDO_UID"), account);
    account->uid = uid;
    account->gid = gid;
    return TRUE;
}

void wl_account_clear(WlAccount *account)
{
    g_clear_pointer(&account->name, g_free);
    g_clear_pointer(&account->home, g_free);
}

GStrv wl_account_environment(const WlAccount *account)
{
    GStrv environment = g_get_environ();
    if (!account->name)
        return environment;
    environment = g_environ_setenv(environment, "HOME", account->home, TRUE);
    environment = g_environ_setenv(environment, "USER", account->name, TRUE);
    return g_environ_setenv(environment, "LOGNAME", account->name, TRUE);
}

gboolean wl_account_become(const WlAccount *account)
{
    return setgroups(0, NULL) == 0 && setgid(account->gid) == 0 && setuid(account->uid) == 0;
}
