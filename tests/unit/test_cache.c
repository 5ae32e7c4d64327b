/* What the cache keeps and forgets, and what threads that borrow from it can rely on. */
#include <pthread.h>

#include "base/cache.h"
#include "support/support.h"

enum { CAPACITY = 2048, THREADS = 8 };

typedef struct {
    atomic_int references;
    long key;
} value;

static atomic_long live_values;

static void retain(void *counted) {
    ((value *)counted)->references++;
}

static void release(void *counted) {
    if (--((value *)counted)->references > 0) return;
    ((value *)counted)->key = -1;
    live_values--;
    free(counted);
}

static gvi_cache cache = {
    .lock = GVI_LOCK_PROGRAMS, .capacity = CAPACITY, .retain = retain, .release = release};

static void add(long key, size_t weight) {
    value *made = malloc(sizeof *made);
    EXPECT(made, "no memory");
    *made = (value){1, key};
    live_values++;
    gvi_cache_add(&cache, &key, sizeof key, made, weight);
    release(made);
}

/* An entry of the whole weight drives out all the others. */
static void empty_the_cache(void) {
    add(-2, CAPACITY);
}

static atomic_int wrong_values;

static void give_back(value *borrowed, gvi_cache_pin *pin) {
    if (pin)
        gvi_cache_unpin(pin);
    else
        release(borrowed);
}

/* Whether it was a hit. */
static bool use(long key) {
    gvi_cache_pin *pin;
    value *found = gvi_cache_borrow(&cache, &key, sizeof key, &pin);
    if (!found) return add(key, 1), false;
    if (found->key != key) wrong_values++;
    give_back(found, pin);
    return true;
}

static double hit_rate_of_cycle(long first, long length) {
    enum { WARM_UP = 8, COUNTED = 8 };
    long hits = 0;
    for (int round = 0; round < WARM_UP + COUNTED; round++)
        for (long key = first; key < first + length; key++) hits += use(key) && round >= WARM_UP;
    return (double)hits / (double)(COUNTED * length);
}

START_TEST(a_cycle_that_fits_always_hits_and_a_longer_one_falls_off_gently) {
    static const struct {
        long length;
        double least;
    } cycles[] = {{CAPACITY, 1},
                  {CAPACITY + 1, 0.95},
                  {CAPACITY * 11 / 10, 0.75},
                  {CAPACITY * 3 / 2, 0.3},
                  {CAPACITY * 2L, 0.1}};
    double rate = hit_rate_of_cycle(0, cycles[_i].length);
    ck_assert_msg(rate >= cycles[_i].least, "the hit rate is %g", rate);
    ck_assert_int_eq(live_values, CAPACITY);
}
END_TEST

START_TEST(a_new_cycle_replaces_an_old_one) {
    hit_rate_of_cycle(0, CAPACITY);
    ck_assert(hit_rate_of_cycle(CAPACITY, 2000) > 0.99);
}
END_TEST

START_TEST(a_flood_drops_every_idle_entry_and_no_busy_one) {
    enum { IDLE = CAPACITY, BUSY = -5, FLOOD = 3 * CAPACITY };
    for (long key = 0; key < IDLE; key++) use(key);
    use(BUSY);
    for (long key = IDLE; key < IDLE + FLOOD; key++) {
        use(key);
        EXPECT(key % 64 != 0 || use(BUSY), "it was dropped at %ld", key);
    }
    for (long key = 0; key < IDLE; key++)
        EXPECT(!gvi_cache_find(&cache, &key, sizeof key), "%ld is kept", key);
}
END_TEST

/* There are more borrowers here than pins. */
START_TEST(a_borrowed_value_outlives_its_eviction_and_no_longer) {
    enum { BORROWED = 300 };
    gvi_cache_pin *pins[BORROWED];
    value *values[BORROWED];
    for (long key = 0; key < BORROWED; key++) {
        add(key, 1);
        values[key] = gvi_cache_borrow(&cache, &key, sizeof key, &pins[key]);
    }
    ck_assert(pins[0] && values[0]->references == 1 && !pins[BORROWED - 1]);
    empty_the_cache();
    ck_assert_int_eq(live_values, BORROWED + 1);
    for (long key = 0; key < BORROWED; key++) {
        EXPECT(values[key]->key == key, "%ld was freed", key);
        give_back(values[key], pins[key]);
    }
    empty_the_cache();
    ck_assert_int_eq(live_values, 1);
}
END_TEST

static void *use_many(void *unused) {
    for (long i = 0; i < (is_sanitized() ? 5000 : 30000); i++) {
        use(i % 50);
        if (i % 16 == 0) add(-3, CAPACITY / 2);
    }
    return unused;
}

START_TEST(threads_borrow_while_others_evict) {
    pthread_t threads[THREADS];
    for (int i = 0; i < THREADS; i++) ck_assert_int_eq(pthread_create(&threads[i], NULL, use_many, NULL), 0);
    for (int i = 0; i < THREADS; i++) pthread_join(threads[i], NULL);
    empty_the_cache();
    ck_assert_int_eq(wrong_values, 0);
    ck_assert_int_eq(live_values, 1);
}
END_TEST

void add_cache_tests(TCase *tests) {
    tcase_add_checked_fixture(tests, empty_the_cache, NULL);
    tcase_add_loop_test(tests, a_cycle_that_fits_always_hits_and_a_longer_one_falls_off_gently, 0, 5);
    tcase_add_test(tests, a_new_cycle_replaces_an_old_one);
    tcase_add_test(tests, a_flood_drops_every_idle_entry_and_no_busy_one);
    tcase_add_test(tests, a_borrowed_value_outlives_its_eviction_and_no_longer);
    tcase_add_test(tests, threads_borrow_while_others_evict);
}
