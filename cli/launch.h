#pragma once

#include <lacuna/core/function_ref.h>
#include <lacuna/core/value.h>
#include <lacuna/train/distributed/collective.h>

#include <memory>
#include <string>
#include <string_view>

namespace lacuna::cli {

/// How this process was started: alone, or as one rank of several. Keep it until the last message
/// is printed, because the launcher ends all ranks once one has exited with an error.
class Launch {
 public:
  /// Runs `body`, with the ranks if there are several and the command trains. Then only rank 0
  /// prints, and an error on any rank is thrown on all.
  int run(std::string_view command, FunctionRef<int(Collective*)> body);

 private:
  std::unique_ptr<Collective> ranks_;
};

/// A line about what the ranks of a run sent each other; nothing if it had only one.
std::string describe_traffic(const Value& metrics);

}  // namespace lacuna::cli
