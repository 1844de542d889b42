window_sources += files(
  'chart-request.c',
  'compare-window.c',
  'incidents-page.c',
  'incidents.c',
  'latency-page.c',
  'parts-view.c',
  'statistics-page.c',
  'statistics.c',
  'table-data.c',
  'table-view.c',
  'visit.c',
  'why-page.c',
)
window_sources += gnome.compile_resources(
  'incidents-resources',
  'incidents.gresource.xml',
  c_name: 'incidents',
)
