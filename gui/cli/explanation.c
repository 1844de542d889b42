#include "explanation.h"

#include <glib/gi18n.h>
#include <stdio.h>

#include "base/decimals.h"
#include "report/account.h"
#include "table.h"

#define LINE_WIDTH 96
#define BAR_WIDTH 20

void wl_print_wrapped(const char *indent, const char *text)
{
    g_auto(GStrv) words = g_strsplit(text, " ", 0);
    int margin = (int)g_utf8_strlen(indent, -1), column = margin;
    fputs(indent, stdout);
    for (GStrv word = words; *word; word++) {
        int width = (int)g_utf8_strlen(*word, -1);
        /* A number stays with its unit. */
        if (word[1] && g_ascii_isdigit(**word))
            width += 1 + (int)g_utf8_strlen(word[1], -1);
        if (word > words && column + 1 + width > LINE_WIDTH)
            column = printf("\n%*s", margin, "") - 1;
        else if (word > words)
            column += printf(" ");
        fputs(*word, stdout);
        column += (int)g_utf8_strlen(*word, -1);
    }
    putchar('\n');
}

static void print_parts(const WlExplanation *explanation)
{
    g_autoptr(WlTable) table = wl_table_new("lrrlrr");
    wl_table_add_row(table, _("Part"), _("Time"), _("Share"), "", _("Longest at (s)"), _("CPU"));
    for (guint i = 0; i < explanation->parts->len; i++) {
        const WlPart *part = &g_array_index(explanation->parts, WlPart, i);
        double share = (double)part->length / (double)wl_explanation_length(explanation);
        g_autoptr(GString) bar = g_string_new(NULL);
        for (int cell = 0; cell + 0.5 < share * BAR_WIDTH; cell++)
            g_string_append(bar, "█");
        g_autofree char *cpu = part->cpu < 0 ? g_strdup("") : g_strdup_printf("%d", part->cpu);
        g_autofree char *label = wl_tell_part(explanation, part, NULL);
        wl_table_add_row(table, label, wl_format_duration_digits(part->length, 4).text,
                         wl_format_percent(100 * share, 1).text, bar->str,
                         part->kind == WL_PART_REST ? "" : wl_format_seconds(part->start, 9).text,
                         cpu);
    }
    wl_table_print(table);
}

static void print_chain(const WlTrace *trace, const GArray *chain)
{
    g_autoptr(WlTable) table = wl_table_new("lll");
    for (guint i = 0; i < chain->len; i++) {
        const WlLink *link = &g_array_index(chain, WlLink, i);
        g_autofree char *title = wl_task_title(wl_trace_task(trace, link->task));
        wl_table_add_row(table, wl_tell_link_kind(link->kind), title,
                         wl_format_priority(link->priority).text);
    }
    wl_table_print(table);
}

/* Of the system's frames, only those that the program called are shown; JSON has them all. */
static void print_stack(const WlExplanation *explanation, const WlCallStack *stack)
{
    g_autofree char *title = wl_tell_stack(explanation, stack, NULL);
    printf("\n%s:\n", title);
    for (guint i = 0, folded = 0; i < stack->frames->len; i++) {
        const WlStackFrame *frame = &g_array_index(stack->frames, WlStackFrame, i);
        gboolean is_last = i + 1 == stack->frames->len;
        gboolean folds = wl_frame_is_system(frame) && (is_last || wl_frame_is_system(frame + 1));
        folded += folds;
        if (folded > 0 && (!folds || is_last))
            printf(ngettext("    (%u frame of the system)\n", "    (%u frames of the system)\n",
                            folded),
                   folded);
        if (folds)
            continue;
        g_autofree char *text = wl_tell_frame(explanation->trace, frame, NULL);
        printf("  %s %s\n", frame == stack->site ? "→" : " ", text);
        folded = 0;
    }
}

void wl_print_remedy(const WlExplanation *explanation)
{
    g_autofree char *remedy = wl_tell_remedy(explanation, NULL);
    if (remedy) {
        putchar('\n');
        wl_print_wrapped(_("Remedy: "), remedy);
    }
}

