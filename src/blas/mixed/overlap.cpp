// Whether the outputs of many products share memory with anything. Only operands whose ranges of addresses meet are
// compared closely, and a sweep in the order of addresses finds those.
#include "array/neighbours.hpp"
#include "blas/mixed/checks.hpp"

namespace tilework::blas {
namespace {

constexpr std::array operand_names{"c",      "before_activation", "a", "b", "row_scales", "col_scales", "bias",
                                   "addend", "multiplier"};
constexpr std::size_t output_roles = 2;

std::array<const AnyMatrix*, operand_names.size()> operands_of(const Problem& problem) {
  const bool has_own_b = problem.b.kind == Operand::Kind::strided;
  return {&problem.c,          &problem.before_activation, &problem.a.matrix, has_own_b ? &problem.b.matrix : nullptr,
          &problem.row_scales, &problem.col_scales,        &problem.bias,     &problem.addend,
          &problem.multiplier};
}

/// A strided batch, or one matrix of a batch of pointers.
struct Region {
  array::Bounds bounds;
  const AnyMatrix* operand;
  Index member;
  Index problem;
  std::size_t role;

  AnyMatrix matrix() const { return operand->indirect ? operand->member(member) : *operand; }
};

void require_apart(const array::CallChecker& call, const Region& output, const Region& other, bool is_group) {
  if (!array::overlap(Geometry(output.matrix()), Geometry(other.matrix()))) return;
  const auto name = [&](const Region& region) {
    return fmt::format("{}{}{}", operand_names[region.role],
                       region.operand->indirect ? fmt::format("[{}]", region.member) : "",
                       is_group ? fmt::format(" of product {}", region.problem) : "");
  };
  call.refuse("{} overlaps {}; give it memory of its own", name(output), name(other));
}

/// Visits the regions of the outputs, or of the inputs.
template <class Visit>
void for_each_region(std::span<const Problem> problems, bool of_outputs, const Visit& visit) {
  for (Index number = 0; number < std::ssize(problems); ++number) {
    const auto operands = operands_of(problems[number]);
    for (std::size_t role = of_outputs ? 0 : output_roles; role < (of_outputs ? output_roles : operands.size());
         ++role) {
      const AnyMatrix* const x = operands[role];
      if (x == nullptr || x->data == nullptr || x->count == 0 || (x->indirect && x->device.is_gpu())) continue;
      const array::Bounds first = array::bounds_of(Geometry(x->indirect ? x->member(0) : *x));
      for (Index k = 0; k < (x->indirect ? x->count : 1) && first.begin < first.end; ++k) {
        const Index shift = reinterpret_cast<Index>(x->address<char>(k)) - reinterpret_cast<Index>(x->address<char>(0));
        visit(Region{{first.begin + shift, first.end + shift}, x, k, number, role});
      }
    }
  }
}

}  // namespace

void require_outputs_apart(const array::CallChecker& call, std::span<const Problem> problems) {
  for (const Problem& problem : problems) {
    for (std::size_t role = 0; role < output_roles; ++role) {
      AnyMatrix output = *operands_of(problem)[role];
      if (output.indirect) output.count = std::min<Index>(output.count, 1);
      if (output.data != nullptr) call.require_apart({operand_names[role], Geometry(output)});
    }
  }
  const bool is_group = problems.size() > 1;
  if (!is_group && !problems[0].c.indirect && problems[0].before_activation.data == nullptr) {
    return for_each_region(problems, true, [&](const Region& output) {
      for_each_region(problems, false, [&](const Region& input) { require_apart(call, output, input, false); });
    });
  }

  std::vector<Region> outputs;
  for_each_region(problems, true, [&](const Region& region) { outputs.push_back(region); });
  const auto compare = [&](const Region& output, const Region& other) { require_apart(call, output, other, is_group); };
  const array::Neighbours<Region> sorted(std::move(outputs), compare);
  for_each_region(problems, false, [&](const Region& input) { sorted.visit(input, compare); });
}

}  // namespace tilework::blas
