#include "readers/text/pattern.h"

#include "readers/text/scan.h"

#define N_ARGUMENTS 6
/* Tries at where a text field ends. It keeps a line full of separators from taking for ever. */
#define MAX_TRIES 256
#define NOWHERE G_MAXUINT32

/* A literal, and then a field unless `kind` is 0. */
typedef struct {
    char *literal, *name;
    char kind;
    guint32 offset;
    gboolean follows_key;
} Step;

struct WlPattern {
    GArray *steps;
    guint32 size;
};

static void clear_step(gpointer step)
{
    g_free(((Step *)step)->literal);
    g_free(((Step *)step)->name);
}

static WlField field_of(const Step *step)
{
    WlField field = {.name = step->name, .offset = step->offset, .size = 8};
    if (strchr("twfk", step->kind)) {
        field.kind = WL_FIELD_DYNAMIC_TEXT;
        field.size = 4;
    } else if (step->kind == 'a') {
        field.kind = WL_FIELD_ARRAY;
        field.element_size = 8;
        field.size = 8 * N_ARGUMENTS;
    } else if (step->kind == 'p') {
        field.kind = WL_FIELD_POINTER;
    } else {
        field.kind = strchr("xvn", step->kind) ? WL_FIELD_UNSIGNED : WL_FIELD_SIGNED;
    }
    return field;
}

WlPattern *wl_pattern_new(const char *description)
{
    WlPattern *pattern = g_new0(WlPattern, 1);
    pattern->steps = g_array_new(FALSE, FALSE, sizeof(Step));
    g_array_set_clear_func(pattern->steps, clear_step);
    for (const char *at = description;;) {
        const char *open = strchrnul(at, '{'), *close = strchrnul(open, '}');
        Step step = {g_strndup(at, open - at), NULL, 0, pattern->size,
                     open > at && open[-1] == '='};
        if (*close) {
            gboolean has_kind = close - open > 2 && close[-2] == ':';
            gsize length = close - open - (has_kind ? 3 : 1);
            step.kind = has_kind ? close[-1] : 't';
            step.name = length ? g_strndup(open + 1, length) : NULL;
            pattern->size += length ? field_of(&step).size : 0;
        }
        g_array_append_val(pattern->steps, step);
        if (!*close)
            return pattern;
        at = close + 1;
    }
}

void wl_pattern_free(WlPattern *pattern)
{
    g_array_unref(pattern->steps);
    g_free(pattern);
}

guint32 wl_pattern_size(const WlPattern *pattern)
{
    return pattern->size;
}

void wl_pattern_add_fields(const WlPattern *pattern, WlEventType *type)
{
    for (const Step *step = (const Step *)pattern->steps->data; step->kind; step++) {
        if (step->name) {
            WlField field = field_of(step);
            field.name = g_strdup(field.name);
            g_array_append_val(type->fields, field);
        }
    }
}

typedef struct {
    const char *text;
    guint8 *record;
    guint32 size;
    guint tries;
} Match;

static inline gboolean take_literal(const char **at, const char *literal)
{
    const char *end = *at;
    for (; *literal; literal++)
        if (*literal == ' ' ? !wl_take_blanks(&end) : *end++ != *literal)
            return FALSE;
    *at = end;
    return TRUE;
}

static void store_text(const Match *match, const Step *step, const char *start, const char *end)
{
    gsize offset = match->size + (start - match->text), length = end - start;
    guint32 place = offset > G_MAXUINT16 ? NOWHERE : MIN(length, G_MAXUINT16) << 16 | offset;
    if (step->name)
        memcpy(match->record + step->offset, &place, sizeof place);
}

static gboolean take_signed(const char **at, guint64 *value)
{
    gboolean negative = wl_take(at, "-");
    if (!((*at)[0] == '0' && (*at)[1] == 'x' ? wl_take_hex : wl_take_decimal)(at, value))
        return FALSE;
    *value = negative ? -*value : *value;
    return TRUE;
}

gboolean wl_pattern_take_echo(const char **at, guint64 *value)
{
    const char *end = *at;
    if (wl_take(&end, " [")) {
        end += strcspn(end, "] ");
        end += *end == ']';
    }
    wl_take(&end, " ");
    if (!wl_take(&end, "(") || wl_starts_with(end, "0x") || !take_signed(&end, value) ||
        !wl_take(&end, ")") || (*end && !wl_is_blank(*end)))
        return FALSE;
    *at = end;
    return TRUE;
}

