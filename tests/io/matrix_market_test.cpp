#include <fmt/format.h>

#include "io/files.hpp"

namespace tilework::test {
namespace {

using M = Matrix<double>;

std::string file(std::string_view kind, std::string_view rest) {
  return fmt::format("%%MatrixMarket matrix {}\n{}", kind, rest);
}
std::string sparse(std::string_view rest) { return file("coordinate real general", rest); }

TEST(MatrixMarket, ReadsEachFormatHoweverItIsTyped) {
  expect_read_as("k.mtx", M::from_rows({{1.5, 0, 3}, {-2, 0, 0}}),
                 {file("array real general", "2 3\n1.5\n-2\n0\n0\n3\n0\n"), sparse("2 3 3\n1 3 3\n2 1 -2\n1 1 1.5"),
                  sparse("2 3 5\n1 1 1\n1 3 3\n1 1 0.5\n2 1 -2\n2 2 0\n"),
                  sparse("% note\n\n 2\t3  3 \n\n1 3 +0.3D1\n% note\n2 1 -2.\n1.0 1e0 1,5\n\n"),
                  "\uFEFF%%MATRIXMARKET Matrix COORDINATE Double General\r\n2 3 3\r\n1 3 3\r\n2 1 -2\r\n1 1 1.5\r\n",
                  "A title\r\r  %MatrixMarket matrix coordinate real general\r2 3 3\r1 3 3\r2 1 -2\r1 1 1.5\r"});
  expect_read_as("k", M::from_rows({{0}, {7}}),
                 {"%%MatrixMarket vector array integer general\n2\n0\n7\n",
                  "%%MatrixMarket vector coordinate real general\n2 1\n2 7\n"});
}

TEST(MatrixMarket, CompletesEachSymmetry) {
  using T = std::complex<double>;
  expect_read_as("k.mtx", M::from_rows({{1, 2}, {2, 3}}),
                 {file("array real symmetric", "2 2\n1\n2\n3\n"),
                  file("coordinate integer symmetric", "2 2 3\n1 1 1\n2 1 2\n2 2 3\n"),
                  file("coordinate real hermitian", "2 2 4\n1 1 1\n1 2 1\n1 2 1\n2 2 3\n")});
  expect_read_as("k.mtx", M::from_rows({{0, -1, -2}, {1, 0, -3}, {2, 3, 0}}),
                 {file("array real skew-symmetric", "3 3\n1\n2\n3\n"),
                  file("coordinate real skew-symmetric", "3 3 3\n2 1 1\n1 3 -2\n3 2 3\n")});
  expect_read_as("k.mtx", M::from_rows({{0, 1}, {1, 1}}), {file("coordinate pattern symmetric", "2 2 2\n2 1\n2 2\n")});
  expect_read_as("k.mtx", Matrix<T>::from_rows({{1, {2, -3}}, {{2, 3}, 4}}),
                 {file("array complex hermitian", "2 2\n1 0\n2 3\n4 0\n")});
  expect_read_as("k.mtx", Matrix<T>::from_rows({{0, {2, 3}}, {{2, 3}, 0}}),
                 {file("coordinate complex symmetric", "2 2 1\n2 1 2 3\n")});
}

TEST(MatrixMarket, NamesTheLineAndTheCause) {
  expect_refused(
      "k.mtx",
      {{sparse("%\n48 48 1\n49 1 1\n"), "k.mtx:4: row 49 is outside the 48×48 matrix declared on line 3"},
       {sparse("2 2 1\n1 0 1\n"), "k.mtx:3: column 0 is outside the 2×2 matrix declared on line 2; indices start at 1"},
       {sparse("2 2 1\n99999999999999999999 1 1\n"), "k.mtx:3: the row is '99999999999999999999', which is too large"},
       {sparse("2 2 1\n1.5 1 1\n"), "the row is '1.5', but must be a whole number"},
       {sparse("2 2 3\n1 1 1\n"), "k.mtx:3: the file ends after 1 of the 3 entries declared on line 2"},
       {sparse("2 2 1\n1 1 1\n2 2 1\n"), "k.mtx:4: there are more entries than the 1 declared"},
       {sparse("2 2 1\n1 1\n"), "k.mtx:3: the entry '1 1' has 2 numbers, but the banner calls for 3"},
       {sparse("2 2 1\n1 1 2 3\n"), "has 4 numbers"},
       {sparse("2 2 1\n1 1 1e\n"), "k.mtx:3: '1e' is not a number"},
       {sparse("2 2 1\n1 1 nan\n"), "k.mtx:3: 'nan' is not a finite number"},
       {sparse("2 2 1\n1 1 1,234\n"), "k.mtx:3: '1,234' is ambiguous"},
       {sparse("2 2 2\n1 1 1e308\n1 1 1e308\n"), "k.mtx:4: the entries at (1, 1) add up to more than"},
       {sparse("2 2\n"), "k.mtx:2: the size line is '2 2', but must give rows, columns, entries"},
       {sparse("2 -2 0\n"), "cannot be negative"},
       {sparse("% only this\n"), "k.mtx:2: the file ends before its size line"},
       {sparse("4000000 4000000 1\n"), "k.mtx:2: a 4000000×4000000 c128 matrix needs 232.8 TiB of memory"},
       {sparse("9000000000000000 9000000000000000 1\n"), "EiB of memory"},
       {sparse(std::string(300'000, '1')), "has a line longer than 256.0 KiB"},
       {file("array real general", "2 2\n1 2\n3 4\n"), "k.mtx:3: the entry '1 2' has 2 numbers"},
       {file("array integer general", "1 1\n1.5\n"), "1.5 is not a whole number"},
       {file("array pattern general", "1 1\n"), "a pattern must be in coordinate format"},
       {file("array real symmetric", "2 3\n"), "must be square"},
       {file("array quaternion general", ""), "k.mtx:1: the field is 'quaternion', but must be one of"},
       {file("array real", ""), "four words"},
       {file("coordinate real symmetric", "2 2 2\n2 1 5\n1 2 5\n"), "k.mtx:4: (2, 1) and (1, 2) are both listed"},
       {file("coordinate real skew-symmetric", "2 2 1\n1 1 5\n"), "must be zero"},
       {file("array complex hermitian", "1 1\n1 1\n"), "must be real"},
       {"3 3 2\n1 1 1\n2 2 1\n", "k.mtx:1: the banner is missing"}});
}

TEST(MatrixMarket, CountsLinesAcrossThePiecesOfALongFile) {
  for (const std::string ending : {"\n", "\r\n", "\r"}) {
    for (std::string contents : {"", " ", "  "}) {  // Moves the ends of lines across the end of a piece.
      contents.append("%%MatrixMarket matrix array real general").append(ending).append("200001 1").append(ending);
      for (int i = 0; i < 200'000; ++i) contents.append("7").append(ending);
      EXPECT_THAT([&] { read_text("k.mtx", contents + "x"); }, refuses("k.mtx:200003: 'x' is not a number"));
    }
  }
}

TEST(MatrixReader, KnowsTheShapeFirstAndReadsOnce) {
  const Folder folder;
  MatrixReader reader(folder.write("k.mtx", file("coordinate complex general", "2 3 0\n")));
  EXPECT_TRUE(reader.info().rows == 2 && reader.info().cols == 3 && reader.info().is_complex);
  EXPECT_EQ(norm(reader.read<std::complex<float>>()), 0);
  EXPECT_THAT([&] { reader.read<std::complex<float>>(); }, refuses("read already"));
  EXPECT_THAT([&] { MatrixReader(folder.path() / "absent"); },
              refuses<FileError>("absent: cannot be read: No such file"));
  EXPECT_THAT([&] { MatrixReader{folder.path()}; }, refuses<FileError>("Is a directory"));
}

}  // namespace
}  // namespace tilework::test
