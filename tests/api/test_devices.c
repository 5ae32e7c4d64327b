/* What the library says about devices, and how it chooses one. */
#include <stdio.h>

#include "support/child.h"
#include "support/support.h"

static void print_log(gv_log_level level, const char *message, void *stream) {
    fprintf(stream, "log %d: %s\n", level, message);
}

/* A scenario for a child. */
int choose_a_device(void) {
    gv_set_log_callback(print_log, stdout);
    const gv_device_props *device;
    gv_status status = gv_device_info(GV_DEVICE_AUTO, &device);
    if (status != GV_OK) return printf("%s %s\n", gv_status_name(status), gv_last_error()) < 0;
    printf("device %d, %d threads, %s\n", device->device, device->cpu_threads, device->instruction_set);
    return gv_sync(NULL) != GV_OK;
}

START_TEST(the_cpu_is_described) {
    const gv_device_props *cpu, *again;
    OK(gv_device_info(GV_DEVICE_CPU, &cpu));
    OK(gv_device_info(GV_DEVICE_CPU, &again));
    ck_assert_ptr_eq(cpu, again);
    ck_assert(cpu->device == GV_DEVICE_CPU && *cpu->name && cpu->memory_bytes > 1 << 20 &&
              cpu->cpu_threads >= 1);
    ck_assert(*cpu->instruction_set && strstr("portable avx2 avx512", cpu->instruction_set));
    ck_assert(cpu->sm_count == 0 && cpu->peak_bytes_per_second == 0);
}
END_TEST

START_TEST(the_gpu_is_described) {
    const gv_device_props *gpu;
    int count;
    OK(gv_device_count(&count));
    OK(gv_device_info(test_device, &gpu));
    ck_assert(gpu->device == test_device && test_device < count && *gpu->name && !*gpu->instruction_set);
    ck_assert(10 * gpu->compute_major + gpu->compute_minor >= 75 && gpu->sm_count > 0 &&
              gpu->warp_size == 32);
    ck_assert(gpu->max_threads_per_block == 1024 && gpu->max_block_size[2] == 64 &&
              gpu->max_grid_size[0] == INT32_MAX);
    ck_assert(gpu->max_threads_per_sm >= 1024 && gpu->max_blocks_per_sm >= 16 &&
              gpu->registers_per_sm >= 32768);
    ck_assert(gpu->shared_bytes_per_sm >= 65536 && gpu->l2_bytes >= 1 << 19 &&
              gpu->memory_bytes > gpu->l2_bytes);
    ck_assert(gpu->clock_khz > 100000 && gpu->peak_bytes_per_second > 1e10 &&
              gpu->peak_bytes_per_second < 1e14);
    ck_assert(gpu->greatest_stream_priority < gpu->least_stream_priority);
    ck_assert(gpu->runtime_version >= 12000 && gpu->driver_version / 1000 >= gpu->runtime_version / 1000);
}
END_TEST

START_TEST(gv_device_is_read_as_people_type_it) {
    const char *cpu_spellings[] = {"GV_DEVICE=cpu", "GV_DEVICE=CPU", "GV_DEVICE= Cpu\r\n"};
    const char *gpu_spellings[] = {"GV_DEVICE=GPU", "GV_DEVICE=gpu:0 ", "GV_DEVICE"};
    const char *output = RUN_CHILD("choose", on_gpu() ? gpu_spellings[_i] : cpu_spellings[_i]);
    SAYS(output, on_gpu() ? "device 0" : "device -1");
}
END_TEST

START_TEST(a_wrong_gv_device_is_an_error) {
    const char *settings[] = {"GV_DEVICE=cuda", "GV_DEVICE=gpu:", "GV_DEVICE=gpu:-1", "GV_DEVICE=gpu:1x",
                              "GV_DEVICE=gpu:99999999999"};
    for (size_t i = 0; i < COUNT_OF(settings); i++) {
        const char *output = RUN_CHILD("choose", settings[i]);
        SAYS(output, "GV_ERR_INVALID");
        SAYS(output, "write cpu, gpu or gpu:N");
    }
    const char *output = RUN_CHILD("choose", "GV_DEVICE=gpu:63");
    SAYS(output, "GV_ERR_NO_DEVICE gv_device_info: GV_DEVICE is \"gpu:63\", but");
}
END_TEST

START_TEST(without_a_gpu_the_default_is_the_cpu) {
    const char *output = RUN_CHILD("choose", "GV_DEVICE", "CUDA_VISIBLE_DEVICES=");
    SAYS(output, "device -1");
    SAYS(output, on_gpu() ? "log 1: using the CPU, because no GPU can be used: CUDA_VISIBLE_DEVICES"
                          : "using the CPU, because");
    ck_assert_msg(!strstr(strstr(output, "using the CPU") + 1, "using the CPU"), "said twice: %s", output);
}
END_TEST

START_TEST(cpu_settings) {
    const char *output = RUN_CHILD("choose", "GV_CPU_THREADS=5", "GV_CPU_ISA=Portable");
    SAYS(output, "5 threads, portable");
    output = RUN_CHILD("choose", "GV_CPU_THREADS=0", "GV_CPU_ISA=sse");
    SAYS(output, "log 1: ignoring GV_CPU_THREADS=0");
    SAYS(output, "log 1: ignoring GV_CPU_ISA=sse; write one of portable, avx2, avx512");
}
END_TEST

void add_devices_tests(TCase *tests) {
    tcase_add_test(tests, on_gpu() ? the_gpu_is_described : the_cpu_is_described);
    tcase_add_loop_test(tests, gv_device_is_read_as_people_type_it, 0, 3);
    tcase_add_test(tests, without_a_gpu_the_default_is_the_cpu);
    if (on_gpu()) return;
    tcase_add_test(tests, a_wrong_gv_device_is_an_error);
    tcase_add_test(tests, cpu_settings);
}
