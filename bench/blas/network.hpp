// The problems of neural networks, for us and for oneDNN. Everything is in C's order, and images are NHWC. The values
// are small integers, so that the checks are exact.
#pragma once

#include <random>

#include <tilework/blas/convolution.hpp>
#include <tilework/blas/detail/band.hpp>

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

enum class Direction { forward, input_gradient, filter_gradient };

/// Square images and filters, padded by half a filter.
struct Convolution {
  Convolution(Direction what, Index images, Index side, Index channels, Index filter_count, Index taps,
              Index its_stride, Index its_groups)
      : direction(what),
        stride(its_stride),
        padding(taps / 2),
        groups(its_groups),
        input(small_integers<float, 4>({channels, side, side, images}, 1)),
        filters(small_integers<float, 4>({channels / groups, taps, taps, filter_count}, 2)),
        output(small_integers<float, 4>({filter_count, side / stride, side / stride, images}, 3)) {}

  double operations() const {
    const Index pixels = output.size() / output.rows();
    return 2.0 * static_cast<double>(pixels * filters.size());
  }

  /// Sums the terms of some elements of the tensor that was written.
  void check() const {
    std::minstd_rand dice(4);
    const auto [count, width, height, images] = output.extents();
    const Index taps = filters.extents()[1];
    for (int sample = 0; sample < 40; ++sample) {
      const auto any = [&](Index extent) { return Range{static_cast<Index>(dice() % extent), 1}; };
      const Range filter = any(count), channel = any(filters.rows()), image = any(images), pixel = any(width * height),
                  tap = any(taps * taps);
      const Index group = filter.first / (count / groups);
      const Index x = any(width * stride).first, y = any(height * stride).first;
      float sum = 0;
      const auto visit = [&](Range some_filters, Range channels, Range some_taps, Range pixels, Range some_images,
                             const auto& add) {
        for (Index k = 0; k < some_filters.count * channels.count * some_taps.count * pixels.count * some_images.count;
             ++k) {
          Index rest = k;
          const auto next = [&](Range range) {
            return range.first + std::exchange(rest, rest / range.count) % range.count;
          };
          const Index f = next(some_filters), c = next(channels), t = next(some_taps), o = next(pixels),
                      n = next(some_images);
          const Index at_x = o % width * stride + t % taps - padding, at_y = o / width * stride + t / taps - padding;
          if (std::min(at_x, at_y) < 0 || std::max(at_x, at_y) >= width * stride) continue;
          add(input(group * filters.rows() + c, at_x, at_y, n), filters(c, t % taps, t / taps, f),
              output(f, o % width, o / width, n));
        }
      };
      const float* written = nullptr;
      if (direction == Direction::forward) {
        visit(filter, {0, filters.rows()}, {0, taps * taps}, pixel, image,
              [&](float a, float w, float) { sum += a * w; });
        written = &output(filter.first, pixel.first % width, pixel.first / width, image.first);
      } else if (direction == Direction::filter_gradient) {
        visit(filter, channel, tap, {0, width * height}, {0, images}, [&](float a, float, float dy) { sum += a * dy; });
        written = &filters(channel.first, tap.first % taps, tap.first / taps, filter.first);
      } else {
        written = &input(group * filters.rows() + channel.first, x, y, image.first);
        const Index first_row = std::max<Index>(y - taps, 0) / stride;
        const Range near{first_row * width, std::min(2 * taps, height - first_row) * width};
        visit({group * (count / groups), count / groups}, channel, {0, taps * taps}, near, image,
              [&](const float& dx, float w, float dy) { sum += &dx == written ? w * dy : 0; });
      }
      require(*written == sum, "the answer is wrong");
    }
  }

  Direction direction;
  Index stride, padding, groups;
  Array<float, 4> input, filters, output;

 private:
  using Range = detail::Range;
};

/// The body of `main`, where `time(problem)` solves either kind and returns its seconds. Prints GFLOP/s.
template <class Time>
int report_network(std::span<char*> command, const Time& time) {
  return report(
      command, 8,
      "f32|bf16|i8|gelu N 0 0 0 0 0 0, or forward|input|filter IMAGES SIDE CHANNELS FILTERS TAPS STRIDE GROUPS",
      [&](const Arguments& arguments) {
        const auto rate = [&](auto problem) {
          const double seconds = time(problem);
          problem.check();
          return problem.operations() / seconds * 1e-9;
        };
        const auto number = [&](int k) { return std::stol(arguments[k]); };
        const std::string& job = arguments[0];
        const std::array<std::string, 3> directions{"forward", "input", "filter"};
        if (const auto* const found = std::ranges::find(directions, job); found != directions.end()) {
          const auto direction = static_cast<Direction>(found - directions.begin());
          return rate(
              Convolution(direction, number(1), number(2), number(3), number(4), number(5), number(6), number(7)));
        }
        if (job == "bf16") return rate(Matmul<BFloat16>(number(1), false));
        if (job == "i8") return rate(Matmul<std::int8_t>(number(1), false));
        return rate(Matmul<float>(number(1), job == "gelu"));
      });
}

}  // namespace tilework::bench
