/* Prices European calls and puts in one kernel, and checks them against the host in double precision. */
#include <gpuvec.h>
#include <math.h>
#include <stdio.h>

enum { N = 1000000 };
static const double rate = 0.02, volatility = 0.3;

static double call_on_the_host(double spot, double strike, double years) {
    double spread = volatility * sqrt(years), d1 = (log(spot / strike) + rate * years) / spread + spread / 2;
    return (spot * erfc(-d1 / sqrt(2)) - strike * exp(-rate * years) * erfc((spread - d1) / sqrt(2))) / 2;
}

int main(void) {
    enum { SPOT, STRIKE, YEARS, CALL, PUT, COLUMNS };
    static float host[COLUMNS][N];
    gv_vec *columns[COLUMNS];
    for (int i = 0; i < COLUMNS; i++) gv_vec_create(&columns[i], NULL, GV_F32, N);
    gv_vec *spot = columns[SPOT], *strike = columns[STRIKE], *years = columns[YEARS], *call = columns[CALL],
           *put = columns[PUT];

    GV_EVAL("spot = 5 + 25*uniformf(1); strike = 1 + 99*uniformf(2); years = 0.25 + 9.75*uniformf(3)", spot,
            strike, years);
    GV_EVAL("spread = volatility * sqrt(years)\n"
            "d1 = (log(spot / strike) + rate * years) / spread + spread / 2\n"
            "discounted = strike * exp(-rate * years)\n"
            "call = spot * normcdf(d1) - discounted * normcdf(d1 - spread)\n"
            "put = call - spot + discounted",
            spot, strike, years, rate, volatility, call, put);
    size_t launches = gv_last_launches();
    for (int i = 0; i < COLUMNS; i++) {
        gv_download(host[i], columns[i], N);
        gv_vec_free(columns[i]);
    }

    const char *why;
    if (gv_take_error(&why)) {
        fprintf(stderr, "%s\n", why);
        return 1;
    }
    int wrong = 0;
    for (int i = 0; i < N; i++) {
        double s = (double)host[SPOT][i], k = (double)host[STRIKE][i], t = (double)host[YEARS][i],
               want = call_on_the_host(s, k, t);
        wrong += !(fabs((double)host[CALL][i] - want) < 1e-4 &&
                   fabs((double)host[PUT][i] - (want - s + k * exp(-rate * t))) < 1e-4);
    }
    printf("priced %d options in %zu pass, %d wrong\n", N, launches, wrong);
    return wrong != 0;
}
