#include "child.h"

#include <spawn.h>
#include <stdio.h>
#include <sys/wait.h>
#include <unistd.h>

#include "base/host_memory.h"
#include "support.h"

enum { MAX_OUTPUT = 16384 };

static bool same_name(const char *a, const char *b) {
    size_t length = strcspn(a, "=");
    return length == strcspn(b, "=") && strncmp(a, b, length) == 0;
}

static void apply_setting(const char **environment, size_t *count, const char *setting) {
    for (size_t i = *count; i-- > 0;)
        if (same_name(environment[i], setting)) environment[i] = environment[--*count];
    if (strchr(setting, '=')) environment[(*count)++] = setting;
    environment[*count] = NULL;
}

static const char **environment_with(const char *const *settings) {
    size_t count = 0, extra = 0;
    while (environ[count]) count++;
    while (settings[extra]) extra++;
    const char **environment = scratch((count + extra + 2) * sizeof *environment);
    memcpy(environment, environ, count * sizeof *environment);
    apply_setting(environment, &count, on_gpu() ? "GV_DEVICE=gpu" : "GV_DEVICE=cpu");
    for (size_t i = 0; i < extra; i++) apply_setting(environment, &count, settings[i]);
    return environment;
}

/* Under ASan, each process that runs the emulator's coroutines says so once. */
static void drop_coroutine_notices(char *output) {
    for (char *notice; (notice = strstr(output, "==WARNING: ASan doesn't fully support"));) {
        const char *rest = notice + strcspn(notice, "\n");
        if (*rest) rest++;
        while (notice > output && notice[-1] != '\n') notice--;
        memmove(notice, rest, strlen(rest) + 1);
    }
}

const char *run_child(const char *scenario, const char *const *settings) {
    char program[] = "/proc/self/exe", mode[] = "child", name[64];
    snprintf(name, sizeof name, "%s", scenario);
    int ends[2], status;
    pid_t child;
    posix_spawn_file_actions_t actions;
    EXPECT(pipe(ends) == 0, "no pipe");
    posix_spawn_file_actions_init(&actions);
    posix_spawn_file_actions_adddup2(&actions, ends[1], STDOUT_FILENO);
    posix_spawn_file_actions_adddup2(&actions, ends[1], STDERR_FILENO);
    int error = posix_spawn(&child, program, &actions, NULL, (char *[]){program, mode, name, NULL},
                            (char **)environment_with(settings));
    posix_spawn_file_actions_destroy(&actions);
    close(ends[1]);
    EXPECT(error == 0, "cannot start a child: %s", strerror(error));
    char *output = scratch(MAX_OUTPUT + 1);
    ssize_t got;
    for (size_t used = 0; (got = read(ends[0], output + used, MAX_OUTPUT - used)) > 0;) used += (size_t)got;
    close(ends[0]);
    waitpid(child, &status, 0);
    EXPECT(status == 0, "%s ended with wait status %#x: %.1500s", scenario, (unsigned)status, output);
    drop_coroutine_notices(output);
    return output;
}

bool has_ended(int process) {
    char path[64], state[64], threads[64];
    snprintf(path, sizeof path, "/proc/%d/status", process);
    return !gvi_read_proc_field(path, "State", state, sizeof state) ||
           !gvi_read_proc_field(path, "Threads", threads, sizeof threads) ||
           (*state == 'Z' && strcmp(threads, "1") == 0);
}

int play_scenario(const char *scenario) {
    if (strncmp(scenario, "helper ", 7) == 0 && play_helper_scenario)
        return play_helper_scenario(scenario + 7);
    if (strncmp(scenario, "machine ", 8) == 0 && play_machine_scenario)
        return play_machine_scenario(scenario + 8);
    if (strcmp(scenario, "choose") == 0) return choose_a_device();
    if (strcmp(scenario, "scale") == 0) return scale_twice();
    if (strcmp(scenario, "stage") == 0) return stage_host_data();
    if (strcmp(scenario, "limits") == 0) return meet_each_limit();
    if (strcmp(scenario, "cached") == 0 && run_once_with_the_default_cache)
        return run_once_with_the_default_cache();
    if (strcmp(scenario, "reset") == 0 && outlive_a_reset) return outlive_a_reset();
    return play_process_scenario(scenario);
}
