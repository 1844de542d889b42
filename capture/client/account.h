/* The users that the recorder's commands run as. */
#pragma once

#include "common/text.h"

typedef struct {
    uid_t uid;
    gid_t gid;
    char *name, *home; /* NULL for one that /etc/passwd lacks */
} WlAccount;

/* By name or number. */
gboolean wl_account_find(const char *user, WlAccount *account);
/* Fails unless this is root, through sudo. */
gboolean wl_account_of_sudo_caller(WlAccount *account);
void wl_account_clear(WlAccount *account);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(WlAccount, wl_account_clear)

/* Ours, with the account's name and home where those are known. */
GStrv wl_account_environment(const WlAccount *account);
/* For good. Fails with errno set. */
gboolean wl_account_become(const WlAccount *account);
