#include "readers/text/lines.h"

#include "base/limits.h"
#include "readers/text/scan.h"

#define ESCAPE '\033'
#define BYTE_ORDER_MARK "\xef\xbb\xbf"
#define READ_SIZE (128 << 10)

static gboolean refill(WlLines *lines)
{
    gsize kept = lines->end - lines->at;
    memmove(lines->buffer, lines->buffer + lines->at, kept);
    gsize wanted = lines->offset < lines->limit ? MIN(WL_MAX_LINE_SIZE - kept, READ_SIZE) : 0;
    gsize size = wl_file_read(lines->file, lines->offset, lines->buffer + kept, wanted);
    lines->offset += size;
    lines->at = 0;
    lines->end = kept + size;
    lines->buffer[lines->end] = '\0';
    lines->needs_scrubbing = strchrnul(lines->buffer, ESCAPE) < lines->buffer + lines->end ||
                             memchr(lines->buffer, 0xa0, lines->end);
    return size > 0;
}

void wl_lines_init(WlLines *lines, const WlFile *file)
{
    *lines = (WlLines){.file = file, .limit = file->size, .buffer = g_malloc(WL_MAX_LINE_SIZE + 1)};
    refill(lines);
    lines->terminator = memchr(lines->buffer, '\n', lines->end) ? '\n' : '\r';
    if (!memchr(lines->buffer, lines->terminator, lines->end))
        lines->terminator = '\n';
    const char *start = lines->buffer;
    wl_take(&start, BYTE_ORDER_MARK);
    start += strspn(start, " \t\r\n");
    if (g_ascii_strncasecmp(start, "<!DOCTYPE html", 14) == 0 ||
        g_ascii_strncasecmp(start, "<html", 5) == 0)
        lines->page = WL_PAGE_MARKUP;
}

void wl_lines_clear(WlLines *lines)
{
    g_free(lines->buffer);
}

static void skip_rest_of_line(WlLines *lines)
{
    while (refill(lines)) {
        const char *end = memchr(lines->buffer, lines->terminator, lines->end);
        lines->at = end ? (gsize)(end + 1 - lines->buffer) : lines->end;
        if (end)
            break;
    }
}

static char *read_raw(WlLines *lines, char **end)
{
    if (lines->is_too_long)
        skip_rest_of_line(lines);
    do
        *end = memchr(lines->buffer + lines->at, lines->terminator, lines->end - lines->at);
    while (!*end && refill(lines));
    if (lines->at == lines->end)
        return NULL;

    char *line = lines->buffer + lines->at;
    lines->number++;
    lines->is_too_long = !*end && lines->end == WL_MAX_LINE_SIZE;
    lines->is_unterminated = !*end;
    lines->at = *end ? (gsize)(*end + 1 - lines->buffer) : lines->end;
    if (!*end)
        *end = lines->buffer + lines->end;
    return line;
}

/* Colours and the like are ESC [ ... letter; a window's title is ESC ] ... BEL. */
static char *skip_escape(char *at, const char *end)
{
    if (++at == end)
        return at;
    char kind = *at++;
    while (kind == '[' && at < end && *at >= ' ' && *at < '@')
        at++;
    while (kind == ']' && at < end && *at != '\a' && *at != ESCAPE)
        at++;
    return at + (at < end && *at != ESCAPE && (kind == '[' || kind == ']' || kind == '('));
}

/* Drops terminal codes and NULs, and makes no-break spaces plain. Returns the new end. */
static char *scrub(char *line, const char *end)
{
    char *out = line;
    for (char *at = line; at < end;) {
        if (*at == ESCAPE) {
            at = skip_escape(at, end);
        } else if (end - at >= 2 && memcmp(at, "\xc2\xa0", 2) == 0) {
            *out++ = ' ';
            at += 2;
        } else {
            *out = *at++;
            out += *out != '\0';
        }
    }
    return out;
}

