// The two uses of a decoder: to fill a panel for the blocked engine, and to multiply at once.
#include "blas/weights/cpu/decoders.hpp"

HWY_BEFORE_NAMESPACE();
namespace tilework::HWY_NAMESPACE {
namespace {

/// Calls `visit(p, v, terms)` for vector v of the four terms from p, over the whole steps of a run.
template <class Decoder, class Visit>
HWY_INLINE void for_each_four(Decoder& decoder, Range run, const Visit& visit) {
  for (Index p = run.first; p < run.end(); p += decoding_step, decoder.advance()) {
    TILEWORK_UNROLL_FULLY
    for (int k = 0; k < 2 * tile_vectors; ++k) {
      FourTerms four;
      decoder.read(k % 2, k / 2, four);
      visit(p + k % 2 * 4, k / 2, four);
    }
  }
}

template <class Decoder>
HWY_INLINE Vec<float> scaled([[maybe_unused]] const Decoder& decoder, [[maybe_unused]] int v, Vec<float> x) {
  if constexpr (Decoder::has_scales) return hn::Mul(hn::Mul(x, broadcast(Decoder::unit)), decoder.scales(v));
  return x;
}

template <class Decoder>
HWY_NOINLINE void decode_steps(const CodedPanel& panel, Range terms, float* __restrict floats) {
  Decoder decoder(panel, terms.first);
  for (Range run; run.end() < terms.count;) {
    run = {run.end(), decoder.start_run(terms.count - run.end())};
    for_each_four(decoder, run, [&](Index p, int v, const FourTerms& four) TILEWORK_INLINED {
      TILEWORK_UNROLL_FULLY
      for (int t = 0; t < 4; ++t)
        store(scaled(decoder, v, four[t]), floats + (p + t) * panel_height + v * lanes<float>);
    });
  }
}

/// A column of pairs of bf16 from two of floats.
HWY_INLINE void round_to_pairs(const float* floats, bool has_second, float* words) {
  for (Index i = 0; i < panel_height; ++i) {
    const std::uint32_t second = has_second ? BFloat16(floats[panel_height + i]).bits : 0;
    store_to(words + i, BFloat16(floats[i]).bits | second << 16);
  }
}

void decode(const CodedPanel& panel, Range terms, Encoding encoding, void* words) {
  void (*run)(const CodedPanel&, Range, float*) = nullptr;
  with_decoder(panel, [&]<class Decoder>(std::type_identity<Decoder>) { run = decode_steps<Decoder>; });
  auto* to = static_cast<float*>(words);
  const Index direct = encoding == Encoding::f32 ? round_down(terms.count, decoding_step) : 0;
  run(panel, {terms.first, direct}, to);
  to += direct * panel_height;

  constexpr Index staged_terms = 64;
  HWY_ALIGN float staged[staged_terms * panel_height];
  for_each_block({terms.first + direct, terms.count - direct}, staged_terms, [&](Range some) {
    run(panel, some, staged);
    if (encoding == Encoding::f32) {
      std::copy_n(staged, some.count * panel_height, to);
      return;
    }
    for (Index p = 0; p < some.count; p += 2, to += panel_height) {
      round_to_pairs(staged + p * panel_height, p + 1 < some.count, to);
    }
  });
}

template <class Decoder, int Cols>
HWY_NOINLINE void multiply_cols(const CodedPanel& panel, Range terms, const float* factors, float* sums, Index stride) {
  // With few columns, several chains of sums hide the latency of a multiply-add.
  constexpr int chains = 4 / Cols;
  Decoder decoder(panel, terms.first);
  for (Range run{terms.first, 0}; run.end() < terms.end();) {
    run = {run.end(), decoder.start_run(terms.end() - run.end())};
    Vec<float> totals[Cols * chains][tile_vectors];
    TILEWORK_UNROLL_FULLY
    for (int k = 0; k < Cols * chains * tile_vectors; ++k) totals[k / tile_vectors][k % tile_vectors] = zero<float>();
    for_each_four(decoder, run, [&](Index p, int v, const FourTerms& four) TILEWORK_INLINED {
      const float* own = factors + p * Cols;
      asm volatile("" : "+r"(own));  // Or the factors are kept from one vector to the next, and the sums spill.
      TILEWORK_UNROLL_FULLY
      for (int k = 0; k < 4 * Cols; ++k) {
        Vec<float>& total = totals[k % (Cols * chains)][v];
        total = MultiplyAdd::add_products(four[k / Cols], broadcast(own[k]), total);
      }
    });
    TILEWORK_UNROLL_FULLY
    for (int k = 0; k < Cols * tile_vectors; ++k) {
      const int j = k / tile_vectors, v = k % tile_vectors;
      TILEWORK_UNROLL_FULLY
      for (int chain = 1; chain < chains; ++chain) totals[j][v] = hn::Add(totals[j][v], totals[chain * Cols + j][v]);
      float* const place = sums + j * stride + v * lanes<float>;
      store(hn::Add(load(place), scaled(decoder, v, totals[j][v])), place);
    }
  }
}

void multiply(const CodedPanel& panel, Range terms, const float* factors, Index cols, float* sums, Index stride) {
  with_decoder(panel, [&]<class Decoder>(std::type_identity<Decoder>) {
    const auto run = cols == 1   ? multiply_cols<Decoder, 1>
                     : cols == 2 ? multiply_cols<Decoder, 2>
                                 : multiply_cols<Decoder, 4>;
    run(panel, terms, factors, sums, stride);
  });
}

constexpr DecodingKernels decoding_kernels{decode, multiply};

}  // namespace
}  // namespace tilework::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

TILEWORK_PROVIDE_KERNELS(blas::DecodingKernels, HWY_NAMESPACE::decoding_kernels);
