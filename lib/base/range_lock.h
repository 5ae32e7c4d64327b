/* A readers-writer lock on ranges of addresses. Threads wait for one another, first come first served, only
 * where one writes what the other uses. It allocates nothing, and a forked child finds it free.
 *
 * A lock is taken in one or more groups, and two locks are compared only if they share one. Each lock also
 * reads its groups' own addresses, so one that writes that address has the group to itself. */
#ifndef GVI_BASE_RANGE_LOCK_H
#define GVI_BASE_RANGE_LOCK_H

#include <stdatomic.h>
#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

enum { GVI_LOCK_SLOTS = 256, GVI_MAX_RANGES = 128 };

/* The slots that have lately held a lock in the group. It starts as zeros. */
typedef struct {
    atomic_uint count; /* never less than the bits that are set */
    _Atomic uint64_t slots[GVI_LOCK_SLOTS / 64];
} gvi_lock_group;

typedef struct {
    uintptr_t start, end;
    bool written;
} gvi_range;

typedef struct {
    unsigned count;
    gvi_range items[GVI_MAX_RANGES];
} gvi_ranges;

/* Once the set is full its last range grows instead, which can only add waits. */
void gvi_add_range(gvi_ranges *ranges, uintptr_t start, size_t bytes, bool written);

/* What a thread holds. */
typedef struct gvi_range_lock gvi_range_lock;

/* `ranges` includes the address of each group. If this thread already holds a lock, that one must cover
 * these ranges, and this gives NULL. */
gvi_range_lock *gvi_lock_ranges(const gvi_ranges *ranges, gvi_lock_group *const *groups, size_t group_count);

/* A cheaper way in for brief work: it locks the whole group, unless another thread uses that too. If it gives
 * false, call gvi_lock_ranges. */
bool gvi_try_lock_group(gvi_range_lock **lock, gvi_lock_group *group);

void gvi_release_ranges(gvi_range_lock *lock);

static inline void gvi_unlock_ranges(gvi_range_lock *lock) {
    if (lock) gvi_release_ranges(lock);
}

/* Around a call to the user's code, which may take locks of its own. A suspended lock keeps out all but the
 * locks that are taken during a suspension, by any thread. Those wait for nothing that is waiting for them.
 */
gvi_range_lock *gvi_suspend_ranges(void);
void gvi_resume_ranges(gvi_range_lock *lock);

/* Waits for the locks that are now held in the group, unless this thread holds one. It passes over suspended
 * locks and those queued behind them, since the user's code may be waiting for this thread. */
void gvi_wait_for_group(gvi_lock_group *group);
bool gvi_is_group_idle(gvi_lock_group *group);

#endif
