// The longest streak of heads in many coin tosses, by one reduction with an operator of our own. No toss is ever
// stored.
//
//   nvcc -std=c++20 --expt-relaxed-constexpr --extended-lambda longest_streak.cu -ltilework
#include <cstdio>

#include <tilework/parallel.hpp>

namespace tw = tilework;

/// What a stretch of tosses must tell its neighbours.
struct Streaks {
  tw::Index length, leading, longest, trailing;
};

/// Associative, but not commutative.
struct Join {
  constexpr Streaks operator()(const Streaks& a, const Streaks& b) const {
    return {a.length + b.length, a.leading == a.length ? a.length + b.leading : a.leading,
            std::max(std::max(a.longest, b.longest), a.trailing + b.leading),
            b.trailing == b.length ? a.trailing + b.length : b.trailing};
  }
};

/// Toss i is heads if i² is in the upper half of the residues of a prime.
struct Toss {
  constexpr Streaks operator()(tw::Index i) const {
    const tw::Index heads = i * i % 1000003 > 500001 ? 1 : 0;
    return {1, heads, heads, heads};
  }
};

int main() try {
  const tw::Context context({.device = tw::gpu_count() > 0 ? tw::Device::gpu() : tw::Device::cpu()});
  const Streaks all = tw::reduce(context, tw::transformed(tw::counting(1000000), Toss()), Streaks{}, Join());
  std::printf("%ld heads in a row, found on %s\n", all.longest, to_string(context.device()).c_str());
} catch (const tw::Error& error) {
  std::fprintf(stderr, "%s\n", error.what());
  return 1;
}
