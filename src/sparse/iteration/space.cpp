#include "sparse/iteration/space.hpp"

#include <fmt/format.h>

#include <tilework/array/random.hpp>

namespace tilework {
namespace sparse {

template <Scalar T>
void Space<T>::add_up(std::span<Wide<T>> numbers) const {
  if (add_up_) add_up_({reinterpret_cast<double*>(numbers.data()), numbers.size_bytes() / sizeof(double)});
}

template <Scalar T>
double Space<T>::total(double own) const {
  if (add_up_) add_up_({&own, 1});
  return own;
}

template <Scalar T>
double Space<T>::combine(const Output& y, std::initializer_list<Term> terms, bool measures) const {
  Combination<T> combination;
  for (const auto& [coefficient, vector] : terms) {
    combination.coefficients[combination.count] = static_cast<T>(coefficient);
    combination.vectors[combination.count++] = vector.data();
  }
  return kernel_->combine(context_, y.size(), combination, y.data(), measures);
}

template <Scalar T>
Wide<T> Space<T>::dot(const Input& x, const Input& y) const {
  Wide<T> sum = kernel_->dot(context_, x.size(), x.data(), y.data());
  add_up({&sum, 1});
  return sum;
}

template <Scalar T>
double Space<T>::root_of(double squares, const Input& x) const {
  constexpr double least_safe = 0x1p-900, rescaling = 0x1p600;
  const bool is_out_of_range = std::same_as<Real<T>, double> && (squares < least_safe || std::isinf(squares));
  if (!is_out_of_range) return std::sqrt(squares);
  const double factor = squares < 1 ? rescaling : 1 / rescaling;
  const Work<T> scaled(context_, x.size());
  return std::sqrt(total(combine(scaled.col(0), {{factor, x}}, true))) / factor;
}

template <Scalar T>
std::vector<Wide<T>> Space<T>::dots(const MatrixView<const T>& v, const Input& x) const {
  const Work<T> there(context_, v.cols());
  blas::multiply<T>(context_, {1, v.adjoint(), x.as_matrix(), 0, there});
  std::vector<T> here(v.cols());
  unchecked::copy(context_, there.col(0), vector_view(here.data(), v.cols()));
  std::vector<Wide<T>> sums(here.begin(), here.end());
  add_up(sums);
  return sums;
}

template <Scalar T>
void Space<T>::add_columns(double alpha, const MatrixView<const T>& v, std::span<const Wide<T>> c,
                           const Output& y) const {
  std::vector<T> here(c.size());
  std::ranges::transform(c, here.begin(), [&](Wide<T> value) { return static_cast<T>(alpha * value); });
  const Work<T> there(context_, vector_view(here.data(), std::ssize(here)).as_matrix());
  blas::multiply<T>(context_, {1, v, there, 1, y.as_matrix()});
}

template <Scalar T>
void Space<T>::randomize(const MatrixView<T>& x, std::uint64_t seed, Index first_row) const {
  const Context host = runtime::host_context(context_);
  if (x.device().is_cpu()) return unchecked::fill_random(host, x, seed, {first_row, 0});
  const Work<T> here(host, x.rows(), x.cols());
  unchecked::fill_random(host, here.view(), seed, {first_row, 0});
  unchecked::copy(context_, here.view(), x);
}

template <Scalar T>
LinearOperator<T> diagonal_operator(const Context& context, const std::vector<T>& diagonal) {
  const Index n = std::ssize(diagonal);
  const auto resident = std::make_shared<const Vector<T>>(on_device(context, diagonal));
  return {n, n, by_columns<T>([space = Space<T>(context), resident, n](const T* x, T* y) {
            space.kernel().multiply_elements(space.context(), n, resident->data(), x, y);
          })};
}

template <Scalar T>
void require_operator(const char* operation, const char* name, const LinearOperator<T>& a, Indices<2> extents) {
  if (!a) throw Error(fmt::format("{}: {} is needed, but has no product", operation, name));
  if (Indices<2>{a.rows, a.cols} == extents && std::min(a.rows, a.cols) >= 0) return;
  throw Error(
      fmt::format("{}: {} is {}×{}, but must be {}×{}", operation, name, a.rows, a.cols, extents[0], extents[1]));
}

#define INSTANTIATE(T) template class Space<T>;
TILEWORK_FOR_EACH_SCALAR(INSTANTIATE)
TILEWORK_INSTANTIATE(diagonal_operator)
TILEWORK_INSTANTIATE(require_operator)

}  // namespace sparse

template <Scalar T>
LinearOperator<T> to_operator(const Context& context, const SparseView<T>& a) {
  const auto rows = sparse::Rows<T>::copy_of(a);
  LinearOperator<T> result = sparse::operator_of(context, rows);
  const auto adjoint = std::make_shared<LinearOperator<T>>();
  result.apply_adjoint = [context, rows, adjoint](const MatrixView<const T>& x, const MatrixView<T>& y) {
    if (!*adjoint) *adjoint = sparse::operator_of(context, sparse::Rows<T>::copy_of(rows.view().adjoint()));
    adjoint->apply(x, y);
  };
  return result;
}

TILEWORK_INSTANTIATE(to_operator)

}  // namespace tilework
