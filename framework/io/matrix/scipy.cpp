#include <lacuna/core/error.h>
#include <lacuna/core/text.h>
#include <lacuna/io/matrix/npz_archive.h>
#include <lacuna/io/matrix/sparse_entries.h>

#include <fmt/core.h>

namespace lacuna::matrix_io {
namespace {

[[noreturn]] void refuse_sparse(const std::string& name, std::string_view sign) {
  throw InputError(fmt::format("{}: the sparse matrix is damaged: {}", name, sign));
}

// Reads `out.size()` indices, which must be below `limit`.
void read_indices(NpyStream& array, Index limit, std::span<Id> out) {
  std::vector<Index> wide;
  for (std::size_t at = 0; at < out.size(); at += wide.size()) {
    wide.resize(std::min(NpyStream::kItemsAtOnce, out.size() - at));
    array.read(std::span(wide));
    for (std::size_t i = 0; i < wide.size(); ++i) {
      if (wide[i] < 0 || wide[i] >= limit) {
        refuse_sparse(array.name(),
                      fmt::format("the index {} is out of range for a size of {}", wide[i], limit));
      }
      out[at + i] = static_cast<Id>(wide[i]);
    }
  }
}

// The three arrays of CSR or CSC, read in step. A line is a row of one and a column of the other.
class CompressedLines {
 public:
  CompressedLines(const NpzArchive& archive, Index lines, Index line_length)
      : name_(archive.name()),
        starts_(archive.open("indptr")),
        indices_(archive.open("indices")),
        values_(archive.open("data")),
        lines_left_(lines),
        line_length_(line_length) {
    if (starts_.header().items != lines + 1 || indices_.header().items != values_.header().items) {
      refuse_sparse(name_, "the lengths of indptr, indices and data do not fit its shape");
    }
    starts_.read(std::span(&next_entry_, 1));
    if (next_entry_ != 0) refuse_sparse(name_, "indptr does not start at 0");
  }

  void read(Index count, SparseMatrix& out) {
    require_sparse_memory(count, 0, name_);
    out.starts.assign(count + 1, next_entry_);
    starts_.read(std::span(out.starts).subspan(1));
    lines_left_ -= count;
    const Index end = out.starts.back();
    const Index stored = values_.header().items;
    if (!std::ranges::is_sorted(out.starts) || end > stored ||
        (lines_left_ == 0 && end != stored)) {
      refuse_sparse(name_, "indptr does not ascend to the number of entries");
    }
    for (Index& start : out.starts) start -= next_entry_;
    next_entry_ = end;

    require_sparse_memory(count, out.starts.back(), name_);
    out.columns.resize(out.starts.back());
    out.values.resize(out.starts.back());
    read_indices(indices_, line_length_, out.columns);
    values_.read(std::span(out.values));
    if (lines_left_ > 0) return;
    for (NpyStream* array : {&starts_, &indices_, &values_}) array->finish();
  }

 private:
  std::string name_;
  NpyStream starts_;
  NpyStream indices_;
  NpyStream values_;
  Index lines_left_;
  Index line_length_;
  Index next_entry_ = 0;
};

class CsrRows final : public RowSource {
 public:
  CsrRows(const NpzArchive& archive, const std::vector<Index>& shape, EntryRules rules)
      : RowSource({.shape = shape, .is_sparse = true}),
        lines_(archive, shape[0], shape[1]),
        rules_(std::move(rules)) {}

 private:
  void read(Index first_row, MatrixData& rows) override {
    lines_.read(rows.rows(), rows.sparse);
    make_canonical(rows.sparse, rules_, first_row);
  }

  CompressedLines lines_;
  EntryRules rules_;
};

SparseEntries read_csc(const NpzArchive& archive, Index rows, Index cols) {
  SparseMatrix transposed;
  CompressedLines(archive, cols, rows).read(cols, transposed);
  SparseEntries entries;
  entries.reserve(rows, transposed.entries(), archive.name());
  entries.rows = std::move(transposed.columns);
  entries.values = std::move(transposed.values);
  for (Id col = 0; col < cols; ++col) entries.columns.resize(transposed.starts[col + 1], col);
  return entries;
}

SparseEntries read_coo(const NpzArchive& archive, Index rows, Index cols) {
  NpyStream values = archive.open("data");
  const Index count = values.header().items;
  SparseEntries entries;
  entries.reserve(rows, count, archive.name());
  const auto read_axis = [&](const std::string& axis, Index limit, std::vector<Id>& out) {
    NpyStream array = archive.open(axis);
    if (array.header().items != count)
      refuse_sparse(array.name(), "its length is not that of data");
    out.resize(count);
    read_indices(array, limit, out);
    array.finish();
  };
  read_axis("row", rows, entries.rows);
  read_axis("col", cols, entries.columns);
  entries.values.resize(count);
  values.read(std::span(entries.values));
  values.finish();
  return entries;
}

std::string read_layout_name(const NpzArchive& archive) {
  NpyStream array = archive.open("format");
  std::string layout(array.read_stored(1));
  array.finish();
  std::erase(layout, '\0');  // which also makes ASCII of UTF-32
  return layout;
}

std::vector<Index> read_sparse_shape(const NpzArchive& archive) {
  NpyStream array = archive.open("shape");
  if (array.header().items != 2) {
    throw InputError(archive.name() + ": a sparse array must have 2 dimensions; reshape it");
  }
  std::vector<Index> shape(2);
  array.read(std::span(shape));
  array.finish();
  check_shape(shape, archive.name());
  return shape;
}

}  // namespace

std::unique_ptr<RowSource> open_npz(const InputFile& input, const MatrixFormat& format) {
  const NpzArchive archive(input);
  if (!archive.is_sparse()) return open_dense(archive.open_only_array(), nullptr, format);

  const std::string layout = read_layout_name(archive);
  const std::vector<Index> shape = read_sparse_shape(archive);
  const EntryRules rules{input.name(), format.repeats};
  if (layout == "csr") return std::make_unique<CsrRows>(archive, shape, rules);
  if (layout != "csc" && layout != "coo") {
    input.fail(
        fmt::format("the sparse layout {} cannot be read; convert it in Python: "
                    "scipy.sparse.save_npz('csr.npz', scipy.sparse.load_npz('{}').tocsr())",
                    quote(layout), input.name()));
  }
  const auto read_entries = layout == "csc" ? read_csc : read_coo;
  return rows_in_memory(read_entries(archive, shape[0], shape[1]).assemble(shape, rules));
}

}  // namespace lacuna::matrix_io
