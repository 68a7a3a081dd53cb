// A block exchanges a box of cells with its neighbour in each direction, diagonal ones included. So one round of
// messages fills the corners too, and all of it can overlap with work on the inner cells.
//
// Along a periodic axis with a single rank, the block wraps around to itself. That is done first, and then such an axis
// has no ghosts as far as the other ranks know, which leaves fewer and longer messages.
#include <numeric>

#include <fmt/ranges.h>

#include <tilework/array/copy.hpp>
#include <tilework/array/detail/overlap.hpp>
#include <tilework/datatype/pack.hpp>
#include <tilework/mpi/halo.hpp>

#include "mpi/agreement.hpp"

namespace tilework::mpi {
namespace {

using Numbers = std::vector<Index>;

/// Some cells of a block.
struct Box {
  Index offset = 0;
  Numbers extents;
  /// Its base pointer is null here; `cells_of` sets it for a given block.
  Buffer cells;
};

struct Link {
  int rank;
  /// The number of the direction in which the neighbour lies, and of that in which we lie from it.
  int direction, opposite;
  /// `edge` is our cells that are the neighbour's ghosts; `ghosts` is our copies of the neighbour's cells.
  Box edge, ghosts;
};

void check_options(const Communicator& communicator, const detail::AnyView& block, const HaloOptions& options) {
  const auto require = [&](bool holds, std::string_view rule) {
    if (holds) return;
    throw Error(fmt::format("Halo: the block is {}, the grid {} and the widths {}, but {}",
                            fmt::join(block.extents, "×"), fmt::join(options.grid, "×"),
                            fmt::join(options.widths, ", "), rule));
  };
  const std::size_t axes = block.extents.size();
  require(options.grid.size() == axes && options.widths.size() == axes &&
              (options.periodic.empty() || options.periodic.size() == axes),
          "each list needs an entry for each axis");
  require(std::cmp_less_equal(axes, max_rank), "a block has at most 8 axes");
  double ranks = 1;
  for (std::size_t axis = 0; axis < axes; ++axis) {
    ranks *= std::max(options.grid[axis], 0);
    require(options.widths[axis] >= 0 && options.widths[axis] <= block.extents[axis] / 3,
            "a width must be from 0 to a third of the length, so that the inner cells can fill a neighbour's ghosts");
  }
  require(ranks == communicator.size(), fmt::format("there are {} ranks", communicator.size()));
  require(!array::overlaps_itself(block), "the block overlaps itself");
}

}  // namespace

class Halo::Plan {
 public:
  Plan(const Communicator& communicator, const detail::AnyView& block, const Datatype& element,
       const HaloOptions& options)
      : communicator_(for_halos(communicator)),
        extents_(block.extents.begin(), block.extents.end()),
        strides_(block.strides.begin(), block.strides.end()),
        element_(element),
        device_(block.device),
        options_(options),
        place_(extents_.size()) {
    options_.periodic.resize(extents_.size());
    int directions = 1;
    for (int axis = axes() - 1, rest = communicator.rank(); axis >= 0; --axis) {
      place_[axis] = rest % options.grid[axis];
      rest /= options.grid[axis];
      if (options.widths[axis] > 0) directions *= 3;
    }
    for (int direction = 0; direction < directions; ++direction) add_link(direction, directions - 1 - direction);
  }

  /// Checks that all ranks use the same options. This is done at each exchange, not in planning, since one rank may
  /// make more plans than another.
  void compare_with_others(std::string_view step) const {
    if (!communicator_.options().checks) return;
    require_agreement(communicator_.state(),
                      fmt::format("{} of {}-byte cells on the grid {} with widths {}, periodic {} and corners {}", step,
                                  element_.size(), options_.grid, options_.widths,
                                  Numbers(options_.periodic.begin(), options_.periodic.end()), options_.corners));
  }

  std::vector<Request> start(const detail::AnyView& block) const {
    require_planned(block);
    for (std::size_t k = 0; k < local_.size() / 2; ++k) wrap_around(block, local_[k], opposite_of_local(k));
    return start_messages(block, false);
  }

