subdir('analysis')
subdir('readers')
subdir('unit')
