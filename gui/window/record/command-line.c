#include "record/command-line.h"

#include <string.h>

#define LONGEST_WHOLE_WORD 36
#define PLAIN G_CSET_A_2_Z G_CSET_a_2_z G_CSET_DIGITS "_-+.,/:@%"
#define SHELL_SYNTAX "|&;<>()$`*?[{~#!\n"

char *wl_command_line_join(const char *const *words)
{
    GString *line = g_string_new(NULL);
    for (; *words; words++) {
        gboolean is_plain = **words && strspn(*words, PLAIN) == strlen(*words);
        g_autofree char *word = is_plain ? g_strdup(*words) : g_shell_quote(*words);
        g_string_append_printf(line, "%s%s", line->len ? " " : "", word);
    }
    return g_string_free(line, FALSE);
}

gboolean wl_command_line_split(const char *text, GStrvBuilder *words)
{
    g_auto(GStrv) split = NULL;
    if (!g_shell_parse_argv(text, NULL, &split, NULL))
        return FALSE;
    /* No shell unless it has work to do, since it would show in the trace. */
    if (strpbrk(text, SHELL_SYNTAX) || strchr(split[0], '='))
        g_strv_builder_add_many(words, "sh", "-c", text, NULL);
    else
        g_strv_builder_addv(words, (const char **)split);
    return TRUE;
}

PangoAttrList *wl_command_line_keep_words_whole(const char *line)
{
    PangoAttrList *attributes = pango_attr_list_new();
    pango_attr_list_insert(attributes, pango_attr_insert_hyphens_new(FALSE));
    for (const char *word = line; *word; word += strspn(word, " ")) {
        gsize length = strcspn(word, " ");
        if (length <= LONGEST_WHOLE_WORD) {
            PangoAttribute *whole = pango_attr_allow_breaks_new(FALSE);
            whole->start_index = word - line;
            whole->end_index = whole->start_index + length;
            pango_attr_list_insert(attributes, whole);
        }
        word += length;
    }
    return attributes;
}
