// MATLAB's .mat files, through matio.
#include "io/held/matrix.hpp"

#ifdef TILEWORK_MATIO

#include <mutex>

#include <matio.h>
#include <zlib.h>

#include <tilework/base/detail/arithmetic.hpp>

#include "io/held/loaded.hpp"

namespace tilework::io {
namespace {

#define MATIO(function) TILEWORK_LOADED(library_, function)

/// matio goes on after damage, and tells of it only in its log.
thread_local std::string* first_complaint = nullptr;

void note_complaint(int level, char* message) {
  if (first_complaint == nullptr) {
    fmt::print(stderr, "matio: {}\n", message);  // The program's own call.
  } else if (first_complaint->empty() && level <= MATIO_LOG_LEVEL_CRITICAL) {
    *first_complaint = message;
  }
}

bool is_numeric(const matvar_t& variable) {
  return variable.rank == 2 && variable.class_type >= MAT_C_SPARSE && variable.class_type <= MAT_C_UINT64;
}

class MatFile {
 public:
  explicit MatFile(const Input& input) : input_(input), library_(load_library(input, TILEWORK_MATIO)) {
    first_complaint = &complaint_;
    MATIO(Mat_LogInitFunc)("matio", note_complaint);
    file_.reset(MATIO(Mat_Open)(input.path().c_str(), MAT_ACC_RDONLY));
  }
  MatFile(const MatFile&) = delete;
  MatFile& operator=(const MatFile&) = delete;
  ~MatFile() {
    file_.reset();  // Closing a damaged file complains too.
    first_complaint = nullptr;
  }

  HeldValues read(const ReadOptions& options) {
    require(file_ != nullptr);
    std::vector<Variable> variables;
    while (const Owned header = own(MATIO(Mat_VarReadNextInfo)(file_.get()))) {
      for_each_matrix(header.get(), "", [&](const std::string& name, const matvar_t& matrix) {
        variables.push_back({name, matrix.dims[0] * matrix.dims[1] <= 1});
      });
    }
    require(true);
    const std::string name = variables[choose_variable(input_, options, variables)].name;
    const Owned whole = own(MATIO(Mat_VarRead)(file_.get(), name.substr(0, name.find('.')).c_str()));
    require(whole != nullptr);
    std::optional<HeldValues> values;
    for_each_matrix(whole.get(), "", [&](const std::string& other, const matvar_t& matrix) {
      if (other == name) values = convert(matrix);
    });
    require(values.has_value());
    return std::move(*values);
  }

 private:
  using Owned = std::unique_ptr<matvar_t, decltype(&Mat_VarFree)>;

  Owned own(matvar_t* variable) const { return {variable, MATIO(Mat_VarFree)}; }

  void require(bool is_whole) const {
    if (is_whole && complaint_.empty()) return;
    input_.refuse(0, "is truncated or damaged, or is no .mat file{}",
                  complaint_.empty() ? "" : ": " + excerpt(complaint_));
  }

  /// Descends into structs of one element.
  void for_each_matrix(matvar_t* variable, const std::string& prefix,
                       FunctionRef<void(const std::string&, const matvar_t&)> visit) const {
    if (variable == nullptr || variable->name == nullptr || variable->dims == nullptr || *variable->name == '\0')
      return;
    const std::string name = prefix + variable->name;
    if (is_numeric(*variable)) visit(name, *variable);
    if (variable->class_type != MAT_C_STRUCT || variable->data == nullptr || variable->rank != 2 ||
        variable->dims[0] * variable->dims[1] != 1)
      return;
    for (unsigned k = 0; k < MATIO(Mat_VarGetNumberOfFields)(variable); ++k)
      for_each_matrix(MATIO(Mat_VarGetStructFieldByIndex)(variable, k, 0), name + ".", visit);
  }

  std::vector<double> widened(const void* data, matio_types type, std::size_t count) const {
    std::vector<double> values;
    if (count == 0) return values;
    require(data != nullptr);
    require_memory(input_.location(0) + ": its matrix", static_cast<double>(count) * sizeof(double));
    const auto take = [&]<class Stored>(matio_types candidate, Stored /*zero*/) {
      if (type == candidate) values.assign(static_cast<const Stored*>(data), static_cast<const Stored*>(data) + count);
      return type == candidate;
    };
    require(take(MAT_T_DOUBLE, double{}) || take(MAT_T_SINGLE, float{}) || take(MAT_T_INT8, std::int8_t{}) ||
            take(MAT_T_UINT8, std::uint8_t{}) || take(MAT_T_INT16, std::int16_t{}) ||
            take(MAT_T_UINT16, std::uint16_t{}) || take(MAT_T_INT32, std::int32_t{}) ||
            take(MAT_T_UINT32, std::uint32_t{}) || take(MAT_T_INT64, std::int64_t{}) ||
            take(MAT_T_UINT64, std::uint64_t{}));
    return values;
  }

