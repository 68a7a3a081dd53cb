// Attention on a GPU. A block has 64 queries of one head and 128 of the output's features, and walks over the keys 64
// at a time. The scores pass through shared memory for the running softmax, and the output's sums stay in registers.
#include <tilework/blas/gpu/source.hpp>
#include <tilework/runtime/scratch.hpp>

#include "blas/attention/problem.hpp"

namespace tilework::blas {
namespace {

using namespace detail::gpu;

template <class Atom>
struct Attend {
  using T = typename Atom::Element;
  static constexpr int side = 64, width = 128, depth = MatrixTile<T, side>::depth;
  /// Four teams, each with a quarter of the scores and of the output.
  using Scores = TeamSums<Atom, side / 2 / Atom::side, side / 2 / Atom::side>;
  using Outputs = TeamSums<Atom, side / 2 / Atom::side, width / 2 / Atom::side>;
  using Block = simt::Block<4 * Atom::team>;
  /// The threads that share a row of scores.
  static constexpr int sharers = Block::threads / side;

  static constexpr unsigned output_formats = formats_where(
      [](NumberFormat format) { return format == format_of<T> || (sizeof(T) == 4 && element_size(format) == 2); });

  struct Shared {
    union {
      struct {
        MatrixTile<T, side> queries, keys;
      } factors;
      MatrixTile<T, width> values;
    };
    MatrixTile<T, side> weights;
    float scores[side][side + 1];
    /// For each row: what its earlier sums are scaled by, and at the end the inverse of its total weight.
    float row_factors[side];
    bool has_hidden_values;
  };

  Attention problem;
  /// What a `Source` needs for patches and weights alone.
  Problem unused;
  Index jobs;

  TILEWORK_DEVICE void operator()([[maybe_unused]] Block block, [[maybe_unused]] Shared& shared) const {
    if constexpr (is_compiled(Atom::units)) {
      for (Index job = block.index(); job < jobs; job += block.grid_size()) run(block, shared, job);
    }
  }

 private:
  struct Row {
    float largest = std::numeric_limits<float>::lowest();
    float total = 0;
  };

  /// Only the kernel for floats converts other types.
  TILEWORK_DEVICE static Operand operand_of(AnyMatrix matrix) {
    if constexpr (sizeof(T) == 2) matrix.format = format_of<T>;
    return {matrix};
  }

  TILEWORK_DEVICE static void wait_for_tiles(Block block) {
    block.end_batch_of_copies();
    block.template wait_for_batches<0>();
    block.barrier();
  }

  /// Leaves the scaled scores of the queries from `query` and the keys from `key` in shared memory.
  TILEWORK_DEVICE void score(Block block, Shared& shared, const Operand& queries, Index query, const Operand& keys,
                             Index key) const {
    const int team = block.thread() / Atom::team;
    const Place corner{team / 2 * Scores::rows, team % 2 * Scores::cols};
    const Source<T> left(unused, queries, 0, query);
    const Source<T> right(unused, keys, 0, key);
    Scores sums;
    TILEWORK_UNROLL_BY(1)
    for (Index p = 0; p < problem.features(); p += depth) {
      left.start_filling(block, shared.factors.queries, {p, problem.features() - p});
      right.start_filling(block, shared.factors.keys, {p, problem.features() - p});
      wait_for_tiles(block);
      sums.template add<Major::terms, Major::terms>(block, shared.factors.queries, shared.factors.keys, corner);
      block.barrier();
    }
    sums.for_each(block, Major::terms, Major::terms, [&](Place place, float sum) {
      shared.scores[corner.row + place.row][corner.col + place.col] = sum * problem.scale;
    });
    block.barrier();
  }

