#include "client/usdt-arguments.h"

#include <elf.h>
#include <stdlib.h>

static GStrv match(const char *pattern, const char *text)
{
    g_autoptr(GRegex) regex = g_regex_new(pattern, G_REGEX_RAW, 0, NULL);
    g_autoptr(GMatchInfo) info = NULL;
    return g_regex_match(regex, text, 0, &info) ? g_match_info_fetch_all(info) : NULL;
}

/* The kernel knows each register by one name, whatever part of it is meant. */
static char *register_name(const char *name, guint machine)
{
    static const struct {
        guint machine;
        const char *pattern, *prefix, *suffix;
    } rules[] = {
        {EM_X86_64, "^%(?:[re]?([abcd])x)$", "", "x"},  {EM_X86_64, "^%([abcd])l$", "", "x"},
        {EM_X86_64, "^%[re]?(si|di|bp|sp)l?$", "", ""}, {EM_X86_64, "^%(r[0-9]+)[dwb]?$", "", ""},
        {EM_AARCH64, "^[xw]([0-9]+)$", "x", ""},        {EM_AARCH64, "^(sp)$", "", ""},
    };
    for (guint i = 0; i < G_N_ELEMENTS(rules); i++) {
        g_auto(GStrv) parts = rules[i].machine == machine ? match(rules[i].pattern, name) : NULL;
        if (parts)
            return g_strconcat("%", rules[i].prefix, parts[1], rules[i].suffix, NULL);
    }
    return NULL;
}

static char *in_memory(const char *base, const char *displacement, guint machine)
{
    g_autofree char *name = register_name(base, machine);
    long offset = displacement ? strtol(displacement, NULL, 10) : 0;
    return name ? g_strdup_printf("%+ld(%s)", offset, name) : NULL;
}

static char *translate(const char *operand, guint machine)
{
    g_auto(GStrv) constant =
        match(machine == EM_AARCH64 ? "^(-?[0-9]+)$" : "^\\$(-?[0-9]+)$", operand);
    g_auto(GStrv) x86 = match("^(-?[0-9]*)\\((%\\w+)\\)$", operand);
    g_auto(GStrv) arm = match("^\\[(\\w+)(?:, *#?(-?[0-9]+))?\\]$", operand);
    if (constant)
        return g_strconcat("\\", constant[1], NULL);
    if (x86)
        return in_memory(x86[2], x86[1], machine);
    if (arm)
        return in_memory(arm[1], arm[2], machine);
    return register_name(operand, machine);
}

char *wl_usdt_translate_arguments(const char *operands, guint elf_machine, guint *n_left_out)
{
    GString *arguments = g_string_new(NULL);
    /* An AArch64 operand has spaces of its own, after its commas. */
    g_auto(GStrv) list = g_regex_split_simple("(?<!,) +", operands, G_REGEX_RAW, 0);
    for (guint i = 0; list[i]; i++) {
        g_auto(GStrv) parts = match("^(-?)([1248])@(.+)$", list[i]);
        g_autofree char *fetch = parts ? translate(parts[3], elf_machine) : NULL;
        if (fetch)
            g_string_append_printf(arguments, " arg%u=%s:%c%d", i + 1, fetch, *parts[1] ? 's' : 'u',
                                   8 * (*parts[2] - '0'));
        else
            ++*n_left_out;
    }
    return g_string_free(arguments, FALSE);
}
