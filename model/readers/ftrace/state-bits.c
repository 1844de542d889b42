/*
 * The bits have moved between kernels, so each file's own format is the authority:
 *
 *   __print_flags(..., { 1, "S" }, { 2, "D" }, ...) : "R", REC->prev_state & (0x7f + 1) << 1 ? "+"
 */
#include "readers/ftrace/state-bits.h"

#define MAX_DEPTH 32

typedef struct {
    const char *at;
    int depth;
    gboolean failed;
} Constant;

static gboolean take(Constant *constant, const char *token)
{
    constant->at += strspn(constant->at, " ");
    if (!g_str_has_prefix(constant->at, token))
        return FALSE;
    constant->at += strlen(token);
    return TRUE;
}

static guint64 parse_or(Constant *constant);

static guint64 parse_operand(Constant *constant)
{
    if (constant->depth < MAX_DEPTH && take(constant, "(")) {
        constant->depth++;
        guint64 value = parse_or(constant);
        constant->depth--;
        constant->failed |= !take(constant, ")");
        return value;
    }
    char *end;
    guint64 value = g_ascii_strtoull(constant->at, &end, 0);
    constant->failed |= end == constant->at;
    constant->at = end + strspn(end, "UL");
    return value;
}

static guint64 parse_sum(Constant *constant)
{
    guint64 value = parse_operand(constant);
    for (;;) {
        if (take(constant, "+"))
            value += parse_operand(constant);
        else if (take(constant, "-"))
            value -= parse_operand(constant);
        else
            return value;
    }
}

static guint64 parse_shift(Constant *constant)
{
    guint64 value = parse_sum(constant);
    while (take(constant, "<<"))
        value <<= parse_sum(constant) & 63;
    return value;
}

static guint64 parse_or(Constant *constant)
{
    guint64 value = parse_shift(constant);
    while (take(constant, "|"))
        value |= parse_shift(constant);
    return value;
}

/* Returns the bits that have letters. */
static guint64 parse_letters(const char *format, WlStateBits *bits)
{
    guint64 named = 0;
    for (const char *entry = strchr(format, '{'); entry;) {
        Constant constant = {.at = entry + 1};
        guint64 mask = parse_or(&constant);
        if (!constant.failed && take(&constant, ",") && take(&constant, "\"") && mask > 0 &&
            mask <= G_MAXUINT32 && (mask & (mask - 1)) == 0) {
            bits->letters[__builtin_ctzll(mask)] = *constant.at;
            named |= mask;
        }
        entry = strchr(constant.at, '{');
    }
    return named;
}

WlStateBits *wl_state_bits_parse(const char *print_format)
{
    WlStateBits bits = {0};
    guint64 named = parse_letters(print_format, &bits);
    if (named == 0)
        return NULL;

    const char *plus = strstr(print_format, "? \"+\"");
    const char *guard = plus ? memrchr(print_format, '&', plus - print_format) : NULL;
    if (guard) {
        Constant constant = {.at = guard + 1};
        bits.preempted = parse_or(&constant);
        /* A name that the kernel left unresolved; it is always the bit above the letters. */
        if (constant.failed || bits.preempted & named)
            bits.preempted = G_MAXUINT64 << (64 - __builtin_clzll(named));
    }
    return g_memdup2(&bits, sizeof bits);
}
