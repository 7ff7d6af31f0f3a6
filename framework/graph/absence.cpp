#include <lacuna/core/text.h>
#include <lacuna/graph/absence.h>

#include <fmt/core.h>

#include <array>

namespace lacuna {

std::string_view name_of(Reason reason) {
  constexpr std::array<std::string_view, kReasonCount> kNames{"no path to a loss", "frozen",
                                                              "no label", "no feature"};
  return kNames.at(static_cast<std::size_t>(reason));
}

std::string Absence::explain() const {
  constexpr std::array<std::string_view, kReasonCount> kDetails{"", " or behind a stop-gradient",
                                                                " in this batch", " in this batch"};
  return fmt::format("the gradient{} is absent: {}{}{}{}",
                     subject.empty() ? "" : " of " + quote(subject), name_of(reason),
                     kDetails.at(static_cast<std::size_t>(reason)), advice.empty() ? "" : "; ",
                     advice);
}

}  // namespace lacuna
