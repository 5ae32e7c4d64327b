/* Prices an option on a share's mean price by Monte Carlo, with no array at all. The same paths price the
 * option on the geometric mean, for which there is a formula. */
#include <gpuvec.h>
#include <math.h>
#include <stdio.h>

enum { PATHS = 1 << 17, DAYS = 64 };

static double normal_cdf(double x) {
    return erfc(-x / sqrt(2)) / 2;
}

int main(void) {
    const double spot = 100, strike = 100, rate = 0.05, volatility = 0.2; /* for one year */
    double arithmetic = 0, geometric = 0, error = 0;
    GV_EVAL("growth, total, total_growth = 0, 0, 0\n"
            "for day in range(days) {\n"
            "    growth += (rate - volatility**2 / 2) / days +\n"
            "              volatility / sqrt(days) * normalf(1, index() + day * size(index()))\n"
            "    total += spot * exp(growth)\n"
            "    total_growth += growth\n"
            "}\n"
            "arithmetic = exp(-rate) * mean(max(total / days - strike, 0))\n"
            "payoff = exp(-rate) * max(spot * exp(total_growth / days) - strike, 0)\n"
            "geometric, error = mean(payoff), std(payoff) / sqrt(size(payoff))",
            gv_arg_range(NULL, PATHS), gv_arg_int("days", DAYS), spot, strike, rate, volatility, &arithmetic,
            &geometric, &error);

    const char *why;
    if (gv_take_error(&why)) {
        fprintf(stderr, "%s\n", why);
        return 1;
    }
    double mean = log(spot) + (rate - volatility * volatility / 2) * (DAYS + 1) / (2 * DAYS),
           deviation = volatility * sqrt((DAYS + 1) * (2 * DAYS + 1) / 6.0) / DAYS,
           d = (mean - log(strike)) / deviation,
           exact = exp(-rate) * (exp(mean + deviation * deviation / 2) * normal_cdf(d + deviation) -
                                 strike * normal_cdf(d));
    printf("arithmetic mean: %.3f; geometric mean: %.3f +- %.3f, and exactly %.3f\n", arithmetic, geometric,
           error, exact);
    return !(fabs(geometric - exact) < 4 * error && arithmetic > geometric && arithmetic < 1.1 * geometric);
}
