// Convolution in one to three dimensions, as neural networks define it: the filters are not flipped.
//
// In two dimensions the axes are (channel, x, y, image), and for filters (channel, x, y, filter). So an Array<T, 4> is
// what others call NHWC, and `transposed()` turns a view with those axes in C's order into ours. In one dimension there
// is no y, and in three there is also a z. Any strides work.
#pragma once

#include <tilework/blas/any_tensor.hpp>
#include <tilework/blas/gemm.hpp>

namespace tilework {

/// A setting along x, y and z. A single number holds for all of them.
struct PerAxis {
  // NOLINTBEGIN(google-explicit-constructor)
  constexpr PerAxis(Index all) : values{all, all, all} {}
  constexpr PerAxis(Index x, Index y) : values{x, y, 0}, axes(2) {}
  constexpr PerAxis(Index x, Index y, Index z) : values{x, y, z}, axes(3) {}
  constexpr PerAxis(const Indices<2>& each) : PerAxis(each[0], each[1]) {}
  constexpr PerAxis(const Indices<3>& each) : PerAxis(each[0], each[1], each[2]) {}
  // NOLINTEND(google-explicit-constructor)

  constexpr Index& operator[](Index axis) { return values[axis]; }
  constexpr Index operator[](Index axis) const { return values[axis]; }

  Indices<3> values;
  /// How many numbers were given, or 0 for a single one.
  int axes = 0;
};

struct ConvolutionOptions {
  PerAxis stride = 1;
  /// Of zeros, on both sides.
  PerAxis padding = 0;
  PerAxis dilation = 1;
  /// The channels and the filters are each cut into this many parts, and a filter sees only its own part.
  Index groups = 1;
  /// For the product that has a row for each pixel of the output, and a column for each filter. The gradients take
  /// only α, β and the choice of arithmetic from it.
  GemmOptions product = {};
};

/// The extents of the output, of which as many count as the input has. Throws if these do not fit each other.
TILEWORK_API Indices<5> convolution_extents(std::span<const Index> input, std::span<const Index> filters,
                                            const ConvolutionOptions& options);

template <std::size_t Rank = 4>
std::array<Index, Rank> convolution_extents(const std::array<Index, Rank>& input,
                                            const std::type_identity_t<std::array<Index, Rank>>& filters,
                                            const ConvolutionOptions& options = {}) {
  const Indices<5> all = convolution_extents(std::span<const Index>(input), std::span<const Index>(filters), options);
  std::array<Index, Rank> extents{};
  std::copy_n(all.begin(), Rank, extents.begin());
  return extents;
}

/// The filters of many convolutions, copied once into the order in which a context's kernels read them. They serve
/// contexts of that device and instruction set. Copies share their memory, which never changes.
class TILEWORK_API Filters {
 public:
  /// They may be on the host or on the context's device. This waits for the context.
  Filters(const Context& context, const AnyTensor& filters, Index groups = 1);

  // Declaring the copies removes the moves, so that no filters are ever left without their state.
  Filters(const Filters&) = default;
  Filters& operator=(const Filters&) = default;
  ~Filters() = default;

  /// Defined inside the library.
  struct State;
  const State& state() const { return *state_; }

 private:
  std::shared_ptr<const State> state_;
};

/// Types are checked at run time.
TILEWORK_API void convolve(const Context& context, const AnyTensor& input, const AnyTensor& filters,
                           const AnyTensor& output, const ConvolutionOptions& options = {});
/// `options.groups` must be those that the filters were packed for.
TILEWORK_API void convolve(const Context& context, const AnyTensor& input, const Filters& filters,
                           const AnyTensor& output, const ConvolutionOptions& options = {});

template <TensorLike Input, TensorLike Kernels, TensorLike Output>
void convolve(const Context& context, const Input& input, const Kernels& filters, Output&& output,
              const ConvolutionOptions& options = {}) {
  TILEWORK_REQUIRE_MULTIPLIABLE(ValueOf<Input>, ValueOf<Kernels>, ValueOf<Output>);
  static_assert(WritableArray<Output>, "the output must be writable");
  convolve(context, AnyTensor(input), AnyTensor(filters), static_cast<const AnyTensor&>(output), options);
}

/// The gradient with respect to the input, from that with respect to the output: the adjoint of `convolve`, or a
/// transposed convolution. The options are those of the forward call.
TILEWORK_API void convolution_input_gradient(const Context& context, const AnyTensor& output_gradient,
                                             const AnyTensor& filters, const AnyTensor& input_gradient,
                                             const ConvolutionOptions& options = {});

/// The gradient with respect to the filters, summed over the images.
TILEWORK_API void convolution_filter_gradient(const Context& context, const AnyTensor& input,
                                              const AnyTensor& output_gradient, const AnyTensor& filter_gradient,
                                              const ConvolutionOptions& options = {});

}  // namespace tilework
