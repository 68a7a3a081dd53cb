#include "blas/convolution/direct.hpp"

#include "blas/convolution/convolution.hpp"
#include "blas/mixed/kernels.hpp"
#include "runtime/dispatch.hpp"

namespace tilework::blas {

using enum GroupedTensor::Axis;

namespace {

/// The tiles of some consecutive pixels.
class PixelBlock {
 public:
  PixelBlock(const detail::Patches& patches, Range pixels, bool joins_taps)
      : patches_(patches), joins_taps_(joins_taps) {
    tiles.reserve(pixels.count / PixelTile::capacity + 16);
    Index at_x = pixels.first;
    Index at_y = patches.x.outputs.divide(at_x);
    Index at_z = patches.y.outputs.divide(at_y);
    Index image = patches.z.outputs.divide(at_z);
    for (Index pixel = 0; pixel < pixels.count;) {
      const Range taps_y = taps_within(patches.y, at_y);
      const Range taps_z = taps_within(patches.z, at_z);
      const Index line = image * patches.image_step + patches.z.position(at_z, 0) * patches.z.step +
                         patches.y.position(at_y, 0) * patches.y.step;
      for (; at_x < patches.x.outputs.value() && pixel < pixels.count; ++at_x, ++pixel) {
        PixelTile& tile = open_tile({taps_within(patches.x, at_x), taps_y, taps_z});
        tile.pixels[tile.count] = pixel;
        tile.offsets[tile.count++] = line + patches.x.position(at_x, 0) * patches.x.step;
      }
      at_x = 0;
      if (++at_y < patches.y.outputs.value()) continue;
      at_y = 0;
      if (++at_z < patches.z.outputs.value()) continue;
      at_z = 0;
      ++image;
    }
    for (const Kind& kind : kinds_) even_out(kind);
  }

  std::vector<PixelTile> tiles;
  std::vector<TermRun> runs;

 private:
  using Taps = std::array<Range, 3>;
  /// The pixels that have the same taps, and their last two tiles.
  struct Kind {
    Taps taps;
    Index last, previous = -1;
  };

  PixelTile& open_tile(const Taps& taps) {
    const auto matches = [&](const Kind& kind) {
      return std::ranges::equal(kind.taps, taps,
                                [](Range a, Range b) { return a.first == b.first && a.count == b.count; });
    };
    if (recent_ >= kinds_.size() || !matches(kinds_[recent_])) {
      recent_ = std::ranges::find_if(kinds_, matches) - kinds_.begin();
    }
    if (recent_ == kinds_.size()) {
      kinds_.push_back({taps, std::ssize(tiles)});
      return tiles.emplace_back(PixelTile{.runs = add_runs(taps)});
    }
    Kind& kind = kinds_[recent_];
    if (tiles[kind.last].count < PixelTile::capacity) return tiles[kind.last];
    kind.previous = std::exchange(kind.last, std::ssize(tiles));
    return tiles.emplace_back(PixelTile{.runs = tiles[kind.previous].runs});
  }

  Range add_runs(const Taps& taps) {
    const auto& [channels, along_x, along_y, along_z, image_step] = patches_;
    const Index first = std::ssize(runs);
    const Index length = joins_taps_ ? taps[0].count : 1;
    for (Index k = taps[2].first; k < taps[2].end(); ++k) {
      for (Index j = taps[1].first; j < taps[1].end(); ++j) {
        for (Index i = taps[0].first; i < taps[0].end(); i += length) {
          const Index offset = k * along_z.dilation * along_z.step + j * along_y.dilation * along_y.step +
                               i * along_x.dilation * along_x.step;
          runs.push_back(
              {offset, ((k * along_y.taps.value() + j) * along_x.taps.value() + i) * channels.value(), length});
        }
      }
    }
    return {first, std::ssize(runs) - first};
  }

