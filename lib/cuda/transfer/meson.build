sources += files('copies.c', 'host_call.c', 'pipeline.c', 'routes.c', 'slices.c', 'split_rows.c', 'staging.c')
