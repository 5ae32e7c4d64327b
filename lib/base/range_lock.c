/* A thread lists its ranges in a slot, marks the slot as running, and then reads the other slots of its
 * groups. Of two threads that start together, at least one sees the other and steps back. So threads that
 * don't conflict write only their own slots. Those that do take tickets, as in Lamport's bakery algorithm. */
#include "base/range_lock.h"

#include <pthread.h>
#include <stdalign.h>

#include "base/clock.h"
#include "base/error.h"
#include "base/futex.h"
#include "base/host_memory.h"
#include "base/tuning.h"

/* A slot's state is a phase, a flag, and the number of times that it has been taken. */
enum { FREE, PREPARING, RUNNING, QUEUED, SUSPENDED, PHASE = 7, HAS_SLEEPERS = 8, ONE_USE = 16 };

enum {
    WORDS = GVI_LOCK_SLOTS / 64,
    RESERVED_SLOTS = 16, /* for nested locks, which the holders of all the other slots may be waiting for */
    USES_BETWEEN_PRUNINGS = 1 << 14
};

#define NO_TICKET UINT64_MAX
#define NOT_NESTED ((uint64_t)1 << 63) /* in a ticket, so that nested locks go first */

typedef struct {
    atomic_uintptr_t start, end;
    atomic_bool written;
} listed_range;

/* The ranges have their own cache lines, which nobody writes for as long as a thread repeats a call. */
typedef struct gvi_range_lock {
    alignas(2 * GVI_CACHE_LINE) atomic_uint state;
    _Atomic uint64_t ticket;
    struct thread_locks *owner; /* this and the groups are for the owner alone */
    gvi_lock_group *const *groups, *only_group;
    size_t group_count;
    alignas(2 * GVI_CACHE_LINE) atomic_uint count;
    listed_range ranges[GVI_MAX_RANGES];
} slot;

typedef struct thread_locks {
    slot *usual, *held, *suspended;
    unsigned word; /* with `bit`, the usual slot's place in a group */
    uint64_t bit;
} thread_locks;

static slot slots[GVI_LOCK_SLOTS];
static _Thread_local thread_locks this_thread;

static void free_slots_of_other_threads(void) {
    for (slot *each = slots; each < slots + GVI_LOCK_SLOTS; each++)
        if (each != this_thread.suspended && (each->state & PHASE) != FREE) each->state = FREE;
}

__attribute__((constructor)) static void prepare_for_fork(void) {
    pthread_atfork(NULL, NULL, free_slots_of_other_threads);
}

void gvi_add_range(gvi_ranges *ranges, uintptr_t start, size_t bytes, bool written) {
    gvi_range *range = ranges->items, *end = range + ranges->count;
    while (range < end && (range->start != start || range->end != start + bytes)) range++;
    if (range == end && ranges->count < GVI_MAX_RANGES) {
        ranges->items[ranges->count++] = (gvi_range){start, start + bytes, written};
        return;
    }
    if (range == end) range--;
    if (start < range->start) range->start = start;
    if (start + bytes > range->end) range->end = start + bytes;
    range->written |= written;
}

static gvi_range whole(const gvi_lock_group *group) {
    return (gvi_range){(uintptr_t)group, (uintptr_t)(group + 1), true};
}

static inline bool lists(const slot *own, const gvi_range *ranges, unsigned count) {
    if (own->count != count) return false;
    for (unsigned i = 0; i < count; i++) {
        const listed_range *listed = &own->ranges[i];
        if (listed->start != ranges[i].start || listed->end != ranges[i].end ||
            listed->written != ranges[i].written)
            return false;
    }
    return true;
}

static void list(slot *own, const gvi_range *ranges, unsigned count) {
    for (unsigned i = 0; i < count; i++) {
        atomic_store_explicit(&own->ranges[i].start, ranges[i].start, memory_order_release);
        atomic_store_explicit(&own->ranges[i].end, ranges[i].end, memory_order_release);
        atomic_store_explicit(&own->ranges[i].written, ranges[i].written, memory_order_release);
    }
    atomic_store_explicit(&own->count, count, memory_order_release);
}

/* The list may be changing. Then its owner has yet to read ours, so a wrong "no" does no harm. */
static bool conflicts_with(const slot *other, gvi_range range) {
    for (const listed_range *at = other->ranges, *end = at + other->count; at < end; at++)
        if (at->start < range.end && range.start < at->end && (range.written || at->written)) return true;
    return false;
}

static bool conflict(const slot *own, const slot *other) {
    for (const listed_range *at = own->ranges, *end = at + own->count; at < end; at++)
        if (conflicts_with(other, (gvi_range){at->start, at->end, at->written})) return true;
    return false;
}

static unsigned with_phase(unsigned state, unsigned phase) {
    return (state & ~(unsigned)(PHASE | HAS_SLEEPERS)) | phase;
}

