window_sources = files(
  'appearance.c',
  'application.c',
  'arguments.c',
  'background.c',
  'chart-view.c',
  'choosers.c',
  'delivery.c',
  'document.c',
  'first-view.c',
  'history.c',
  'index-model.c',
  'keys.c',
  'menus.c',
  'notes/notes-page.c',
  'notes/notes.c',
  'opening.c',
  'outline-view.c',
  'panes.c',
  'parts.c',
  'picture.c',
  'prompt.c',
  'query.c',
  'recent.c',
  'rows/row-picker.c',
  'rows/rows.c',
  'rows/toggling.c',
  'sessions/file-part.c',
  'sessions/keeper.c',
  'sessions/places.c',
  'sessions/reload.c',
  'sessions/sessions.c',
  'sessions/traces.c',
  'settings.c',
  'swatch.c',
  'tasks/task-entry.c',
  'tasks/task-list.c',
  'timeline/actions.c',
  'timeline/description.c',
  'timeline/headings.c',
  'timeline/menu.c',
  'timeline/notes-lane.c',
  'timeline/pointer.c',
  'timeline/timeline.c',
  'timeline/toolbar.c',
  'travel/landmarks.c',
  'travel/travel.c',
  'typed-time.c',
  'welcome.c',
  'widgets.c',
  'window.c',
  'workspace.c',
)
window_sources += gnome.compile_resources('window-resources', 'window.gresource.xml')
subdir('activity')
subdir('events')
subdir('figures')
subdir('incidents')
subdir('record')

window_public = declare_dependency(
  compile_args: [
    '-DWL_RESOURCES="/org/wakeline/Wakeline"',
    '-DGDK_VERSION_MIN_REQUIRED=GDK_VERSION_4_8',
    '-DADW_VERSION_MIN_REQUIRED=ADW_VERSION_1_2',
  ],
  include_directories: '.',
  dependencies: [
    draw,
    json_glib,
    dependency('gtk4', version: '>= 4.8'),
    dependency('libadwaita-1', version: '>= 1.2'),
  ],
)
# Whole, or the linker would drop the resources, to which nothing refers.
window = declare_dependency(
  link_whole: static_library('window', window_sources, dependencies: window_public),
  dependencies: window_public,
)
window_program = declare_dependency(sources: files('main.c'), dependencies: window)
