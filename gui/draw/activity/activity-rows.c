#include "row.h"

const WlRowClass *const wl_activity_rows[] = {NULL};