static void set_phase(slot *own, unsigned phase) {
    if (atomic_exchange(&own->state, with_phase(own->state, phase)) & HAS_SLEEPERS)
        gvi_futex_wake_all(&own->state);
}

static inline bool try_take(slot *wanted, unsigned state, unsigned phase) {
    return (state & PHASE) == FREE &&
           atomic_compare_exchange_strong(&wanted->state, &state, with_phase(state + ONE_USE, phase));
}

/* To save an atomic exchange, it may miss a thread that falls asleep just now. So sleeps have a limit. */
static void free_slot(slot *own) {
    unsigned state = atomic_load_explicit(&own->state, memory_order_relaxed);
    atomic_store_explicit(&own->state, with_phase(state, FREE), memory_order_release);
    if (state & HAS_SLEEPERS) gvi_futex_wake_all(&own->state);
}

static void await_change(slot *other, unsigned state) {
    const unsigned flagged = state | HAS_SLEEPERS;
    int64_t until = gvi_nanoseconds() + GVI_LOCK_SPIN_NANOSECONDS;
    for (; ((state = other->state) | HAS_SLEEPERS) == flagged; gvi_pause())
        if (gvi_nanoseconds() >= until && atomic_compare_exchange_strong(&other->state, &state, flagged))
            gvi_futex_wait(&other->state, flagged, &(struct timespec){.tv_nsec = 10000000});
}

static slot *take_lowest(uint64_t *bits, unsigned word) {
    slot *lowest = &slots[word * 64 + (unsigned)__builtin_ctzll(*bits)];
    *bits &= *bits - 1;
    return lowest;
}

/* The slot to wait for, or NULL. In a queue that is the one just ahead, so that an unlock wakes one thread.
 */
static slot *find_blocker(const slot *own, uint64_t ticket, unsigned *blockers_state) {
    slot *blocker = NULL;
    uint64_t latest = 0;
    for (unsigned word = 0; word < WORDS; word++) {
        uint64_t bits = 0;
        for (size_t i = 0; i < own->group_count; i++) bits |= own->groups[i]->slots[word];
        while (bits) {
            slot *other = take_lowest(&bits, word);
            if (other == own || !conflict(own, other)) continue;
            unsigned state = other->state, phase = state & PHASE;
            uint64_t theirs = phase == QUEUED ? other->ticket : 0;
            if (phase < RUNNING || (phase == SUSPENDED && !(ticket & NOT_NESTED)) || theirs > ticket ||
                theirs < latest || !conflict(own, other)) /* the slot may have gone on to another call */
                continue;
            blocker = other;
            latest = theirs;
            *blockers_state = state;
        }
    }
    return blocker;
}

/* The slot is marked as running, and is again when this returns. */
static void wait_for_turn(slot *own, bool is_nested) {
    static _Atomic uint64_t tickets;
    unsigned state;
    if (!find_blocker(own, is_nested ? NO_TICKET & ~NOT_NESTED : NO_TICKET, &state)) return;
    uint64_t ticket = (atomic_fetch_add(&tickets, 1) + 1) | (is_nested ? 0 : NOT_NESTED);
    own->ticket = ticket;
    do {
        set_phase(own, QUEUED);
        for (slot *blocker; (blocker = find_blocker(own, ticket, &state));) await_change(blocker, state);
        set_phase(own, RUNNING);
    } while (find_blocker(own, ticket, &state));
}

/* Forgets the slots that are not in use, so that a thread that is left alone in a group pays for no others.
 */
GVI_RARE static void prune(gvi_lock_group *group) {
    for (unsigned word = 0; word < WORDS; word++) {
        for (uint64_t bits = group->slots[word]; bits;) {
            uint64_t bit = bits & -bits;
            slot *other = take_lowest(&bits, word);
            if (!try_take(other, other->state, PREPARING)) continue;
            if (atomic_fetch_and(&group->slots[word], ~bit) & bit) group->count--;
            free_slot(other);
        }
    }
}

static void take_free_slot(thread_locks *thread) {
    static atomic_uint threads;
    if (thread->usual && try_take(thread->usual, thread->usual->state, PREPARING)) return;
    unsigned usable = GVI_LOCK_SLOTS - (thread->suspended ? 0 : RESERVED_SLOTS), number = threads++ % usable;
    for (unsigned tries = 1; !try_take(&slots[number], slots[number].state, PREPARING); tries++) {
        number = (number + 1) % usable;
        if (tries % usable == 0) nanosleep(&(struct timespec){.tv_nsec = 1000000}, NULL);
    }
    thread->usual = &slots[number];
    thread->word = number / 64;
    thread->bit = (uint64_t)1 << number % 64;
}

