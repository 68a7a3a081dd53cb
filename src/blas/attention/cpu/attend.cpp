// Attention on the CPU. A task has some queries of the heads that share one head of keys, and walks over the keys in
// blocks. Its rows count (head, query). With many rows each has a lane of its own, so that the softmax needs no sum
// across lanes and the keys and values are only broadcast. With few rows, vectors run along the features.
#include <tilework/runtime/scratch.hpp>

#include "blas/attention/cpu/softmax.hpp"
#include "blas/attention/problem.hpp"
#include "blas/gemm/cpu/tile.hpp"
#include "blas/mixed/cpu/convert.hpp"
#include "blas/mixed/kernels.hpp"

HWY_BEFORE_NAMESPACE();
namespace tilework::HWY_NAMESPACE {
namespace {

using namespace blas;

constexpr Index height = tile_rows<float>;
/// A panel's scores, and a block's keys or values, fit into the first-level cache together.
constexpr Index block_keys = 96;
constexpr Index most_task_rows = 256;
constexpr Index most_few_rows = 4;

/// Some rows for one head of keys.
class Task {
 public:
  Task(const Context& context, const Attention& problem, Index head, Index batch, Range rows)
      : context_(context), problem_(problem), head_(head), batch_(batch), rows_(rows) {}

  Index rows() const { return rows_.count; }
  Index keys_seen_by(Index row) const { return problem_.keys_seen_by((rows_.first + row) / problem_.group_size()); }

  /// Writes a row's query, times the scale.
  void read_query(Index row, float* to, Index stride) const {
    visit_row(problem_.queries, row, [&](const auto* from, Index step) {
      for (Index p = 0; p < problem_.features(); ++p)
        to[p * stride] = static_cast<float>(from[p * step]) * problem_.scale;
    });
  }

  void write_output(Index row, const float* sums, Index stride, float total) const {
    const float factor = total == 0 ? 0 : 1 / total;
    const bool is_blind = keys_seen_by(row) == 0;
    visit_row(problem_.output, row, [&]<class T>(T* to, Index step) {
      for (Index p = 0; p < problem_.output.extents[0]; ++p) to[p * step] = T(is_blind ? 0 : sums[p * stride] * factor);
    });
  }

  /// A block of keys or values as floats, with a contiguous column for each. It is where they lie if that `may_stay`.
  MatrixView<const float> block_of(const AnyTensor& tensor, Range keys, bool may_stay, float* room) const {
    const AnyMatrix block = head_of(tensor, head_, batch_).block(keys.first, 0, keys.count, tensor.extents[0]);
    if (may_stay && block.format == NumberFormat::f32 && block.col_stride == 1)
      return block.transposed().as<const float>();
    const auto copy = column_major(room, block.cols, keys.count, padded_stride<float>(block.cols));
    if (block.cols > 0) runtime::kernels<EncodingKernels>(context_).encode(block, Encoding::f32, copy.transposed());
    return copy;
  }

 private:
  template <class Visit>
  void visit_row(const AnyTensor& tensor, Index row, const Visit& visit) const {
    const Index group = problem_.group_size();
    const Index number = rows_.first + row;
    void* const data = head_of(tensor, head_ * group + number % group, batch_).block(number / group, 0, 0, 0).data;
    if (tensor.format == NumberFormat::f16) return visit(static_cast<Half*>(data), tensor.strides[0]);
    if (tensor.format == NumberFormat::bf16) return visit(static_cast<BFloat16*>(data), tensor.strides[0]);
    visit(static_cast<float*>(data), tensor.strides[0]);
  }

