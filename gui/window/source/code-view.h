/* Lines of code with their numbers, one of them marked. */
#pragma once

#include <gtk/gtk.h>

#include "source/excerpt.h"

#define WL_TYPE_CODE_VIEW (wl_code_view_get_type())
G_DECLARE_FINAL_TYPE(WlCodeView, wl_code_view, WL, CODE_VIEW, GtkTextView)

/* Marks `line` and scrolls to it, if the excerpt has it. */
void wl_code_view_show(WlCodeView *self, const WlSourceExcerpt *excerpt, int line);
