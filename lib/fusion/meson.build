sources += files('fuse.c', 'group.c', 'spliced_cache.c')