  /// Turns the scores into weights. This thread's row sees the first `seen` of them.
  TILEWORK_DEVICE static void weigh(Block block, Shared& shared, Index seen, Row& row) {
    const auto team = block.template logical_warp<sharers>();
    float* const scores = shared.scores[block.thread() / sharers];
    const int first = block.thread() % sharers;
    float largest = row.largest;
    for (int j = first; j < side && j < seen; j += sharers) largest = std::max(largest, scores[j]);
    largest = team.reduce(largest, [](float a, float b) { return std::max(a, b); });
    float sum = 0;
    for (int j = first; j < side; j += sharers) {
      scores[j] = j < seen ? std::exp(scores[j] - largest) : 0;
      sum += scores[j];
    }
    sum = team.reduce(sum, std::plus<>());
    const float factor = std::exp(row.largest - largest);
    row = {largest, row.total * factor + sum};
    if (first == 0) shared.row_factors[block.thread() / sharers] = factor;
    block.barrier();
  }

  TILEWORK_DEVICE static void scale_rows(Block block, const Shared& shared, Place corner, Outputs& sums) {
    constexpr int across = Outputs::cols / Atom::side;
    TILEWORK_UNROLL
    for (int e = 0; e < Outputs::rows / Atom::side * across * Atom::sums; ++e) {
      const int i = e / Atom::sums / across, j = e / Atom::sums % across, k = e % Atom::sums;
      sums.values[i][j][k] *=
          shared.row_factors[corner.row + Outputs::place(block, Major::terms, Major::rows, i, j, k).row];
    }
  }

  TILEWORK_DEVICE void run(Block block, Shared& shared, Index job) const {
    const Index down = simt::blocks_for(problem.query_count(), side);
    const Index across = simt::blocks_for(problem.output.extents[0], width);
    const Index heads = problem.queries.extents[2];
    const Index query = (down - 1 - job % down) * side;  // Late queries see the most keys, so they go first.
    const Index feature = job / down % across * width;
    const Index head = job / down / across % heads, batch = job / down / across / heads;
    const Operand queries = operand_of(head_of(problem.queries, head, batch));
    const Operand keys = operand_of(head_of(problem.keys, head / problem.group_size(), batch));
    const Operand values = operand_of(head_of(problem.values, head / problem.group_size(), batch).transposed());
    const Source<T> value_source(unused, values, 0, feature);

    const int team = block.thread() / Atom::team;
    const Place corner{team / 2 * Outputs::rows, team % 2 * Outputs::cols};
    const Index end = problem.keys_seen_by(std::min(query + side, problem.query_count()) - 1);
    const Index seen = problem.keys_seen_by(query + block.thread() / sharers);
    const Index common = problem.keys_seen_by(query);
    if (block.thread() == 0) shared.has_hidden_values = false;
    Outputs sums;
    Row row;
    TILEWORK_UNROLL_BY(1)
    for (Index key = 0; key < end; key += side) {
      score(block, shared, queries, query, keys, key);
      weigh(block, shared, seen - key, row);
      scale_rows(block, shared, corner, sums);
      TILEWORK_UNROLL_BY(1)
      for (int first = 0; first < side && key + first < end; first += depth) {
        value_source.start_filling(block, shared.values, {key + first, end - key - first});
        for (int k = block.thread(); k < side * depth; k += Block::threads) {
          *shared.weights.template at<Major::terms>(k / depth, k % depth) =
              cast<T>(shared.scores[k / depth][first + k % depth]);
        }
        wait_for_tiles(block);
        if (key + side > common && common < end) hide_non_finite(block, shared);
        sums.template add<Major::terms, Major::rows>(block, shared.weights, shared.values, corner);
        block.barrier();
      }
    }

    if (block.thread() % sharers == 0)
      shared.row_factors[block.thread() / sharers] = row.total == 0 ? 0 : 1 / row.total;
    block.barrier();
    const AnyMatrix output = head_of(problem.output, head, batch);
    const Index first = (query + corner.row) * output.row_stride + (feature + corner.col) * output.col_stride;
    const Place extents{static_cast<int>(std::min<Index>(output.rows - query, side)) - corner.row,
                        static_cast<int>(std::min<Index>(output.cols - feature, width)) - corner.col};
    visit_format<output_formats>(output.format, [&]<class To>(To /*zero*/) {
      sums.for_each(block, Major::terms, Major::rows, [&](Place place, float sum) {
        if (place.row >= extents.row || place.col >= extents.col) return;
        const float factor = shared.row_factors[corner.row + place.row];
        To* const to =
            static_cast<To*>(output.data) + first + place.row * output.row_stride + place.col * output.col_stride;
        *to = cast<To>(factor == 0 ? 0 : sum * factor);
      });
    });
    const bool has_hidden_values = shared.has_hidden_values;
    block.barrier();
    if (has_hidden_values) add_non_finite(block, values.matrix, output, query, feature);
  }

