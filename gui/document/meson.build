document_sources = files(
  'activity-rows.c',
  'arrange.c',
  'background.c',
  'document-filters.c',
  'document-rows.c',
  'document.c',
  'focus-rows.c',
  'history.c',
  'labels.c',
  'landmarks.c',
  'query.c',
  'row-data.c',
  'scene.c',
  'traces.c',
  'viewport.c',
  'session/apply.c',
  'session/json-input.c',
  'session/kernelshark-rows.c',
  'session/kernelshark.c',
  'session/places.c',
  'session/read.c',
  'session/session.c',
  'session/write.c',
)

document_public = [model, json_glib]
document = declare_dependency(
  link_with: static_library('document', document_sources, dependencies: document_public),
  include_directories: '.',
  dependencies: document_public,
)
