#include <lacuna/core/error.h>
#include <lacuna/core/text.h>
#include <lacuna/io/file_limits.h>
#include <lacuna/io/matrix/npy_header.h>
#include <lacuna/io/matrix/row_source.h>
#include <lacuna/io/text_stream.h>

#include <fmt/core.h>

#include <bit>
#include <charconv>

namespace lacuna::matrix_io {
namespace {

// Reads the Python literal {'descr': '<f4', 'fortran_order': False, 'shape': (2, 3), }.
class NpyDescription {
 public:
  NpyDescription(std::string_view text, const std::string& name) : rest_(text), name_(name) {}

  NpyHeader parse() {
    unsigned seen = 0;
    expect("{");
    while (!take("}")) {
      const std::string_view key = string();
      expect(":");
      if (key == "descr") {
        read_type();
        seen |= 1U;
      } else if (key == "fortran_order") {
        header_.is_fortran = take("True");
        if (!header_.is_fortran) expect("False");
        seen |= 2U;
      } else if (key == "shape") {
        read_shape();
        seen |= 4U;
      } else {
        damaged();
      }
      take(",");
    }
    if (seen != 7U) damaged();
    return header_;
  }

 private:
  bool take(std::string_view token) {
    rest_ = trim(rest_);
    if (!rest_.starts_with(token)) return false;
    rest_.remove_prefix(token.size());
    return true;
  }
  void expect(std::string_view token) {
    if (!take(token)) damaged();
  }

  std::string_view string() {
    const bool is_single = take("'");
    if (!is_single) expect("\"");
    const std::size_t end = rest_.find(is_single ? '\'' : '"');
    if (end == std::string_view::npos) damaged();
    const std::string_view text = rest_.substr(0, end);
    rest_.remove_prefix(end + 1);
    return text;
  }

  void read_shape() {
    header_.shape.clear();
    expect("(");
    while (!take(")")) {
      Index extent = 0;
      const auto [end, error] = std::from_chars(rest_.data(), rest_.data() + rest_.size(), extent);
      if (error != std::errc{} || extent < 0) damaged();
      header_.shape.push_back(extent);
      rest_.remove_prefix(end - rest_.data());
      take("L");  // from Python 2
      take(",");
    }
  }

  void read_type() {
    if (take("[")) {
      fail(
          "this is a structured array; convert it with "
          "numpy.lib.recfunctions.structured_to_unstructured(array)");
    }
    const std::string_view descr = string();
    std::string_view type = descr;
    header_.is_swapped = type.starts_with(std::endian::native == std::endian::little ? '>' : '<');
    if (type.find_first_of("<>|=") == 0) type.remove_prefix(1);
    if (type.starts_with('O')) fail("this array holds pickled objects, " + advice_on_pickle(name_));
    if (type.starts_with('c')) fail("complex values cannot be used; save array.real or abs(array)");

    int size = 0;
    const char* const end = type.data() + type.size();
    const bool has_size = type.size() > 1 && std::from_chars(type.data() + 1, end, size).ptr == end;
    header_.kind = has_size ? type[0] : '?';
    header_.item_bytes = Index{size} * (header_.kind == 'U' ? 4 : 1);
    const bool is_wide = size == 2 || size == 4 || size == 8;
    if ((header_.is_text() && size > 0) || (header_.kind == 'b' && size == 1) ||
        (header_.is_integer() && (size == 1 || is_wide)) || (header_.kind == 'f' && is_wide)) {
      return;
    }
    fail(fmt::format("the type {} cannot be read; save array.astype('float32')", quote(descr)));
  }

  [[noreturn]] void damaged() const { fail("the .npy header is damaged near " + quote(rest_)); }
  [[noreturn]] void fail(std::string_view problem) const {
    throw InputError(fmt::format("{}: {}", name_, problem));
  }

  std::string_view rest_;
  const std::string& name_;
  NpyHeader header_;
};

void check_npy_size(NpyHeader& header, Index file_bytes, const std::string& name) {
  double claimed = 1;
  for (const Index extent : header.shape) claimed *= static_cast<double>(extent);
  claimed *= static_cast<double>(header.item_bytes);
  const Index stored = file_bytes - header.data_offset;
  if (claimed == static_cast<double>(stored)) {
    header.items = stored / header.item_bytes;
    return;
  }
  check_shape(header.shape, name);
  throw InputError(fmt::format(
      "{}: the file is {}: its header claims {} of {} in all, but {} follow", name,
      claimed > static_cast<double>(stored) ? "cut off" : "damaged, or holds several arrays",
      count_of(header.shape[0], "row"), format_bytes(claimed), count_of(stored, "byte")));
}

}  // namespace

std::string advice_on_pickle(std::string_view path) {
  // A member of an archive is called "file.npz[name]".
  const std::size_t bracket = path.ends_with(']') ? path.rfind('[') : std::string_view::npos;
  const std::string member =
      bracket == std::string_view::npos
          ? ""
          : fmt::format("['{}']", path.substr(bracket + 1, path.size() - bracket - 2));
  return fmt::format(
      "and reading a pickle can run any code. If you trust the file, convert it in Python: "
      "np.save('plain.npy', np.asarray(np.load('{}', allow_pickle=True){}.tolist(), "
      "dtype='float32')), or with scipy.sparse.save_npz if it holds a sparse matrix",
      path.substr(0, bracket), member);
}

NpyHeader read_npy_header(ByteStream& stream, Index file_bytes, const std::string& name) {
  const auto take = [&](Index count) {
    std::string bytes;
    if (stream.append_to(bytes, count) < count) {
      throw InputError(name + ": the file is cut off within its .npy header");
    }
    return bytes;
  };
  const std::string start = take(8);
  if (!start.starts_with("\x93NUMPY")) throw InputError(name + ": this is not a .npy array");
  const int version = static_cast<unsigned char>(start[6]);
  if (version < 1 || version > 3) {
    throw InputError(
        fmt::format("{}: .npy version {} is unknown; 1 to 3 can be read", name, version));
  }
  const std::string digits = take(version == 1 ? 2 : 4);
  Index length = 0;
  for (std::size_t i = 0; i < digits.size(); ++i) {
    length |= Index{static_cast<unsigned char>(digits[i])} << (8 * i);
  }
  if (length > limits::kNpyHeaderBytes) {
    throw InputError(
        fmt::format("{}: the .npy header is longer than the limit of {}; is it damaged?", name,
                    format_bytes(limits::kNpyHeaderBytes)));
  }
  NpyHeader header = NpyDescription(take(length), name).parse();
  header.data_offset = std::ssize(start) + std::ssize(digits) + length;
  check_npy_size(header, file_bytes, name);
  return header;
}

}  // namespace lacuna::matrix_io
