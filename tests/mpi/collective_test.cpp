#include <numeric>

#include "mpi/trials.hpp"

namespace tilework::test {
namespace {

int my_rank() { return mpi::world().rank(); }
int rank_count() { return mpi::world().size(); }
int any_rank(Dice& dice) { return static_cast<int>(dice.between(0, rank_count() - 1)); }

/// Over the ranks before `end`.
Values sum_of(int end, Index count, Index first = 0) {
  Values sum(count);
  for (int rank = 0; rank < end; ++rank) {
    std::ranges::transform(sum, values_of(rank, count, first), sum.begin(), std::plus());
  }
  return sum;
}

/// Equal parts are given as no counts.
struct Parts {
  explicit Parts(Dice& dice) : sizes(rank_count(), dice.extent(60)) {
    if (dice.one_in(2)) return;
    for (Index& size : sizes) size = dice.extent(60);
    counts = sizes;
  }

  Index before(int rank) const { return std::accumulate(sizes.begin(), sizes.begin() + rank, Index{0}); }
  Index total() const { return before(rank_count()); }
  Index mine() const { return sizes[my_rank()]; }
  Values joined() const {
    Values all;
    for (int rank = 0; rank < rank_count(); ++rank)
      std::ranges::copy(values_of(rank, sizes[rank]), std::back_inserter(all));
    return all;
  }

