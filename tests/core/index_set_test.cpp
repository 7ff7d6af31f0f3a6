#include <lacuna/core/index_set.h>

#include <gtest/gtest.h>
#include <rapidcheck.h>

#include <set>

namespace lacuna::test {
namespace {

Index any_below(Index limit) {
  return *rc::gen::resize(rc::kNominalSize, rc::gen::inRange<Index>(0, limit));
}

// One set lives through several limits, as it does from batch to batch.
void behaves_like_a_sorted_set() {
  IndexSet set;
  for (int round = 0; round < 4; ++round) {
    const Index limit = *rc::gen::element(1, 63, 64, 65, 4095, 4096, 4097, 300'000);
    set.reset(limit);
    std::set<Id> expected;
    for (Index left = any_below(40); left >= 0; --left) {
      const std::vector<Id> members(set.members().begin(), set.members().end());
      RC_ASSERT(members == std::vector<Id>(expected.begin(), expected.end()));
      const Index position = left % 8 == 3 ? limit - 1 : any_below(limit);
      const bool is_new = expected.insert(static_cast<Id>(position)).second;
      RC_ASSERT(set.contains(position) == !is_new);
      set.insert(position);
      RC_ASSERT(set.contains(position));
    }
  }
}

TEST(IndexSet, BehavesLikeASortedSet) {
  const auto result =
      rc::detail::checkTestable(behaves_like_a_sorted_set, rc::detail::TestMetadata{},
                                rc::detail::TestParams{});  // whose seed is fixed
  std::ostringstream message;
  rc::detail::printResultMessage(result, message);
  EXPECT_TRUE(result.is<rc::detail::SuccessResult>()) << message.str();
}

}  // namespace
}  // namespace lacuna::test
