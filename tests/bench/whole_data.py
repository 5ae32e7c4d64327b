"""Whole programs on images, signals and tables."""

import math
from typing import Any

from shapes_works import Results
from whole_program import COMPILED, COMPILERS, CUPY, EAGER, Form, Program

TAPS, GROUPS = 16, 6


def luma(xp: Any, red: Any, green: Any, blue: Any) -> Any:
    return (0.299 * red + 0.587 * green + 0.114 * blue) / 255


def box(x: Any) -> Any:
    across = x[:, :-2] + x[:, 1:-1] + x[:, 2:]
    return across[:-2] + across[1:-1] + across[2:]


def corner_strength(xp: Any, xx: Any, yy: Any, xy: Any) -> Any:
    return xx * yy - xy * xy - 0.04 * (xx + yy) * (xx + yy)


def harris(xp: Any, image: Any) -> Results:
    grey = xp.fused(luma, *(xp.real(image[..., k]) for k in range(3)))
    dx, dy = grey[:, 2:] - grey[:, :-2], grey[2:] - grey[:-2]
    gx, gy = dx[:-2] + 2 * dx[1:-1] + dx[2:], dy[:, :-2] + 2 * dy[:, 1:-1] + dy[:, 2:]
    return (xp.fused(corner_strength, box(gx * gx), box(gy * gy), box(gx * gy)),)


HARRIS = Program(
    "harris-corners",
    """def box(x) { across = x[:, :-2] + x[:, 1:-1] + x[:, 2:]; return across[:-2] + across[1:-1] + across[2:] }
rgb = f32(image); grey = (0.299*rgb[..., 0] + 0.587*rgb[..., 1] + 0.114*rgb[..., 2]) / 255
dx, dy = grey[:, 2:] - grey[:, :-2], grey[2:] - grey[:-2]
gx, gy = dx[:-2] + 2*dx[1:-1] + dx[2:], dy[:, :-2] + 2*dy[:, 1:-1] + dy[:, 2:]
xx, yy, xy = box(gx*gx), box(gy*gy), box(gx*gy)
strength = xx*yy - xy*xy - 0.04 * (xx + yy)**2""",
    {"image": "rc3:u8"},
    {"strength": "pq"},
    {"r": 480, "c": 640, "p": 476, "q": 636},
    {"r": 4320, "c": 7680, "p": 4316, "q": 7676},
    (Form(harris),),
    {"image": "256 * uniformf(1)"},
)


def turn(xp: Any, re: Any, im: Any, c: Any, s: Any) -> Results:
    return re * c + im * s, im * c - re * s


def phase_step(xp: Any, re: Any, im: Any, last_re: Any, last_im: Any) -> Any:
    return xp.arctan2(im * last_re - re * last_im, re * last_re + im * last_im)


def filter_by_slices(xp: Any, x: Any, taps: Any) -> Any:
    terms = [taps[k] * x[k : x.shape[0] - TAPS + k + 1 : 4] for k in range(TAPS)]
    return sum(terms[1:], terms[0])


def filter_by_windows(xp: Any, x: Any, taps: Any) -> Any:
    return xp.sum(x.unfold(0, TAPS, 4) * taps, axis=1)


def radio(low_pass: Any, peers: tuple[str, ...]) -> Form:
    """In real arithmetic, since torch.compile generates no code for complex values."""

    def receive(xp: Any, iq: Any, taps: Any) -> Results:
        phase = xp.real(xp.arange(iq.shape[0]) % 16) * (2 * math.pi * 3 / 16)
        mixed = xp.fused(turn, xp.real(iq[:, 0]), xp.real(iq[:, 1]), xp.cos(phase), xp.sin(phase))
        re, im = (low_pass(xp, x, taps) for x in mixed)
        return (xp.mean(xp.fused(phase_step, re[1:], im[1:], re[:-1], im[:-1]).reshape(-1, 8), axis=1),)

    return Form(receive, peers)


RADIO = Program(
    "fm-radio",
    """phase = f32(arange(size(iq, axis=0)) % 16) * (2*pi * 3/16)
z = (f32(iq[:, 0]) + 1j * f32(iq[:, 1])) * exp(-1j * phase)
starts = arange(0, size(z) - size(taps) + 1, 4)
channel = 0
for k in range(size(taps)) { channel += taps[k] * z[starts + k] }
audio = mean(reshape(angle(channel[1:] * conj(channel[:-1])), (-1, 8)), axis=1)""",
    {"iq": "n2:i16", "taps": "t"},
    {"audio": "a"},
    {"n": (1 << 16) + TAPS, "t": TAPS, "a": 1 << 11},
    {"n": (1 << 26) + TAPS, "t": TAPS, "a": 1 << 21},
    (radio(filter_by_slices, (EAGER, *COMPILERS, CUPY)), radio(filter_by_windows, (EAGER, COMPILED))),
    {
        "iq": "8000 * cospi(3/8 * index(iq, axis=0) + 6 * sin(index(iq, axis=0) / 200) - index(iq, axis=1) / 2)",
        "taps": "sinpi((index() + 0.5) / 16)**2 / 8",
    },
    1e-3,
)


def keys_and_columns(xp: Any, *table: Any) -> tuple[Any, list[Any]]:
    date, flag, status, quantity, price, discount, tax = table
    net = price * (1 - discount)
    columns = [quantity, net, net * (1 + tax), discount, xp.ones_like(net)]
    return xp.where(date <= 2400, 2 * flag + status, GROUPS), columns