  /// The adjoint of `start`: the transposes of its steps, in reverse order.
  void accumulate(const detail::AnyView& block) const {
    require_planned(block);
    if (!element_.supports(Operation::sum)) throw Error("Halo: these cells cannot be added");
    for (Request& request : start_messages(block, true)) request.wait();
    for (const Link& link : remote_) clear(block, link.ghosts);
    for (std::size_t k = 0; k < local_.size(); ++k) {
      const Buffer ghosts = cells_of(block, local_[k].ghosts), edge = cells_of(block, opposite_of_local(k).edge);
      copy(context(), {ghosts.base, 1, *ghosts.type}, {edge.base, 1, *edge.type}, Operation::sum);
      clear(block, local_[k].ghosts);
    }
  }

  const Context& context() const {
    return device_ == communicator_.context().device() ? communicator_.context() : default_context();
  }

 private:
  int axes() const { return static_cast<int>(extents_.size()); }
  bool wraps_to_itself(int axis) const { return options_.periodic[axis] && options_.grid[axis] == 1; }
  const Link& opposite_of_local(std::size_t k) const { return local_[local_.size() - 1 - k]; }

  static Buffer cells_of(const detail::AnyView& block, const Box& box) {
    Buffer cells = box.cells;
    cells.base = const_cast<std::byte*>(block.data) + box.offset;
    return cells;
  }

  /// Sends edges to ghosts, or backward adds ghosts to edges.
  std::vector<Request> start_messages(const detail::AnyView& block, bool backward) const {
    const Operation arrival = backward ? Operation::sum : Operation::replace;
    const auto from = [&](const Link& link) { return Input(cells_of(block, backward ? link.ghosts : link.edge)); };
    const auto into = [&](const Link& link) { return Output(cells_of(block, backward ? link.edge : link.ghosts)); };
    const std::string_view label = backward ? "backward halo" : "halo";

    const Starter starter = communicator_.start();
    std::vector<Request> requests;
    requests.reserve(2 * remote_.size());
    for (const Link& link : remote_) {
      requests.push_back(starter.submit({.kind = Kind::receive,
                                         .output = into(link),
                                         .source = link.rank,
                                         .receiving = {link.opposite, true},
                                         .arrival = arrival,
                                         .label = label}));
    }
    for (const Link& link : remote_) {
      requests.push_back(starter.submit({.kind = Kind::send,
                                         .input = from(link),
                                         .destination = link.rank,
                                         .sending = {link.direction, true},
                                         .label = label}));
    }
    return requests;
  }

  /// Fills the ghosts at both ends of a periodic axis. The ends may share cache lines, so they go in one copy with an
  /// extra axis of length 2, unless the block has `max_rank` axes already.
  void wrap_around(const detail::AnyView& block, const Link& low, const Link& high) const {
    const Index size = element_.extent(), ends = axes() < max_rank ? 2 : 1;
    Numbers extents = low.edge.extents, from = strides_, to = strides_;
    if (ends == 2) {
      extents.push_back(ends);
      from.push_back((low.edge.offset - high.edge.offset) / size);
      to.push_back((high.ghosts.offset - low.ghosts.offset) / size);
    }
    const auto copy = [&](const Box& edge, const Box& ghosts) {
      unchecked::copy(context(), {block.data + edge.offset, size, extents, from, device_},
                      {block.data + ghosts.offset, size, extents, to, device_});
    };
    copy(high.edge, low.ghosts);
    if (ends == 1) copy(low.edge, high.ghosts);
  }

  void clear(const detail::AnyView& block, const Box& box) const {
    const std::vector<std::byte> zero(element_.extent());
    const Numbers no_strides(extents_.size());
    unchecked::copy(context(), {zero.data(), element_.extent(), box.extents, no_strides, Device::cpu()},
                    {block.data + box.offset, element_.extent(), box.extents, strides_, device_});
  }

