/* Index arrays, masks, segments, scans and compress as people write them, rightly and wrongly. */
#include <math.h>

#include "support/small_sources.h"

#define WITH_K "k = i32(m[0] == 1) - 1 + 3*i32(m[0] == 0); " /* [2, 0, -1] */

static const example sources[] = {
    {WITH_K "y = m[1][k]", "3", GV_F32, {5, 3, 5}},
    {WITH_K "y = m[::-1, k]", "2x3", GV_F32, {5, 3, 5, 2, 0, 2}},
    {WITH_K "y = m.T[k, None]", "3x1x2", GV_F32, {2, 5, 0, 3, 2, 5}},
    {WITH_K "y = m[arange(2)[:, None], k[:2]]", "2x2", GV_F32, {2, 0, 5, 3}},
    {WITH_K "y = m[None][:, 1, k]", "1x3", GV_F32, {5, 3, 5}},
    {WITH_K "y = m[None][0, :, k]", "3x2", GV_F32, {2, 5, 0, 3, 2, 5}},
    {WITH_K "y = take(m, k)", "3", GV_F32, {2, 0, 5}},
    {WITH_K "y = take(u8(m), k, axis=0, fill=9)", "3x3", GV_I32, {9, 9, 9, 0, 1, 2, 9, 9, 9}},
    {WITH_K "y = m[:, k[k]][0]", "3", GV_F32, {2, 2, 2}},
    {"y = m[argmax(m[:, 0])]", "3", GV_F32, {3, 4, 5}},
    {"y = m[arange(0)]", "0x3", GV_F32, {0}},
    {"y = exp2(m[0])[i32(stack((m, m))) % 3][1]", "2x3", GV_F32, {1, 2, 4, 1, 2, 4}},
    {WITH_K "y = m; y[1, k] = m[0] + 7", "2x3", GV_F32, {0, 1, 2, 8, 4, 9}},
    {WITH_K "y = m; y[:, k] += 10", "2x3", GV_F32, {10, 1, 22, 13, 4, 25}},
    {WITH_K "y = m; y[::-1][0, k] -= m[1]", "2x3", GV_F32, {0, 1, 2, -1, 4, -3}},
    {WITH_K "y = m; y[arange(2), k[:2]] -= m[1, :2]", "2x3", GV_F32, {0, 1, -1, -1, 4, 5}},
    {WITH_K "y = m; y[arange(2)[:, None], k] += 1", "2x3", GV_F32, {1, 1, 4, 4, 4, 7}},
    {WITH_K "y = i8(m[0]); y[k] += 100", "3", GV_I8, {100, 1, -54}},
    {WITH_K "y = i32(m[0]); y[k] += 0.75", "3", GV_I32, {0, 1, 3}},
    {"y = u8(m[1]); y[argmin(y)] += 254", "3", GV_U8, {1, 4, 5}},
    {"y = m[0, :1]; y[i32(m) * 0] += m", "1", GV_F32, {15}},
    {"y = m; y[y > 2] = -1", "2x3", GV_F32, {0, 1, 2, -1, -1, -1}},
    {"y = m; y[:, m[0] != 1] *= 2", "2x3", GV_F32, {0, 1, 4, 6, 4, 10}},
    {"y = m; y[m[:, 0] > 0] = m[0]", "2x3", GV_F32, {0, 1, 2, 0, 1, 2}},
    {"y = m; y[:, m[0] != 1] = m[:, 1:2]", "2x3", GV_F32, {1, 1, 1, 4, 4, 4}},
    {"y = m[None]; y[0, :, m[0] != 1] += m[:, 1]", "1x2x3", GV_F32, {1, 1, 3, 7, 4, 9}},
    {"y = stack((m, m)); y[:, m > 3] = m[:, :1]", "2x2x3", GV_F32, {0, 1, 2, 3, 0, 0, 0, 1, 2, 3, 3, 3}},
    {"y = segment_sum(f16(m), i32(m) % 2, 3)", "3", GV_F32, {6, 9, 0}},
    {"y = segment_sum(u8(m + 250), m[:, 0] < 0, 1)", "1x3", GV_U64, {503, 505, 507}},
    {"y = segment_min(i8(m), i32(m) // 4, 3)", "3", GV_I64, {0, 4, 127}},
    {"y = segment_max(m[0], arange(3) // 2, 3)", "3", GV_F32, {1, 2, -HUGE_VALL}},
    {"y = segment_sum(m[:0], arange(0), 0)", "0x3", GV_F32, {0}},
    {"y = bincount(m > 1, 2)", "2", GV_I64, {2, 4}},
    {"y = bincount(u8(m) % 3, 4, weights=m[0])", "4", GV_F32, {0, 2, 4, 0}},
    {"y = histogram(m, 2, 1, 4)", "2", GV_I64, {2, 2}},
    {"y = histogram(m, 2, min(m), max(m), weights=i8(m))", "2", GV_I64, {3, 12}},
    {"y = histogram(m * 0, 3, min(m), min(m))", "3", GV_I64, {0, 6, 0}},
    {"y = cumsum(m.T)", "6", GV_F32, {0, 3, 4, 8, 10, 15}},
    {"y = cumsum(m > 0, axis=-1)", "2x3", GV_I64, {0, 1, 2, 1, 2, 3}},
    {"y = cumprod(u8(m + 100), axis=0)[1]", "3", GV_U64, {10300, 10504, 10710}},
    {"y = cummin(bf16(m[::-1]))", "6", GV_F32, {3, 3, 3, 0, 0, 0}},
    {"y = cummax(m[1, 1])", "1", GV_F32, {4}},
    {"y = zeros(4, dtype=i8); y = compress(m > 2, m * 30)", "4", GV_I8, {90, 120, 127, 0}},
    {"y = m; y[:, ::-1] = compress(m[0] != 1, m + 1)", "2x3", GV_F32, {4, 3, 1, 3, 4, 6}},
    {"cumsum = m; take = 1; y = cumsum[take] + take", "3", GV_F32, {4, 5, 6}},
};

