"""Whole programs from machine learning."""

from typing import Any

from shapes_works import ROW, Results, fused_layer_norm_backward, layer_norm, layer_norm_backward
from whole_program import COMPILED, COMPILERS, CUPY, EAGER, JAX, Form, Program

SMALL_LAYER = {"b": 1, "t": 128, "r": 128, "d": 768, "h": 12, "e": 64, "f": 32, "m": 2048}
LARGE_LAYER = {"b": 8, "t": 1024, "r": 8192, "d": 2048, "h": 16, "e": 128, "f": 64, "m": 5632}
ROTATE = """def rotate(x, c, s) {
    half = size(x, axis=-1) // 2; low, high = x[..., :half], x[..., half:]
    return concat((low*c - high*s, high*c + low*s), axis=-1)
}
"""
ANGLES = {"cosine": "cos(6 * uniformf(1))", "sine": "sin(6 * uniformf(1))"}


def rotate(xp: Any, x: Any, c: Any, s: Any) -> Any:
    low, high = x[..., : c.shape[-1]], x[..., c.shape[-1] :]
    return xp.concatenate((low * c - high * s, high * c + low * s), -1)


def causal_softmax(xp: Any, scores: Any) -> Any:
    position = xp.arange(scores.shape[-1])
    return xp.softmax(xp.where(position <= position[:, None], 0.125 * scores, -float("inf")))


def forward(xp: Any, *inputs: Any) -> Results:
    x, branch, g, b, q, k, c, s, scores, gate, up = map(xp.real, inputs)
    h = x + branch
    attention = rotate(xp, q, c, s), rotate(xp, k, c, s), causal_softmax(xp, scores)
    return tuple(map(xp.bf16, (h, *layer_norm(xp, h, g, b), *attention, gate * xp.sigmoid(gate) * up)))


def forward_in_torch(xp: Any, *inputs: Any) -> Results:
    x, branch, g, b, q, k, c, s, scores, gate, up = inputs
    h, functional = x + branch, xp.module.nn.functional
    attention = rotate(xp, q, c, s), rotate(xp, k, c, s), causal_softmax(xp, scores)
    return h, functional.layer_norm(h, g.shape, g, b, 1e-5), *attention, functional.silu(gate) * up


def backward(xp: Any, *inputs: Any) -> Results:
    dy, dh, x, g, mu, rstd, dqr, dkr, c, s, p, dp, gate, up, dact = map(xp.real, inputs)
    dx, dg, db = layer_norm_backward(xp, dy, x, g, mu, rstd)
    dscores = 0.125 * p * (dp - xp.sum(p * dp, axis=-1, keepdims=True))
    on = xp.sigmoid(gate)
    gated = dact * up * on * (1 + gate * (1 - on)), dact * gate * on
    return tuple(map(xp.bf16, (dx + dh, dg, db, rotate(xp, dqr, c, -s), rotate(xp, dkr, c, -s), dscores, *gated)))


def backward_in_torch(xp: Any, *inputs: Any) -> Results:
    dy, dh, x, g, mu, rstd, dqr, dkr, c, s, p, dp, gate, up, dact = inputs
    aten = xp.module.ops.aten
    dx, dg, db = fused_layer_norm_backward(xp.module, dy, x, g, mu, rstd)
    dscores = 0.125 * aten._softmax_backward_data(dp, p, -1, p.dtype)
    gated = aten.silu_backward(dact * up, gate), dact * aten.silu(gate)
    return dx + dh, dg, db, rotate(xp, dqr, c, -s), rotate(xp, dkr, c, -s), dscores, *gated


