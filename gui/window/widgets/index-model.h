/* A list model of plain numbers, for lists whose rows look up their contents when bound. */
#pragma once

#include <gio/gio.h>

#define WL_TYPE_INDEX_MODEL (wl_index_model_get_type())
G_DECLARE_FINAL_TYPE(WlIndexModel, wl_index_model, WL, INDEX_MODEL, GObject)

WlIndexModel *wl_index_model_new(void);
/* Takes `indices`, of guint32, in place of the old ones. */
void wl_index_model_take(WlIndexModel *self, GArray *indices);
/* 0 to `count` - 1. */
void wl_index_model_count_to(WlIndexModel *self, guint count);
/* For a model that counts from 0. Rows that stay are not made again, which takes GTK 100 ms. */
void wl_index_model_recount(WlIndexModel *self, guint count);

/* The number that one of the model's items stands for. */
guint32 wl_index_of_item(gpointer item);
