#include <lacuna/core/json.h>
#include <lacuna/core/yaml.h>

#include "support/errors.h"

#include <fmt/core.h>

namespace lacuna::test {
namespace {

TEST(Yaml, TextThatLooksLikeSomethingElseSurvivesBothFormats) {
  const Value value = Value::map(
      {{"names", Value::list({"1e3", "true", "null", "~", "", "a: b", "*", "x\ny", "é", " a"})},
       {"2020", Value::list({1, 0.25, 1e-8, 0.1F, false, Value()})},
       {"null", Index{9007199254740993}}});
  EXPECT_EQ(parse_yaml(to_yaml(value)), value);
  EXPECT_EQ(parse_json(to_json(value, 2), "json"), value);
  EXPECT_EQ(parse_json(to_json(value), "json").at("null").integer(), 9007199254740993);
}

TEST(Yaml, RefusesRepeatedKeysAndBadSyntaxByLine) {
  EXPECT_THAT([] { parse_yaml("a: 1\nb: 2\na: 3\n"); }, throws_with("config:3", "twice"));
  EXPECT_THAT([] { parse_yaml("a: 1\nb: [2\n"); }, throws_with("config:", "not valid YAML"));
  EXPECT_THAT([] { parse_yaml("columns: [*_ic50]"); }, throws_with("quotes"));
  EXPECT_THAT([] { parse_yaml("a:\n  b: 1\n\tc: 2\n"); }, throws_with("tabs"));
  EXPECT_THAT([] { parse_yaml("```yaml\na: 1\n```\n"); }, throws_with("remove the lines"));
  EXPECT_EQ(parse_yaml("# old Mac\ra: 1\rb: 2\r"), parse_yaml("{a: 1, b: 2}"));
}

TEST(Yaml, RefusesRunawayNestingAndAliases) {
  EXPECT_THAT([] { parse_yaml(std::string(100'000, '[')); }, throws_with("config:1"));
  EXPECT_THAT([] { parse_yaml("a: &a [*a]"); }, throws_with("nests"));
  std::string bomb = "a0: &a0 [x, x, x, x, x, x]\n";
  for (int i = 1; i < 12; ++i) {
    bomb += fmt::format("a{0}: &a{0} [*a{1}, *a{1}, *a{1}, *a{1}, *a{1}, *a{1}]\n", i, i - 1);
  }
  EXPECT_THAT([&] { parse_yaml(bomb); }, throws_with("aliases"));
  EXPECT_THAT([] { parse_json(std::string(100'000, '['), "j"); }, throws_with("nests"));
}

TEST(Yaml, OneDocumentIsRead) {
  EXPECT_EQ(parse_yaml("---\na: 1\n---\n...\n"), parse_yaml("a: 1"));
  EXPECT_THAT([] { parse_yaml("a: 1\n---\n---\nb: 2"); }, throws_with(":4", "second"));
  for (const auto* text : {",", "[1], 2", "\"a\",b"}) {
    EXPECT_THAT([&] { parse_yaml(text); }, throws_with("comma")) << text;
  }
}

TEST(Yaml, MergeKeysYieldToOwnKeys) {
  EXPECT_EQ(parse_yaml("a: &a {x: 1, y: 2}\nb: {<<: *a, x: 3}").at("b"),
            parse_yaml("{x: 3, y: 2}"));
}

TEST(Yaml, AssignmentsReachQuotedKeysListsAndBarePlugins) {
  Value config = parse_yaml("{optimizer: adam, hidden: [1, 2]}");
  apply_assignment(config, "optimizer.lr=0.5");
  apply_assignment(config, "hidden.1=8");
  apply_assignment(config, "heads.\"a.b\".columns=[x=1]");
  EXPECT_EQ(config, parse_yaml("{optimizer: {type: adam, lr: 0.5}, hidden: [1, 8], "
                               "heads: {a.b: {columns: [x=1]}}}"));
  EXPECT_THAT([&] { apply_assignment(config, "lr"); }, throws_with("key.path=value"));
  EXPECT_THAT([&] { apply_assignment(config, "hidden.2=1"); }, throws_with("2 items"));
}

}  // namespace
}  // namespace lacuna::test
