subdir('analysis')
subdir('readers')
subdir('unit')
subdir('capture')
