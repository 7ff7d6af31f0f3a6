#pragma once

#include <span>
#include <string_view>

namespace lacuna::fuzz {

/// Feeds bytes to some parsers. They may refuse them with InputError, which is caught. Any other
/// exception is a finding, as is a result that contradicts another way of reading the same bytes.
struct Target {
  std::string_view name;
  std::string_view seeds;  ///< A folder of the source tree. Findings are kept in found/NAME.
  void (*run)(std::string_view bytes);
};

std::span<const Target> targets();

}  // namespace lacuna::fuzz
