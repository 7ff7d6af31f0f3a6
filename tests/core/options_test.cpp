#include <lacuna/core/options.h>
#include <lacuna/core/yaml.h>

#include "support/errors.h"

namespace lacuna::test {
namespace {

Options options_from(const char* yaml) { return Options(parse_yaml(yaml, {"a.yaml", "/data"})); }

TEST(Options, UnknownKeyNamesItsLineAndTheNearestKey) {
  Options root = options_from("seed: 1\noptimizer:\n  weight_decya: 0.1\n");
  root.integer("seed", 0, "");
  root.section("optimizer", "").number("weight_decay", 0, "");
  EXPECT_THAT([&] { root.finish(); },
              throws_with("a.yaml:3", "optimizer.weight_decya", "did you mean 'weight_decay'"));
}

TEST(Options, WrongValueSaysWhatWasExpectedAndFound) {
  Options root = options_from("lr: fast\nepochs: 1.5\ndropout: 1\nhidden: [4, 0]\n");
  EXPECT_THAT([&] { root.number("lr", 1, ""); }, throws_with("a.yaml:1: lr", "a number", "'fast'"));
  EXPECT_THAT([&] { root.integer("epochs", 1, ""); }, throws_with("whole number", "1.5"));
  EXPECT_THAT([&] { root.number("dropout", 0, "", Range::fraction()); }, throws_with("below 1"));
  EXPECT_THAT([&] { root.integers("hidden", {}, "", Range::at_least(1)); },
              throws_with("a.yaml:4", "at least 1, found 0"));
}

TEST(Options, MisspeltRequiredKeyIsReportedAsUnknown) {
  EXPECT_THAT([] { options_from("haeds: {}").fail_missing("heads", "add it"); },
              throws_with("unknown key 'haeds'", "'heads'"));
}

TEST(Options, ResolvedConfigHoldsDefaultsAndAbsolutePaths) {
  Options root = options_from("loss: huber\nfile: x.npy\nid: 007");
  Options loss = root.plugin("loss", "mse", "");
  loss.text("type", "", "");
  loss.number("delta", 1, "");
  root.optional_path("file", "");
  root.texts("id", {}, "");
  EXPECT_EQ(root.resolved(),
            parse_yaml("{loss: {type: huber, delta: 1}, file: /data/x.npy, id: ['007']}"));
}

}  // namespace
}  // namespace lacuna::test
