/* usage: gpu GROUP [--list | ROW...]. The library beside the native peers, on GPU 0. */
#include "gpu.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

float *host_inputs[2];
gv_vec *pristine[2];
gv_stream *our_stream;
cudaStream_t peer_stream;
cublasHandle_t blas;

static const struct {
    const char *name;
    void (*run)(void);
} groups[] = {{"elementwise", race_elementwise},
              {"reductions", race_reductions},
              {"expressions", race_expressions},
              {"plans", race_plans},
              {"host", race_host},
              {"break-even", race_break_even}};

void must(int result, const char *call) {
    if (result == 0) return;
    char why[160];
    snprintf(why, sizeof why, "error %d from %s", result, call);
    fail(why);
}

void wait_for_gpu(void) {
    MUST(cudaDeviceSynchronize());
}

void replay_peer(cudaGraphExec_t *graph, void (*run)(void *context), void *context) {
    if (!*graph) {
        cudaGraph_t captured = NULL;
        MUST(cudaStreamBeginCapture(peer_stream, cudaStreamCaptureModeThreadLocal));
        run(context);
        MUST(cudaStreamEndCapture(peer_stream, &captured));
        if (!captured) return;
        MUST(cudaGraphInstantiate(graph, captured, 0));
        MUST(cudaGraphDestroy(captured));
    }
    MUST(cudaGraphLaunch(*graph, peer_stream));
}

void free_graphs(cudaGraphExec_t *graphs, size_t count) {
    for (size_t i = 0; i < count; i++)
        if (graphs[i]) MUST(cudaGraphExecDestroy(graphs[i]));
}

void replay_ours(gv_plan **plan, void (*run)(void *context), void *context) {
    if (!*plan) {
        gv_record_begin(our_stream);
        run(context);
        gv_record_end(our_stream, plan);
    }
    gv_plan_run(*plan);
}

static void set_up(void) {
    setenv("GV_DEVICE", "gpu:0", 1);
    gv_stream_create(&our_stream, 0);
    size_t n = ((size_t)1 << LARGEST_LOG2) + SLACK;
    for (unsigned i = 0; i < 2; i++) {
        host_inputs[i] = random_floats(n, i + 1);
        gv_vec_from_host(&pristine[i], NULL, GV_F32, n, host_inputs[i]);
    }
    exit_on_library_error();
    MUST(cudaStreamCreateWithFlags(&peer_stream, cudaStreamNonBlocking));
    MUST(cublasCreate(&blas));
    MUST(cublasSetStream(blas, peer_stream));
    /* Without a workspace of its own, cuBLAS would put an allocation into each graph. */
    enum { WORKSPACE_BYTES = 32 << 20 };
    void *workspace = NULL;
    MUST(cudaMalloc(&workspace, WORKSPACE_BYTES));
    MUST(cublasSetWorkspace(blas, workspace, WORKSPACE_BYTES));
}

bool starts_row(const char *row) {
    if (!is_chosen(row)) return false;
    if (!blas) set_up();
    return true;
}

int main(int argc, char **argv) {
    if (argc < 2) return EXIT_FAILURE;
    choose_rows(argv + 2);
    for (size_t group = 0; group < COUNT_OF(groups); group++)
        if (strcmp(argv[1], groups[group].name) == 0) groups[group].run();
    return 0;
}
