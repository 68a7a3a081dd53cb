#pragma once

#include <cstring>

#include <tilework/base/number_format.hpp>

namespace tilework::emulator {

/// Number `k` of a run of some real type. The models spend their time here, so the sanitizers leave it alone.
[[gnu::no_sanitize("address", "undefined")]] inline double number_at(NumberFormat format, const void* run, int k) {
  static const auto* const narrow = [] {
    auto* const tables = new float[detail::number_format_names.size()][65536];
    for (std::size_t number = 0; number < detail::number_format_names.size(); ++number) {
      with_format(static_cast<NumberFormat>(number), [&]<class T>(T x) {
        if constexpr (sizeof(T) <= 2) {
          for (unsigned bits = 0; bits < 65536; ++bits) {
            std::memcpy(&x, &bits, sizeof(T));
            tables[number][bits] = x;
          }
        }
      });
    }
    return tables;
  }();
  using enum NumberFormat;
  if (format == f64) return static_cast<const double*>(run)[k];
  if (format == f32) return static_cast<const float*>(run)[k];
  const auto* const bytes = static_cast<const unsigned char*>(run);
  return narrow[static_cast<int>(format)]
               [format == f16 || format == bf16 ? bytes[2 * k] | bytes[2 * k + 1] << 8 : bytes[k]];
}

}  // namespace tilework::emulator
