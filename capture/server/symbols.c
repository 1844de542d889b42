#include "server/symbols.h"

#include "dat-writer/used-symbols.h"

/* BPF programs come and go with no sign. */
#define LONGEST_KEPT (10 * WL_SECOND)

void wl_kernel_symbols_clear(WlKernelSymbols *self)
{
    g_clear_pointer(&self->table, wl_used_symbols_free);
    g_clear_pointer(&self->kallsyms, g_free);
    g_clear_pointer(&self->modules, g_free);
}

static void refresh(WlKernelSymbols *self, const WlLastBoot *last_boot, const WlReport *report)
{
    g_autofree char *modules = wl_kernel_read("/proc", "modules");
    gboolean is_first = !self->table;
    if (!is_first && wl_now_ns() - self->read_at < LONGEST_KEPT &&
        g_str_equal(modules, self->modules))
        return;
    wl_kernel_symbols_clear(self);
    self->modules = g_steal_pointer(&modules);
    self->read_at = wl_now_ns();
    self->kallsyms = wl_last_boot_move(last_boot, wl_kernel_read("/proc", "kallsyms"));
    self->table = wl_used_symbols_new(self->kallsyms, WL_KALLSYMS);
    if (is_first && wl_used_symbols_is_empty(self->table))
        wl_report_warning(report,
                          _("/proc/kallsyms shows no addresses, so kernel functions have no "
                            "names. Record as root, with sysctl kernel.kptr_restrict=1"));
}

void wl_kernel_symbols_save(WlKernelSymbols *self, const WlUsage *usage,
                            const WlLastBoot *last_boot, WlDatWriter *writer,
                            const WlReport *report)
{
    if (g_hash_table_size(usage->addresses) == 0)
        return;
    refresh(self, last_boot, report);
    GHashTableIter iter;
    g_hash_table_iter_init(&iter, usage->addresses);
    for (gpointer address; g_hash_table_iter_next(&iter, &address, NULL);)
        wl_used_symbols_note(self->table, *(guint64 *)address);

    gboolean keeps_all = g_hash_table_size(usage->addresses) >= WL_MAX_ADDRESSES;
    g_autoptr(GString) text =
        keeps_all ? g_string_new(self->kallsyms) : wl_used_symbols_text(self->table);
    wl_dat_writer_set_blob(writer, WL_DAT_KALLSYMS, text->str, text->len);
    wl_used_symbols_forget_uses(self->table);
}