START_TEST(a_source_gives_its_shape_dtype_and_values) {
    check_example(&sources[_i]);
}
END_TEST

static const mistake mistakes[] = {
    {"y = m[v]", GV_ERR_TYPE, "v", "an index is an integer, not f32"},
    {"y = take(m, v)", GV_ERR_TYPE, "v", "an index is an integer, not f32"},
    {"y = bincount(v, 9)", GV_ERR_TYPE, "v", "an index is an integer, not f32"},
    {"y = m[arange(2), arange(3)]", GV_ERR_LENGTH, "[", "(2,)"},
    {"y = take(m, i32(v), axis=2)", GV_ERR_INVALID, "2)", "no axis 2"},
    {"y = take(m, k, fill=v)", GV_ERR_LENGTH, "v", "the fill is one value"},
    {"y = m[m > 0]", GV_ERR_TYPE, "m >", "compress(mask, x)"},
    {"m[v > 0, i32(v)] = 1", GV_ERR_TYPE, "i32", "no other mask or index array"},
    {"m[m[0] > 0] = 1", GV_ERR_LENGTH, "m[0]", "the mask has shape (3,)"},
    {"m[m > 0] = c", GV_ERR_LENGTH, "c", "where(mask, value, x)"},
    {"m[:, m[0] > 0] = c[0]", GV_ERR_LENGTH, "c[0]", "where(mask, value, x)"},
    {"m[i32(v)] *= 2", GV_ERR_SYNTAX, "*=", "only =, += and -= can"},
    {"m[i32(v)] = v", GV_ERR_LENGTH, "m", "(2, 3)"},
    {"m[i32(v)][0] = 1", GV_ERR_SYNTAX, "m", "last subscript"},
    {"c[i32(v)] += 1", GV_ERR_INVALID, "c", "cannot be assigned"},
    {"y = segment_sum(m, arange(3), 3)", GV_ERR_LENGTH, "segment",
     "starts with the segments' shape (3,), but theirs is (2, 3)"},
    {"y = segment_max(v, i32(v), -k)", GV_ERR_INVALID, "-", "cannot have -3 segments"},
    {"y = bincount(i32(v), k - 3)", GV_ERR_INVALID, "k", "cannot have 0 bins"},
    {"y = bincount(i32(v), argmax(v))", GV_ERR_TYPE, "argmax", "known on the host"},
    {"y = bincount(i32(v))", GV_ERR_SYNTAX, "bincount", "2 arguments"},
    {"y = bincount(i32(v), 9, weights=m)", GV_ERR_LENGTH, "bincount", "(2, 3)"},
    {"y = histogram(m, 0, 1, 2)", GV_ERR_INVALID, "0", "cannot have 0 bins"},
    {"y = histogram(m, 2.5, 1, 2)", GV_ERR_TYPE, "2.5", "the number of bins"},
    {"y = histogram(m, 4, k, 3)", GV_ERR_INVALID, "k", "the range from 3 to 3"},
    {"y = histogram(m, 4, k, 1)", GV_ERR_INVALID, "k", "the range from 3 to 1"},
    {"y = histogram(m, 4, k, inf)", GV_ERR_INVALID, "k", "finite width"},
    {"y = histogram(m, 4, nan, k)", GV_ERR_INVALID, "nan", "finite width"},
    {"y = histogram(m, 4, v, 9)", GV_ERR_LENGTH, "v", "an end of the range is one value"},
    {"y = cumsum(m, 1)", GV_ERR_SYNTAX, "cumsum", "1 argument"},
    {"y = cumsum(m, axis=-3)", GV_ERR_INVALID, "-", "no axis -3"},
    {"y = cumsum(m, axis=(0, 1))", GV_ERR_TYPE, "(0", "axis"},
    {"y = compress(m > 0, m)", GV_ERR_INVALID, "y", "is a new vector"},
    {"m = compress(m, c)", GV_ERR_TYPE, "m,", "a bool mask first"},
    {"m = compress(v > 0, c)", GV_ERR_LENGTH, "compress", "(2, 3)"},
    {"m = 2*compress(c > 0, c)", GV_ERR_SYNTAX, "compress", "a whole statement"},
    {"m += compress(c > 0, c)", GV_ERR_SYNTAX, "compress", "a whole statement"},
    {"y = sum(compress(c > 0, c))", GV_ERR_SYNTAX, "compress", "a whole statement"},
    {"m[i32(v)] = compress(c > 0, c)", GV_ERR_SYNTAX, "m", "a vector or a slice of one"},
    {"c = compress(m > 0, m)", GV_ERR_INVALID, "c", "cannot be assigned"},
    {"y = gather(m, k)", GV_ERR_SYNTAX, "gather", "take"},
};

