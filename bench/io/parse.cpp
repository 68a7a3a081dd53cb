// Reads a text file of about 50 MB from the page cache, and checks every value. Prints MB/s.
#include <fstream>

#include <unistd.h>

#include <tilework/io/read.hpp>

#include "measure.hpp"

namespace tilework::bench {
namespace {

std::string spelled(const std::string& kind, const Matrix<double>& a) {
  std::string text;
  const auto to = std::back_inserter(text);
  if (kind == "array.mtx") fmt::format_to(to, "%%MatrixMarket matrix array real general\n{0} {0}\n", a.rows());
  if (kind == "coordinate.mtx")
    fmt::format_to(to, "%%MatrixMarket matrix coordinate real general\n{0} {0} {1}\n", a.rows(), a.size());
  for (Index line = 0; line < a.rows(); ++line) {
    for (Index k = 0; k < a.cols(); ++k) {
      const bool last = k + 1 == a.cols();
      if (kind == "array.mtx") fmt::format_to(to, "{}\n", a(k, line));
      if (kind == "coordinate.mtx") fmt::format_to(to, "{} {} {}\n", k + 1, line + 1, a(k, line));
      if (kind == "numpy.txt") fmt::format_to(to, "{:.18e}{}", a(line, k), last ? '\n' : ' ');
      if (kind.ends_with(".csv")) fmt::format_to(to, "{}{}", a(line, k), last ? '\n' : ',');
    }
  }
  if (kind == "semicolons.csv") {
    std::ranges::replace(text, ',', ';');
    std::ranges::replace(text, '.', ',');
  }
  return text;
}

double run(const Arguments& arguments) {
  const std::string& kind = arguments[0];
  const Index n = kind == "short.csv" ? 3000 : 1500;
  Matrix<double> a = random_input<double>(n, n, 1);
  if (kind == "short.csv") std::for_each_n(a.data(), a.size(), [](double& x) { x = std::round(1000 * x) / 100; });
  const std::string text = spelled(kind, a);
  const auto path = std::filesystem::temp_directory_path() / fmt::format("tilework-{}-{}", getpid(), kind);
  std::ofstream(path) << text;

  Matrix<double> read;
  const double seconds = best_time_of([&] { read = read_matrix<double>(path); });
  remove(path);
  require(read.extents() == a.extents() && std::equal(a.data(), a.data() + a.size(), read.data()),
          "the values are wrong");
  return static_cast<double>(text.size()) * 1e-6 / seconds;
}

}  // namespace
}  // namespace tilework::bench

int main(int argc, char** argv) {
  return tilework::bench::report({argv, argv + argc}, 1,
                                 "array.mtx|coordinate.mtx|numpy.txt|commas.csv|semicolons.csv|short.csv",
                                 tilework::bench::run);
}
