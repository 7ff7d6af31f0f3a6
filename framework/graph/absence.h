#pragma once

#include <string>
#include <string_view>

namespace lacuna {

/// Why a gradient is absent. Where several hold, the last in this order is reported.
enum class Reason {
  no_path,     ///< Nothing that is minimised depends on it.
  frozen,      ///< It is frozen, or lies behind a stop-gradient.
  no_label,    ///< The losses that depend on it have no label in this batch.
  no_feature,  ///< Its input feature is not in this batch.
};
constexpr int kReasonCount = 4;

/// "no label", "no path to a loss", ...
std::string_view name_of(Reason reason);

/// Whether another batch could make the gradient present.
constexpr bool depends_on_batch(Reason reason) { return reason >= Reason::no_label; }

/// A reason, with what it is about. The texts are borrowed.
struct Absence {
  Reason reason = Reason::no_path;
  std::string_view subject;  ///< The name of the parameter or node.
  std::string_view advice;   ///< What to do about it, if anything.

  /// "the gradient of 'bias' is absent: no path to a loss"
  std::string explain() const;
};

}  // namespace lacuna
