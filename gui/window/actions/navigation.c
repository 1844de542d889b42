/* Going to a time, and along the selected task's events, states and wake-ups. */
#include <glib/gi18n.h>

#include "landmarks.h"
#include "shell/features.h"
#include "shell/prompt.h"
#include "widgets/menus.h"
#include "widgets/typed-time.h"

/* How much is shown around a time that was typed, at most. */
#define VIEW_AT (20 * WL_MILLISECOND)

static gboolean counts_from_mark(const WlScene *scene)
{
    return scene->counts_from_mark && scene->marks[0] != WL_NO_TIME;
}

/* Where a step starts: at the cursor if it is in view, else at the edge that it leads away from. */
static WlTime position(const WlScene *scene, int direction)
{
    if (scene->cursor >= scene->view.from && scene->cursor <= scene->view.to)
        return scene->cursor;
    return direction == 0  ? wl_range_middle(scene->view)
           : direction > 0 ? scene->view.from
                           : scene->view.to;
}

static gboolean take_time(WlWindow *window, const char *text, gpointer data, gboolean for_real)
{
    WlDocument *document = wl_window_document(window);
    const WlScene *scene = wl_document_scene(document);
    WlTime time;
    if (!wl_parse_signed_time(text, &time))
        return FALSE;
    if (counts_from_mark(scene))
        time += scene->marks[0];
    else if (!strchr("0123456789.,", *text))
        time += position(scene, 0);
    WlRange extent = wl_scene_extent(scene);
    if (time < extent.from || time > extent.to)
        return FALSE;
    if (for_real) {
        WlTime length = MIN(wl_range_length(scene->view), VIEW_AT);
        wl_document_set_view(document, wl_range_shift((WlRange){0, length}, time - length / 2));
        wl_document_go_to_time(document, time, -1);
    }
    return TRUE;
}

static void ask_for_time(GSimpleAction *action, GVariant *parameter, gpointer window)
{
    static const WlPrompt prompt = {N_("Go to a Time"), N_("_Go"), take_time};
    const WlScene *scene = wl_window_scene(window);
    WlRange extent = wl_scene_extent(scene);
    g_autofree char *body =
        counts_from_mark(scene)
            ? g_strdup(_("Counted from marker A, as in “2.5 ms” or “-40 us”."))
            : g_strdup_printf(_("Seconds from %s to %s, or a step such as “+2.5 ms”."),
                              wl_format_seconds(extent.from, 3).text,
                              wl_format_seconds(extent.to, 3).text);
    wl_prompt(window, &prompt, body, "", NULL);
}

static const WlTask *selected_task(WlDocument *document)
{
    const WlScene *scene = wl_document_scene(document);
    guint32 id = wl_document_selected_task(document);
    if (id == WL_NO_TASK && scene->focus)
        id = scene->focus->subject.task;
    if (id == WL_NO_TASK)
        wl_document_say(document, _("Select a task first"));
    return id == WL_NO_TASK ? NULL : wl_trace_task(scene->trace, id);
}

static int direction_of(GVariant *parameter)
{
    return g_variant_get_int32(parameter) < 0 ? -1 : 1;
}

static void step_event(GSimpleAction *action, GVariant *parameter, gpointer window)
{
    WlDocument *document = wl_window_document(window);
    const WlScene *scene = wl_document_scene(document);
    const WlTask *task = selected_task(document);
    if (!task)
        return;
    WlTime time = position(scene, direction_of(parameter));
    WlListed selected = wl_document_selected_event(document);
    WlEventRef event = selected.ref;
    if (selected.source != 0 || !event.stream || wl_stream_time(event.stream, event.index) != time)
        event = (WlEventRef){0};
    event = wl_find_task_event(scene->trace, task, event, time, direction_of(parameter));
    if (!event.stream) {
        wl_document_say(document, _("No more events of %s"), task->name);
        return;
    }
    wl_document_select_listed(document, (WlListed){0, event});
    wl_document_say(document, _("%s: %s on CPU %d"), task->name,
                    wl_trace_type(scene->trace, event.stream->types[event.index])->name,
                    event.stream->cpu);
}

static void say_state(WlDocument *document, const WlTask *task, guint32 step)
{
    const WlTrace *trace = wl_document_trace(document);
    WlTime from = task->states.times[step], to = wl_steps_end(&task->states, step);
    const char *state = wl_state_label(wl_span_class(task->states.values[step]));
    if (to > trace->end || from == trace->start || trace->timeless)
        wl_document_say(document, _("%s: %s"), task->name, state);
    else if (wl_trace_is_blind(trace, from, to))
        wl_document_say(document, _("%s: %s, but events were lost meanwhile"), task->name, state);
    else
        wl_document_say(document, _("%s: %s for %s"), task->name, state,
                        wl_format_duration_digits(to - from, 4).text);
}

static void step_through_states(WlDocument *document, int direction, gboolean only_wakes)
{
    const WlScene *scene = wl_document_scene(document);
    const WlTask *task = selected_task(document);
    if (!task)
        return;
    guint32 step = wl_find_task_state(task, position(scene, direction), direction, only_wakes);
    if (step == WL_NO_STEP) {
        wl_document_say(document,
                        only_wakes ? _("No more wake-ups of %s") : _("No more states of %s"),
                        task->name);
        return;
    }
    WlWait wait;
    if (only_wakes && !scene->trace->timeless &&
        wl_wait_at_step(scene->trace, task, step, WL_LATENCY_WAKEUP, &wait) &&
        wl_wait_is_measured(&wait)) {
        g_autoptr(WlExplanation) focus = wl_explain_wait(scene->trace, &wait, WL_LATENCY_WAKEUP);
        wl_document_set_focus(document, focus);
    }
    wl_document_go_to_time(document, task->states.times[step], -1);
    say_state(document, task, step);
}

