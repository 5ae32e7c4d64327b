#include <gpuvec.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "../front_end.h"
#include "commands.h"

static const char help[] =
    "usage: gpuvec COMMAND [OPTION...]\n"
    "\n"
    "  info [--json]           describe the CPU and each GPU, or say why no GPU can be used\n"
    "  bench [--dtype f32|f64] [--max N]\n"
    "                          time c = a + b on the default device, for 2^10 to 2^N elements\n"
    "  explain [--cuda] SOURCE BINDING...\n"
    "                          show an expression's types, passes and memory traffic, and its CUDA\n"
    "                          bindings: x:f32 (a vector of any dtype), s:f32:1 (of length 1),\n"
    "                          m:f32:64x4096 (a shape; vectors without one get the first shape given),\n"
    "                          a:float, k:int, seed:uint (scalars), n:int:5 (with a value, for a bound),\n"
    "                          r:f64:out (a result for the host), t:new (a vector that the call makes)\n"
    "  eval SOURCE|-f FILE BINDING...\n"
    "                          run an expression on files of any size, and print results that have no file\n"
    "                          bindings: x=in.npy, y=out.npy (an output if the source assigns it first),\n"
    "                          x:f32=raw.bin, m:u8:480x640=raw.bin, y:f16=out.npy, a=2.5, s=- (print it)\n"
    "  --help, --version\n"
    "\n"
    "GV_DEVICE=cpu, gpu or gpu:N chooses the default device.\n";

int fail_with(int status, const char *format, ...) {
    va_list arguments;
    va_start(arguments, format);
    fputs("gpuvec: ", stderr);
    vfprintf(stderr, format, arguments);
    fputs(status == EXIT_USAGE ? "; see gpuvec --help\n" : "\n", stderr);
    va_end(arguments);
    return status;
}

int fail_library(void) {
    const char *why;
    gv_take_error(&why);
    return fail("%s", without_function_name(why));
}

static int dispatch(int count, char **arguments) {
    for (int i = 0; i < count; i++) {
        if (strcmp(arguments[i], "--help") == 0 || strcmp(arguments[i], "-h") == 0)
            return fputs(help, stdout) < 0;
        if (strcmp(arguments[i], "--version") == 0) return printf("gpuvec %s\n", gv_version()) < 0;
    }
    if (count == 0) {
        fputs(help, stderr);
        return EXIT_USAGE;
    }
    if (strcmp(arguments[0], "info") == 0) return run_info(count - 1, arguments + 1);
    if (strcmp(arguments[0], "bench") == 0) return run_bench(count - 1, arguments + 1);
    if (strcmp(arguments[0], "explain") == 0) return run_explain(count - 1, arguments + 1);
    if (strcmp(arguments[0], "eval") == 0) return run_eval(count - 1, arguments + 1);
    return fail_usage("there is no command '%s'", arguments[0]);
}

int main(int argc, char **argv) {
    int status = dispatch(argc - 1, argv + 1);
    if (fflush(stdout) == 0 && !ferror(stdout)) return status;
    perror("gpuvec: cannot write the output");
    return EXIT_FAILURE;
}
