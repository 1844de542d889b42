/* Lines vote, since a title or a prompt may happen to look like an event of some other dialect. */
#include "readers/text/dialect.h"

#include "base/limits.h"
#include "readers/text/graph-line.h"
#include "readers/text/scan.h"

#define ENOUGH_VOTES 200

gboolean wl_dialect_find(const WlFile *file, WlDialect *found)
{
    g_auto(WlLines) lines;
    wl_lines_init(&lines, file);
    lines.limit = WL_MAX_PREAMBLE_SIZE;
    guint64 votes[WL_N_DIALECTS] = {0}, others = 0;
    gboolean has_header = FALSE;
    *found = WL_DIALECT_FTRACE;
    for (const char *line; votes[*found] < ENOUGH_VOTES && (line = wl_lines_next(&lines));) {
        WlLineHead head, other;
        gboolean is_perf = wl_head_parse_perf(line, &head) &&
                           (strchr(head.body, ':') || g_str_has_prefix(head.body, "PERF_RECORD_"));
        /* An event's text may quote what looks like a head, so the first one counts. */
        if (wl_head_parse_ftrace(line, &other) ? !is_perf || other.body <= head.body
                                               : wl_graph_recognise(line)) {
            votes[WL_DIALECT_FTRACE]++;
        } else if (is_perf) {
            votes[WL_DIALECT_PERF]++;
        } else if (wl_head_parse_script(line, &head) &&
                   head.body[strspn(head.body, "0123456789.- \t")]) {
            votes[WL_DIALECT_SCRIPT]++;
        } else {
            has_header |= g_str_has_prefix(line, "# tracer: ") ||
                          (g_str_has_prefix(line, "cpus=") && wl_is_digit(line[5]));
            others += *line != '#' && *line != '@';
        }
        for (WlDialect dialect = 0; dialect < WL_N_DIALECTS; dialect++)
            if (votes[dialect] > votes[*found])
                *found = dialect;
    }
    /* Three numbers and a word turn up in any long text. */
    if (*found == WL_DIALECT_SCRIPT && others > 3 * votes[WL_DIALECT_SCRIPT] + 2)
        *found = WL_DIALECT_FTRACE;
    return votes[*found] > 0 || has_header;
}
