// The problems of neural networks, for us and for oneDNN. Everything is in C's order, and images are NHWC. The values
// are small integers, so that the checks are exact.
#pragma once

#include <random>

#include <tilework/blas/convolution.hpp>

#include "measure.hpp"

namespace tilework::bench {

template <class T, int Rank>
Array<T, Rank> small_integers(Indices<Rank> extents, unsigned seed) {
  auto array = Array<T, Rank>::uninitialized(extents);
  std::minstd_rand dice(seed);
  std::generate_n(array.data(), array.size(), [&] { return static_cast<T>(static_cast<int>(dice() % 9) - 4); });
  return array;
}

/// C = A·B, or GELU(A·B/64 + bias), whose arguments are then of a usual size.
template <class T>
struct Matmul {
  using Sum = TypeOf<*sum_format(format_of<T>, format_of<T>)>;
  static constexpr float gelu_scale = 1.0F / 64;

  Matmul(Index size, bool is_fused)
      : n(size),
        has_gelu(is_fused),
        a(small_integers<T, 2>({n, n}, 1)),
        b(small_integers<T, 2>({n, n}, 2)),
        c(n, n),
        bias(small_integers<float, 1>({n}, 3)) {}

  double operations() const { return 2 * std::pow(n, 3); }

  void check() const {
    for (Index sample = 0; sample < 500; ++sample) {
      const Index i = sample * 7919 % n, j = sample * 104729 % n;
      double x = 0;
      for (Index p = 0; p < n; ++p) x += static_cast<double>(a(p, i)) * b(j, p);
      if (has_gelu) {
        x = x * gelu_scale + bias(j);
        x *= std::erfc(-x / std::sqrt(2)) / 2;
      }
      require(std::abs(c(j, i) - x) <= (has_gelu ? 1e-4 : 0), "the answer is wrong");
    }
  }

  Index n;
  bool has_gelu;
  Matrix<T> a, b;
  Matrix<Sum> c;
  Vector<float> bias;
};

/// With 3×3 filters, as many as there are channels, and a padding of 1.
struct Convolution {
  Convolution(Index images, Index side, Index channels, Index its_stride)
      : stride(its_stride),
        input(small_integers<float, 4>({channels, side, side, images}, 1)),
        filters(small_integers<float, 4>({channels, 3, 3, channels}, 2)),
        output(channels, side / stride, side / stride, images) {}

  double operations() const { return 2.0 * 9 * static_cast<double>(output.size() * input.rows()); }

  void check() const {
    const auto [channels, width, height, images] = output.extents();
    for (Index sample = 0; sample < 500; ++sample) {
      const Index filter = sample * 31 % channels, x = sample % width, y = sample / 3 % height,
                  image = sample / 7 % images;
      float sum = 0;
      for (Index tap = 0; tap < 9; ++tap) {
        const Index at_x = x * stride + tap % 3 - 1, at_y = y * stride + tap / 3 - 1;
        if (std::min(at_x, at_y) < 0 || std::max(at_x, at_y) >= width * stride) continue;
        for (Index channel = 0; channel < channels; ++channel)
          sum += input(channel, at_x, at_y, image) * filters(channel, tap % 3, tap / 3, filter);
      }
      require(output(filter, x, y, image) == sum, "the answer is wrong");
    }
  }

  Index stride;
  Array<float, 4> input, filters, output;
};

/// The body of `main`, where `time(problem)` solves either kind and returns its seconds. Prints GFLOP/s.
template <class Time>
int report_network(std::span<char*> command, const Time& time) {
  return report(command, 5, "f32|bf16|i8|gelu N 0 0 0, or convolve IMAGES SIDE CHANNELS STRIDE",
                [&](const Arguments& arguments) {
                  const auto rate = [&](auto problem) {
                    const double seconds = time(problem);
                    problem.check();
                    return problem.operations() / seconds * 1e-9;
                  };
                  const auto number = [&](int k) { return std::stol(arguments[k]); };
                  const std::string& job = arguments[0];
                  if (job == "convolve") return rate(Convolution(number(1), number(2), number(3), number(4)));
                  if (job == "bf16") return rate(Matmul<BFloat16>(number(1), false));
                  if (job == "i8") return rate(Matmul<std::int8_t>(number(1), false));
                  return rate(Matmul<float>(number(1), job == "gelu"));
                });
}

}  // namespace tilework::bench
