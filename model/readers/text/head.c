#include "readers/text/head.h"

#include "base/limits.h"
#include "readers/text/scan.h"

/* A task's name is 15 bytes at most, so one that looks like the columns cannot be this long. */
#define MIN_HEAD_LENGTH 17
#define MAX_NAME_LENGTH 256

void wl_head_init(WlLineHead *head)
{
    *head = (WlLineHead){
        .pid = WL_NO_PID, .cpu = WL_NO_CPU_COLUMN, .time = WL_NO_TIME, .flags = WL_FLAG_ABSENT};
}

static guint context_flags(char letter)
{
    switch (letter) {
    case 'h':
        return WL_FLAG_HARDIRQ;
    case 's':
        return WL_FLAG_SOFTIRQ;
    case 'H':
        return WL_FLAG_HARDIRQ | WL_FLAG_SOFTIRQ;
    case 'z':
        return WL_FLAG_NMI;
    case 'Z':
        return WL_FLAG_NMI | WL_FLAG_HARDIRQ;
    default:
        return 0;
    }
}

static guint depth_of(char digit)
{
    return g_ascii_isxdigit(digit) ? g_ascii_xdigit_value(digit) : 0;
}

gboolean wl_head_take_flags(const char **at, WlLineHead *head)
{
    const char *letters = *at;
    gsize length = 0;
    while (letters[length] == '.' || g_ascii_isalnum(letters[length]))
        length++;
    char irqs = letters[0];
    if (length < 4 || length > 8 || !wl_is_one_of(irqs, ".dDbX"))
        return FALSE;
    char resched = letters[1];
    head->flags = (irqs == 'd' || irqs == 'D' ? WL_FLAG_IRQS_OFF : 0) |
                  (irqs == 'b' || irqs == 'D' ? WL_FLAG_BH_OFF : 0) |
                  (wl_is_one_of(resched, "nNbB") ? WL_FLAG_NEED_RESCHED : 0) |
                  (wl_is_one_of(resched, "pNLB") ? WL_FLAG_PREEMPT_RESCHED : 0) |
                  (wl_is_one_of(resched, "lbLB") || letters[2] == 'L' ? WL_FLAG_LAZY_RESCHED : 0) |
                  context_flags(letters[2]) | context_flags(letters[3]);
    /* Older real-time kernels have a column for lazy rescheduling before the context. */
    head->preempt_count = depth_of(letters[length >= 7 ? 4 : 3]) |
                          (length > 4 ? depth_of(letters[length - 1]) << 4 : 0);
    *at += length;
    return TRUE;
}

static gboolean take_id(const char **at, int *id)
{
    guint64 number;
    if (!wl_take_decimal(at, &number) || number > WL_MAX_PID)
        return FALSE;
    *id = (int)number;
    return TRUE;
}

/* "19.570487:", "388199us#:", or a counter's bare "1234:" */
static gboolean take_stamp(const char **at, WlLineHead *head)
{
    const char *end = *at;
    guint64 whole;
    if (!wl_take_decimal(&end, &whole))
        return FALSE;
    head->counts_ticks = *end == ':';
    if (*end == '.')
        return wl_take_time(at, WL_SECOND, &head->time) && wl_take(at, ":");
    if (*end == ':')
        return wl_take_time(at, 1, &head->time) && wl_take(at, ":");
    if (!wl_take_time(at, WL_MICROSECOND, &head->time) || !wl_take(at, "us"))
        return FALSE;
    *at += **at && **at != ':';
    return wl_take(at, ":");
}

/* With -R, trace-cmd since 3.3 gives the flags as a number, and no preempt count. */
static gboolean take_any_flags(const char **at, WlLineHead *head)
{
    guint64 flags;
    if (!wl_take(at, "-0x"))
        return wl_head_take_flags(at, head);
    if (!wl_take_hex(at, &flags))
        return FALSE;
    head->flags = flags & 0xff;
    return TRUE;
}

/* All from the pid on. */
static gboolean parse_columns(const char *at, WlLineHead *head)
{
    head->flags = WL_FLAG_ABSENT;
    if (!take_id(&at, &head->pid) || !wl_take_blanks(&at))
        return FALSE;
    head->process = 0;
    if (wl_take(&at, "(")) {
        at += strspn(at, " -");
        take_id(&at, &head->process);
        if (!wl_take(&at, ")") || !wl_take_blanks(&at))
            return FALSE;
    }
    if (wl_take(&at, "[")) {
        if (!wl_take_decimal(&at, &head->cpu) || !wl_take(&at, "]"))
            return FALSE;
        at = wl_skip_blanks(at);
        if (!wl_is_digit(*at))
            take_any_flags(&at, head);
    } else if (!wl_take_decimal(&at, &head->cpu) || !take_any_flags(&at, head)) {
        return FALSE;
    }
    at = wl_skip_blanks(at);
    if (!take_stamp(&at, head) || (*at && !wl_is_blank(*at)))
        return FALSE;
    head->body = at + (*at != '\0');
    return TRUE;
}

