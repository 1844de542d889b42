#pragma once

/* From now on, an allocation that fails ends the program with a message and status 1. */
void wl_exit_when_out_of_memory(void);
