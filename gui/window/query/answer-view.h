/* The answer to a query, as a table or a plot. */
#pragma once

#include <adwaita.h>

#include "document.h"
#include "query/result.h"

#define WL_TYPE_ANSWER_VIEW (wl_answer_view_get_type())
G_DECLARE_FINAL_TYPE(WlAnswerView, wl_answer_view, WL, ANSWER_VIEW, GtkBox)

void wl_answer_view_set_document(WlAnswerView *self, WlDocument *document);
/* Takes `table`, which is NULL if the query failed. */
void wl_answer_view_show(WlAnswerView *self, WlSqlResult *result, WlTableData *table);
/* In place of an answer. */
void wl_answer_view_say(WlAnswerView *self, const char *text);
/* Dims what is shown, until there is something new. */
void wl_answer_view_wait(WlAnswerView *self);