/* "0xf (15)", and for a single byte "(0)" or "'a'(97)". Only the decimal has the sign. */
static gboolean take_echoed(const char **at, guint64 *value)
{
    const char *end = *at;
    guint64 bits = 0;
    gboolean is_hex = wl_starts_with(end, "0x") && wl_take_hex(&end, &bits);
    if (!is_hex && end[0] == '\'' && end[1] && end[2] == '\'')
        end += 3;
    if ((!is_hex && *end != '(') || !wl_pattern_take_echo(&end, value) ||
        (is_hex && (guint32)bits != (guint32)*value))
        return FALSE;
    *at = end;
    return TRUE;
}

static gboolean take_c_number(const char **at, guint64 *value)
{
    if (!wl_is_digit(**at))
        return FALSE;
    *value = g_ascii_strtoull(*at, (char **)at, 0);
    return TRUE;
}

static gboolean take_number(const char **at, char kind, guint64 *value)
{
    guint64 minor;
    switch (kind) {
    case 'd':
        *at = wl_skip_blanks(*at);
        return take_signed(at, value);
    case 'v':
        if (!wl_take_decimal(at, value) || !wl_take(at, ",") || !wl_take_decimal(at, &minor))
            return FALSE;
        *value = *value << 20 | minor;
        return TRUE;
    case 'n':
        return take_c_number(at, value);
    case 's':
        return wl_take_time(at, WL_SECOND, (WlTime *)value);
    case 'c':
        *value = wl_take(at, "irq") ? 0 : wl_take(at, "thread") ? 1 : 2;
        return *value < 2 || wl_take(at, "user-ret");
    case 'r':
        if (!take_signed(at, value))
            return FALSE;
        /* A 32-bit kernel's error number. */
        if (*value > 0xfffff000 && *value <= G_MAXUINT32)
            *value = (guint64)(gint64)(gint32)*value;
        return TRUE;
    default:
        return wl_take_hex(at, value);
    }
}

static gboolean take_word(const Match *match, const Step *step, const char **at)
{
    const char *start = *at, *stops = step->kind == 'w'   ? " \t"
                                      : step->kind == 'f' ? " \t()+/"
                                                          : " \t,)";
    const char *end = start + strcspn(start, stops);
    *at = *end == '+' || *end == '/' ? end + strcspn(end, " \t()") : end;
    store_text(match, step, start, end);
    if (*at == start)
        return FALSE;
    if (step->follows_key)
        wl_pattern_take_echo(at, &(guint64){0});
    return TRUE;
}

static gboolean take_field(const Match *match, const Step *step, const char **at)
{
    if (step->kind == 'w' || step->kind == 'f' || step->kind == 'k')
        return take_word(match, step, at);
    guint count = step->kind == 'a' ? N_ARGUMENTS : 1;
    for (guint i = 0; i < count; i++) {
        guint64 value;
        if (i > 0 && !take_literal(at, ", "))
            return FALSE;
        if (!(step->follows_key && take_echoed(at, &value)) && !take_number(at, step->kind, &value))
            return FALSE;
        if (step->name)
            memcpy(match->record + step->offset + 8 * i, &value, sizeof value);
    }
    return TRUE;
}

static gboolean match_from(Match *match, const Step *step, const char *at);

static gboolean match_text(Match *match, const Step *step, const char *start)
{
    char next = step[1].literal[0];
    if (!next && !step[1].kind) {
        store_text(match, step, start, start + strlen(start));
        return TRUE;
    }
    for (const char *end = start; *end && match->tries < MAX_TRIES; end++) {
        const char *after = end;
        if ((*end != next && *end != '\t') || !take_literal(&after, step[1].literal))
            continue;
        match->tries++;
        if (match_from(match, step + 1, end)) {
            store_text(match, step, start, end);
            return TRUE;
        }
    }
    return FALSE;
}

static gboolean match_from(Match *match, const Step *step, const char *at)
{
    for (; take_literal(&at, step->literal); step++) {
        if (!step->kind)
            return !*at || wl_is_blank(*at);
        if (step->kind == 't')
            return match_text(match, step, at);
        if (!take_field(match, step, &at))
            break;
    }
    return FALSE;
}

gboolean wl_pattern_match(const WlPattern *pattern, const char *text, gsize skip, guint8 *record)
{
    Match match = {text, record, pattern->size, 0};
    return match_from(&match, (const Step *)pattern->steps->data, text + skip);
}