FORWARD = Program(
    "transformer-forward",
    ROTATE
    + f"""h = x + branch; y = (h - mean(h, {ROW})) * rsqrt(var(h, {ROW}) + 1e-5) * g + b
qr = rotate(q, cosine, sine); kr = rotate(k, cosine, sine)
p = softmax(index(scores, axis=3) <= index(scores, axis=2) ? 0.125 * scores : -inf, axis=-1)
act = silu(gate) * up""",
    {"x": "rd", "branch": "rd", "g": "d", "b": "d", "q": "bthe", "k": "bthe", "cosine": "t1f", "sine": "t1f"}
    | {"scores": "bhtt", "gate": "rm", "up": "rm"},
    {"h": "rd", "y": "rd", "qr": "bthe", "kr": "bthe", "p": "bhtt", "act": "rm"},
    SMALL_LAYER,
    LARGE_LAYER,
    (Form(forward, COMPILERS), Form(forward_in_torch, (EAGER, COMPILED))),
    ANGLES,
    0.04,
    "bf16",
)
BACKWARD = Program(
    "transformer-backward",
    ROTATE
    + f"""h = (x - mu) * rstd; d = dy * g
dx = (d - mean(d, {ROW}) - h * mean(d*h, {ROW})) * rstd + dh; dg = sum(dy * h, axis=0); db = sum(dy, axis=0)
dq = rotate(dqr, cosine, -sine); dk = rotate(dkr, cosine, -sine)
dscores = 0.125 * p * (dp - sum(p * dp, {ROW}))
on = sigmoid(gate); dgate = dact * up * on * (1 + gate * (1 - on)); dup = dact * gate * on""",
    {"dy": "rd", "dh": "rd", "x": "rd", "g": "d", "mu": "r1:f32", "rstd": "r1:f32", "dqr": "bthe", "dkr": "bthe"}
    | {"cosine": "t1f", "sine": "t1f", "p": "bhtt", "dp": "bhtt", "gate": "rm", "up": "rm", "dact": "rm"},
    {"dx": "rd", "dg": "d", "db": "d", "dq": "bthe", "dk": "bthe", "dscores": "bhtt", "dgate": "rm", "dup": "rm"},
    SMALL_LAYER,
    LARGE_LAYER,
    (Form(backward, COMPILERS), Form(backward_in_torch, (EAGER,))),
    ANGLES | {"mu": "0.1 * normalf(2)", "rstd": "0.5 + uniformf(3)", "p": "2 * uniformf(4) / size(p, axis=3)"},
    0.04,
    "bf16",
)


def adamw_update(xp: Any, w: Any, m: Any, v: Any, g: Any, excess: Any) -> Results:
    g = g / excess
    m, v = 0.9 * m + 0.1 * g, 0.999 * v + 0.001 * g * g
    return w - 0.001 * (0.01 * w + m / (1 - 0.9**100) / (xp.sqrt(v / (1 - 0.999**100)) + 1e-8)), m, v


def adamw(xp: Any, w: Any, m: Any, v: Any, g: Any) -> Results:
    return tuple(xp.fused(adamw_update, w, m, v, g, xp.positive_part(xp.sqrt(xp.dot(g, g)) - 1) + 1))


def adamw_in_torch(xp: Any, w: Any, m: Any, v: Any, g: Any) -> Results:
    """The op behind AdamW(fused=True), which clips by way of its gradient scale."""
    torch = xp.module
    settings = {"lr": 0.001, "beta1": 0.9, "beta2": 0.999, "weight_decay": 0.01, "eps": 1e-8}
    excess, step = torch.linalg.vector_norm(g).clamp(min=1), w.new_full((), 100)
    torch._fused_adamw_([w], [g], [m], [v], [], [step], **settings, amsgrad=False, maximize=False, grad_scale=excess)
    return w, m, v


ADAMW = Program(
    "adamw",
    """clipped = g / max(norm(g), 1)
m = 0.9*m + 0.1*clipped; v = 0.999*v + 0.001*clipped*clipped
w -= 0.001 * (0.01*w + m / (1 - 0.9**100) / (sqrt(v / (1 - 0.999**100)) + 1e-8))""",
    dict.fromkeys("wmvg", "n"),
    dict.fromkeys("wmv", "n"),
    {"n": 1 << 16},
    {"n": 1 << 26},
    (Form(adamw, (*COMPILERS, CUPY)), Form(adamw_in_torch, (EAGER,))),
    {"w": "0.02 * normalf(1)", "m": "1e-4 * normalf(2)", "v": "1e-8 * (0.5 + uniformf(3))"},
)


