#pragma once

#include <tilework/io/read.hpp>

#include "support/folder.hpp"
#include "support/oracle.hpp"

namespace tilework::test {

template <Scalar T = double>
Matrix<T> read_text(const std::string& name, std::string_view contents, const ReadOptions& options = {}) {
  return read_matrix<T>(Folder().write(name, contents), options);
}

/// The sum of the entries that the file streams.
template <Scalar T = double>
Matrix<T> stream_text(const std::string& name, std::string_view contents, const ReadOptions& options = {}) {
  const Folder folder;
  MatrixReader reader(folder.write(name, contents), options);
  Matrix<T> sum(reader.info().rows, reader.info().cols);
  reader.stream<T>([&](const MatrixEntry<T>& entry) { sum(entry.row, entry.col) += entry.value; });
  return sum;
}

template <Scalar T>
void expect_read_as(const std::string& name, const Matrix<T>& expected, std::initializer_list<std::string> files,
                    const ReadOptions& options = {}) {
  for (const std::string& contents : files) {
    EXPECT_NO_THROW(EXPECT_TRUE(equal(read_text<T>(name, contents, options), expected)) << contents) << contents;
    EXPECT_NO_THROW(EXPECT_TRUE(equal(stream_text<T>(name, contents, options), expected)) << contents) << contents;
  }
}

struct Refusal {
  std::string contents;
  std::string message;
};

inline void expect_refused(const std::string& name, std::initializer_list<Refusal> refusals,
                           const ReadOptions& options = {}) {
  for (const Refusal& refusal : refusals) {
    EXPECT_THAT([&] { read_text<std::complex<double>>(name, refusal.contents, options); }, refuses(refusal.message))
        << refusal.contents;
  }
}

}  // namespace tilework::test
