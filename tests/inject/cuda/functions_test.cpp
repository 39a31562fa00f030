#include "inject/cuda/functions.h"

#include <gtest/gtest.h>

namespace nestprof::cuda {
namespace {

using enum wire::CudaRole;

Function function(std::string_view name) { return traced_function(name).value_or(Function{}); }

TEST(CudaFunctions, HaveTheNamesThatUsersWrite) {
  EXPECT_EQ(function("cudaMemcpyAsync_ptsz_v7000").name, "cudaMemcpyAsync");
  EXPECT_EQ(function("__cudaLaunchKernel_v13000").name, "cudaLaunchKernel");
  EXPECT_EQ(function("cuMemcpyHtoD_v2_ptds").name, "cuMemcpyHtoD");
}

TEST(CudaFunctions, PoolAllocationsAndGraphNodesAreNeitherAllocationsNorCopies) {
  EXPECT_EQ(function("cuMemAlloc_v2").role, kAllocate);
  EXPECT_EQ(function("cudaMallocAsync_v11020").role, kOther);
  EXPECT_EQ(function("cudaGraphAddMemcpyNode_v10000").role, kOther);
}

TEST(CudaFunctions, ThoseThatReturnNoErrorCodeAreNotTraced) {
  EXPECT_FALSE(traced_function("cudaGetErrorString_v3020"));
  EXPECT_FALSE(traced_function("cudaCreateChannelDesc_v3020"));
}

TEST(CudaFunctions, AnErrorNewerThanTheHeadersKeepsItsNumber) {
  EXPECT_EQ(function("cudaFree_v3020").error_name(700), "cudaErrorIllegalAddress");
  EXPECT_EQ(function("cudaFree_v3020").error_name(4321), "error 4321");
}

}  // namespace
}  // namespace nestprof::cuda
