/* The library's calls as loops that Python times through ctypes, so that Python's cost is in none of them.
 * Each call takes the next of `count` sets of arguments, or plans, starting from `first`. */
#include <gpuvec.h>

gv_status repeat_eval(const char *source, const gv_arg *sets, int width, int count, int first, int calls) {
    gv_status status = GV_OK;
    for (int i = first; i < first + calls && status == GV_OK; i++)
        status = gv_eval(source, sets + (ptrdiff_t)(i % count) * width, (size_t)width);
    return status;
}

gv_status repeat_plans(gv_plan *const *plans, int count, int first, int calls) {
    gv_status status = GV_OK;
    for (int i = first; i < first + calls && status == GV_OK; i++) status = gv_plan_run(plans[i % count]);
    return status;
}
