// ldmatrix, mma.sync, mma.sp and MFMA.
#include <tilework/base/error.hpp>
#include <tilework/simt/matrix_atoms.hpp>

#include "lane.hpp"
#include "numbers.hpp"

namespace tilework::simt::experimental {
namespace {

using emulator::Collective;
using emulator::number_at;

int lane_in_warp_of(int lanes) {
  if (Atoms().lanes() != lanes) throw Error("this GPU does not have that matrix instruction");
  return Atoms().thread() % lanes;
}

/// A's part of a lane's offer is its first 16 bytes, and B's the rest.
const emulator::Offers& exchange(const void* a, std::size_t a_bytes, const void* b, std::size_t b_bytes) {
  std::byte offer[32]{};
  std::memcpy(offer, a, a_bytes);
  std::memcpy(offer + 16, b, b_bytes);
  return emulator::meet(Collective::multiply, offer, sizeof(offer));
}

void add_to(NumberFormat inputs, void* d, int k, double sum) {
  if (inputs == NumberFormat::f64) {
    static_cast<double*>(d)[k] += sum;
  } else if (inputs == NumberFormat::i8) {
    static_cast<std::uint32_t*>(d)[k] += static_cast<std::int32_t>(sum);
  } else {
    static_cast<float*>(d)[k] = static_cast<float>(static_cast<float*>(d)[k] + sum);
  }
}

}  // namespace

// Lanes 8m to 8m + 7 give the rows of matrix m. A lane gets the pair of numbers lane % 4 of its row lane / 4.
void model::load_matrices(bool transposed, const void* row, std::uint32_t* registers) {
  const int lane = lane_in_warp_of(32);
  Atoms().expect_aligned(row, 16);
  shared_address(row);
  const emulator::Offers& rows = emulator::meet(Collective::load_matrices, row, 16);
  for (int k = 0; k < 8; ++k) {
    const int matrix = k / 2, i = lane / 4, j = lane % 4 * 2 + k % 2;
    std::memcpy(reinterpret_cast<char*>(registers) + 2 * k,
                &rows[8 * matrix + (transposed ? j : i)][2 * (transposed ? i : j)], 2);
  }
}

/// To nearest, and ties away from zero.
std::uint32_t round_to_tf32(std::uint32_t bits) {
  return std::isfinite(std::bit_cast<float>(bits)) ? (bits + 0x1000) & ~0x1fffU : bits;
}

// With g = lane / 4 and t = lane % 4, and w terms in a register: A's register r has row g + 8·(r % 2) and the terms
// from w·(t + 4·(r / 2)); B's has column g and those from w·(t + 4r); D's has row g + 8·(r / 2), column 2t + r % 2.
[[gnu::no_sanitize("address", "undefined")]] void model::mma(NumberFormat format, const void* a, const void* b,
                                                             void* d) {
  const int lane = lane_in_warp_of(32);
  const int w = std::max(4 / static_cast<int>(element_size(format)), 1);
  const int depth = 32 / static_cast<int>(element_size(format));
  const auto* const offers = reinterpret_cast<const char(*)[32]>(&exchange(a, 16, b, 8));
  for (int r = 0; r < 4; ++r) {
    const int row = lane / 4 + 8 * (r / 2), col = 2 * (lane % 4) + r % 2;
    double sum = 0;
    for (int p = 0; p < depth; ++p) {
      const int t = p / w % 4, half = p / w / 4;
      sum += number_at(format, offers[row % 8 * 4 + t], (row / 8 + 2 * half) * w + p % w) *
             number_at(format, offers[col * 4 + t] + 16, half * w + p % w);
    }
    add_to(format, d, r, sum);
  }
}

// m16n8k32, with selector 0. Lane 4g + t has the two elements of chunk t + 4·(r / 2) of row g + 8·(r % 2) in A's
// register r, and terms 8r + 2t and 8r + 2t + 1 of column g in B's. Lane 4g + h has the positions of chunks 4h to
// 4h + 3, for row g in its lower half and for row g + 8 in its upper.
[[gnu::no_sanitize("address", "undefined")]] void model::sparse_mma(NumberFormat format, const void* a, const void* b,
                                                                    std::uint32_t positions, float* d) {
  const int lane = lane_in_warp_of(32);
  const emulator::Offers& offered_positions = exchange(&positions, 4, &positions, 0);
  std::uint32_t own_positions[2];
  for (int h = 0; h < 2; ++h) std::memcpy(&own_positions[h], &offered_positions[lane / 4 * 4 + h], 4);
  const auto* const offers = reinterpret_cast<const char(*)[32]>(&exchange(a, 16, b, 16));
  for (int r = 0; r < 4; ++r) {
    const int lower = r / 2, col = 2 * (lane % 4) + r % 2;
    double sum = 0;
    for (int chunk = 0; chunk < 8; ++chunk) {
      const std::uint32_t pair = own_positions[chunk / 4] >> (16 * lower + 4 * (chunk % 4)) & 15;
      if (pair % 4 >= pair / 4) throw Error("mma.sp: the positions are not in order");
      for (int e = 0; e < 2; ++e) {
        const int p = 4 * chunk + static_cast<int>(pair >> (2 * e) & 3);
        sum += number_at(format, offers[lane / 4 * 4 + chunk % 4], (lower + 2 * (chunk / 4)) * 2 + e) *
               number_at(format, offers[col * 4 + p % 8 / 2] + 16, p / 8 * 2 + p % 2);
      }
    }
    add_to(format, d, r, sum);
  }
}

// With w terms in a lane, A(i, p) is item p % w of lane i + 16·(p / w), and B(p, j) likewise. D(i, j) is item i % 4 of
// lane j + 16·(i / 4), but for doubles item i / 4 of lane j + 16·(i % 4).
[[gnu::no_sanitize("address", "undefined")]] void model::mfma(NumberFormat format, const void* a, const void* b,
                                                              void* d) {
  const int lane = lane_in_warp_of(64);
  const int w = element_size(format) < 4 ? 4 : 1;
  const auto* const offers =
      reinterpret_cast<const char(*)[32]>(&exchange(a, w * element_size(format), b, w * element_size(format)));
  const bool is_double = format == NumberFormat::f64;
  for (int i = 0, j = lane % 16; i < 16; ++i) {
    if (j + 16 * (is_double ? i % 4 : i / 4) != lane) continue;
    double sum = 0;
    for (int p = 0; p < 4 * w; ++p)
      sum +=
          number_at(format, offers[i + 16 * (p / w)], p % w) * number_at(format, offers[j + 16 * (p / w)] + 16, p % w);
    add_to(format, d, is_double ? i / 4 : i % 4, sum);
  }
}

}  // namespace tilework::simt::experimental
