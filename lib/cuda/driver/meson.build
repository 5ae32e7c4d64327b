sources += files('allocator.c', 'capture.c', 'context.c', 'device.c', 'diagnosis.c', 'entry_points.c',
                 'errors.c', 'graph_resources.c', 'index_records.c', 'join.c', 'mailbox.c', 'modules.c',
                 'pauses.c', 'pending_frees.c', 'pinned.c', 'queue.c', 'scratch.c', 'spare_memory.c', )
