window_sources += files(
  'chart-request.c',
  'chart-view.c',
  'compare-window.c',
  'duration-entry.c',
  'incidents-page.c',
  'incidents.c',
  'latency-page.c',
  'parts-view.c',
  'query.c',
  'statistics-page.c',
  'table-data.c',
  'table-view.c',
  'why-page.c',
)
window_sources += gnome.compile_resources(
  'incidents-resources',
  'incidents.gresource.xml',
  c_name: 'incidents',
)
