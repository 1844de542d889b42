executable('print-stacks', 'print-stacks.c', dependencies: model)
executable('load-all', 'load-all.c', dependencies: model)
executable('watch-load', 'watch-load.c', dependencies: model)