  HeldValues convert(const matvar_t& matrix) const {
    HeldValues values{.extents = {static_cast<Index>(matrix.dims[0]), static_cast<Index>(matrix.dims[1])},
                      .is_sparse = matrix.class_type == MAT_C_SPARSE,
                      .is_complex = matrix.isComplex != 0,
                      .is_single = matrix.class_type == MAT_C_SINGLE};
    const void* data = matrix.data;
    std::size_t count = matrix.dims[0] * matrix.dims[1];
    if (values.is_sparse) {
      const auto* const sparse = static_cast<const mat_sparse_t*>(data);
      require(sparse != nullptr && sparse->jc != nullptr && sparse->njc == matrix.dims[1] + 1);
      count = sparse->jc[matrix.dims[1]];
      require(count <= sparse->nir && count <= sparse->ndata && (count == 0 || sparse->ir != nullptr));
      values.rows.assign(sparse->ir, sparse->ir + count);
      values.cols = expand_pointers(input_, std::vector<Index>(sparse->jc, sparse->jc + sparse->njc), 0,
                                    static_cast<Index>(count));
      data = sparse->data;
    }
    if (values.is_complex && count > 0) {
      require(data != nullptr);
      const auto* const parts = static_cast<const mat_complex_split_t*>(data);
      values.imaginary_parts = widened(parts->Im, matrix.data_type, count);
      data = parts->Re;
    }
    values.real_parts = widened(data, matrix.data_type, count);
    return values;
  }

  const Input& input_;
  void* const library_;
  std::string complaint_;
  std::unique_ptr<mat_t, decltype(&Mat_Close)> file_{nullptr, MATIO(Mat_Close)};
};

/// Whether the next bytes are a whole zlib stream, with the right checksum.
bool inflates(Input& input, std::size_t bytes) {
  z_stream stream{};
  if (inflateInit(&stream) != Z_OK) return false;
  const std::unique_ptr<z_stream, int (*)(z_stream*)> guard(&stream, inflateEnd);
  std::vector<Bytef> discarded(256 * kib);
  int status = Z_OK;
  while (status == Z_OK) {
    if (stream.avail_in == 0) {
      const std::string_view piece = input.take(std::min(bytes, discarded.size()));
      bytes -= piece.size();
      stream.next_in = reinterpret_cast<Bytef*>(const_cast<char*>(piece.data()));
      stream.avail_in = piece.size();
    }
    stream.next_out = discarded.data();
    stream.avail_out = discarded.size();
    status = inflate(&stream, Z_NO_FLUSH);
  }
  return status == Z_STREAM_END;
}

/// matio does not test checksums, and would fill the missing end of a version 5 file with whatever is in memory. Each
/// element states its length.
void require_whole_elements(const Input& named) {
  constexpr Index header_bytes = 128;
  constexpr Index tag_bytes = 8;
  Input input(named.path());
  const std::string_view header = input.take(header_bytes);
  const bool is_swapped = header.ends_with(std::string_view("\1\0MI", 4));
  if (!is_swapped && !header.ends_with(std::string_view("\0\1IM", 4))) return;
  const auto size = static_cast<Index>(std::filesystem::file_size(named.path()));
  Index end = header_bytes;
  while (end + tag_bytes <= size) {
    input.seek(end);
    std::array<std::uint32_t, 2> tag{};
    input.take(tag_bytes).copy(reinterpret_cast<char*>(tag.data()), tag_bytes);
    if (is_swapped) tag = {__builtin_bswap32(tag[0]), __builtin_bswap32(tag[1])};
    end += tag_bytes + tag[1];
    if (tag[0] == MAT_T_COMPRESSED && end <= size && !inflates(input, tag[1]))
      input.refuse(0, "its compressed data is damaged");
  }
  if (end > size) input.refuse(0, "the file is truncated: it has {} bytes, but a variable ends at {}", size, end);
}

}  // namespace

HeldValues read_mat(const Input& input, const ReadOptions& options) {
  if (!input.is_seekable()) input.refuse(0, "a .mat file must be a plain file, neither a pipe nor gzipped");
  require_whole_elements(input);
  static std::mutex lock;  // HDF5 is not thread-safe.
  const std::lock_guard guard(lock);
  return MatFile(input).read(options);
}

}  // namespace tilework::io

#else

tilework::io::HeldValues tilework::io::read_mat(const Input& input, const ReadOptions& /*options*/) {
  input.refuse(0, "reading a .mat file needs matio; install libmatio-dev, and build Tilework again");
}

#endif
