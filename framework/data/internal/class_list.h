#pragma once

#include <lacuna/core/index.h>

#include <map>
#include <optional>
#include <string>
#include <vector>

namespace lacuna::data {

/// The classes of one task: those that were stated, or else those that turn up.
class ClassList {
 public:
  explicit ClassList(std::vector<std::string> stated);

  /// A class's number for now, or nothing if classes were stated and this is not one.
  std::optional<Index> add(std::string_view text);

  /// Puts classes that were not stated in order, and returns the final index for each number.
  std::vector<Index> settle();

  const std::vector<std::string>& names() const { return names_; }
  bool is_stated() const { return is_stated_; }
  /// After `settle`: whether the order means something.
  bool is_ordered() const { return is_ordered_; }

 private:
  std::vector<std::string> names_;
  std::map<std::string, Index, std::less<>> numbers_;
  bool is_stated_;
  bool is_ordered_ = true;
};

}  // namespace lacuna::data
