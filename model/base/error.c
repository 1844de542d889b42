#include "base/error.h"

#include <errno.h>

GQuark wl_error_quark(void)
{
    return g_quark_from_static_string("wl-error");
}

gboolean wl_fail(GError **error, WlError code, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    g_propagate_error(error, g_error_new_valist(WL_ERROR, code, format, arguments));
    va_end(arguments);
    return FALSE;
}

gboolean wl_fail_with_errno(GError **error)
{
    int code = errno;
    g_set_error_literal(error, G_FILE_ERROR, g_file_error_from_errno(code), g_strerror(code));
    return FALSE;
}