  /// A weight of zero would not hide a value that is not finite from the queries that must not see it.
  TILEWORK_DEVICE static void hide_non_finite(Block block, Shared& shared) {
    TILEWORK_UNROLL_BY(1)
    for (int k = block.thread(); k < width * depth; k += Block::threads) {
      T& value = *shared.values.template at<Major::rows>(k % width, k / width);
      if (std::isfinite(cast<float>(value))) continue;
      value = cast<T>(0.0F);
      shared.has_hidden_values = true;
    }
    block.barrier();
  }

  /// Gives the hidden values to the outputs that do see them.
  TILEWORK_DEVICE void add_non_finite(Block block, const AnyMatrix& values, const AnyMatrix& output, Index query,
                                      Index feature) const {
    visit_format<output_formats>(output.format, [&]<class To>(To /*zero*/) {
      for (Index p = feature + block.thread(); p < std::min(output.cols, feature + width); p += Block::threads) {
        float special = 0;
        Index key = problem.keys_seen_by(query) / side * side;
        TILEWORK_UNROLL_BY(1)
        for (Index i = query; i < std::min(output.rows, query + side); ++i) {
          TILEWORK_UNROLL_BY(1)
          for (; key < problem.keys_seen_by(i); ++key) {
            const auto value =
                cast<float>(static_cast<const To*>(values.data)[p * values.row_stride + key * values.col_stride]);
            if (!std::isfinite(value)) special += value;
          }
          To& to = static_cast<To*>(output.data)[i * output.row_stride + p * output.col_stride];
          to = cast<To>(cast<float>(to) + special);
        }
      }
    });
  }
};

/// The kernel's tiles have contiguous features. An operand that does not is copied.
class WithContiguousFeatures {
 public:
  WithContiguousFeatures(const Context& context, AnyTensor& x)
      : stride_(x.strides[0] == 1 && x.strides[1] != 1 ? 0 : round_up(x.extents[0], 8)),
        storage_(context, stride_ * x.extents[1] * x.extents[2] * x.extents[3] * element_size(x.format)) {
    if (stride_ == 0) return;
    const AnyTensor given = x;
    x.data = storage_.data();
    x.strides = {1, stride_, stride_ * x.extents[1], stride_ * x.extents[1] * x.extents[2]};
    unchecked::copy(context, view_of(given), view_of(x));
  }

 private:
  Index stride_;
  ScratchBytes storage_;
};

template <class Atom>
void launch(const Context& context, const Attention& problem) {
  using Kernel = Attend<Atom>;
  const auto [features, queries, heads, batch, unused] = problem.output.extents;
  const Index jobs = divide_up(queries, Kernel::side) * divide_up(features, Kernel::width) * heads * batch;
  simt::launch(context, std::min(jobs, detail::most_blocks), Kernel{problem, {}, jobs});
}

}  // namespace

void attend_on_gpu(const Context& context, const Attention& given) {
  Attention problem = given;
  const WithContiguousFeatures queries(context, problem.queries), keys(context, problem.keys),
      values(context, problem.values);
#if TILEWORK_HAS_MMA
  if (include(matrix_units(context.device()), MatrixUnits::mma)) {
    if (problem.output.format == NumberFormat::f16) return launch<Mma<Half>>(context, problem);
    if (problem.output.format == NumberFormat::bf16) return launch<Mma<BFloat16>>(context, problem);
  }
#endif
  launch<Fma<float>>(context, problem);
}

}  // namespace tilework::blas
