#include "readers/ftrace/plain-format.h"

#include "base/bytes.h"
#include "base/text.h"
#include "readers/ftrace/hazards.h"

#define MOST_PIECES 16

/* Fixed text, and then a value unless it is the last. */
typedef struct {
    const char *text;
    guint length;
    guint offset, size;
    guint zeros; /* The width to fill with them. */
    char conversion;
} Piece;

struct WlPlainFormat {
    Piece pieces[MOST_PIECES + 1];
    guint count, least_size;
};

/* A field, or one of its elements by a fixed index. */
static const WlField *locate(const WlEventType *type, const struct tep_print_arg *arg, Piece *piece)
{
    gboolean is_element = arg->type == TEP_PRINT_OP && g_strcmp0(arg->op.op, "[") == 0;
    const WlField *field = wl_field_of_argument(type, is_element ? arg->op.left : arg);
    if (!field)
        return NULL;
    piece->offset = field->offset;
    piece->size = field->size;
    if (!is_element)
        return field->kind == WL_FIELD_ARRAY ? NULL : field;
    const struct tep_print_arg *subscript = arg->op.right;
    guint64 index;
    if (field->kind != WL_FIELD_ARRAY || field->element_size == 0 ||
        field->size < field->element_size || !subscript || subscript->type != TEP_PRINT_ATOM ||
        !subscript->atom.atom ||
        !g_ascii_string_to_unsigned(subscript->atom.atom, 10, 0,
                                    MIN(field->size / field->element_size - 1, 7), &index, NULL))
        return NULL;
    piece->offset += index * field->element_size;
    piece->size = field->element_size;
    return field;
}

/* Reads what follows a percent sign. A number must have the size that the conversion expects. */
static gboolean read_conversion(const char **format, const WlField *field, Piece *piece)
{
    const char *at = *format;
    if (at[0] == '0' && g_ascii_isdigit(at[1])) {
        piece->zeros = at[1] - '0';
        at += 2;
    }
    gsize longs = strspn(at, "l");
    piece->conversion = at[longs];
    if (piece->conversion == 's')
        return (*format)++ == at + longs && field->kind == WL_FIELD_TEXT && piece->size > 0;
    *format = at + longs + 1;
    return piece->conversion && strchr("dux", piece->conversion) && longs <= 2 &&
           (wl_field_is_number(field) || field->kind == WL_FIELD_ARRAY) &&
           piece->size == (longs == 2 ? 8
                           : longs    ? sizeof(long)
                                      : 4);
}

WlPlainFormat *wl_plain_format_new(const WlEventType *type, const struct tep_event *parsed)
{
    const char *format = parsed->print_fmt.format;
    if (!format || strchr(format, '\\') || parsed->flags & TEP_EVENT_FL_ISFTRACE || parsed->handler)
        return NULL;
    g_autofree WlPlainFormat *self = g_new0(WlPlainFormat, 1);
    for (const struct tep_print_arg *arg = parsed->print_fmt.args;; arg = arg->next) {
        Piece *piece = &self->pieces[self->count];
        *piece = (Piece){.text = format, .length = strcspn(format, "%")};
        format += piece->length;
        if (!*format++)
            return g_steal_pointer(&self);
        const WlField *field = arg && self->count++ < MOST_PIECES ? locate(type, arg, piece) : NULL;
        if (!field || !read_conversion(&format, field, piece))
            return NULL;
        self->least_size = MAX(self->least_size, piece->offset + piece->size);
    }
}

void wl_plain_format_free(WlPlainFormat *self)
{
    g_free(self);
}

static void append_value(const Piece *piece, const WlEvent *event, GString *text)
{
    const guint8 *bytes = event->record + piece->offset;
    if (piece->conversion == 's') {
        wl_append_bytes(text, (const char *)bytes, strnlen((const char *)bytes, piece->size));
        return;
    }
    guint64 value = wl_load(bytes, piece->size, event->type->swap);
    gint64 signed_value = piece->size == 4 ? (gint32)value : (gint64)value;
    if (piece->conversion == 'x') {
        wl_append_hexadecimal(text, value, piece->zeros);
    } else if (piece->conversion == 'd' && signed_value < 0) {
        wl_append_bytes(text, "-", 1);
        wl_append_padded(text, -(guint64)signed_value, MAX(piece->zeros, 1) - 1, '0');
    } else {
        wl_append_padded(text, value, piece->zeros, '0');
    }
}

gboolean wl_plain_format_print(const WlPlainFormat *self, const WlEvent *event, GString *text)
{
    if (event->size < self->least_size)
        return FALSE;
    for (guint i = 0; i <= self->count; i++) {
        wl_append_bytes(text, self->pieces[i].text, self->pieces[i].length);
        if (i < self->count)
            append_value(&self->pieces[i], event, text);
    }
    return TRUE;
}
