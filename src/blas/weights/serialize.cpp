// The stored form of weights, which outlives any change to their panels. docs/quantized.md defines it.
#include <cstring>

#include <zlib.h>

#include "blas/mixed/checks.hpp"
#include "blas/weights/state.hpp"

namespace tilework {

using namespace blas;

namespace {

static_assert(std::endian::native == std::endian::little, "Numbers are stored little-endian, as they lie in memory.");

constexpr std::array magic{'T', 'W', 'W', 'E', 'I', 'G', 'H', 'T'};
constexpr Index format_version = 1;

struct Header {
  std::array<char, 8> magic;
  Index version;
  /// The name of the elements' type, padded with zeros.
  std::array<char, 8> type;
  Index coding, rows, cols, groups, group_size, has_zero_points;
};

using Checksum = std::uint32_t;

Checksum checksum_of(std::span<const std::byte> bytes) {
  return static_cast<Checksum>(crc32_z(0, reinterpret_cast<const Bytef*>(bytes.data()), bytes.size()));
}

std::array<char, 8> padded_name(NumberFormat format) {
  std::array<char, 8> name{};
  std::ranges::copy(to_string(format), name.begin());
  return name;
}

bool has_nibbles(Coding coding) { return coding == Coding::i4 || coding == Coding::e2m1; }

/// The header's type, if the header describes weights and the bytes have the length that it implies.
std::optional<NumberFormat> type_if_consistent(const Header& header, Index length) {
  using enum NumberFormat;
  constexpr std::array formats{f64, f32, c128, c64, f16, bf16, e4m3, e5m2, i8};
  const auto* const format = std::ranges::find(formats, header.type, padded_name);
  if (format == formats.end() || header.coding < 0 || header.coding > static_cast<Index>(Coding::two_of_four))
    return {};
  const auto coding = static_cast<Coding>(header.coding);
  if (has_scales(coding) ? *format != i8 || header.groups < 1 : header.groups != 0) return {};
  if (coding == Coding::two_of_four && *format != f32 && *format != f16 && *format != bf16) return {};
  const bool takes_zero_points = coding == Coding::i8 || coding == Coding::i4;
  if (header.has_zero_points != 0 && (header.has_zero_points != 1 || !takes_zero_points)) return {};
  constexpr Index largest_extent = Index{1} << 40;
  if (std::min(header.rows, header.cols) < 0) return {};
  if (std::max({header.rows, header.cols, header.groups, header.group_size}) > largest_extent) return {};

  const Index code_bytes = has_nibbles(coding) ? divide_up(header.rows, 2) : header.rows * element_size(*format);
  const Index column_bytes = code_bytes + header.groups * (1 + header.has_zero_points) * size_of<float>;
  Index payload = 0;
  if (__builtin_mul_overflow(column_bytes, header.cols, &payload)) return {};
  return payload == length - size_of<Header> - size_of<Checksum> ? std::optional(*format) : std::nullopt;
}

}  // namespace

std::vector<std::byte> Weights::serialize(const Context& context) const {
  require_packed_for(array::CallChecker("Weights::serialize", context), context, "weights", device(), state_->isa);
  const PlainWeights weights = unpack_weights(context, *state_);
  const Header header{magic,  format_version,        padded_name(format()), static_cast<Index>(weights.coding), rows(),
                      cols(), weights.scales.rows(), weights.group_size,    weights.zero_points.empty() ? 0 : 1};
  std::vector<std::byte> bytes;
  const auto append = [&](const void* data, Index count) {
    bytes.resize(bytes.size() + count);
    std::copy_n(static_cast<const std::byte*>(data), count, bytes.end() - count);
  };
  append(&header, sizeof(header));
  append(weights.scales.data(), weights.scales.size() * size_of<float>);
  append(weights.zero_points.data(), weights.zero_points.size() * size_of<float>);
  if (has_nibbles(weights.coding)) {
    const auto codes = weights.b.matrix.as<const std::byte>();
    for (Index j = 0; j < cols(); ++j) {
      for (Index p = 0; p < rows(); p += 2) {
        bytes.push_back((codes(p, j) & std::byte{15}) | (p + 1 < rows() ? codes(p + 1, j) << 4 : std::byte{0}));
      }
    }
  } else {
    append(weights.b.matrix.data, rows() * cols() * element_size(format()));
  }
  const Checksum checksum = checksum_of(bytes);
  append(&checksum, sizeof(checksum));
  return bytes;
}

Weights Weights::deserialize(const Context& context, std::span<const std::byte> bytes) {
  const array::CallChecker call("Weights::deserialize", context);
  Header header{};
  if (bytes.size() >= sizeof(header) + sizeof(Checksum)) std::memcpy(&header, bytes.data(), sizeof(header));
  if (header.magic != magic) call.refuse("these bytes are not stored weights");
  if (header.version != format_version) {
    call.refuse("the weights are stored in version {}, but this library reads only {}", header.version, format_version);
  }
  Checksum checksum = 0;
  std::memcpy(&checksum, bytes.last(sizeof(checksum)).data(), sizeof(checksum));
  const std::optional<NumberFormat> format = type_if_consistent(header, std::ssize(bytes));
  if (!format || checksum != checksum_of(bytes.first(bytes.size() - sizeof(checksum)))) {
    call.refuse("the stored weights are damaged or cut short");
  }

  PlainWeights weights{static_cast<Coding>(header.coding), OnHost(*format, header.rows, header.cols),
                       Matrix<float>(header.groups, header.cols),
                       Matrix<float>(header.groups * header.has_zero_points, header.cols), header.group_size};
  if (has_scales(weights.coding)) require_groups(call, header.rows, header.groups, header.group_size);
  const std::byte* next = bytes.data() + sizeof(header);
  const auto take = [&](void* to, Index count) {
    std::copy_n(next, count, static_cast<std::byte*>(to));
    next += count;
  };
  take(weights.scales.data(), weights.scales.size() * size_of<float>);
  take(weights.zero_points.data(), weights.zero_points.size() * size_of<float>);
  if (has_nibbles(weights.coding)) {
    const auto codes = weights.b.matrix.as<std::int8_t>();
    for (Index j = 0; j < header.cols; ++j, next += divide_up(header.rows, 2)) {
      for (Index p = 0; p < header.rows; ++p) {
        const int code = std::to_integer<int>(next[p / 2]) >> (p % 2 * 4) & 15;
        codes(p, j) = static_cast<std::int8_t>(weights.coding == Coding::i4 && code >= 8 ? code - 16 : code);
      }
    }
  } else {
    take(weights.b.matrix.data, header.rows * header.cols * element_size(*format));
  }
  return Weights(pack_weights(call, context, weights));
}

}  // namespace tilework
