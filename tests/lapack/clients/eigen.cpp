// Eigen's decompositions through BLAS and LAPACKE, in both storage orders. It exits with the number of broken laws.
#define EIGEN_USE_BLAS
#define EIGEN_USE_LAPACKE
#include <Eigen/Dense>

template <int Order>
int count_failures() {
  using Matrix = Eigen::Matrix<double, Eigen::Dynamic, Eigen::Dynamic, Order>;
  const Matrix a = Matrix::Random(150, 150);
  const Matrix b = Matrix::Random(150, 150);
  const Matrix s = a * a.transpose() + Matrix::Identity(150, 150);
  const Eigen::SelfAdjointEigenSolver<Matrix> spectrum(s);
  const Eigen::RealSchur<Matrix> schur(a);
  const Eigen::JacobiSVD<Matrix> svd(a, Eigen::ComputeFullU | Eigen::ComputeFullV);
  int failures = 0;
  const auto expect = [&](const Matrix& found, const Matrix& expected) {
    failures += found.isApprox(expected, 1e-9) ? 0 : 1;
  };
  expect(a * a.partialPivLu().solve(b), b);
  expect(s * s.llt().solve(b), b);
  expect(a * a.householderQr().solve(b), b);
  expect(a * a.colPivHouseholderQr().solve(b), b);
  expect(s * spectrum.eigenvectors(), spectrum.eigenvectors() * spectrum.eigenvalues().asDiagonal());
  expect(schur.matrixU() * schur.matrixT() * schur.matrixU().transpose(), a);
  expect(svd.matrixU() * svd.singularValues().asDiagonal() * svd.matrixV().transpose(), a);
  return failures;
}

int main() { return count_failures<Eigen::ColMajor>() + count_failures<Eigen::RowMajor>(); }
