#include "language/typing.h"

#include "ir/complex_ops.h"
#include "ir/convert.h"
#include "language/shapes.h"

static gv_dtype wider_of(gv_dtype a, gv_dtype b) {
    return gvi_size_of(a) >= gvi_size_of(b) ? a : b;
}

/* As in the array API standard, and beyond it a bool or an integer yields to anything further up. Gives 0 for
 * u64 with a signed integer. */
static gv_dtype promote(gv_dtype a, gv_dtype b) {
    if (a == b || b == GV_BOOL) return a;
    if (a == GV_BOOL) return b;
    if (gvi_is_float(a) != gvi_is_float(b)) return gvi_is_float(a) ? a : b;
    if (gvi_is_float(a))
        return gvi_size_of(a) == gvi_size_of(b) ? gvi_find_dtype(GVI_DOMAIN_FLOAT, 2 * gvi_size_of(a))
                                                : wider_of(a, b);
    bool a_signed = gvi_dtype_in(a, GVI_DOMAIN_SIGNED);
    if (a_signed == gvi_dtype_in(b, GVI_DOMAIN_SIGNED)) return wider_of(a, b);
    gv_dtype with_sign = a_signed ? a : b, without = a_signed ? b : a;
    if (gvi_size_of(with_sign) > gvi_size_of(without)) return with_sign;
    return gvi_find_dtype(GVI_DOMAIN_SIGNED, 2 * gvi_size_of(without));
}

/* `c ? 1.5 : 0.5` is weak but varies. Resolving its branches keeps wide arithmetic, and unchecked integers,
 * out of the loop. */
/* NOLINTNEXTLINE(misc-no-recursion): `depth` bounds it */
static gv_status resolve_node(gvi_typer *typer, gvi_term *term, gv_dtype dtype, int depth) {
    gvi_graph *graph = typer->graph;
    const gvi_node node = graph->nodes[term->node];
    if (depth > 0 && !node.on_host && node.instruction.kind == GVI_APPLY &&
        node.instruction.op == GVI_OP_where) {
        gvi_term branches[] = {*term, *term};
        for (int i = 0; i < 2; i++) {
            branches[i].node = node.instruction.args[1 + i];
            GVI_TRY(resolve_node(typer, &branches[i], dtype, depth - 1));
        }
        term->node = GVI_APPLY_TO(graph, where, node.instruction.args[0], branches[0].node, branches[1].node);
        return GV_OK;
    }
    if (node.on_host && !gvi_is_float(term->dtype) && !gvi_is_float(dtype) && term->dtype != dtype) {
        if (node.instruction.kind != GVI_CONSTANT)
            term->node = gvi_check_fit(graph, term->node, dtype, term->offset);
        else if (gvi_require_fit(node.value, term->dtype, dtype) != GV_OK)
            return gvi_fail_in(typer, term->offset, GV_ERR_TYPE, "%s", gvi_pending_error());
    }
    term->node = gvi_is_float(dtype) ? gvi_convert(graph, term->node, dtype)
                                     : gvi_cast(graph, term->node, gvi_compute_type(dtype));
    return GV_OK;
}

gv_status gvi_resolve_weak(gvi_typer *typer, gvi_term *term, gv_dtype dtype) {
    enum { DEEPEST_CHOICE = 6 };
    return resolve_node(typer, term, dtype, DEEPEST_CHOICE);
}

gv_status gvi_require_real(gvi_typer *typer, gvi_site site, gvi_term term) {
    if (!gvi_is_complex(term.dtype)) return GV_OK;
    return gvi_fail_in(typer, site.offset, GV_ERR_TYPE,
                       "%.*s takes real numbers, not %s; write real(), imag() or abs() first",
                       GVI_SHOW(site.spelling), gvi_name_of(term.dtype));
}

gv_status gvi_keep_imaginary_part(gvi_typer *typer, gvi_term term, gv_dtype dtype) {
    if (!gvi_drops_imaginary_part(term.dtype, dtype)) return GV_OK;
    return gvi_fail_in(typer, term.offset, GV_ERR_TYPE,
                       "this is %s, and %s would drop its imaginary part; write real() or abs()",
                       gvi_name_of(term.dtype), gvi_name_of(dtype));
}

