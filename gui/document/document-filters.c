/* A document's filters, all of which an event must pass. */
#include "document-private.h"

typedef enum {
    TARGET_BOTH,
    TARGET_TIMELINE,
    TARGET_LIST,
    N_TARGETS,
} Target;

static const char *const target_names[] = {"both", "timeline", "list"};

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
    WlDocument *self = owner;
    Request *request = result;
    for (guint i = 0; request->error && i < self->filter_errors->len; i++)
        if (!self->filter_errors->pdata[i])
            self->filter_errors->pdata[i] = g_strdup(request->error->message);
    g_clear_pointer(&self->listed, wl_listing_free);
    self->listed = request->error ? NULL : g_steal_pointer(&request->passed[TARGET_LIST]);
    wl_scene_filter_ticks(self->scene, request->error ? NULL : request->passed[TARGET_TIMELINE]);
    wl_document_changed(self, WL_CHANGE_LISTED | (request->error ? WL_CHANGE_FILTERS : 0));
}

static Target find_target(const char *name)
{
    for (guint target = 0; target < N_TARGETS; target++)
        if (g_str_equal(name, target_names[target]))
            return target;
    return TARGET_BOTH;
}

/* Without blank or repeated ones. */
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

void wl_document_run_filters(WlDocument *self)
{
    static const WlWork work = {run, apply, free_request, NULL};
    g_autoptr(GVariant) tidied = tidy(self->scene->filters);
    wl_scene_set_filters(self->scene, tidied);
    WlListing all = wl_scene_listing(self->scene, NULL);
    Request *request = g_new0(Request, 1);
    request->passed[TARGET_BOTH] = wl_listing_copy(&all);

    for (guint target = 0; target < N_TARGETS; target++)
        request->filters[target] =
            g_ptr_array_new_with_free_func((GDestroyNotify)g_ptr_array_unref);
    g_ptr_array_set_size(self->filter_errors, 0);
    for (gsize i = 0; i < g_variant_n_children(self->scene->filters); i++) {
        const char *target, *expression;
        g_variant_get_child(self->scene->filters, i, "(&s&s)", &target, &expression);
        g_autoptr(GError) error = NULL;
        GPtrArray *filter = wl_listing_parse_filter(&all, expression, NULL, &error);
        g_ptr_array_add(self->filter_errors, filter ? NULL : g_strdup(error->message));
        if (filter)
            g_ptr_array_add(request->filters[find_target(target)], filter);
    }
    wl_background_start(&self->filtering, &work, request, self);
    wl_document_changed(self, WL_CHANGE_FILTERS);
}

static void set_filters(WlDocument *self, GVariant *floating)
{
    g_autoptr(GVariant) given = g_variant_ref_sink(floating), filters = tidy(given);
    if (g_variant_equal(filters, self->scene->filters))
        return;
    wl_scene_set_filters(self->scene, filters);
    wl_document_run_filters(self);
}

/* Changes the filter at `index`, or adds one past the last. NULL keeps a part as it is. */
static void edit(WlDocument *self, gsize index, const char *new_target, const char *new_expression)
{
    GVariantBuilder state;
    g_variant_builder_init(&state, G_VARIANT_TYPE("a(ss)"));
    gsize count = g_variant_n_children(self->scene->filters);
    for (gsize i = 0; i <= count; i++) {
        const char *target = "", *expression = "";
        if (i < count)
            g_variant_get_child(self->scene->filters, i, "(&s&s)", &target, &expression);
        g_variant_builder_add(&state, "(ss)", i == index && new_target ? new_target : target,
                              i == index && new_expression ? new_expression : expression);
    }
    set_filters(self, g_variant_builder_end(&state));
}

void wl_document_add_filter(WlDocument *self, const char *target, const char *expression)
{
    edit(self, g_variant_n_children(self->scene->filters), target, expression);
}

void wl_document_retarget_filter(WlDocument *self, guint index, const char *target)
{
    edit(self, index, target, target ? NULL : "");
}

void wl_document_clear_filters(WlDocument *self)
{
    set_filters(self, g_variant_new("a(ss)", NULL));
}

const char *wl_document_filter_error(WlDocument *self, guint index)
{
    return self->filter_errors->pdata[index];
}

gboolean wl_document_is_filtering(WlDocument *self)
{
    return self->filtering != NULL;
}

WlListing wl_document_listed(WlDocument *self)
{
    return wl_scene_listing(self->scene, self->listed);
}

WlListing wl_document_ticked(WlDocument *self)
{
    WlListing ticked = wl_scene_listing(self->scene, NULL);
    for (guint source = 0; source < ticked.n_parts; source++)
        ticked.parts[source].events = wl_scene_source(self->scene, source)->filter;
    return ticked;
}