/* "[   13.179667]", "[ T123]", "[Fri Dec 25 12:00:00 2026]"; not a task such as "[x1]-12". */
static gboolean take_stamp(const char **at)
{
    gsize length = **at == '[' ? strcspn(*at, "]") : 0;
    if (length < 5 || length > 48 || (*at)[length] != ']' || strcspn(*at, "0123456789") > length ||
        (*at)[length + 1] == '-')
        return FALSE;
    *at += length + 1;
    return TRUE;
}

/* "Dec 25 12:00:00 host kernel:", or /dev/kmsg's "6,339,5140900,-;" */
static gboolean take_log_header(const char **at)
{
    const char *line = *at;
    if (!g_ascii_isalnum(*line))
        return FALSE;
    gsize numbers = strspn(line, "0123456789,");
    if (numbers > 5 && line[numbers - 1] == ',' && line[numbers] && line[numbers + 1] == ';') {
        *at += numbers + 2;
        return TRUE;
    }
    const char *tag = memmem(line, strnlen(line, 100), " kernel: ", 9);
    const char *colon = tag ? memchr(line, ':', tag - line) : NULL;
    if (!colon || !wl_is_digit(colon[1]) || memmem(line, tag - line, ": ", 2))
        return FALSE;
    *at = tag + 9;
    return TRUE;
}

static const char *strip_prefixes(WlLines *lines, const char *line)
{
    while (*line == '\r')
        line++;
    wl_take(&line, BYTE_ORDER_MARK);
    while (*line == '>')
        line += line[1] == ' ' ? 2 : 1;
    const char *start = line;
    take_log_header(&line);
    if (line[0] == '<' && wl_is_digit(line[1]) && line[2] == '>' && line[3] != '-')
        line += 3;
    while (take_stamp(&line))
        line += *line == ' ';
    lines->is_logged = line > start;
    return line;
}

/* Whether the line is part of the trace, and not of the page around it. */
static gboolean follow_page(WlLines *lines, const char *line, char *end)
{
    const char *start = wl_skip_blanks(line);
    if (lines->page == WL_PAGE_MARKUP) {
        if (g_str_has_prefix(start, "<script") && strstr(start, "class=\"trace-data\""))
            lines->page = WL_PAGE_BLOCK;
        else if (g_str_has_prefix(start, "var linuxPerfData = \""))
            lines->page = WL_PAGE_STRING;
        lines->block += lines->page != WL_PAGE_MARKUP;
        return FALSE;
    }
    if (g_str_has_prefix(start, "</script") || g_str_equal(start, "\";")) {
        lines->page = WL_PAGE_MARKUP;
        return FALSE;
    }
    if (lines->page == WL_PAGE_STRING && g_str_has_suffix(line, "\\n\\"))
        end[-3] = '\0';
    else if (lines->page == WL_PAGE_STRING && g_str_has_suffix(line, "\\n\";"))
        end[-4] = '\0';
    else if (g_str_has_suffix(line, "</script>") &&
             (*start == '{' || *start == '[' || *start == '}' || *start == ']'))
        lines->page = WL_PAGE_MARKUP;
    /* Other agents' blocks are JSON, and end without a line break. */
    return lines->page != WL_PAGE_MARKUP && *start != '{' && !g_str_has_prefix(start, "[{");
}

const char *wl_lines_next(WlLines *lines)
{
    for (char *line, *end; (line = read_raw(lines, &end));) {
        if (lines->needs_scrubbing)
            end = scrub(line, end);
        while (end > line && (wl_is_blank(end[-1]) || end[-1] == '\r' || end[-1] == '\032'))
            end--;
        *end = '\0';
        if (lines->page && !follow_page(lines, line, end))
            continue;
        const char *start = strip_prefixes(lines, line);
        if (*start)
            return start;
    }
    return NULL;
}

gboolean wl_lines_end_abruptly(const WlLines *lines)
{
    return lines->page ? lines->page != WL_PAGE_MARKUP : lines->is_unterminated;
}