/* "PID CPU FLAGS PREEMPT INDEX [MICROSECONDS] 1.234ms (+0.005ms):", the last four in hexadecimal */
static gboolean parse_verbose_columns(const char *at, WlLineHead *head)
{
    guint64 flags, preempt_count, index, stamp;
    if (!take_id(&at, &head->pid) || !wl_take_blanks(&at) || !wl_take_decimal(&at, &head->cpu) ||
        !wl_take_blanks(&at) || !wl_take_decimal(&at, &flags) || !wl_take_blanks(&at) ||
        !wl_take_hex(&at, &preempt_count) || !wl_take_blanks(&at) || !wl_take_hex(&at, &index) ||
        !wl_take(&at, " [") || !wl_take_hex(&at, &stamp) || !wl_take(&at, "] "))
        return FALSE;
    const char *end = strstr(at, "):");
    if (!end)
        return FALSE;
    head->counts_ticks = end[-1] != 's';
    WlTime unit = head->counts_ticks ? 1 : WL_MICROSECOND;
    if (stamp > (guint64)(WL_TIME_MAX / unit))
        return FALSE;
    head->time = (WlTime)stamp * unit;
    head->flags = flags & 0xff;
    head->preempt_count = preempt_count;
    head->body = end + 2;
    return TRUE;
}

static void set_name(WlLineHead *head, const char *start, const char *end)
{
    head->name = MIN(wl_skip_blanks(start), end);
    head->name_length = end - head->name;
}

/* trace-cmd puts "INSTANCE: " before the name, which it pads to 16 columns, or 8 with -l. */
static void split_name(const char *line, const char *dash, WlLineHead *head)
{
    const char *start = wl_skip_blanks(line), *after_pid = dash + 1;
    while (wl_is_digit(*after_pid))
        after_pid++;
    gsize width = wl_is_digit(*wl_skip_blanks(after_pid)) ? 8 : 16;
    if ((gsize)(dash - start) > width + 2 && memcmp(dash - width - 2, ": ", 2) == 0) {
        head->buffer = start;
        head->buffer_length = dash - width - 2 - start;
        start = dash - width;
    }
    set_name(head, start, dash);
}

/* Names may hold anything, so each place where the other columns could begin is tried. */
static const char *find_columns(const char *line, const char *from, WlLineHead *head,
                                gboolean (*parse)(const char *at, WlLineHead *head))
{
    for (const char *at = from; *at && at - line < MAX_NAME_LENGTH; at++)
        if ((at == line || wl_is_blank(at[-1])) && (wl_is_digit(*at) || *at == '-') &&
            parse(at, head))
            return at;
    return NULL;
}

static gboolean parse_after_name(const char *line, WlLineHead *head,
                                 gboolean (*parse)(const char *at, WlLineHead *head))
{
    const char *start = wl_skip_blanks(line), *end = find_columns(line, start, head, parse);
    if (!end)
        return FALSE;
    while (end > start && wl_is_blank(end[-1]))
        end--;
    set_name(head, start, end);
    return TRUE;
}

gboolean wl_head_parse_ftrace(const char *line, WlLineHead *head)
{
    wl_head_init(head);
    const char *start = wl_skip_blanks(line);
    for (const char *dash = strchr(start, '-'); dash && dash - line < MAX_NAME_LENGTH;
         dash = strchr(dash + 1, '-')) {
        if (parse_columns(dash + 1, head) && head->body - start >= MIN_HEAD_LENGTH) {
            split_name(line, dash, head);
            return TRUE;
        }
    }
    wl_head_init(head);
    return strstr(start, "] ") && parse_after_name(line, head, parse_verbose_columns);
}

/* perf gives -1 for a task that is exiting. */
static gboolean take_perf_pid(const char **at, WlLineHead *head)
{
    head->pid = WL_NO_PID;
    return wl_take(at, "-1") || take_id(at, &head->pid);
}

/* "[PID/]TID [[CPU]] TIME:" */
static gboolean parse_perf_columns(const char *at, WlLineHead *head)
{
    head->cpu = WL_NO_CPU_COLUMN;
    head->time = WL_NO_TIME;
    if (!take_perf_pid(&at, head))
        return FALSE;
    head->process = *at == '/' ? head->pid : 0;
    if ((wl_take(&at, "/") && !take_perf_pid(&at, head)) || !wl_take_blanks(&at))
        return FALSE;
    if (wl_take(&at, "[") &&
        !((wl_take(&at, "-01") || wl_take_decimal(&at, &head->cpu)) && wl_take(&at, "]")))
        return FALSE;
    const char *stamp = at = wl_skip_blanks(at);
    /* WL_PERF_TIME_OF_TOTALS, which is no time. */
    if (wl_take(&at, "18446744069."))
        at += strspn(at, "0123456789");
    else if (!wl_take_time(&at, WL_SECOND, &head->time))
        return FALSE;
    if (at - stamp < 8 || !memchr(stamp, '.', at - stamp) || !wl_take(&at, ":"))
        return FALSE;
    head->body = wl_skip_blanks(at);
    return TRUE;
}

gboolean wl_head_parse_perf(const char *line, WlLineHead *head)
{
    wl_head_init(head);
    return parse_after_name(line, head, parse_perf_columns);
}

gboolean wl_head_parse_script(const char *line, WlLineHead *head)
{
    wl_head_init(head);
    const char *at = wl_skip_blanks(line);
    guint64 time;
    if (!wl_take_decimal(&at, &time) || time > WL_TIME_MAX || !wl_take_blanks(&at) ||
        !wl_take_decimal(&at, &head->cpu) || head->cpu >= WL_MAX_CPUS || !wl_take_blanks(&at) ||
        !take_id(&at, &head->pid) || !wl_take_blanks(&at))
        return FALSE;
    head->time = (WlTime)time;
    head->body = at;
    return TRUE;
}
