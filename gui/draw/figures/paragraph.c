#include "figures/paragraph.h"

#include <math.h>
#include <string.h>

#include "base/text.h"

static char *reword_users_text(WlCanvas *canvas, const char *text)
{
    g_autoptr(GString) printable = g_string_new(NULL);
    wl_append_printable(printable, text, strlen(text), WL_TEXT_KEEP_LINES);
    return g_strdup(wl_shown_name(canvas->namer, WL_NAME_TEXT, printable->str));
}

PangoAttrList *wl_hold_together(const char *text)
{
    PangoAttrList *attributes = pango_attr_list_new();
    pango_attr_list_insert(attributes, pango_attr_insert_hyphens_new(FALSE));
    g_autoptr(GRegex) units = g_regex_new(
        "\\d ([mµn]?s|[kMG]i?B|[MG]?Hz)\\b|[≥<] \\d|\\b(RT|nice|CPU|IRQ) -?\\d|\\w[-/]\\w", 0, 0,
        NULL);
    g_autoptr(GMatchInfo) match = NULL;
    for (g_regex_match(units, text, 0, &match); g_match_info_matches(match);
         g_match_info_next(match, NULL)) {
        int start, end;
        g_match_info_fetch_pos(match, 0, &start, &end);
        PangoAttribute *unbroken = pango_attr_allow_breaks_new(FALSE);
        unbroken->start_index = start;
        unbroken->end_index = end;
        pango_attr_list_insert(attributes, unbroken);
    }
    return attributes;
}

/* Kerning narrows the space after a digit until "chrt -p 71 308" seems to hold one number. */
static void keep_numbers_apart(PangoAttrList *attributes, const char *text)
{
    for (guint i = 0; text[i]; i++) {
        if (!g_ascii_isdigit(text[i]) || text[i + 1] != ' ' || !g_ascii_isdigit(text[i + 2]))
            continue;
        PangoAttribute *wider = pango_attr_letter_spacing_new(2 * PANGO_SCALE);
        wider->start_index = i + 1;
        wider->end_index = i + 2;
        pango_attr_list_insert(attributes, wider);
    }
}

PangoLayout *wl_paragraph_new(WlCanvas *canvas, const char *text, WlType type, double width)
{
    g_autofree char *shown = type.is_users ? reword_users_text(canvas, text) : g_strdup(text);
    pango_font_description_set_absolute_size(canvas->font, type.size * PANGO_SCALE);
    pango_font_description_set_weight(canvas->font,
                                      type.bold ? PANGO_WEIGHT_BOLD : PANGO_WEIGHT_NORMAL);
    PangoLayout *paragraph = pango_layout_new(canvas->pango);
    g_autoptr(PangoAttrList) attributes = wl_hold_together(shown);
    keep_numbers_apart(attributes, shown);
    pango_layout_set_font_description(paragraph, canvas->font);
    pango_layout_set_auto_dir(paragraph, type.is_users);
    pango_layout_set_wrap(paragraph, PANGO_WRAP_WORD_CHAR);
    pango_layout_set_width(paragraph, pango_units_from_double(MAX(width, 1)));
    pango_layout_set_attributes(paragraph, attributes);
    pango_layout_set_text(paragraph, shown, -1);
    return paragraph;
}

double wl_paragraph_width(PangoLayout *paragraph)
{
    PangoRectangle extents;
    pango_layout_get_extents(paragraph, NULL, &extents);
    return ceil(pango_units_to_double(extents.width));
}

double wl_paragraph_height(PangoLayout *paragraph)
{
    PangoRectangle extents;
    pango_layout_get_extents(paragraph, NULL, &extents);
    return *pango_layout_get_text(paragraph) ? ceil(pango_units_to_double(extents.height)) : 0;
}
