/* A filter's clauses, each of which is a list of events, a condition, both, or plain words. */
#include <fnmatch.h>
#include <glib/gi18n-lib.h>

#include "base/error.h"
#include "filter/tree.h"

#define LONGEST_FILTER 32768

static void free_node(gpointer data)
{
    WlNode *node = data;
    g_clear_pointer(&node->regex, g_regex_unref);
    g_free(node->text);
    g_free(node->fields);
    g_free(node->namings);
    g_free(node->chosen);
    g_free(node);
}

WlNode *wl_parser_fail(WlParser *parser, WlPlace place, const char *format, ...)
{
    if (parser->error)
        return NULL;
    va_list arguments;
    va_start(arguments, format);
    parser->error = g_error_new_valist(WL_ERROR, WL_ERROR_INVALID, format, arguments);
    va_end(arguments);
    parser->fault = place;
    return NULL;
}

WlNode *wl_parser_add(WlParser *parser, WlNodeKind kind, WlPlace place)
{
    WlNode *node = g_new0(WlNode, 1);
    node->kind = kind;
    node->place = place;
    g_ptr_array_add(parser->filter->nodes, node);
    parser->filter->uses_task |=
        kind == WL_NODE_PID || kind == WL_NODE_TASK || kind == WL_NODE_WORD;
    if (parser->filter->nodes->len > WL_MOST_NODES)
        wl_parser_fail(parser, place, _("The filter is too long"));
    return node;
}

/* Either side may be NULL. */
static WlNode *join(WlParser *parser, WlNodeKind kind, WlNode *left, WlNode *right)
{
    if (!left || !right)
        return left ? left : right;
    WlNode *node = wl_parser_add(parser, kind, right->place);
    node->left = left;
    node->right = right;
    return node;
}

static WlPlace trim(const char *text, WlPlace place)
{
    while (place.start < place.end && g_ascii_isspace(text[place.start]))
        place.start++;
    while (place.end > place.start && g_ascii_isspace(text[place.end - 1]))
        place.end--;
    return place;
}

/* A glob as `record -e` takes it, or a regular expression as trace-cmd does. */
typedef struct {
    const char *glob;
    GRegex *regex; /* NULL if it is none. */
} Pattern;

static Pattern compile(const char *text)
{
    g_autofree char *anchored = g_strdup_printf("^(?:%s)$", text);
    return (Pattern){text, g_regex_new(anchored, G_REGEX_CASELESS, 0, NULL)};
}

static void clear_pattern(Pattern *pattern)
{
    g_clear_pointer(&pattern->regex, g_regex_unref);
}

G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Pattern, clear_pattern)

static gboolean matches(const Pattern *pattern, const char *name)
{
    return fnmatch(pattern->glob, name, FNM_CASEFOLD) == 0 ||
           (pattern->regex && g_regex_match(pattern->regex, name, 0, NULL));
}

/*
 * "EVENT", "SYSTEM", "SYSTEM/EVENT" or "SYSTEM:EVENT". Returns whether a file describes any such
 * event. `chosen` may be NULL.
 */
static gboolean choose_types(const WlParser *parser, const char *item, guint8 *chosen)
{
    const WlFilter *filter = parser->filter;
    g_auto(GStrv) parts = g_strsplit_set(item, "/:", 2);
    if (!parts[0] || strchr(item, ' '))
        return FALSE;
    g_auto(Pattern) system = compile(parts[0]);
    g_auto(Pattern) name = compile(parts[1] ? parts[1] : parts[0]);
    gboolean found = FALSE;
    for (const WlTrace *const *trace = parser->peers; *trace; trace++) {
        for (guint id = 0; id < (*trace)->types->len; id++) {
            const WlEventType *type = wl_trace_type(*trace, id);
            if (matches(&system, type->system) + matches(&name, type->name) < (parts[1] ? 2 : 1))
                continue;
            found = TRUE;
            if (chosen && type->count > 0 && *trace == filter->trace)
                chosen[filter->slots[id]] = TRUE;
        }
    }
    return found;
}

gboolean wl_parser_knows_event(const WlParser *parser, const char *name)
{
    for (const WlTrace *const *trace = parser->peers; *trace; trace++)
        for (guint id = 0; id < (*trace)->types->len; id++)
            if (g_str_equal(wl_trace_type(*trace, id)->name, name))
                return TRUE;
    return FALSE;
}

