#include "problems/problem-tree.h"

#include <glib/gi18n.h>

#include "base/compare.h"
#include "report/problem-words.h"
#include "widgets/index-model.h"
#include "widgets/widgets.h"

typedef struct {
    const WlProblems *problems;
    WlProblemOrder order;
} Sorting;

static int compare_problems(gconstpointer a, gconstpointer b, gpointer data)
{
    const Sorting *sorting = data;
    const WlProblem *left = wl_problem(sorting->problems, *(const guint32 *)a);
    const WlProblem *right = wl_problem(sorting->problems, *(const guint32 *)b);
    switch (sorting->order) {
    case WL_BY_LONGEST:
        return WL_COMPARE(right->longest, left->longest);
    case WL_BY_COUNT:
        return WL_COMPARE(right->instances->len, left->instances->len);
    case WL_BY_TOTAL:
        return WL_COMPARE(right->total, left->total);
    case WL_BY_TASK:
        return g_ascii_strcasecmp(left->task, right->task);
    default:
        return 0;
    }
}

static gboolean matches(const WlProblem *problem, GStrv words)
{
    g_autofree char *text =
        g_strjoin("\n", problem->task, problem->reason, problem->portrait.headline,
                  problem->culprit ? problem->culprit : "", problem->site, NULL);
    g_autofree char *folded = g_utf8_casefold(text, -1);
    for (; *words; words++)
        if (!strstr(folded, *words))
            return FALSE;
    return TRUE;
}

/* The tree asks for the children of instances too, so their numbers carry a mark. */
#define IS_INSTANCE (1u << 31)

static GListModel *list_instances(gpointer item, gpointer problems)
{
    guint32 index = wl_index_of_item(item);
    if (index & IS_INSTANCE)
        return NULL;
    GArray *indices = g_array_new(FALSE, FALSE, sizeof(guint32));
    for (guint32 i = 0; i < wl_problem(problems, index)->instances->len; i++)
        g_array_append_vals(indices, &(guint32){i | IS_INSTANCE}, 1);
    WlIndexModel *instances = wl_index_model_new();
    wl_index_model_take(instances, indices);
    return G_LIST_MODEL(instances);
}

GtkTreeListModel *wl_problem_tree_new(const WlProblems *problems, const char *search,
                                      WlProblemOrder order)
{
    g_autofree char *folded = g_utf8_casefold(search, -1);
    g_auto(GStrv) words = g_strsplit(folded, " ", -1);
    GArray *indices = g_array_new(FALSE, FALSE, sizeof(guint32));
    for (guint32 i = 0; i < problems->list->len; i++)
        if (!*words || matches(wl_problem(problems, i), words))
            g_array_append_val(indices, i);
    g_array_sort_with_data(indices, compare_problems, &(Sorting){problems, order});
    WlIndexModel *roots = wl_index_model_new();
    wl_index_model_take(roots, indices);
    return gtk_tree_list_model_new(G_LIST_MODEL(roots), FALSE, FALSE, list_instances,
                                   wl_problems_ref(problems), (GDestroyNotify)wl_problems_unref);
}

static guint32 index_of(GtkTreeListRow *row)
{
    g_autoptr(GObject) item = gtk_tree_list_row_get_item(row);
    return wl_index_of_item(item);
}

const WlProblem *wl_row_problem(const WlProblems *problems, GtkTreeListRow *row)
{
    g_autoptr(GObject) parent = (GObject *)gtk_tree_list_row_get_parent(row);
    return wl_problem(problems, index_of(parent ? GTK_TREE_LIST_ROW(parent) : row));
}

const WlInstance *wl_row_instance(const WlProblems *problems, GtkTreeListRow *row)
{
    guint32 index = index_of(row);
    return wl_instance(wl_row_problem(problems, row),
                       index & IS_INSTANCE ? index ^ IS_INSTANCE : 0);
}

static void set_label(GtkBuilder *builder, const char *id, const char *text)
{
    wl_label_set_prose(GTK_LABEL(gtk_builder_get_object(builder, id)), text);
}

static GtkWidget *new_problem_entry(const WlProblems *problems, GtkTreeListRow *row)
{
    const WlProblem *problem = wl_row_problem(problems, row);
    g_autofree char *why = wl_tell_problem(problem, problem->portrait.headline);
    g_autofree char *headline = g_strdup_printf(problem->inferred ? _("%s (inferred)") : "%s", why);
    g_autofree char *frequency = wl_tell_frequency(problems, problem);
    g_autofree char *total =
        g_strdup_printf(_("%s in all"), wl_format_duration(problem->total).text);
    WlLabel rate = wl_format_rate(wl_problem_rate(problems, problem));
    g_autofree char *sums = g_strjoin(" · ", total, *rate.text ? rate.text : NULL, NULL);
    g_autofree char *detail =
        g_strjoin("\n", frequency, problem->instances->len > 1 ? sums : NULL, NULL);

    g_autoptr(GtkBuilder) builder =
        gtk_builder_new_from_resource(WL_RESOURCES "/problems/problem-entry.ui");
    set_label(builder, "victim", problem->task);
    set_label(builder, "priority", wl_format_priority(problem->priority).text);
    set_label(builder, "length", wl_problem_longest_label(problem).text);
    set_label(builder, "headline", headline);
    set_label(builder, "detail", detail);
    GtkWidget *entry = GTK_WIDGET(gtk_builder_get_object(builder, "entry"));
    gtk_tree_expander_set_list_row(GTK_TREE_EXPANDER(entry), row);
    gtk_widget_set_tooltip_text(entry, problem->portrait.remedy);
    if (problem->tier == WL_TIER_SYSTEM || problem->is_recorder_s)
        gtk_widget_add_css_class(entry, "minor");
    return g_object_ref(entry);
}

static GtkWidget *new_instance_entry(const WlProblems *problems, const WlInstance *instance)
{
    g_autofree char *cpu = g_strdup_printf(_("CPU %u"), instance->cpu);
    g_autofree char *file = g_filename_display_basename(problems->files->pdata[instance->file]);
    g_autofree char *time =
        g_strdup_printf("%s s", wl_format_seconds(instance->subject.start, 6).text);
    g_autofree char *thread = g_strdup_printf(_("Thread %d"), instance->pid);
    g_autofree char *place = g_strjoin(" · ", thread, instance->cpu < 0 ? NULL : cpu, NULL);
    g_autofree char *detail = g_strjoin("\n", place, problems->trace ? NULL : file, NULL);
    g_autoptr(GtkBuilder) builder =
        gtk_builder_new_from_resource(WL_RESOURCES "/problems/instance-entry.ui");
    set_label(builder, "time", time);
    set_label(builder, "length", wl_instance_label(instance).text);
    set_label(builder, "detail", detail);
    return GTK_WIDGET(g_object_ref(gtk_builder_get_object(builder, "entry")));
}

GtkWidget *wl_problem_entry_new(const WlProblems *problems, GtkTreeListRow *row)
{
    return gtk_tree_list_row_get_depth(row) == 0
               ? new_problem_entry(problems, row)
               : new_instance_entry(problems, wl_row_instance(problems, row));
}
