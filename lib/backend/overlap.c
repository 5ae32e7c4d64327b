#include "backend/overlap.h"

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

__attribute__((noinline)) static gvi_overlap compare_near_views(const gvi_view *a, const gvi_view *b) {
    int64_t a_size = (int64_t)gvi_size_of(a->dtype), b_size = (int64_t)gvi_size_of(b->dtype);
    if (a->operand.data == b->operand.data && a->length == b->length && a_size == b_size &&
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

uintptr_t gvi_span_of(const gvi_view *view, size_t *bytes) {
    size_t size = gvi_size_of(view->dtype);
    gvi_i64 stride = view->operand.stride;
    size_t reach = (view->length - 1) * size * (size_t)(stride < 0 ? -stride : stride);
    *bytes = reach + size;
    return (uintptr_t)view->operand.data - (stride < 0 ? reach : 0);
}