/* A float is not resolved, since going by way of the compute type would round it twice. */
gv_status gvi_resolve_for_store(gvi_typer *typer, gvi_term *term, gv_dtype dtype) {
    GVI_TRY(gvi_keep_imaginary_part(typer, *term, dtype));
    return term->weak && !gvi_is_float(term->dtype) && gvi_dtype_in(dtype, GVI_DOMAIN_INTEGER)
               ? gvi_resolve_weak(typer, term, dtype)
               : GV_OK;
}

static gv_status common_dtype(gvi_typer *typer, gvi_site site, const gvi_term *terms, unsigned count,
                              gvi_term *common) {
    gv_dtype strong = 0, weak = 0;
    for (unsigned i = 0; i < count; i++) { /* a float decides, even among integers that have no common type */
        if (terms[i].weak) weak = weak == GV_F64 || terms[i].dtype == GV_F64 ? GV_F64 : GV_I64;
        if (!terms[i].weak && gvi_is_float(terms[i].dtype)) strong = terms[i].dtype;
    }
    if (weak == GV_F64 && !strong)
        for (unsigned i = 0; i < count; i++) strong = terms[i].weak ? strong : GV_F64;
    for (unsigned i = 0; i < count; i++) {
        if (terms[i].weak) continue;
        gv_dtype before = strong ? strong : terms[i].dtype;
        if (!(strong = promote(before, terms[i].dtype)))
            return gvi_fail_in(typer, site.offset, GV_ERR_TYPE,
                               "no integer type holds both %s and %s; cast one with i64(), u64() or f64()",
                               gvi_name_of(before), gvi_name_of(terms[i].dtype));
    }
    *common = (gvi_term){.dtype = (uint8_t)(!strong                     ? weak
                                            : strong == GV_BOOL && weak ? GV_I32
                                                                        : strong),
                         .weak = !strong};
    return GV_OK;
}

static gv_status refuse_floats(gvi_typer *typer, gvi_site site, gv_dtype dtype) {
    const char *hint = gvi_word_is(site.spelling, "^") ? "for a power, write **"
                       : gvi_word_is(site.spelling, "&") || gvi_word_is(site.spelling, "|")
                           ? "to combine conditions, write && or ||"
                       : dtype == GV_F64 ? "convert with i64()"
                                         : "convert with i32()";
    return gvi_fail_in(typer, site.offset, GV_ERR_TYPE, "%.*s takes integers, not %s; %s",
                       GVI_SHOW(site.spelling), gvi_name_of(dtype), hint);
}

static gv_status unify_reals(gvi_typer *typer, gvi_site site, unsigned domain, gvi_term *terms,
                             unsigned count) {
    gvi_term common = {.dtype = GV_BOOL};
    if (domain == GVI_DOMAIN_FLOAT) { /* integers go straight to a float, so they need no common type */
        common = (gvi_term){.dtype = GV_F64, .weak = true};
        bool any_float = false;
        for (unsigned i = 0; i < count; i++) {
            common.weak &= terms[i].weak;
            any_float |= !terms[i].weak && gvi_is_float(terms[i].dtype);
        }
        if (any_float) GVI_TRY(common_dtype(typer, site, terms, count, &common));
    } else if (domain != GVI_DOMAIN_BOOL) {
        GVI_TRY(common_dtype(typer, site, terms, count, &common));
        if (common.dtype == GV_BOOL && !gvi_dtype_in(GV_BOOL, domain)) common.dtype = GV_I32;
        if (!gvi_dtype_in(common.dtype, domain)) return refuse_floats(typer, site, common.dtype);
    }
    for (gvi_term *term = terms; term < terms + count; term++) {
        if (common.dtype == GV_BOOL)
            term->node = term->dtype == GV_BOOL ? term->node : gvi_cast(typer->graph, term->node, GV_BOOL);
        else if (term->weak)
            GVI_TRY(gvi_resolve_weak(typer, term, gvi_compute_type(common.dtype)));
        else
            term->node = gvi_cast(typer->graph, term->node, gvi_compute_type(common.dtype));
        term->dtype = common.dtype;
        term->weak = common.weak;
    }
    return GV_OK;
}

static bool has_complex(const gvi_term *terms, unsigned count) {
    for (unsigned i = 0; i < count; i++)
        if (gvi_is_complex(terms[i].dtype)) return true;
    return false;
}

