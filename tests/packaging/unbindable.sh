#!/bin/sh
# What GV_EVAL cannot bind gives one short compile error. usage: unbindable.sh INCLUDE_FOLDER
set -eu
include=$1

compile() {
    printf '%s\n' '#include <gpuvec.h>' '#include <complex>' '#include <memory>' '#include <string>' \
        "gv_status f(gv_vec *y, $1) { return GV_EVAL(\"y = x\", y, x); }" |
        ${CXX:-c++} -std=c++11 -Wall -Wextra -Werror -fsyntax-only -I "$include" -x c++ - 2>&1
}

# A class that converts by itself, a plain enum and an array must still bind.
for parameter in 'std::reference_wrapper<gv_vec *> x' 'gv_dtype x' 'double (&x)[1]' 'const gv_arg &x' \
    'gv_vec **x' 'std::complex<float> x' 'const std::complex<double> &x' 'std::complex<float> *x'; do
    compile "$parameter"
done

for parameter in 'const std::unique_ptr<gv_vec, void (*)(gv_vec *)> &x' 'std::unique_ptr<int> x' 'std::string x' \
    'const char *x' 'gv_stream **x'; do
    if said=$(compile "$parameter") || [ "$(echo "$said" | grep -c 'error:')" -ne 1 ] ||
        [ "$(echo "$said" | wc -l)" -gt 40 ] || ! echo "$said" | grep -q 'GV_EVAL binds'; then
        printf 'Binding %s gave:\n%s\n' "$parameter" "$said" >&2
        exit 1
    fi
done
