#include "report.hpp"

#include <fmt/format.h>
#include <nlohmann/json.hpp>

namespace tilework::cli {

void Report::add(std::string_view label, std::string_view text, std::initializer_list<Field> fields) {
  lines_ += fmt::format("{:<16}{}\n", label, text);
  add_fields(fields);
}

void Report::print(std::FILE* stream, bool json) const {
  if (!json) return fmt::print(stream, "{}", lines_);
  nlohmann::ordered_json object;
  for (const Field& field : fields_) std::visit([&](const auto& value) { object[field.name] = value; }, field.value);
  // A file's name need not be UTF-8.
  fmt::print(stream, "{}\n", object.dump(-1, ' ', false, nlohmann::json::error_handler_t::replace));
}

std::string counted(Index count, std::string_view noun) {
  return fmt::format("{} {}{}", count, noun, count == 1 ? "" : "s");
}

}  // namespace tilework::cli
