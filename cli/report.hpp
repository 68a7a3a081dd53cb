#pragma once

#include <chrono>
#include <cstdio>
#include <string>
#include <variant>
#include <vector>

#include <tilework/base/scalar.hpp>

namespace tilework::cli {

/// What a command found: labelled lines for a person, and fields for a script. It prints one or the other.
class Report {
 public:
  using Value = std::variant<bool, Index, double, std::string, std::vector<std::string>, std::vector<double>>;

  struct Field {
    std::string name;
    Value value;
  };

  void add(std::string_view label, std::string_view text, std::initializer_list<Field> fields = {});
  void add_fields(std::initializer_list<Field> fields) { fields_.insert(fields_.end(), fields); }
  void print(std::FILE* stream, bool json) const;

 private:
  std::string lines_;
  std::vector<Field> fields_;
};

class Stopwatch {
 public:
  double seconds() const { return std::chrono::duration<double>(std::chrono::steady_clock::now() - start_).count(); }

 private:
  std::chrono::steady_clock::time_point start_ = std::chrono::steady_clock::now();
};

/// "1 thread", "2 threads".
std::string counted(Index count, std::string_view noun);

}  // namespace tilework::cli
