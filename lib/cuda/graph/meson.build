sources += files('hot_calls.c', 'plan.c', 'relaunch.c')
