#pragma once

#include <lacuna/core/error.h>

#include <gmock/gmock.h>

namespace lacuna::test {

/// Matches a callable that throws `Thrown` with every one of `parts` in its message.
template <class Thrown = InputError, class... Parts>
auto throws_with(const Parts&... parts) {
  return testing::ThrowsMessage<Thrown>(testing::AllOf(testing::HasSubstr(parts)...));
}

}  // namespace lacuna::test
