// One product of made-up matrices, to be timed and checked.
#pragma once

#include <tilework/blas/gemm.hpp>

#include "profile/timing.hpp"

namespace tilework::cli {

/// The least seconds per call in any run of calls that lasts a millisecond or more.
template <class Work>
double best_seconds(const Context& context, const Work& work) {
  constexpr double budget_seconds = 0.1;
  return timing::best_time(budget_seconds, [&](Index count) { return timing::time_calls(context, work, count); });
}

/// The values are small integers. Every type holds them and sums them exactly, so the check needs no tolerance.
class Trial {
 public:
  struct Setting {
    Index m, n, k, batch;
    NumberFormat a, b;
    bool a_is_row_major, b_is_row_major;
  };

  static double bytes_for(const Setting& setting);

  Trial(const Context& context, const Setting& setting);

  /// On the context's device. C is column-major, and has the type of the sums.
  const AnyMatrix& a() const { return a_.there; }
  const AnyMatrix& b() const { return b_.there; }
  const AnyMatrix& c() const { return c_.there; }

  /// Whether C = A·B. Then it spoils C, so that the next check cannot pass by default.
  bool take_result();

 private:
  struct Operand {
    Operand(const Context& context, NumberFormat format, Indices<3> extents, bool is_row_major, unsigned seed);

    Vector<std::byte> host_bytes, device_bytes;
    AnyMatrix host, there;
  };

  Context context_;
  Operand a_, b_, c_;
};

}  // namespace tilework::cli
