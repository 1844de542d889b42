#include "kernel/vcpus.h"

#include "base/limits.h"
#include "kernel/pass.h"

enum {
    ENTRY = 1,
    EXIT
};

typedef struct {
    WlTime time;
    WlEventRef event;
    guint32 task;
    gboolean is_entry;
} Crossing;

static int compare_crossings(gconstpointer a, gconstpointer b)
{
    const Crossing *left = a, *right = b;
    if (left->task != right->task)
        return left->task < right->task ? -1 : 1;
    return (left->time > right->time) - (left->time < right->time);
}

static guint8 crossing_role(const WlEventType *type)
{
    return g_str_equal(type->name, "kvm_entry")  ? ENTRY
           : g_str_equal(type->name, "kvm_exit") ? EXIT
                                                 : 0;
}

static GArray *find_crossings(const WlTrace *trace)
{
    GArray *crossings = g_array_new(FALSE, FALSE, sizeof(Crossing));
    g_autoptr(WlPass) pass = wl_pass_new(trace, crossing_role, NULL, WL_ALL_TIME);
    for (WlSighting at; wl_pass_next(pass, &at);)
        if (at.task && !at.task->is_idle)
            g_array_append_vals(crossings,
                                &(Crossing){at.time, at.ref, at.task->id, at.role == ENTRY}, 1);
    g_array_sort(crossings, compare_crossings);
    return crossings;
}

static int number_in_name(const char *name)
{
    if (!g_str_has_prefix(name, "CPU ") || !g_ascii_isdigit(name[4]))
        return -1;
    char *end;
    guint64 number = g_ascii_strtoull(name + 4, &end, 10);
    return g_str_equal(end, "/KVM") && number < WL_MAX_CPUS ? (int)number : -1;
}

static int number_in_event(WlDecoder *decoder, WlEventRef entry)
{
    WlEvent event;
    gint64 number;
    if (!wl_decoder_read(decoder, entry, &event) ||
        !wl_event_number(&event, wl_event_type_find_field(event.type, "vcpu_id"), &number))
        return -1;
    return number >= 0 && number < WL_MAX_CPUS ? (int)number : -1;
}

static void clear_vcpu(gpointer vcpu)
{
    wl_steps_clear(&((WlVcpu *)vcpu)->in_guest);
}

static gpointer find_vcpus(const WlTrace *trace, guint unused)
{
    GArray *vcpus = g_array_new(FALSE, FALSE, sizeof(WlVcpu));
    g_array_set_clear_func(vcpus, clear_vcpu);
    g_autoptr(GArray) crossings = find_crossings(trace);
    g_autoptr(WlDecoder) decoder = wl_decoder_new(trace);
    for (guint32 task = trace->n_cpus, next = 0; task < trace->tasks->len; task++) {
        WlVcpu vcpu = {.task = task, .number = number_in_name(wl_trace_task(trace, task)->name)};
        const WlVcpuThread *listed = g_hash_table_lookup(
            trace->vcpu_threads, GINT_TO_POINTER(wl_trace_task(trace, task)->pid));
        if (listed) {
            vcpu.number = listed->number;
            vcpu.guest = listed->guest;
        }
        const Crossing *entry = NULL;
        for (; next < crossings->len && g_array_index(crossings, Crossing, next).task == task;
             next++) {
            const Crossing *crossing = &g_array_index(crossings, Crossing, next);
            if (crossing->is_entry && vcpu.number < 0)
                vcpu.number = number_in_event(decoder, crossing->event);
            if (entry && !crossing->is_entry &&
                !wl_trace_is_blind(trace, entry->time, crossing->time)) {
                wl_steps_append(&vcpu.in_guest, entry->time, 1);
                wl_steps_append(&vcpu.in_guest, crossing->time, 0);
            }
            entry = crossing->is_entry ? crossing : NULL;
        }
        if (vcpu.number >= 0 || vcpu.in_guest.length > 0)
            g_array_append_val(vcpus, vcpu);
    }
    return vcpus;
}

const GArray *wl_vcpus(const WlTrace *trace)
{
    static const WlDerived derived = {find_vcpus, (GDestroyNotify)g_array_unref};
    return wl_trace_derive(trace, &derived, 0);
}

const WlVcpu *wl_vcpu_of(const WlTrace *trace, guint32 task)
{
    const GArray *vcpus = wl_vcpus(trace);
    for (guint i = 0; i < vcpus->len; i++)
        if (g_array_index(vcpus, WlVcpu, i).task == task)
            return &g_array_index(vcpus, WlVcpu, i);
    return NULL;
}

gboolean wl_vcpu_runs(const WlTrace *host, const WlVcpu *vcpu, const WlTrace *guest)
{
    if (vcpu->number < 0 || (guint)vcpu->number >= guest->n_cpus)
        return FALSE;
    if (vcpu->guest && guest->recording_id)
        return vcpu->guest == guest->recording_id;
    /* With several guests on the host, a vCPU's number does not tell whose it is. */
    const GArray *vcpus = wl_vcpus(host);
    for (const WlVcpu *other = (WlVcpu *)vcpus->data; other < (WlVcpu *)vcpus->data + vcpus->len;
         other++)
        if (other != vcpu && (other->number == vcpu->number ||
                              (other->guest && other->guest == guest->recording_id)))
            return FALSE;
    return TRUE;
}
