/* Three-valued, so that the same code tells which events need not be read from the file at all. */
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
        return !candidate->decoder ? WL_VERDICT_DEPENDS : !(event->flags & WL_FLAG_ABSENT);
    case WL_NODE_FIELD: {
        const WlField *field = node->fields[candidate->slot];
        if (!field || !candidate->decoder)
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

static WlVerdict compare_numbers(const WlNode *node, const WlCandidate *candidate)
{
    WlNumber left, right;
    WlVerdict known = both(find_number(node->left, candidate, &left),
                           find_number(node->right, candidate, &right));
    if (known != WL_VERDICT_YES)
        return known;
    int order = left.is_huge != right.is_huge ? left.is_huge - right.is_huge
                                              : (left.bits > right.bits) - (left.bits < right.bits);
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

static const char *details_of(WlCandidate *candidate)
{
    if (!candidate->details)
        candidate->details = wl_decoder_text(candidate->decoder, &candidate->event);
    return candidate->details;
}

static const char *field_text(const WlField *field, const WlCandidate *candidate, gsize *length)
{
    const WlEvent *event = &candidate->event;
    gint64 address;
    if (!wl_field_is_number(field)) {
        const char *text = (const char *)wl_event_bytes(event, field, length);
        /* The kernel ends every marker with a newline. */
        if (text && *length > 0 && text[*length - 1] == '\n')
            --*length;
        return text;
    }
    const WlSymbol *symbol = wl_event_number(event, field, &address)
                                 ? wl_symbols_find(candidate->trace->symbols, address)
                                 : NULL;
    *length = symbol ? strlen(symbol->name) : 0;
    return symbol ? symbol->name : "";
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
        return details_of(candidate);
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
    if (!candidate->decoder && (field || left->kind == WL_NODE_DETAILS))
        return WL_VERDICT_DEPENDS;
    gsize length = 0;
    const char *text = field ? field_text(field, candidate, &length) : column_text(left, candidate);
    if (!text)
        return WL_VERDICT_NO;
    if (!field)
        length = strlen(text);
    gboolean matches = node->regex
                           ? g_regex_match_full(node->regex, text, (gssize)length, 0, 0, NULL, NULL)
                           : length == right->length && memcmp(text, right->text, length) == 0;
    return matches == (node->kind <= WL_NODE_MATCH);
}

static WlVerdict find_word(const char *word, WlCandidate *candidate)
{
    const WlEvent *event = &candidate->event;
    if (strcasestr(candidate->task, word) || strcasestr(event->type->name, word))
        return WL_VERDICT_YES;
    if (!candidate->decoder)
        return WL_VERDICT_DEPENDS;
    if (strcasestr(details_of(candidate), word) || strstr(wl_event_flags_text(event).text, word))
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
        return find_word(node->text, candidate);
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
