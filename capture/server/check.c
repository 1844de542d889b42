/* `wakeline check`: what this kernel can do, each lack with its remedy. It changes nothing. */
#include "server/counters.h"
#include "server/events.h"
#include "server/machine.h"
#include "server/server.h"

#include <errno.h>
#include <linux/bpf.h>
#include <string.h>
#include <sys/syscall.h>
#include <sys/utsname.h>

/* `remedy` is NULL where nothing lacks. */
static void tell(const WlReport *report, const char *name, const char *value, const char *remedy)
{
    if (!report->json) {
        wl_report_line(report, "%-18s %s", name, value);
        if (remedy)
            wl_report_line(report, "%-18s -> %s", "", remedy);
        return;
    }
    WlJson *object = wl_report_begin("fact");
    wl_json_text(object, "name", name);
    wl_json_text(object, "value", value);
    wl_json_text(object, "remedy", remedy);
    wl_report_data(report, object);
}

static void tell_presence(const WlReport *report, const char *name, gboolean is_there,
                          const char *remedy)
{
    tell(report, name, is_there ? "yes" : "no", is_there ? NULL : remedy);
}

static void tell_list(const WlReport *report, const char *name, GStrv items)
{
    g_autofree char *list = g_strjoinv(", ", items);
    tell(report, name, *list ? list : "none", NULL);
}

static void check_kernel(const WlReport *report)
{
    struct utsname system;
    uname(&system);
    g_autofree char *kernel = g_strjoin(" ", system.release, system.machine, NULL);
    tell(report, "kernel", kernel, NULL);

    g_autofree char *preemption = wl_machine_preemption();
    gboolean is_rt = g_str_equal(preemption, "rt");
    tell(report, "preemption", is_rt ? "PREEMPT_RT" : preemption,
         is_rt ? NULL : _("for bounded latency, boot a kernel with CONFIG_PREEMPT_RT"));

    g_autofree char *lockdown = wl_kernel_get_lockdown();
    if (!lockdown)
        tell(report, "lockdown", "unknown",
             _("if the kernel has it: sudo mount -t securityfs nodev /sys/kernel/security"));
    else
        tell(report, "lockdown", lockdown,
             g_str_equal(lockdown, "confidentiality")
                 ? _("this forbids tracing: boot with lockdown=integrity")
                 : NULL);
}

static void check_features(const WlReport *report, const char *tracefs)
{
    g_autofree char *tracers = wl_kernel_read_value(tracefs, "available_tracers");
    tell(report, "tracers", tracers,
         strstr(tracers, "irqsoff") && strstr(tracers, "timerlat") && strstr(tracers, "wakeup")
             ? NULL
             : _("`wakeline check --tracers` says what the absent ones need"));
    g_auto(GStrv) events = wl_events_list(tracefs);
    g_autofree char *count = g_strdup_printf("%u", g_strv_length(events));
    tell(report, "events", count, *events ? NULL : _("build the kernel with CONFIG_EVENT_TRACING"));
    tell_presence(report, "kprobes", wl_kernel_has(tracefs, "kprobe_events"),
                  _("build the kernel with CONFIG_KPROBE_EVENTS"));
    tell_presence(report, "uprobes", wl_kernel_has(tracefs, "uprobe_events"),
                  _("build the kernel with CONFIG_UPROBE_EVENTS"));
}

static void check_counters(const WlReport *report)
{
    gboolean works = wl_counters_probe_hardware();
    if (!works && (errno == EACCES || errno == EPERM))
        tell(report, "hardware counters", "unknown", _("run this with sudo"));
    else
        tell_presence(report, "hardware counters", works,
                      _("software counters still work; a virtual machine needs a virtual PMU, as "
                        "with QEMU's -cpu host"));
}

