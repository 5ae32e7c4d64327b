sources += files('copies.c', 'host_call.c', 'listed_terms.c', 'pipeline.c', 'routes.c', 'slices.c', 'split_rows.c', 'staging.c')
