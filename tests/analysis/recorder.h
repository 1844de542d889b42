/* Makes a trace from events whose fields are given as text. */
#pragma once

#include "readers/common/builder.h"

typedef struct Recorder Recorder;

Recorder *recorder_new(guint n_cpus);
/* `fields` is "name=value name=value", with the same names for every event of a type. */
void recorder_add(Recorder *self, WlEvent event, const char *type, const char *fields);
void recorder_lose(Recorder *self, int cpu);
/* Frees the recorder. */
WlTrace *recorder_finish(Recorder *self);
