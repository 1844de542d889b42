/* Stack samples, of Perfetto's perf recorder and of other profilers. */
#pragma once

#include "readers/perfetto/tracks.h"

typedef struct WlSamples WlSamples;

WlSamples *wl_samples_new(WlSlices *slices);
void wl_samples_free(WlSamples *self);
/* A PerfSample, and a StackSample. */
WlPacketResult wl_samples_read_perf(WlSamples *self, const WlSequence *sequence,
                                    const WlProtoField *sample, WlClockTime time);
WlPacketResult wl_samples_read_other(WlSamples *self, const WlSequence *sequence,
                                     const WlProtoField *sample, WlClockTime time);
/* ModuleSymbols, which a symbolizer appends to the file. */
void wl_samples_take_symbols(WlSamples *self, const WlProtoField *symbols);
/* Gives the frames those names, and warns of samples that were lost. */
void wl_samples_finish(WlSamples *self, WlBuilder *builder);
