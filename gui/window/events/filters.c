#include "events/filters.h"

#include "arrange/companions.h"
#include "background.h"
#include "widgets/widgets.h"

typedef enum {
    TARGET_BOTH,
    TARGET_TIMELINE,
    TARGET_LIST,
    N_TARGETS,
} Target;

static const char *const target_names[] = {"both", "timeline", "list"};

struct _WlFilters {
    GObject parent;
    WlDocument *document;
    GVariant *state;
    GPtrArray *errors;
    WlListing *listed, *ticked; /* NULL for all. */
    guint n_traces;             /* For which the filters were last parsed. */
    WlBackground *running;
};

G_DEFINE_FINAL_TYPE(WlFilters, wl_filters, G_TYPE_OBJECT)

typedef struct {
    GPtrArray *filters[N_TARGETS]; /* Of what wl_listing_parse_filter() gives. */
    WlListing *passed[N_TARGETS];
    GError *error;
} Request;

static void free_request(gpointer data)
{
    Request *request = data;
    for (guint target = 0; target < N_TARGETS; target++) {
        g_clear_pointer(&request->passed[target], wl_listing_free);
        g_ptr_array_unref(request->filters[target]);
    }
    g_clear_error(&request->error);
    g_free(request);
}

static gpointer run(gpointer input, WlJob *job)
{
    Request *request = input;
    for (guint target = 0; target < N_TARGETS; target++) {
        const GPtrArray *filters = request->filters[target];
        if (target != TARGET_BOTH)
            request->passed[target] = wl_listing_copy(request->passed[TARGET_BOTH]);
        for (guint i = 0; i < filters->len && !request->error; i++)
            wl_listing_narrow(request->passed[target], filters->pdata[i], job, &request->error);
    }
    return request;
}

static void apply(gpointer owner, gpointer result)
{
    WlFilters *self = owner;
    Request *request = result;
    g_clear_pointer(&self->ticked, wl_listing_free);
    g_clear_pointer(&self->listed, wl_listing_free);
    if (request->error) {
        for (guint i = 0; i < self->errors->len; i++)
            if (!self->errors->pdata[i])
                self->errors->pdata[i] = g_strdup(request->error->message);
        g_signal_emit_by_name(self, "changed");
    } else {
        self->ticked = g_steal_pointer(&request->passed[TARGET_TIMELINE]);
        self->listed = g_steal_pointer(&request->passed[TARGET_LIST]);
    }
    wl_scene_filter_ticks(wl_document_scene(self->document), self->ticked);
    g_signal_emit_by_name(self, "applied");
    wl_document_changed(self->document, WL_CHANGE_PLOT);
}

static Target find_target(const char *name)
{
    for (guint target = 0; target < N_TARGETS; target++)
        if (g_str_equal(name, target_names[target]))
            return target;
    return TARGET_BOTH;
}

static GVariant *tidy(GVariant *state)
{
    g_autoptr(GHashTable) seen = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    GVariantBuilder kept;
    g_variant_builder_init(&kept, G_VARIANT_TYPE("a(ss)"));
    for (gsize i = 0; i < g_variant_n_children(state); i++) {
        const char *target;
        g_autofree char *expression = NULL;
        g_variant_get_child(state, i, "(&ss)", &target, &expression);
        target = target_names[find_target(target)];
        if (*g_strstrip(expression) &&
            g_hash_table_add(seen, g_strjoin(" ", target, expression, NULL)))
            g_variant_builder_add(&kept, "(ss)", target, expression);
    }
    return g_variant_ref_sink(g_variant_builder_end(&kept));
}

static void restart(WlFilters *self)
{
    static const WlWork work = {run, apply, free_request, NULL};
    WlListing all = wl_scene_listing(wl_document_scene(self->document), NULL);
    Request *request = g_new0(Request, 1);
    request->passed[TARGET_BOTH] = wl_listing_copy(&all);
    self->n_traces = all.n_parts;
    for (guint target = 0; target < N_TARGETS; target++)
        request->filters[target] =
            g_ptr_array_new_with_free_func((GDestroyNotify)g_ptr_array_unref);
    g_ptr_array_set_size(self->errors, 0);
    for (gsize i = 0; i < g_variant_n_children(self->state); i++) {
        const char *target, *expression;
        g_variant_get_child(self->state, i, "(&s&s)", &target, &expression);
        g_autoptr(GError) error = NULL;
        GPtrArray *filter = wl_listing_parse_filter(&all, expression, NULL, &error);
        g_ptr_array_add(self->errors, filter ? NULL : g_strdup(error->message));
        if (filter)
            g_ptr_array_add(request->filters[find_target(target)], filter);
    }
    wl_background_start(&self->running, &work, request, self);
    g_signal_emit_by_name(self, "changed");
}

