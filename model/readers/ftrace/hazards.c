#include "readers/ftrace/hazards.h"

#define MAX_ELEMENT_SIZE 8
#define MAX_LENGTH (G_MAXUINT16 / MAX_ELEMENT_SIZE)

typedef struct tep_print_arg Argument;

typedef struct {
    WlHazards *hazards;
    const WlEventType *type;
    const struct tep_event *format;
} Search;

const WlField *wl_field_of_argument(const WlEventType *type, const Argument *arg)
{
    gboolean is_field = arg && arg->type == TEP_PRINT_FIELD && arg->field.name;
    return is_field ? wl_event_type_find_field(type, arg->field.name) : NULL;
}

static gboolean is_operator(const Argument *arg, const char *name)
{
    return arg && arg->type == TEP_PRINT_OP && g_strcmp0(arg->op.op, name) == 0;
}

/* 0 unless it is made of numbers alone. */
static guint64 value_of(const Argument *arg)
{
    if (!arg)
        return 0;
    if (arg->type == TEP_PRINT_ATOM && arg->atom.atom)
        return g_ascii_strtoull(arg->atom.atom, NULL, 0);
    if (arg->type == TEP_PRINT_TYPE) {
        guint64 value = value_of(arg->typecast.item);
        return value & 0xff ? value : 0; /* The cast may keep only a byte. */
    }
    if (is_operator(arg, "*"))
        return value_of(arg->op.left) * value_of(arg->op.right);
    guint64 shift = is_operator(arg, "<<") ? value_of(arg->op.right) : 0;
    return shift > 0 && shift < 64 ? value_of(arg->op.left) << shift : 0;
}

static void watch(const Search *search, WlFieldList *list, const Argument *arg)
{
    const WlField *field = wl_field_of_argument(search->type, arg);
    if (field && wl_field_is_number(field) && list->count < WL_MAX_HAZARDS)
        list->fields[list->count++] = field;
    else
        search->hazards->is_hopeless = TRUE;
}

/* A length is safe if its operands are, provided that no operator can enlarge them. */
static void watch_length(const Search *search, const Argument *arg)
{
    if (!arg) {
        search->hazards->is_hopeless = TRUE;
    } else if (arg->type == TEP_PRINT_TYPE) {
        watch_length(search, arg->typecast.item);
    } else if (is_operator(arg, "/") || is_operator(arg, ">>") || is_operator(arg, "%")) {
        watch_length(search, arg->op.left);
    } else if (is_operator(arg, "?") && arg->op.right && is_operator(arg->op.right, ":")) {
        watch_length(search, arg->op.right->op.left);
        watch_length(search, arg->op.right->op.right);
    } else if (arg->type == TEP_PRINT_ATOM) {
        search->hazards->is_hopeless |= value_of(arg) > MAX_LENGTH;
    } else if (arg->type != TEP_PRINT_DYNAMIC_ARRAY_LEN) { /* whose 16 bits are harmless */
        watch(search, &search->hazards->lengths, arg);
    }
}

static gboolean has_large_elements(const Search *search, const Argument *array)
{
    while (array && array->type == TEP_PRINT_TYPE)
        array = array->typecast.item;
    const struct tep_format_field *field = NULL;
    if (array && array->type == TEP_PRINT_DYNAMIC_ARRAY)
        field = array->dynarray.field;
    else if (array && array->type == TEP_PRINT_FIELD && array->field.name)
        field = tep_find_any_field((struct tep_event *)search->format, array->field.name);
    return !field || field->elementsize > MAX_ELEMENT_SIZE;
}

static void search_argument(const Search *search, const Argument *arg);

static void search_operation(const Search *search, const Argument *arg)
{
    if ((is_operator(arg, "/") || is_operator(arg, "%")) && value_of(arg->op.right) == 0)
        watch(search, &search->hazards->divisors, arg->op.right);
    if (is_operator(arg, "[")) {
        search->hazards->is_hopeless |= has_large_elements(search, arg->op.left);
        watch_length(search, arg->op.right);
    }
    search_argument(search, arg->op.left);
    search_argument(search, arg->op.right);
}

static void search_argument(const Search *search, const Argument *arg)
{
    switch (arg ? arg->type : TEP_PRINT_NULL) {
    case TEP_PRINT_HEX:
    case TEP_PRINT_HEX_STR:
        watch_length(search, arg->hex.size);
        search_argument(search, arg->hex.size);
        break;
    case TEP_PRINT_INT_ARRAY:
        watch_length(search, arg->int_array.count);
        search_argument(search, arg->int_array.count);
        search_argument(search, arg->int_array.el_size);
        break;
    case TEP_PRINT_TYPE:
        search_argument(search, arg->typecast.item);
        break;
    case TEP_PRINT_FLAGS:
        search_argument(search, arg->flags.field);
        break;
    case TEP_PRINT_SYMBOL:
        search_argument(search, arg->symbol.field);
        break;
    case TEP_PRINT_OP:
        search_operation(search, arg);
        break;
    default:
        break;
    }
}

/* A star in a conversion takes a width from the arguments. */
static void search_widths(const Search *search)
{
    const Argument *arg = search->format->print_fmt.args;
    for (const char *at = search->format->print_fmt.format; arg && at && (at = strchr(at, '%'));) {
        const char *end = at + 1 + strspn(at + 1, "0123456789.*#-hlLzZ");
        /* Past a conversion that it does not know, libtraceevent is out of step with us. */
        if (!strchr("diuxXosp%", *end) && strchr(end, '*'))
            search->hazards->is_hopeless = TRUE;
        for (; arg && at < end; at++) {
            if (*at == '*') {
                watch_length(search, arg);
                arg = arg->next;
            }
        }
        if (arg && *end != '%')
            arg = arg->next;
        at = end + (*end != '\0');
    }
}

/* Such a field is copied “up to the record's end”, even if that lies before it. */
static void search_open_ends(WlHazards *hazards, const struct tep_format_field *field)
{
    for (; field; field = field->next)
        if (field->size == 0)
            hazards->least_size = MAX(hazards->least_size, (guint32)field->offset);
}

void wl_hazards_find(WlHazards *hazards, const WlEventType *type, const struct tep_event *format)
{
    *hazards = (WlHazards){0};
    const Search search = {hazards, type, format};
    for (const Argument *arg = format->print_fmt.args; arg; arg = arg->next)
        search_argument(&search, arg);
    search_widths(&search);
    search_open_ends(hazards, format->format.common_fields);
    search_open_ends(hazards, format->format.fields);
}

gboolean wl_hazards_spare(const WlHazards *hazards, const WlEvent *event)
{
    gint64 value;
    for (guint i = 0; i < hazards->lengths.count; i++)
        if (!wl_event_number(event, hazards->lengths.fields[i], &value) ||
            (guint64)value > MAX_LENGTH)
            return FALSE;
    for (guint i = 0; i < hazards->divisors.count; i++)
        if (!wl_event_number(event, hazards->divisors.fields[i], &value) || value == 0)
            return FALSE;
    return !hazards->is_hopeless && event->size >= hazards->least_size &&
           event->size <= G_MAXUINT16;
}
