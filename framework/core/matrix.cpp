#include <lacuna/core/error.h>
#include <lacuna/core/matrix.h>

#include <fmt/core.h>
#include <sys/mman.h>

#include <algorithm>
#include <limits>
#include <new>
#include <utility>

namespace lacuna {
namespace {

constexpr std::align_val_t kVectorAlignment{64};
constexpr Index kHugePage = Index{2} << 20;

Index element_count(Index rows, Index cols) {
  constexpr Index kMost = std::numeric_limits<Index>::max() / 16;
  if (rows < 0 || cols < 0 || (cols > 0 && rows > kMost / cols)) {
    throw InputError(fmt::format("a matrix cannot have the shape [{}, {}]", rows, cols));
  }
  return rows * cols;
}

// Maps zeros that start on a huge page's boundary, which mmap alone does not promise.
float* map_huge_pages(Index bytes) {
  void* mapping =
      mmap(nullptr, bytes + kHugePage, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
  if (mapping == MAP_FAILED) throw std::bad_alloc();
  void* start = mapping;
  std::size_t space = bytes + kHugePage;
  std::align(kHugePage, bytes, start, space);
  const Index lead = static_cast<char*>(start) - static_cast<char*>(mapping);
  if (lead > 0) munmap(mapping, lead);
  munmap(static_cast<char*>(start) + bytes, kHugePage - lead);
#ifdef MADV_HUGEPAGE
  madvise(start, bytes, MADV_HUGEPAGE);
#endif
  return static_cast<float*>(start);
}

}  // namespace

void Matrix::Release::operator()(float* data) const {
  if (mapped_bytes > 0) {
    munmap(data, mapped_bytes);
  } else {
    ::operator delete(data, kVectorAlignment);
  }
}

Matrix::Storage Matrix::allocate_zeros(Index count) {
  const Index bytes = count * Index{sizeof(float)};
  if (bytes == 0) return {};
  if (bytes >= kHugePage / 2) {
    const Index mapped = round_up(bytes, kHugePage);
    return {map_huge_pages(mapped), Release{static_cast<std::size_t>(mapped)}};
  }
  Storage storage(static_cast<float*>(::operator new(bytes, kVectorAlignment)), Release{0});
  std::fill_n(storage.get(), count, 0.0F);
  return storage;
}

Matrix::Matrix(Index rows, Index cols) { resize(rows, cols); }

Matrix::Matrix(std::initializer_list<std::initializer_list<float>> rows)
    : Matrix(std::ssize(rows), std::empty(rows) ? 0 : std::ssize(*rows.begin())) {
  float* next = data();
  for (const auto& values : rows) {
    if (std::ssize(values) != cols_) throw InputError("the rows of a matrix must be equally long");
    next = std::ranges::copy(values, next).out;
  }
}

Matrix::Matrix(ConstMatrixView source) { assign(source); }

Matrix& Matrix::operator=(const Matrix& other) {
  if (this != &other) assign(other);
  return *this;
}

Matrix& Matrix::operator=(Matrix&& other) noexcept {
  Matrix(std::move(other)).swap(*this);
  return *this;
}

void Matrix::resize(Index rows, Index cols) {
  const Index count = element_count(rows, cols);
  if (count > capacity_) {
    const Index capacity = capacity_ == 0 ? count : count + count / 2;
    storage_ = allocate_zeros(capacity);
    capacity_ = capacity;
  }
  rows_ = rows;
  cols_ = cols;
}

void Matrix::assign(ConstMatrixView source) {
  resize(source.rows, source.cols);
  copy(source, view());
}

void Matrix::swap(Matrix& other) noexcept {
  std::swap(storage_, other.storage_);
  std::swap(capacity_, other.capacity_);
  std::swap(rows_, other.rows_);
  std::swap(cols_, other.cols_);
}

SharedMatrix::SharedMatrix(Matrix matrix) {
  auto owned = std::make_shared<const Matrix>(std::move(matrix));
  view_ = owned->view();
  owner_ = std::move(owned);
}

void fill(MatrixView target, float value) {
  if (target.stride == target.cols) target = {target.data, 1, target.size()};
  for (Index r = 0; r < target.rows; ++r) std::fill_n(target.row(r), target.cols, value);
}

void copy(ConstMatrixView source, MatrixView target) {
  if (source.rows != target.rows || source.cols != target.cols) {
    throw InputError(fmt::format("cannot copy a [{}, {}] matrix into a [{}, {}] one", source.rows,
                                 source.cols, target.rows, target.cols));
  }
  if (source.stride == source.cols && target.stride == target.cols) {
    std::copy_n(source.data, source.size(), target.data);
    return;
  }
  for (Index r = 0; r < source.rows; ++r) std::copy_n(source.row(r), source.cols, target.row(r));
}

}  // namespace lacuna