static void step_state(GSimpleAction *action, GVariant *parameter, gpointer window)
{
    step_through_states(wl_window_document(window), direction_of(parameter), FALSE);
}

static void step_wake(GSimpleAction *action, GVariant *parameter, gpointer window)
{
    step_through_states(wl_window_document(window), direction_of(parameter), TRUE);
}

/* The wait that the task is in at `time`, or that led to its last run. */
static guint32 find_last_wait(const WlTask *task, WlTime time)
{
    guint32 step = wl_steps_find(&task->states, time);
    for (guint runs = 0; step != WL_NO_STEP; step--) {
        WlState state = wl_span_class(task->states.values[step]);
        if (wl_state_is_waiting(state))
            return step;
        if (state == WL_STATE_UNKNOWN || runs > 0)
            break;
        runs += state == WL_STATE_RUNNING;
    }
    return WL_NO_STEP;
}

static void go_to_waker(GSimpleAction *action, GVariant *parameter, gpointer window)
{
    WlDocument *document = wl_window_document(window);
    const WlScene *scene = wl_document_scene(document);
    const WlTask *task = selected_task(document);
    if (!task)
        return;
    guint32 step = find_last_wait(task, position(scene, 0));
    const WlWake *wake = step == WL_NO_STEP ? NULL : wl_task_wake_of(task, step);
    if (step != WL_NO_STEP && wl_span_class(task->states.values[step]) == WL_STATE_PREEMPTED) {
        wl_document_go_to_time(document, task->states.times[step], -1);
        wl_document_say(document, _("Nothing woke %s: it was preempted here, and stayed runnable"),
                        task->name);
    } else if (!wake || wake->waker_kind == WL_WAKER_UNKNOWN) {
        wl_document_say(document, _("The trace does not show what woke %s"), task->name);
    } else if (wake->waker_kind == WL_WAKER_INTERRUPT) {
        g_autofree char *name = wl_trace_interrupt_name(scene->trace, wake->waker);
        wl_document_go_to_time(document, task->states.times[step], wake->waker_cpu);
        wl_document_say(document, _("%s was woken by an interrupt on CPU %u: %s"), task->name,
                        wake->waker_cpu, name);
    } else {
        const WlTask *waker = wl_trace_task(scene->trace, wake->waker);
        if (!waker->is_idle) {
            wl_document_show_task(document, waker->id);
            wl_document_select_row(document, wl_scene_find_row(scene, &wl_task_row, waker->id),
                                   TRUE);
        }
        wl_document_go_to_time(document, task->states.times[step], wake->waker_cpu);
        wl_document_say(document, _("%s was woken by %s on CPU %u"), task->name, waker->name,
                        wake->waker_cpu);
    }
}

void wl_navigation_install(WlWindow *window)
{
    static const GActionEntry entries[] = {
        {.name = "go-to-time", .activate = ask_for_time},
        {.name = "step-event", .activate = step_event, .parameter_type = "i"},
        {.name = "step-state", .activate = step_state, .parameter_type = "i"},
        {.name = "step-wake", .activate = step_wake, .parameter_type = "i"},
        {.name = "go-to-waker", .activate = go_to_waker},
    };
    static const WlKey keys[] = {
        {"g", "win.go-to-time", N_("Go to a time")},
        {"period", "win.step-event(1)", N_("The task’s next event")},
        {"comma", "win.step-event(-1)", N_("Its previous event")},
        {"bracketright", "win.step-state(1)", N_("Its next state")},
        {"bracketleft", "win.step-state(-1)", N_("Its previous state")},
        {"braceright", "win.step-wake(1)", N_("Its next wake-up")},
        {"braceleft", "win.step-wake(-1)", N_("Its previous wake-up")},
        {"u", "win.go-to-waker", N_("Go to its waker")},
    };
    static const WlMenuItem views[] = {
        {N_("_Back"), "view.back"},
        {N_("_Forward"), "view.forward"},
        {N_("Go to a _Time…"), "win.go-to-time"},
    };
    static const WlMenuItem steps[] = {
        {N_("Next _Event of the Task"), "win.step-event(1)"},
        {N_("Previous Event of the Task"), "win.step-event(-1)"},
        {N_("Next _State"), "win.step-state(1)"},
        {N_("Previous State"), "win.step-state(-1)"},
        {N_("Next Wake-_up"), "win.step-wake(1)"},
        {N_("Previous Wake-up"), "win.step-wake(-1)"},
        {N_("Go to the _Waker"), "win.go-to-waker"},
    };
    wl_window_add_document_actions(window, entries, G_N_ELEMENTS(entries));
    wl_window_add_keys(window, N_("Moving About"), keys, G_N_ELEMENTS(keys));
    wl_menu_add_items(wl_window_menu(window, WL_MENU_GO), views, G_N_ELEMENTS(views));
    wl_menu_add_items(wl_window_menu(window, WL_MENU_GO), steps, G_N_ELEMENTS(steps));
}
