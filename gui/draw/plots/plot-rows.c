#include "row.h"

const WlRowClass *const wl_plot_rows[] = {NULL};
