#include "kernel/syscall-fields.h"

WlSyscallArguments wl_syscall_read_arguments(WlPass *pass)
{
    WlSyscallArguments arguments = {0};
    const WlEvent *event = wl_pass_event(pass);
    const WlField *field = wl_pass_field(pass, "args");
    gsize size = 0, step = field ? field->element_size : 0;
    const guint8 *bytes = step == 4 || step == 8 ? wl_event_bytes(event, field, &size) : NULL;
    for (gsize i = 0; bytes && i < WL_N_SYSCALL_ARGUMENTS && (i + 1) * step <= size; i++) {
        arguments.values[i] = wl_load(bytes + i * step, step, event->type->swap);
        arguments.is_wide |= arguments.values[i] > G_MAXUINT32;
    }
    return arguments;
}

gboolean wl_syscall_read_result(WlPass *pass, gint64 *result)
{
    if (!wl_pass_number(pass, "ret", result))
        return FALSE;
    if (wl_pass_field(pass, "ret")->size == 4)
        *result = (gint32)*result;
    return TRUE;
}
