sources += files('hot_calls.c', 'loop_times.c', 'loops.c', 'relaunch.c')
