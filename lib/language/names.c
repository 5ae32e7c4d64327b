#include "language/names.h"

#include "language/parser.h"

typedef struct {
    gvi_word word;
    unsigned owner; /* the latest function to have it as its own, counting from 1 */
    bool is_seen, is_input, is_assigned_outside_loops, was_last_assigned;
} name;

enum { NO_NAME = -1 };

typedef struct {
    gvi_syntax_tree tree;
    name *names;
    int *name_at; /* for each node, the top-level name that it reads or assigns */
    int count;
} survey;

static int find_or_add(survey *state, gvi_word word) {
    int at = 0;
    while (at < state->count && !gvi_same_word(state->names[at].word, word)) at++;
    if (at == state->count) state->names[state->count++] = (name){.word = word};
    return at;
}

static void resolve_names(survey *state) {
    unsigned function = 0;
    for (size_t at = 0; at < state->tree.nodes.count; at++) {
        const gvi_syntax_node *node = &state->tree.nodes.items[at];
        const bool assigns = node->kind == GVI_SYNTAX_ASSIGNMENT || node->kind == GVI_SYNTAX_PARAMETER ||
                             node->kind == GVI_SYNTAX_FOR;
        if (node->kind == GVI_SYNTAX_DEFINITION) function = node->definition + 1;
        if (node->kind == GVI_SYNTAX_RETURN) function = 0;
        state->name_at[at] = NO_NAME;
        if (!assigns && node->kind != GVI_SYNTAX_NAME) continue;
        const int found = find_or_add(state, node->site.spelling);
        if (assigns) state->names[found].owner = function;
        if (!function || state->names[found].owner != function) state->name_at[at] = found;
    }
}

/* NOLINTNEXTLINE(misc-no-recursion): a function calls only earlier ones */
static void note_uses(survey *state, size_t first, size_t end) {
    unsigned loop_depth = 0;
    for (size_t at = first; at < end; at++) {
        const gvi_syntax_node *node = &state->tree.nodes.items[at];
        const gvi_definition *definitions = state->tree.definitions.items;
        if (node->kind == GVI_SYNTAX_DEFINITION) at = definitions[node->definition].end - 1;
        if (node->kind == GVI_SYNTAX_EXPANSION)
            note_uses(state, definitions[node->definition].first + 1, definitions[node->definition].end);
        loop_depth += node->kind == GVI_SYNTAX_FOR;
        loop_depth -= node->kind == GVI_SYNTAX_END_OF_LOOP;
        if (state->name_at[at] == NO_NAME) continue;
        name *used = &state->names[state->name_at[at]];
        used->is_input |= !used->is_seen && node->kind == GVI_SYNTAX_NAME;
        used->was_last_assigned = node->kind == GVI_SYNTAX_ASSIGNMENT;
        used->is_assigned_outside_loops |= used->was_last_assigned && loop_depth == 0;
        used->is_seen = true;
    }
}

/* The spellings follow the list, in the same block. */
static gv_status copy_out(gv_name **list, const survey *state) {
    size_t bytes = ((size_t)state->count + 1) * sizeof **list;
    for (int i = 0; i < state->count; i++) bytes += state->names[i].word.length + 1;
    gv_name *next = *list = calloc(1, bytes);
    if (!next) return gvi_out_of_host_memory(bytes, "the list of names");
    char *spelling = (char *)(next + state->count + 1);
    for (const name *each = state->names; each < state->names + state->count; each++) {
        if (!each->is_seen) continue;
        const bool is_output = each->was_last_assigned &&
                               (each->is_assigned_outside_loops || each->is_input) &&
                               !gvi_word_is(each->word, "_");
        const bool is_implied = state->tree.has_expression_alone && gvi_word_is(each->word, GVI_RESULT_NAME);
        *next++ =
            (gv_name){spelling, (each->is_input ? GV_NAME_INPUT : 0U) | (is_output ? GV_NAME_OUTPUT : 0U) |
                                    (is_implied ? GV_NAME_IMPLIED : 0U)};
        spelling = (char *)mempcpy(spelling, each->word.start, each->word.length) + 1;
    }
    return GV_OK;
}

static gv_status list_names(gv_name **names, survey *state, const char *text) {
    GVI_TRY(gvi_parse(&state->tree, text, true));
    const size_t count = state->tree.nodes.count,
                 bytes = count * (sizeof *state->names + sizeof *state->name_at);
    if (!(state->names = calloc(1, bytes))) return gvi_out_of_host_memory(bytes, "the expression's names");
    state->name_at = (int *)(state->names + count);
    resolve_names(state);
    note_uses(state, 0, count);
    return copy_out(names, state);
}

gv_status gvi_list_names(gv_name **names, const char *text) {
    survey state = {0};
    const gv_status status = list_names(names, &state, text);
    free(state.names);
    gvi_free_syntax_tree(&state.tree);
    return status;
}