START_TEST(a_mistake_is_named_and_changes_nothing) {
    check_mistake(&mistakes[_i]);
}
END_TEST

/* Each count meets the programs that the earlier ones left. */
START_TEST(one_source_serves_each_count_of_bins_or_refuses_it) {
    gv_vec *x = VECTOR(GV_U8, 0, 1, 1, 255), *y;
    for (int round = 0; round < 2; round++) {
        for (int bins = 257; bins >= -1; bins -= bins == 255 ? 253 : 1) {
            gv_status status = GV_EVAL("y = bincount(x, bins)", x, bins, &y);
            if (status == GV_OK) status = gv_sync(test_stream);
            ck_assert_int_eq(status, bins < 1 ? GV_ERR_INVALID : bins < 256 ? GV_ERR_INDEX : GV_OK);
            if (bins < 1) continue;
            ck_assert(gv_vec_length(kept(y)) == (size_t)bins && element_at(y, 0) == 1);
            if (bins > 255) ck_assert(element_at(y, 1) == 2 && element_at(y, 255) == 1);
        }
    }
}
END_TEST

void add_index_syntax_tests(TCase *tests) {
    tcase_add_loop_test(tests, a_source_gives_its_shape_dtype_and_values, 0, (int)COUNT_OF(sources));
    tcase_add_loop_test(tests, a_mistake_is_named_and_changes_nothing, 0, (int)COUNT_OF(mistakes));
    tcase_add_test(tests, one_source_serves_each_count_of_bins_or_refuses_it);
}
