// Uses of a product of reflectors.
#include <tilework/runtime/parallel.hpp>

#include "array/checks.hpp"
#include "linalg/householder.hpp"
#include "linalg/relocation.hpp"

namespace tilework {
namespace {

/// The reflectors in blocks, ready to be applied to `cols` columns.
template <Scalar T>
class BlockedProduct {
 public:
  BlockedProduct(const Context& context, const Reflectors<T>& q, Index cols)
      : q_(q), width_(width_for(q, cols)), storage_(context, 2 * width_, q.scales.size()), blocks_(storage_) {
    const int threads = threads_for(context, work(width_), work_per_thread);
    parallel_for(size() >= threads ? threads : 1, size(), [&](Index b) { blocks_.prepare(context, q, range(b)); });
  }

  Index size() const { return divide_up(q_.scales.size(), width_); }
  Range range(Index b) const { return {b * width_, std::min(width_, q_.scales.size() - b * width_)}; }
  BlockReflector<T> operator[](Index b) const { return blocks_.reflector(q_.vectors, range(b)); }

  void apply(const Context& context, bool adjoint, const MatrixView<T>& c) const {
    const auto apply_to = [&](const MatrixView<T>& slab, Cuts cuts) {
      for (Index step = 0; step < size(); ++step) {
        const Index b = adjoint ? step : size() - 1 - step;
        (*this)[b].apply(context, adjoint, slab.rows_from(range(b).first), cuts);
      }
    };
    if (c.rows() >= 16 * c.cols() || c.device().is_gpu()) return apply_to(c, Cuts::by_shape);
    // Each thread takes some columns through every block, and so never waits for another.
    const int threads = threads_for(context, work(c.cols()), work_per_thread);
    parallel_for_blocks(threads, c.cols(), round_up(divide_up(c.cols(), threads), 8),
                        [&](Index first, Index count) { apply_to(c.col_range(first, count), Cuts::fixed); });
  }

 private:
  static constexpr double work_per_thread = 200000;

  /// Forming and applying T wastes about the width over each side of C, and narrow blocks make slow products.
  static Index width_for(const Reflectors<T>& q, Index cols) {
    const Index wanted = std::clamp<Index>(round_up(std::min(q.vectors.rows() / 12, cols / 4), 8), 8, 96);
    const Index on_gpu = cols >= 2048 ? 512 : 128;  // Deep enough for its products, and few launches.
    return std::min(q.vectors.device().is_gpu() ? on_gpu : wanted, q.scales.size());
  }

  double work(Index cols) const {
    return static_cast<double>(q_.vectors.rows() * q_.scales.size()) * static_cast<double>(cols * real_operations<T>);
  }

  Reflectors<T> q_;
  Index width_;
  Work<T> storage_;
  Blocks<T> blocks_;
};

}  // namespace

void detail::check_apply_q(const Context& context, const AnyView& vectors, const AnyView& scales, const AnyView& c,
                           Side side) {
  const Call call("apply_q", context);
  call.require(scales.rows() <= std::min(vectors.rows(), vectors.cols()), {"vectors", vectors}, {"scales", scales},
               "each scale needs a column and a row");
  call.require(vectors.rows() == (side == Side::left ? c.rows() : c.cols()), {"vectors", vectors}, {"c", c},
               side == Side::left ? "their rows must be equal" : "the vectors' rows must equal c's columns");
  call.writes({"c", c}, {{"vectors", vectors}, {"scales", scales}});
}

void detail::check_form_q(const Context& context, const AnyView& a, const AnyView& scales) {
  const Call call("form_q", context);
  if (a.cols() > a.rows()) call.refuse("a is {}, but Q has no more columns than rows", shape_of(a));
  call.require(scales.rows() <= a.cols(), {"a", a}, {"scales", scales}, "each scale needs a column");
  call.writes({"a", a}, {{"scales", scales}});
}

template <Scalar T>
void unchecked::apply_q(const Context& context, const Reflectors<T>& q, const MatrixView<T>& c,
                        const ApplyOptions& options) {
  if (c.empty() || q.scales.empty()) return;
  if (must_relocate(context, q.vectors, q.scales, c))
    return run_on(q.vectors.device(), context, unchecked::apply_q<T>, q, c, options);
  // C·Q = (Qᵀ·Cᵀ)ᵀ, and Qᵀ is the adjoint of the product of the conjugate reflectors.
  const bool right = options.side == Side::right;
  const bool conjugated = right != (options.transpose == Transpose::transpose);
  const bool adjoint = right != (options.transpose != Transpose::none);
  const MatrixView<T> target = right ? c.transposed() : c;
  BlockedProduct<T>(context, {q.vectors.conjugated(conjugated), q.scales.conjugated(conjugated)}, target.cols())
      .apply(context, adjoint, target);
}

template <Scalar T>
void unchecked::form_q(const Context& context, const MatrixView<T>& a, const detail::VectorInput<T>& scales) {
  if (must_relocate(context, a, scales)) return run_on(context.device(), context, unchecked::form_q<T>, a, scales);
  const Index k = scales.size();
  unchecked::fill(context, a.row_range(0, k).cols_from(k), 0);
  set_identity(context, a.split(k).bottom_right);
  if (k == 0) return;

  // From the last block back, each meets columns of the identity, which can take the place of its vectors.
  const BlockedProduct<T> q(context, {a, scales}, a.cols());
  for (Index b = q.size() - 1; b >= 0; --b) {
    const auto [first, count] = q.range(b);
    const BlockReflector<T> block = q[b];
    const MatrixView<T> rest = a.split(first).bottom_right;
    const auto [a11, a12, a21, a22] = rest.split(count);
    block.apply(context, false, rest.cols_from(count));

    const Work<T> m(context, count, count);  // [A11; A21] = [I; 0] − V·M, where M = T·V1ᴴ
    multiply<T>(context, {1, block.t, block.top.adjoint(), 0, m});
    unchecked::multiply_triangular<T>(context, upper(m), a21, {.side = Side::right, .alpha = -1});
    set_identity(context, a11);
    multiply<T>(context, {-1, block.top, m, 1, a11});
    unchecked::fill(context, a.block(0, first, first, count), 0);
  }
}

template <Scalar T>
Matrix<T> detail::columns_of_q(const Context& context, const Reflectors<T>& q, Index cols) {
  auto result = Matrix<T>::uninitialized({q.vectors.rows(), cols}, context.device());
  const Index k = q.scales.size();
  unchecked::copy(context, q.vectors.col_range(0, k), result.view().col_range(0, k));
  unchecked::form_q(context, result.view(), q.scales);
  return result;
}

TILEWORK_INSTANTIATE(unchecked::apply_q)
TILEWORK_INSTANTIATE(unchecked::form_q)
TILEWORK_INSTANTIATE(detail::columns_of_q)

}  // namespace tilework
