#include "dist/redistribute/mover.hpp"

#include <tilework/array/random.hpp>

namespace tilework::dist {
namespace {

/// This much stays in the cache between being packed and being sent.
constexpr Index piece_bytes = mib;

/// A rank's local indices under `own`, grouped by their owner under `other`.
std::vector<Runs> split_among(const Axis& own, int rank, const Axis& other) {
  std::vector<Runs> shares(other.ranks);
  for (const Run& run : own.runs(rank)) {
    for (Index i = run.first, end = i; i < run.first + run.count; i = end) {
      end = std::min(other.run_end(i), run.first + run.count);
      shares[other.owner(i)].add(run.local + i - run.first, end - i);
    }
  }
  return shares;
}

/// What this rank holds in one placement, cut into a part for each rank of another.
struct Shares {
  Shares(const mpi::Communicator& ranks, const Placement& own, const Placement& other) : parts(ranks.size()) {
    for_each_rank(own, [&](int rank, int i, int j) {
      if (rank == ranks.rank()) {
        rows = split_among(own.rows, i, other.rows);
        cols = split_among(own.cols, j, other.cols);
      }
    });
    if (!rows.empty()) for_each_rank(other, [&](int rank, int i, int j) { parts[rank] = {&rows[i], &cols[j]}; });
  }

  static void for_each_rank(const Placement& placement, FunctionRef<void(int rank, int i, int j)> visit) {
    for (int i = 0; i < placement.rows.ranks; ++i) {
      for (int j = 0; j < placement.cols.ranks; ++j)
        visit(placement.first_rank + i * placement.row_step + j * placement.col_step, i, j);
    }
  }

