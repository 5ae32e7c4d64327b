/* The part of block.c that runs two arithmetic ops in one loop, where only the second wants the first's
 * result. */

GVI_INLINE unsigned pair_op_of(const gvi_instruction *instruction) {
    return instruction->kind != GVI_APPLY  ? GVI_PAIR_OPS
           : instruction->op == GVI_OP_add ? GVI_PAIR_ADD
           : instruction->op == GVI_OP_mul ? GVI_PAIR_MUL
           : instruction->op == GVI_OP_sub ? GVI_PAIR_SUB
                                           : GVI_PAIR_OPS;
}

GVI_INLINE unsigned first_op_of(const gvi_instruction *first) {
    return first->op == GVI_OP_to_f64 && first->type == GV_F32 ? GVI_PAIR_WIDEN : pair_op_of(first);
}

/* Nothing may lie between the two but a scalar or a load that only the second wants. */
GVI_INLINE bool starts_pair(const block *here, unsigned position) {
    const gvi_instruction *first = &here->run->pass->code[position],
                          *second = first + (first->last_use - position);
    if (here->count <= GVI_GROUP || here->count % GVI_GROUP || second > first + 2 ||
        (first->type != GV_F32 && first->type != GV_F64) || first_op_of(first) == GVI_PAIR_OPS ||
        pair_op_of(second) == GVI_PAIR_OPS || second->args[0] == second->args[1])
        return false;
    for (unsigned at = position; here->run->reuse && at <= first->last_use; at++)
        if (here->run->reuse[at].action != GVI_COMPUTE) return false;
    return second == first + 1 ||
           ((first[1].kind == GVI_SCALAR || first[1].kind == GVI_LOAD) && first[1].last_use == position + 2);
}

/* What lies between may have been given the slot of one of the first op's arguments, so it takes the first
 * op's own, which the pair leaves unused. */
GVI_INLINE gvi_column fetch_between(const block *here, unsigned position, bool has_domain) {
    gvi_instruction leaf = here->run->pass->code[position + 1];
    leaf.slot = here->run->pass->code[position].slot;
    if (leaf.kind == GVI_SCALAR) return same_for_all(here, &leaf, scalar_value(here, &leaf));
    const gvi_column loaded = load(here, &leaf, has_domain);
    return loaded.step == BY_LINE ? spread_over_lines(here, &leaf) : loaded;
}

/* Gives how many instructions it has done, which may be none. */
__attribute__((noinline)) static unsigned apply_pair(block *here, unsigned position) {
    const bool has_domain = here->run->call->domains;
    const gvi_instruction *code = here->run->pass->code, *first = &code[position],
                          *second = &code[first->last_use];
    const unsigned last = first->args[first->arity - 1];
    if ((here->values[code[first->args[0]].slot].step | here->values[code[last].slot].step) <= BY_LINE)
        return 0;
    const bool is_reversed = second->args[1] == position;
    const gvi_column args[] = {value_of(here, first->args[0]), value_of(here, last),
                               second == first + 1 ? value_of(here, second->args[!is_reversed])
                                                   : fetch_between(here, position, has_domain)};
    char *out = slot_of(here, second), *to = stored_at(here, first->last_use, has_domain);
    const bool stores = to && can_overwrite(here, to, args, 3);
    if (!stores &&
        (!can_overwrite(here, out, args, 3) || (first->type != second->type && out == args[0].data)))
        return 0;
    if (stores) out = to;
    prefetch_share(here, first->last_use);
    const unsigned second_op =
        second->op == GVI_OP_sub && is_reversed ? GVI_PAIR_SUB_FROM : pair_op_of(second);
    here->run->loops->pairs[second->type == GV_F64][first_op_of(first)][second_op](out, args,
                                                                                   here->count / GVI_GROUP);
    here->values[second->slot] = packed(out, second->result);
    return first->last_use + 1U - position + stores;
}
