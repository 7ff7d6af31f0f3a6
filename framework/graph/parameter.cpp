#include <lacuna/core/error.h>
#include <lacuna/core/text.h>
#include <lacuna/graph/parameter.h>

#include <algorithm>

namespace lacuna {

Parameter::Parameter(std::string name, Matrix values, Units units)
    : name_(std::move(name)), owned_(std::move(values)), values_(owned_), units_(units) {}

Parameter::Parameter(std::string name, MatrixView buffer, Units units)
    : name_(std::move(name)), values_(buffer), units_(units) {
  if (buffer.stride != buffer.cols) {
    throw InputError("the buffer of the parameter " + quote(name_) + " must be contiguous");
  }
}

void Parameter::swap_values(Matrix& other) {
  if (other.rows() != values_.rows || other.cols() != values_.cols) {
    throw InputError("the parameter " + quote(name_) + " cannot take values of another shape");
  }
  if (owned_.size() > 0) {
    owned_.swap(other);
    values_ = owned_;
  } else {
    std::swap_ranges(values_.data, values_.data + values_.size(), other.data());
  }
}

}  // namespace lacuna
