#include "mpi/checks.hpp"

#include <fmt/ranges.h>

#include "mpi/numbers.hpp"

namespace tilework::mpi {
namespace {

bool has_root(Kind kind) {
  return kind == Kind::broadcast || kind == Kind::reduce || kind == Kind::gather || kind == Kind::scatter;
}

class Checks {
 public:
  Checks(const Communicator& communicator, const Call& call)
      : state_(communicator.state()),
        device_(communicator.context().device()),
        call_(call),
        reads_(reads_input(call, state_.rank)),
        writes_(writes_output(call, state_.rank)) {}

  void run() const {
    if (state_.handle == MPI_COMM_NULL) refuse("the communicator has been freed");
    if (reads_) require_reachable("input", call_.input);
    if (writes_) require_reachable("output", call_.output);
    if (is_collective(call_.kind)) {
      check_collective();
    } else {
      check_message();
    }
  }

 private:
  template <class... Arguments>
  [[noreturn]] void refuse(fmt::format_string<Arguments...> cause, Arguments&&... arguments) const {
    throw Error(
        fmt::format("{}: {}", to_string(call_.kind), fmt::format(cause, std::forward<Arguments>(arguments)...)));
  }

  void require_reachable(const char* name, const Buffer& buffer) const {
    if (buffer.device.is_cpu() || buffer.device == device_) return;
    refuse("the {} is on {}, but the communicator's context is for {}; use on(context)", name, to_string(buffer.device),
           to_string(device_));
  }

  void require_rank(const char* name, int rank) const {
    if (rank < 0 || rank >= state_.size) refuse("the {} is {}, but the ranks are 0 to {}", name, rank, state_.size - 1);
  }

  void require_tag(int tag) const {
    if (tag < 0 || tag > state_.largest_tag) refuse("the tag is {}, but must be from 0 to {}", tag, state_.largest_tag);
  }

  void check_message() const {
    const int wanted_tag = call_.receiving.tag.value_or(any_tag);
    if (call_.destination != no_rank) require_rank("destination", call_.destination);
    if (call_.source != no_rank && call_.source != any_source) require_rank("source", call_.source);
    require_tag(call_.sending.tag.value_or(0));
    if (wanted_tag != any_tag) require_tag(wanted_tag);
    if (writes_ && call_.receiving.in_pieces && (call_.source == any_source || wanted_tag == any_tag)) {
      refuse("a message that comes in pieces needs a source and a tag");
    }
    if (writes_ && call_.arrival != Operation::replace &&
        !(call_.output.type && call_.output.type->supports(call_.arrival))) {
      refuse("the output needs a datatype whose elements have {}", to_string(call_.arrival));
    }
  }

  void check_collective() const {
    const auto& input = call_.input;
    const auto& output = call_.output;
    if (has_root(call_.kind)) require_rank("root", call_.root);
    if (reduces(call_.kind) && input.bytes > 0 && !native_reduction(input.number, call_.reduction)) {
      refuse("there is no {} of {}", to_string(call_.reduction), to_string(input.number));
    }
    const auto is_typed = [](const Buffer& x) { return x.bytes > 0 && x.number != Number::other; };
    if (reads_ && writes_ && is_typed(input) && is_typed(output) && input.number != output.number) {
      refuse("the input holds {} and the output {}, but they must be the same", to_string(input.number),
             to_string(output.number));
    }

    const bool splits_input = call_.kind >= Kind::scatter || call_.kind == Kind::reduce_scatter;
    const bool splits_output = call_.kind >= Kind::gather && call_.kind != Kind::scatter;
    if (call_.kind == Kind::all_to_all && call_.input_counts.empty() != call_.output_counts.empty()) {
      refuse("give counts for both the input and the output, or for neither");
    }
    const auto sent = splits_input ? own_part("input", input, reads_, call_.input_counts, output.unit) : input.bytes;
    const auto received =
        splits_output ? own_part("output", output, writes_, call_.output_counts, input.unit) : output.bytes;
    const bool both_matter = call_.kind != Kind::broadcast && (writes_ || splits_output);
    if (both_matter && sent && received && sent != received) {
      refuse("this rank's share of the input has {} bytes and its share of the output {}, but they must be equal",
             *sent, *received);
    }
  }

