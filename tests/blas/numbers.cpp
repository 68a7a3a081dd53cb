#include "blas/numbers.hpp"

#include <cstring>

#include <fmt/format.h>
#include <fmt/ranges.h>

namespace tilework::test {
namespace {

constexpr std::byte filler{0xff};

template <class Visit>
void for_each_position(const Position& extents, const Visit& visit) {
  for (Index l = 0; l < extents[3]; ++l) {
    for (Index k = 0; k < extents[2]; ++k) {
      for (Index j = 0; j < extents[1]; ++j) {
        for (Index i = 0; i < extents[0]; ++i) visit(Position{i, j, k, l});
      }
    }
  }
}

Number read(NumberFormat format, const std::byte* from) {
  return with_format(format, [&]<class T>(T x) {
    std::memcpy(&x, from, sizeof(T));
    return convert<Number>(x);
  });
}

void write(NumberFormat format, Number value, std::byte* to) {
  with_format(format, [&]<class T>(T x) {
    if constexpr (ComplexScalar<T>) {
      x = convert<T>(value);
    } else {
      x = convert<T>(value.real());
    }
    std::memcpy(to, &x, sizeof(T));
  });
}

}  // namespace

Numbers::Numbers(const Context& context, NumberFormat format, Position extents, Dice& dice, const Formula& formula)
    : context_(context), values_(Array<Number, 4>::uninitialized(extents)) {
  const Index size = element_size(format);
  // Half of them are as a GPU likes them, in one direction or another.
  const bool is_aligned = dice.one_in(2);
  std::array order{0, 1, 2, 3};
  if (dice.one_in(2)) std::swap(order[0], order[1]);
  if (dice.one_in(8)) std::swap(order[dice.between(0, 3)], order[dice.between(0, 3)]);
  Index span = 1;
  Index stride = !is_aligned && dice.one_in(5) ? 2 : 1;
  for (const int axis : order) {
    const Index reach = std::max<Index>(extents[axis] - 1, 0) * stride;
    const bool is_reversed = !is_aligned && dice.one_in(8);
    images_.strides[axis] = is_reversed ? -stride : stride;
    origin_ += is_reversed ? reach : 0;
    span += reach;
    stride = is_aligned ? (stride + reach + 15) / 16 * 16 : stride + reach + dice.pick({0, 0, 0, 1, 5});
  }
  if (is_aligned) span = (span + 15) / 16 * 16;
  if (!is_aligned && dice.one_in(2)) {
    ++origin_;
    ++span;
  }

  host_ = Guarded(span * size, dice.one_in(4), filler);
  images_.format = format;
  std::ranges::copy(extents, images_.extents.begin());
  images_.device = context.device();
  Number* value = values_.data();
  for_each_position(extents, [&](const Position& position) {
    *value = formula(position);
    write(format, *value++, host_.data() + offset_of(position));
  });
  if (context.device().is_gpu()) device_ = to_array(context, vector_view(host_.data(), span * size));
  images_.data = (context.device().is_gpu() ? device_.data() : host_.data()) + origin_ * size;
}

Index Numbers::offset_of(const Position& position) const {
  Index offset = origin_;
  for (int axis = 0; axis < 4; ++axis) offset += position[axis] * images_.strides[axis];
  return offset * element_size(images_.format);
}

Number Numbers::operator()(Index i, Index j, Index k, Index l) const {
  const Index* const n = extents().data();
  return values_.data()[i % n[0] + n[0] * (j % n[1] + n[1] * (k % n[2] + n[2] * (l % n[3])))];
}

void Numbers::conjugate() {
  images_.conjugated = is_complex_format(images_.format);
  for (Number& value : std::span(values_.data(), values_.size())) value = std::conj(value);
}

AnyMatrix Numbers::matrix() const {
  AnyMatrix matrix;
  matrix.data = images_.data;
  matrix.format = images_.format;
  matrix.conjugated = images_.conjugated;
  matrix.device = images_.device;
  matrix.rows = extents()[0];
  matrix.cols = extents()[1];
  matrix.count = extents()[2];
  matrix.row_stride = images_.strides[0];
  matrix.col_stride = images_.strides[1];
  matrix.batch_stride = images_.strides[2];
  return matrix;
}

AnyMatrix Numbers::by_pointers() {
  AnyMatrix batch = matrix();
  Vector<void*> pointers(batch.count);
  for (Index k = 0; k < batch.count; ++k) pointers(k) = batch.member(k).data;
  pointers_ = to_array(context_, pointers);
  batch.data = pointers_.data();
  batch.indirect = true;
  batch.batch_stride = 1;
  return batch;
}

testing::AssertionResult Numbers::holds(const Formula& expected) const {
  if (context_.device().is_gpu()) copy(context_, device_, vector_view(host_.data(), device_.size()));
  std::vector rest(host_.pages().begin(), host_.pages().end());
  std::string complaint;
  for_each_position(extents(), [&](const Position& position) {
    std::byte* const place = rest.data() + (host_.data() - host_.pages().data()) + offset_of(position);
    const Number found = read(images_.format, place);
    write(images_.format, expected(position), place);
    const Number wanted = read(images_.format, place);
    std::memset(place, static_cast<int>(filler), element_size(images_.format));
    if (found == wanted || (std::isnan(found.real()) && std::isnan(wanted.real())) || !complaint.empty()) return;
    complaint = fmt::format("({}) is {}{:+}i, not {}{:+}i", fmt::join(position, ", "), found.real(), found.imag(),
                            wanted.real(), wanted.imag());
  });
  if (complaint.empty() && rest != std::vector(rest.size(), filler)) complaint = "a gap has been written";
  return complaint.empty() ? testing::AssertionSuccess() : testing::AssertionFailure() << complaint;
}

std::string Numbers::description() const {
  return fmt::format("{} {} with strides {}", to_string(images_.format), fmt::join(extents(), "×"),
                     fmt::join(std::span(images_.strides).first(4), ", "));
}

Formula small_values(NumberFormat format, Dice& dice, Index most) {
  return [=, &dice](const Position& /*position*/) -> Number {
    if (format == NumberFormat::i8 || format == NumberFormat::i32) {
      return static_cast<double>(dice.between(-most, std::min<Index>(most, 127)));
    }
    const auto real = static_cast<double>(dice.between(-4, 4)) / 4;
    return {real, is_complex_format(format) ? static_cast<double>(dice.between(-4, 4)) / 4 : 0};
  };
}

}  // namespace tilework::test
