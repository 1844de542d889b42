#include "totals/flame.h"

#include <glib/gi18n-lib.h>

#include "base/decimals.h"
#include "kernel/scope.h"
#include "kernel/stacks.h"

typedef struct {
    const WlTrace *trace;
    const WlSieve *sieve;
    GArray *nodes;
    GHashTable *children; /* From parent << 32 | name to a node's index. */
} Builder;

static guint8 graph_role(const WlEventType *type)
{
    return g_str_equal(type->name, "funcgraph_exit");
}

gboolean wl_flame_is_available(const WlTrace *trace, WlFlameKind kind)
{
    if (kind == WL_FLAME_SAMPLES)
        return wl_span_events(trace, WL_SPANS_SAMPLE) > 0;
    if (kind == WL_FLAME_CALLS)
        return wl_count_events(trace, graph_role) > 0;
    return !trace->timeless && wl_trace_has_spans(trace, WL_SPANS_OFF_CPU);
}

const char *wl_flame_label(WlFlameKind kind)
{
    static const char *const labels[] = {N_("Samples"), N_("Time in calls"),
                                         N_("Time off the CPU")};
    return _(labels[kind]);
}

static WlFlameNode *node_at(const Builder *self, guint32 index)
{
    return &g_array_index(self->nodes, WlFlameNode, index);
}

static guint32 child_of(Builder *self, guint32 parent, WlName name)
{
    guint64 key = (guint64)parent << 32 | name;
    guint32 index = GPOINTER_TO_UINT(g_hash_table_lookup(self->children, &key));
    if (index == WL_FLAME_ROOT) {
        WlFlameNode node = {
            .name = name, .parent = parent, .depth = node_at(self, parent)->depth + 1};
        index = self->nodes->len;
        g_array_append_val(self->nodes, node);
        g_hash_table_insert(self->children, g_memdup2(&key, sizeof key), GUINT_TO_POINTER(index));
    }
    return index;
}

/* The node of the span's task; the root if the span is out of scope. */
static guint32 start_path(Builder *self, const WlSpan *span, WlPass *pass)
{
    if (!self->sieve->cpus[span->cpu] || !wl_sieve_has_task(self->sieve, span->task, span->start))
        return WL_FLAME_ROOT;
    const WlTask *task = span->task == WL_NO_TASK ? NULL : wl_trace_task(self->trace, span->task);
    /* Idle would dwarf the work on most machines. */
    if (task && task->is_idle)
        return WL_FLAME_ROOT;
    return child_of(self, WL_FLAME_ROOT, wl_pass_name(pass, task ? task->name : _("unknown task")));
}

static WlTime time_in_range(const Builder *self, const WlSpan *span)
{
    WlRange range = self->sieve->range;
    if (self->trace->timeless || (span->start >= range.from && span->end <= range.to))
        return span->length;
    return MIN(span->end, range.to) - MAX(span->start, range.from);
}

static void add_stack(const WlSpan *span, const WlSpan *outer, WlPass *pass, gpointer data)
{
    Builder *self = data;
    guint32 node = span->seen == WL_SEEN_PARTLY ? WL_FLAME_ROOT : start_path(self, span, pass);
    if (node == WL_FLAME_ROOT)
        return;
    g_autoptr(GPtrArray) frames =
        wl_event_stack(self->trace, wl_pass_decoder(pass), wl_pass_stack_reader(pass), span->entry);
    for (guint i = frames->len; i-- > 0;)
        node = child_of(self, node, wl_pass_name(pass, frames->pdata[i]));
    if (frames->len == 0)
        node = child_of(self, node, span->name);
    node_at(self, node)->self +=
        (double)(span->seen == WL_SEEN_INSTANT ? span->value : time_in_range(self, span));
    node_at(self, node)->count++;
}

/* Calls give whole times. They are held in `total` until settle() takes the children's out. */
static void add_call(const WlSpan *span, const WlSpan *outer, WlPass *pass, gpointer data)
{
    Builder *self = data;
    guint32 node = span->seen == WL_SEEN_WHOLE ? start_path(self, span, pass) : WL_FLAME_ROOT;
    if (node == WL_FLAME_ROOT)
        return;
    for (guint level = 0; level < span->level; level++)
        node = child_of(self, node,
                        outer[level].name ? outer[level].name : wl_pass_name(pass, _("unknown")));
    node = child_of(self, node, span->name);
    node_at(self, node)->total += (double)time_in_range(self, span);
    node_at(self, node)->count++;
}

/* A child comes after its parent, so one pass backwards adds all up. */
static void settle(Builder *self, WlFlameKind kind)
{
    g_autofree double *inner = g_new0(double, self->nodes->len);
    for (guint32 i = self->nodes->len; i-- > 0;) {
        WlFlameNode *node = node_at(self, i);
        if (kind == WL_FLAME_CALLS)
            node->self = MAX(node->total - inner[i], 0);
        node->total = node->self + inner[i];
        if (i == WL_FLAME_ROOT)
            break;
        inner[node->parent] += node->total;
        if (kind == WL_FLAME_SAMPLES)
            node_at(self, node->parent)->count += node->count;
    }
}

static int compare_siblings(gconstpointer a, gconstpointer b, gpointer data)
{
    const Builder *self = data;
    const WlFlameNode *left = node_at(self, *(const guint32 *)a);
    const WlFlameNode *right = node_at(self, *(const guint32 *)b);
    if (left->parent != right->parent)
        return left->parent < right->parent ? -1 : 1;
    return strcmp(wl_names_get(self->trace->names, left->name),
                  wl_names_get(self->trace->names, right->name));
}