  const Context& context_;
  const Attention& problem_;
  Index head_, batch_;
  Range rows_;
};

/// c = panel·b + c·factors, for panels of the tile's height. Without factors c is not read.
template <int Cols = tile_cols<float>>
HWY_NOINLINE void multiply_panel(const float* panel, const MatrixView<const float>& b, Index col, const float* factors,
                                 float* c) {
  Prefetcher nothing;
  const Conjugation<float> signs(false, false);
  for (; col + Cols <= b.cols(); col += Cols) {
    Tile<float, tile_vectors, Cols> tile;
    tile.accumulate(WholeColumns<float>{panel, height}, b.data() + col * b.col_stride(), b.row_stride(), b.col_stride(),
                    b.rows(), nothing);
    TILEWORK_UNROLL_FULLY
    for (int k = 0; k < Cols * tile_vectors; ++k) {
      const int j = k / tile_vectors, v = k % tile_vectors;
      float* const place = c + (col + j) * height + v * lanes<float>;
      const Vec<float> sum = tile.sum(v, j, signs);
      store(factors == nullptr ? sum : hn::MulAdd(load(place), load(factors + v * lanes<float>), sum), place);
    }
  }
  if constexpr (Cols > 1) {
    if (col < b.cols()) multiply_panel<std::bit_floor(unsigned{Cols - 1})>(panel, b, col, factors, c);
  }
}

/// Turns a panel of scores into weights, and finds the factors by which the earlier sums shrink.
HWY_NOINLINE void weigh_panel(float* scores, Index keys, float* largest, float* totals, float* factors) {
  Vec<float> top[tile_vectors], sum[tile_vectors];
  TILEWORK_UNROLL_FULLY
  for (int v = 0; v < tile_vectors; ++v) top[v] = load(largest + v * lanes<float>);
  for (Index j = 0; j < keys; ++j) {
    TILEWORK_UNROLL_FULLY
    for (int v = 0; v < tile_vectors; ++v) top[v] = hn::Max(load(scores + j * height + v * lanes<float>), top[v]);
  }
  TILEWORK_UNROLL_FULLY
  for (int v = 0; v < tile_vectors; ++v) {
    const Vec<float> factor = exp_of_negative(hn::Sub(load(largest + v * lanes<float>), top[v]));
    store(factor, factors + v * lanes<float>);
    store(top[v], largest + v * lanes<float>);
    sum[v] = zero<float>();
  }
  for (Index j = 0; j < keys; ++j) {
    TILEWORK_UNROLL_FULLY
    for (int v = 0; v < tile_vectors; ++v) {
      float* const place = scores + j * height + v * lanes<float>;
      const Vec<float> weight = exp_of_negative(hn::Sub(load(place), top[v]));
      sum[v] = hn::Add(sum[v], weight);
      store(weight, place);
    }
  }
  TILEWORK_UNROLL_FULLY
  for (int v = 0; v < tile_vectors; ++v) {
    float* const total = totals + v * lanes<float>;
    store(hn::MulAdd(load(total), load(factors + v * lanes<float>), sum[v]), total);
  }
}

bool are_finite(const MatrixView<const float>& values) {
  Vec<float> zeros = zero<float>();
  for (Index j = 0; j < values.cols(); ++j) {
    for (Index p = 0; p < values.rows(); p += lanes<float>) {
      const Vec<float> x = load_up_to(values.pointer(p, j), values.rows() - p);
      zeros = hn::Or(zeros, hn::Mul(x, zero<float>()));
    }
  }
  return hn::AllTrue(Tag<float>(), hn::Eq(zeros, zero<float>()));
}

void attend_in_panels(const Context& context, const Attention& problem, const Task& task) {
  const Index features = problem.features();
  const Index outputs = problem.output.extents[0];
  const Index rows = round_up(task.rows(), height);
  const Scratch<float> storage(context, rows * (features + outputs + 2));
  const Scratch<float> key_room(context, block_keys * padded_stride<float>(features));
  const Scratch<float> value_room(context, block_keys * padded_stride<float>(outputs));
  float* const queries = storage.data();
  float* const sums = queries + rows * features;
  float* const totals = sums + rows * outputs;
  float* const largest = totals + rows;
  std::fill(queries, largest, 0.0F);
  std::fill_n(largest, rows, no_score);
  const auto in_panels = [](Index row, Index cols) { return round_down(row, height) * cols + row % height; };
  for (Index row = 0; row < task.rows(); ++row) task.read_query(row, queries + in_panels(row, features), height);

  HWY_ALIGN float scores[block_keys * height];
  HWY_ALIGN float factors[height];
  for_each_block({0, task.keys_seen_by(task.rows() - 1)}, block_keys, [&](Range block) {
    runtime::poll(context);
    const auto keys = task.block_of(problem.keys, block, rows == height, key_room.data());
    const auto values = task.block_of(problem.values, block, rows == height, value_room.data());
    for_each_block({0, task.rows()}, height, [&](Range panel) {
      const Index count = std::min(block.count, task.keys_seen_by(panel.end() - 1) - block.first);
      if (count <= 0) return;
      multiply_panel(queries + panel.first * features, keys.col_range(0, count), 0, nullptr, scores);
      for (Index i = 0; i < panel.count && task.keys_seen_by(panel.first + i) < block.first + count; ++i) {
        const Index seen = std::max<Index>(task.keys_seen_by(panel.first + i) - block.first, 0);
        for (Index j = seen; j < count; ++j) scores[j * height + i] = minus_infinity;
      }
      weigh_panel(scores, count, largest + panel.first, totals + panel.first, factors);
      // A weight of zero would not hide a value that is not finite.
      const Index common = std::clamp<Index>(task.keys_seen_by(panel.first) - block.first, 0, count);
      const Index together = are_finite(values.col_range(common, count - common)) ? count : common;
      float* const own = sums + panel.first * outputs;
      multiply_panel(scores, values.col_range(0, together).transposed(), 0, factors, own);
      for (Index i = 0; i < panel.count && together < count; ++i) {
        for (Index j = together; j < std::min(count, task.keys_seen_by(panel.first + i) - block.first); ++j) {
          for (Index p = 0; p < outputs; ++p) own[p * height + i] += scores[j * height + i] * values(p, j);
        }
      }
    });
  });
  for (Index row = 0; row < task.rows(); ++row)
    task.write_output(row, sums + in_panels(row, outputs), height, totals[row]);
}

/// The scores of one query, which is padded with zeros to whole vectors.
HWY_NOINLINE void score_keys(const float* query, const MatrixView<const float>& keys, float* scores) {
  const Index paired = round_down(keys.rows(), 2 * lanes<float>);
  for (Index j = 0; j < keys.cols(); ++j) {
    const float* const key = keys.data() + j * keys.col_stride();
    Vec<float> even = zero<float>(), odd = zero<float>();
    for (Index p = 0; p < paired; p += 2 * lanes<float>) {
      prefetch_far(key + p, 8 * keys.col_stride() * size_of<float>);
      even = hn::MulAdd(load(query + p), load(key + p), even);
      odd = hn::MulAdd(load(query + p + lanes<float>), load(key + p + lanes<float>), odd);
    }
    for (Index p = paired; p < keys.rows(); p += lanes<float>) {
      even = hn::MulAdd(load(query + p), load_up_to(key + p, keys.rows() - p), even);
    }
    scores[j] = hn::GetLane(hn::SumOfLanes(Tag<float>(), hn::Add(even, odd)));
  }
}

/// sums = factor·sums + values·weights, from feature p on. The sums are padded to whole vectors.
template <int Vectors = 8>
HWY_NOINLINE void add_values(const MatrixView<const float>& values, Index p, const float* weights, float factor,
                             float* sums) {
  for (; Vectors == 1 ? p < values.rows() : p + Vectors * lanes<float> <= values.rows(); p += Vectors * lanes<float>) {
    Vec<float> totals[Vectors];
    TILEWORK_UNROLL_FULLY
    for (Vec<float>& total : totals) total = zero<float>();
    for (Index j = 0; j < values.cols(); ++j) {
      const float* const value = values.data() + j * values.col_stride() + p;
      TILEWORK_UNROLL_FULLY
      for (int v = 0; v < Vectors; ++v) {
        if (v * lanes<float> * size_of<float> % cache_line == 0) {
          prefetch_far(value + v * lanes<float>, 16 * values.col_stride() * size_of<float>);
        }
        const Vec<float> x = Vectors == 1 ? load_up_to(value, values.rows() - p) : load(value + v * lanes<float>);
        totals[v] = hn::MulAdd(x, broadcast(weights[j]), totals[v]);
      }
    }
    TILEWORK_UNROLL_FULLY
    for (int v = 0; v < Vectors; ++v) {
      float* const place = sums + p + v * lanes<float>;
      store(hn::MulAdd(load(place), broadcast(factor), totals[v]), place);
    }
  }
  if constexpr (Vectors > 1) add_values<Vectors == 8 ? 4 : 1>(values, p, weights, factor, sums);
}

void attend_row_by_row(const Context& context, const Attention& problem, const Task& task) {
  const Index query_stride = padded_stride<float>(problem.features());
  const Index sums_stride = padded_stride<float>(problem.output.extents[0]);
  const Scratch<float> storage(context, (task.rows() + block_keys) * (query_stride + sums_stride));
  float* const queries = storage.data();
  float* const sums = queries + task.rows() * query_stride;
  float* const key_room = sums + task.rows() * sums_stride;
  float* const value_room = key_room + block_keys * query_stride;
  std::fill(queries, key_room, 0.0F);
  for (Index row = 0; row < task.rows(); ++row) task.read_query(row, queries + row * query_stride, 1);

  std::array<float, most_few_rows> largest{}, totals{};
  largest.fill(no_score);
  HWY_ALIGN float scores[block_keys];
  for_each_block({0, task.keys_seen_by(task.rows() - 1)}, block_keys, [&](Range block) {
    const auto keys = task.block_of(problem.keys, block, true, key_room);
    const auto values = task.block_of(problem.values, block, true, value_room);
    for (Index row = 0; row < task.rows(); ++row) {
      const Index count = std::min(block.count, task.keys_seen_by(row) - block.first);
      if (count <= 0) continue;
      score_keys(queries + row * query_stride, keys.col_range(0, count), scores);
      std::fill(scores + count, scores + block_keys, minus_infinity);
      Vec<float> top = broadcast(largest[row]);
      for (Index j = 0; j < count; j += lanes<float>) top = hn::Max(load(scores + j), top);
      top = hn::MaxOfLanes(Tag<float>(), top);
      Vec<float> sum = zero<float>();
      for (Index j = 0; j < count; j += lanes<float>) {
        store(exp_of_negative(hn::Sub(load(scores + j), top)), scores + j);
        sum = hn::Add(sum, load(scores + j));
      }
      const float factor = hn::GetLane(exp_of_negative(hn::Sub(broadcast(largest[row]), top)));
      largest[row] = hn::GetLane(top);
      totals[row] = totals[row] * factor + hn::GetLane(hn::SumOfLanes(Tag<float>(), sum));
      add_values(values.col_range(0, count), 0, scores, factor, sums + row * sums_stride);
    }
  });
  for (Index row = 0; row < task.rows(); ++row) task.write_output(row, sums + row * sums_stride, 1, totals[row]);
}

void attend(const Context& context, const Attention& problem) {
  const Index rows = problem.query_count() * problem.group_size();
  const Index heads = problem.keys.extents[2];
  const Index all_heads = heads * problem.keys.extents[3];
  const double work = static_cast<double>(all_heads * divide_up(rows, lanes<float>)) *
                      static_cast<double>(problem.key_count() * (problem.features() + problem.output.extents[0]));
  const int threads = threads_for_product(context, work);
  const Index shares = threads == 1 ? 1 : divide_up(2 * threads, all_heads);
  const Index task_rows = round_up(even_block(divide_up(rows, shares), most_task_rows), height);
  const Index blocks = divide_up(rows, task_rows);
  parallel_for(threads, all_heads * blocks, [&](Index number) {
    const Index first =
        (blocks - 1 - number % blocks) * task_rows;  // Late queries see the most keys, so they go first.
    const Task task(context, problem, number / blocks % heads, number / blocks / heads,
                    {first, std::min(task_rows, rows - first)});
    if (rows <= most_few_rows) return attend_row_by_row(context, problem, task);
    attend_in_panels(context, problem, task);
  });
}

}  // namespace
}  // namespace tilework::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

TILEWORK_PROVIDE_KERNELS(blas::AttentionKernels, blas::AttentionKernels{HWY_NAMESPACE::attend});