  /// A narrow tile has too few sums to hide the latency of a multiply-add, so it takes pixels from the one before.
  void even_out(const Kind& kind) {
    if (kind.previous < 0) return;
    PixelTile& last = tiles[kind.last];
    for (PixelTile& full = tiles[kind.previous]; last.count + 1 < full.count && last.count < 4; ++last.count) {
      --full.count;
      last.pixels[last.count] = full.pixels[full.count];
      last.offsets[last.count] = full.offsets[full.count];
    }
  }

  const detail::Patches& patches_;
  bool joins_taps_;
  std::vector<Kind> kinds_;
  std::size_t recent_ = 0;
};

/// Writes one panel of filters. The terms of each tap are one matrix, whatever the strides between taps.
void pack_panel(const Context& context, const PackedKernel& kernel, const GroupedTensor& filters, Index member,
                Range rows, float* panel) {
  const auto pack = [&](const GroupedTensor& part) {
    const AnyMatrix matrix = part.as_matrix({outer}, {channel, x, y, z}).member(member);
    encode_panels(context, kernel, {.a = {matrix}, .b = {}, .c = {}}, rows, {0, matrix.cols}, panel);
    panel += matrix.cols * kernel.tile.rows;
  };
  if (filters.joint_stride({channel, x, y, z})) return pack(filters);
  for (Index tap = 0; tap < filters.size({x, y, z}); ++tap) {
    GroupedTensor one_tap = filters;
    for (Index rest = tap; const int axis : {x, y, z}) {
      one_tap.slice(axis, rest % filters.extents[axis], 1, 1);
      rest /= filters.extents[axis];
    }
    pack(one_tap);
  }
}

/// How the pixels and the filters are cut into tasks.
struct Tasks {
  Tasks(Index pixels, Index filters, Index height, Index groups, int threads) {
    constexpr Index most_pixels = 200;
    constexpr Index most_filters = 128;
    block_pixels = even_block(pixels, most_pixels);
    block_filters = round_up(even_block(filters, most_filters, height), height);
    // Narrower tasks end closer together.
    const auto count = [&] { return divide_up(pixels, block_pixels) * divide_up(filters, block_filters) * groups; };
    while (threads > 1 && count() < 16 * threads && count() % threads != 0 && block_filters > height) {
      block_filters = round_up(block_filters / 2, height);
    }
    pixel_blocks = divide_up(pixels, block_pixels);
    filter_blocks = divide_up(filters, block_filters);
  }

