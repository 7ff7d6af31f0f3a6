#pragma once

#include <lacuna/core/index.h>

#include <string>
#include <vector>

namespace lacuna::data {

/// Warnings, in which the many cases of one oddity become a count and a few examples.
class Notices {
 public:
  void add(const std::string& warning);
  /// Counts a row under `what`. The result reads "WHAT (12 rows: EXAMPLE, EXAMPLE, ...)".
  void count(const std::string& what, const std::string& example);

  std::vector<std::string> warnings() const;

 private:
  struct Notice {
    std::string what;
    Index rows = 0;
    std::vector<std::string> examples;
  };
  Notice& find(const std::string& what);

  std::vector<Notice> notices_;
};

}  // namespace lacuna::data
