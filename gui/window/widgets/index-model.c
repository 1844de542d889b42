#include "widgets/index-model.h"

struct _WlIndexModel {
    GObject parent;
    GArray *indices;
};

static GType get_item_type(GListModel *model)
{
    return G_TYPE_OBJECT;
}

static guint get_n_items(GListModel *model)
{
    return WL_INDEX_MODEL(model)->indices->len;
}

static gpointer get_item(GListModel *model, guint position)
{
    if (position >= get_n_items(model))
        return NULL;
    GObject *item = g_object_new(G_TYPE_OBJECT, NULL);
    g_object_set_data(
        item, "index",
        GUINT_TO_POINTER(g_array_index(WL_INDEX_MODEL(model)->indices, guint32, position)));
    return item;
}

static void init_list_model(GListModelInterface *interface)
{
    interface->get_item_type = get_item_type;
    interface->get_n_items = get_n_items;
    interface->get_item = get_item;
}

G_DEFINE_FINAL_TYPE_WITH_CODE(WlIndexModel, wl_index_model, G_TYPE_OBJECT,
                              G_IMPLEMENT_INTERFACE(G_TYPE_LIST_MODEL, init_list_model))

WlIndexModel *wl_index_model_new(void)
{
    return g_object_new(WL_TYPE_INDEX_MODEL, NULL);
}

void wl_index_model_take(WlIndexModel *self, GArray *indices)
{
    g_autoptr(GArray) old = self->indices;
    self->indices = indices;
    g_list_model_items_changed(G_LIST_MODEL(self), 0, old->len, indices->len);
}

void wl_index_model_count_to(WlIndexModel *self, guint count)
{
    GArray *indices = g_array_sized_new(FALSE, FALSE, sizeof(guint32), count);
    for (guint32 i = 0; i < count; i++)
        g_array_append_val(indices, i);
    wl_index_model_take(self, indices);
}

void wl_index_model_recount(WlIndexModel *self, guint count)
{
    guint before = self->indices->len, kept = MIN(before, count);
    g_array_set_size(self->indices, count);
    for (guint32 i = kept; i < count; i++)
        g_array_index(self->indices, guint32, i) = i;
    if (before != count)
        g_list_model_items_changed(G_LIST_MODEL(self), kept, before - kept, count - kept);
}

guint32 wl_index_of_item(gpointer item)
{
    return GPOINTER_TO_UINT(g_object_get_data(item, "index"));
}

static void wl_index_model_finalize(GObject *object)
{
    g_array_unref(WL_INDEX_MODEL(object)->indices);
    G_OBJECT_CLASS(wl_index_model_parent_class)->finalize(object);
}

static void wl_index_model_class_init(WlIndexModelClass *class)
{
    G_OBJECT_CLASS(class)->finalize = wl_index_model_finalize;
}

static void wl_index_model_init(WlIndexModel *self)
{
    self->indices = g_array_new(FALSE, FALSE, sizeof(guint32));
}
