/* The threads of a host that run a guest's CPUs, known by kvm_entry or by a name "CPU 0/KVM". */
#pragma once

#include "row.h"

#define WL_MOST_VCPU_ROWS 512

typedef struct {
    guint32 task;
    int number;       /* In the guest; -1 if not known. */
    WlSteps in_guest; /* Class 1 from a kvm_entry to its kvm_exit. */
} WlVcpu;

/* The id is the thread's. */
extern const WlRowClass wl_vcpu_row;

/* WlVcpu, by task. Owned by the trace. */
const GArray *wl_vcpus(const WlTrace *trace);