/* Complex terms promote as their parts do. All get the complex dtype, but the real ones' nodes stay real. */
static gv_status unify_parts(gvi_typer *typer, gvi_site site, gvi_term *terms, unsigned count) {
    gvi_term parts[2 * GVI_MAX_ITEMS] = {{0}};
    for (unsigned i = 0; i < 2 * count; i++) {
        parts[i] = terms[i / 2];
        parts[i].node = gvi_parts_of(typer->graph, parts[i].node).at[i % 2];
        parts[i].dtype = (uint8_t)gvi_part_dtype(parts[i].dtype);
    }
    GVI_TRY(unify_reals(typer, site, GVI_DOMAIN_FLOAT, parts, 2 * count));
    const gvi_term *part = parts;
    for (gvi_term *term = terms; term < terms + count; term++, part += 2) {
        term->node =
            gvi_is_complex(term->dtype) ? gvi_complex(typer->graph, part[0].node, part[1].node) : part->node;
        term->dtype = (uint8_t)gvi_complex_dtype(part->dtype);
        term->weak = part->weak;
    }
    return GV_OK;
}

gv_status gvi_unify(gvi_typer *typer, gvi_site site, unsigned domain, gvi_term *terms, unsigned count) {
    if (domain == GVI_DOMAIN_BOOL || !has_complex(terms, count))
        return unify_reals(typer, site, domain, terms, count);
    GVI_TRY(unify_parts(typer, site, terms, count));
    for (unsigned i = 0; i < count; i++)
        terms[i].node = gvi_cast(typer->graph, terms[i].node, terms[i].dtype);
    return GV_OK;
}

gv_status gvi_check_power(gvi_typer *typer, gvi_site site, const gvi_term args[2]) {
    const gvi_value *base = gvi_literal_of(typer, args[0], GV_I64),
                    *exponent = gvi_literal_of(typer, args[1], GV_I64);
    if (!base || !exponent || (base->i64 >= -1 && base->i64 <= 1)) return GV_OK;
    bool fits = exponent->i64 >= 0;
    for (gvi_i64 power = 1, left = exponent->i64; fits && left > 0; left--)
        fits = !__builtin_mul_overflow(power, base->i64, &power);
    if (fits) return GV_OK;
    return gvi_fail_in(typer, site.offset, GV_ERR_TYPE,
                       "%lld to the power %lld is no 64-bit integer; for a float, write the base as %lld.0",
                       base->i64, exponent->i64, base->i64);
}

/* An f16 vector that was filled with 0.3 must equal 0.3, so the weak side is rounded as the fill was. */
static gv_status narrow_weak_side(gvi_typer *typer, gvi_term args[2]) {
    gvi_term *weak = &args[args[1].weak], other = args[!args[1].weak];
    if (!weak->weak || !gvi_is_narrow_float(other.dtype)) return GV_OK;
    GVI_TRY(gvi_resolve_weak(typer, weak, other.dtype));
    weak->dtype = other.dtype;
    weak->weak = false;
    return GV_OK;
}

static void note_negative_power(gvi_typer *typer, gvi_site site, const gvi_term args[2]) {
    const gvi_value *exponent = gvi_literal_of(typer, args[1], GV_I64);
    if (exponent && exponent->i64 < 0 && !gvi_is_float(args[0].dtype) &&
        !gvi_literal_of(typer, args[0], GV_I64))
        gvi_note_warning(
            &typer->warning, site.offset,
            "a negative power of an integer truncates, nearly always to 0; for a float, write the "
            "exponent as %lld.0",
            exponent->i64);
}

/* A weak term has no f32 of its own, so these take it as one. */
static gv_status unify_for_native(gvi_typer *typer, gvi_site site, gvi_term *args, unsigned arity) {
    for (gvi_term *term = args; term < args + arity; term++) {
        if (!term->weak && gvi_compute_type(term->dtype) != GV_F32)
            return gvi_fail_in(typer, site.offset, GV_ERR_TYPE, "%.*s takes f32, not %s; convert with f32()",
                               GVI_SHOW(site.spelling), gvi_name_of(term->dtype));
        term->node = gvi_cast(typer->graph, term->node, GV_F32);
        term->dtype = GV_F32;
        term->weak = false;
    }
    return GV_OK;
}

