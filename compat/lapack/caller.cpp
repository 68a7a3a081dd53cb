// Errors and the log. A program's own handlers take the place of these, which print a line and return.
#include <cstdarg>
#include <cstdio>
#include <cstdlib>
#include <cstring>

#include "export.hpp"

namespace tilework::netlib {

extern "C" TILEWORK_API void xerbla_(const char* routine, const Int* position, std::size_t length) {
  const std::string_view name(routine, strnlen(routine, length));
  std::fprintf(stderr, "tilework: %.*s: argument %d is invalid\n", static_cast<int>(name.find_last_not_of(' ') + 1),
               routine, *position);
}

extern "C" TILEWORK_API void xerbla_array_(const char* routine, const Int* length, const Int* position) {
  xerbla_(routine, position, std::max(*length, 0));
}

extern "C" TILEWORK_API void cblas_xerbla(Int position, const char* routine, const char* format, ...) {
  std::fprintf(stderr, "tilework: %s: ", routine);
  if (*format == '\0') std::fprintf(stderr, "argument %d is invalid\n", position);
  std::va_list arguments;
  va_start(arguments, format);
  std::vfprintf(stderr, format, arguments);
  va_end(arguments);
}

extern "C" TILEWORK_API Int lsame_(const char* a, const char* b) {
  const auto capital = [](char letter) { return 'a' <= letter && letter <= 'z' ? letter & ~0x20 : letter; };
  return capital(*a) == capital(*b) ? 1 : 0;
}

Int Caller::reject(Rule rule) const {
  if (is_c_) {
    cblas_xerbla(1 + (is_row_major() ? rule.exchanged : rule.position), symbol_, "argument %d is invalid\n",
                 1 + rule.position);
    return -rule.position;
  }
  char name[] = "      ";
  for (int k = 0; k < 6 && symbol_[k] != '_'; ++k)
    name[k] = static_cast<char>(symbol_[k] >= 'a' ? symbol_[k] & ~0x20 : symbol_[k]);
  xerbla_(name, &rule.position, 6);
  return -rule.position;
}

Int Caller::fail(const std::exception& exception) const {
  std::fprintf(stderr, "tilework: %s: %s\n", symbol_, exception.what());
  return could_not_run;
}

const bool is_verbose = [] {
  const char* const setting = std::getenv("TILEWORK_VERBOSE");
  return setting != nullptr && *setting != '\0' && std::string_view(setting) != "0";
}();

void log_call(const Caller& caller, std::initializer_list<Shown> arguments) {
  char line[256] = "";  // One write, so that threads do not mix their lines.
  char* end = line;
  for (const Shown& argument : arguments) {
    if (argument.number) end += std::sprintf(end, " %d", *argument.number);
    if (argument.letter != 0) end += std::sprintf(end, " %c", argument.letter);
  }
  std::fprintf(stderr, "tilework: %s%s%s\n", caller.symbol(), caller.is_row_major() ? " row-major" : "", line);
}

}  // namespace tilework::netlib
