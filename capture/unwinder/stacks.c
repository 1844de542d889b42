#include "unwinder/stacks.h"

#include <string.h>

/* Each takes about 50 bytes, and a stack unlike any other some hundreds more. */
#define MOST_IN_FLIGHT (1 << 20)
#define MOST_STACKS (1 << 23)
#define MOST_DISTINCT (1 << 19)
#define LONGEST_NAME 300

typedef struct {
    GBytes *places;
    guint n_uses;
    char *text;
} Stack;

typedef struct {
    GList link;
    guint8 head[offsetof(WlStackMessage, frames)];
} Taken;

struct WlStacks {
    gboolean is_flight;
    GQueue taken; /* The links' data is a Stack. */
    GHashTable *distinct;
};

static void free_stack(gpointer data)
{
    Stack *stack = data;
    g_bytes_unref(stack->places);
    g_free(stack->text);
    g_free(stack);
}

WlStacks *wl_stacks_new(gboolean is_flight)
{
    WlStacks *self = g_new0(WlStacks, 1);
    self->is_flight = is_flight;
    self->distinct = g_hash_table_new_full(g_bytes_hash, g_bytes_equal, NULL, free_stack);
    return self;
}

static void drop_oldest(WlStacks *self)
{
    GList *link = g_queue_pop_head_link(&self->taken);
    Stack *stack = link->data;
    if (--stack->n_uses == 0)
        g_hash_table_remove(self->distinct, stack->places);
    g_free(link);
}

gboolean wl_stacks_add(WlStacks *self, const WlStackMessage *head, const WlPlace *places,
                       guint count)
{
    while (self->taken.length >= (self->is_flight ? MOST_IN_FLIGHT : MOST_STACKS) ||
           g_hash_table_size(self->distinct) >= MOST_DISTINCT) {
        if (!self->is_flight)
            return FALSE;
        drop_oldest(self);
    }
    g_autoptr(GBytes) key = g_bytes_new(places, count * sizeof *places);
    Stack *stack = g_hash_table_lookup(self->distinct, key);
    if (!stack) {
        stack = g_new0(Stack, 1);
        stack->places = g_bytes_ref(key);
        g_hash_table_insert(self->distinct, key, stack);
    }
    stack->n_uses++;
    Taken *taken = g_new0(Taken, 1);
    taken->link.data = stack;
    memcpy(taken->head, head, sizeof taken->head);
    g_queue_push_tail_link(&self->taken, &taken->link);
    return TRUE;
}

static void add_column(GString *text, const char *value, char end)
{
    gsize start = text->len;
    g_string_append_len(text, value, value ? (gssize)strnlen(value, LONGEST_NAME) : 0);
    g_strdelimit(text->str + start, "\t\n", ' ');
    g_string_append_c(text, end);
}

static void add_user_frames(GString *text, const WlPlace *place, const WlBinary *before)
{
    guint64 address = place->offset;
    gboolean is_at_hand = wl_binary_address(place->binary, place->offset, &address);
    const WlCode unknown = {0}, *code = is_at_hand ? wl_binary_code(place->binary, address) : NULL;
    for (code = code ? code : &unknown; code; code = code->caller, before = place->binary) {
        add_column(text, code->function, '\t');
        add_column(text, code->file, '\t');
        g_string_append_printf(text, "%d\t%s%" G_GINT64_MODIFIER "x%c", code->line,
                               is_at_hand ? "" : "@", address,
                               before == place->binary ? '\n' : '\t');
        if (before != place->binary) {
            add_column(text, wl_binary_path(place->binary), '\t');
            add_column(text, wl_binary_build_id(place->binary), '\n');
        }
    }
}

/* What does not fit is left out from the outer end. */
static char *describe(const Stack *stack, WlSymbols *kernel)
{
    gsize size;
    const WlPlace *places = g_bytes_get_data(stack->places, &size);
    GString *text = g_string_new(NULL);
    for (gsize i = 0; i < size / sizeof *places; i++) {
        const WlSymbol *symbol =
            places[i].binary ? NULL : wl_symbols_find(kernel, places[i].offset);
        if (symbol)
            add_column(text, symbol->name, '\n');
        else if (places[i].binary)
            add_user_frames(text, &places[i], i ? places[i - 1].binary : NULL);
    }
    if (text->len >= WL_MOST_FRAME_TEXT)
        g_string_truncate(text,
                          g_strrstr_len(text->str, WL_MOST_FRAME_TEXT - 1, "\n") + 1 - text->str);
    return g_string_free(text, FALSE);
}

gsize wl_stacks_take(WlStacks *self, WlRange range, WlSymbols *kernel, WlStackMessage *message)
{
    const Taken *taken;
    for (; (taken = (const Taken *)self->taken.head); drop_oldest(self)) {
        memcpy(message, taken->head, sizeof taken->head);
        if ((WlTime)message->time_ns >= range.from)
            break;
    }
    if (!taken || (WlTime)message->time_ns > range.to)
        return 0;
    Stack *stack = taken->link.data;
    stack->text = stack->text ? stack->text : describe(stack, kernel);
    gsize length = g_strlcpy(message->frames, stack->text, sizeof message->frames);
    drop_oldest(self);
    return sizeof taken->head + length;
}
