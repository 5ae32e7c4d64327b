#include "base/moves.h"

#include <string.h>

#include "base/cpu_limit.h"
#include "base/host_memory.h"
#include "base/tuning.h"
#include "base/workers.h"

static void copy_past_the_cache(char *to, const char *from, size_t bytes) {
    size_t done = GVI_MIN(-(uintptr_t)to % GVI_CACHE_LINE, bytes);
    memcpy(to, from, done);
    for (; bytes - done >= GVI_CACHE_LINE; done += GVI_CACHE_LINE) {
        if (bytes - done > GVI_COPY_PREFETCH_BYTES)
            __builtin_prefetch(from + done + GVI_COPY_PREFETCH_BYTES, 0, 2);
        gvi_store_line_uncached(to + done, from + done);
    }
    gvi_finish_uncached_stores();
    memcpy(to + done, from + done, bytes - done);
}

GVI_INLINE void copy_each(gvi_move move, size_t size) {
    for (gvi_i64 i = 0; i < (gvi_i64)move.count; i++)
        memcpy(move.to.data + i * move.to.stride * (gvi_i64)size,
               move.from.data + i * move.from.stride * (gvi_i64)size, size);
}

static void make_move(gvi_move move) {
    bool packed = move.to.stride == 1 && move.from.stride == 1;
    if (packed && move.bypasses_cache && GVI_HAS_UNCACHED_STORES)
        copy_past_the_cache(move.to.data, move.from.data, move.count * move.size);
    else if (packed || move.count == 1)
        memcpy(move.to.data, move.from.data, move.count * move.size);
    else if (move.size == 1)
        copy_each(move, 1);
    else if (move.size == 2)
        copy_each(move, 2);
    else if (move.size == 4)
        copy_each(move, 4);
    else if (move.size == 8)
        copy_each(move, 8);
    else
        copy_each(move, move.size);
}

static void make_move_in_runs(gvi_move move) {
    gvi_operand *shaped = move.to.stride ? &move.from : &move.to,
                *packed = move.to.stride ? &move.to : &move.from;
    char *origin = shaped->data;
    gvi_cursor cursor = gvi_seek(move.layout, move.first);
    move.bypasses_cache = false;
    for (size_t left = move.count; left > 0; left -= move.count, gvi_next_run(&cursor)) {
        move.count = GVI_MIN(left, gvi_run_length(&cursor));
        *shaped = (gvi_operand){origin + cursor.offset * (ptrdiff_t)move.size, cursor.step};
        make_move(move);
        packed->data += move.count * move.size;
    }
}

static size_t tasks_of(const gvi_move *move) {
    return (move->count * move->size + GVI_COPY_TASK_BYTES - 1) / GVI_COPY_TASK_BYTES;
}

static void run_task(void *context, size_t task, int worker) {
    (void)worker;
    const gvi_move *move = context;
    for (; task >= tasks_of(move); move++) task -= tasks_of(move);
    gvi_move part = *move;
    size_t length = GVI_COPY_TASK_BYTES / part.size, first = task * length;
    part.to.data += (gvi_i64)(first * part.size) * part.to.stride;
    part.from.data += (gvi_i64)(first * part.size) * part.from.stride;
    part.count = GVI_MIN(length, part.count - first);
    part.first += first;
    (part.layout ? make_move_in_runs : make_move)(part);
}

void gvi_make_moves(const gvi_move *moves, size_t count) {
    size_t bytes = 0, tasks = 0;
    for (size_t i = 0; i < count; i++) {
        bytes += moves[i].count * moves[i].size;
        tasks += tasks_of(&moves[i]);
    }
    size_t threads = GVI_MIN(bytes / GVI_COPY_THREAD_BYTES, (size_t)GVI_COPY_THREADS);
    if (threads > 1) threads = GVI_MIN(threads, (size_t)gvi_thread_limit());
    gvi_run_tasks(run_task, (void *)moves, tasks, (int)threads);
}