  /// The bytes of this rank's part of a buffer that has a part for each, if they can be known here.
  std::optional<Index> own_part(const char* name, const Buffer& whole, bool is_here, const Counts& counts,
                                Index other_unit) const {
    if (counts.empty()) {
      if (!is_here) return std::nullopt;
      if (whole.bytes % state_.size != 0) {
        refuse("the {} has {} bytes, which {} ranks cannot share equally", name, whole.bytes, state_.size);
      }
      return whole.bytes / state_.size;
    }
    Index total = 0;
    const auto is_wrong = [&](Index count) { return count < 0 || __builtin_add_overflow(total, count, &total); };
    if (std::ssize(counts) != state_.size || std::ranges::any_of(counts, is_wrong)) {
      refuse("the counts are {}, but must be {} numbers, none negative", counts, state_.size);
    }
    if (is_here && total != whole.bytes / whole.unit) {
      refuse("the counts add up to {}, but the {} has {} elements", total, name, whole.bytes / whole.unit);
    }
    if (call_.kind != Kind::all_to_all && is_here && whole.unit != other_unit) {
      refuse("with counts, the elements of the input and the output must have one size");
    }
    return counts[state_.rank] * (is_here ? whole.unit : other_unit);
  }

  const Communicator::State& state_;
  Device device_;
  const Call& call_;
  bool reads_, writes_;
};

std::string amount(Index bytes, Number number) {
  return fmt::format("{} {}", bytes / bytes_of(number), number == Number::other ? "bytes" : to_string(number));
}

std::string describe_message(const Call& call) {
  const auto name = [](int number, int any) { return number == any ? "any" : std::to_string(number); };
  std::string text;
  if (call.destination != no_rank) {
    text += fmt::format(" of {} to rank {} with tag {}", amount(call.input.bytes, call.input.number), call.destination,
                        call.sending.tag.value_or(0));
  }
  if (call.source != no_rank) {
    text += fmt::format("{} of {} from rank {} with tag {}", text.empty() ? "" : ", and",
                        amount(call.output.bytes, call.output.number), name(call.source, any_source),
                        name(call.receiving.tag.value_or(any_tag), any_tag));
  }
  return text;
}

std::string describe_collective(const Call& call, int rank) {
  if (call.kind == Kind::barrier) return "";
  const bool input_is_known = call.kind != Kind::scatter && reads_input(call, rank);
  const Buffer& known = input_is_known ? static_cast<const Buffer&>(call.input) : call.output;
  const Counts& counts = call.input_counts.empty() ? call.output_counts : call.input_counts;
  std::string text = counts.empty() ? " of " + amount(known.bytes, known.number)
                                    : fmt::format(" of parts of {}", to_string(known.number));
  if (!counts.empty() && call.kind != Kind::all_to_all) text += fmt::format(" with counts {}", counts);
  if (reduces(call.kind)) text += fmt::format(" by {}", to_string(call.reduction));
  if (has_root(call.kind)) text += fmt::format(" with root {}", call.root);
  return text;
}

}  // namespace

std::string_view to_string(Kind kind) {
  static constexpr std::array names{"send",   "receive",    "send_receive", "barrier",        "broadcast",
                                    "reduce", "all_reduce", "scan",         "exclusive_scan", "reduce_scatter",
                                    "gather", "all_gather", "scatter",      "all_to_all"};
  return names.at(static_cast<std::size_t>(kind));
}

bool reads_input(const Call& call, int rank) {
  if (!is_collective(call.kind)) return call.destination != no_rank;
  return (call.kind != Kind::broadcast && call.kind != Kind::scatter) || rank == call.root;
}

bool writes_output(const Call& call, int rank) {
  if (!is_collective(call.kind)) return call.source != no_rank;
  if (call.kind == Kind::broadcast) return rank != call.root;
  if (call.kind == Kind::exclusive_scan) return rank != 0;
  return (call.kind != Kind::reduce && call.kind != Kind::gather) || rank == call.root;
}

void check_call(const Communicator& communicator, const Call& call) { Checks(communicator, call).run(); }

std::string describe(const Call& call, int rank) {
  return fmt::format("{}{}{}", to_string(call.kind),
                     is_collective(call.kind) ? describe_collective(call, rank) : describe_message(call),
                     call.label.empty() ? "" : fmt::format(" ({})", call.label));
}

}  // namespace tilework::mpi