def figures_of(sums: Any) -> Results:
    return sums[0], sums[1], sums[2], sums[3] / sums[4], sums[4]


def group_by_product(xp: Any, *table: Any) -> Results:
    key, columns = keys_and_columns(xp, *table)
    return figures_of(xp.stack(columns) @ xp.real(key == xp.arange(GROUPS)[:, None]).T)


def group_by_mask(xp: Any, *table: Any) -> Results:
    key, columns = keys_and_columns(xp, *table)
    members = key == xp.arange(GROUPS)[:, None]
    return figures_of([xp.sum(xp.where(members, column, 0), axis=1) for column in columns])


def group_by_group(xp: Any, *table: Any) -> Results:
    key, columns = keys_and_columns(xp, *table)
    return figures_of([xp.stack([xp.sum(xp.where(key == k, x, 0)) for k in range(GROUPS)]) for x in columns])


# With so few groups, masked sums are deterministic and need no scatter. Atomics in f32 would lose the answer.
GROUP_BY = Program(
    "group-by",
    f"""key = date <= 2400 ? 2*flag + status : {GROUPS}; n = {GROUPS} + 1
def total(x) = segment_sum(x, key, n)[:-1]
net = price * (1 - discount); count = bincount(key, n)[:-1]
units = total(quantity); revenue = total(net); charged = total(net * (1 + tax)); rebate = total(discount) / count""",
    {"date": "n:i32", "flag": "n:u8", "status": "n:u8"} | dict.fromkeys(["quantity", "price", "discount", "tax"], "n"),
    dict.fromkeys(["units", "revenue", "charged", "rebate", "count"], str(GROUPS)),
    {"n": 1 << 16},
    {"n": 1 << 25},
    (
        Form(group_by_mask),
        Form(group_by_group, COMPILERS),
        Form(group_by_product, (EAGER, CUPY), cupy_can_capture=False),
    ),
    {"date": "2526 * uniform(1)", "flag": "3 * uniform(2)", "status": "2 * uniform(3)"}
    | {"quantity": "ceil(50 * uniformf(4))", "price": "1 + 9 * uniformf(5)"}
    | {"discount": "0.1 * uniformf(6)", "tax": "0.08 * uniformf(7)"},
    2e-3,
)


def greeks(xp: Any, spot: Any, strike: Any, years: Any, sigma: Any) -> Results:
    root = xp.sqrt(years)
    spread = sigma * root
    d1 = (xp.log(spot / strike) + 0.03 * years) / spread + spread / 2
    delta, density = xp.normcdf(d1), xp.exp(-0.5 * d1 * d1) / math.sqrt(2 * math.pi)
    price = spot * delta - strike * xp.exp(-0.03 * years) * xp.normcdf(d1 - spread)
    return price, delta, density / (spot * spread), spot * density * root


def portfolio(xp: Any, spot: Any, strike: Any, years: Any, sigma: Any, held: Any) -> Results:
    results = xp.fused(greeks, spot, strike, years, sigma)
    return *results, xp.dot(held, results[0]).reshape(1)


BLACK_SCHOLES = Program(
    "black-scholes",
    """root = sqrt(years); spread = sigma * root; d1 = (log(spot / strike) + 0.03*years) / spread + spread/2
delta = normcdf(d1); density = exp(-0.5 * d1*d1) / sqrt(2*pi)
price = spot*delta - strike * exp(-0.03*years) * normcdf(d1 - spread)
gamma = density / (spot*spread); vega = spot * density * root; value = sum(held * price)""",
    dict.fromkeys(["spot", "strike", "years", "sigma", "held"], "n"),
    dict.fromkeys(["price", "delta", "gamma", "vega"], "n") | {"value": "1"},
    {"n": 1 << 16},
    {"n": 1 << 26},
    (Form(portfolio),),
    {"spot": "80 + 40 * uniformf(1)", "strike": "80 + 40 * uniformf(2)", "years": "0.25 + 2 * uniformf(3)"}
    | {"sigma": "0.1 + 0.4 * uniformf(4)", "held": "uniformf(5)"},
)


def backtest(xp: Any, returns: Any) -> Results:
    wealth = xp.cumsum(returns, 1)
    drawdown = 1 - xp.exp(-xp.amax(xp.cummax(wealth) - wealth, axis=1))
    return drawdown, xp.mean(returns, axis=1) * xp.rsqrt(xp.var(returns, axis=1, correction=0))


DRAWDOWN = Program(
    "drawdown",
    """wealth = cumsum(returns, axis=1); drawdown = 1 - exp(-max(cummax(wealth, axis=1) - wealth, axis=1))
sharpe = mean(returns, axis=1) / std(returns, axis=1)""",
    {"returns": "nt"},
    {"drawdown": "n", "sharpe": "n"},
    {"n": 64, "t": 1024},
    {"n": 1 << 15, "t": 2048},
    (Form(backtest, (EAGER, *COMPILERS)),),  # CuPy has no running maximum
    {"returns": "0.0003 + 0.01 * normalf(1)"},
)
PROGRAMS = [HARRIS, RADIO, GROUP_BY, BLACK_SCHOLES, DRAWDOWN]
