#include "io/npy.hpp"

#include <bit>
#include <charconv>
#include <cstring>

#include <tilework/base/small_float.hpp>

#include "io/fill_by_rows.hpp"
#include "io/text/cells.hpp"

namespace tilework::io {
namespace {

static_assert(std::endian::native == std::endian::little);

/// Calls `visit` with a value of the type that NumPy calls `name`. Returns false if that is no type we read.
template <class Visit>
bool visit_type(std::string_view name, const Visit& visit) {
  const auto is = [&](std::string_view candidate, auto value) {
    if (name == candidate) visit(value);
    return name == candidate;
  };
  return is("f8", double{}) || is("f4", float{}) || is("f2", Half{}) || is("b1", std::uint8_t{}) ||
         is("i1", std::int8_t{}) || is("i2", std::int16_t{}) || is("i4", std::int32_t{}) || is("i8", std::int64_t{}) ||
         is("u1", std::uint8_t{}) || is("u2", std::uint16_t{}) || is("u4", std::uint32_t{}) ||
         is("u8", std::uint64_t{});
}

template <class Stored>
auto load(const char* bytes, bool swapped) {
  std::array<char, sizeof(Stored)> copy;
  std::memcpy(copy.data(), bytes, copy.size());
  if (swapped) std::ranges::reverse(copy);
  return static_cast<std::conditional_t<std::is_arithmetic_v<Stored>, Stored, float>>(std::bit_cast<Stored>(copy));
}

/// What follows a key of the dictionary, up to the dictionary's end.
std::optional<std::string_view> value_of(std::string_view dictionary, std::string_view key) {
  const std::size_t at = dictionary.find(fmt::format("'{}'", key));
  if (at == std::string_view::npos) return std::nullopt;
  std::string_view rest = trimmed(dictionary.substr(at + key.size() + 2));
  return consume(rest, ":") ? std::optional(trimmed(rest)) : std::nullopt;
}

}  // namespace

std::string_view NpyReader::take_header(std::size_t count) {
  const std::string_view bytes = input_.take(count);
  if (bytes.size() < count) input_.refuse(0, "the file ends within its .npy header");
  header_bytes_ += std::ssize(bytes);
  return bytes;
}

NpyReader::NpyReader(Input& input, const ReadOptions& options) : input_(input), options_(options) {
  if (take_header(npy_magic.size()) != npy_magic) input.refuse(0, "does not start as a .npy file does");
  const int version = static_cast<unsigned char>(take_header(2)[0]);
  if (version < 1 || version > 3) input.refuse(0, "is in .npy version {}, but only 1 to 3 are known", version);
  const std::size_t length = version == 1 ? load<std::uint16_t>(take_header(2).data(), false)
                                          : load<std::uint32_t>(take_header(4).data(), false);
  constexpr std::size_t longest = 64 * kib;
  if (length > longest) input.refuse(0, "its .npy header is longer than {}", detail::format_bytes(longest));
  std::string dictionary(take_header(length));
  std::ranges::replace(dictionary, '"', '\'');

  const auto required = [&](std::string_view key) {
    const std::optional<std::string_view> value = value_of(dictionary, key);
    if (!value) input.refuse(0, "its .npy header has no '{}'", key);
    return *value;
  };
  parse_type(required("descr"));
  parse_shape(required("shape"));
  const std::string_view order = required("fortran_order");
  fortran_order_ = order.starts_with("True");
  if (!fortran_order_ && !order.starts_with("False")) input.refuse(0, "its fortran_order is neither True nor False");
  info_.location = input.location(0);
  info_.is_seekable = input.is_seekable();
  info_.is_by_columns = fortran_order_ || info_.cols == 1;
}

void NpyReader::parse_type(std::string_view text) {
  if (!consume(text, "'")) input_.refuse(0, "holds records, not plain numbers");
  const std::string_view descr = text.substr(0, text.find('\''));
  std::string_view name = descr;
  swapped_ = consume(name, ">");
  if (!swapped_ && !consume(name, "<") && !consume(name, "|")) consume(name, "=");
  info_.is_complex = name == "c8" || name == "c16";
  part_type_ = name == "c8" ? "f4" : name == "c16" ? "f8" : name;
  if (!visit_type(part_type_, [](auto) {})) {
    input_.refuse(0, "its dtype is {}, but must be bool, an integer, float16 to float64, complex64 or complex128",
                  excerpt(descr));
  }
}

void NpyReader::parse_shape(std::string_view text) {
  const std::size_t close = text.find(')');
  if (!text.starts_with('(') || close == std::string_view::npos) input_.refuse(0, "its shape is not a tuple");
  const std::string_view shape = text.substr(0, close + 1);
  std::vector<Index> extents;
  for (Cell cell : split(text.substr(1, close - 1), ',')) {
    if (cell.text.ends_with('L')) cell.text.remove_suffix(1);  // Python 2's long integers.
    const auto [end, error] = std::from_chars(cell.text.begin(), cell.text.end(), extents.emplace_back());
    if (error != std::errc() || end != cell.text.end() || extents.back() < 0) {
      input_.refuse(0, "its shape, {}, is not one that an array can have", excerpt(shape));
    }
  }
  if (extents.size() > 2) input_.refuse(0, "its shape is {}, but a matrix has at most two axes", excerpt(shape));
  info_.is_vector = extents.size() == 1;
  extents.resize(2, 1);
  info_.rows = extents[0];
  info_.cols = extents[1];
  visit_type(part_type_, [&]<class Stored>(Stored) { info_.is_single = sizeof(Stored) <= sizeof(float); });
}

template <Scalar T>
void NpyReader::refuse_element(Index number, bool was_finite) const {
  const Index row = fortran_order_ ? number % info_.rows : number / info_.cols;
  const Index col = fortran_order_ ? number / info_.rows : number % info_.cols;
  input_.refuse(0, "the element in row {}, column {} is {}", row + 1, col + 1,
                was_finite ? fmt::format("too large for {}", scalar_name<T>) : "not a finite number (NaN or Inf)");
}

template <Scalar T>
void NpyReader::read_elements(T* values, Index count) {
  visit_type(part_type_, [&]<class Stored>(Stored) {
    const Index parts = info_.is_complex ? 2 : 1;
    const Index element_bytes = parts * size_of<Stored>;
    const bool swapped = swapped_;
    constexpr Index piece = 16 * kib;  // Elements that stay in the second-level cache.
    for (Index first = 0; first < count; first += piece) {
      const Index wanted = std::min(piece, count - first);
      const std::string_view bytes = input_.take(wanted * element_bytes);
      if (std::ssize(bytes) < wanted * element_bytes) {
        input_.refuse(0, "the file is truncated: it ends after {} of the {} elements of a {}×{} matrix",
                      done_ + std::ssize(bytes) / element_bytes, info_.rows * info_.cols, info_.rows, info_.cols);
      }
      for (Index i = 0; i < wanted; ++i) {
        for (Index part = 0; part < parts; ++part) {
          const auto stored = load<Stored>(bytes.data() + (i * parts + part) * size_of<Stored>, swapped);
          const auto value = static_cast<Real<T>>(stored);
          if (!std::isfinite(value) && (std::isfinite(stored) || !options_.allow_non_finite)) {
            refuse_element<T>(done_ + i, std::isfinite(stored));
          }
          if (part == 0) values[first + i] = value;
          if constexpr (ComplexScalar<T>) {
            if (part == 1) values[first + i].imag(value);
          }
        }
      }
      done_ += wanted;
    }
  });
}

template <Scalar T>
void NpyReader::read(const MatrixView<T>& a) {
  if (fortran_order_ || a.cols() == 1) {
    read_elements(a.data(), a.size());
  } else {
    fill_by_rows(a, [&](Index /*i*/, T* row) { read_elements(row, a.cols()); });
  }
  require_end();
}

template <Scalar T>
void NpyReader::stream(FunctionRef<void(const MatrixEntry<T>&)> take) {
  const Index length = info_.is_by_columns ? info_.rows : info_.cols,
              lines = info_.is_by_columns ? info_.cols : info_.rows;
  auto line = Vector<T>::uninitialized({length});
  for (Index k = 0; k < lines && length > 0; ++k) {
    read_elements(line.data(), length);
    for (Index i = 0; i < length; ++i) take({info_.is_by_columns ? i : k, info_.is_by_columns ? k : i, line(i)});
  }
  require_end();
}

template <Scalar T>
void NpyReader::read_run(Index first, std::span<T> values) {
  visit_type(part_type_, [&]<class Stored>(Stored) {
    input_.seek(header_bytes_ + first * (info_.is_complex ? 2 : 1) * size_of<Stored>);
  });
  done_ = first;
  read_elements(values.data(), std::ssize(values));
  if (done_ == info_.rows * info_.cols) require_end();
}

void NpyReader::require_end() {
  if (!input_.peek(1).empty()) input_.refuse(0, "more data follows its {}×{} matrix", info_.rows, info_.cols);
}

#define INSTANTIATE(T)                                                       \
  template void NpyReader::read(const MatrixView<T>&);                       \
  template void NpyReader::stream(FunctionRef<void(const MatrixEntry<T>&)>); \
  template void NpyReader::read_run(Index, std::span<T>);
TILEWORK_FOR_EACH_SCALAR(INSTANTIATE)

}  // namespace tilework::io
