// Tables that invite a silent misreading.
#include <lacuna/data/suggest_config.h>

#include "data/loading.h"

#include <fmt/core.h>

namespace lacuna::test {
namespace {

using testing::Contains;
using testing::HasSubstr;

class DoubtfulTables : public Loading {
 protected:
  const std::string heads = "heads: {h: {columns: y}}";
};

TEST_F(DoubtfulTables, DecimalCommasCarryOverToOtherFiles) {
  dir.write("a.csv", "x;y\n1;1.234,5\n");
  const auto with = [&](const std::string& cell) {
    dir.write(cell + ".csv", "x;y\n2;" + cell + "\n");
    return labels_of(load("data: {table: [a.csv, '" + cell + ".csv'], split: none}\n" + heads));
  };
  EXPECT_EQ(with("1,250"), (Rows{{1234.5}, {1.25}}));
  EXPECT_EQ(with("1.5"), (Rows{{1234.5}, {1.5}}));
  EXPECT_THAT([&] { with("2.000"); }, throws_with("2.000.csv:2", "ambiguous"));
}

TEST_F(DoubtfulTables, DecimalCommasCarryOverToNewDataUnlessItIsSetOtherwise) {
  const Schema schema = saved(load_csv("x;y\n1;0,5\n2;1\n", heads));
  const auto read = [&](const std::string& cell, const char* settings = "") {
    const Input input{.path = dir.write("new.csv", "x;y\n2;" + cell + "\n"),
                      .settings = parse_yaml(settings)};
    return labels_of(load_labelled(schema, input, executor)).at(0).at(0);
  };
  EXPECT_EQ(read("1,250"), 1.25);
  EXPECT_THAT([&] { read("2.000"); }, throws_with("new.csv:2", "data.table.decimal"));
  EXPECT_EQ(read("2.000", "data: {table: {decimal: comma}}"), 2000);
  EXPECT_EQ(read("2.000", "data: {table: {decimal: point}}"), 2);
  EXPECT_EQ(read("gone\n3;7", "data: {missing: [gone]}"), 7);
  EXPECT_THAT([&] { read("1", "trunk: mlp"); }, throws_with("trunk"));
}

TEST_F(DoubtfulTables, AFileWithBothMarksSettlesNothing) {
  EXPECT_THAT([&] { load_csv("a;b;y\n0,5;0.5;5.751\n1;1;1\n", heads); },
              throws_with("'5.751'", "ambiguous"));
}

TEST_F(DoubtfulTables, AMarkThatComesTwiceSeparatesThousands) {
  EXPECT_EQ(labels_of(load_csv("x;y\n1;5,878,707\n2;1,250\n", heads)), (Rows{{5878707}, {1250}}));
}

TEST_F(DoubtfulTables, AColumnThatIsMostlyOneWordIsStillNumeric) {
  std::string csv = "x,dose,y\n";
  for (int row = 0; row < 60; ++row) {
    csv += fmt::format("{},{},{}\n", row % 7, row % 4 == 0 ? fmt::format("{}.5", row) : "n.d.",
                       row % 5);
  }
  EXPECT_THAT([&] { load_csv(csv, heads); }, throws_with("t.csv:3", "'n.d.'", "data.missing.add"));
  const auto init = [&](const char* settings) {
    return suggest_config(dir / "t.csv", std::vector<std::string>{"dose"}, executor,
                          parse_yaml(settings));
  };
  EXPECT_THAT([&] { init(""); }, throws_with("'n.d.'"));
  const LoadedData data = load(init("data: {missing: [n.d.], table: {decimal: point}}"));
  EXPECT_EQ(data.schema.heads.at(0).kind, LabelKind::real);
  EXPECT_EQ(data.dataset.labels.at(0).count(), 15);
}

TEST_F(DoubtfulTables, StrayQuotesThatSwallowRowsGetAWarning) {
  const auto warnings = [&](const char* csv) {
    return load_csv(csv, heads, "ignore: note").summary.warnings;
  };
  EXPECT_THAT(warnings("x,note,y\n1,a,1\n2,\"b,2\n4,c,3\n8,d\",4\n"),
              Contains(HasSubstr("line 3 takes in")));
  EXPECT_THAT(warnings("x,note,y\n1,a,1\n2,\"two\nlines\",2\n"),
              testing::Not(Contains(HasSubstr("takes in"))));
}

}  // namespace
}  // namespace lacuna::test
