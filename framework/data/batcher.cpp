#include <lacuna/core/error.h>
#include <lacuna/data/batcher.h>

#include <fmt/core.h>

#include <algorithm>

namespace lacuna {
namespace {

// Gathers a list that has an item for each entry of `matrix`, or is empty.
template <class T>
void gather_entries(const SparseMatrix& matrix, const std::vector<T>& source,
                    std::span<const Index> rows, std::vector<T>& target) {
  target.clear();
  if (source.empty()) return;
  for (const Index row : rows) {
    target.insert(target.end(), source.begin() + matrix.starts[row],
                  source.begin() + matrix.starts[row + 1]);
  }
}

void gather_sparse_rows(const SparseMatrix& source, std::span<const Index> rows,
                        SparseMatrix& target) {
  target.cols = source.cols;
  target.starts.assign(1, 0);
  for (const Index row : rows) target.starts.push_back(target.starts.back() + source.row_size(row));
  gather_entries(source, source.columns, rows, target.columns);
  gather_entries(source, source.values, rows, target.values);
}

void gather_labels(const Labels& source, std::span<const Index> rows, Labels& target) {
  gather_sparse_rows(source.cells, rows, target.cells);
  gather_entries(source.cells, source.censors, rows, target.censors);
  gather_entries(source.cells, source.weights, rows, target.weights);
}

void check_row_numbers(std::span<const Index> rows, Index count) {
  for (const Index row : rows) {
    if (row < 0 || row >= count) {
      throw InputError(fmt::format("there is no row {} among {} rows", row, count));
    }
  }
}

}  // namespace

Labels select_rows(const Labels& labels, std::span<const Index> rows) {
  check_row_numbers(rows, labels.cells.rows());
  Labels selected;
  gather_labels(labels, rows, selected);
  return selected;
}

Batcher::Batcher(const Dataset& source, Take take)
    : source_(&source), take_(take), dense_(source.features.size()) {
  batch_.features.resize(source.features.size());
  if (take != Take::features) batch_.labels.resize(source.labels.size());
  for (std::size_t group = 0; group < source.features.size(); ++group) {
    if (source.features[group].is_sparse()) batch_.features[group].values = SparseMatrix();
  }
}

const Dataset& Batcher::gather(std::span<const Index> rows) {
  check_row_numbers(rows, source_->rows());
  for (std::size_t group = 0; group < batch_.features.size(); ++group) {
    const Features& source = source_->features[group];
    Features& target = batch_.features[group];
    if (source.is_sparse()) {
      gather_sparse_rows(source.sparse(), rows, std::get<SparseMatrix>(target.values));
    } else {
      const ConstMatrixView all = source.dense();
      Matrix& dense = dense_[group];
      dense.resize(std::ssize(rows), all.cols);
      for (Index i = 0; i < dense.rows(); ++i)
        std::copy_n(all.row(rows[i]), all.cols, dense.row(i));
      target.values = SharedMatrix(dense, nullptr);
    }
    target.lengths.clear();
    if (source.lengths.empty()) continue;
    for (const Index row : rows) target.lengths.push_back(source.lengths[row]);
  }
  for (std::size_t head = 0; head < batch_.labels.size(); ++head) {
    gather_labels(source_->labels[head], rows, batch_.labels[head]);
    if (take_ == Take::unweighted_labels) batch_.labels[head].weights.clear();
  }
  return batch_;
}

}  // namespace lacuna
