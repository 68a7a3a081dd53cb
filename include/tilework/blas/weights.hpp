#pragma once

#include <memory>
#include <optional>
#include <span>
#include <vector>

#include <tilework/blas/any_matrix.hpp>
#include <tilework/runtime/context.hpp>

namespace tilework {

struct BlockScaledView;

/// An `AnyMatrix` or a `Broadcast` that may also hold `std::uint8_t`, whose format then shows as i8.
template <class Base>
struct OrUnsigned : Base {
  // NOLINTBEGIN(google-explicit-constructor)
  OrUnsigned(const AnyMatrix& x, bool holds_unsigned = false) : Base(x), is_unsigned(holds_unsigned) {}
  template <BatchLike A>
  OrUnsigned(const A& x) : Base(x) {}
  template <ArrayLike A>
    requires std::same_as<ValueOf<A>, std::uint8_t>
  OrUnsigned(const A& x)
      : Base(View<const std::int8_t, ViewOf<A>::rank>(reinterpret_cast<const std::int8_t*>(x.view().data()),
                                                      x.view().extents(), x.view().strides(), x.view().device())),
        is_unsigned(true) {}
  // NOLINTEND(google-explicit-constructor)

  bool is_unsigned = false;
};

/// A quantized weight q stands for (q − zero point)·scale.
struct WeightsOptions {
  /// For 8-bit integers against floating-point activations. Row g holds the scales of B's g-th group of rows, with one
  /// for each column; a vector is the only group.
  std::optional<Broadcast> scales = std::nullopt;
  /// The rows of B in a group, which must be a multiple of 8 if there are several. 0 divides them equally.
  Index group_size = 0;
  /// With scales, 4 stores two weights in a byte. They must lie from −8 to 7, or if unsigned from 0 to 15.
  int bits = 8;
  /// Like the scales, or one row or column for all. They may be fractions.
  std::optional<OrUnsigned<Broadcast>> zero_points = std::nullopt;
  /// 2:4 structured sparsity, for f32, f16 and bf16: each four rows of a column, counted from the first, hold at most
  /// two numbers that are not zero.
  bool two_of_four = false;
};

/// The right factor of many products, copied once into the order in which a context's kernels read it. It serves
/// contexts of that device and instruction set. Copies share their memory, which never changes.
class TILEWORK_API Weights {
 public:
  /// B and its scales may be on the host or on the context's device. This waits for the context.
  Weights(const Context& context, const OrUnsigned<AnyMatrix>& b, const WeightsOptions& options = {});
  /// For activations of f32, f16 or bf16. The blocks must run down B's columns, so `b` is a `transposed()` view.
  Weights(const Context& context, const BlockScaledView& b);

  /// Bytes that every later version can open, on any device. docs/quantized.md defines them.
  std::vector<std::byte> serialize(const Context& context) const;
  static Weights deserialize(const Context& context, std::span<const std::byte> bytes);

  // Declaring the copies removes the moves, so that no weights are ever left without their state.
  Weights(const Weights&) = default;
  Weights& operator=(const Weights&) = default;
  ~Weights() = default;

  Index rows() const;
  Index cols() const;
  /// i8 for all weights that have scales.
  NumberFormat format() const;
  Device device() const;
  /// The memory that the packed weights take.
  Index bytes() const;

  /// Defined inside the library.
  struct State;
  const State& state() const { return *state_; }

 private:
  explicit Weights(std::shared_ptr<const State> state) : state_(std::move(state)) {}

  std::shared_ptr<const State> state_;
};

/// A right factor: a matrix, a batch, or weights that outlive this.
struct AnyFactor {
  // NOLINTBEGIN(google-explicit-constructor)
  AnyFactor(const AnyMatrix& b) : matrix(b) {}
  template <BatchLike B>
  AnyFactor(const B& b) : matrix(b) {}
  AnyFactor(const Weights& b) : weights(&b) {}
  // NOLINTEND(google-explicit-constructor)

  AnyMatrix matrix;
  const Weights* weights = nullptr;
};

}  // namespace tilework
