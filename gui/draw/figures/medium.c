#include "figures/figure.h"

/* A slide is laid out as a window this wide, so its smallest text is 10 points. */
#define SLIDE_WIDTH 960.0
#define LEAST_WIDTH 400.0
#define LEAST_HEIGHT 400.0

static const struct {
    const char *name;
    WlMedium medium;
} presets[WL_N_PRESETS] = {
    [WL_PRESET_SLIDE] = {"slide", {1920, 1080, FALSE, 2, 144, 32, 25, 15.5}},
    [WL_PRESET_COLUMN] = {"column", {1050, 0, TRUE, 2.625, 300, 4, 15, 12.5}},
    [WL_PRESET_PAGE] = {"page", {2100, 0, TRUE, 3, 300, 4, 17, 13}},
};

static const struct {
    const char *name, *theme;
    gboolean is_transparent;
} papers[WL_N_PAPERS] = {
    [WL_PAPER_LIGHT] = {"light", "light", FALSE},
    [WL_PAPER_DARK] = {"dark", "dark", FALSE},
    [WL_PAPER_GREYSCALE] = {"greyscale", "greyscale", FALSE},
    [WL_PAPER_TRANSPARENT] = {"transparent", "light", TRUE},
    [WL_PAPER_TRANSPARENT_DARK] = {"transparent-dark", "dark", TRUE},
};

WlMedium wl_medium_of_preset(WlPreset preset)
{
    return presets[preset].medium;
}

WlMedium wl_medium_of_size(int width, int height)
{
    WlMedium medium = presets[WL_PRESET_SLIDE].medium;
    medium.width = width;
    medium.height = height;
    medium.dpi = 72;
    medium.scale = MIN(width / SLIDE_WIDTH, height / LEAST_HEIGHT);
    medium.scale = MAX(medium.scale, MIN(width / LEAST_WIDTH, 1));
    double share = MIN(width / medium.scale / SLIDE_WIDTH, 1);
    medium.margin *= share;
    medium.title_size = MAX(medium.title_size * share, presets[WL_PRESET_COLUMN].medium.title_size);
    medium.caption_size =
        MAX(medium.caption_size * share, presets[WL_PRESET_COLUMN].medium.caption_size);
    return medium;
}

static gboolean parse_side(const char *text, guint64 *side)
{
    return g_ascii_string_to_unsigned(text, 10, WL_MIN_FIGURE_SIDE, WL_MAX_FIGURE_SIDE, side, NULL);
}

gboolean wl_medium_parse(const char *text, WlMedium *medium)
{
    for (WlPreset preset = 0; preset < WL_N_PRESETS; preset++) {
        if (g_str_equal(text, presets[preset].name)) {
            *medium = presets[preset].medium;
            return TRUE;
        }
    }
    g_auto(GStrv) sides = g_strsplit(text, "x", 2);
    guint64 width, height;
    if (!sides[0] || !sides[1] || !parse_side(sides[0], &width) || !parse_side(sides[1], &height))
        return FALSE;
    *medium = wl_medium_of_size((int)width, (int)height);
    return TRUE;
}

gboolean wl_paper_parse(const char *name, WlPaper *paper)
{
    if (g_str_equal(name, "grayscale"))
        name = "greyscale";
    for (WlPaper known = 0; known < WL_N_PAPERS; known++) {
        if (g_str_equal(name, papers[known].name)) {
            *paper = known;
            return TRUE;
        }
    }
    return FALSE;
}

const WlTheme *wl_paper_theme(WlPaper paper)
{
    return wl_theme_find(papers[paper].theme);
}

gboolean wl_paper_is_transparent(WlPaper paper)
{
    return papers[paper].is_transparent;
}
