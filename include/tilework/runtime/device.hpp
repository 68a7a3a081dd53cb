#pragma once

#include <cstdint>
#include <string>

#include <tilework/base/api.hpp>

namespace tilework {

/// Where memory lives and work runs.
class Device {
 public:
  constexpr Device() = default;

  static constexpr Device cpu() { return {}; }
  static constexpr Device gpu(std::uint16_t index = 0) { return Device(index); }

  constexpr bool is_cpu() const { return gpu_ < 0; }
  constexpr bool is_gpu() const { return gpu_ >= 0; }
  /// The number of a GPU; 0 for the CPU.
  constexpr int index() const { return is_gpu() ? gpu_ : 0; }

  constexpr bool operator==(const Device&) const = default;

 private:
  constexpr explicit Device(int gpu) : gpu_(gpu) {}

  int gpu_ = -1;
};

/// "cpu", "gpu:0", …
TILEWORK_API std::string to_string(Device device);

}  // namespace tilework
