/* The subcommands of `gpuvec`. Each takes the arguments after its name, and returns the exit status. */
#ifndef GPUVEC_COMMANDS_H
#define GPUVEC_COMMANDS_H

#include <stdlib.h>

enum { EXIT_USAGE = 2 };

int run_info(int count, char **arguments);
int run_bench(int count, char **arguments);
int run_explain(int count, char **arguments);
int run_eval(int count, char **arguments);

/* Each writes to stderr, and gives the exit status. */
int fail_with(int status, const char *format, ...) __attribute__((format(printf, 2, 3)));
#define fail(...) fail_with(EXIT_FAILURE, __VA_ARGS__)
#define fail_usage(...) fail_with(EXIT_USAGE, __VA_ARGS__)
int fail_library(void);

#define TRY(call)                            \
    do {                                     \
        const int exit_status = (call);      \
        if (exit_status) return exit_status; \
    } while (0)

#endif
