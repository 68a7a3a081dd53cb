#include "io/files.hpp"

namespace tilework::test {
namespace {

using M = Matrix<double>;
using namespace std::string_literals;

const M& sample() {
  static const M a = M::from_rows({{1.5, -2, 3000}, {4, 0.25, 6}});
  return a;
}

TEST(Table, ReadsEveryDelimiterAndLineEnding) {
  expect_read_as("a.csv", sample(),
                 {"1.5 -2 3000\n4 0.25 6\n", "1.5,-2,3000\n4,0.25,6", "1.5\t-2\t3000\n4\t0.25\t6\n",
                  "1.5;-2;3000\n4;0.25;6\n", "1.5|-2|3000\n4|0.25|6\n", " 1.5 ,  -2,\t3000\n4, .25, 6.\n",
                  "1.5 -2\t3000\n\t4   0.25 6 \n", "1.5,-2,3000\r\n4,0.25,6\r\n", "1.5,-2,3000\r4,0.25,6\r",
                  "1.5,-2,3000\r\r\n4,0.25,6\r\r\n", "1.5 -2 3000;\n4 0.25 6;\n", "1.5,-2,3000,,\n4,0.25,6,,\n,,,,\n",
                  "\n\n1.5,-2,3000\n\n4,0.25,6\n \n", "\"1.5\",\"-2\",\"3000\"\n\"4\",\"0.25\",\"6\"\n",
                  "sep=:\r\n1.5:-2:3000\r\n4:0.25:6\r\n", "\uFEFF1.5,-2,3000\n4,0.25,6\n"});
  expect_read_as("a.txt", M::from_rows({{1, 2}}),
                 {"\xFF\xFE"
                  "1\0\t\0"
                  "2\0\r\0\n\0"s,
                  "\xFE\xFF\0"
                  "1\0,\0 \0"
                  "2"s});
}

TEST(Table, ReadsEverySpellingOfANumber) {
  expect_read_as("a.txt", sample(),
                 {"+1.5E+00 -2.0e0 3E3\n4 25e-2 006\n", "0.15D+01 -0.2d1 0.3Q4\n4 2.5D-001 6\n",
                  "1.5 −2 3000\n4 2.5e−1 6\n", "1,5;-2;3000\n4;0,25;6\n", "1,5\t-2\t3,0E+03\n4\t0,25\t6\n",
                  "1,5 -2,0 3000,0\n4,0 0,25 6,0\n", "\"1,5\",-2,3000\n4,\"0,25\",6\n", "1,5;-2;3.000\n4;0,25;6\n",
                  "1,5;-2;3 000,00\n4;0,25;6\n", "1.5,-2,\"3,000\"\n4,0.25,6\n", "1.5;-2;3'000\n4;0.25;6\n",
                  "1,500;-2,000;3000,000\n4,000;0,250;6,000\n", "1.5\u00A0,\u00A0-2,3000\n4,0.25,6\n"});
  expect_read_as("a.txt", M::from_rows({{1.5e-100, -2.5e200, 0, 5e-324}}), {"1.5-100 -2.5+200 1e-999999 4.9e-324"});
}

TEST(Table, RoundsOnceToSinglePrecision) {
  // Just above the midpoint of two floats, and the nearest double is the midpoint itself.
  EXPECT_EQ(read_text<float>("a.txt", "1.00000005960464477540")(0, 0), std::nextafter(1.0F, 2.0F));
  EXPECT_THAT([] { read_text<float>("a.txt", "1e39"); }, refuses("a.txt:1: '1e39' in column 1 is too large for f32"));
}

TEST(Table, SkipsTitlesHeadersLabelsAndComments) {
  expect_read_as(
      "a.csv", sample(),
      {"a,b,c\n1.5,-2,3000\n4,0.25,6\n", "Stiffness, run 7\n\nx1;x2;x3\n1,5;-2;3000\n4;0,25;6\n",
       "Results for 2024\n1.5 -2 3000\n4 0.25 6\n", "Exported,2024-01-05,\n,,\n1.5,-2,3000\n4,0.25,6\n",
       "# name: A\n% rows: 2\n1.5 -2 3000 # first\n4 0.25 6\n# end\n", "1.5,-2,3000 # first, top\n4,0.25,6\n",
       ",0,1,2\n0,1.5,-2,3000\n1,4,0.25,6\n", ",a,b,c\n10,1.5,-2,3000\n20,4,0.25,6\n",
       "\"\",\"V1\",\"V2\",\"V3\"\n\"1\",1.5,-2,3000\n\"2\",4,0.25,6\n",
       "\"V1\" \"V2\" \"V3\"\n\"1\" 1.5 -2 3000\n\"2\" 4 0.25 6\n",
       "node,x,y,z\n\"top, left\",1.5,-2,3000\nrow 2,4,0.25,6\n", ",,,\n,1.5,-2,3000\n,4,0.25,6\n",
       "1.5,-2,3000\n\"\"\n4,0.25,6\n", "Gr\366\337e\n1.5,-2,3000\n4,0.25,6\n"});
}

TEST(Table, ReadsComplexNumbersAsNumPyMatlabAndSpreadsheetsWriteThem) {
  using T = std::complex<double>;
  expect_read_as(
      "a.csv", Matrix<T>::from_rows({{{1.5, 2}, {0, -3}}, {4, {5, -1}}}),
      {" (1.5e+00+2.0e+00j)  (0.0e+00-3.0e+00j)\n (4+0j) (5+-1j)\n", "1.5+2i,-3i\n4,5-i\n",
       "  (1.50,2.00)  ( 0.0, -3.0)\n (4.0,0.0) (5.0,-1.0)\n", " (  1.5+  2.0j) (  0.0+ -3.0j)\n4 (  5.0+ -1.0j)\n",
       "1.5 + 2i, 0 - 3i\n4, 5 - 1i\n", "1,5+2i;-3i\n4;5-1J\n"});
  EXPECT_EQ(read_text<T>("a.csv", "1.5+200i")(0, 0), T(1.5, 200));
  EXPECT_THAT([] { read_text("a.csv", "1,2\n3,4i\n5.0,6"); }, refuses("complex, so it cannot be read as f64"));
}

TEST(Table, NamesAnAmbiguityAndTakesAnOptionToSettleIt) {
  const ReadOptions point{.decimal = DecimalMark::point};
  const ReadOptions comma{.decimal = DecimalMark::comma};
  expect_refused("a.csv", {{"1,5\n2,5\n", "a.csv:1: '1,5' is ambiguous: it could be two columns"},
                           {"3\n2,5\n", "a.csv:2: '2,5' is ambiguous"},
                           {"1\t2,500\n", "'2,500' is ambiguous: its comma could mark decimals or thousands"},
                           {"1;2.500\n", "'2.500' is ambiguous: its point"},
                           {"0,1\n2.5,3\n4,5\n", "a.csv:1: 0, 1, … is ambiguous"}});
  expect_read_as("a.csv", M::from_rows({{1, 5}, {2, 5}}), {"1,5\n2,5\n"}, point);
  expect_read_as("a.csv", M::from_rows({{1, 5}, {2, 5}}), {"1,5\n2,5\n"}, {.square = true});
  expect_read_as("a.csv", M::from_rows({{1, 5}, {2, 5}}), {"x,y\n1,5\n2,5\n", "1, 5\n2, 5\n", "1,5\n2,5.0\n"});
  expect_read_as("a.csv", M::from_rows({{1.5}, {2.5}}), {"1,5\n2,5\n", "b\n1,5\n2,5\n", "1.5\n2.5\n"}, comma);
  expect_read_as("a.csv", M::from_rows({{1.05}, {2}}), {"1,05\n2\n"});
  expect_read_as("a.csv", M::from_rows({{1, 2500}}), {"1\t2,500\n"}, point);
  expect_read_as("a.csv", M::from_rows({{1, 2500}}), {"1;2.500\n"}, comma);
  expect_read_as("a.csv", M::from_rows({{2.5, 3}, {4, 5}}), {"0,1\n2.5,3\n4,5\n", "x,y\n2.5,3\n4,5\n"},
                 {.header = true});
  expect_read_as("a.csv", M::from_rows({{2.5, 3}, {4, 5}}), {"0,1\n2.5,3.0\n4.0,5.0\n"}, {.square = true});
  expect_read_as("a.csv", M::from_rows({{0, 1}, {2.5, 3}, {4, 5}}), {"0,1\n2.5,3\n4,5\n"}, {.header = false});
  expect_read_as("a.csv", M::from_rows({{0, 1}, {2.5, 3.5}}), {"0,1\n2.5,3.5\n"});
}

TEST(Table, KeepsASingleColumnWhole) {
  const M column = M::from_rows({{1500}, {2250.5}, {750}});
  expect_read_as("b.csv", column,
                 {"1.500,0\n2.250,5\n750,0\n", "Kraft, kN\n1500,0\n2250,5\n750,0\n", "1\u00A0500\n2\u00A0250,5\n750\n"},
                 {.decimal = DecimalMark::comma});
  expect_read_as("b.csv", M::from_rows({{1500}, {750}}), {"1.500\n750\n", ",1500\n,750\n"},
                 {.decimal = DecimalMark::comma});
  expect_read_as("b.csv", M::from_rows({{1500}, {750}}), {",1500\n,750\n", ",load\n,1500\n,750\n"});
  expect_read_as("b.csv", M::from_rows({{1500}, {750}}), {"Run A\n\"\"\nload\n1500\n750\n"});
  expect_read_as("b.csv", M::from_rows({{1234.5}, {3000}}), {"1,234.50\n3,000.00\n", "a\t1 234,5\nb\t3 000,0\n"});
  expect_read_as("b.csv", M::from_rows({{1, 2}, {5, 6}}), {"1,2\n5,06\n"}, {.decimal = DecimalMark::point});
  expect_refused("b.csv", {{"1.234,5\n2.345,6\n", "is ambiguous"}, {"1 234,5\n2 345,6\n", "its space could separate"}});
}

TEST(Table, DoesNotTakeAnIndexForData) {
  const M column = M::from_rows({{1.5}, {2.5}, {3.5}});
  expect_read_as("b.csv", column,
                 {"Node 1\t1.5\nNode 2\t2.5\nNode 3\t3.5\n", "\"1\" 1.5\n\"2\" 2.5\n\"3\" 3.5\n",
                  "Unnamed: 0,b\n0,1.5\n1,2.5\n2,3.5\n", ",,b\n0,1,1.5\n0,2,2.5\n1,1,3.5\n",
                  ",0\na,1.5\nb,2.5\nc,3.5\n", ",1\n1,1.5\n2,2.5\n3,3.5\n", ",2024\na,1.5\nb,2.5\nc,3.5\n",
                  ",b\n2024-01-01,1.5\n2024-01-02,2.5\n2024-01-03,3.5\n"});
  const std::string unnamed = "x\n1 1.5\n2 2.5\n3 3.5\n";
  expect_refused("b.csv", {{unnamed, "b.csv:1: this line is ambiguous"}});
  expect_read_as("b.csv", column, {unnamed}, {.header = true});
  expect_read_as("b.csv", M::from_rows({{1, 1.5}, {2, 2.5}, {3, 3.5}}), {unnamed}, {.header = false});
  expect_read_as("a.csv", M::from_rows({{1, 5}, {2, 6}}), {"Title\n1 5\n2 6\n", "a b\n0 1 5\n1 2 6\n"},
                 {.square = true});
  expect_read_as("b.csv", M::from_rows({{0, 1}, {2, 3.5}, {4, 5}}), {"0,1\n2,3.5\n4,5\n"}, {.rows = 3});
}

TEST(Table, RefusesASlipRatherThanLoseARowOrAColumn) {
  expect_refused("a.csv", {{"1 2 3\n4 5\n", "a.csv:2: this row has 2 values, but the one on line 1 has 3"},
                           {"1,2,3\n4,5,6,7\n", "a.csv:2: this row has 4 values"},
                           {"1,2,3\r\n4,,6\r\n", "a.csv:2: column 2 is empty"},
                           {"1\t\t3\n\t5\t6\n", "a.csv:1: column 2 is empty"},
                           {",2,3\n4,5,6\n", "a.csv:1: column 1 is empty"},
                           {"abc 2 3\n4 5 6\n", "a.csv:1: 'abc' in column 1 is not a number; if this line is a title"},
                           {"a 2\n3 4\nb 5\n", "a.csv:1: column 1 has no number here, but has one on line 2"},
                           {"about 1\t2\n3\t4\n", "a.csv:1: 'about 1' in column 1"},
                           {"1.O\n2\n", "a.csv:1: '1.O' in column 1 is not a number"},
                           {"1 2\n3 4\nthe end\n", "a.csv:3: 'the' in column 1"},
                           {"NaN 1\nNaN 2\n", "a.csv:1: 'NaN' in column 1 is not a finite number"},
                           {"1 2\n3 -Inf\n", "a.csv:2: '-Inf' in column 2 is not a finite"},
                           {"#N/A,1\n2,3\n", "a.csv:1: '#N/A'"},
                           {"1;0\n#BEZUG!;1\n0;1\n", "a.csv:2: '#BEZUG!'"},
                           {"1;0\n####;1\n0;1\n", "a.csv:2: '####'"},
                           {"A =\n\n 1.0e+03 *\n\n 1.5 0\n 0 2.5\n", "a.csv:3: '1.0e+03 *' is the scale factor"},
                           {"# name: b\n# type: sparse matrix\n1 1 1.5\n", "a.csv:1: 'b' has no line like '# rows: 3'"},
                           {"3;(1,5)\n", "'(1,5)'"},
                           {"3\t(1,234.5)\n", "'(1,234.5)'"},
                           {"NA\n2\n", "a.csv:1: 'NA'"},
                           {"load\n－０\n2\n", "a.csv:2: '－０'"},
                           {"９ ９\n1 2\n", "a.csv:1: '９'"},
                           {"load\n\"\"\n2\n", "a.csv:2: column 1 is empty"},
                           {"1\n\"\"\n2\n", "a.csv:2: column 1 is empty"},
                           {"1\n2\n\"\"\n", "a.csv:3: column 1 is empty"},
                           {"1 2e999\n", "too large"},
                           {"1 2e\n", "'2e'"},
                           {"1.5-2.5 3\n", "'1.5-2.5'"},
                           {"(1.5) 3\n", "'(1.5)'"},
                           {"12% 3\n", "'12%'"},
                           {"0x10 3\n", "'0x10'"},
                           {"1,5;2.5\n", "'2.5' in column 2 does not use the decimal mark"},
                           {"a,b\n", "a.csv:1: the file ends without a row of numbers"},
                           {"# nothing\n", "holds no numbers"},
                           {"", "a.csv: the file is empty"},
                           {"PK\3\4\0\0"s, "save a workbook as CSV"}});
}

}  // namespace
}  // namespace tilework::test
