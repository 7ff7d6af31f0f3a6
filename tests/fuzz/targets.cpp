#include "fuzz/targets.h"

#include <lacuna/compute/executor.h>
#include <lacuna/core/error.h>
#include <lacuna/core/json.h>
#include <lacuna/core/yaml.h>
#include <lacuna/io/descriptor.h>
#include <lacuna/io/matrix_file.h>
#include <lacuna/io/safetensors.h>
#include <lacuna/io/table.h>

#include <sys/mman.h>

#include <algorithm>
#include <array>
#include <bit>
#include <stdexcept>

namespace lacuna::fuzz {
namespace {

void require(bool holds, const char* claim) {
  if (!holds) throw std::logic_error(std::string("not so: ") + claim);
}

template <class Read>
auto unless_refused(Read read) -> std::optional<decltype(read())> {
  try {
    return read();
  } catch (const InputError&) {
    return std::nullopt;
  }
}

// A path for the readers that take one, without a disk.
class MemoryFile {
 public:
  explicit MemoryFile(std::string_view bytes) : file_(memfd_create("fuzz", MFD_CLOEXEC)) {
    file_.write(bytes, path());
  }
  std::string path() const { return "/proc/self/fd/" + std::to_string(file_.get()); }

 private:
  Descriptor file_;
};

void compare_row(const Table& whole, Index row, const Table& piece, Index row_in_piece) {
  require(piece.line(row_in_piece) == whole.line(row), "a streamed row has the same line");
  for (Index col = 0; col < whole.cols(); ++col) {
    require(piece.cell(row_in_piece, col) == whole.cell(row, col), "a streamed cell is the same");
    const auto number =
        unless_refused([&] { return whole.number(row, col); }).value_or(std::nullopt);
    const auto streamed = piece.number_if_clear(row_in_piece, col);
    require(std::bit_cast<std::uint64_t>(number.value_or(-7)) ==
                std::bit_cast<std::uint64_t>(streamed.value_or(-7)),
            "a streamed number is the same");
  }
}

void fuzz_table(std::string_view bytes) {
  static Executor executor(1);
  const MemoryFile file(bytes);
  const std::array<TableFormat, 3> formats{
      TableFormat{}, TableFormat{.header_line = 2},
      TableFormat{
          .delimiter = ';', .decimal = ',', .encoding = Encoding::windows1252, .header_line = 0}};
  for (const TableFormat& format : formats) {
    const auto whole = unless_refused([&] { return parse_table(bytes, "t", format, executor); });
    if (!whole) continue;
    TableReader reader(file.path(), format, executor);
    require(reader.header().names() == whole->names(), "streamed columns are the same");
    require(reader.rows() == whole->rows(), "streamed rows are as many");
    for (Index row = 0; const auto piece = reader.next(3);) {
      for (Index i = 0; i < piece->rows(); ++i) compare_row(*whole, row++, *piece, i);
    }
  }
}

std::string_view values_of_row(const MatrixData& data, Index row) {
  const float* first = data.is_sparse ? data.sparse.values.data() + data.sparse.starts[row]
                                      : data.dense.view().row(row);
  const Index count = data.is_sparse ? data.sparse.row_size(row) : data.cols();
  return {reinterpret_cast<const char*>(first), count * sizeof(float)};
}

void check_matrix(std::string_view bytes, const std::string& path, const MatrixFormat& format) {
  const auto whole = unless_refused([&] { return parse_matrix(bytes, "m", format); });
  if (!whole) return;
  if (whole->is_sparse) whole->sparse.validate();
  MatrixReader reader(path, format);
  require(reader.info().shape == whole->shape, "the streamed shape is the same");
  for (Index row = 0; const auto piece = reader.next(1 + whole->rows() / 3);) {
    for (Index i = 0; i < piece->rows(); ++i) {
      require(values_of_row(*piece, i) == values_of_row(*whole, row++),
              "a streamed row is the same");
    }
  }
}

void fuzz_numpy(std::string_view bytes) {
  const MemoryFile file(bytes);
  check_matrix(bytes, file.path(), {});
  unless_refused([&] { return read_vector(file.path()); });
}

void fuzz_text_matrix(std::string_view bytes) {
  const MemoryFile file(bytes);
  check_matrix(bytes, file.path(), {});
  check_matrix(bytes, file.path(), {.repeats = Repeats::refuse, .svmlight_cols = 5});
}

void fuzz_safetensors(std::string_view bytes) {
  constexpr FileKind kKind{"lacuna.test"};
  const auto file =
      unless_refused([&] { return SafetensorsFile::from_bytes(std::string(bytes), "s", kKind); });
  if (!file) return;
  SafetensorsWriter writer(kKind);
  for (const auto& [name, tensor] : file->tensors()) writer.add(name, tensor);
  require(SafetensorsFile::from_bytes(writer.to_bytes(), "s", kKind).tensors().size() ==
              file->tensors().size(),
          "what was read can be written");
}

void fuzz_config(std::string_view bytes) {
  if (const auto value = unless_refused([&] { return parse_yaml(bytes); })) {
    to_yaml(*value);
    parse_json(to_json(*value), "written JSON");
  }
  if (const auto value = unless_refused([&] { return parse_json(bytes, "j"); })) {
    parse_json(to_json(*value), "written JSON");
  }
  unless_refused([&] {
    Value root =
        Value::map({{"heads", Value::map({{"a.b", Value::map({{"hidden", Value::list({1, 2})}})}})},
                    {"optimizer", "adam"}});
    apply_assignment(root, bytes);
    return root;
  });
}

constexpr std::array<Target, 5> kTargets{{
    {"table", "tests/fuzz/seeds/table", fuzz_table},
    {"numpy", "tests/fixtures/numpy", fuzz_numpy},
    {"text_matrix", "tests/fuzz/seeds/text_matrix", fuzz_text_matrix},
    {"safetensors", "tests/fixtures/safetensors", fuzz_safetensors},
    {"config", "tests/fuzz/seeds/config", fuzz_config},
}};

}  // namespace

std::span<const Target> targets() { return kTargets; }

}  // namespace lacuna::fuzz
