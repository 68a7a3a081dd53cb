// The implementation of <tilework/layout/parse.hpp>.
#pragma once

#include <bit>
#include <string_view>

#include <tilework/layout/swizzle.hpp>

namespace tilework::layout::detail {

class Parser {
  // Clang needs this template to be defined before its uses.
  constexpr void expect(bool found, const auto&... what) const {
    require(found, "layout: expected ", what..., " at character ", position_ + 1, "; a layout looks like (4,8):(8,1)");
  }

 public:
  constexpr explicit Parser(std::string_view text) : text_(text) {}

  /// shape [":" stride], or Python's "Layout(" shape ["," stride] ")"
  constexpr Layout layout() {
    const bool is_call = accept("Layout(");
    const Tuple shape = tuple(0);
    const Layout result = accept(is_call ? "," : ":") ? Layout(shape, tuple(0)) : Layout::column_major(shape);
    expect(!is_call || accept(")"), "')'");
    expect(at_end(), "the end");
    return result;
  }

  /// [swizzle "o" [(offset | pointer) "o"]] layout
  constexpr SwizzledLayout swizzled() {
    const bool has_brackets = accept("Sw<") || accept("Swizzle<") || accept("S<");
    if (!has_brackets && !accept("SW_")) return {layout()};
    const Index bits = number_before(has_brackets ? "," : "_");
    Index base = number_before(has_brackets ? "," : "_");
    const Index shift = has_brackets ? number_before(">") : number();
    expect(accept("o"), "'o'");
    Index offset = 0;
    if (accept("smem_ptr[")) {  // Then CuTe's swizzle acts on bytes, and ours on elements.
      const auto width = static_cast<std::uint64_t>(number_before("b](unset)"));
      expect(std::has_single_bit(width) && accept("o"), "a power of two of bits, and then 'o',");
      base = multiply_add(base, 1, 3 - std::countr_zero(width));
    } else if (text_.find('o', position_) < text_.find_first_of("(L", position_)) {
      offset = number_before("o");
    }
    return {layout(), Swizzle(bits, base, shift), offset};
  }

 private:
  constexpr Tuple tuple(int depth) {
    if (!accept("(")) return number();
    expect(depth < max_nodes, "fewer parentheses");
    Tuple result;
    for (bool has_comma = true; !accept(")"); has_comma = accept(",")) {
      expect(has_comma, "',' or ')'");
      result.append(tuple(depth + 1));
    }
    return result;
  }

  constexpr Index number() {
    accept("_");
    const Index sign = accept("-") ? -1 : 1;
    expect(at_digit(), "a number");
    Index value = 0;
    while (at_digit()) value = multiply_add(value, 10, text_[position_++] - '0');
    return sign * value;
  }

  constexpr Index number_before(std::string_view token) {
    const Index value = number();
    expect(accept(token), "'", token, "'");
    return value;
  }

  constexpr bool at_digit() const {
    return position_ < text_.size() && text_[position_] >= '0' && text_[position_] <= '9';
  }

  /// Also skips spaces.
  constexpr bool at_end() {
    while (position_ < text_.size() && std::string_view(" \t\r\n").find(text_[position_]) != std::string_view::npos) {
      ++position_;
    }
    return position_ == text_.size();
  }

  constexpr bool accept(std::string_view token) {
    if (at_end() || !text_.substr(position_).starts_with(token)) return false;
    position_ += token.size();
    return true;
  }

  std::string_view text_;
  std::size_t position_ = 0;
};

}  // namespace tilework::layout::detail
