#pragma once

#include <array>
#include <cstdint>
#include <optional>
#include <string>

#include <tilework/io/read.hpp>
#include <tilework/layout/picture.hpp>

namespace tilework::cli {

enum class Method { automatic, lu, cholesky };
enum class Precision { f64, f32 };

struct SolveOptions {
  std::optional<std::string> a;
  std::optional<std::string> b;
  std::optional<std::string> output;
  std::optional<Index> random;
  std::uint64_t seed = 0;
  Method method = Method::automatic;
  Precision precision = Precision::f64;
  ContextOptions context;
  ReadOptions reading;
  bool json = false;
};

struct LayoutOptions {
  std::string layout;
  std::optional<std::array<Index, 3>> swizzle;
  std::optional<std::string> output;
  layout::PictureOptions picture;
  bool svg = false;
};

/// The input was well formed, but the system has no usable solution. The command exits with 1.
class Unsolvable : public Error {
 public:
  using Error::Error;
};

void solve(const SolveOptions& options);
void draw_layout(const LayoutOptions& options);
void info(bool json);

}  // namespace tilework::cli