  /// The neighbour's place along an axis, if there is one.
  std::optional<int> beside(int axis, int step) const {
    const int ranks = options_.grid[axis], place = place_[axis] + step;
    if (!options_.periodic[axis] && (place < 0 || place >= ranks)) return std::nullopt;
    return (place + ranks) % ranks;
  }

  /// A direction's number has a digit in base 3 for each axis with ghosts: one more than its step along that axis.
  void add_link(int direction, int opposite) {
    Link link{0, direction, opposite, {}, {}};
    int steps = 0;
    bool wraps = false;
    for (int axis = 0, digits = direction; axis < axes(); ++axis) {
      const Index length = extents_[axis], width = options_.widths[axis];
      const int step = width > 0 ? std::exchange(digits, digits / 3) % 3 - 1 : 0;
      const std::optional<int> place = beside(axis, step);
      if (!place) return;
      link.rank = link.rank * options_.grid[axis] + *place;
      steps += std::abs(step);
      wraps |= step != 0 && wraps_to_itself(axis);
      // Along the axes in which the link does not step, a box includes the ghosts that no other rank fills. They become
      // the neighbour's corner ghosts.
      const auto margin = [&](int side) {
        return options_.corners && (wraps_to_itself(axis) || !beside(axis, side)) ? 0 : width;
      };
      const auto extend = [&](Box& box, Index low_start, Index high_start) {
        box.offset += (step < 0 ? low_start : step > 0 ? high_start : margin(-1)) * strides_[axis] * element_.extent();
        box.extents.push_back(step != 0 ? width : length - margin(-1) - margin(1));
      };
      extend(link.edge, width, length - 2 * width);
      extend(link.ghosts, 0, length - width);
    }
    if (steps == 0 || (steps > 1 && (wraps || !options_.corners))) return;

    // Cells are packed in the order of memory.
    std::vector<int> order(axes());
    std::iota(order.begin(), order.end(), 0);
    std::ranges::stable_sort(order, {}, [&](int axis) { return std::abs(strides_[axis]); });
    Datatype type = element_;
    for (const int axis : order)
      type = Datatype::hvector(link.edge.extents[axis], 1, strides_[axis] * element_.extent(), type);
    link.edge.cells = link.ghosts.cells = Buffer({nullptr, 1, type}, device_);
    (wraps ? local_ : remote_).push_back(std::move(link));
  }

  void require_planned(const detail::AnyView& block) const {
    if (std::ranges::equal(block.extents, extents_) && std::ranges::equal(block.strides, strides_) &&
        block.element_size == element_.extent() && block.device == device_ && context().device() == device_) {
      return;
    }
    throw Error(
        fmt::format("Halo: the block must be as planned, and on the communicator's device or the host: {} cells of {} "
                    "bytes, with strides {}, on {}",
                    fmt::join(extents_, "×"), element_.extent(), strides_, to_string(device_)));
  }

  Communicator communicator_;
  Numbers extents_, strides_;
  Datatype element_;
  Device device_;
  HaloOptions options_;
  std::vector<int> place_;
  /// Links to other ranks, and those that wrap around to this one. In `local_`, the kth and the kth last are opposite.
  std::vector<Link> remote_, local_;
};

Halo::Halo(const Communicator& communicator, const detail::AnyView& block, const Datatype& element,
           const HaloOptions& options) {
  check_options(communicator, block, options);
  plan_ = std::make_shared<const Plan>(communicator, block, element, options);
}

std::vector<Request> Halo::start_on(const detail::AnyView& block) const { return plan_->start(block); }

void Halo::exchange_on(const detail::AnyView& block) const {
  plan_->compare_with_others("halo");
  for (Request& request : start_on(block)) request.wait();
  plan_->context().synchronize();
}

void Halo::accumulate_on(const detail::AnyView& block) const {
  plan_->compare_with_others("backward halo");
  plan_->accumulate(block);
  plan_->context().synchronize();
}

}  // namespace tilework::mpi
