executable('print-stacks', 'print-stacks.c', dependencies: model)