  std::vector<Runs> rows, cols;
  std::vector<Part> parts;
};

bool is_one_block(const Part& part) {
  return part.size() > 0 && part.rows->firsts.size() == 1 && part.cols->firsts.size() == 1;
}

template <class T>
MatrixView<T> block_of(const MatrixView<T>& a, const Part& part) {
  return a.block(part.rows->firsts[0], part.cols->firsts[0], part.rows->total, part.cols->total);
}

/// A context that can reach the memory of both devices.
const Context& context_for(const Context& own, Device a, Device b) {
  const Device device = a.is_gpu() ? a : b;
  return device == own.device() ? own : default_context(device);
}

template <Scalar T>
void move_whole(const mpi::Communicator& ranks, const Placement& source, const MatrixView<const T>& from,
                const Placement& target, const MatrixView<T>& to, FunctionRef<void()> check) {
  as_team(ranks, [&](Team& team) {
    team.run_locally(check);
    Mover<T> mover(team);
    std::array is_conjugated{from.is_conjugated()};
    if (ComplexScalar<T>) ranks.all_reduce(is_conjugated, is_conjugated, Operation::logical_or);
    mover.move(source, from, target, to);
    if (is_conjugated[0])
      team.run_locally([&] { conjugate_in_place(context_for(ranks.context(), to.device(), {}), to); });
  });
}

template <class A, class B>
void check_whole(const char* operation, const A& whole, const B& spread, int root) {
  const mpi::Communicator& ranks = spread.grid().everyone();
  if (root < 0 || root >= ranks.size())
    throw Error(fmt::format("dist::{}: the root is {}, but there are {} ranks", operation, root, ranks.size()));
  require_shapes(ranks.rank() != root || whole.extents() == spread.extents(), operation, "the whole matrix", whole,
                 "the other", spread, "their shapes must be equal");
}

}  // namespace

template <Scalar T>
Mover<T>::Mover(Team& team)
    : team_(team),
      outgoing_(team.allocate<T>(piece_bytes / size_of<T>, {})),
      incoming_(team.allocate<T>(piece_bytes / size_of<T>, {})) {
  team.agree();
}

template <Scalar T>
void Mover<T>::move(const Placement& source, const MatrixView<const T>& from, const Placement& target,
                    const MatrixView<T>& to) {
  const mpi::Communicator& ranks = team_.ranks();
  exchange(ranks, from, Shares(ranks, source, target).parts, to, Shares(ranks, target, source).parts);
}

// In step s, rank r sends to rank r + s and receives from rank r − s, modulo the number of ranks.
template <Scalar T>
void Mover<T>::exchange(const mpi::Communicator& ranks, const MatrixView<const T>& from, std::span<const Part> sent,
                        const MatrixView<T>& to, std::span<const Part> received) {
  const Context& context = context_for(ranks.context(), from.device(), to.device());
  for (int step = 0; step < ranks.size(); ++step) {
    const int next = (ranks.rank() + step) % ranks.size(), last = (ranks.rank() - step + ranks.size()) % ranks.size();
    const Part &out = sent[next], &in = received[last];
    if (step == 0 && is_one_block(out) && is_one_block(in)) {
      team_.run_locally(
          [&] { unchecked::copy(context, block_of(from, out).conjugated(from.is_conjugated()), block_of(to, in)); });
      continue;
    }
    const Datatype leaving = out.size() > 0 ? datatype_of(from, *out.rows, *out.cols) : Datatype();
    const Datatype arriving = in.size() > 0 ? datatype_of(to, *in.rows, *in.cols) : Datatype();
    for (Index done = 0; done < std::max(out.size(), in.size()); done += outgoing_.size()) {
      const auto piece = [&](Vector<T>& memory, const Part& part) {
        return memory.view().row_range(0, std::clamp<Index>(part.size() - done, 0, memory.size()));
      };
      const VectorView<T> packed = piece(outgoing_, out), landed = step == 0 ? packed : piece(incoming_, in);
      const PackOptions place{.offset = done * size_of<T>};
      if (!packed.empty())
        team_.run_locally([&] { pack(context, {from.data(), 1, leaving}, bytes_of(packed), place); });
      if (step > 0)
        ranks.send_receive(packed, packed.empty() ? mpi::no_rank : next, landed, landed.empty() ? mpi::no_rank : last);
      if (!landed.empty())
        team_.run_locally([&] { unpack(context, bytes_of(landed), {to.data(), 1, arriving}, place); });
    }
  }
  team_.run_locally([&] {
    if (&context != &ranks.context()) context.synchronize();
  });
}

template <Scalar T>
void conjugate_in_place(const Context& context, const MatrixView<T>& a) {
  if (RealScalar<T> || a.empty()) return;
  for_each_block({0, a.cols()}, divide_up(piece_bytes, a.rows() * size_of<T>), [&](Range cols) {
    const MatrixView<T> part = a.col_range(cols.first, cols.count);
    unchecked::copy(context, Work<T>(context, part).conjugated(), part);
  });
  context.synchronize();
}

template <Scalar T>
void redistribute(const Input<T>& from, const View<T>& to) {
  require_shapes(from.extents() == to.extents(), "redistribute", "from", from, "to", to, "their shapes must be equal");
  require_same_ranks("redistribute", from.grid(), to.grid());
  move_whole(to.grid().everyone(), Placement::of(from), from.local(), Placement::of(to), to.local(), [&] {
    require_apart("redistribute", from, to);
    from.grid().context().synchronize();
  });
}

template <Scalar T>
void scatter(const std::type_identity_t<MatrixView<const T>>& whole, const View<T>& to, int root) {
  move_whole(to.grid().everyone(), Placement::on_rank(root, to.extents()), whole, Placement::of(to), to.local(),
             [&] { check_whole("scatter", whole, to, root); });
}

template <Scalar T>
void gather(const Input<T>& from, const MatrixView<T>& whole, int root) {
  move_whole(from.grid().everyone(), Placement::of(from), from.local(), Placement::on_rank(root, from.extents()), whole,
             [&] { check_whole("gather", whole, from, root); });
}

template <Scalar T>
void fill_random(const View<T>& a, std::uint64_t seed) {
  together(a.grid().everyone(), [&] {
    a.for_each_block([&](const MatrixView<T>& block, Indices<2> origin) {
      tilework::fill_random(a.grid().context(), block, seed, origin);
    });
  });
}

#define INSTANTIATE(T) template class Mover<T>;
TILEWORK_FOR_EACH_SCALAR(INSTANTIATE)
TILEWORK_INSTANTIATE(conjugate_in_place)
TILEWORK_INSTANTIATE(redistribute)
TILEWORK_INSTANTIATE(scatter)
TILEWORK_INSTANTIATE(gather)
TILEWORK_INSTANTIATE(fill_random)

}  // namespace tilework::dist
