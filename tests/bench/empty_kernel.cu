// The least that a launch can cost.
namespace {
__global__ void empty() {}
} // namespace

extern "C" cudaError_t launch_empty_kernel(cudaStream_t stream) {
    empty<<<1, 32, 0, stream>>>();
    return cudaGetLastError();
}
