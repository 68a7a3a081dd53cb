#pragma once

#include <cstdio>
#include <string>
#include <variant>
#include <vector>

#include <tilework/base/scalar.hpp>

namespace tilework::cli {

/// What a command found: labelled lines for a person, and fields for a script. It prints one or the other.
class Report {
 public:
  using Value = std::variant<bool, Index, double, std::string, std::vector<std::string>>;

  struct Field {
    std::string name;
    Value value;
  };

  void add(std::string_view label, std::string_view text, std::initializer_list<Field> fields = {});
  void print(std::FILE* stream, bool json) const;

 private:
  std::string lines_;
  std::vector<Field> fields_;
};

/// "1 thread", "2 threads".
std::string counted(Index count, std::string_view noun);

}  // namespace tilework::cli
