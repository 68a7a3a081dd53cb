// The library's entries that this layer's templates call, once they have deduced the scalar type.
#pragma once

#include <optional>

#include <tilework/array/array.hpp>
#include <tilework/base/function_ref.hpp>
#include <tilework/blas/detail/entries.hpp>
#include <tilework/linalg/arguments.hpp>
#include <tilework/linalg/outcome.hpp>

namespace tilework {

enum class Direction;
enum class Pencil;
enum class Transpose;
struct ApplyOptions;
struct Asymmetry;
struct HermitianEigenOptions;
struct LeastSquaresOptions;
struct MixedOptions;
struct MixedOutcome;
struct Refinement;
struct SolveOptions;
struct SolveReport;
struct Subset;
template <class T>
struct BandMatrix;
template <class T>
struct HermitianBand;
template <Scalar T>
struct Equilibration;
template <Scalar T>
struct HermitianEigen;
template <Scalar T>
struct LdlFactors;
template <Scalar T>
struct LuFactors;
template <Scalar T>
struct Reflectors;

namespace detail {

// lu.hpp

template <Scalar T>
TILEWORK_API void swap_rows(const Context& context, const MatrixView<T>& a, const VectorView<const Index>& pivots,
                            Direction direction, Index first_row);
template <Scalar T>
TILEWORK_API Outcome lu_factor(const Context& context, const MatrixView<T>& a, const VectorView<Index>& pivots,
                               const FactorOptions& options);
template <Scalar T>
TILEWORK_API void lu_solve(const Context& context, const LuFactors<T>& factors, const MatrixView<T>& b,
                           Transpose transpose);

// cholesky.hpp

template <Scalar T>
TILEWORK_API Matrix<T> copy_lower(const Context& context, const MatrixView<const T>& a);
template <Scalar T>
TILEWORK_API Matrix<T> cholesky_inverse(const Context& context, const Triangular<const T>& factor);
template <Scalar T>
TILEWORK_API LogDeterminant<T> cholesky_log_determinant(const Context& context, const Triangular<const T>& factor);
template <Scalar T>
TILEWORK_API Real<T> cholesky_condition(const Context& context, const Triangular<const T>& factor, Real<T> norm);
template <Scalar T>
TILEWORK_API Outcome cholesky_factor(const Context& context, const Triangular<T>& a, const FactorOptions& options);
template <Scalar T>
TILEWORK_API void cholesky_solve(const Context& context, const TriangularInput<T>& factor, const MatrixView<T>& b);

// ldl.hpp

template <Scalar T>
TILEWORK_API Outcome ldl_factor(const Context& context, const Triangular<T>& a, const VectorView<Index>& pivots,
                                Symmetry symmetry, const FactorOptions& options);
template <Scalar T>
TILEWORK_API void ldl_solve(const Context& context, const LdlFactors<T>& factors, const MatrixView<T>& b);

// qr.hpp

template <Scalar T>
TILEWORK_API Matrix<T> qr_triangle(const Context& context, const MatrixView<const T>& a);
/// The first `rows` rows, with zeros below the diagonal.
template <Scalar T>
TILEWORK_API Matrix<T> upper_part(const Context& context, const MatrixView<const T>& a, Index rows);
/// The first `cols` columns of Q.
template <Scalar T>
TILEWORK_API Matrix<T> columns_of_q(const Context& context, const Reflectors<T>& q, Index cols);
template <Scalar T>
TILEWORK_API void t_factor_from_gram(const Context& context, const MatrixView<const T>& gram,
                                     const VectorView<const T>& scales, const MatrixView<T>& t);
template <Scalar T>
TILEWORK_API void qr_factor(const Context& context, const MatrixView<T>& a, const VectorView<T>& scales,
                            const FactorOptions& options);
template <Scalar T>
TILEWORK_API void lq_factor(const Context& context, const MatrixView<T>& a, const VectorView<T>& scales);
template <Scalar T>
TILEWORK_API void pivoted_qr_factor(const Context& context, const MatrixView<T>& a, const VectorView<T>& scales,
                                    const VectorView<Index>& order);
template <Scalar T>
TILEWORK_API void apply_q(const Context& context, const Reflectors<T>& q, const MatrixView<T>& c,
                          const ApplyOptions& options);
template <Scalar T>
TILEWORK_API void form_q(const Context& context, const MatrixView<T>& a, const VectorInput<T>& scales);

// least_squares.hpp

template <Scalar T>
TILEWORK_API CountedOutcome solve_least_squares(const Context& context, const MatrixView<const T>& a,
                                                const MatrixView<const T>& b, const MatrixView<T>& x,
                                                const VectorView<Real<T>>& singular_values,
                                                const LeastSquaresOptions& options);
template <Scalar T>
TILEWORK_API Outcome solve_full_rank(const Context& context, const MatrixView<T>& a, const MatrixView<T>& b);

// band.hpp

template <Scalar T>
TILEWORK_API void band_lu_solve(const Context& context, const BandMatrix<const T>& factors,
                                const VectorView<const Index>& pivots, const MatrixView<T>& b, Transpose transpose);
template <Scalar T>
TILEWORK_API void band_cholesky_solve(const Context& context, const HermitianBand<const T>& factor,
                                      const MatrixView<T>& b);
template <Scalar T>
TILEWORK_API Outcome solve_tridiagonal(const Context& context, const VectorView<T>& below,
                                       const VectorView<T>& diagonal, const VectorView<T>& above,
                                       const MatrixView<T>& b);

// triangular.hpp

template <Scalar T>
TILEWORK_API Outcome find_zero_pivot(const Context& context, const Triangular<const T>& a);
template <Scalar T>
TILEWORK_API void copy_triangle(const Context& context, const Triangular<const T>& a, const MatrixView<T>& b);

// svd.hpp

template <Scalar T>
TILEWORK_API Outcome svd_factor(const Context& context, const MatrixView<T>& a, const VectorView<Real<T>>& values,
                                const MatrixView<T>& u, const MatrixView<T>& vh);

// hermitian_eigen.hpp

/// `b` may be null.
template <Scalar T>
TILEWORK_API CountedOutcome hermitian_eigen(const Context& context, const Triangular<T>& a, const Triangular<T>* b,
                                            const VectorView<Real<T>>& values, const MatrixView<T>& vectors,
                                            const Subset& subset, Pencil pencil);
template <Scalar T>
TILEWORK_API HermitianEigen<T> eigh(const Context& context, const MatrixView<const T>& a, const MatrixView<const T>* b,
                                    const HermitianEigenOptions& options);

// eigen.hpp

template <Scalar T>
TILEWORK_API Outcome general_eigen(const Context& context, const MatrixView<T>& a, const VectorView<Complex<T>>& values,
                                   const MatrixView<T>& right, const MatrixView<T>& left);
/// The same from a copy, and again without balancing if that has spoiled the vectors.
template <Scalar T>
TILEWORK_API Outcome checked_eigen(const Context& context, const MatrixView<const T>& a,
                                   const VectorView<Complex<T>>& values, const MatrixView<T>& right,
                                   const MatrixView<T>& left);
template <Scalar T>
TILEWORK_API void unpack_eigenvectors(const Context& context, const VectorView<const Complex<T>>& values,
                                      const MatrixView<const T>& packed, const MatrixView<Complex<T>>& vectors);
template <Scalar T>
TILEWORK_API Outcome schur_factor(const Context& context, const MatrixView<T>& a, const VectorView<Complex<T>>& values,
                                  const MatrixView<T>& z);
template <Scalar T>
TILEWORK_API CountedOutcome reorder_schur(const Context& context, const MatrixView<T>& t,
                                          const VectorView<const bool>& selected, const VectorView<Complex<T>>& values,
                                          const MatrixView<T>& z);

// condensed.hpp

template <Scalar T>
TILEWORK_API Outcome tridiagonalize(const Context& context, const MatrixView<T>& a, const VectorView<Real<T>>& diagonal,
                                    const VectorView<Real<T>>& off_diagonal, const VectorView<T>& scales);
template <Scalar T>
TILEWORK_API Outcome bidiagonalize(const Context& context, const MatrixView<T>& a, const VectorView<Real<T>>& diagonal,
                                   const VectorView<Real<T>>& off_diagonal, const VectorView<T>& left_scales,
                                   const VectorView<T>& right_scales);
template <Scalar T>
TILEWORK_API Outcome reduce_to_hessenberg(const Context& context, const MatrixView<T>& a, const VectorView<T>& scales);
template <RealScalar T>
TILEWORK_API Outcome tridiagonal_eigen(const Context& context, const VectorView<T>& diagonal,
                                       const VectorView<const T>& off_diagonal, const MatrixView<T>& z);
template <RealScalar T>
TILEWORK_API Outcome bidiagonal_svd(const Context& context, const VectorView<T>& diagonal,
                                    const VectorView<const T>& off_diagonal, const MatrixView<T>& u,
                                    const MatrixView<T>& vh);
template <Scalar T>
TILEWORK_API Outcome hessenberg_schur(const Context& context, const MatrixView<T>& h,
                                      const VectorView<Complex<T>>& values, const MatrixView<T>& z);

// diagnostics.hpp

template <Scalar T>
TILEWORK_API std::optional<Asymmetry> find_asymmetry(const Context& context, const MatrixView<const T>& a);
template <Scalar T>
TILEWORK_API bool all_finite(const Context& context, const MatrixView<const T>& a);
template <Scalar T>
TILEWORK_API bool is_hermitian(const Context& context, const MatrixView<const T>& a);
template <Scalar T>
TILEWORK_API Real<T> backward_error(const Context& context, const MatrixView<const T>& a, const MatrixView<const T>& x,
                                    const MatrixView<const T>& b, bool is_least_squares = false);

// refine.hpp

template <Scalar T>
TILEWORK_API Equilibration<T> equilibrate(const Context& context, const MatrixView<T>& a, bool symmetrically);
template <Scalar T>
TILEWORK_API void scale_rows(const Context& context, const VectorView<const Real<T>>& scales, const MatrixView<T>& b);
template <Scalar T>
TILEWORK_API Refinement refine(const Context& context, const MatrixView<const T>& a, const MatrixView<const T>& b,
                               const MatrixView<T>& x, FunctionRef<void(const MatrixView<T>&)> solve);
template <Scalar T>
TILEWORK_API MixedOutcome solve_mixed(const Context& context, const MatrixView<const T>& a,
                                      const MatrixView<const T>& b, const MatrixView<T>& x,
                                      const MixedOptions& options);

// solve.hpp

template <Scalar T>
TILEWORK_API SolveReport solve_system(const Context& context, const MatrixView<const T>& a,
                                      const MatrixView<const T>& b, const MatrixView<T>& x,
                                      const SolveOptions& options);

}  // namespace detail
}  // namespace tilework
