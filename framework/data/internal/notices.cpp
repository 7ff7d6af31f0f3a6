#include <lacuna/core/text.h>
#include <lacuna/data/internal/notices.h>

#include <fmt/core.h>

#include <algorithm>

namespace lacuna::data {
namespace {

constexpr std::size_t kMostExamples = 10;

}  // namespace

Notices::Notice& Notices::find(const std::string& what) {
  const auto found = std::ranges::find(notices_, what, &Notice::what);
  return found != notices_.end() ? *found : notices_.emplace_back(Notice{what});
}

void Notices::add(const std::string& warning) { find(warning); }

void Notices::count(const std::string& what, const std::string& example) {
  Notice& notice = find(what);
  ++notice.rows;
  if (notice.examples.size() <= kMostExamples &&
      std::ranges::count(notice.examples, example) == 0) {
    notice.examples.push_back(notice.examples.size() < kMostExamples ? example : "...");
  }
}

std::vector<std::string> Notices::warnings() const {
  std::vector<std::string> lines;
  for (const Notice& notice : notices_) {
    std::string examples;
    for (const auto& example : notice.examples)
      examples += (examples.empty() ? "" : ", ") + example;
    lines.push_back(notice.rows == 0 ? notice.what
                                     : fmt::format("{} ({}: {})", notice.what,
                                                   count_of(notice.rows, "row"), examples));
  }
  return lines;
}

}  // namespace lacuna::data
