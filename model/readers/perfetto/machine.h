/* What a Perfetto trace says of the machine, its processes and how it was recorded. */
#pragma once

#include "readers/perfetto/layouts.h"

void wl_perfetto_take_system_info(WlTrace *trace, WlLayouts *layouts, const WlProtoField *info);
void wl_perfetto_take_processes(WlBuilder *builder, const WlProtoField *tree);
void wl_perfetto_take_config(WlTrace *trace, const WlProtoField *config);
