// The list of the GPU algorithms that the library holds, by their signatures.
#pragma once

#include <string_view>
#include <unordered_map>

#include <tilework/parallel/gpu/run.hpp>

namespace tilework::detail::gpu {

class Catalogue {
 public:
  template <class Algorithm, class... Arguments>
  void add() {
    using Offered = Signature<Algorithm, Arguments...>;
    const typename Offered::Function function = [](const CheckedCall& call, const Arguments&... arguments) {
      Algorithm::run(call, arguments...);
    };
    functions_.emplace(typeid(Offered).name(), reinterpret_cast<void (*)()>(function));
  }

  auto find(const std::type_info& signature) const -> void (*)() {
    const auto found = functions_.find(signature.name());
    return found != functions_.end() ? found->second : nullptr;
  }

 private:
  std::unordered_map<std::string_view, void (*)()> functions_;
};

// One for each file in gpu/.
void add_reductions(Catalogue& catalogue);
void add_run_reductions(Catalogue& catalogue);
void add_scans(Catalogue& catalogue);
void add_run_scans(Catalogue& catalogue);
void add_moves(Catalogue& catalogue);
void add_comparisons(Catalogue& catalogue);
void add_radix_sort(Catalogue& catalogue);
void add_radix_select(Catalogue& catalogue);
void add_finds(Catalogue& catalogue);
void add_tables(Catalogue& catalogue);

template <class... T, class Add>
void for_types(const Add& add) {
  (add(T()), ...);
}

template <class Add>
void for_each_accumulator(const Add& add) {
  for_types<std::int8_t, std::int16_t, std::int32_t, std::int64_t, std::uint8_t, std::uint16_t, std::uint32_t,
            std::uint64_t, float, double>(add);
}

template <class Add>
void for_each_number(const Add& add) {
  for_each_accumulator(add);
  for_types<Half, BFloat16>(add);
}

}  // namespace tilework::detail::gpu
