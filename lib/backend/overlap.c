#include "backend/overlap.h"

#include <string.h>

__extension__ typedef __int128 wide;

/* The addresses first, first + step, ..., last, with step > 0. */
typedef struct {
    int64_t first, last, step;
} progression;

static progression starts_of(const gvi_view *view) {
    int64_t size = (int64_t)gvi_size_of(view->dtype), start = (intptr_t)view->operand.data;
    int64_t step = view->length > 1 ? view->operand.stride * size : 0;
    int64_t end = start + step * (int64_t)(view->length - 1);
    if (step == 0) return (progression){start, start, 1};
    return step > 0 ? (progression){start, end, step} : (progression){end, start, -step};
}

/* Returns g = gcd(a, b), with a * *factor = g modulo b. */
static int64_t extended_gcd(int64_t a, int64_t b, int64_t *factor) {
    int64_t current = 1, next = 0;
    while (b != 0) {
        int64_t quotient = a / b, remainder = a % b, after = current - quotient * next;
        a = b, b = remainder;
        current = next, next = after;
    }
    *factor = current;
    return a;
}

/* NOLINTBEGIN(clang-analyzer-core.DivideZero): steps are positive, which the analyser cannot see */
static wide modulo(wide value, wide modulus) {
    return (value % modulus + modulus) % modulus;
}

/* By the Chinese remainder theorem the common addresses are themselves a progression. */
static bool meet(progression a, progression b) {
    int64_t factor, divisor = extended_gcd(a.step, b.step, &factor);
    if ((b.first - a.first) % divisor != 0) return false;
    int64_t turns = b.step / divisor; /* of a, from one meeting to the next */
    wide period = (wide)turns * a.step;
    wide common = a.first + modulo((wide)((b.first - a.first) / divisor) * factor, turns) * a.step;
    int64_t low = a.first > b.first ? a.first : b.first, high = a.last < b.last ? a.last : b.last;
    return low + modulo(common - low, period) <= high;
}

/* NOLINTEND(clang-analyzer-core.DivideZero) */

/* Views share a byte if some multiples of their steps add up to the distance between their ends. That is a
 * knapsack problem, but for slices of one array the terms are few and each leaves one or two choices. */
enum { MAX_TERMS = 2 * GV_MAX_RANK, MAX_TRIALS = 4096 };

typedef struct {
    uint64_t step, greatest_multiple;
} term;

typedef struct {
    term terms[MAX_TERMS]; /* by falling step */
    int count, trials;
} knapsack;

static void add_term(knapsack *sack, term added) {
    if (added.step == 0) return;
    int at = 0;
    while (at < sack->count && sack->terms[at].step > added.step) at++;
    if (at < sack->count && sack->terms[at].step == added.step) {
        sack->terms[at].greatest_multiple += added.greatest_multiple;
        return;
    }
    for (int i = sack->count++; i > at; i--) sack->terms[i] = sack->terms[i - 1];
    sack->terms[at] = added;
}

static void add_axes(knapsack *sack, const gvi_view *view) {
    for (int axis = 0; axis < view->layout.rank; axis++) {
        ptrdiff_t step = view->layout.steps[axis];
        if (view->layout.shape[axis] > 1)
            add_term(sack, (term){(uint64_t)(step < 0 ? -step : step) * gvi_size_of(view->dtype),
                                  view->layout.shape[axis] - 1});
    }
}

/* Whether the terms from `first` on, and up to `slack` more, may add up to `sum`. */
/* NOLINTNEXTLINE(misc-no-recursion): one level for each term */
static bool may_reach(knapsack *sack, int first, uint64_t sum, uint64_t slack) {
    if (first == sack->count) return sum <= slack;
    uint64_t rest = slack, step = sack->terms[first].step;
    int64_t divisor = (int64_t)step;
    for (int i = first + 1; i < sack->count; i++) {
        rest += sack->terms[i].step * sack->terms[i].greatest_multiple;
        divisor = extended_gcd(divisor, (int64_t)sack->terms[i].step, &(int64_t){0});
    }
    if (sum % (uint64_t)divisor > slack) return false;
    uint64_t greatest = GVI_MIN(sum / step, sack->terms[first].greatest_multiple);
    for (uint64_t multiple = sum > rest ? (sum - rest - 1) / step + 1 : 0; multiple <= greatest; multiple++)
        if (++sack->trials > MAX_TRIALS || may_reach(sack, first + 1, sum - multiple * step, slack))
            return true;
    return false;
}

/* A c64 is written a part at a time, so it does not coincide with an f64. */
static bool start_alike(const gvi_view *a, const gvi_view *b) {
    return a->operand.data == b->operand.data && gvi_size_of(a->dtype) == gvi_size_of(b->dtype) &&
           gvi_is_complex(a->dtype) == gvi_is_complex(b->dtype);
}

static bool have_same_elements(const gvi_view *a, const gvi_view *b) {
    return start_alike(a, b) && gvi_same_offsets(&a->layout, &b->layout);
}

__attribute__((noinline)) static gvi_overlap compare_layouts(const gvi_view *a, const gvi_view *b) {
    if (have_same_elements(a, b)) return GVI_COINCIDE;
    size_t a_bytes, b_bytes;
    uintptr_t a_lowest = gvi_span_of(a, &a_bytes), b_lowest = gvi_span_of(b, &b_bytes);
    if (a_lowest + a_bytes <= b_lowest || b_lowest + b_bytes <= a_lowest) return GVI_APART;
    knapsack sack = {.count = 0};
    add_axes(&sack, a);
    add_axes(&sack, b);
    uint64_t slack = gvi_size_of(a->dtype) + gvi_size_of(b->dtype) - 2;
    return may_reach(&sack, 0, b_lowest + b_bytes - 1 - a_lowest, slack) ? GVI_OVERLAPPING : GVI_APART;
}

__attribute__((noinline)) static gvi_overlap compare_near_views(const gvi_view *a, const gvi_view *b) {
    if (a->needs_layout || b->needs_layout) return compare_layouts(a, b);
    int64_t a_size = (int64_t)gvi_size_of(a->dtype), b_size = (int64_t)gvi_size_of(b->dtype);
    if (start_alike(a, b) && a->length == b->length &&
        (a->length == 1 || a->operand.stride == b->operand.stride))
        return GVI_COINCIDE;
    progression a_starts = starts_of(a), b_starts = starts_of(b);
    if (a_starts.last + a_size <= b_starts.first || b_starts.last + b_size <= a_starts.first)
        return GVI_APART;
    for (int64_t shift = 1 - a_size; shift < b_size; shift++)
        if (meet(a_starts, (progression){b_starts.first + shift, b_starts.last + shift, b_starts.step}))
            return GVI_OVERLAPPING;
    return GVI_APART;
}

/* Every op asks this, so the usual answer takes only a few instructions. */
gvi_overlap gvi_compare_views(const gvi_view *a, const gvi_view *b) {
    if (a->length == 0 || b->length == 0) return GVI_APART;
    uintptr_t a_start = (uintptr_t)a->operand.data, b_start = (uintptr_t)b->operand.data;
    if (a == b) return GVI_COINCIDE;
    bool packed_and_apart = a->operand.stride == 1 && b->operand.stride == 1 &&
                            (a_start + a->length * gvi_size_of(a->dtype) <= b_start ||
                             b_start + b->length * gvi_size_of(b->dtype) <= a_start);
    return packed_and_apart ? GVI_APART : compare_near_views(a, b);
}
