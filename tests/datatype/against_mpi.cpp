// Random trees, built with our constructors and with those of a real MPI. Compiled once for each that is installed.
#include <tilework/datatype/pack.hpp>

#include "datatype/memory.hpp"
#include "datatype/random_type.hpp"
#include "support/mpi_type.hpp"
#include "support/yaksa_type.hpp"

namespace tilework::test {
namespace {

using Bounds = std::pair<Index, Index>;

Bounds bounds_of(const Datatype& type) { return {type.lower_bound(), type.extent()}; }
Bounds bounds_of(const auto& type) { return type.bounds(); }

/// One tree on both sides. The MPIs disagree about some extents, so where theirs is not ours, it is resized.
template <class Ours>
struct Twins {
  static inline int disagreements = 0;
  Ours ours;
  MpiType theirs;

  explicit Twins(Element element) : ours(element), theirs(element) {}
  Twins(const Ours& our_type, const MpiType& their_type) : ours(our_type), theirs(their_type) {
    if (bounds_of(ours) == bounds_of(theirs)) return;
    ++disagreements;
    theirs = theirs.resized(bounds_of(ours).first, bounds_of(ours).second);
  }

  Twins resized(Index low, Index extent) const { return {ours.resized(low, extent), theirs.resized(low, extent)}; }

#define ON_BOTH_SIDES(constructor)                                     \
  static Twins constructor(const auto&... arguments)                   \
    requires requires { &Ours::constructor; }                          \
  {                                                                    \
    return {Ours::constructor(side(arguments, &Twins::ours)...),       \
            MpiType::constructor(side(arguments, &Twins::theirs)...)}; \
  }
  ON_BOTH_SIDES(contiguous)
  ON_BOTH_SIDES(vector)
  ON_BOTH_SIDES(hvector)
  ON_BOTH_SIDES(indexed)
  ON_BOTH_SIDES(hindexed)
  ON_BOTH_SIDES(indexed_block)
  ON_BOTH_SIDES(hindexed_block)
  ON_BOTH_SIDES(structure)
  ON_BOTH_SIDES(subarray)
  ON_BOTH_SIDES(darray)
#undef ON_BOTH_SIDES

 private:
  template <class Argument, class Side>
  static auto side(const Argument& argument, Side Twins::*member) {
    if constexpr (std::same_as<Argument, Twins>) {
      return argument.*member;
    } else if constexpr (std::same_as<Argument, std::vector<Twins>>) {
      std::vector<Side> sides;
      sides.reserve(argument.size());
      for (const Twins& twins : argument) sides.push_back(twins.*member);
      return sides;
    } else {
      return argument;
    }
  }
};

void our_pack(const Datatype& type, const void* base, Index count, Bytes& packed) {
  pack(default_context(), {base, count, type}, packed);
}
void our_pack(const YaksaType& type, const void* base, Index count, Bytes& packed) { type.pack(base, count, packed); }

/// Avoids the MPIs' oddities. MPICH packs only 10 bytes of a long double, and takes signed and unsigned integers for
/// one type. Open MPI takes a stride of −1 byte for the extent, and pads after each misaligned block.
TreeOptions safe_options(Index alignment) {
  using enum Element;
  return {.elements = {byte, i8, i16, i32, i64, f32, f64, c64, c128, i16_int, i32_int, i64_int, f32_int, f64_int},
          .is_tame = true,
          .alignment = alignment};
}

template <class Ours>
void expect_equal_packs() {
  start_mpi();
  TreeOptions options = safe_options(8);
#if OMPI_MAJOR_VERSION >= 5  // It packs complex doubles as if their stride were a multiple of 16 bytes.
  std::erase(options.elements, Element::c128);
#endif
  for_each_seed(2000, [&](Dice& dice) {
    const auto [ours, theirs] = random_type<Twins<Ours>>(dice, options).type;
    const int count = static_cast<int>(dice.between(1, 3));
    const auto [low, high] = theirs.reach(count);
    const Guarded memory = random_bytes(high - low, dice);
    Bytes found(count * theirs.size());
    Bytes expected(found.size());
    our_pack(ours, memory.data() - low, count, found);
    theirs.pack(memory.data() - low, count, expected);
    EXPECT_TRUE(same_bytes(found, expected));
  });
}

template <class Ours>
void expect_equal_bounds(Index alignment) {
  start_mpi();
  for_each_seed(2000, [&](Dice& dice) {
    Twins<Ours>::disagreements = 0;
    random_type<Twins<Ours>>(dice, safe_options(alignment));
    EXPECT_EQ(Twins<Ours>::disagreements, 0);
  });
}

TEST(Datatype, PacksAsMpiDoes) { expect_equal_packs<Datatype>(); }
TEST(YaksaType, PacksAsMpiDoes) { expect_equal_packs<YaksaType>(); }
#ifdef OPEN_MPI
TEST(Datatype, HasTheBoundsOfOpenMpi) { expect_equal_bounds<Datatype>(8); }
#else
TEST(YaksaType, HasTheBoundsOfMpich) { expect_equal_bounds<YaksaType>(1); }
#endif

}  // namespace
}  // namespace tilework::test
