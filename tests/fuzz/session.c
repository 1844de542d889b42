/*
 * The input is a session, ours or KernelShark's. It is laid on a sample trace, never on the files
 * that it names, and painted; the scene must then save as a session that can be read.
 */
#include "target.h"

#include "paint.h"
#include "readers/load.h"
#include "row-kinds.h"
#include "session/session.h"

#define WIDTH 400
#define HEIGHT 300

static void paint(const WlScene *scene)
{
    static WlCanvas *canvas;
    if (!canvas)
        canvas = wl_canvas_new("Sans");
    g_auto(WlLayout) layout = {0};
    wl_layout_init(&layout, scene, (WlBox){0, 0, WIDTH, HEIGHT},
                   (WlLayoutOptions){.has_overview = TRUE, .heading_width = WL_HEADING_WIDTH});
    cairo_surface_t *surface = cairo_image_surface_create(CAIRO_FORMAT_RGB24, WIDTH, HEIGHT);
    wl_canvas_begin(canvas, surface, WIDTH, HEIGHT, 1, wl_theme_find("light"));
    wl_paint(canvas, scene, &layout);
    wl_canvas_end(canvas);
    cairo_surface_destroy(surface);
}

int LLVMFuzzerTestOneInput(const guint8 *data, size_t size)
{
    static WlTrace *trace;
    if (!trace)
        trace = wl_trace_load(SAMPLE_TRACE, NULL, NULL);
    g_autoptr(GError) error = NULL;
    wl_session_is_file(scratch_file("input", data, size));
    g_autoptr(WlSession) session = wl_session_read("input", &error);
    g_assert_true(!session != !error);
    if (!session)
        return 0;

    g_autoptr(WlScene) scene = wl_scene_new(&wl_row_kinds, trace, NULL);
    wl_session_apply(session, scene);
    wl_session_apply_notes(session, scene);
    paint(scene);

    g_autoptr(WlSession) saved = wl_session_of_scene(scene);
    wl_session_write(saved, "saved" WL_SESSION_SUFFIX, &error);
    g_assert_no_error(error);
    g_autoptr(WlSession) again = wl_session_read("saved" WL_SESSION_SUFFIX, &error);
    g_assert_no_error(error);
    g_assert_cmpuint(again->rows->len, ==, saved->rows->len);
    return 0;
}