def descend_by_products(xp: Any, w: Any, x: Any, label: Any) -> Results:
    return (w - ((xp.sigmoid(x @ w) - label) @ x) / x.shape[0],)


def descend_by_sums(xp: Any, w: Any, x: Any, label: Any) -> Results:
    error = xp.sigmoid(xp.sum(x * w, axis=1)) - label
    return (w - xp.mean(error[:, None] * x, axis=0),)


LOGISTIC = Program(
    "logistic-regression",
    "for k in range(8) { error = sigmoid(sum(x * w, axis=1)) - label; w -= mean(error[:, None] * x, axis=0) }",
    {"x": "nd", "label": "n", "w": "d"},
    {"w": "d"},
    {"n": 1 << 11, "d": 64},
    {"n": 1 << 19, "d": 256},
    (
        Form(
            lambda xp, x, label, w: xp.repeat(descend_by_products, 8, (w,), x, label),
            (EAGER, JAX, CUPY),
            unrolled=1,
            cupy_can_capture=False,
        ),
        Form(lambda xp, x, label, w: xp.repeat(descend_by_sums, 8, (w,), x, label), COMPILERS, unrolled=1),
    ),
    {"label": "uniformf(1) < 0.5", "w": "0.2 * normalf(2)"},
    2e-3,
)


def nearest_by_product(xp: Any, centres: Any, x: Any) -> Any:
    return xp.argmin(xp.sum(centres * centres, axis=1) / 2 - x @ centres.T, 1)


def nearest_by_differences(xp: Any, centres: Any, x: Any) -> Any:
    return xp.argmin(xp.sum((x[:, None] - centres) ** 2, axis=2), 1)


def means_by_product(xp: Any, centres: Any, x: Any, nearest: Any) -> Any:
    members = xp.real(nearest == xp.arange(centres.shape[0])[:, None])
    return members @ x / xp.sum(members, axis=1, keepdims=True)


def means_by_scatter(xp: Any, centres: Any, x: Any, nearest: Any) -> Any:
    counts = xp.add_at(xp.zeros_like(centres[:, 0]), nearest, xp.ones_like(x[:, 0]))
    return xp.add_at(xp.zeros_like(centres), nearest, x) / counts[:, None]


def k_means(find_nearest: Any, find_means: Any, peers: tuple[str, ...]) -> Form:
    def step(xp: Any, centres: Any, x: Any) -> Results:
        return (find_means(xp, centres, x, find_nearest(xp, centres, x)),)

    scatter = "atomics" if find_means is means_by_scatter else ""
    return Form(lambda xp, x, centres: xp.repeat(step, 4, (centres,), x), peers, 1, scatter, cupy_can_capture=False)


K_MEANS = Program(
    "k-means",
    """n = size(centres, axis=0)
for k in range(4) {
    nearest = argmin(sum((x[:, None] - centres)**2, axis=2, dtype=f32), axis=1)
    centres = segment_sum(x, nearest, n) / bincount(nearest, n)[:, None]
}""",
    {"x": "nd", "centres": "kd"},
    {"centres": "kd"},
    {"n": 1 << 13, "k": 32, "d": 16},
    {"n": 1 << 21, "k": 32, "d": 16},
    (
        k_means(nearest_by_product, means_by_product, (EAGER, *COMPILERS, CUPY)),
        k_means(nearest_by_differences, means_by_product, COMPILERS),
        k_means(nearest_by_product, means_by_scatter, (EAGER, *COMPILERS, CUPY)),
    ),
    {"x": "2 * normalf(1, index() % 512) + normalf(2)", "centres": "2 * normalf(1) + 0.5 * normalf(3)"},
    5e-3,
)
PROGRAMS = [FORWARD, BACKWARD, ADAMW, LOGISTIC, K_MEANS]
