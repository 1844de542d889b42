#include <glib/gi18n-lib.h>

#include "filter/tree.h"

#define MOST_COMPLETIONS 200

typedef struct {
    const char *word;
    GArray *found;
    GHashTable *seen;
    guint n_leading; /* Those that begin with the word come before those that only hold it. */
} Offers;

static void offer(Offers *offers, const char *text, const char *detail)
{
    const char *at = strcasestr(text, offers->word);
    if (!at || !*text || offers->found->len == MOST_COMPLETIONS ||
        !g_hash_table_add(offers->seen, (char *)text))
        return;
    guint place = at == text ? offers->n_leading++ : offers->found->len;
    g_array_insert_vals(offers->found, place, &(WlCompletion){text, detail}, 1);
}

static void offer_events(Offers *offers, const WlTrace *trace)
{
    for (guint id = 0; id < trace->types->len; id++)
        if (wl_trace_type(trace, id)->count > 0)
            offer(offers, wl_trace_type(trace, id)->name, wl_trace_type(trace, id)->system);
}

/* Of the events that `head` lists; of all if it is no such list. */
static void offer_fields(Offers *offers, const WlTrace *trace, const char *head)
{
    g_autoptr(WlFilter) filter = wl_filter_parse(trace, head, NULL, NULL);
    const guint8 *chosen = filter && filter->root ? filter->root->chosen : NULL;
    for (guint id = 0; id < trace->types->len; id++) {
        const WlEventType *type = wl_trace_type(trace, id);
        if (type->count == 0 || (chosen && !chosen[filter->slots[id]]))
            continue;
        for (guint i = 0; i < type->fields->len; i++)
            offer(offers, g_array_index(type->fields, WlField, i).name, type->name);
    }
    const WlColumn *column;
    for (guint i = 0; (column = wl_filter_column(i)); i++)
        if (column->detail)
            offer(offers, column->name, _(column->detail));
}

/* Inside quotes, after `subject` and an operator. */
static void offer_values(Offers *offers, const WlTrace *trace, const char *subject)
{
    if (g_str_equal(subject, "EVENT"))
        offer_events(offers, trace);
    if (g_str_equal(subject, "TASK") || g_str_equal(subject, "COMM") ||
        g_str_has_suffix(subject, "comm"))
        for (guint32 id = 0; id < trace->tasks->len; id++)
            offer(offers, wl_trace_task(trace, id)->name, _("Task"));
}

GArray *wl_filter_complete(const WlTrace *trace, const char *text, gsize cursor, WlPlace *word)
{
    WlPlace head = {0, 0};
    WlToken last = {0}, subject = {0};
    gboolean only_events = TRUE;
    for (WlToken token; (token = wl_token_read(text, (WlPlace){last.place.end, cursor})).kind;
         last = token) {
        if (wl_token_is(text, token, ";")) {
            head = (WlPlace){token.place.end, token.place.end};
            only_events = TRUE;
        } else if (wl_token_is(text, token, ":")) {
            head.end = token.place.start;
            only_events = FALSE;
        } else if (token.kind == WL_TOKEN_NAME) {
            subject = token;
        } else if (!strchr(",/.*", text[token.place.start])) {
            only_events = FALSE;
        }
    }
    gboolean in_quotes = last.kind == WL_TOKEN_OPEN_STRING;
    gboolean in_name = last.kind == WL_TOKEN_NAME && last.place.end == cursor;
    *word = (WlPlace){in_name || in_quotes ? last.place.start + in_quotes : cursor, cursor};

    g_autofree char *typed = g_strndup(text + word->start, cursor - word->start);
    g_autofree char *events = g_strndup(text + head.start, head.end - head.start);
    g_autoptr(GHashTable) seen = g_hash_table_new(g_str_hash, g_str_equal);
    Offers offers = {typed, g_array_new(FALSE, FALSE, sizeof(WlCompletion)), seen, 0};
    if (in_quotes) {
        g_autofree char *name = wl_token_text(text, subject);
        offer_values(&offers, trace, name);
    } else if (in_name || last.kind == WL_TOKEN_END ||
               (last.kind == WL_TOKEN_SIGN && strchr(":,;(&|", text[last.place.start]))) {
        if (only_events)
            offer_events(&offers, trace);
        offer_fields(&offers, trace, events);
    }
    return offers.found;
}
