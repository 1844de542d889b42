foreach name : ['columns', 'tracks', 'store', 'settings', 'units']
  executable('test-' + name, 'test-' + name + '.c', dependencies: model)
endforeach
executable('test-drawing', 'test-drawing.c', dependencies: draw)
