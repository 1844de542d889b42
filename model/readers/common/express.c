#include "readers/common/express.h"

void wl_express_close(WlExpressLane lane, WlExpressNotes *notes, WlIntake *intake)
{
    WlStream *stream = intake->log.stream;
    guint32 first = stream->length, *counts = intake->log.type_counts;
    memcpy(stream->times + first, notes->times, lane.length * sizeof *notes->times);
    memcpy(stream->locations + first, notes->locations, lane.length * sizeof *notes->locations);
    memcpy(stream->types + first, notes->types, lane.length * sizeof *notes->types);
    for (gsize i = 0; i < lane.length; i++)
        counts[notes->types[i]]++;
    for (gsize i = 0; i < lane.n_runs; i++)
        notes->runs[i].first += first;
    g_array_append_vals(stream->runs, notes->runs, lane.n_runs);
    stream->length += lane.length;
    stream->last_pid = lane.pid;
    intake->last_time = stream->last_block.time + (WlTime)lane.time;
}
