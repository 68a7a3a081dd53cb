// The implementation of <tilework/layout/algebra.hpp>.
#pragma once

#include <tilework/layout/detail/composition.hpp>

namespace tilework::layout::detail {

/// Applies `operation(mode, layout)` to the modes that the tiler has layouts for.
template <class Operation>
constexpr Layout by_mode(const Layout& a, const Tiler& tiler, Operation operation) {
  if (is_wildcard(tiler.profile)) return a;
  if (!tiler.is_list()) return operation(a, Layout(tiler.layouts));
  require(tiler.rank() <= a.rank(), "layout: a tiler of ", tiler.rank(), " modes is too long for ", a);
  Tree<Mode> result;
  for (int i = 0; i < a.rank(); ++i) result.append((i < tiler.rank() ? by_mode(a[i], tiler[i], operation) : a[i]).tree);
  return Layout(result);
}

/// Turns ((x0,y0),(x1,y1),rest…) into ((x0,x1),(y0,y1,rest…)), at every depth of the tiler.
constexpr Layout unzip(const Layout& pairs, const Tiler& tiler) {
  if (is_wildcard(tiler.profile)) return make_layout(Layout(), pairs);
  if (!tiler.is_list()) return pairs;
  Tree<Mode> firsts;
  Tree<Mode> seconds;
  for (int i = 0; i < tiler.rank(); ++i) {
    const Layout pair = unzip(pairs[i], tiler[i]);
    firsts.append(pair.tree[0]);
    seconds.append(pair.tree[1]);
  }
  for (int i = tiler.rank(); i < pairs.rank(); ++i) seconds.append(pairs.tree[i]);
  return make_layout(Layout(firsts), Layout(seconds));
}

/// Turns (x,(y0,y1,…)) into (x,y0,y1,…).
constexpr Layout unpack_second(const Layout& pair) {
  Tree<Mode> result;
  result.append(pair.tree[0]);
  for (int i = 0; i < pair[1].rank(); ++i) result.append(pair.tree[1][i]);
  return Layout(result);
}

/// The modes that move the offset, by increasing stride, each with its weight: what one step of it adds to the index.
struct Ladder {
  struct Rung {
    Index extent, stride, weight;
  };
  Rung rungs[max_nodes]{};
  int count = 0;

  constexpr explicit Ladder(const Layout& layout) {
    Index weight = 1;
    layout.tree.for_each([&](Mode mode) {
      if (mode.extent > 1 && mode.stride != 0) {
        int place = count++;
        for (; place > 0 && rungs[place - 1].stride > mode.stride; --place) rungs[place] = rungs[place - 1];
        rungs[place] = {mode.extent, mode.stride, weight};
      }
      weight *= mode.extent;
    });
  }

  constexpr const Rung* begin() const { return rungs; }
  constexpr const Rung* end() const { return rungs + count; }
};

/// The places between a layout's modes where further copies of it fit, and where the first copy beyond it starts.
struct Gaps {
  Modes modes;
  Index span = 1;
  bool is_exact = true;

  constexpr Gaps(const Layout& layout, const char* operation) {
    for (const auto [extent, stride, weight] : Ladder(layout)) {
      require(stride >= span, operation, ": the modes of ", layout, " overlap, interleave or run backwards");
      modes.coalesce({stride / span, span});
      is_exact &= stride % span == 0;
      span = multiply_add(extent, stride);
    }
  }

  constexpr Layout up_to(Index bound) const {
    Modes all = modes;
    all.coalesce({(bound - 1) / span + 1, span});
    return Layout(all.tree());
  }
};

constexpr Layout coalesced(const Layout& a) {
  Modes fewest;
  a.tree.for_each([&](Mode mode) { fewest.coalesce(mode); });
  return Layout(fewest.tree());
}

constexpr Layout divide(const Layout& a, const Layout& tile) {
  const Gaps gaps(tile, "logical_divide");
  require(gaps.is_exact, "logical_divide: copies of ", tile, " cannot fill its gaps, so elements would be lost");
  // Coalescing keeps a last mode of extent 1 from being the one that extends when the tiles do not fit.
  return compose(coalesced(a), make_layout(tile, gaps.up_to(a.size())));
}

constexpr Layout multiply(const Layout& block, const Layout& grid) {
  Gaps gaps(block, "logical_product");
  gaps.modes.merge({1, gaps.span});
  return make_layout(block, compose(Layout(gaps.modes.tree()), grid));
}

}  // namespace tilework::layout::detail
