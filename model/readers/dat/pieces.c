#include "readers/dat/pieces.h"

#include "base/compare.h"

#define LEAST_PAGES 8

static guint64 size_of(const WlDatPiece *piece)
{
    return (piece->end_page - piece->first_page) * piece->stream->extent.page_size;
}

static int compare_sizes(gconstpointer a, gconstpointer b)
{
    return WL_COMPARE(size_of(b), size_of(a));
}

static void cut_stream(GArray *pieces, WlDatStream *stream, guint64 share)
{
    WlDatPiece rest = wl_dat_whole_piece(stream);
    /* Each piece unpacks whole chunks, so small pieces would each hold the same large one. */
    for (guint i = 0; i < stream->chunks.chunks->len; i++)
        share = MAX(share, g_array_index(stream->chunks.chunks, WlChunk, i).size);
    guint64 n_pages = MAX(share / stream->extent.page_size, LEAST_PAGES);
    while (rest.end_page - rest.first_page >= n_pages + LEAST_PAGES) {
        WlDatPiece piece = rest;
        piece.end_page = piece.first_page + n_pages;
        piece.progress = rest.progress / (rest.end_page - rest.first_page) * n_pages;
        g_array_append_val(pieces, piece);
        rest.first_page = piece.end_page;
        rest.progress -= piece.progress;
        rest.intake = wl_intake_new_sequel(stream->intake);
    }
    g_array_append_val(pieces, rest);
}

GArray *wl_dat_cut_streams(WlDatStream *streams, guint n_streams, WlRange kept)
{
    guint64 total = 0;
    for (guint i = 0; i < n_streams; i++)
        total += streams[i].chunks.size;
    /* The walk itself searches for a part. */
    guint n_shares = kept.from > 0 || kept.to < WL_TIME_MAX ? 1 : wl_count_threads();
    GArray *pieces = g_array_new(FALSE, FALSE, sizeof(WlDatPiece));
    for (guint i = 0; i < n_streams; i++)
        cut_stream(pieces, &streams[i], total / n_shares);
    g_array_sort(pieces, compare_sizes);
    return pieces;
}

static int compare_places(gconstpointer a, gconstpointer b)
{
    const WlDatPiece *left = a, *right = b;
    return left->stream != right->stream ? WL_COMPARE(left->stream, right->stream)
                                         : WL_COMPARE(left->first_page, right->first_page);
}

static void join_piece(WlDatPiece *piece, guint64 last_stamp, const WlPageContext *context)
{
    WlIntake *intake = piece->stream->intake;
    gboolean is_joined = piece->opening_stamp >= last_stamp && wl_job_check(context->job, NULL) &&
                         wl_intake_join(intake, piece->intake);
    wl_intake_free(piece->intake);
    if (is_joined)
        return;
    *piece = (WlDatPiece){piece->stream, intake, piece->first_page, piece->end_page,
                          .last_stamp = last_stamp};
    wl_dat_walk_pages(piece, context);
}

typedef struct {
    WlDatPiece *pieces;
    guint *firsts; /* Of each stream's pieces, and then their count. */
    const WlPageContext *context;
} Joining;

static void join_stream(guint index, gpointer data)
{
    const Joining *joining = data;
    for (guint i = joining->firsts[index]; i < joining->firsts[index + 1]; i++) {
        WlDatPiece *piece = &joining->pieces[i];
        if (piece->first_page > 0)
            join_piece(piece, piece[-1].last_stamp, joining->context);
        piece->stream->damaged_pages += piece->damaged_pages;
        piece->stream->marks_losses |= piece->marks_losses;
    }
}

void wl_dat_join_pieces(GArray *pieces, const WlPageContext *context)
{
    g_array_sort(pieces, compare_places);
    g_autofree guint *firsts = g_new(guint, pieces->len + 1);
    guint n_streams = 0;
    for (guint i = 0; i < pieces->len; i++)
        if (g_array_index(pieces, WlDatPiece, i).first_page == 0)
            firsts[n_streams++] = i;
    firsts[n_streams] = pieces->len;
    wl_parallel_for(n_streams, join_stream,
                    &(Joining){(WlDatPiece *)pieces->data, firsts, context});
}
