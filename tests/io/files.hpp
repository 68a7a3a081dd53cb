#pragma once

#include <tilework/io/read.hpp>

#include "support/folder.hpp"
#include "support/oracle.hpp"

namespace tilework::test {

template <Scalar T = double>
Matrix<T> read_text(const std::string& name, std::string_view contents, const ReadOptions& options = {}) {
  return read_matrix<T>(Folder().write(name, contents), options);
}

template <Scalar T>
void expect_read_as(const std::string& name, const Matrix<T>& expected, std::initializer_list<std::string> files,
                    const ReadOptions& options = {}) {
  for (const std::string& contents : files) {
    EXPECT_NO_THROW(EXPECT_TRUE(equal(read_text<T>(name, contents, options), expected)) << contents) << contents;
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