void wl_print_explanation(const WlTrace *trace, const WlExplanation *explanation)
{
    g_autofree char *title = wl_task_title(wl_trace_task(trace, explanation->subject.task));
    g_autofree char *what = wl_tell_what(explanation, NULL),
                    *summary = wl_tell_summary(explanation, NULL);
    g_auto(GStrv) notes = wl_tell_notes(explanation, NULL);
    g_autofree char *reason = g_strdup_printf(explanation->inferred ? _("%s (inferred)") : "%s",
                                              wl_tell_reason(explanation));
    printf(_("%s of %s: %s from %s s\nCause: %s\n\n"), what, title,
           wl_explanation_length_label(explanation, 4).text,
           wl_format_seconds(explanation->subject.start, 9).text, reason);
    wl_print_wrapped("", summary);
    wl_print_remedy(explanation);
    if (explanation->parts->len > 0) {
        putchar('\n');
        print_parts(explanation);
    }
    if (explanation->chain->len > 1) {
        putchar('\n');
        print_chain(trace, explanation->chain);
    }
    for (WlStackRole role = 0; role < WL_N_STACK_ROLES; role++) {
        const WlCallStack *stack = wl_explanation_stack(explanation, role);
        if (stack && stack->site)
            print_stack(explanation, stack);
    }
    for (guint i = 0; notes[i]; i++) {
        if (i == 0)
            putchar('\n');
        wl_print_wrapped("• ", notes[i]);
    }
}

static void add_priority(WlJson *json, const char *key, int priority)
{
    wl_json_text(json, key, priority == WL_NO_PRIORITY ? NULL : wl_format_priority(priority).text);
}

static void add_task(WlJson *json, const char *key, const WlTrace *trace, guint32 task)
{
    if (task == WL_NO_TASK) {
        wl_json_null(json, key);
        return;
    }
    wl_json_begin_object(json, key);
    wl_json_task_members(json, wl_trace_task(trace, task));
    wl_json_end(json);
}

static void add_cpu(WlJson *json, int cpu)
{
    if (cpu < 0)
        wl_json_null(json, "cpu");
    else
        wl_json_number(json, "cpu", cpu);
}

static void add_interrupt(WlJson *json, const char *key, const WlTrace *trace, guint32 id)
{
    g_autofree char *name = id == WL_NO_INTERRUPT ? NULL : wl_trace_interrupt_name(trace, id);
    wl_json_text(json, key, name);
}

static void add_parts(WlJson *json, const WlExplanation *explanation)
{
    const WlTrace *trace = explanation->trace;
    const GArray *parts = explanation->parts;
    wl_json_begin_array(json, "parts");
    for (guint i = 0; i < parts->len; i++) {
        const WlPart *part = &g_array_index(parts, WlPart, i);
        wl_json_begin_object(json, NULL);
        g_autofree char *label = wl_tell_part(explanation, part, NULL);
        wl_json_text(json, "label", label);
        wl_json_number(json, "ns", part->length);
        wl_json_text(json, "kind", wl_part_kind_name(part->kind));
        add_task(json, "task", trace, part->task);
        wl_json_number(json, "longest_at_ns", part->start);
        add_cpu(json, part->cpu);
        wl_json_end(json);
    }
    wl_json_end(json);
}

static void add_chain(WlJson *json, const WlTrace *trace, const GArray *chain)
{
    wl_json_begin_array(json, "chain");
    for (guint i = 0; i < chain->len; i++) {
        const WlLink *link = &g_array_index(chain, WlLink, i);
        wl_json_begin_object(json, NULL);
        wl_json_task_members(json, wl_trace_task(trace, link->task));
        wl_json_text(json, "role", wl_link_kind_name(link->kind));
        add_priority(json, "priority", link->priority);
        wl_json_end(json);
    }
    wl_json_end(json);
}

static void add_frame(WlJson *json, const char *key, const WlStackFrame *frame)
{
    if (!frame) {
        wl_json_null(json, key);
        return;
    }
    wl_json_begin_object(json, key);
    wl_json_text(json, "function", frame->name);
    wl_json_text(json, "module", *frame->module ? frame->module : frame->is_user ? NULL : "kernel");
    wl_json_text(json, "file", frame->file);
    if (frame->file && frame->line > 0)
        wl_json_number(json, "line", frame->line);
    else
        wl_json_null(json, "line");
    wl_json_end(json);
}

