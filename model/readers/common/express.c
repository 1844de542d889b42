#include "readers/common/express.h"

void wl_express_close(WlExpressBatch batch, WlExpressNotes *notes, WlIntake *intake)
{
    WlStream *stream = intake->log.stream;
    guint32 first = stream->length, *counts = intake->log.type_counts;
    memcpy(stream->times + first, notes->times, batch.length * sizeof *notes->times);
    memcpy(stream->locations + first, notes->locations, batch.length * sizeof *notes->locations);
    memcpy(stream->types + first, notes->types, batch.length * sizeof *notes->types);
    for (gsize i = 0; i < batch.length; i++)
        counts[notes->types[i]]++;
    for (gsize i = 0; i < batch.n_runs; i++)
        notes->runs[i].first += first;
    wl_array_append(stream->runs, notes->runs, batch.n_runs);
    stream->length += batch.length;
    stream->last_pid = batch.pid;
    intake->last_time = stream->last_block.time + (WlTime)batch.time;
}
