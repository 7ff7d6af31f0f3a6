#include <lacuna/core/random.h>

#include "fuzz/targets.h"
#include "support/files.h"

namespace lacuna::fuzz {
namespace {

std::vector<std::string> files_in(const std::string& folder) {
  std::vector<std::string> paths;
  std::error_code missing;
  for (const auto& entry :
       std::filesystem::directory_iterator(test::source_path(folder), missing)) {
    paths.push_back(entry.path());
  }
  return paths;
}

class FuzzTarget : public testing::TestWithParam<Target> {};

TEST_P(FuzzTarget, SurvivesItsSeedsCutOffAndAltered) {
  const auto seeds = files_in(std::string(GetParam().seeds));
  ASSERT_FALSE(seeds.empty());
  for (const std::string& path : seeds) {
    const std::string seed = test::contents_of(path);
    EXPECT_NO_THROW(GetParam().run(seed)) << path;
    for (int trial = 0; trial < 40; ++trial) {
      const Random random(trial);
      const Index at = random.below(std::ssize(seed), 0);
      std::string altered = seed;
      altered[at] = static_cast<char>(random.bits(1));
      EXPECT_NO_THROW(GetParam().run(altered)) << path << " altered at " << at;
      EXPECT_NO_THROW(GetParam().run(seed.substr(0, at))) << path << " cut at " << at;
    }
  }
}

TEST(FuzzFindings, StayFixed) {
  for (const Target& target : targets()) {
    for (const std::string& path : files_in("tests/fuzz/found/" + std::string(target.name))) {
      EXPECT_NO_THROW(target.run(test::contents_of(path))) << path;
    }
  }
}

INSTANTIATE_TEST_SUITE_P(Parsers, FuzzTarget, testing::ValuesIn(targets().begin(), targets().end()),
                         [](const auto& instance) { return std::string(instance.param.name); });

}  // namespace
}  // namespace lacuna::fuzz
