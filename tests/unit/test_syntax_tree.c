/* The trees that the parser makes. */
#include <stdio.h>

#include "language/parser.h"
#include "support/support.h"

/* Each statement as (site child child ...), with a site's spelling. */
static const char *written_out(const char *source, gv_status expected) {
    enum { ROOM = 256 };
    gvi_syntax_tree tree = {0};
    ck_assert_int_eq(gvi_parse(&tree, source, false), expected);
    char(*texts)[ROOM] = scratch((tree.nodes.count + 1) * ROOM), *statements = scratch(ROOM),
    *last = statements;
    for (size_t at = 0, depth = 0; at < tree.nodes.count; at++) {
        const gvi_syntax_node *node = &tree.nodes.items[at];
        bool is_leaf = node->child_count == 0 && node->kind != GVI_SYNTAX_CALL;
        gvi_word word = node->kind == GVI_SYNTAX_OMITTED ? gvi_word_of("_")
                        : node->kind == GVI_SYNTAX_SLICE ? gvi_word_of(":")
                                                         : node->site.spelling;
        char text[ROOM], *end = text + sprintf(text, is_leaf ? "%.*s" : "(%.*s", GVI_SHOW(word));
        ck_assert_uint_le(node->child_count, depth);
        depth -= node->child_count;
        for (unsigned i = 0; i < node->child_count; i++) end = stpcpy(stpcpy(end, " "), texts[depth + i]);
        if (!is_leaf) stpcpy(end, ")");
        if (node->kind == GVI_SYNTAX_ASSIGNMENT)
            last = stpcpy(last, text);
        else
            stpcpy(texts[depth++], text);
    }
    free(tree.nodes.items);
    return statements;
}

static const char *const trees[][2] = {
    {"y = a - b - c * 2", "(y (- (- a b) (* c 2)))"},
    {"y = -x**2**-k", "(y (- (** x (** 2 (- k)))))"},
    {"y = a < b && c ? 1 : d ? (2) : 3", "(y (? (&& (< a b) c) 1 (? d 2 3)))"},
    {"y = clip(x, index(), a + b)", "(y (clip x (index) (+ a b)))"},
    {"t = x\ny /= t + 1;", "(t x)(y (/= y (+ t 1)))"},
    {"y = -x[1:, ::k, ...].T**2", "(y (- (** (.T ([ x (: 1 _ _) (: _ _ k) ...)) 2)))"},
    {"y = x[c ? 1 : 2 : 3,]", "(y ([ x (: (? c 1 2) 3 _)))"},
    {"y[0] += sum(x, axis=(0, 1), dtype=f32)", "(y ([ y 0) (+= y (sum x (axis (( 0 1)) dtype)))"},
};

START_TEST(a_tree_follows_precedence_and_needs_no_names_bound) {
    ck_assert_str_eq(written_out(trees[_i][0], GV_OK), trees[_i][1]);
}
END_TEST

START_TEST(what_comes_before_a_syntax_error_is_kept) {
    ck_assert_str_eq(written_out("t = x + 1; y = t *", GV_ERR_SYNTAX), "(t (+ x 1))");
}
END_TEST

void add_syntax_tree_tests(TCase *tests) {
    tcase_add_loop_test(tests, a_tree_follows_precedence_and_needs_no_names_bound, 0, (int)COUNT_OF(trees));
    tcase_add_test(tests, what_comes_before_a_syntax_error_is_kept);
}
