#include <thread>

#include "mpi/trials.hpp"

namespace tilework::test {
namespace {

int beside(int step) { return (mpi::world().rank() + mpi::world().size() + step) % mpi::world().size(); }

TEST(Message, GoesRoundARingWhateverTheMemoryAtEachEnd) {
  for_each_mpi_trial([](Trial& trial, Dice& dice) {
    const Index n = dice.extent(300);
    const mpi::MessageOptions options{.tag = 5, .in_pieces = dice.one_in(2)};
    const auto input = trial.put(values_of(beside(0), n));
    const auto output = dice.one_in(3) ? input : trial.room(n);
    const mpi::Status status =
        trial.run([&](const auto& ranks) { return ranks.send_receive(input, beside(1), output, beside(-1), options); });
    EXPECT_EQ(trial.get(output), values_of(beside(-1), n));
    EXPECT_EQ(std::tuple(status.source, status.tag, status.bytes), std::tuple(beside(-1), 5, 4 * n));
  });
}

TEST(Message, MayBeShorterThanItsOutput) {
  for_each_mpi_trial([](Trial& trial, Dice& dice) {
    const Index n = dice.extent(100);
    const auto output = trial.room(n + 9);
    mpi::Request request = trial.ranks().start().receive(output);
    trial.ranks().send(trial.put(values_of(beside(0), n)), beside(1), {.tag = 3});
    while (!request.is_done()) std::this_thread::yield();
    Values expected = values_of(beside(-1), n);
    expected.resize(n + 9, Trial::untouched);
    EXPECT_EQ(trial.get(output), expected);
    EXPECT_EQ(request.wait().bytes, 4 * n);
  });
}

TEST(Message, FromNoRankLeavesTheOutput) {
  for_each_mpi_trial([](Trial& trial, Dice& /*dice*/) {
    const auto input = trial.room(3), output = trial.room(5);
    trial.run([&](const auto& ranks) { return ranks.send_receive(input, mpi::no_rank, output, mpi::no_rank); });
    EXPECT_EQ(trial.get(output), Values(5, Trial::untouched));
  });
}

TEST(Message, MeetsPlainMpi) {
  const mpi::Communicator borrowed = mpi::Communicator::borrow(MPI_COMM_WORLD);
  const std::array<std::complex<double>, 4> stored{{{1, 2}, {3, 4}, {5, 6}, {7, 8}}};
  const mpi::Request sending = borrowed.start().send(column_major(stored.data(), 2, 2).adjoint(), beside(1));
  std::array<double, 8> received{};
  MPI_Recv(received.data(), 8, MPI_DOUBLE, beside(-1), 0, MPI_COMM_WORLD, MPI_STATUS_IGNORE);
  EXPECT_EQ(received, (std::array<double, 8>{1, -2, 5, -6, 3, -4, 7, -8}));
}

TEST(Message, TakesDatatypesAndCanAddOnArrival) {
  const Datatype every_third = Datatype::vector(2, 1, 3, Datatype::of<std::int32_t>());
  const Values sent{10, 20};
  Values sums{1, 2, 3, 4};
  mpi::world().submit({.kind = mpi::Kind::send_receive,
                       .input = sent,
                       .output = {sums.data(), 1, every_third},
                       .destination = beside(1),
                       .source = beside(-1),
                       .arrival = Operation::sum});
  EXPECT_EQ(sums, (Values{11, 2, 3, 24}));
}

TEST(Message, RefusesMisuse) {
  Values x(2);
  EXPECT_THAT([&] { mpi::world().send(x, 9); }, refuses("send: the destination is 9, but the ranks are 0 to"));
  EXPECT_THAT([&] { mpi::world().send(x, 0, {.tag = -5}); }, refuses("the tag is -5"));
  EXPECT_THAT([&] { mpi::world().receive(x, 0, {.in_pieces = true}); }, refuses("needs a source and a tag"));
  EXPECT_THAT([&] { mpi::world().send(vector_view(x.data(), 2, 1, Device::gpu(0)), 0); }, refuses("use on(context)"));
}

TEST(Large, MoreElementsThanAnIntCounts) {
  const Index n = (Index{1} << 32) + 8;
  const auto pattern = [](Index i) { return static_cast<std::uint8_t>(i % 251); };
  std::vector<std::uint8_t> x(n);
  if (beside(0) == 0) {
    for (Index i = 0; i < n; ++i) x[i] = pattern(i);
    mpi::world().send(x, 1);
  } else {
    EXPECT_EQ(mpi::world().receive(x, 0).bytes, n);
    x.back() ^= 0x80;
  }
  mpi::world().all_reduce(x, x, Operation::bitwise_or);
  x.back() ^= 0x80;
  Index wrong = 0;
  for (Index i = 0; i < n; ++i) wrong += x[i] != (i + 1 < n ? pattern(i) : pattern(i) & 0x7f) ? 1 : 0;
  EXPECT_EQ(wrong, 0);
}

TEST(Fatal, TooLongAMessage) {
  Values x(2 - beside(0));
  if (beside(0) == 0) {
    mpi::world().send(x, 1);
  } else {
    mpi::world().receive(x, 0);
  }
  mpi::world().barrier();
}

TEST(Fatal, AnExceptionPastARequest) {
  Values x(1);
  if (beside(0) == 0) {
    const mpi::Request request = mpi::world().start().receive(x, 1);
    throw Error("giving up");
  }
  mpi::world().barrier();
}

}  // namespace
}  // namespace tilework::test
