#include <lacuna/graph/presence.h>

namespace lacuna {

void Presence::reset(Index rows, Index cols) {
  extent_ = Extent::nothing;
  reason_ = Reason::no_path;
  rows_ = rows;
  cols_ = cols;
  row_set_.reset(rows);
}

std::span<const Id> Presence::columns() const {
  column_set_.reset(cols_);
  if (splits_rows()) {
    for_each_cell([&](Index, Index col) { column_set_.insert(col); });
  } else if (!is_absent()) {
    for (Index col = 0; col < cols_; ++col) column_set_.insert(col);
  }
  return column_set_.members();
}

void Presence::add_all() {
  if (rows_ > 0) {
    extent_ = Extent::everything;
  } else {
    add_reason(Reason::no_label);  // a node with a row for each label, in a batch with none
  }
}

void Presence::add_row(Index row) {
  if (is_full()) return;
  extent_ = std::max(extent_, Extent::some_rows);
  row_set_.insert(row);
  if (splits_rows()) std::fill_n(&cells_[row * cols_], cols_, 1);
}

void Presence::add_run(Index row, Index first_col, Index count) {
  if (is_full() || count <= 0) return;
  if (count == cols_) return add_row(row);
  if (!splits_rows()) {
    cells_.assign(rows_ * cols_, 0);
    for_each_row([&](Index whole) { std::fill_n(&cells_[whole * cols_], cols_, 1); });
    extent_ = Extent::some_cells;
  }
  row_set_.insert(row);
  std::fill_n(&cells_[row * cols_ + first_col], count, 1);
}

void Presence::add(const Presence& other) {
  if (other.splits_rows()) {
    other.for_each_run([&](Index row, Index first, Index count) { add_run(row, first, count); });
  } else {
    add_rows_of(other);
  }
}

void Presence::add_rows_of(const Presence& other) {
  if (other.is_full()) {
    add_all();
  } else {
    other.for_each_row([&](Index row) { add_row(row); });
  }
}

void Presence::add_columns_of(const Presence& other) {
  if (other.is_absent()) return;
  if (!other.splits_rows()) return add_all();
  for (const Index col : other.columns()) {
    for (Index row = 0; row < rows_; ++row) add_cell(row, col);
  }
}

void Presence::add_reshaped(const Presence& other) {
  if (other.is_full()) return add_all();
  // Runs that touch are joined first, so that a row which they cover is added whole.
  Index begin = 0;
  Index end = 0;
  const auto add_joined = [&] {
    while (begin < end) {
      const Index count = std::min(end - begin, cols_ - begin % cols_);
      add_run(begin / cols_, begin % cols_, count);
      begin += count;
    }
  };
  other.for_each_run([&](Index row, Index first_col, Index count) {
    const Index first = row * other.cols() + first_col;
    if (first != end) {
      add_joined();
      begin = first;
    }
    end = first + count;
  });
  add_joined();
}

}  // namespace lacuna
