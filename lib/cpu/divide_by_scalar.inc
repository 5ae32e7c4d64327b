/* Integer division by one divisor, read once for each width. U is the unsigned type, and V a register of it.
 * The method is from Granlund and Montgomery, "Division by invariant integers using multiplication" (1994).
 */

#define U GVI_JOIN(gvi_, UNSIGNED)
#define V GVI_JOIN(lanes_, UNSIGNED)
#define OF_WIDTH(name) GVI_JOIN(name##_, UNSIGNED)
#define TOP_BIT (8 * sizeof(U) - 1)

typedef struct {
    U magnitude;
    U multiplier; /* 0 for a power of two */
    unsigned shift;
} OF_WIDTH(divisor);

GVI_INLINE OF_WIDTH(divisor) OF_WIDTH(prepare)(U magnitude) {
    unsigned shift = 63 - (unsigned)__builtin_clzll(magnitude);
    U excess = ((U)2 << shift) - magnitude; /* of the next power of two, which may wrap to 0 */
    bool is_power = (magnitude & (magnitude - 1)) == 0;
    return (OF_WIDTH(divisor)){
        magnitude, is_power ? 0 : (U)(((DOUBLE_WIDTH)excess << (TOP_BIT + 1)) / magnitude + 1), shift};
}

GVI_INLINE V OF_WIDTH(unsigned_quotient)(V a, OF_WIDTH(divisor) by, bool is_power) {
    if (is_power) return a >> by.shift;
    V high = OF_WIDTH(multiply_high)(a, by.multiplier);
    return (high + ((a - high) >> 1)) >> by.shift;
}

GVI_INLINE V OF_WIDTH(unsigned_remainder)(V a, OF_WIDTH(divisor) by, bool is_power) {
    return is_power ? a & (by.magnitude - 1) : a - OF_WIDTH(unsigned_quotient)(a, by, false) * by.magnitude;
}

/* `flip` is all ones for a negative divisor, and the signs then change places. */
GVI_INLINE V OF_WIDTH(divide)(V a, OF_WIDTH(divisor) by, bool is_power, gvi_op op, bool is_signed, U flip) {
    if (!is_signed)
        return op == GVI_OP_floor_divide ? OF_WIDTH(unsigned_quotient)(a, by, is_power)
                                         : OF_WIDTH(unsigned_remainder)(a, by, is_power);
    if (op == GVI_OP_fmod) {
        V sign = -(a >> TOP_BIT);
        return (OF_WIDTH(unsigned_remainder)((a ^ sign) - sign, by, is_power) ^ sign) - sign;
    }
    /* Below zero, floor(n / d) is ~(~n / d). The least integer's negation counts as positive. */
    V n = (a ^ flip) - flip, sign = -((n & (a ^ flip)) >> TOP_BIT);
    if (op == GVI_OP_floor_divide) return OF_WIDTH(unsigned_quotient)(n ^ sign, by, is_power) ^ sign;
    V rest = (OF_WIDTH(unsigned_remainder)(n ^ sign, by, is_power) ^ sign) + (sign & by.magnitude);
    return (rest ^ flip) - flip;
}

/* `value` is not 0, and the dividends are packed. */
GVI_INLINE void OF_WIDTH(divide_by_scalar)(char *out, const char *dividends, size_t groups, U value,
                                           gvi_op op, bool is_signed) {
    U flip = is_signed ? 0 - (value >> TOP_BIT) : 0;
    OF_WIDTH(divisor) by = OF_WIDTH(prepare)((value ^ flip) - flip);
    for (size_t at = 0; at < groups * GVI_GROUP * sizeof(U); at += sizeof(V)) {
        V a;
        memcpy(&a, dividends + at, sizeof a);
        a = by.multiplier ? OF_WIDTH(divide)(a, by, false, op, is_signed, flip)
                          : OF_WIDTH(divide)(a, by, true, op, is_signed, flip);
        memcpy(out + at, &a, sizeof a);
    }
}

#undef TOP_BIT
#undef OF_WIDTH
#undef V
#undef U
#undef DOUBLE_WIDTH
#undef UNSIGNED
