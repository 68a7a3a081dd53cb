// Calling any BLAS and LAPACK library through its Fortran interface, and checking its answers with plain loops.
#pragma once

#include <dlfcn.h>

#include <tilework/base/detail/arithmetic.hpp>

#include "measure.hpp"

namespace tilework::bench {

using Wide = std::vector<std::complex<double>>;

/// A routine whose arguments are all addresses.
class Routine {
 public:
  Routine(const std::string& library, const std::string& name) {
    void* const handle = dlopen(library.c_str(), RTLD_NOW | RTLD_GLOBAL);
    if (handle != nullptr) address_ = dlsym(handle, name.c_str());
    if (address_ == nullptr) throw Error(dlerror());
  }

  /// The lengths of up to four option letters follow the arguments, as Fortran compilers pass them.
  template <class... T>
  void operator()(T*... arguments) const {
    reinterpret_cast<void (*)(T*..., std::size_t, std::size_t, std::size_t, std::size_t)>(address_)(arguments..., 1, 1,
                                                                                                    1, 1);
  }

 private:
  void* address_ = nullptr;
};

enum class Part { all, lower, unit_lower, upper };

template <Scalar T>
Wide times_vector(const MatrixView<const T>& a, const Wide& x, Part part = Part::all) {
  Wide y(a.rows());
  for (Index j = 0; j < a.cols(); ++j) {
    const Index first = part == Part::lower ? j : part == Part::unit_lower ? j + 1 : 0;
    for (Index i = first; i < (part == Part::upper ? j + 1 : a.rows()); ++i)
      y[i] += times<Wide::value_type>(a(i, j), x[j]);
    if (part == Part::unit_lower) y[j] += x[j];
  }
  return y;
}

/// Two matrices that agree on a random vector are equal (Freivalds, 1977).
inline Wide probe(Index n) {
  const Matrix<double> x = random_input<double>(n, 1, 9);
  return {x.data(), x.data() + n};
}

template <Scalar T>
void require_close(const Wide& found, const Wide& expected, Index terms) {
  double error = 0;
  double size = 0;
  for (std::size_t i = 0; i < found.size(); ++i) {
    error += std::abs(found[i] - expected[i]);
    size += std::abs(expected[i]);
  }
  require(error <= 30 * static_cast<double>(terms) * unit_roundoff<T> * size, "the answer is wrong");
}

}  // namespace tilework::bench