static char *text_at(const WlParser *parser, WlPlace place)
{
    return g_strndup(parser->text + place.start, place.end - place.start);
}

static gboolean has_form(const WlParser *parser, WlPlace place, const char *regex)
{
    g_autofree char *text = text_at(parser, place);
    return g_regex_match_simple(regex, text, 0, 0);
}

/* The colon that ends a clause's list of events, which is not the one in "irq:*"; or the end. */
static gsize find_list_end(const WlParser *parser, WlPlace clause)
{
    for (gsize start = clause.start, colon;; start = colon + 1) {
        colon = wl_token_find(parser->text, (WlPlace){start, clause.end}, ":");
        gsize item = colon;
        while (item > clause.start && !strchr(", ", parser->text[item - 1]))
            item--;
        g_autofree char *before = text_at(parser, (WlPlace){item, colon});
        if (strpbrk(before, "/:") || wl_parser_knows_event(parser, before) ||
            !has_form(parser, (WlPlace){colon, clause.end}, "^:[\\w*?.\\[\\]]+ *([,:]|$)"))
            return colon;
    }
}

/* NULL if an item names no event; `unknown` is then the first such. */
static WlNode *read_types(WlParser *parser, WlPlace list, WlPlace *unknown, gboolean *knows_some)
{
    g_autofree guint8 *chosen = g_malloc0(parser->filter->types->len + 1);
    gboolean knows_all = TRUE;
    for (gsize start = list.start, end; start <= list.end && (knows_all || !*knows_some);
         start = end + 1) {
        end = wl_token_find(parser->text, (WlPlace){start, list.end}, ",");
        WlPlace place = trim(parser->text, (WlPlace){start, end});
        g_autofree char *item = text_at(parser, place);
        if (choose_types(parser, item, chosen)) {
            *knows_some = TRUE;
        } else if (knows_all) {
            knows_all = FALSE;
            *unknown = place;
        }
    }
    if (!knows_all)
        return NULL;
    WlNode *node = wl_parser_add(parser, WL_NODE_TYPES, list);
    node->chosen = g_steal_pointer(&chosen);
    return node;
}

/* Up to the next space, or to the end of a string that starts it or follows its "=". */
static WlPlace find_word(const char *text, WlPlace rest)
{
    for (gsize at = rest.start; at < rest.end; at++) {
        if (g_ascii_isspace(text[at]))
            return (WlPlace){rest.start, at};
        if (at > rest.start && text[at - 1] != '=')
            continue;
        WlToken token = wl_token_read(text, (WlPlace){at, rest.end});
        if (token.kind == WL_TOKEN_STRING)
            return (WlPlace){rest.start, token.place.end};
    }
    return rest;
}

static WlNode *read_word(WlParser *parser, WlPlace place)
{
    WlToken token = {wl_token_read(parser->text, place).kind, place};
    if (has_form(parser, place, "^[A-Za-z_]\\w*=."))
        return wl_parser_read_pair(parser, place);
    if (token.kind != WL_TOKEN_STRING && has_form(parser, place, "\\*"))
        return wl_parser_fail(
            parser, place,
            _("No event matches this. Words need no “*”; for tasks, write TASK ~ PATTERN."));
    WlNode *word = wl_parser_add(parser, WL_NODE_WORD, place);
    word->text = wl_token_text(parser->text, token);
    word->may_name_syscall = wl_is_part_of_syscall_name(parser->filter->trace, word->text);
    return word;
}

static WlNode *read_words(WlParser *parser, WlPlace place)
{
    WlNode *all = NULL;
    for (place = trim(parser->text, place); place.start < place.end && !parser->error;
         place = trim(parser->text, place)) {
        WlPlace word = find_word(parser->text, place);
        all = join(parser, WL_NODE_AND, all, read_word(parser, word));
        place.start = word.end;
    }
    return all;
}

/* Text copied from an event, such as "pid=5 prio=9" or "<idle>", is no condition. */
static gboolean has_operator(const char *text, WlPlace place)
{
    static const char *const signs[] = {"==", "!=", "<=", ">=", "=~", "!~",
                                        "&&", "||", "<",  ">",  "&",  "~"};
    if (text[place.start] == '<')
        return FALSE;
    for (WlToken token; (token = wl_token_read(text, place)).kind != WL_TOKEN_END;) {
        for (gsize i = 0; i < G_N_ELEMENTS(signs); i++)
            if (wl_token_is(text, token, signs[i]))
                return TRUE;
        if (wl_token_is(text, token, "=") &&
            (token.place.start > place.start || g_ascii_isspace(text[token.place.end])))
            return TRUE;
        place.start = token.place.end;
    }
    return FALSE;
}

