#include "profile/trial.hpp"

#include <random>

namespace tilework::cli {
namespace {

using Column = std::vector<std::complex<double>>;

Column times(const AnyMatrix& matrix, const Column& x) {
  Column y(matrix.rows);
  with_format(matrix.format, [&]<class T>(T /*zero*/) {
    const MatrixView<const T> a = matrix.as<const T>();
    for (Index j = 0; j < a.cols(); ++j) {
      for (Index i = 0; i < a.rows(); ++i) y[i] += convert<std::complex<double>>(a(i, j)) * x[j];
    }
  });
  return y;
}

}  // namespace

Trial::Operand::Operand(const Context& context, NumberFormat format, Indices<3> extents, bool is_row_major,
                        unsigned seed)
    : host_bytes(extents[0] * extents[1] * extents[2] * element_size(format)) {
  std::mt19937 dice(seed);
  const auto draw = [&] { return static_cast<float>(dice() % 9) - 4; };
  with_format(format, [&]<class T>(T /*zero*/) {
    const Indices<3> strides{is_row_major ? extents[1] : 1, is_row_major ? 1 : extents[0], extents[0] * extents[1]};
    const View<T, 3> view(reinterpret_cast<T*>(host_bytes.data()), extents, strides);
    for (T& x : std::span(view.data(), view.size())) {
      x = convert<T>(draw());
      if constexpr (ComplexScalar<T>) x.imag(draw());
    }
    host = there = view;
  });
  if (context.device().is_cpu()) return;
  device_bytes = to_array(context, host_bytes);
  there.data = device_bytes.data();
  there.device = context.device();
}

double Trial::bytes_for(const Setting& setting) {
  const auto& [m, n, k, batch, a, b, a_is_row_major, b_is_row_major] = setting;
  const auto bytes = [](Index rows, Index cols, NumberFormat format) {
    return static_cast<double>(rows) * static_cast<double>(cols * element_size(format));
  };
  return static_cast<double>(batch) * (bytes(m, k, a) + bytes(k, n, b) + bytes(m, n, *sum_format(a, b)));
}

Trial::Trial(const Context& context, const Setting& setting)
    : context_(context),
      a_(context, setting.a, {setting.m, setting.k, setting.batch}, setting.a_is_row_major, 1),
      b_(context, setting.b, {setting.k, setting.n, setting.batch}, setting.b_is_row_major, 2),
      c_(context, *sum_format(setting.a, setting.b), {setting.m, setting.n, setting.batch}, false, 3) {}

// Two matrices that agree on a random vector are equal (Freivalds, 1977).
bool Trial::take_result() {
  const bool is_on_gpu = context_.device().is_gpu();
  if (is_on_gpu) copy(context_, c_.device_bytes, c_.host_bytes);
  std::mt19937 dice(4);
  Column x(c_.host.cols);
  for (auto& weight : x) weight = static_cast<double>(1 + dice() % 1024);
  bool is_right = true;
  for (Index k = 0; k < c_.host.count && is_right; ++k) {
    is_right = times(c_.host.member(k), x) == times(a_.host.member(k), times(b_.host.member(k), x));
  }
  fill(context_, is_on_gpu ? c_.device_bytes : c_.host_bytes, std::byte{0xff});
  return is_right;
}

}  // namespace tilework::cli
