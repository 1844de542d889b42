/* Three-valued, so that the same code tells which events need not be read from the file at all. */
#include <fnmatch.h>

#include "filter/tree.h"

/* Values come with a verdict too: NO where the event has none, which makes a comparison false. */

static WlVerdict calculate(WlNodeKind kind, WlNumber left, WlNumber right, WlNumber *result)
{
    guint64 a = left.bits, b = right.bits, bits;
    gboolean is_unsigned = left.is_huge || right.is_huge;
    switch (kind) {
    case WL_NODE_BIT_OR:
        bits = a | b;
        break;
    case WL_NODE_BIT_XOR:
        bits = a ^ b;
        break;
    case WL_NODE_BIT_AND:
        bits = a & b;
        break;
    case WL_NODE_SHIFT_LEFT:
        bits = b < 64 ? a << b : 0;
        is_unsigned |= left.bits >= 0;
        break;
    case WL_NODE_SHIFT_RIGHT:
        bits = !left.is_huge ? (guint64)(left.bits >> MIN(b, 63)) : b < 64 ? a >> b : 0;
        break;
    case WL_NODE_ADD:
        bits = a + b;
        break;
    case WL_NODE_SUBTRACT:
        bits = a - b;
        is_unsigned = left.is_huge && !right.is_huge;
        break;
    case WL_NODE_MULTIPLY:
        bits = a * b;
        break;
    default:
        if (b == 0)
            return WL_VERDICT_NO;
        if (is_unsigned)
            bits = kind == WL_NODE_DIVIDE ? a / b : a % b;
        else if (right.bits == -1)
            bits = kind == WL_NODE_DIVIDE ? -a : 0;
        else
            bits = kind == WL_NODE_DIVIDE ? left.bits / right.bits : left.bits % right.bits;
    }
    *result = (WlNumber){(gint64)bits, is_unsigned && bits > G_MAXINT64};
    return WL_VERDICT_YES;
}

static WlVerdict both(WlVerdict a, WlVerdict b)
{
    return a == WL_VERDICT_NO || b == WL_VERDICT_NO ? WL_VERDICT_NO : MAX(a, b);
}

static WlVerdict find_number(const WlNode *node, const WlCandidate *candidate, WlNumber *number)
{
    const WlEvent *event = &candidate->event;
    *number = node->number;
    switch (node->kind) {
    case WL_NODE_NUMBER:
        return WL_VERDICT_YES;
    case WL_NODE_CPU:
        number->bits = event->cpu;
        return WL_VERDICT_YES;
    case WL_NODE_PID:
        number->bits = event->pid;
        return WL_VERDICT_YES;
    case WL_NODE_FLAGS:
    case WL_NODE_PREEMPT_COUNT:
        number->bits = node->kind == WL_NODE_FLAGS ? event->flags : event->preempt_count;
        return !candidate->pass ? WL_VERDICT_DEPENDS : !(event->flags & WL_FLAG_ABSENT);
    case WL_NODE_FIELD: {
        const WlField *field = node->fields[candidate->slot];
        if (!field || !candidate->pass)
            return field ? WL_VERDICT_DEPENDS : WL_VERDICT_NO;
        if (!wl_event_number(event, field, &number->bits))
            return WL_VERDICT_NO;
        number->is_huge =
            number->bits < 0 && field->kind != WL_FIELD_SIGNED &&
            (wl_field_is_number(field) || *wl_event_bytes(event, field, &(gsize){0}) != '-');
        return WL_VERDICT_YES;
    }
    default: {
        WlNumber left, right;
        WlVerdict known = both(find_number(node->left, candidate, &left),
                               find_number(node->right, candidate, &right));
        return known == WL_VERDICT_YES ? calculate(node->kind, left, right, number) : known;
    }
    }
}

static const guint8 *text_field(const WlNode *node, const WlCandidate *candidate, gsize *size)
{
    const WlField *field = node->fields ? node->fields[candidate->slot] : NULL;
    return field && wl_field_is_text(field) ? wl_event_bytes(&candidate->event, field, size) : NULL;
}

/* As in `prev_comm == next_comm`. */
static gboolean order_text_fields(const WlNode *node, const WlCandidate *candidate, int *order)
{
    gsize a, b;
    const guint8 *left = text_field(node->left, candidate, &a);
    const guint8 *right = left ? text_field(node->right, candidate, &b) : NULL;
    if (right && (*order = memcmp(left, right, MIN(a, b))) == 0)
        *order = (a > b) - (a < b);
    return right != NULL;
}

static WlVerdict compare_numbers(const WlNode *node, const WlCandidate *candidate)
{
    WlNumber left, right;
    WlVerdict known = both(find_number(node->left, candidate, &left),
                           find_number(node->right, candidate, &right));
    int order = 0;
    if (known == WL_VERDICT_YES)
        order = left.is_huge != right.is_huge ? left.is_huge - right.is_huge
                                              : (left.bits > right.bits) - (left.bits < right.bits);
    else if (known == WL_VERDICT_DEPENDS || !order_text_fields(node, candidate, &order))
        return known;
    switch (node->kind) {
    case WL_NODE_EQUAL:
        return order == 0;
    case WL_NODE_UNEQUAL:
        return order != 0;
    case WL_NODE_LESS:
        return order < 0;
    case WL_NODE_AT_MOST:
        return order <= 0;
    case WL_NODE_GREATER:
        return order > 0;
    default:
        return order >= 0;
    }
}

