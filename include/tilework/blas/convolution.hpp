// Forward 2-D convolution, as neural networks define it: the filters are not flipped.
//
// The axes are (channel, x, y, image), and for filters (channel, x, y, filter). So an Array<T, 4> is what others call
// NHWC, and `transposed()` turns a view with those axes in C's order into ours. Any strides work.
#pragma once

#include <tilework/blas/gemm.hpp>

namespace tilework {

template <class A>
concept ImagesLike = ArrayLike<A> && HasFormat<ValueOf<A>> && (ViewOf<A>::rank == 4);

/// A view of four axes whose element type is a run-time value.
struct AnyImages {
  AnyImages() = default;

  template <ImagesLike A>
  AnyImages(const A& array)  // NOLINT(google-explicit-constructor)
      : data(const_cast<ValueOf<A>*>(array.view().data())),
        format(format_of<ValueOf<A>>),
        conjugated(array.view().is_conjugated()),
        device(array.view().device()),
        extents(array.view().extents()),
        strides(array.view().strides()) {}

  void* data = nullptr;
  NumberFormat format = NumberFormat::f64;
  bool conjugated = false;
  Device device;
  Indices<4> extents{};
  Indices<4> strides{};
};

struct ConvolutionOptions {
  /// Along x and along y. The padding is of zeros, on both sides.
  Indices<2> stride{1, 1};
  Indices<2> padding{0, 0};
  Indices<2> dilation{1, 1};
  /// The channels and the filters are each cut into this many parts, and a filter sees only its own part.
  Index groups = 1;
  /// For the product that has a row for each pixel of the output, and a column for each filter.
  GemmOptions product = {};
};

/// The extents of the output. Throws if these do not fit each other.
TILEWORK_API Indices<4> convolution_extents(const Indices<4>& input, const Indices<4>& filters,
                                            const ConvolutionOptions& options = {});

/// Types are checked at run time.
TILEWORK_API void convolve(const Context& context, const AnyImages& input, const AnyImages& filters,
                           const AnyImages& output, const ConvolutionOptions& options = {});

template <ImagesLike Input, ImagesLike Filters, ImagesLike Output>
void convolve(const Context& context, const Input& input, const Filters& filters, Output&& output,
              const ConvolutionOptions& options = {}) {
  TILEWORK_REQUIRE_MULTIPLIABLE(ValueOf<Input>, ValueOf<Filters>, ValueOf<Output>);
  static_assert(WritableArray<Output>, "the output must be writable");
  convolve(context, AnyImages(input), AnyImages(filters), static_cast<const AnyImages&>(output), options);
}

}  // namespace tilework
