// A zip archive of .npy files: NumPy's savez, or SciPy's save_npz, whose members are the arrays of one sparse matrix.
#include "io/held/matrix.hpp"

#ifdef TILEWORK_MINIZIP

#include <minizip/unzip.h>

#include <tilework/base/detail/arithmetic.hpp>

#include "io/held/loaded.hpp"
#include "io/npy.hpp"

namespace tilework::io {
namespace {

#define MINIZIP(function) TILEWORK_LOADED(library_, function)

class Archive {
 public:
  Archive(const Input& input, const ReadOptions& options)
      : input_(input),
        options_(options),
        library_(load_library(input, TILEWORK_MINIZIP)),
        zip_(MINIZIP(unzOpen64)(input.path().c_str()), MINIZIP(unzClose)) {
    require(zip_ != nullptr);
    int status = MINIZIP(unzGoToFirstFile)(zip_.get());
    for (; status == UNZ_OK; status = MINIZIP(unzGoToNextFile)(zip_.get())) {
      std::array<char, 256> name{};
      require(MINIZIP(unzGetCurrentFileInfo64)(zip_.get(), nullptr, name.data(), name.size() - 1, nullptr, 0, nullptr,
                                               0) == UNZ_OK);
      const std::string_view file = name.data();
      if (file.ends_with(".npy")) members_.push_back({std::string(file.substr(0, file.size() - 4))});
    }
    require(status == UNZ_END_OF_LIST_OF_FILE);
    if (members_.empty())
      input.refuse(0, "is a zip archive without .npy files; save a workbook as CSV, and unpack an archive");
  }

  HeldValues read() const {
    if (!has("format") || !has("shape") || !has("data"))
      return array(members_[choose_variable(input_, options_, members_)].name);
    const std::vector<Index> shape = integers("shape");
    if (shape.size() != 2) input_.refuse(0, "its sparse array has {} axes, but a matrix has two", shape.size());
    const std::string format = text("format");
    if (format != "csr" && format != "csc" && format != "coo" && format != "dia")
      input_.refuse(0, "its matrix is in SciPy's format {}; save it after tocsr()", excerpt(format));

    HeldValues values = array("data");
    const Indices<2> data_extents = std::exchange(values.extents, {shape[0], shape[1]});
    values.is_sparse = true;
    values.is_vector = false;
    if (format == "dia") return from_diagonals(values, data_extents);
    if (format == "coo") {
      values.rows = integers("row");
      values.cols = integers("col");
      return values;
    }
    const std::vector<Index> pointers = integers("indptr");
    if (std::ssize(pointers) != shape[format == "csr" ? 0 : 1] + 1)
      input_.refuse(0, "its indptr does not match its shape");
    values.rows = expand_pointers(input_, pointers, 0, std::ssize(values.real_parts));
    values.cols = integers("indices");
    if (format == "csc") values.rows.swap(values.cols);
    return values;
  }

 private:
  void require(bool is_whole) const {
    if (!is_whole) input_.refuse(0, "is no whole .npz archive; save a workbook as CSV");
  }

  bool has(std::string_view name) const { return std::ranges::count(members_, name, &Variable::name) > 0; }

  Input open(const std::string& name) const {
    if (!has(name)) input_.refuse(0, "its sparse matrix lacks the array {}", excerpt(name));
    unz_file_info64 member{};
    require(MINIZIP(unzLocateFile)(zip_.get(), (name + ".npy").c_str(), 1) == UNZ_OK &&
            MINIZIP(unzGetCurrentFileInfo64)(zip_.get(), &member, nullptr, 0, nullptr, 0, nullptr, 0) == UNZ_OK &&
            member.uncompressed_size < std::uint64_t{1} << 60 && MINIZIP(unzOpenCurrentFile)(zip_.get()) == UNZ_OK);
    return {fmt::format("{}: {}", input_.location(0), name), member.uncompressed_size, [&](char* bytes) {
              for (std::uint64_t done = 0; done < member.uncompressed_size;) {
                const int got = MINIZIP(unzReadCurrentFile)(
                    zip_.get(), bytes + done, std::min<std::uint64_t>(member.uncompressed_size - done, 1024 * mib));
                require(got > 0);
                done += got;
              }
              require(MINIZIP(unzCloseCurrentFile)(zip_.get()) == UNZ_OK);  // This tests the checksum.
            }};
  }