  Index block_pixels, block_filters, pixel_blocks, filter_blocks;
};

}  // namespace

void convolve_directly(const Context& context, const Convolution& convolution) {
  const PackedKernel& kernel = find_packed_kernel(context, NumberFormat::f32, NumberFormat::f32);
  const GroupedTensor& given = convolution.output;
  const auto input =
      Arranged::input(context, convolution.input, convolution.input.joint_stride({channel}) == 1, order_of_images);
  const auto output = Arranged::output(context, given, given.joint_stride({channel}) == 1, order_of_images,
                                       convolution.problem.beta != 0.0);
  const detail::Patches patches = convolution.patches_of(*input);
  const Index channels = patches.channels.value();
  const Index taps = convolution.filters.size({x, y, z});
  const Index filters = output->extents[channel];
  const Index pixels = output->size({x, y, z, outer});
  const Index groups = convolution.groups();
  const Index height = kernel.tile.rows;
  const int threads =
      threads_for_product(context, static_cast<double>(pixels * groups * divide_up(filters, kernel.tile.lanes)) *
                                       static_cast<double>(channels * taps + 8));
  const Tasks tasks(pixels, filters, height, groups, threads);

  // Filters that only one block of pixels reads are packed by its tasks, a panel at a time. Others are packed first.
  AnyMatrix panels = convolution.packed != nullptr ? operand_of(*convolution.packed).matrix : AnyMatrix();
  const bool packs_first = convolution.packed == nullptr && tasks.pixel_blocks > 1;
  const Index panel_size = channels * taps * height;
  const Index group_panels = divide_up(filters, height);
  const Scratch<float> own_panels(context, packs_first ? groups * group_panels * panel_size : 0);
  if (packs_first) {
    parallel_for(threads, groups * group_panels, [&](Index k) {
      const Index first = k % group_panels * height;
      pack_panel(context, kernel, convolution.filters, k / group_panels, {first, std::min(height, filters - first)},
                 own_panels.data() + k * panel_size);
    });
    panels = View<float, 3>(own_panels.data(), {filters, channels * taps, groups},
                            {channels * taps, height, group_panels * panel_size});
  }

  // A panel's part for one pass stays in the second-level cache, beside the input's.
  const Index pass_channels = even_block(
      channels, std::max<Index>(tuning_for(context).a_block_bytes / 4 / size_of<float> / (taps * height), 16), 16);
  const bool joins_taps = pass_channels >= channels && patches.x.dilation * patches.x.step == channels;
  const auto multiply = runtime::kernels<DirectKernels>(context).multiply;
  Problem problem = convolution.problem;
  problem.c = output->as_matrix({x, y, z, outer}, {channel});
  problem.transpose();
  // Then the stores to memory overlap with the arithmetic.
  const bool sums_in_place = output->format == NumberFormat::f32 && problem.beta == 0.0 &&
                             filters % kernel.tile.lanes == 0 && pass_channels >= channels &&
                             output->joint_stride({x, y, z, outer});

  parallel_for(threads, tasks.filter_blocks * tasks.pixel_blocks * groups, [&](Index task) {
    runtime::poll(context);
    const Index first_filter = task % tasks.filter_blocks * tasks.block_filters;
    const Index first_pixel = task / tasks.filter_blocks % tasks.pixel_blocks * tasks.block_pixels;
    const Index member = task / tasks.filter_blocks / tasks.pixel_blocks;
    const Range some_filters{first_filter, std::min(tasks.block_filters, filters - first_filter)};
    const Range some_pixels{first_pixel, std::min(tasks.block_pixels, pixels - first_pixel)};
    const PixelBlock block(patches, some_pixels, joins_taps);
    Problem own = problem;
    own.select(member);
    const Index stride = sums_in_place ? own.c.col_stride : padded_stride<float>(tasks.block_filters);
    const Scratch<float> room(context, sums_in_place ? 0 : stride * some_pixels.count);
    float* const sums =
        sums_in_place ? static_cast<float*>(own.c.data) + first_pixel * stride + first_filter : room.data();
    const float* const image = static_cast<const float*>(input->data) + member * input->strides[group];
    const auto pass = [&](Range some_channels, Range rows, const float* panel, Index panel_stride) {
      multiply({image, block.tiles, block.runs.data(), some_channels, panel, rows.count, panel_stride,
                sums + (rows.first - first_filter), stride});
    };

    if (panels.data == nullptr) {
      const Scratch<float> panel(context, panel_size);
      for_each_block(some_filters, height, [&](Range rows) {
        pack_panel(context, kernel, convolution.filters, member, rows, panel.data());
        for_each_block({0, channels}, pass_channels, [&](Range some) { pass(some, rows, panel.data(), 0); });
      });
    } else {
      for_each_block({0, channels}, pass_channels, [&](Range some) {
        for_each_block(some_filters, height, [&](Range rows) {
          pass(some, rows, panels.address<const float>(member) + rows.first * panels.row_stride,
               height * panels.row_stride);
        });
      });
    }
    if (sums_in_place && problem.alpha == 1.0 && !problem.has_epilogue()) return;
    finish_pixels(context, own, *output,
                  dense_matrix(sums, NumberFormat::f32, some_filters.count, some_pixels.count, stride), first_filter,
                  first_pixel);
  });
  output.deliver(context, given);
}

}  // namespace tilework::blas
