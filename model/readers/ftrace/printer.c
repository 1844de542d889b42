#include "readers/ftrace/printer.h"

#include <event-parse.h>
#include <glib/gi18n-lib.h>
#include <sys/mman.h>
#include <sys/wait.h>
#include <unistd.h>

#include "base/error.h"
#include "base/program.h"
#include "base/text.h"
#include "readers/ftrace/hazards.h"
#include "readers/ftrace/plain-format.h"

#define MAX_CRASHES 16
#define LONGEST_REMEMBERED 80
#define REMEMBERED_BITS 12

/* libtraceevent's format parser keeps its state in globals. */
G_LOCK_DEFINE_STATIC(parser);

typedef struct {
    gboolean tried;
    struct tep_event *event;
    WlHazards hazards;
    WlPlainFormat *plain; /* May be NULL. */
} Parsed;

/* libtraceevent takes microseconds over a record, and most of the scheduler's come again. */
typedef struct {
    guint8 record[LONGEST_REMEMBERED];
    guint size;
    const WlEventType *type;
    GString *text;
} Remembered;

struct WlFtracePrinter {
    const WlFtrace *ftrace;
    WlSymbols *symbols;
    struct tep_handle *tep;
    struct trace_seq seq;
    Parsed *parsed; /* By type id. */
    guint8 *record;
    Remembered *remembered[1 << REMEMBERED_BITS];
};

static char *resolve_address(void *data, unsigned long long *address, char **module)
{
    const WlSymbol *symbol = wl_symbols_find(((WlFtracePrinter *)data)->symbols, *address);
    if (!symbol)
        return NULL;
    *address = symbol->address;
    *module = (char *)symbol->module;
    return (char *)symbol->name;
}

/* Lines of `0xADDRESS : "format"`. */
static void register_printk_formats(struct tep_handle *tep, const char *text)
{
    g_autofree char *copy = g_strdup(text);
    for (char *rest = copy; rest;) {
        char *end;
        guint64 address = g_ascii_strtoull(strsep(&rest, "\n"), &end, 16);
        /* libtraceevent looks at the last three characters without checking the length. */
        if (g_str_has_prefix(end, " : \"") && strlen(end) >= 7)
            tep_register_print_string(tep, end + 3, address);
    }
}

WlFtracePrinter *wl_ftrace_printer_new(const WlFtrace *ftrace, WlSymbols *symbols)
{
    WlFtracePrinter *printer = g_new0(WlFtracePrinter, 1);
    printer->ftrace = ftrace;
    printer->symbols = symbols;
    printer->parsed = g_new0(Parsed, ftrace->formats->len);
    printer->record = g_malloc0(WL_RECORD_ROOM);
    trace_seq_init(&printer->seq);

    tep_set_loglevel(TEP_LOG_NONE);
    printer->tep = tep_alloc();
    tep_set_file_bigendian(printer->tep, ftrace->big_endian ? TEP_BIG_ENDIAN : TEP_LITTLE_ENDIAN);
    tep_set_long_size(printer->tep, (int)ftrace->long_size);
    tep_set_function_resolver(printer->tep, resolve_address, printer);
    register_printk_formats(printer->tep, ftrace->printk_formats);
    return printer;
}

void wl_ftrace_printer_free(WlFtracePrinter *printer)
{
    for (guint id = 0; id < printer->ftrace->formats->len; id++)
        wl_plain_format_free(printer->parsed[id].plain);
    for (gsize i = 0; i < G_N_ELEMENTS(printer->remembered); i++) {
        if (printer->remembered[i])
            g_string_free(printer->remembered[i]->text, TRUE);
        g_free(printer->remembered[i]);
    }
    tep_free(printer->tep);
    trace_seq_destroy(&printer->seq);
    g_free(printer->record);
    g_free(printer->parsed);
    g_free(printer);
}

/* The caller holds the parser's lock. */
static void parse(WlFtracePrinter *printer, const WlEventType *type)
{
    Parsed *parsed = &printer->parsed[type->id];
    const char *text = g_array_index(printer->ftrace->formats, WlFtraceFormat, type->id).text;
    parsed->tried = TRUE;
    if (tep_parse_format(printer->tep, &parsed->event, text, strlen(text), type->system) != 0 ||
        parsed->event->flags & TEP_EVENT_FL_FAILED) {
        parsed->event = NULL;
        return;
    }
    wl_hazards_find(&parsed->hazards, type, parsed->event);
    parsed->plain = wl_plain_format_new(type, parsed->event);
}

/* libtraceevent reads the address of a constant string in our byte order, not the file's. */
static void swap_string_addresses(const Parsed *parsed, const WlEvent *event, guint8 *record)
{
    if (parsed->event->flags & TEP_EVENT_FL_ISBPRINT)
        return;
    for (const struct tep_print_arg *arg = parsed->event->print_fmt.args; arg; arg = arg->next) {
        const WlField *field = wl_field_of_argument(event->type, arg);
        if (!field || field->kind != WL_FIELD_POINTER || field->offset + field->size > event->size)
            continue;
        const struct tep_format_field *declared = tep_find_field(parsed->event, field->name);
        for (guint i = 0; declared && strstr(declared->type, "char") && i < field->size; i++)
            record[field->offset + i] = event->record[field->offset + field->size - 1 - i];
    }
}

