#include "trackers/pair-events.h"

/* The places of a plan's fields. The tables give the first four. */
enum {
    FIRST_KEY,
    SECOND_KEY,
    LABEL,
    NAMESPACE,
    PROCESS
};

/* Both events have the keys, and the first has the label. */
static const struct {
    const char *begin, *end;
    WlPairKind kind;
    const char *fields[PROCESS];
} pairs[] = {
    {"ros2:callback_start", "ros2:callback_end", WL_PAIR_CALLBACK, {"callback"}},
    {"amdgpu_cs_ioctl",
     "amdgpu_sched_run_job",
     WL_PAIR_GPU_QUEUE,
     {"context", "seqno", "timeline"}},
    {"amdgpu_sched_run_job",
     "dma_fence_signaled",
     WL_PAIR_GPU_JOB,
     {"context", "seqno", "timeline"}},
    {"drm_sched_job_queue",
     "drm_sched_job_run",
     WL_PAIR_GPU_QUEUE,
     {"fence_context", "fence_seqno", "name"}},
    {"drm_sched_job_run",
     "drm_sched_job_done",
     WL_PAIR_GPU_JOB,
     {"fence_context", "fence_seqno", "name"}},
    {"drm_vblank_event", "drm_vblank_event", WL_PAIR_VBLANK, {"crtc", "seq"}},
};

/* From a callback to its subscription, service or timer, and from there to the node. */
static const struct {
    const char *event;
    WlLinkKind kind;
    const char *fields[PROCESS];
} links[] = {
    {"ros2:rcl_node_init", WL_LINK_NEW, {"node_handle", NULL, "node_name", "namespace"}},
    {"ros2:rcl_subscription_init",
     WL_LINK_NEW,
     {"subscription_handle", "node_handle", "topic_name"}},
    {"ros2:rclcpp_subscription_init", WL_LINK_NEW, {"subscription", "subscription_handle"}},
    {"ros2:rclcpp_subscription_callback_added", WL_LINK_NEW, {"callback", "subscription"}},
    {"ros2:rcl_service_init", WL_LINK_NEW, {"service_handle", "node_handle", "service_name"}},
    {"ros2:rclcpp_service_callback_added", WL_LINK_NEW, {"callback", "service_handle"}},
    {"ros2:rcl_timer_init", WL_LINK_NEW, {"timer_handle", NULL, "period"}},
    {"ros2:rclcpp_timer_link_node", WL_LINK_OWNER, {"timer_handle", "node_handle"}},
    {"ros2:rclcpp_timer_callback_added", WL_LINK_NEW, {"callback", "timer_handle"}},
    {"ros2:rclcpp_callback_register", WL_LINK_SYMBOL, {"callback", NULL, "symbol"}},
};

/* Text does not give the systems of the kernel's events, so the tables leave those out. */
static gboolean is_called(const WlEventType *type, const char *event)
{
    const char *colon = strchr(event, ':');
    return g_str_equal(type->name, colon ? colon + 1 : event) &&
           (!colon ||
            (g_str_has_prefix(event, type->system) && event + strlen(type->system) == colon));
}

static gboolean find_fields(WlFactPlan *plan, const WlEventType *type, const char *const *names,
                            guint count)
{
    for (guint i = 0; i < count; i++) {
        plan->fields[i] = names[i] ? wl_event_type_find_field(type, names[i]) : NULL;
        if (names[i] && !plan->fields[i])
            return FALSE;
    }
    return TRUE;
}

WlFactPlan wl_pair_plan(const WlEventType *type)
{
    WlFactPlan plan = {.kind = WL_FACT_PAIR};
    WlPairRole role = {.bits = 0};
    for (gsize i = 0; i < G_N_ELEMENTS(pairs); i++) {
        if (is_called(type, pairs[i].end) && find_fields(&plan, type, pairs[i].fields, LABEL))
            role.ends = pairs[i].kind;
        if (is_called(type, pairs[i].begin) && find_fields(&plan, type, pairs[i].fields, PROCESS))
            role.begins = pairs[i].kind;
    }
    for (gsize i = 0; i < G_N_ELEMENTS(links); i++)
        if (is_called(type, links[i].event) && find_fields(&plan, type, links[i].fields, PROCESS))
            role.link = links[i].kind;
    if (role.bits == 0)
        return (WlFactPlan){.kind = WL_FACT_NONE};
    plan.fields[PROCESS] = wl_event_type_find_field(type, "vpid");
    plan.pair_role = role.bits;
    return plan;
}

/* A label that is a number is a timer's period. Names are keys in sessions, so none is translated.
 */
static WlName take_label(const WlFactPlan *plan, const WlEvent *event, WlNames *names,
                         WlNameCache *cache)
{
    const WlField *label = plan->fields[LABEL];
    gsize size = 0;
    const guint8 *bytes = wl_event_bytes(event, label, &size);
    if (!bytes)
        return WL_NO_NAME;
    if (wl_field_is_text(label) && !plan->fields[NAMESPACE])
        return wl_names_add_cached(names, cache, (const char *)bytes, size);
    g_autoptr(GString) text = g_string_new(NULL);
    gint64 period;
    char number[G_ASCII_DTOSTR_BUF_SIZE];
    if (plan->fields[NAMESPACE]) {
        wl_event_append_field(event, plan->fields[NAMESPACE], text);
        wl_event_append_field(event, label,
                              g_string_append(text, g_str_has_suffix(text->str, "/") ? "" : "/"));
    } else if (wl_event_number(event, label, &period)) {
        g_string_printf(
            text, "timer %s ms",
            g_ascii_formatd(number, sizeof number, "%.9g", (double)period / WL_MILLISECOND));
    }
    return wl_names_add(names, text->str, text->len);
}

gboolean wl_pair_take(const WlFactPlan *plan, const WlEvent *event, WlNames *names,
                      WlNameCache *cache, WlFact *fact)
{
    gint64 keys[2] = {0}, process = 0;
    for (guint i = FIRST_KEY; i <= SECOND_KEY; i++)
        if (plan->fields[i] && !wl_event_number(event, plan->fields[i], &keys[i]))
            return FALSE;
    wl_event_number(event, plan->fields[PROCESS], &process);
    fact->detail = plan->pair_role;
    fact->pair.keys[0] = keys[0];
    fact->pair.keys[1] = keys[1];
    fact->pair.process = (gint32)process;
    fact->pair.label = take_label(plan, event, names, cache);
    return TRUE;
}
