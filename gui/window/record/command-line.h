/* Between what people type and the words that a program gets. */
#pragma once

#include <pango/pango.h>

/* What a shell would split into these words, with quotes only where they are needed. */
char *wl_command_line_join(const char *const *words);
/* Adds the words that run `text` as a shell would. Fails on an open quote. */
gboolean wl_command_line_split(const char *text, GStrvBuilder *words);
/* For showing `line`, which would otherwise wrap after dashes and slashes, and gain hyphens. */
PangoAttrList *wl_command_line_keep_words_whole(const char *line);
