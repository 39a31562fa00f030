// One matrix product, three ways: on the CPU, from the GPU's global memory, and through its shared
// memory. It prints its own timings, to set beside the profile's.
//
//   nestprof run -- build/examples/matmul [all|cpu] [SIZE]

#include <algorithm>
#include <array>
#include <ctime>
#include <string_view>
#include <vector>

#include "cuda_check.h"

constexpr int kTile = 32;
constexpr int kLaunches = 10;
constexpr int kLargestSize = 16384;

// Each version sets c to a times b. All are n by n, stored by rows.
__attribute__((noinline)) void multiply_on_cpu(const float* a, const float* b, float* c, int n) {
  for (int row = 0; row < n; ++row) {
    std::fill_n(c + row * n, n, 0.0f);
    for (int k = 0; k < n; ++k) {
      const float factor = a[row * n + k];
      for (int column = 0; column < n; ++column) c[row * n + column] += factor * b[k * n + column];
    }
  }
}

__global__ void multiply_global(const float* a, const float* b, float* c, int n) {
  const int row = blockIdx.y * kTile + threadIdx.y;
  const int column = blockIdx.x * kTile + threadIdx.x;
  float sum = 0;
  for (int k = 0; k < n; ++k) sum += a[row * n + k] * b[k * n + column];
  c[row * n + column] = sum;
}

// A block reads each tile from global memory once, where its threads would read it kTile times.
__global__ void multiply_shared(const float* a, const float* b, float* c, int n) {
  __shared__ float a_tile[kTile][kTile];
  __shared__ float b_tile[kTile][kTile];
  const int x = threadIdx.x;
  const int y = threadIdx.y;
  const int row = blockIdx.y * kTile + y;
  const int column = blockIdx.x * kTile + x;
  float sum = 0;
  for (int start = 0; start < n; start += kTile) {
    a_tile[y][x] = a[row * n + start + x];
    b_tile[y][x] = b[(start + y) * n + column];
    __syncthreads();
    for (int k = 0; k < kTile; ++k) sum += a_tile[y][k] * b_tile[k][x];
    __syncthreads();
  }
  c[row * n + column] = sum;
}

namespace {

using Matrix = std::vector<float>;

// Small whole numbers, whose sums are exact in any order: the three products must be equal.
Matrix make_matrix(int n, int period) {
  Matrix matrix(n * n);
  for (int i = 0; i < n * n; ++i) matrix[i] = static_cast<float>(i % period - period / 2);
  return matrix;
}

// Nothing waits between the launches, so the time from one event to the next is a kernel's.
template <typename Kernel, typename Launch>
void time_launches(const char* name, Kernel kernel, Launch launch) {
  cudaFuncAttributes attributes{};
  CUDA_CHECK(cudaFuncGetAttributes(&attributes, kernel));  // also loads it, before the timing
  std::array<cudaEvent_t, kLaunches + 1> events{};
  for (cudaEvent_t& event : events) CUDA_CHECK(cudaEventCreate(&event));

  CUDA_CHECK(cudaEventRecord(events[0]));
  for (int i = 0; i < kLaunches; ++i) {
    launch();
    CUDA_CHECK(cudaGetLastError());
    CUDA_CHECK(cudaEventRecord(events[i + 1]));
  }
  CUDA_CHECK(cudaEventSynchronize(events.back()));

  std::array<float, kLaunches> each_ms{};
  float total_ms = 0;
  for (int i = 0; i < kLaunches; ++i) {
    CUDA_CHECK(cudaEventElapsedTime(&each_ms[i], events[i], events[i + 1]));
    total_ms += each_ms[i];
  }
  for (cudaEvent_t event : events) CUDA_CHECK(cudaEventDestroy(event));
  std::printf("%s_seconds %.6f\n", name, total_ms / 1e3);
  std::printf("%s_best_seconds %.6f\n", name,
              *std::min_element(each_ms.begin(), each_ms.end()) / 1e3);
  std::printf("%s_registers %d\n", name, attributes.numRegs);
  std::printf("%s_shared_bytes %zu\n", name, attributes.sharedSizeBytes);
}

bool gpu_agrees(const Matrix& a, const Matrix& b, const Matrix& expected, int n) {
  const size_t bytes = a.size() * sizeof(float);
  float *device_a, *device_b, *device_c, *pinned;
  CUDA_CHECK(cudaMalloc(&device_a, bytes));
  CUDA_CHECK(cudaMalloc(&device_b, bytes));
  CUDA_CHECK(cudaMalloc(&device_c, bytes));
  CUDA_CHECK(cudaMallocHost(&pinned, bytes));
  CUDA_CHECK(cudaMemcpy(device_a, a.data(), bytes, cudaMemcpyHostToDevice));
  CUDA_CHECK(cudaMemcpy(device_b, b.data(), bytes, cudaMemcpyHostToDevice));

  const auto product_is_right = [&] {
    CUDA_CHECK(cudaMemcpy(pinned, device_c, bytes, cudaMemcpyDeviceToHost));
    return std::equal(expected.begin(), expected.end(), pinned);
  };
  const dim3 grid(n / kTile, n / kTile);
  const dim3 block(kTile, kTile);

  time_launches("multiply_global", multiply_global, [&] {
    multiply_global<<<grid, block>>>(device_a, device_b, device_c, n);  // reads 2n floats a thread
  });
  const bool global_is_right = product_is_right();
  CUDA_CHECK(cudaMemset(device_c, 0, bytes));
  time_launches("multiply_shared", multiply_shared, [&] {
    multiply_shared<<<grid, block>>>(device_a, device_b, device_c, n);  // kTile times fewer
  });
  const bool shared_is_right = product_is_right();

  CUDA_CHECK(cudaFreeHost(pinned));
  for (float* matrix : {device_a, device_b, device_c}) CUDA_CHECK(cudaFree(matrix));
  return global_is_right && shared_is_right;
}

}  // namespace

int main(int argc, char** argv) {
  const std::string_view where = argc > 1 ? argv[1] : "all";
  const int n = argc > 2 ? std::atoi(argv[2]) : 1024;
  if ((where != "all" && where != "cpu") || n <= 0 || n > kLargestSize || n % kTile != 0) {
    std::fprintf(stderr, "usage: matmul [all|cpu] [SIZE]\nSIZE is a multiple of %d, up to %d.\n",
                 kTile, kLargestSize);
    return 2;
  }
  const Matrix a = make_matrix(n, 7);
  const Matrix b = make_matrix(n, 5);
  Matrix c(n * n);

  const std::clock_t start = std::clock();
  multiply_on_cpu(a.data(), b.data(), c.data(), n);
  std::printf("size %d\nmultiply_on_cpu_seconds %.6f\n", n,
              static_cast<double>(std::clock() - start) / CLOCKS_PER_SEC);

  if (where == "all" && !gpu_agrees(a, b, c, n)) {
    std::fputs("matmul: the GPU's product differs from the CPU's\n", stderr);
    return 1;
  }
  return 0;
}
