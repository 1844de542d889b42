/* The names by which people know the numbers in fields: R+, TIMER, futex, hrtimer_wakeup. */
#include "filter/tree.h"
#include "kernel/raw-syscalls.h"
#include "kernel/syscall-names.h"

static const char *const softirqs[] = {"HI",      "TIMER", "NET_TX",  "NET_RX", "BLOCK", "IRQ_POLL",
                                       "TASKLET", "SCHED", "HRTIMER", "RCU",    NULL};

WlNaming wl_field_naming(const WlEventType *type, const WlField *field)
{
    if (g_str_equal(field->name, "prev_state"))
        return WL_NAMING_STATE;
    if (!wl_field_is_number(field))
        return WL_NAMING_TEXT;
    if (g_str_equal(field->name, "vec") && g_str_has_prefix(type->name, "softirq_"))
        return WL_NAMING_SOFTIRQ;
    if (g_str_equal(field->name, "id") &&
        (g_str_equal(type->name, "sys_enter") || g_str_equal(type->name, "sys_exit")))
        return WL_NAMING_SYSCALL;
    g_autofree char *printed = g_strconcat(field->name, "=%s", NULL);
    if (type->print_format && strstr(type->print_format, printed))
        return WL_NAMING_PRINTED;
    return field->kind == WL_FIELD_SIGNED ? WL_NAMING_NONE : WL_NAMING_SYMBOL;
}

gboolean wl_is_part_of_syscall_name(const WlTrace *trace, const char *word)
{
    for (WlAbi abi = 0; abi < WL_N_ABIS; abi++) {
        const WlName *table = wl_syscall_table(trace, abi);
        for (guint number = 0; number < WL_N_SYSCALLS; number++)
            if (table[number] && strcasestr(wl_names_get(trace->names, table[number]), word))
                return TRUE;
    }
    /* One that has none is called syscall_NUMBER. */
    return strcasestr("syscall_", word) || strchr(word, '_');
}

static gboolean is_syscall(const WlTrace *trace, const char *name)
{
    for (WlAbi abi = 0; abi < WL_N_ABIS; abi++)
        for (guint number = 0; number < WL_N_SYSCALLS; number++)
            if (wl_syscall_is(trace, abi, number, (const char *[]){name, NULL}))
                return TRUE;
    return g_str_has_prefix(name, "syscall_");
}

/* Flags are printed as "A|B". */
static gboolean is_in_format(const char *format, const char *name)
{
    g_auto(GStrv) flags = g_strsplit(name, "|", 0);
    for (GStrv flag = flags; *flag; flag++)
        if (!strstr(format, *flag))
            return FALSE;
    return *name != '\0';
}

gboolean wl_naming_knows(WlNaming naming, const WlTrace *trace, const WlEventType *type,
                         const char *name)
{
    switch (naming) {
    case WL_NAMING_STATE:
        return g_regex_match_simple("^[RSDTtXZPIxKWNn](\\|[A-Za-z])*\\+?$", name, G_REGEX_RAW, 0);
    case WL_NAMING_SOFTIRQ:
        return g_strv_contains(softirqs, name);
    case WL_NAMING_SYSCALL:
        return is_syscall(trace, name);
    case WL_NAMING_PRINTED:
        return is_in_format(type->print_format, name);
    case WL_NAMING_SYMBOL:
        return wl_symbols_has(trace->symbols, name);
    default:
        return naming == WL_NAMING_TEXT;
    }
}

/* As the kernel prints it. */
static void name_state(const WlStateBits *bits, guint64 state, GString *out)
{
    static const WlStateBits since_4_14 = {"SDTtXZPI", 256};
    bits = bits ? bits : &since_4_14;
    for (guint bit = 0; bit < sizeof bits->letters; bit++)
        if (state >> bit & 1 && bits->letters[bit])
            g_string_append_c(out->len ? g_string_append_c(out, '|') : out, bits->letters[bit]);
    g_string_append(out, out->len ? "" : "R");
    g_string_append(out, state & bits->preempted ? "+" : "");
}

const char *wl_find_printed(const char *text, const char *name)
{
    gsize length = strlen(name);
    for (const char *at = text; (at = strstr(at, name)); at++)
        if (at[length] == '=' && (at == text || !(g_ascii_isalnum(at[-1]) || at[-1] == '_')))
            return at + length + 1;
    return NULL;
}

static const char *name_number(WlNaming naming, const WlField *field, gint64 number,
                               WlCandidate *candidate)
{
    const WlTrace *trace = candidate->trace;
    GString *out = g_string_truncate(candidate->scratch, 0);
    if (naming == WL_NAMING_STATE) {
        name_state(candidate->event.type->state_bits, number, out);
    } else if (naming == WL_NAMING_SOFTIRQ && (guint64)number < G_N_ELEMENTS(softirqs) - 1) {
        return softirqs[number];
    } else if (naming == WL_NAMING_SYSCALL) {
        return wl_names_get(trace->names,
                            wl_raw_syscall_name(wl_raw_syscalls(trace), candidate->pass, number));
    } else if (naming == WL_NAMING_PRINTED) {
        const char *value = wl_find_printed(wl_candidate_text(candidate), field->name);
        if (value)
            g_string_append_len(out, value, (gssize)strcspn(value, WL_VALUE_ENDS));
    } else if (naming == WL_NAMING_SYMBOL) {
        const WlSymbol *symbol = wl_symbols_find(trace->symbols, number);
        return symbol ? symbol->name : "";
    }
    return out->str;
}

const char *wl_field_value_name(WlNaming naming, const WlField *field, WlCandidate *candidate)
{
    gint64 number;
    if (wl_field_is_number(field))
        return wl_event_number(&candidate->event, field, &number)
                   ? name_number(naming, field, number, candidate)
                   : NULL;
    gsize length;
    const char *text = (const char *)wl_event_bytes(&candidate->event, field, &length);
    if (!text)
        return NULL;
    /* The kernel ends every marker with a newline. */
    length -= length > 0 && text[length - 1] == '\n';
    return g_string_append_len(g_string_truncate(candidate->scratch, 0), text, (gssize)length)->str;
}