static const char *column_text(const WlNode *node, WlCandidate *candidate)
{
    switch (node->kind) {
    case WL_NODE_TASK:
        return candidate->task;
    case WL_NODE_EVENT:
        return candidate->event.type->name;
    case WL_NODE_SYSTEM:
        return candidate->event.type->system;
    case WL_NODE_BUFFER:
        return candidate->buffer;
    case WL_NODE_DETAILS:
        return wl_candidate_text(candidate);
    default:
        return node->text;
    }
}

static WlVerdict compare_text(const WlNode *node, WlCandidate *candidate)
{
    const WlNode *left = node->left, *right = node->right;
    const WlField *field = left->fields ? left->fields[candidate->slot] : NULL;
    if (left->kind == WL_NODE_FIELD && !field)
        return WL_VERDICT_NO;
    if (!candidate->pass && (field || left->kind == WL_NODE_DETAILS))
        return WL_VERDICT_DEPENDS;
    const char *text = field ? wl_field_value_name(left->namings[candidate->slot], field, candidate)
                             : column_text(left, candidate);
    if (!text)
        return WL_VERDICT_NO;
    gboolean is_task = field ? g_str_has_suffix(field->name, "comm") : left->kind == WL_NODE_TASK;
    /* The kernel keeps 15 bytes of a task's name, and users type the whole. */
    gboolean matches = node->regex                     ? g_regex_match(node->regex, text, 0, NULL)
                       : node->kind == WL_NODE_GLOB    ? fnmatch(right->text, text, 0) == 0
                       : is_task && strlen(text) == 15 ? g_str_has_prefix(right->text, text)
                                                       : g_str_equal(right->text, text);
    return matches == (node->kind <= WL_NODE_MATCH);
}

static WlVerdict compare_printed(const WlNode *node, WlCandidate *candidate)
{
    const WlField *field = node->left->fields[candidate->slot];
    if (!field || !candidate->pass)
        return field ? WL_VERDICT_DEPENDS : WL_VERDICT_NO;
    const char *value = wl_find_printed(wl_candidate_text(candidate), field->name);
    return value && g_str_has_prefix(value, node->text) &&
           strchr(WL_VALUE_ENDS, value[strlen(node->text)]);
}

/* Most texts lack even the first two letters, which is much quicker to find out. */
static gboolean holds_word(const char *text, const char *word)
{
    if (!word[0] || !word[1])
        return strcasestr(text, word) != NULL;
    const char starts[] = {g_ascii_tolower(word[0]), g_ascii_toupper(word[0]), '\0'};
    /* Capital and small letters differ in this bit alone. */
    for (const char bit = 'a' - 'A'; (text = strpbrk(text, starts)); text++)
        if ((text[1] | bit) == (word[1] | bit))
            return strcasestr(text, word) != NULL;
    return FALSE;
}

/* A raw system call's text has only its number. */
static gboolean names_syscall(const char *word, WlCandidate *candidate)
{
    const WlEventType *type = candidate->event.type;
    const WlField *id = wl_pass_field(candidate->pass, "id");
    const char *name = id && g_str_has_prefix(type->name, "sys_e")
                           ? wl_field_value_name(WL_NAMING_SYSCALL, id, candidate)
                           : NULL;
    return name && strcasestr(name, word);
}

static WlVerdict find_word(const WlNode *node, WlCandidate *candidate)
{
    const char *word = node->text;
    const WlEvent *event = &candidate->event;
    if (holds_word(candidate->task, word) || holds_word(event->type->name, word))
        return WL_VERDICT_YES;
    if (!candidate->pass)
        return WL_VERDICT_DEPENDS;
    if (holds_word(wl_candidate_text(candidate), word) ||
        strstr(wl_event_flags_text(event).text, word) ||
        (node->may_name_syscall && names_syscall(word, candidate)))
        return WL_VERDICT_YES;
    if (word[strspn(word, "0123456789.,")] != '\0')
        return WL_VERDICT_NO;
    char numbers[128];
    g_snprintf(numbers, sizeof numbers, "%d %d", event->cpu, event->pid);
    if (strstr(numbers, word))
        return WL_VERDICT_YES;
    if (!candidate->trace->timeless)
        return strstr(wl_format_seconds(event->time, 9).text, word) != NULL;
    g_snprintf(numbers, sizeof numbers, "%" G_GINT64_FORMAT, event->time);
    return strstr(numbers, word) != NULL;
}

WlVerdict wl_node_judge(const WlNode *node, WlCandidate *candidate)
{
    WlVerdict first, second;
    WlNumber number;
    switch (node->kind) {
    case WL_NODE_TYPES:
        return node->chosen[candidate->slot];
    case WL_NODE_WORD:
        return find_word(node, candidate);
    case WL_NODE_PRINTED:
        return compare_printed(node, candidate);
    case WL_NODE_AND:
        first = wl_node_judge(node->left, candidate);
        return first == WL_VERDICT_NO ? first : both(first, wl_node_judge(node->right, candidate));
    case WL_NODE_OR:
        first = wl_node_judge(node->left, candidate);
        second = first == WL_VERDICT_YES ? first : wl_node_judge(node->right, candidate);
        return second == WL_VERDICT_YES ? second : MAX(first, second);
    case WL_NODE_NOT:
        first = wl_node_judge(node->left, candidate);
        return first == WL_VERDICT_DEPENDS ? first : first == WL_VERDICT_NO;
    default:
        if (node->kind <= WL_NODE_MISMATCH)
            return compare_text(node, candidate);
        if (node->kind <= WL_NODE_AT_LEAST)
            return compare_numbers(node, candidate);
        first = find_number(node, candidate, &number);
        return first == WL_VERDICT_YES ? number.bits != 0 : first;
    }
}
