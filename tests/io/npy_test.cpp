// Files made by hand. Those that NumPy makes are in tests/cli.
#include <fmt/format.h>

#include "io/files.hpp"

namespace tilework::test {
namespace {

using namespace std::string_literals;

std::string file(std::string_view type, std::string_view order, std::string_view shape, std::string_view data) {
  const std::string header = fmt::format("{{'descr': {}, 'fortran_order': {}, 'shape': {}, }}\n", type, order, shape);
  return fmt::format("\x93NUMPY{:c}{:c}{:c}{:c}{}{}", 1, 0, header.size(), 0, header, data);
}

TEST(Npy, ReadsEitherOrderAndByteOrder) {
  expect_read_as("a.npy", Matrix<double>::from_rows({{1, 2}, {3, -1}}),
                 {file("'|i1'", "False", "(2, 2)", "\1\2\3\xff"), file("\"|i1\"", "True", "(2L,2L)", "\1\3\2\xff"),
                  file("'>i2'", "False", "(2, 2)", "\0\1\0\2\0\3\xff\xff"s),
                  file("'<f2'", "False", "(2, 2)", "\0\x3c\0\x40\0\x42\0\xbc"s)});
  expect_read_as("a.npy", Matrix<double>::from_rows({{7}}), {file("'|u1'", "False", "()", "\7")});
}

TEST(Npy, NamesTheCause) {
  expect_refused(
      "a.npy", {{file("'|i1'", "False", "(2, 2)", "\1\2\3"), "a.npy: the file is truncated: it ends after 3 of the 4"},
                {file("'|i1'", "False", "(2,)", "\1\2\3"), "more data follows"},
                {file("'<f2'", "False", "(1, 2)", "\0\0\0\x7c"s), "row 1, column 2 is not a finite number"},
                {file("'|O'", "False", "(2,)", ""), "its dtype is '|O'"},
                {file("[('x', '<f8')]", "False", "(2,)", ""), "holds records"},
                {file("'<f8'", "False", "(2, 2, 2)", ""), "at most two axes"},
                {file("'<f8'", "False", "(-2, 2)", ""), "its shape, '(-2, 2)'"},
                {file("'<f8'", "False", "(4294967296, 4294967296)", ""), "needs 256.0 EiB of memory"},
                {file("'<f8'", "Maybe", "(2,)", ""), "fortran_order"},
                {"\x93NUMPY\1\0\x50\0{'de"s, "ends within its .npy header"},
                {"\x93NUMPY\2\0\xff\xff\xff\xff"s, "header is longer than"},
                {"\x93NUMPY\4\0"s, "version 4"},
                {"1 2\n3 4\n", "does not start as a .npy file does"}});
}

}  // namespace
}  // namespace tilework::test