/* Returns the nodes depth first, each with its offset. */
static GArray *arrange(Builder *self)
{
    guint count = self->nodes->len;
    g_autofree guint32 *order = g_new(guint32, count);
    g_autofree guint32 *sizes = g_new0(guint32, count);
    g_autofree guint32 *places = g_new0(guint32, count);
    for (guint32 i = count; i-- > 0;) {
        order[i] = i;
        sizes[i]++;
        if (i != WL_FLAME_ROOT)
            sizes[node_at(self, i)->parent] += sizes[i];
    }
    g_qsort_with_data(order + 1, (int)count - 1, sizeof *order, compare_siblings, self);

    GArray *arranged = g_array_set_size(g_array_new(FALSE, FALSE, sizeof(WlFlameNode)), count);
    g_array_index(arranged, WlFlameNode, 0) = *node_at(self, WL_FLAME_ROOT);
    for (guint32 i = 1; i < count; i++) {
        WlFlameNode *node = node_at(self, order[i]);
        const WlFlameNode *before = node_at(self, order[i - 1]);
        gboolean is_first = i == 1 || before->parent != node->parent;
        node->offset =
            is_first ? node_at(self, node->parent)->offset : before->offset + before->total;
        places[order[i]] =
            is_first ? places[node->parent] + 1 : places[order[i - 1]] + sizes[order[i - 1]];
        WlFlameNode *placed = &g_array_index(arranged, WlFlameNode, places[order[i]]);
        *placed = *node;
        placed->parent = places[node->parent];
    }
    return arranged;
}

static guint hash_child(gconstpointer key)
{
    return (guint)(*(const guint64 *)key * 0x9e3779b97f4a7c15u >> 32);
}

WlFlame *wl_flame_new(const WlTrace *trace, WlFlameKind kind, WlRange range,
                      const WlSelection *tasks, const GArray *cpus, WlJob *job)
{
    static const WlSpanSource sources[] = {WL_SPANS_SAMPLE, WL_SPANS_CALL, WL_SPANS_OFF_CPU};
    WlScope scope = {range, tasks, cpus, job};
    g_auto(WlSieve) sieve = wl_sieve_of(trace, &scope);
    g_autoptr(GArray) nodes = g_array_set_size(g_array_new(FALSE, TRUE, sizeof(WlFlameNode)), 1);
    g_autoptr(GHashTable) children = g_hash_table_new_full(hash_child, g_int64_equal, g_free, NULL);
    Builder builder = {trace, &sieve, nodes, children};
    WlSpanQuery query = {.source = sources[kind],
                         .task = wl_scope_only_task(trace, &scope),
                         .range = range,
                         .overlapping = TRUE,
                         .job = job};
    wl_each_span(trace, &query, kind == WL_FLAME_CALLS ? add_call : add_stack, &builder);
    settle(&builder, kind);

    WlFlame *flame = g_atomic_rc_box_new0(WlFlame);
    *flame = (WlFlame){wl_trace_ref(trace), kind, arrange(&builder), 0};
    for (guint32 i = 0; i < nodes->len; i++)
        flame->depth = MAX(flame->depth, wl_flame_node(flame, i)->depth);
    return flame;
}

WlFlame *wl_flame_ref(const WlFlame *flame)
{
    return g_atomic_rc_box_acquire((WlFlame *)flame);
}

static void clear_flame(gpointer flame)
{
    g_array_unref(((WlFlame *)flame)->nodes);
    wl_trace_unref(((WlFlame *)flame)->trace);
}

void wl_flame_unref(WlFlame *flame)
{
    g_atomic_rc_box_release_full(flame, clear_flame);
}

const char *wl_flame_node_name(const WlFlame *flame, guint32 index)
{
    return index == WL_FLAME_ROOT
               ? _("All")
               : wl_names_get(flame->trace->names, wl_flame_node(flame, index)->name);
}

char *wl_flame_node_weight(const WlFlame *flame, guint32 index)
{
    const WlFlameNode *node = wl_flame_node(flame, index);
    const WlTime most = WL_TIME_MAX;
    WlLabel percent = wl_format_percent(
        100 * node->total / MAX(wl_flame_node(flame, WL_FLAME_ROOT)->total, 1), 1);
    if (flame->kind != WL_FLAME_SAMPLES)
        return g_strdup_printf("%s · %s",
                               wl_format_duration((WlTime)MIN(node->total, (double)most)).text,
                               percent.text);
    return g_strdup_printf(
        g_dngettext(GETTEXT_PACKAGE, "%s sample · %s", "%s samples · %s", node->count),
        wl_format_count(node->count).text, percent.text);
}

char *wl_flame_fold(const WlFlame *flame)
{
    GString *lines = g_string_new(NULL);
    g_autoptr(GString) path = g_string_new(NULL);
    g_autofree gsize *ends = g_new0(gsize, flame->depth + 1);
    for (guint32 i = 1; i < flame->nodes->len; i++) {
        const WlFlameNode *node = wl_flame_node(flame, i);
        g_string_truncate(path, ends[node->depth - 1]);
        g_string_append(path, node->depth > 1 ? ";" : "");
        gsize start = path->len;
        g_string_append(path, wl_flame_node_name(flame, i));
        g_strdelimit(path->str + start, ";", ':');
        ends[node->depth] = path->len;
        if (node->self > 0)
            g_string_append_printf(lines, "%s %.0f\n", path->str, node->self);
    }
    return g_string_free(lines, FALSE);
}
