#include "readers/common/state-guess.h"

void wl_state_guess_add(WlStateGuess *guess, guint64 value, WlStateBits *bits)
{
    if (value & (value - 1))
        guess->combined = TRUE;
    else if (value <= 4096)
        guess->lone_bits |= value;

    gboolean is_raw = guess->combined || guess->lone_bits >= 512;
    gboolean is_recent = guess->kernel ? guess->kernel >= 4014 : !is_raw && guess->lone_bits >= 128;
    if (is_recent) {
        *bits = is_raw ? (WlStateBits){"SDTtXZPxKWNn", 4096} : (WlStateBits){"SDTtXZPI", 256};
    } else {
        /* The mark of a preemption is the bit above all states, and moved up as they were added. */
        guint64 highest = (guint64)1 << (g_bit_storage(guess->lone_bits) - 1);
        *bits = (WlStateBits){"SDTtZXxKWPNn", highest >= 512 ? highest : 0};
    }
}
