executable('test-event-sets', 'test-event-sets.c', dependencies: model)
