// QR with column pivoting.
#pragma once

#include <tilework/linalg/qr.hpp>

#include "lapack.hpp"

namespace tilework::netlib {

/// The columns for which `jpvt` is not zero come first.
template <Scalar T, class... Work>
void geqp3(const Caller& caller, Int m, Int n, T* a, Int lda, Int* jpvt, T* tau, T* work, Int lwork,
           Work*... /*unused*/, Int* info) {
  const Index least = std::min(m, n) == 0 ? 1 : Index{RealScalar<T> ? 3 : 1} * n + 1;
  *info = run(caller, {{1, m >= 0}, {2, n >= 0}, {4, caller.spans(lda, m, n)}}, {{8, work, lwork, least}},
              [&](const Context& context) {
                const MatrixView<T> matrix = column_major(a, m, n, lda);
                Vector<Index> origins(n), order(n);
                Index fixed = 0;
                for (Index j = 0; j < n; ++j) {
                  origins(j) = j;
                  if (jpvt[j] == 0) continue;
                  unchecked::swap_elements(context, matrix.col(j), matrix.col(fixed));
                  std::swap(origins(j), origins(fixed++));
                }
                unchecked::pivoted_qr_factor(context, matrix, vector_view(tau, std::min(m, n)), order.view(), fixed);
                for (Index j = 0; j < n; ++j) jpvt[j] = static_cast<Int>(origins(order(j)) + 1);
                return 0;
              });
}

}  // namespace tilework::netlib
