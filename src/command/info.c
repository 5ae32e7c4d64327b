/* gpuvec info: one list of fields, written as a table or as JSON. */
#include <gpuvec.h>
#include <locale.h>
#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <wchar.h>

#include "../front_end.h"
#include "commands.h"

typedef struct {
    bool json;
    bool needs_comma;
} writer;

static void begin_field(writer *out, const char *key, const char *label) {
    if (out->json)
        printf("%s\"%s\": ", out->needs_comma ? ", " : "", key);
    else
        printf("  %-26s", label);
    out->needs_comma = true;
}

/* JSON is UTF-8, so a byte that is not becomes the replacement character. */
static void put_json_string(const char *text) {
    (void)setlocale(LC_CTYPE, "C.UTF-8");
    putchar('"');
    for (size_t bytes; *text; text += bytes) {
        wchar_t character;
        bytes = mbrtowc(&character, text, strlen(text), &(mbstate_t){0});
        if (bytes > 4 || character > 0x10ffff) {
            bytes = 1;
            fputs("\\ufffd", stdout);
        } else if (character < ' ' || character == '"' || character == '\\') {
            printf("\\u%04x", (unsigned)character);
        } else {
            fwrite(text, 1, bytes, stdout);
        }
    }
    putchar('"');
}

/* A NULL text is null in JSON, and left out of the table. */
static void put_text(writer *out, const char *key, const char *label, const char *text) {
    if (!text && !out->json) return;
    begin_field(out, key, label);
    if (!out->json)
        puts(text);
    else if (text)
        put_json_string(text);
    else
        fputs("null", stdout);
}

/* JSON has the plain number, and the table has it in `unit`s. */
static void put_amount(writer *out, const char *key, const char *label, double value, double scale,
                       const char *unit) {
    begin_field(out, key, label);
    if (out->json)
        printf("%.0f", value);
    else
        printf("%.0f%s\n", value / scale, unit);
}

static void put_count(writer *out, const char *key, const char *label, int value) {
    put_amount(out, key, label, value, 1, "");
}

static void put_triple(writer *out, const char *key, const char *label, const int values[3]) {
    begin_field(out, key, label);
    printf(out->json ? "[%d, %d, %d]" : "%d x %d x %d\n", values[0], values[1], values[2]);
}

static void put_version(writer *out, const char *key, const char *label, int version) {
    char text[32];
    snprintf(text, sizeof text, "%d.%d", version / 1000, version % 1000 / 10);
    put_text(out, key, label, version ? text : out->json ? NULL : "not found");
}

static void put_gpu_fields(writer *out, const gv_device_props *gpu) {
    put_version(out, "compute_capability", "compute capability",
                1000 * gpu->compute_major + 10 * gpu->compute_minor);
    put_amount(out, "peak_bytes_per_second", "peak bandwidth", gpu->peak_bytes_per_second, 1e9, " GB/s");
    put_amount(out, "memory_clock_khz", "memory clock", gpu->memory_clock_khz, 1e3, " MHz");
    put_amount(out, "memory_bus_bits", "memory bus", gpu->memory_bus_bits, 1, " bits");
    put_amount(out, "l2_bytes", "L2 cache", (double)gpu->l2_bytes, 1024, " KiB");
    put_amount(out, "clock_khz", "clock", gpu->clock_khz, 1e3, " MHz");
    put_count(out, "sm_count", "multiprocessors (SMs)", gpu->sm_count);
    put_count(out, "warp_size", "warp size", gpu->warp_size);
    put_count(out, "max_threads_per_block", "threads per block", gpu->max_threads_per_block);
    put_count(out, "max_threads_per_sm", "threads per SM", gpu->max_threads_per_sm);
    put_count(out, "max_blocks_per_sm", "resident blocks per SM", gpu->max_blocks_per_sm);
    put_count(out, "registers_per_sm", "registers per SM", gpu->registers_per_sm);
    put_amount(out, "shared_bytes_per_sm", "shared memory per SM", (double)gpu->shared_bytes_per_sm, 1024,
               " KiB");
    put_triple(out, "max_block_size", "largest block", gpu->max_block_size);
    put_triple(out, "max_grid_size", "largest grid", gpu->max_grid_size);
    put_count(out, "least_stream_priority", "least stream priority", gpu->least_stream_priority);
    put_count(out, "greatest_stream_priority", "greatest stream priority", gpu->greatest_stream_priority);
    put_version(out, "driver_version", "driver's CUDA version", gpu->driver_version);
    put_version(out, "runtime_version", "runtime version", gpu->runtime_version);
    put_version(out, "nvrtc_version", "NVRTC version", gpu->nvrtc_version);
}

static const char *last_cause(void) {
    return without_function_name(gv_last_error());
}

static const char *problem_with(int device) {
    gv_stream *stream;
    if (gv_stream_create(&stream, device) != GV_OK) return last_cause();
    gv_stream_free(stream);
    return NULL;
}

static void put_device(writer *out, int device) {
    writer fields = {.json = out->json};
    const gv_device_props *props;
    if (out->json)
        fputs(device == GV_DEVICE_CPU ? "{" : ",\n{", stdout);
    else if (device == GV_DEVICE_CPU)
        puts("\nCPU");
    else
        printf("\nGPU %d\n", device);
    if (out->json) put_count(&fields, "device", "", device);
    if (gv_device_info(device, &props) == GV_OK) {
        put_text(&fields, "name", "name", props->name);
        put_amount(&fields, "memory_bytes", "memory", (double)props->memory_bytes, 1 << 20, " MiB");
        if (device == GV_DEVICE_CPU) {
            put_count(&fields, "cpu_threads", "threads", props->cpu_threads);
            put_text(&fields, "instruction_set", "instruction set", props->instruction_set);
        } else {
            put_gpu_fields(&fields, props);
        }
    }
    put_text(&fields, "problem", "problem", problem_with(device));
    if (out->json) putchar('}');
}

static void stay_quiet_about_the_default(gv_log_level level, const char *message, void *user) {
    (void)user;
    if (level == GV_LOG_WARNING && !strstr(message, "using the CPU"))
        fprintf(stderr, "gpuvec: warning: %s\n", message);
}

int run_info(int count, char **arguments) {
    writer out = {0};
    for (int i = 0; i < count; i++) {
        if (strcmp(arguments[i], "--json") != 0) return fail_usage("info has no option '%s'", arguments[i]);
        out.json = true;
    }
    gv_set_log_callback(stay_quiet_about_the_default, NULL); /* the listing gives the reason itself */
    int gpus = 0, chosen;
    gv_device_count(&gpus);
    bool has_default = gv_stream_device(NULL, &chosen) == GV_OK;
    char name[32] = "cpu";
    if (has_default && chosen != GV_DEVICE_CPU) snprintf(name, sizeof name, "gpu:%d", chosen);

    fputs(out.json ? "{" : "libgpuvec\n", stdout);
    put_text(&out, "version", "version", gv_version());
    put_text(&out, "default_device", "default device", has_default ? name : NULL);
    put_text(&out, "default_problem", "no default device", has_default ? NULL : last_cause());
    put_text(&out, "gpu_problem", "GPUs", gpus == 0 ? problem_with(0) : NULL);
    if (out.json) fputs(", \"devices\": [\n", stdout);
    for (int device = GV_DEVICE_CPU; device < gpus; device++) put_device(&out, device);
    if (out.json) puts("]}");
    return has_default ? EXIT_SUCCESS : EXIT_FAILURE;
}
