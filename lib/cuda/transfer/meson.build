sources += files('copies.c', 'host_call.c', 'pipeline.c', 'staging.c')