static void print_by_library(WlFtracePrinter *printer, const Parsed *parsed, const WlEvent *event,
                             GString *text)
{
    memcpy(printer->record, event->record, event->size);
    if (event->type->swap)
        swap_string_addresses(parsed, event, printer->record);
    struct tep_record record = {.data = printer->record, .size = (int)event->size};
    trace_seq_reset(&printer->seq);
    tep_print_event(printer->tep, &printer->seq, &record, "%s", TEP_PRINT_INFO);
    memset(printer->record, 0, event->size);
    g_string_append_len(text, printer->seq.buffer, printer->seq.len);
}

static void print_or_recall(WlFtracePrinter *printer, const Parsed *parsed, const WlEvent *event,
                            GString *text)
{
    guint32 hash = 0;
    for (guint at = 0; at + 4 <= event->size; at += 4)
        hash = hash * 31 + wl_load32(event->record + at, FALSE);
    Remembered **slot = &printer->remembered[wl_spread(hash, REMEMBERED_BITS)];
    if (!*slot)
        *slot = g_memdup2(&(Remembered){.text = g_string_new(NULL)}, sizeof **slot);
    Remembered *last = *slot;
    if (last->type != event->type || last->size != event->size ||
        memcmp(last->record, event->record, event->size) != 0) {
        last->type = event->type;
        memcpy(last->record, event->record, last->size = event->size);
        print_by_library(printer, parsed, event, g_string_truncate(last->text, 0));
    }
    wl_append_bytes(text, last->text->str, last->text->len);
}

void wl_ftrace_print(WlFtracePrinter *printer, const WlEvent *event, GString *text)
{
    const GArray *formats = printer->ftrace->formats;
    guint id = event->type->id;
    if (id >= formats->len || !g_array_index(formats, WlFtraceFormat, id).printable) {
        wl_event_append_fields(event, text);
        return;
    }
    const Parsed *parsed = &printer->parsed[id];
    if (!parsed->tried) {
        G_LOCK(parser);
        parse(printer, event->type);
        G_UNLOCK(parser);
    }
    if (parsed->plain && wl_plain_format_print(parsed->plain, event, text))
        return;
    if (!parsed->event || !wl_hazards_spare(&parsed->hazards, event)) {
        wl_event_append_fields(event, text);
        return;
    }
    if (event->size <= LONGEST_REMEMBERED)
        print_or_recall(printer, parsed, event, text);
    else
        print_by_library(printer, parsed, event, text);
}

/* How many of the types come before the first that brings libtraceevent down. See trial.c. */
static guint count_survivors(const WlFtrace *ftrace, const WlEventType **types, guint count,
                             GError **error)
{
    g_autoptr(GString) formats = g_string_new(NULL);
    for (guint i = 0; i < count; i++)
        g_string_append_printf(formats, "%s%c%s%c", types[i]->system, '\0',
                               g_array_index(ftrace->formats, WlFtraceFormat, types[i]->id).text,
                               '\0');
    g_autoptr(WlFile) input = g_new0(WlFile, 1);
    input->fd = memfd_create("formats", MFD_CLOEXEC);
    if (input->fd < 0 || pwrite(input->fd, formats->str, formats->len, 0) != (gssize)formats->len)
        return wl_fail_with_errno(error);
    g_autofree char *program = wl_program_path("wakeline-formats");
    const char *argv[] = {program, ftrace->big_endian ? "big" : "little",
                          ftrace->long_size == 4 ? "4" : "8", NULL};
    GPid child;
    int output;
    /* With these flags GLib uses posix_spawn(), which copies none of our memory. */
    if (!g_spawn_async_with_pipes_and_fds(
            NULL, argv, NULL,
            G_SPAWN_DO_NOT_REAP_CHILD | G_SPAWN_LEAVE_DESCRIPTORS_OPEN | G_SPAWN_CLOEXEC_PIPES |
                G_SPAWN_STDERR_TO_DEV_NULL,
            NULL, NULL, input->fd, -1, -1, NULL, NULL, 0, &child, NULL, &output, NULL, error))
        return 0;
    guint survivors = 0;
    char bytes[256];
    for (gssize got; (got = TEMP_FAILURE_RETRY(read(output, bytes, sizeof bytes))) > 0;)
        survivors += got;
    close(output);
    TEMP_FAILURE_RETRY(waitpid(child, NULL, 0));
    return survivors;
}

void wl_ftrace_vet(WlFtrace *ftrace, WlBuilder *builder)
{
    g_autofree const WlEventType **used = g_new(const WlEventType *, ftrace->formats->len);
    guint count = 0, crashes = 0;
    for (guint id = 0; id < ftrace->formats->len; id++)
        if (g_array_index(ftrace->formats, WlFtraceFormat, id).text &&
            wl_builder_has_events_of(builder, id))
            used[count++] = wl_trace_type(builder->trace, id);

    for (guint at = 0; at < count && crashes < MAX_CRASHES; at++, crashes++) {
        g_autoptr(GError) error = NULL;
        guint end = at + count_survivors(ftrace, used + at, count - at, &error);
        if (error) {
            wl_builder_warn(builder, _("Events are shown as raw fields: %s"), error->message);
            return;
        }
        for (; at < MIN(end, count); at++)
            g_array_index(ftrace->formats, WlFtraceFormat, used[at]->id).printable = TRUE;
        if (at < count)
            wl_builder_warn(builder,
                            _("The format of %s cannot be used for text, so its events "
                              "are shown as raw fields."),
                            used[at]->name);
    }
}
