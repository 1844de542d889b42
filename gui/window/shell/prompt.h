/* A dialog that asks for one line of text. It closes if the window's document is replaced. */
#pragma once

#include "shell/window.h"

typedef struct {
    const char *heading, *accept; /* Untranslated. */
    /* Whether `text` will do; acts on it if `for_real`. */
    gboolean (*take)(WlWindow *window, const char *text, gpointer data, gboolean for_real);
} WlPrompt;

/* `prompt` must be static. Takes `data`, to be freed with g_free(); it may be NULL. */
void wl_prompt(WlWindow *window, const WlPrompt *prompt, const char *body, const char *text,
               gpointer data);
