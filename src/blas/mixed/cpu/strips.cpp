// The register tile over encoded words. Everything is padded to whole vectors, so there are no ragged edges.
#include <bit>

#include "blas/mixed/cpu/amx.hpp"
#include "blas/mixed/cpu/dot_products.hpp"

HWY_BEFORE_NAMESPACE();
namespace tilework::HWY_NAMESPACE {
namespace {

using namespace blas;

template <class Step>
constexpr bool sums_integers = std::same_as<Step, I8Dots> || std::same_as<Step, I16Dots>;

template <class Step, class V>
HWY_INLINE V add(V x, V y) {
  if constexpr (sums_integers<Step>) {
    return hn::BitCast(Tag<float>(), hn::Add(hn::BitCast(Integers(), x), hn::BitCast(Integers(), y)));
  } else {
    return hn::Add(x, y);
  }
}

/// What the offset of A's bytes has added to each sum with this run of B, negated.
template <class Step>
HWY_INLINE Words offset_correction(const float* b, Index words) {
  const Words offsets = hn::BitCast(Tag<float>(), hn::Set(hn::ScalableTag<std::uint8_t>(), 128));
  Words excess = zero<float>();
  for (Index p = 0; p < words; p += lanes<float>)
    excess = Step::add_products(offsets, load_up_to(b + p, words - p), excess);
  return hn::BitCast(Tag<float>(), hn::Neg(hn::SumOfLanes(Integers(), hn::BitCast(Integers(), excess))));
}

/// Multiplies `Cols` columns from `col`, in tiles of `Vectors` vectors from `row` and then in shorter ones.
template <Scalar T, class Step, int Cols, int Vectors = tile_vectors>
HWY_NOINLINE void multiply_columns(const Strip& strip, Index row, Index col, const Vec<T>* corrections) {
  const Index stride = strip.sums.col_stride;
  const Conjugation<T> signs(false, false);
  for (; strip.sums.rows - row > (Vectors - 1) * lanes<T>; row += Vectors * lanes<T>) {
    const T* const a = static_cast<const T*>(strip.a) + row / tile_rows<T> * strip.panel_stride + row % tile_rows<T>;
    T* const sums = static_cast<T*>(strip.sums.data) + row + col * stride;
    const auto for_each_vector = [&](auto visit) TILEWORK_INLINED {
      TILEWORK_UNROLL_FULLY
      for (int j = 0; j < Cols; ++j) {
        TILEWORK_UNROLL_FULLY
        for (int v = 0; v < Vectors; ++v) visit(v, j, sums + j * stride + v * lanes<T>);
      }
    };
    for_each_vector([](int /*v*/, int /*j*/, T* place) { __builtin_prefetch(place, 1); });

    Tile<T, Vectors, Cols, Step> tile;
    tile.accumulate(WholeColumns<T>{a, tile_rows<T>}, static_cast<const T*>(strip.b.data) + col * strip.b.row_stride, 1,
                    strip.b.row_stride, strip.b.cols, strip.next_b.done() ? strip.next_a : strip.next_b);
    const bool adds = strip.adds_to_sums;
    for_each_vector([&](int v, int j, T* place) TILEWORK_INLINED {
      Vec<T> sum = tile.sum(v, j, signs);
      if (sums_integers<Step>) sum = add<Step>(sum, corrections[col + j]);
      store(adds ? add<Step>(sum, load(place)) : sum, place);
    });
  }
  if constexpr (Vectors > 1) {
    if (row < strip.sums.rows) multiply_columns<T, Step, Cols, Vectors / 2>(strip, row, col, corrections);
  }
}

template <Scalar T, class Step, int Cols = tile_cols<T>>
HWY_INLINE void multiply_from_column(const Strip& strip, Index col, const Vec<T>* corrections) {
  if (strip.sums.cols - col >= Cols) {
    multiply_columns<T, Step, Cols>(strip, 0, col, corrections);
    col += Cols;
  }
  if constexpr (Cols > 1) multiply_from_column<T, Step, std::bit_floor(unsigned{Cols - 1})>(strip, col, corrections);
}

template <Scalar T, class Step, Encoding A>
void multiply_strip(const Strip& strip) {
  Vec<T> corrections[tile_cols<T>];
  for (Index j = 0; j < strip.b.rows; ++j) {
    corrections[j] = zero<T>();
    if constexpr (A == Encoding::offset_i8_quads) {
      corrections[j] =
          offset_correction<Step>(static_cast<const T*>(strip.b.data) + j * strip.b.row_stride, strip.b.cols);
    }
  }
  multiply_from_column<T, Step>(strip, 0, corrections);
}

template <Scalar T, class Step, Encoding A, Encoding B = A>
constexpr PackedKernel kernel(std::string_view name, bool (*is_available)()) {
  return {name,
          sums_integers<Step> ? NumberFormat::i32 : format_of<T>,
          A,
          B,
          {lanes<T>, tile_rows<T>, tile_cols<T>},
          is_available,
          multiply_strip<T, Step, A>};
}

bool always() { return true; }
[[maybe_unused]] bool never() { return false; }

template <class Step>
constexpr PackedKernel dot_kernel(std::string_view name) {
  if constexpr (Step::is_compiled) {
    return kernel<float, Step, Step::a, Step::b>(name, Step::is_available);
  } else {
    return kernel<float, MultiplyAdd, Encoding::f32>(name, never);
  }
}

constexpr std::array packed_kernels {
#if HWY_TARGET == HWY_AVX3
  amx::kernel<Encoding::i8_quads>("amx-i8"), amx::kernel<Encoding::bf16_pairs>("amx-bf16"),
#endif
      dot_kernel<I8Dots>("dot-i8"), dot_kernel<I16Dots>("dot-i16"), dot_kernel<Bf16Dots>("dot-bf16"),
      kernel<float, MultiplyAdd, Encoding::f32>("fma", always),
      kernel<double, MultiplyAdd, Encoding::f64>("fma", always),
      kernel<std::complex<float>, MultiplyAdd, Encoding::c64>("fma", always),
      kernel<std::complex<double>, MultiplyAdd, Encoding::c128>("fma", always)
};

}  // namespace
}  // namespace tilework::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

TILEWORK_PROVIDE_KERNELS(blas::PackedKernels, blas::PackedKernels{HWY_NAMESPACE::packed_kernels});
