// Any bytes must be refused in one line, or read as finite values that survive being written and read again.
#include <cstring>
#include <span>

#include <sys/mman.h>
#include <unistd.h>

#include <tilework/io/read.hpp>
#include <tilework/io/write.hpp>

#include "../support/folder.hpp"
#include "../support/fuzzing.hpp"

namespace tilework {
namespace {

using test::require;

template <Scalar T>
void read_and_check(MatrixReader& reader, bool write_back) {
  const Matrix<T> a = reader.read<T>();
  if (reader.info().entries && !a.empty()) {
    const Matrix<T> again = to_dense(read_sparse<T>(reader.path(), reader.options()));
    require(std::ranges::equal(a.elements(), again.elements()));
  }
  const std::span values(a.data(), a.size());
  require(a.rows() == reader.info().rows && a.cols() == reader.info().cols &&
          std::ranges::all_of(values, is_finite<T>));
  if (a.empty() || !write_back) return;
  static const test::Folder folder;
  try {
    write_matrix(folder.path() / "copy.csv", a);
    const Matrix<T> copy = read_matrix<T>(folder.path() / "copy.csv");
    require(copy.extents() == a.extents() && std::equal(values.begin(), values.end(), copy.data()));
  } catch (const Error&) {
    std::abort();
  }
}

void try_file(const std::string& path, std::size_t choices) {
  try {
    const std::array<std::optional<bool>, 3> headers{std::nullopt, false, true};
    MatrixReader reader(path, {.decimal = static_cast<DecimalMark>(choices % 3),
                               .header = headers[choices / 3 % 3],
                               .square = choices % 2 == 0});
    const MatrixInfo& info = reader.info();
    const double elements = static_cast<double>(info.rows) * static_cast<double>(info.cols);
    if (1e4 < elements && elements < 1e13) return;  // Would fit in memory, and only be slow.
    const bool write_back = choices % 7 == 0;       // Waits for the disk.
    if (info.is_complex) {
      read_and_check<std::complex<float>>(reader, write_back);
    } else {
      read_and_check<double>(reader, write_back);
    }
  } catch (const Error& error) {
    require(std::string_view(error.what()).starts_with(path) && std::strchr(error.what(), '\n') == nullptr);
  }
}

}  // namespace
}  // namespace tilework

extern "C" int LLVMFuzzerTestOneInput(const std::uint8_t* data, std::size_t size) {
  const int file = memfd_create("input", 0);
  tilework::require(write(file, data, size) == static_cast<ssize_t>(size));
  tilework::try_file(std::filesystem::path("/proc/self/fd") / std::to_string(file), size);
  close(file);
  return 0;
}
