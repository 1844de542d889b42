/* Lines that belong to the event above them: stack frames, and the rest of a message. */
#include "events/stack.h"
#include "readers/text/reading.h"
#include "readers/text/scan.h"

/* Deeper than any stack, it bounds what one event can hold. */
#define MAX_CONTINUED_LINES 4096

static void add_frame(WlTextReading *reading, const char *name, gsize name_length,
                      const char *module, gsize module_length)
{
    reading->open_type->chain_form = WL_CHAIN_LINES;
    wl_spool_extend(reading->spool, TRUE, name, name_length);
    wl_spool_extend(reading->spool, TRUE, "\t", 1);
    wl_spool_extend(reading->spool, TRUE, module, module_length);
    wl_spool_extend(reading->spool, TRUE, "\n", 1);
}

static const char *base_name(const char *path, const char *end)
{
    const char *slash = memrchr(path, '/', end - path);
    return slash ? slash + 1 : path;
}

static void add_unnamed_frame(WlTextReading *reading, guint64 address, const char *module,
                              gsize length)
{
    const char *name = base_name(module, module + length);
    g_string_printf(reading->key, "%.*s%s0x%" G_GINT64_MODIFIER "x", (int)(module + length - name),
                    name, length ? "+" : "", address);
    add_frame(reading, reading->key->str, reading->key->len, module, length);
}

/* As the kernel prints it, or as a number. */
static gboolean is_trampoline(const char *frame)
{
    guint64 address;
    return wl_starts_with(frame, "[FTRACE TRAMPOLINE]") ||
           (wl_take_hex(&frame, &address) && address == WL_TRAMPOLINE_MARKER);
}

/* "name+0x1c/0x40 [module] <address>", "name (address)", "/lib/libc.so[+0x1c]" or "<address>" */
static void read_ftrace_frame(WlTextReading *reading, const char *frame)
{
    guint64 address;
    const char *offset = strstr(frame, "[+0x"), *at = offset ? offset + 2 : frame + 1;
    if (offset && wl_take_hex(&at, &address)) {
        add_unnamed_frame(reading, address, frame, offset - frame);
    } else if (*frame == '<' && wl_take_hex(&at, &address)) {
        add_unnamed_frame(reading, address, "", 0);
    } else if (*frame && !g_str_equal(frame, "0") && !g_str_equal(frame, "0x0") &&
               !is_trampoline(frame)) {
        const char *module = strstr(frame, " [");
        module = module ? module + 2 : "";
        add_frame(reading, frame, strcspn(frame, "+ \t"), module, strcspn(module, "] \t"));
    }
}

/* "ADDRESS name+0x1c (/usr/lib/libc.so.6)", or less */
gboolean wl_text_read_perf_frame(WlTextReading *reading, const char *line)
{
    guint64 address;
    const char *name = wl_skip_blanks(line);
    if (!reading->open_type || !wl_take_hex(&name, &address) || (*name && !wl_take_blanks(&name)))
        return FALSE;
    const char *end = name + strlen(name), *module = end, *module_end = end;
    if (end > name && end[-1] == ')') {
        const char *open = g_strrstr(name - 1, " (/");
        open = open ? open : g_strrstr(name - 1, " (");
        if (open) {
            module_end = end - 1;
            module = g_strstr_len(open, module_end - open, ".ko") ? base_name(open + 2, module_end)
                                                                  : open + 2;
            end = MAX(open, name);
        }
    }
    if (g_str_has_prefix(module, "[kernel.") || g_str_has_prefix(module, "[unknown]"))
        module = module_end;
    const char *offset = g_strrstr_len(name, end - name, "+0x");
    end = offset ? offset : end;
    if (end == name || g_str_has_prefix(name, "[unknown]"))
        add_unnamed_frame(reading, address, module, module_end - module);
    else
        add_frame(reading, name, end - name, module, module_end - module);
    return TRUE;
}

gboolean wl_text_read_continuation(WlTextReading *reading, const char *line)
{
    const WlEventType *type = reading->open_type;
    if (!type || reading->lines.number - reading->open_line > MAX_CONTINUED_LINES)
        return FALSE;
    if (reading->dialect == WL_DIALECT_PERF)
        return wl_is_blank(*line) && wl_text_read_perf_frame(reading, line);

    const char *at = wl_skip_blanks(line);
    if (g_str_has_suffix(type->name, "_stack") && wl_take(&at, "=>")) {
        read_ftrace_frame(reading, wl_skip_blanks(at));
        return TRUE;
    }
    if (!g_str_equal(type->name, "bprint") && !g_str_equal(type->name, "bputs"))
        return FALSE;
    wl_spool_extend(reading->spool, FALSE, "\n", 1);
    wl_spool_extend(reading->spool, FALSE, line, strnlen(line, G_MAXUINT16));
    return TRUE;
}