  mpi::Counts sizes, counts;
};

TEST(Collective, BroadcastGivesEveryRankTheRootsValues) {
  for_each_mpi_trial([](Trial& trial, Dice& dice) {
    const Index n = dice.extent(300);
    const int root = any_rank(dice);
    const auto data = trial.put(values_of(my_rank(), n));
    trial.run([&](const auto& ranks) { return ranks.broadcast(data, root); });
    EXPECT_EQ(trial.get(data), values_of(root, n));
  });
}

TEST(Collective, ReductionsAndScansAddTheRightRanksInPlaceOrNot) {
  using enum mpi::Kind;
  for (const mpi::Kind kind : {reduce, all_reduce, scan, exclusive_scan}) {
    for_each_mpi_trial([&](Trial& trial, Dice& dice) {
      const Index n = dice.extent(300);
      const int root = any_rank(dice);
      const auto input = trial.put(values_of(my_rank(), n));
      const auto output = dice.one_in(3) ? input : trial.room(n);
      const Values before = trial.get(output);
      trial.run([&](const auto& ranks) {
        return ranks.submit(
            {.kind = kind, .input = input, .output = output, .root = root, .reduction = Operation::sum});
      });
      const int end = kind == scan ? my_rank() + 1 : kind == exclusive_scan ? my_rank() : rank_count();
      const bool is_left = end == 0 || (kind == reduce && my_rank() != root);
      EXPECT_EQ(trial.get(output), is_left ? before : sum_of(end, n)) << to_string(kind);
    });
  }
}

TEST(Collective, GatherJoinsThePartsInOrder) {
  for_each_mpi_trial([](Trial& trial, Dice& dice) {
    const Parts parts(dice);
    const int root = any_rank(dice);
    const auto input = trial.put(values_of(my_rank(), parts.mine()));
    const auto at_root = trial.room(parts.total()), everywhere = trial.room(parts.total());
    trial.run([&](const auto& ranks) { return ranks.gather(input, at_root, root, parts.counts); });
    trial.run([&](const auto& ranks) { return ranks.all_gather(input, everywhere, parts.counts); });
    EXPECT_EQ(trial.get(at_root), my_rank() == root ? parts.joined() : Values(parts.total(), Trial::untouched));
    EXPECT_EQ(trial.get(everywhere), parts.joined());
  });
}

TEST(Collective, AnInputMayBePartOfTheOutput) {
  for_each_mpi_trial([](Trial& trial, Dice& dice) {
    const Parts parts(dice);
    const auto all = trial.put(values_of(my_rank(), parts.total()));
    trial.run([&](const auto& ranks) { return ranks.all_gather(all.slice(0, 0, parts.mine()), all, parts.counts); });
    EXPECT_EQ(trial.get(all), parts.joined());
  });
}

TEST(Collective, ScatterAndReduceScatterGiveEachRankItsPart) {
  for_each_mpi_trial([](Trial& trial, Dice& dice) {
    const Parts parts(dice);
    const int root = any_rank(dice);
    const auto input = trial.put(values_of(my_rank(), parts.total()));
    const auto part = trial.room(parts.mine()), sum = trial.room(parts.mine());
    const mpi::Input at_root = my_rank() == root ? mpi::Input(input) : mpi::Input();
    trial.run([&](const auto& ranks) { return ranks.scatter(at_root, part, root, parts.counts); });
    trial.run([&](const auto& ranks) { return ranks.reduce_scatter(input, sum, Operation::sum, parts.counts); });
    EXPECT_EQ(trial.get(part), values_of(root, parts.mine(), parts.before(my_rank())));
    EXPECT_EQ(trial.get(sum), sum_of(rank_count(), parts.mine(), parts.before(my_rank())));
  });
}

TEST(Collective, AllToAllTransposesTheParts) {
  for_each_mpi_trial([](Trial& trial, Dice& dice) {
    std::vector<Parts> sent(rank_count(), Parts(dice));
    const bool has_counts = !sent[0].counts.empty();
    for (Parts& parts : sent) {
      if (has_counts) std::ranges::generate(parts.sizes, [&] { return dice.extent(60); });
    }
    Values expected;
    mpi::Counts received;
    for (int rank = 0; rank < rank_count(); ++rank) {
      std::ranges::copy(values_of(rank, sent[rank].mine(), sent[rank].before(my_rank())), std::back_inserter(expected));
      if (has_counts) received.push_back(sent[rank].mine());
    }
    const auto input = trial.put(values_of(my_rank(), sent[my_rank()].total()));
    const auto output = trial.room(std::ssize(expected));
    const mpi::Counts counts = has_counts ? sent[my_rank()].sizes : mpi::Counts();
    trial.run([&](const auto& ranks) { return ranks.all_to_all(input, output, counts, received); });
    EXPECT_EQ(trial.get(output), expected);
  });
}

TEST(Collective, ReducesTypesThatMpiLacks) {
  const auto rank = static_cast<float>(my_rank()), size = static_cast<float>(rank_count());
  std::array halves{Half(rank + 0.5F)};
  std::array brains{BFloat16(-rank), BFloat16(my_rank() == 0 ? NAN : 1)};
  mpi::world().all_reduce(halves, halves);
  mpi::world().all_reduce(brains, brains, Operation::min);
  EXPECT_EQ(static_cast<float>(halves[0]), size * size / 2);
  EXPECT_EQ(static_cast<float>(brains[0]), 1 - size);
  EXPECT_TRUE(std::isnan(static_cast<float>(brains[1])));
}

template <class T>
void expect_nans_to_stay(Operation operation) {
  std::vector<T> values(70, static_cast<T>(my_rank()));
  values[my_rank()] = std::numeric_limits<T>::quiet_NaN();
  values.back() = my_rank() == 0 ? T{0} : -T{0};
  mpi::world().all_reduce(values, values, operation);
  const bool is_min = operation == Operation::min;
  for (int rank = 0; rank < rank_count(); ++rank) EXPECT_TRUE(std::isnan(values[rank]));
  EXPECT_EQ(values[60], static_cast<T>(is_min ? 0 : rank_count() - 1));
  EXPECT_EQ(std::signbit(values.back()), is_min && rank_count() > 1);
}

TEST(Collective, ExtremesKeepANanFromAnyRank) {
  for (const Operation operation : {Operation::min, Operation::max}) {
    expect_nans_to_stay<float>(operation);
    expect_nans_to_stay<double>(operation);
  }
}

template <class T>
void expect_exact_at_extremes() {
  constexpr T highest = std::numeric_limits<T>::max();
  const auto reduced = [](T mine, Operation operation) {
    std::vector<T> values(300, mine);
    mpi::world().all_reduce(values, values, operation);
    return values;
  };
  const T mine = my_rank() == 0 ? highest : T{1};
  EXPECT_THAT(reduced(mine, Operation::max), testing::Each(highest));
  EXPECT_THAT(reduced(mine, Operation::min), testing::Each(rank_count() == 1 ? highest : T{1}));
  EXPECT_THAT(reduced(mine, Operation::sum), testing::Each(static_cast<T>(std::uint64_t{highest} + rank_count() - 1)));
}

TEST(Collective, IntegersWrapAroundAndKeepTheirOrder) {
  std::apply([](auto... zero) { (expect_exact_at_extremes<decltype(zero)>(), ...); },
             std::tuple<std::int8_t, std::int16_t, std::uint8_t, std::uint16_t, std::uint32_t, std::uint64_t>());
}

TEST(Collective, ReducesALongArrayInPlaceToTheLastRank) {
  Values values = values_of(my_rank(), 10'000);
  const int root = rank_count() - 1;
  mpi::world().submit(
      {.kind = mpi::Kind::reduce, .input = values, .output = values, .root = root, .reduction = Operation::sum});
  EXPECT_EQ(values, my_rank() == root ? sum_of(rank_count(), 10'000) : values_of(my_rank(), 10'000));
}

TEST(Collective, AnOutputMayBeTheInputsTranspose) {
  constexpr Index n = 600;
  Values values = values_of(my_rank(), n * n);
  const auto a = column_major(values.data(), n, n);
  mpi::world().all_reduce(a, a.transposed());
  const Values sums = sum_of(rank_count(), n * n);
  for (Index k = 0; k < n * n; ++k) ASSERT_EQ(a(k / n, k % n), sums[k]);
}

TEST(Collective, FreesWhatItMadeAlongWithABorrowedCommunicator) {
  MPI_Comm handle = MPI_COMM_NULL;
  MPI_Comm_dup(MPI_COMM_WORLD, &handle);
  const mpi::Communicator reversed = mpi::Communicator::borrow(handle).reversed();
  MPI_Comm_free(&handle);
  EXPECT_EQ(reversed.handle(), MPI_COMM_NULL);
}

TEST(Collective, SplitsAndReversesTheRanks) {
  const mpi::Communicator half = mpi::world().split(my_rank() % 2);
  EXPECT_EQ(half.rank(), my_rank() / 2);
  std::array count{1};
  half.reversed().scan(count, count);
  EXPECT_EQ(count[0], (rank_count() - my_rank() + 1) / 2);
}

TEST(Collective, RefusesMisuseBeforeSendingAnything) {
  const mpi::Communicator& world = mpi::world();
  std::vector<double> x(4 * static_cast<std::size_t>(rank_count())), y(3);
  std::vector<float> floats(2 * x.size());
  EXPECT_THAT([&] { world.broadcast(x, 9); }, refuses("broadcast: the root is 9, but the ranks are 0 to"));
  EXPECT_THAT([&] { world.all_reduce(x, y); }, refuses("its share of the output 24, but they must be equal"));
  EXPECT_THAT([&] { world.all_reduce(x, floats); }, refuses("the input holds f64 and the output f32"));
  EXPECT_THAT([&] { world.all_reduce(x, x, Operation::bitwise_or); }, refuses("there is no bitwise_or of f64"));
  EXPECT_THAT([&] { world.all_gather(y, x, mpi::Counts(rank_count(), 3)); }, refuses("the counts add up to"));
  EXPECT_THAT([&] { world.all_gather(y, x, mpi::Counts(9, 3)); }, refuses("numbers, none negative"));
  EXPECT_THAT([&] { world.broadcast(vector_view(x.data(), 2, 0), 0); }, refuses("output overlaps itself"));
  EXPECT_THAT([&] { mpi::Communicator::own(MPI_COMM_WORLD); }, refuses("can only be borrowed"));
  world.barrier();
}

TEST(Fatal, DisagreeingRanks) {
  std::vector<double> x(1 + my_rank());
  mpi::world().duplicate({.checks = true}).all_reduce(x, x);
}

TEST(Fatal, ARankThatNeverComes) {
  const mpi::Communicator impatient = mpi::world().duplicate({.checks = true, .patience = 0.2});
  (my_rank() == 0 ? impatient : mpi::world()).barrier();
}

}  // namespace
}  // namespace tilework::test
