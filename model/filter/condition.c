/* Conditions, by precedence climbing. What could never be true of any event is an error. */
#include <glib/gi18n-lib.h>

#include "filter/tree.h"

#define DEEPEST_NESTING 64
#define COMPARISON 3

typedef struct {
    const char *sign;
    WlNodeKind kind;
    int precedence;
} Operator;

/* Unlike in C, the bit operators bind tighter than comparisons: `state & 3 == 1` does as it reads.
 */
static const Operator operators[] = {
    {"||", WL_NODE_OR, 1},       {"&&", WL_NODE_AND, 2},        {"==", WL_NODE_EQUAL, 3},
    {"!=", WL_NODE_UNEQUAL, 3},  {"<", WL_NODE_LESS, 3},        {"<=", WL_NODE_AT_MOST, 3},
    {">", WL_NODE_GREATER, 3},   {">=", WL_NODE_AT_LEAST, 3},   {"=~", WL_NODE_MATCH, 3},
    {"!~", WL_NODE_MISMATCH, 3}, {"|", WL_NODE_BIT_OR, 4},      {"^", WL_NODE_BIT_XOR, 5},
    {"&", WL_NODE_BIT_AND, 6},   {"<<", WL_NODE_SHIFT_LEFT, 7}, {">>", WL_NODE_SHIFT_RIGHT, 7},
    {"+", WL_NODE_ADD, 8},       {"-", WL_NODE_SUBTRACT, 8},    {"*", WL_NODE_MULTIPLY, 9},
    {"/", WL_NODE_DIVIDE, 9},    {"%", WL_NODE_REMAINDER, 9},   {"=", WL_NODE_EQUAL, 3},
    {"~", WL_NODE_GLOB, 3},
};

const WlColumn *wl_filter_column(guint index)
{
    static const WlColumn columns[] = {
        {"TASK", WL_NODE_TASK, N_("The task’s name")},
        {"PID", WL_NODE_PID, N_("The task’s thread id")},
        {"CPU", WL_NODE_CPU, N_("The CPU’s number")},
        {"EVENT", WL_NODE_EVENT, N_("The event’s name")},
        {"SYSTEM", WL_NODE_SYSTEM, N_("The event’s system")},
        {"BUFFER", WL_NODE_BUFFER, N_("The instance’s name")},
        {"TEXT", WL_NODE_DETAILS, N_("The event’s text")},
        {"common_pid", WL_NODE_PID, N_("The task’s thread id")},
        {"common_flags", WL_NODE_FLAGS, N_("Interrupt flags")},
        {"common_preempt_count", WL_NODE_PREEMPT_COUNT, N_("Preemption depth")},
        {"COMM", WL_NODE_TASK, NULL},
        {"common_comm", WL_NODE_TASK, NULL},
        {"common_cpu", WL_NODE_CPU, NULL},
    };
    return index < G_N_ELEMENTS(columns) ? &columns[index] : NULL;
}

static WlToken take(WlParser *parser)
{
    WlToken token = parser->token;
    parser->token = wl_token_read(parser->text, (WlPlace){token.place.end, parser->end});
    return token;
}

static gboolean parse_number(const char *text, guint64 *bits)
{
    gboolean is_hex = g_ascii_strncasecmp(text, "0x", 2) == 0;
    return g_ascii_string_to_unsigned(text + (is_hex ? 2 : 0), is_hex ? 16 : 10, 0, G_MAXUINT64,
                                      bits, NULL) ||
           wl_parse_duration(text, (WlTime *)bits);
}

static WlNode *read_number(WlParser *parser, WlToken token)
{
    g_autofree char *text = wl_token_text(parser->text, token);
    guint64 bits;
    if (!parse_number(text, &bits))
        return wl_parser_fail(parser, token.place, _("“%s” is not a number"), text);
    WlNode *node = wl_parser_add(parser, WL_NODE_NUMBER, token.place);
    node->number = (WlNumber){(gint64)bits, bits > G_MAXINT64};
    return node;
}

static gboolean is_chosen(const WlParser *parser, guint slot)
{
    return !parser->chosen || parser->chosen[slot];
}