static void check_tools(const WlReport *report)
{
    static const char *const tools[][2] = {{"perf", "linux-perf"},
                                           {"bpftrace", "bpftrace"},
                                           {"bpftool", "bpftool"},
                                           {"lttng", "lttng-tools"}};
    for (guint i = 0; i < G_N_ELEMENTS(tools); i++) {
        g_autofree char *in_sbin = g_build_filename("/usr/sbin", tools[i][0], NULL);
        g_autofree char *path = g_find_program_in_path(tools[i][0]);
        g_autofree char *remedy =
            g_strdup_printf(_("optional; on Debian: apt install %s"), tools[i][1]);
        if (!path)
            path = g_find_program_in_path(in_sbin);
        tell(report, tools[i][0], path ? path : "no", path ? NULL : remedy);
    }
}

static char *describe_bpf_program(guint32 id)
{
    union bpf_attr request;
    memset(&request, 0, sizeof request);
    request.prog_id = id;
    g_auto(WlFd) program = syscall(SYS_bpf, BPF_PROG_GET_FD_BY_ID, &request, sizeof request);
    struct bpf_prog_info info = {0};
    memset(&request, 0, sizeof request);
    request.info.bpf_fd = program;
    request.info.info_len = sizeof info;
    request.info.info = (guintptr)&info;
    syscall(SYS_bpf, BPF_OBJ_GET_INFO_BY_FD, &request, sizeof request);
    return g_strdup_printf("%.*s (%u)", BPF_OBJ_NAME_LEN, *info.name ? info.name : "unnamed", id);
}

static void check_bpf_programs(const WlReport *report)
{
    g_autoptr(GPtrArray) programs = g_ptr_array_new_null_terminated(1, g_free, TRUE);
    union bpf_attr request;
    memset(&request, 0, sizeof request);
    while (syscall(SYS_bpf, BPF_PROG_GET_NEXT_ID, &request, sizeof request) == 0) {
        g_ptr_array_add(programs, describe_bpf_program(request.next_id));
        request.start_id = request.next_id;
    }
    if (errno == ENOENT)
        tell_list(report, "BPF programs", (GStrv)programs->pdata);
    else
        tell(report, "BPF programs", "unknown",
             errno == EPERM ? _("run this with sudo")
                            : _("build the kernel with CONFIG_BPF_SYSCALL"));
}

static void check_other_users(const WlReport *report, const char *tracefs)
{
    g_autofree char *use = wl_kernel_describe_top_level_use(tracefs);
    g_autofree char *state = use ? g_strconcat("in use: ", use, NULL) : g_strdup("free");
    tell(report, "top-level buffer", state, NULL);
    g_auto(GStrv) instances = wl_kernel_list_dir(tracefs, "instances");
    tell_list(report, "instances", instances);

    g_autofree char *kprobes = wl_kernel_read(tracefs, "kprobe_events");
    g_autofree char *uprobes = wl_kernel_read(tracefs, "uprobe_events");
    g_autofree char *text = wl_kernel_has(tracefs, "dynamic_events")
                                ? wl_kernel_read(tracefs, "dynamic_events")
                                : g_strconcat(kprobes, uprobes, NULL);
    g_auto(GStrv) probes = wl_split(text, "\n");
    for (GStrv probe = probes; *probe; probe++)
        (*probe)[strcspn(*probe, " \t")] = '\0';
    tell_list(report, "probes", probes);
}

gboolean wl_check(const WlRequest *request, GError **error)
{
    const WlReport *report = &request->report;
    g_autoptr(GError) unmounted = NULL;
    g_autoptr(GError) forbidden = NULL;
    g_autofree char *mounted = wl_kernel_find_tracefs(&unmounted);
    g_autofree char *tracefs = mounted ? wl_kernel_open_tracefs(&forbidden) : NULL;

    check_kernel(report);
    tell(report, "tracefs", mounted ? mounted : "no", unmounted ? unmounted->message : NULL);
    if (mounted)
        tell_presence(report, "rights", tracefs != NULL, forbidden ? forbidden->message : NULL);
    if (tracefs)
        check_features(report, tracefs);
    tell_presence(report, "BTF", wl_kernel_has("/sys/kernel/btf", "vmlinux"),
                  _("build the kernel with CONFIG_DEBUG_INFO_BTF, for bpftrace to know its types"));
    check_counters(report);
    check_tools(report);
    if (tracefs)
        check_other_users(report, tracefs);
    check_bpf_programs(report);
    return TRUE;
}
