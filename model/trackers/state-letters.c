#include "trackers/state-letters.h"

#define LETTER(letter) ((guint64)1 << ((letter) - 'A'))

static guint64 letter_bit(char letter)
{
    return g_ascii_isalpha(letter) ? LETTER(letter) : 0;
}

static WlState classify(guint64 letters)
{
    if (letters & LETTER('R'))
        return WL_STATE_PREEMPTED;
    if (letters & (LETTER('X') | LETTER('Z') | LETTER('x')))
        return WL_STATE_DEAD;
    if (letters & (LETTER('T') | LETTER('t')))
        return WL_STATE_STOPPED;
    /* Before Linux 4.14, an idle kernel thread is D|N. */
    if (letters & (LETTER('S') | LETTER('I') | LETTER('N') | LETTER('P')))
        return WL_STATE_SLEEPING;
    if (letters & (LETTER('D') | LETTER('K')))
        return WL_STATE_BLOCKED;
    return letters & LETTER('W') ? WL_STATE_SLEEPING : WL_STATE_UNKNOWN;
}

WlState wl_state_from_letters(const char *letters, gsize length)
{
    guint64 set = 0;
    for (gsize i = 0; i < length; i++)
        set |= letters[i] == '+' ? LETTER('R') : letter_bit(letters[i]);
    return classify(set);
}

WlState wl_state_from_bits(const WlStateBits *meaning, guint64 bits)
{
    static const WlStateBits since_4_14 = {"SDTtXZPI", 256};
    if (!meaning)
        meaning = &since_4_14;
    if (bits == 0 || bits & meaning->preempted)
        return WL_STATE_PREEMPTED;
    guint64 set = 0;
    for (guint32 left = (guint32)bits; left; left &= left - 1)
        set |= letter_bit(meaning->letters[__builtin_ctz(left)]);
    return classify(set);
}