static inline bool is_member(const thread_locks *thread, gvi_lock_group *group) {
    return group->slots[thread->word] & thread->bit;
}

/* Nobody can change a slot's list or groups without taking it, so what was read after its state still holds
 * if that has not changed. */
static inline bool repeat_last_lock(thread_locks *thread, const gvi_range *ranges, unsigned count,
                                    gvi_lock_group *const *groups, size_t group_count) {
    slot *own = thread->usual;
    if (!own) return false;
    unsigned state = own->state;
    for (size_t i = 0; i < group_count; i++)
        if (!is_member(thread, groups[i])) return false;
    return lists(own, ranges, count) && try_take(own, state, RUNNING);
}

__attribute__((noinline)) static void start_new_lock(thread_locks *thread, const gvi_range *ranges,
                                                     unsigned count, gvi_lock_group *const *groups,
                                                     size_t group_count) {
    take_free_slot(thread);
    list(thread->usual, ranges, count);
    for (size_t i = 0; i < group_count; i++) {
        if (is_member(thread, groups[i])) continue;
        groups[i]->count++;
        groups[i]->slots[thread->word] |= thread->bit;
    }
    set_phase(thread->usual, RUNNING);
}

gvi_range_lock *gvi_lock_ranges(const gvi_ranges *ranges, gvi_lock_group *const *groups, size_t group_count) {
    thread_locks *thread = &this_thread;
    if (thread->held) return NULL;
    if (!repeat_last_lock(thread, ranges->items, ranges->count, groups, group_count))
        start_new_lock(thread, ranges->items, ranges->count, groups, group_count);
    slot *own = thread->usual;
    own->owner = thread;
    own->groups = groups;
    own->group_count = group_count;
    if (group_count > 1 || groups[0]->count > 1) wait_for_turn(own, thread->suspended != NULL);
    if (own->state / ONE_USE % USES_BETWEEN_PRUNINGS == 0)
        for (size_t i = 0; i < group_count; i++) prune(groups[i]);
    return thread->held = own;
}

__attribute__((noinline)) static void start_lock_of_group(thread_locks *thread, gvi_lock_group *group) {
    gvi_range range = whole(group);
    start_new_lock(thread, &range, 1, &group, 1);
}

bool gvi_try_lock_group(gvi_range_lock **lock, gvi_lock_group *group) {
    thread_locks *thread = &this_thread;
    __asm__("" : "+r"(thread)); /* or the compiler looks the address up again at each use */
    *lock = NULL;
    if (thread->held) return true;
    if (group->count > 1 || thread->suspended) return false;
    if (!repeat_last_lock(thread, (gvi_range[]){whole(group)}, 1, (gvi_lock_group *[]){group}, 1))
        start_lock_of_group(thread, group);
    slot *own = thread->usual;
    if (group->count > 1) {
        free_slot(own);
        return false;
    }
    own->owner = thread;
    own->only_group = group;
    own->groups = &own->only_group;
    own->group_count = 1;
    *lock = thread->held = own;
    return true;
}

void gvi_release_ranges(gvi_range_lock *lock) {
    thread_locks *thread = lock->owner;
    thread->held = NULL;
    if (lock >= &slots[GVI_LOCK_SLOTS - RESERVED_SLOTS]) thread->usual = NULL;
    free_slot(lock);
}

gvi_range_lock *gvi_suspend_ranges(void) {
    slot *own = this_thread.held;
    if (!own) return NULL;
    this_thread.held = NULL;
    this_thread.suspended = own;
    set_phase(own, SUSPENDED);
    return own;
}

void gvi_resume_ranges(gvi_range_lock *lock) {
    if (!lock) return;
    set_phase(lock, RUNNING);
    wait_for_turn(lock, true);
    this_thread.suspended = NULL;
    this_thread.held = lock;
}

static bool is_busy_in(const slot *other, unsigned state, const gvi_lock_group *group) {
    return (state & PHASE) >= RUNNING && conflicts_with(other, whole(group));
}

void gvi_wait_for_group(gvi_lock_group *group) {
    if (this_thread.held) return;
    for (unsigned word = 0; word < WORDS; word++) {
        for (uint64_t bits = group->slots[word]; bits;) {
            slot *other = take_lowest(&bits, word);
            for (unsigned state = other->state, use = state / ONE_USE;
                 state / ONE_USE == use && is_busy_in(other, state, group) && (state & PHASE) == RUNNING;
                 state = other->state)
                await_change(other, state);
        }
    }
}

bool gvi_is_group_idle(gvi_lock_group *group) {
    for (unsigned word = 0; word < WORDS; word++) {
        for (uint64_t bits = group->slots[word]; bits;) {
            const slot *other = take_lowest(&bits, word);
            if (is_busy_in(other, other->state, group)) return false;
        }
    }
    return true;
}