static gboolean is_field_of_peer(const WlParser *parser, const char *name)
{
    for (const WlTrace *const *trace = parser->peers; *trace; trace++)
        for (guint id = 0; *trace != parser->filter->trace && id < (*trace)->types->len; id++)
            if (wl_trace_type(*trace, id)->count > 0 &&
                wl_event_type_find_field(wl_trace_type(*trace, id), name))
                return TRUE;
    return FALSE;
}

static WlNode *read_name(WlParser *parser, WlToken token)
{
    g_autofree char *name = wl_token_text(parser->text, token);
    const WlColumn *column, *similar = NULL;
    for (guint i = 0; (column = wl_filter_column(i)); i++) {
        if (g_str_equal(name, column->name))
            return wl_parser_add(parser, column->kind, token.place);
        if (g_ascii_strcasecmp(name, column->name) == 0)
            similar = column;
    }
    const GPtrArray *types = parser->filter->types;
    WlNode *node = wl_parser_add(parser, WL_NODE_FIELD, token.place);
    node->text = g_strdup(name);
    node->fields = g_new0(const WlField *, types->len + 1);
    node->namings = g_new0(guint8, types->len + 1);
    gboolean has_types = FALSE, found = FALSE;
    for (guint slot = 0; slot < types->len; slot++) {
        if (!is_chosen(parser, slot))
            continue;
        node->fields[slot] = wl_event_type_find_field(types->pdata[slot], name);
        if (node->fields[slot])
            node->namings[slot] = wl_field_naming(types->pdata[slot], node->fields[slot]);
        has_types = TRUE;
        found |= node->fields[slot] != NULL;
    }
    if (found || !has_types || is_field_of_peer(parser, name))
        return node;
    if (similar)
        return wl_parser_fail(parser, token.place, _("There is no field “%s”. Did you mean %s?"),
                              name, similar->name);
    return wl_parser_fail(parser, token.place, _("There is no field “%s”. Put text in quotes."),
                          name);
}

static gboolean is_text(const WlNode *node)
{
    return node->kind > WL_NODE_FIELD;
}

static gboolean is_truth(const WlNode *node)
{
    return node->kind <= WL_NODE_AT_LEAST;
}

/* Whether `node` can be called `name` in any of the traces; for NULL, be called anything. */
static gboolean may_be_named(const WlParser *parser, const WlNode *node, const char *name)
{
    if (node->kind == WL_NODE_EVENT && name)
        return wl_parser_knows_event(parser, name);
    if (node->kind != WL_NODE_FIELD)
        return is_text(node);
    gboolean has_any = FALSE;
    for (const WlTrace *const *trace = parser->peers; *trace; trace++) {
        for (guint id = 0; id < (*trace)->types->len; id++) {
            const WlEventType *type = wl_trace_type(*trace, id);
            const WlField *field = type->count ? wl_event_type_find_field(type, node->text) : NULL;
            if (!field ||
                (*trace == parser->filter->trace && !is_chosen(parser, parser->filter->slots[id])))
                continue;
            WlNaming naming = wl_field_naming(type, field);
            if (name ? wl_naming_knows(naming, *trace, type, name) : naming != WL_NAMING_NONE)
                return TRUE;
            has_any = TRUE;
        }
    }
    return !has_any;
}

static void check_number(WlParser *parser, const WlNode *node)
{
    if (is_text(node) || is_truth(node))
        wl_parser_fail(parser, node->place, _("Expected a number or a numeric field"));
    for (guint slot = 0; node->fields && !parser->peers[1] && slot < parser->filter->types->len;
         slot++)
        if (node->namings[slot] == WL_NAMING_STATE && wl_field_is_text(node->fields[slot]))
            wl_parser_fail(parser, node->place,
                           _("This trace has states only as letters, such as R+, S or D"));
}

static void check_truth(WlParser *parser, const WlNode *node)
{
    if (is_text(node))
        wl_parser_fail(parser, node->place, _("Compare this with something, using == or =~"));
}

