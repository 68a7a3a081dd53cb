// The flattened form of a datatype: its description, which outlives any change to patterns and plans.
// docs/datatypes.md defines the format.
#include <cstring>
#include <unordered_map>

#include <fmt/format.h>

#include <tilework/base/detail/arithmetic.hpp>

#include "datatype/description/node.hpp"

namespace tilework {
namespace datatype {
namespace {

static_assert(std::endian::native == std::endian::little, "Words are stored little-endian, as they lie in memory.");

constexpr Index word_bytes = 8;
constexpr Index magic = std::bit_cast<Index>(std::array{'T', 'W', 'D', 'T', 'Y', 'P', 'E', '\0'});
constexpr Index format_version = 1;
constexpr Index header_words = Datatype::flattened_header_size / word_bytes;

enum class Record : Index { element = 1, strided = 2, blocks = 3, resized = 4 };

/// 64-bit FNV-1a
Index checksum(std::span<const std::byte> bytes) {
  std::uint64_t hash = 0xcbf29ce484222325;
  for (const std::byte byte : bytes) hash = (hash ^ std::to_integer<std::uint64_t>(byte)) * 0x100000001b3;
  return static_cast<Index>(hash);
}

class Writer {
 public:
  /// Writes a datatype after its parts, unless it is there already, and returns its number.
  Index add(const Datatype& type) {
    if (const auto known = numbers_.find(&type.node()); known != numbers_.end()) return known->second;
    std::visit([this](const auto& description) { write(description); }, type.node().description);
    return numbers_.emplace(&type.node(), numbers_.size()).first->second;
  }

  std::vector<std::byte> finish() {
    words_[2] = (std::ssize(words_) + 1) * word_bytes;
    words_[3] = checksum(std::as_bytes(std::span(words_).first(3)));
    words_.push_back(checksum(std::as_bytes(std::span(words_))));
    const auto bytes = std::as_bytes(std::span(words_));
    return {bytes.begin(), bytes.end()};
  }

 private:
  void put(auto... words) { (words_.push_back(static_cast<Index>(words)), ...); }
  void put_list(const std::vector<Index>& list) {
    put(list.size());
    words_.insert(words_.end(), list.begin(), list.end());
  }

  void write(Element element) { put(Record::element, element); }
  void write(const Strided& s) { put(Record::strided, s.count, s.length, s.stride, add(s.child)); }
  void write(const Resized& r) { put(Record::resized, r.lower_bound, r.extent, add(r.child)); }
  void write(const Blocks& blocks) {
    std::vector<Index> children;
    children.reserve(blocks.children.size());
    for (const Datatype& child : blocks.children) children.push_back(add(child));
    put(Record::blocks);
    put_list(blocks.displacements);
    put_list(blocks.lengths);
    put_list(children);
  }

  std::vector<Index> words_{magic, format_version, 0, 0};
  std::unordered_map<const Datatype::Node*, Index> numbers_;
};

void require(bool holds, std::string_view complaint) {
  if (!holds) throw Error(fmt::format("unflatten: {}", complaint));
}

Index word_at(std::span<const std::byte> bytes, Index number) {
  Index word = 0;
  std::memcpy(&word, &bytes[number * word_bytes], word_bytes);
  return word;
}

class Reader {
 public:
  explicit Reader(std::span<const std::byte> records) : records_(records) {}

  Datatype read_all() {
    do {
      types_.push_back(read_record());
    } while (words_left() > 0);
    return types_.back();
  }

 private:
  Index words_left() const { return std::ssize(records_) / word_bytes - position_; }

  Index next() {
    require(words_left() > 0, "a record is incomplete");
    return word_at(records_, position_++);
  }

  std::vector<Index> next_list() {
    const Index count = next();
    require(0 <= count && count <= words_left(), "a list is longer than what remains");
    std::vector<Index> list(count);
    for (Index& entry : list) entry = next();
    return list;
  }

  const Datatype& earlier(Index number) const {
    require(0 <= number && number < std::ssize(types_), "a record refers to one that does not precede it");
    return types_[number];
  }

  Datatype read_record() {
    switch (static_cast<Record>(next())) {
      case Record::element: {
        const Index number = next();
        require(0 <= number && number < element_count, "an element is unknown");
        return Datatype(static_cast<Element>(number));
      }
      case Record::strided:
        return make_datatype(Strided{next(), next(), next(), earlier(next())}, "unflatten");
      case Record::resized:
        return make_datatype(Resized{next(), next(), earlier(next())}, "unflatten");
      case Record::blocks: {
        Blocks blocks{next_list(), next_list(), {}};
        for (const Index number : next_list()) blocks.children.push_back(earlier(number));
        for (const std::size_t size : {blocks.lengths.size(), blocks.children.size()}) {
          require(size == 1 || size == blocks.displacements.size(), "a record's lists differ in length");
        }
        return make_datatype(std::move(blocks), "unflatten");
      }
    }
    throw Error("unflatten: a record is of an unknown kind");
  }

  std::span<const std::byte> records_;
  Index position_ = 0;
  std::vector<Datatype> types_;
};

}  // namespace
}  // namespace datatype

std::vector<std::byte> Datatype::flatten() const {
  datatype::Writer writer;
  writer.add(*this);
  return writer.finish();
}

Index Datatype::flattened_size(std::span<const std::byte> header) {
  using namespace datatype;
  require(header.size() < word_bytes || word_at(header, 0) == magic, "these bytes are not a flattened datatype");
  require(header.size() >= flattened_header_size, fmt::format("{} bytes are too few for the header", header.size()));
  require(word_at(header, 3) == checksum(header.first(3 * word_bytes)), "the header is damaged");
  require(word_at(header, 1) == format_version,
          fmt::format("the format is version {}, but this release reads only {}", word_at(header, 1), format_version));
  const Index size = word_at(header, 2);
  require(size > header_words * word_bytes && size % word_bytes == 0, "the header gives an impossible length");
  return size;
}

Datatype Datatype::unflatten(std::span<const std::byte> bytes) {
  using namespace datatype;
  const Index size = flattened_size(bytes);
  require(size == std::ssize(bytes), fmt::format("there are {} bytes, but the header declares {}", bytes.size(), size));
  const auto covered = bytes.first(size - word_bytes);
  require(word_at(bytes, size / word_bytes - 1) == checksum(covered), "the bytes are damaged");
  return Reader(covered.subspan(flattened_header_size)).read_all();
}

}  // namespace tilework
