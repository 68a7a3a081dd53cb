#pragma once

#include <memory>
#include <optional>

#include <tilework/blas/any_matrix.hpp>
#include <tilework/runtime/context.hpp>

namespace tilework {

struct WeightsOptions {
  /// For i8 weights against floating-point activations. Row g holds the scales of B's g-th group of rows, with one for
  /// each column; a vector is the only group.
  std::optional<Broadcast> scales = std::nullopt;
  /// The rows of B in a group, which must be a multiple of 8 if there are several. 0 divides them equally.
  Index group_size = 0;
  /// With scales, 4 stores two weights in a byte. They must lie between −8 and 7.
  int bits = 8;
};

/// The right factor of many products, copied once into the order in which a context's kernels read it. It serves
/// contexts of that device and instruction set. Copies share their memory, which never changes.
class TILEWORK_API Weights {
 public:
  /// B and its scales may be on the host or on the context's device. This waits for the context.
  Weights(const Context& context, const AnyMatrix& b, const WeightsOptions& options = {});

  // Declaring the copies removes the moves, so that no weights are ever left without their state.
  Weights(const Weights&) = default;
  Weights& operator=(const Weights&) = default;
  ~Weights() = default;

  Index rows() const;
  Index cols() const;
  NumberFormat format() const;
  Device device() const;
  /// The memory that the packed weights take.
  Index bytes() const;

  /// Defined inside the library.
  struct State;
  const State& state() const { return *state_; }

 private:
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