static void check_text_comparison(WlParser *parser, WlNode *node)
{
    gboolean is_exact = node->kind == WL_NODE_TEXT_EQUAL || node->kind == WL_NODE_TEXT_UNEQUAL;
    if (node->left->kind == WL_NODE_STRING && is_exact) {
        WlNode *string = node->left;
        node->left = node->right;
        node->right = string;
    }
    if (node->right->kind != WL_NODE_STRING) {
        wl_parser_fail(parser, node->right->place, _("Expected text in quotes"));
    } else if (!may_be_named(parser, node->left, NULL)) {
        wl_parser_fail(parser, node->left->place,
                       _("This is a number, and cannot be compared with text"));
    } else if (is_exact && !may_be_named(parser, node->left, node->right->text)) {
        wl_parser_fail(parser, node->right->place, _("No value of %.*s is called “%s”"),
                       (int)(node->left->place.end - node->left->place.start),
                       parser->text + node->left->place.start, node->right->text);
    } else if (node->kind == WL_NODE_MATCH || node->kind == WL_NODE_MISMATCH) {
        node->regex = g_regex_new(node->right->text, G_REGEX_CASELESS | G_REGEX_RAW, 0, NULL);
        if (!node->regex)
            wl_parser_fail(parser, node->right->place, _("This is not a regular expression"));
    }
}

static WlNode *combine(WlParser *parser, WlNodeKind kind, WlNode *left, WlNode *right)
{
    if ((kind == WL_NODE_EQUAL || kind == WL_NODE_UNEQUAL) && (is_text(left) || is_text(right)))
        kind = kind == WL_NODE_EQUAL ? WL_NODE_TEXT_EQUAL : WL_NODE_TEXT_UNEQUAL;
    WlNode *node = wl_parser_add(parser, kind, (WlPlace){left->place.start, right->place.end});
    node->left = left;
    node->right = right;
    if (kind == WL_NODE_OR || kind == WL_NODE_AND) {
        check_truth(parser, left);
        check_truth(parser, right);
    } else if (kind <= WL_NODE_MISMATCH) {
        check_text_comparison(parser, node);
    } else {
        check_number(parser, left);
        check_number(parser, right);
    }
    return parser->error ? NULL : node;
}

static WlNode *read_expression(WlParser *parser, int least_precedence);
static WlNode *read_operand(WlParser *parser);

static WlNode *read_nested(WlParser *parser, WlToken sign)
{
    if (wl_token_is(parser->text, sign, "(")) {
        WlNode *inner = read_expression(parser, 0);
        if (inner && parser->token.kind == WL_TOKEN_END)
            return wl_parser_fail(parser, sign.place, _("This bracket is not closed"));
        if (inner && !wl_token_is(parser->text, parser->token, ")"))
            return wl_parser_fail(parser, parser->token.place, _("Expected an operator or “)”"));
        take(parser);
        return inner;
    }
    if (wl_token_is(parser->text, sign, "-")) {
        WlNode *zero = wl_parser_add(parser, WL_NODE_NUMBER, sign.place);
        WlNode *operand = read_operand(parser);
        return operand ? combine(parser, WL_NODE_SUBTRACT, zero, operand) : NULL;
    }
    if (!wl_token_is(parser->text, sign, "!"))
        return wl_parser_fail(parser, sign.place,
                              _("Expected a field, a number or text in quotes"));
    WlNode *operand = read_expression(parser, COMPARISON);
    if (!operand)
        return NULL;
    check_truth(parser, operand);
    WlNode *node =
        wl_parser_add(parser, WL_NODE_NOT, (WlPlace){sign.place.start, operand->place.end});
    node->left = operand;
    return node;
}

static WlNode *read_operand(WlParser *parser)
{
    WlToken token = take(parser);
    if (token.kind == WL_TOKEN_NUMBER)
        return read_number(parser, token);
    if (token.kind == WL_TOKEN_NAME)
        return read_name(parser, token);
    if (token.kind == WL_TOKEN_OPEN_STRING)
        return wl_parser_fail(parser, token.place, _("This quote is not closed"));
    if (token.kind == WL_TOKEN_STRING) {
        WlNode *node = wl_parser_add(parser, WL_NODE_STRING, token.place);
        node->text = wl_token_text(parser->text, token);
        return node;
    }
    if (parser->depth == DEEPEST_NESTING)
        return wl_parser_fail(parser, token.place, _("This is nested too deeply"));
    parser->depth++;
    WlNode *node = read_nested(parser, token);
    parser->depth--;
    return node;
}

