#pragma once

#include <lacuna/core/index.h>

namespace lacuna::test {

/// Counts the calls of operator new, on any thread, while it lives. Matrices of 1 MiB or more are
/// mapped and not counted, so keep them smaller.
///
/// A call is Lacuna's own if the nearest caller outside the C++ runtime is in this program. Calls
/// from within the shared libraries of oneDNN and TBB are not.
class AllocationCounter {
 public:
  AllocationCounter();
  ~AllocationCounter();
  AllocationCounter(const AllocationCounter&) = delete;
  AllocationCounter& operator=(const AllocationCounter&) = delete;

  Index own() const;

 private:
  Index own_before_;
};

}  // namespace lacuna::test
