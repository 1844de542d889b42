#include <glib/gi18n.h>

#include "base/error.h"
#include "base/text.h"
#include "commands.h"
#include "query/rows-out.h"
#include "query/table.h"
#include "table.h"

/* Columns are lined up over this much text at a time, so that any number of rows fit in memory. */
#define TEXT_PER_PAGE (4 << 20)
#define CELL_OVERHEAD 32

/* Prints from `row` on, and returns the first row that did not fit, or NULL. */
static const WlValue *print_page(WlSql *sql, const WlValue *row, gboolean with_header,
                                 gint64 *count, GError **error)
{
    const char *const *columns = wl_sql_columns(sql);
    guint n_columns = g_strv_length((GStrv)columns);
    g_autofree char *alignments = g_strnfill(n_columns, 'l');
    g_autoptr(WlTable) table = wl_table_new(alignments);
    if (with_header)
        wl_table_add_cells(table, columns);
    g_autoptr(GString) raw = g_string_new(NULL);
    for (gsize size = 0; row && size < TEXT_PER_PAGE; row = wl_sql_next(sql, error), ++*count) {
        g_auto(GStrv) cells = g_new0(char *, n_columns + 1);
        for (guint i = 0; i < n_columns; i++) {
            if (row[i].type == WL_VALUE_INTEGER || row[i].type == WL_VALUE_REAL)
                alignments[i] = 'r';
            wl_append_value(g_string_truncate(raw, 0), row[i]);
            cells[i] = wl_printable(row[i].type == WL_VALUE_NULL ? "–" : raw->str);
            size += raw->len + CELL_OVERHEAD;
        }
        wl_table_add_cells(table, (const char *const *)cells);
    }
    wl_table_print(table);
    return row;
}

static gint64 write_text(WlSql *sql, FILE *stream, GError **error)
{
    gint64 count = 0;
    const WlValue *row = wl_sql_next(sql, error);
    if (!*error)
        row = print_page(sql, row, TRUE, &count, error);
    while (row && !ferror(stream))
        row = print_page(sql, row, FALSE, &count, error);
    return *error ? -1 : count;
}

static void point_at_fault(const char *text, int fault)
{
    const char *start = text + fault;
    while (start > text && start[-1] != '\n')
        start--;
    g_autoptr(GString) line = g_string_new(NULL);
    wl_append_printable(line, start, text + fault - start, WL_TEXT_ONE_LINE);
    int column = (int)g_utf8_strlen(line->str, -1);
    wl_append_printable(line, text + fault, strcspn(text + fault, "\n"), WL_TEXT_ONE_LINE);
    fprintf(stderr, "  %s\n  %*s^\n", line->str, column, "");
}

static char *describe(void)
{
    GString *text = g_string_new(_("Run one SELECT statement, in SQLite’s dialect, on a trace."));
    g_string_append_printf(text, "\n\n%s", _("Tables:"));
    for (guint i = 0; wl_sql_table(i); i++)
        for (const WlSqlColumn *column = wl_sql_table(i)->columns; column->name; column++) {
            if (column == wl_sql_table(i)->columns)
                g_string_append_printf(text, "\n  %s(", wl_sql_table(i)->name);
            g_string_append_printf(text, "%s%s", column->name, column[1].name ? ", " : ")");
        }
    return g_string_free(text, FALSE);
}

WlExit wl_query_command(char **argv)
{
    static const struct {
        const char *name;
        gint64 (*write)(WlSql *sql, FILE *stream, GError **error);
    } formats[] = {{"text", write_text}, {"csv", wl_sql_write_csv}, {"json", wl_sql_write_json}};
    g_autofree char *format_name = NULL, *summary = describe();
    const GOptionEntry entries[] = {
        {"format", 0, 0, G_OPTION_ARG_STRING, &format_name, N_("text, csv or json"), N_("FORMAT")},
        G_OPTION_ENTRY_NULL};
    const WlSyntax syntax = {"query", _("FILE SQL"), 2, summary, WL_TAKES_JSON | WL_TAKES_OVERLAY,
                             entries};
    g_auto(WlRequest) request = {0};
    WlExit status = wl_request_parse(&request, &syntax, argv);
    if (status)
        return status;
    const char *name = format_name ? format_name : request.json ? "json" : "text";
    gsize format = 0;
    while (format < G_N_ELEMENTS(formats) && !g_str_equal(formats[format].name, name))
        format++;
    if (format == G_N_ELEMENTS(formats))
        return wl_command_misuse(syntax.name, _("“%s” is not a format: text, csv or json"), name);
    if (request.json && !g_str_equal(name, "json"))
        return wl_command_misuse(syntax.name, _("--json contradicts --format %s"), name);
    if ((status = wl_request_load(&request)))
        return status;

    int fault;
    g_autoptr(GError) error = NULL;
    const char *text = request.files[1];
    g_autoptr(WlSql) sql = wl_sql_new(request.trace, request.range, text, NULL, &fault, &error);
    if (!sql && g_error_matches(error, WL_ERROR, WL_ERROR_INVALID)) {
        wl_command_fail("%s", error->message);
        if (fault >= 0)
            point_at_fault(text, fault);
        return WL_EXIT_USAGE;
    }
    /* main() reports a failure to write. */
    if (!sql || (formats[format].write(sql, stdout, &error) < 0 && !ferror(stdout)))
        return wl_command_fail("%s: %s", request.files[0], error->message);
    return WL_EXIT_DONE;
}
