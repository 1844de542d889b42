/* The suspects by start, read as a binary tree whose nodes know the latest end below them. */
#include "incidents/overlaps.h"

#include "base/compare.h"

typedef struct {
    WlTime start, end, latest_end;
    guint32 index;
} Node;

struct WlOverlaps {
    WlArray *nodes;
};

static int compare_starts(gconstpointer a, gconstpointer b)
{
    return WL_COMPARE(((const Node *)a)->start, ((const Node *)b)->start);
}

static int compare_indices(gconstpointer a, gconstpointer b)
{
    return WL_COMPARE(*(const guint32 *)a, *(const guint32 *)b);
}

static WlTime summarise(Node *nodes, guint count)
{
    if (count == 0)
        return WL_NO_TIME;
    Node *root = nodes + count / 2;
    WlTime left = summarise(nodes, count / 2), right = summarise(root + 1, (count - 1) / 2);
    return root->latest_end = MAX(root->end, MAX(left, right));
}

WlOverlaps *wl_overlaps_new(const WlArray *suspects)
{
    WlOverlaps *self = g_new(WlOverlaps, 1);
    self->nodes = wl_array_new(sizeof(Node));
    for (guint32 i = 0; i < suspects->len; i++) {
        const WlSubject *subject = &g_array_index(suspects, WlSuspect, i).subject;
        wl_array_append(self->nodes, &(Node){subject->start, subject->end, 0, i}, 1);
    }
    wl_array_sort(self->nodes, compare_starts);
    summarise((Node *)self->nodes->data, self->nodes->len);
    return self;
}

void wl_overlaps_free(WlOverlaps *self)
{
    wl_array_free(self->nodes);
    g_free(self);
}

static void search(const Node *nodes, guint count, const WlSubject *stretch, guint32 after,
                   GArray *found)
{
    if (count == 0 || nodes[count / 2].latest_end <= stretch->start)
        return;
    const Node *root = nodes + count / 2;
    search(nodes, count / 2, stretch, after, found);
    if (root->start >= stretch->end)
        return;
    if (root->end > stretch->start && root->index > after)
        g_array_append_val(found, root->index);
    search(root + 1, (count - 1) / 2, stretch, after, found);
}

void wl_overlaps_find(const WlOverlaps *self, const WlSubject *stretch, guint32 after,
                      GArray *found)
{
    g_array_set_size(found, 0);
    search((const Node *)self->nodes->data, self->nodes->len, stretch, after, found);
    g_array_sort(found, compare_indices);
}