static gboolean is_operand_name(const WlParser *parser, const char *name)
{
    const WlColumn *column;
    for (guint i = 0; (column = wl_filter_column(i)); i++)
        if (g_str_equal(name, column->name))
            return TRUE;
    for (guint slot = 0; slot < parser->filter->types->len; slot++)
        if (is_chosen(parser, slot) &&
            wl_event_type_find_field(parser->filter->types->pdata[slot], name))
            return TRUE;
    return FALSE;
}

/* Whether what follows `left` and an operator is text without quotes, as in `prev_state == R+`. */
static gboolean is_bare_text(const WlParser *parser, const WlNode *left, WlNodeKind kind)
{
    WlToken token = parser->token;
    if (token.kind == WL_TOKEN_END || token.kind == WL_TOKEN_STRING ||
        token.kind == WL_TOKEN_OPEN_STRING || left->kind < WL_NODE_FIELD ||
        left->kind == WL_NODE_STRING)
        return FALSE;
    if (kind != WL_NODE_EQUAL && kind != WL_NODE_UNEQUAL)
        return kind == WL_NODE_GLOB;
    g_autofree char *text = wl_token_text(parser->text, token);
    if (token.kind == WL_TOKEN_SIGN)
        return !strchr("(-!=&|)", *text);
    return is_text(left) || (token.kind == WL_TOKEN_NAME ? !is_operand_name(parser, text)
                                                         : !parse_number(text, &(guint64){0}));
}

static WlNode *read_bare_text(WlParser *parser)
{
    const char *text = parser->text;
    WlPlace place = parser->token.place;
    while (place.end < parser->end && !g_ascii_isspace(text[place.end]) && text[place.end] != ')' &&
           !g_str_has_prefix(text + place.end, "&&") && !g_str_has_prefix(text + place.end, "||"))
        place.end++;
    parser->token.place = place;
    WlNode *node = wl_parser_add(parser, WL_NODE_STRING, place);
    node->text = wl_token_text(text, take(parser));
    return node;
}

static const Operator *next_operator(const WlParser *parser)
{
    for (gsize i = 0; i < G_N_ELEMENTS(operators); i++)
        if (wl_token_is(parser->text, parser->token, operators[i].sign))
            return &operators[i];
    return NULL;
}

static WlNode *read_expression(WlParser *parser, int least_precedence)
{
    WlNode *left = read_operand(parser);
    for (const Operator *next;
         left && (next = next_operator(parser)) && next->precedence >= least_precedence;) {
        take(parser);
        WlNode *right = is_bare_text(parser, left, next->kind)
                            ? read_bare_text(parser)
                            : read_expression(parser, next->precedence + 1);
        left = right ? combine(parser, next->kind, left, right) : NULL;
    }
    return left;
}

WlNode *wl_parser_read_condition(WlParser *parser, WlPlace place)
{
    parser->end = place.end;
    parser->token = wl_token_read(parser->text, place);
    WlNode *node = read_expression(parser, 0);
    if (node && parser->token.kind != WL_TOKEN_END)
        return wl_parser_fail(parser, parser->token.place,
                              _("Expected an operator, such as == or &&"));
    if (node)
        check_truth(parser, node);
    return node;
}

WlNode *wl_parser_read_pair(WlParser *parser, WlPlace place)
{
    WlToken name = wl_token_read(parser->text, place);
    WlNode *field = read_name(parser, name);
    if (!field || field->kind != WL_NODE_FIELD || parser->error)
        return wl_parser_read_condition(parser, place);
    WlNode *printed = wl_parser_add(parser, WL_NODE_PRINTED, place);
    printed->left = field;
    printed->text = g_strndup(parser->text + name.place.end + 1, place.end - name.place.end - 1);
    WlNode *equal = wl_parser_read_condition(parser, place);
    /* Formats also print numbers in ways of their own: "dev=8,0", "hrtimer=ffff8d83bea267d8". */
    if (!equal && parser->filter->nodes->len < WL_MOST_NODES &&
        g_regex_match_simple("^(\\d|[\\da-f]{8})", printed->text, 0, 0)) {
        g_clear_error(&parser->error);
        return printed;
    }
    return equal ? combine(parser, WL_NODE_OR, equal, printed) : NULL;
}
