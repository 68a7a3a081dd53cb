// Must compile: a tiled transposition through swizzled shared memory, written with static and dynamic layouts.
#include <tilework/layout/tensor.hpp>

using namespace tilework::layout;

using Named = Static<parse("(4,8):(8,1)")>;
static_assert(Named()(1, 2) == 10);

__global__ void transpose(const float* source, float* destination) {
  __shared__ float shared[32 * 32];
  constexpr StaticTiler<Tiler{32, 32}> tiles;
  const auto staged = make_tensor(shared, "(32,32):(32,1)"_layout, StaticSwizzle<Swizzle(5, 0, 5)>());
  const auto from = make_tensor(source, "(1024,512):(1,1024)"_layout).tile(tiles, blockIdx.x, blockIdx.y);
  const auto to = make_tensor(destination, "(1024,512):(512,1)"_layout).tile(tiles, blockIdx.x, blockIdx.y);
  staged(threadIdx.x, threadIdx.y) = from(threadIdx.x, threadIdx.y);
  __syncthreads();
  to(threadIdx.y, threadIdx.x) = staged(threadIdx.y, threadIdx.x);
}

__global__ void gather(const float* source, Layout layout, float* destination) {
  destination[threadIdx.x] = make_tensor(source, layout)(threadIdx.x);
}
