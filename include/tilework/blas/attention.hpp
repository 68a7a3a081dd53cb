// Scaled dot-product attention, in memory that is linear in the length of the sequences (Dao et al., 2022).
//
// The axes are (feature, position, head, batch). So `transposed()` turns a view with the usual axes in C's order, which
// are (batch, head, position, feature), into ours. Any strides work.
#pragma once

#include <optional>

#include <tilework/blas/any_tensor.hpp>
#include <tilework/runtime/context.hpp>

namespace tilework {

/// Which keys a query sees.
enum class Causal {
  /// All of them.
  no,
  /// Query i sees keys 0 to i, as with PyTorch's `is_causal`.
  from_start,
  /// The last query sees all keys, and each earlier one sees one fewer, as when new queries meet a cache of keys.
  from_end,
};

struct AttentionOptions {
  /// By default 1/√features.
  std::optional<double> scale = std::nullopt;
  Causal causal = Causal::no;
};

/// output = softmax(scale·QᵀK)·V for each head. All four are f32, f16 or bf16 alike, and sums are in f32. The keys and
/// values may have fewer heads than the queries, which then share them in equal groups of neighbours. A query that
/// sees no key gets zeros.
TILEWORK_API void attention(const Context& context, const AnyTensor& queries, const AnyTensor& keys,
                            const AnyTensor& values, const AnyTensor& output, const AttentionOptions& options = {});

}  // namespace tilework