void wl_filters_set_state(WlFilters *self, GVariant *state)
{
    g_autoptr(GVariant) given = g_variant_ref_sink(state);
    g_autoptr(GVariant) previous = self->state;
    self->state = tidy(given);
    if (!g_variant_equal(previous, self->state))
        restart(self);
}

/* Changes the filter at `index`, or adds one past the last. NULL keeps a part as it is. */
static void edit(WlFilters *self, gsize index, const char *new_target, const char *new_expression)
{
    GVariantBuilder state;
    g_variant_builder_init(&state, G_VARIANT_TYPE("a(ss)"));
    gsize count = g_variant_n_children(self->state);
    for (gsize i = 0; i <= count; i++) {
        const char *target = "", *expression = "";
        if (i < count)
            g_variant_get_child(self->state, i, "(&s&s)", &target, &expression);
        g_variant_builder_add(&state, "(ss)", i == index && new_target ? new_target : target,
                              i == index && new_expression ? new_expression : expression);
    }
    wl_filters_set_state(self, g_variant_builder_end(&state));
}

void wl_filters_add(WlFilters *self, const char *target, const char *expression)
{
    edit(self, g_variant_n_children(self->state), target, expression);
}

void wl_filters_retarget(WlFilters *self, guint index, const char *target)
{
    edit(self, index, target, target ? NULL : "");
}

void wl_filters_clear(WlFilters *self)
{
    wl_filters_set_state(self, g_variant_new("a(ss)", NULL));
}

GVariant *wl_filters_state(WlFilters *self)
{
    return self->state;
}

const char *wl_filters_error(WlFilters *self, guint index)
{
    return self->errors->pdata[index];
}

gboolean wl_filters_are_busy(WlFilters *self)
{
    return self->running != NULL;
}

WlListing wl_filters_listed(WlFilters *self)
{
    return wl_scene_listing(wl_document_scene(self->document), self->listed);
}

WlListing wl_filters_ticked(WlFilters *self)
{
    return wl_scene_listing(wl_document_scene(self->document), self->ticked);
}

/* A filter may have named what only a closed trace had. */
static void on_document_changed(WlFilters *self, WlChange what)
{
    if (what & WL_CHANGE_TRACES &&
        self->n_traces != wl_document_scene(self->document)->companions->len + 1)
        restart(self);
}

WlFilters *wl_filters_of(WlDocument *document)
{
    WlFilters *self = g_object_get_data(G_OBJECT(document), "filters");
    if (!self) {
        self = g_object_new(WL_TYPE_FILTERS, NULL);
        self->document = document;
        g_signal_connect_object(document, "changed", G_CALLBACK(on_document_changed), self,
                                G_CONNECT_SWAPPED);
        g_object_set_data_full(G_OBJECT(document), "filters", self, g_object_unref);
    }
    return self;
}

static void wl_filters_finalize(GObject *object)
{
    WlFilters *self = WL_FILTERS(object);
    wl_background_cancel(&self->running);
    g_clear_pointer(&self->listed, wl_listing_free);
    g_clear_pointer(&self->ticked, wl_listing_free);
    g_ptr_array_unref(self->errors);
    g_variant_unref(self->state);
    G_OBJECT_CLASS(wl_filters_parent_class)->finalize(object);
}

static void wl_filters_class_init(WlFiltersClass *class)
{
    G_OBJECT_CLASS(class)->finalize = wl_filters_finalize;
    wl_class_add_signal(class, "changed");
    wl_class_add_signal(class, "applied");
}

static void wl_filters_init(WlFilters *self)
{
    self->state = g_variant_ref_sink(g_variant_new("a(ss)", NULL));
    self->errors = g_ptr_array_new_with_free_func(g_free);
}