/* The exponent takes no part in the result's type. */
static gv_status unify_for_ldexp(gvi_typer *typer, gvi_site site, gvi_term args[2]) {
    if (!gvi_dtype_in(args[1].dtype, GVI_DOMAIN_BITS))
        return gvi_fail_in(typer, args[1].offset, GV_ERR_TYPE,
                           "the exponent of ldexp is an integer, not %s; convert with i32()",
                           gvi_name_of(args[1].dtype));
    GVI_TRY(gvi_unify(typer, site, GVI_DOMAIN_FLOAT, args, 1));
    args[1].node = gvi_cast(typer->graph, args[1].node, gvi_compute_type(args[0].dtype));
    args[1].dtype = args[0].dtype;
    args[1].weak &= args[0].weak;
    return GV_OK;
}

static gv_status unify_for_op(gvi_typer *typer, gvi_site site, gvi_op op, gvi_term *args) {
    const unsigned arity = (unsigned)gvi_ops[op].arity, conditions = op == GVI_OP_where;
    if (gvi_is_native(op)) return unify_for_native(typer, site, args, arity);
    if (op == GVI_OP_ldexp) return unify_for_ldexp(typer, site, args);
    if (op == GVI_OP_pow) GVI_TRY(gvi_check_power(typer, site, args));
    if (op == GVI_OP_pow) note_negative_power(typer, site, args);
    if (op >= GVI_OP_equal && op <= GVI_OP_greater_equal) GVI_TRY(narrow_weak_side(typer, args));
    if (conditions) GVI_TRY(gvi_unify(typer, site, GVI_DOMAIN_BOOL, args, 1));
    return gvi_unify(typer, site, gvi_ops[op].domain, args + conditions, arity - conditions);
}

/* As in NumPy, a real value of any dtype is its own real part and conjugate. */
static bool type_part_of_real(gvi_graph *graph, gvi_op op, gvi_term *x) {
    if (op == GVI_OP_imag) x->node = gvi_constant(graph, gvi_type_of(graph, x->node), (gvi_value){0});
    return op == GVI_OP_real || op == GVI_OP_imag || op == GVI_OP_conj;
}

gv_status gvi_type_op(gvi_typer *typer, gvi_site site, gvi_op op, gvi_term *args) {
    const gvi_op_info *info = &gvi_ops[op];
    const unsigned arity = (unsigned)info->arity;
    const gv_dtype first = args[0].dtype;
    /* Choices and logic treat a complex value as they do any other. */
    const bool is_complex = op != GVI_OP_where && info->domain != GVI_DOMAIN_BOOL && has_complex(args, arity);
    if (!is_complex && type_part_of_real(typer->graph, op, args)) return GV_OK;
    for (unsigned i = 0; i < arity && is_complex && !gvi_complex_result(op, GV_C64); i++)
        GVI_TRY(gvi_require_real(typer, site, args[i]));
    GVI_TRY(gvi_broadcast_terms(typer, site, args, arity));
    GVI_TRY(is_complex ? unify_parts(typer, site, args, arity) : unify_for_op(typer, site, op, args));
    const gvi_term common = args[arity - 1];
    gvi_node_id nodes[GVI_MAX_ARITY] = {0};
    for (unsigned i = 0; i < arity; i++) nodes[i] = args[i].node;
    const bool gives_bool = info->result || common.dtype == GV_BOOL,
               is_made_of_others = is_complex || op >= GVI_OP_COUNT;
    op = gvi_op_for_dtype(op, first == common.dtype ? first : gvi_compute_type(common.dtype));
    const gvi_node_id node = (is_made_of_others ? gvi_apply_complex : gvi_apply)(typer->graph, op, nodes);
    args[0] = (gvi_term){.node = node,
                         .dtype = (uint8_t)(gives_bool          ? GV_BOOL
                                            : is_made_of_others ? gvi_type_of(typer->graph, node)
                                                                : gvi_compute_type(common.dtype)),
                         .weak = common.weak && !info->result,
                         .offset = args[0].offset < site.offset ? args[0].offset : site.offset,
                         .shape = common.shape,
                         .rank = common.rank};
    return GV_OK;
}