  HeldValues array(const std::string& name) const {
    Input member = open(name);
    NpyReader reader(member, options_);
    const MatrixInfo& info = reader.info();
    const double count = static_cast<double>(info.rows) * static_cast<double>(info.cols);
    require_memory(info.location, count * (info.is_complex ? 4 : 1) * sizeof(double));
    if (static_cast<double>(member.peek(static_cast<std::size_t>(count)).size()) < count)
      member.refuse(0, "the array is truncated");
    HeldValues values{.extents = {info.rows, info.cols},
                      .is_complex = info.is_complex,
                      .is_single = info.is_single,
                      .is_vector = info.is_vector};
    values.real_parts.resize(info.rows * info.cols);
    if (!info.is_complex) {
      reader.read(column_major(values.real_parts.data(), info.rows, info.cols));
      return values;
    }
    Matrix<std::complex<double>> whole(info.rows, info.cols);
    reader.read(whole.view());
    std::ranges::transform(whole.elements(), values.real_parts.begin(), [](auto x) { return x.real(); });
    std::ranges::transform(whole.elements(), std::back_inserter(values.imaginary_parts),
                           [](auto x) { return x.imag(); });
    return values;
  }

  std::vector<Index> integers(const std::string& name) const {
    const std::vector<double> numbers = array(name).real_parts;
    if (!std::ranges::all_of(numbers, [](double x) { return x == std::floor(x) && std::abs(x) <= 0x1p53; }))
      input_.refuse(0, "its array {} must hold whole numbers", excerpt(name));
    return {numbers.begin(), numbers.end()};
  }

  /// The string that follows the header's line, in bytes or in UTF-32.
  std::string text(const std::string& name) const {
    Input member = open(name);
    const std::string_view bytes = member.peek(kib);
    std::string result(bytes.substr(bytes.rfind('\n') + 1));
    std::erase(result, '\0');
    return result;
  }

  /// Element (k, j) of the data lies in column j of the diagonal offsets[k].
  HeldValues from_diagonals(const HeldValues& stored, Indices<2> data_extents) const {
    const std::vector<Index> offsets = integers("offsets");
    if (std::ssize(offsets) != data_extents[0]) input_.refuse(0, "its offsets do not match its data");
    HeldValues values{
        .extents = stored.extents, .is_sparse = true, .is_complex = stored.is_complex, .is_single = stored.is_single};
    for (Index place = 0; place < std::ssize(stored.real_parts); ++place) {
      const Index j = place / data_extents[0];
      const Index i = j - offsets[place % data_extents[0]];
      const bool is_zero = stored.real_parts[place] == 0 && (!stored.is_complex || stored.imaginary_parts[place] == 0);
      if (i < 0 || i >= stored.extents[0] || j >= stored.extents[1] || is_zero) continue;
      values.rows.push_back(i);
      values.cols.push_back(j);
      values.real_parts.push_back(stored.real_parts[place]);
      if (stored.is_complex) values.imaginary_parts.push_back(stored.imaginary_parts[place]);
    }
    return values;
  }

  const Input& input_;
  const ReadOptions& options_;
  void* const library_;
  std::unique_ptr<void, int (*)(unzFile)> zip_;
  std::vector<Variable> members_;
};

}  // namespace

HeldValues read_npz(const Input& input, const ReadOptions& options) {
  if (!input.is_seekable()) input.refuse(0, "a zip archive must be a plain file, neither a pipe nor gzipped");
  return Archive(input, options).read();
}

}  // namespace tilework::io

#else

tilework::io::HeldValues tilework::io::read_npz(const Input& input, const ReadOptions& /*options*/) {
  input.refuse(
      0, "is a zip archive; save a workbook as CSV, and for .npz install libminizip-dev and build Tilework again");
}

#endif