static void add_stacks(WlJson *json, const WlExplanation *explanation)
{
    wl_json_begin_array(json, "stacks");
    for (WlStackRole role = 0; role < WL_N_STACK_ROLES; role++) {
        const WlCallStack *stack = wl_explanation_stack(explanation, role);
        if (!stack)
            continue;
        wl_json_begin_object(json, NULL);
        wl_json_text(json, "role", wl_stack_role_name(role));
        add_task(json, "task", explanation->trace, stack->task);
        add_frame(json, "site", stack->site);
        wl_json_begin_array(json, "frames");
        for (guint i = 0; i < stack->frames->len; i++)
            add_frame(json, NULL, &g_array_index(stack->frames, WlStackFrame, i));
        wl_json_end(json);
        wl_json_end(json);
    }
    wl_json_end(json);
}

void wl_json_boosts(WlJson *json, const WlTrace *trace, const GArray *boosts)
{
    wl_json_begin_array(json, "boosts");
    for (guint i = 0; i < boosts->len; i++) {
        const WlBoost *boost = &g_array_index(boosts, WlBoost, i);
        wl_json_begin_object(json, NULL);
        add_task(json, "task", trace, boost->task);
        add_task(json, "donor", trace, boost->donor);
        add_priority(json, "priority", boost->priority);
        add_priority(json, "own_priority", boost->own_priority);
        wl_json_number(json, "start_ns", boost->start);
        wl_json_number(json, "duration_ns", boost->end - boost->start);
        wl_json_end(json);
    }
    wl_json_end(json);
}

void wl_json_subject_members(WlJson *json, const WlTrace *trace, const WlSubject *subject)
{
    add_task(json, "task", trace, subject->task);
    wl_json_text(json, "kind", wl_subject_kind_name(subject));
    if (subject->kind == WL_SUBJECT_MARKER)
        wl_json_text(json, "marker", wl_names_get(trace->names, subject->marker));
    wl_json_number(json, "start_ns", subject->start);
    wl_json_number(json, "duration_ns", subject->end - subject->start);
    if (subject->usual)
        wl_json_number(json, "usual_ns", subject->usual);
}

void wl_json_explanation_members(WlJson *json, const WlTrace *trace,
                                 const WlExplanation *explanation)
{
    WlWakerKind waker = explanation->waker_kind;
    wl_json_subject_members(json, trace, &explanation->subject);
    add_priority(json, "priority", explanation->priority);
    add_cpu(json, explanation->cpu);
    wl_json_boolean(json, "uncertain", explanation->uncertain);
    wl_json_text(json, "cause", wl_cause_name(explanation->cause));
    wl_json_text(json, "reason", wl_reason_name(explanation));
    wl_json_boolean(json, "inferred", explanation->inferred);
    add_task(json, "culprit", trace, explanation->culprit);
    add_priority(json, "culprit_priority", explanation->culprit_priority);
    add_interrupt(json, "interrupt", trace, wl_blamed_interrupt(explanation));
    add_task(json, "waker", trace, waker == WL_WAKER_TASK ? explanation->waker : WL_NO_TASK);
    add_interrupt(json, "waker_interrupt", trace,
                  waker == WL_WAKER_INTERRUPT ? explanation->waker : WL_NO_INTERRUPT);
    add_task(json, "preemptor", trace, explanation->preemptor);
    add_chain(json, trace, explanation->chain);
    add_parts(json, explanation);
    add_stacks(json, explanation);
    wl_json_boosts(json, trace, explanation->boosts);
    g_autofree char *headline = wl_tell_headline(explanation, NULL),
                    *summary = wl_tell_summary(explanation, NULL);
    g_auto(GStrv) notes = wl_tell_notes(explanation, NULL);
    wl_json_text(json, "headline", headline);
    wl_json_text(json, "summary", summary);
    g_autofree char *remedy = wl_tell_remedy(explanation, NULL);
    wl_json_text(json, "remedy", remedy);
    wl_json_begin_array(json, "notes");
    for (guint i = 0; notes[i]; i++)
        wl_json_text(json, NULL, notes[i]);
    wl_json_end(json);
}
