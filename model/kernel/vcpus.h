/*
 * The threads of a host that run a guest's CPUs. They are known by the file's own list of them, by
 * kvm_entry, or by a name such as "CPU 0/KVM".
 */
#pragma once

#include "trace.h"

typedef struct {
    guint32 task;
    int number;       /* In the guest; -1 if not known. */
    guint64 guest;    /* The `recording_id` of the guest's trace; 0 if not known. */
    WlSteps in_guest; /* Class 1 from a kvm_entry to its kvm_exit. */
} WlVcpu;

/* WlVcpu, by task. Owned by the trace. */
const GArray *wl_vcpus(const WlTrace *trace);
/* NULL if the task is none. */
const WlVcpu *wl_vcpu_of(const WlTrace *trace, guint32 task);
/* Whether this vCPU of `host` is the CPU of its number in `guest`. */
gboolean wl_vcpu_runs(const WlTrace *host, const WlVcpu *vcpu, const WlTrace *guest);