static WlNode *read_tests(WlParser *parser, WlPlace place)
{
    return parser->text[place.start] == '!' || has_operator(parser->text, place)
               ? wl_parser_read_condition(parser, place)
               : read_words(parser, place);
}

/* "sched/sched_swich" and "shed:sched_switch", but not tasks such as "irq/25-virtio0". */
static gboolean is_half_known(const WlParser *parser, WlPlace item)
{
    if (!has_form(parser, item, "^\\w+[/:][A-Za-z_*][\\w.*]*$"))
        return FALSE;
    g_autofree char *text = text_at(parser, item);
    g_auto(GStrv) parts = g_strsplit_set(text, "/:", 2);
    return choose_types(parser, parts[0], NULL) || choose_types(parser, parts[1], NULL);
}

static WlNode *read_clause(WlParser *parser, WlPlace place)
{
    const char *text = parser->text;
    WlPlace head = {place.start, find_list_end(parser, place)}, unknown = head;
    WlPlace tail = trim(text, (WlPlace){MIN(head.end + 1, place.end), place.end});
    parser->chosen = NULL;
    if (text[place.start] == '!' || has_operator(text, head))
        return read_tests(parser, place);
    gboolean knows_some = FALSE;
    WlNode *types = read_types(parser, head, &unknown, &knows_some);
    parser->chosen = types ? types->chosen : NULL;
    if (types)
        return join(parser, WL_NODE_AND, types,
                    tail.start < tail.end ? read_tests(parser, tail) : NULL);
    if (knows_some || is_half_known(parser, unknown) || has_form(parser, place, "^[\\w,]+: "))
        return wl_parser_fail(parser, unknown,
                              _("This trace has no event or system “%.*s”. Put text in quotes."),
                              (int)(unknown.end - unknown.start), text + unknown.start);
    return read_tests(parser, place);
}

static WlFilter *new_filter(const WlTrace *trace)
{
    WlFilter *filter = g_new0(WlFilter, 1);
    filter->trace = wl_trace_ref(trace);
    filter->nodes = g_ptr_array_new_with_free_func(free_node);
    filter->types = g_ptr_array_new();
    filter->slots = g_new0(guint16, trace->types->len);
    for (guint id = 0; id < trace->types->len; id++) {
        if (wl_trace_type(trace, id)->count == 0)
            continue;
        filter->slots[id] = filter->types->len;
        g_ptr_array_add(filter->types, trace->types->pdata[id]);
    }
    return filter;
}

WlFilter *wl_filter_parse(const WlTrace *trace, const char *text, WlPlace *fault, GError **error)
{
    return wl_filter_parse_among(trace, (const WlTrace *[]){trace, NULL}, text, fault, error);
}

WlFilter *wl_filter_parse_among(const WlTrace *trace, const WlTrace *const *peers, const char *text,
                                WlPlace *fault, GError **error)
{
    g_autoptr(WlFilter) filter = new_filter(trace);
    WlParser parser = {.filter = filter, .peers = peers, .text = text};
    gsize length = strlen(text);
    if (length > LONGEST_FILTER)
        wl_parser_fail(&parser, (WlPlace){0, 0}, _("The filter is too long"));
    else if (!g_utf8_validate(text, -1, NULL))
        wl_parser_fail(&parser, (WlPlace){0, 0}, _("The filter is not valid UTF-8"));
    for (gsize start = 0, end; start < length && !parser.error; start = end + 1) {
        end = wl_token_find(text, (WlPlace){start, length}, ";");
        WlPlace clause = trim(text, (WlPlace){start, end});
        if (clause.start < clause.end)
            filter->root = join(&parser, WL_NODE_OR, filter->root, read_clause(&parser, clause));
    }
    if (!parser.error)
        return g_steal_pointer(&filter);
    if (fault)
        *fault = parser.fault;
    g_propagate_error(error, parser.error);
    return NULL;
}

void wl_filter_free(WlFilter *filter)
{
    g_ptr_array_unref(filter->nodes);
    g_ptr_array_unref(filter->types);
    g_free(filter->slots);
    wl_trace_unref(filter->trace);
    g_free(filter);
}
