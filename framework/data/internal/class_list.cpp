#include <lacuna/data/internal/class_list.h>
#include <lacuna/data/internal/words.h>

namespace lacuna::data {

ClassList::ClassList(std::vector<std::string> stated)
    : names_(std::move(stated)), is_stated_(!names_.empty()) {
  for (const std::string& name : names_) {
    numbers_.emplace(without_zero_fraction(name), std::ssize(numbers_));
  }
}

std::optional<Index> ClassList::add(std::string_view text) {
  text = without_zero_fraction(text);
  if (const auto found = numbers_.find(text); found != numbers_.end()) return found->second;
  if (is_stated_) {  // a spreadsheet saves True as TRUE
    for (const auto& [name, number] : numbers_) {
      if (same_ignoring_case(name, text)) return number;
    }
    return std::nullopt;
  }
  names_.emplace_back(text);
  return numbers_.emplace(text, std::ssize(numbers_)).first->second;
}

std::vector<Index> ClassList::settle() {
  if (!is_stated_) is_ordered_ = sort_names(names_);
  std::vector<Index> indices(names_.size());
  for (Index index = 0; index < std::ssize(names_); ++index) {
    indices[numbers_.find(without_zero_fraction(names_[index]))->second] = index;
  }
  return indices;
}

}  // namespace lacuna::data
