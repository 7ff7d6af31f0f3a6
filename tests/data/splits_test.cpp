#include <lacuna/data/audit.h>
#include <lacuna/data/internal/dates.h>
#include <lacuna/data/suggest_config.h>

#include "data/loading.h"

#include <fmt/core.h>

#include <set>

namespace lacuna::test {
namespace {

using testing::ElementsAre;
using testing::HasSubstr;

class Splitting : public Loading {
 protected:
  /// Splits a table whose column `key` holds these values.
  Split split_of(const std::vector<std::string>& keys, const std::string& split) {
    const auto line = [&](int i) { return fmt::format("{}.5,1,{}", i, keys[i]); };
    return load_csv(csv_of("x,y,key", static_cast<int>(keys.size()), line),
                    "features: {f: {type: numeric, columns: x}}\nheads: {h: {columns: y}}",
                    "split: " + split)
        .split;
  }
  Split split_of(int rows, const std::string& split) {
    return split_of(std::vector<std::string>(rows, "0"), split);
  }
};

std::vector<std::size_t> sizes_of(const Split& split) {
  return {split.train.size(), split.valid.size(), split.test.size()};
}

TEST_F(Splitting, RandomSharesHoldOnTinyData) {
  EXPECT_THAT(sizes_of(split_of(100, "random")), ElementsAre(80, 10, 10));
  EXPECT_THAT(sizes_of(split_of(7, "random")), ElementsAre(5, 1, 1));
  EXPECT_THAT(sizes_of(split_of(3, "random")), ElementsAre(3, 0, 0));
  EXPECT_THAT(sizes_of(split_of(2, "{valid: 0.45, test: 0.45}")), ElementsAre(1, 0, 1));
  EXPECT_NE(split_of(100, "{seed: 1}").test, split_of(100, "{seed: 2}").test);
}

TEST_F(Splitting, EachRowValidatesInOneFoldAndTheTestSetStays) {
  const Split first = split_of(50, "kfold");
  std::multiset<Index> seen(first.test.begin(), first.test.end());
  for (int fold = 0; fold < 5; ++fold) {
    const Split split = split_of(50, fmt::format("{{type: kfold, fold: {}}}", fold));
    EXPECT_EQ(split.test, first.test);
    EXPECT_EQ(split.valid.size(), 9);
    seen.insert(split.valid.begin(), split.valid.end());
  }
  for (Index row = 0; row < 50; ++row) EXPECT_EQ(seen.count(row), 1);
}

TEST_F(Splitting, FoldsMatchByValue) {
  const std::vector<std::string> folds{"0.0", "1", "2", "0", "spare"};
  const Split split = split_of(folds, "{type: folds, column: key, valid: 0, test: [1, spare]}");
  EXPECT_THAT(split.valid, ElementsAre(0, 3));
  EXPECT_THAT(split.test, ElementsAre(1, 4));
  EXPECT_THAT([&] { split_of(folds, "{type: folds, column: key, valid: 7}"); },
              throws_with("fold '7'", "0, 1, 2 and spare"));
  EXPECT_THAT(
      [&] {
        split_of({"0", ""}, "{type: folds, column: key, valid: 0}");
      },
      throws_with("t.csv:3"));
}

TEST_F(Splitting, GroupsStayWhole) {
  std::vector<std::string> groups(200);
  for (int row = 0; row < 200; ++row) groups[row] = fmt::format("g{}", row * row % 41);
  for (int seed = 0; seed < 10; ++seed) {
    const Split split = split_of(groups, fmt::format("{{type: {}, column: key, seed: {}}}",
                                                     seed % 2 == 0 ? "group" : "kfold", seed));
    std::map<std::string, const void*> homes;
    for (const auto* part : {&split.train, &split.valid, &split.test}) {
      EXPECT_GE(part->size(), 14);
      for (const Index row : *part) EXPECT_EQ(homes.emplace(groups[row], part).first->second, part);
    }
  }
}

TEST_F(Splitting, TimeFollowsRealDatesAndKeepsTiesTogether) {
  const std::string time = "{type: time, column: key, valid: 0.2, test: 0.2";
  const Split split =
      split_of({"1/2/2024", "13/1/2024", "1/2/2024", "2/12/2023", "9/1/2024"}, time + "}");
  EXPECT_THAT(split.test, ElementsAre(0, 2));
  EXPECT_THAT(split.valid, ElementsAre(1));
  EXPECT_THAT(split_of({"10", "9", "2", "3", "1"}, time + "}").test, ElementsAre(0));
  EXPECT_THAT(split_of({"12.2018", "01.2020", "03.2019", "11.2017", "05.2019"}, time + "}").test,
              ElementsAre(1));

  const std::vector<std::string> unclear{"01/02/2024", "02/01/2024", "01/01/2024", "01/01/2023",
                                         "01/01/2022"};
  EXPECT_THAT([&] { split_of(unclear, time + "}"); }, throws_with("t.csv:2", "data.split.format"));
  EXPECT_THAT(split_of(unclear, time + ", format: '%m/%d/%Y'}").test, ElementsAre(1));
  EXPECT_THAT(
      [&] {
        split_of({"2024-02-28", "2024-02-30"}, time + "}");
      },
      throws_with("t.csv:3", "2024-02-30"));

  const auto several = load_csv("x,y,day,hour\n1,1,30/03/2004,18.00.00\n2,1,30/03/2004,9.00.00\n",
                                "heads: {h: {columns: y}}",
                                "split: {type: time, columns: [day, hour], valid: 0, test: 0.5}");
  EXPECT_THAT(several.split.test, ElementsAre(0));
}

// The expected values are those of `date -u -d TEXT +%s`.
TEST(Dates, AgreeWithGnuDate) {
  using enum data::DateOrder;
  EXPECT_EQ(data::parse_date("2024-02-29", year_first), 1709164800);
  EXPECT_EQ(data::parse_date("2024-02-29T13:30:05.5+01:30", year_first), 1709208005.5);
  EXPECT_EQ(data::parse_date("2024-02-29 13:30:05 -0200", year_first), 1709220605);
  EXPECT_EQ(data::parse_date("Feb 29, 2024 12:30 AM", month_first), 1709166600);
  EXPECT_EQ(data::parse_date("29 February 2024 1:00 pm", day_first), 1709211600);
  EXPECT_FALSE(data::is_date("01/02/24"));
}

TEST_F(Splitting, FilesGiveTheParts) {
  dir.write("more.csv", "y,x\n1,3\n");
  dir.write("valid.csv", "x,y\n9,\n4,1\n");
  dir.write("test.csv", "x;y\n5;1\n");
  dir.write("t.csv", "x,y\n1,1\n");
  const auto data = load(
      "data: {table: [t.csv, more.csv], split: {type: files, valid: valid.csv, test: "
      "test.csv}}\nheads: {h: {columns: y}}");
  EXPECT_THAT(sizes_of(data.split), ElementsAre(2, 1, 1));
  EXPECT_EQ(rows_of(data.dataset.features[0]), (Rows{{-1}, {1}, {2}, {3}}));
  EXPECT_THAT(data.places.describe(0, 2, 0), HasSubstr("valid.csv:3"));
}

TEST_F(Splitting, StratifyingTakesRareTasksAndClassesToEveryPart) {
  const std::string csv = csv_of("x,common,rare", 300, [](int i) {
    return fmt::format("{}.5,{},{}", i, i % 100 == 1 ? 1 : 0,
                       i % 50 == 0 ? std::to_string(i / 150) : "");
  });
  for (int seed = 0; seed < 5; ++seed) {
    const auto data = load_csv(csv, "heads: {h: {type: binary, columns: [common, rare]}}",
                               fmt::format("split: {{type: stratified, seed: {}}}", seed));
    EXPECT_NEAR(data.split.test.size(), 30, 2);
    for (const DataAudit::Task& task : audit_data(data, 8).tasks)
      EXPECT_EQ(task.untrainable + task.unscorable, "");
  }
}

TEST_F(Splitting, SharedSourcesAreReadOnce) {
  dir.write("t.csv", csv_of("x,y", 50, [](int i) { return fmt::format("{}.5,1", i); }));
  const std::string config = "data: {table: t.csv}\nheads: {h: {columns: y}}";
  const Split first = load(config, 1).split;
  std::filesystem::remove(dir / "t.csv");
  EXPECT_EQ(load(config, 1).split.test, first.test);
  EXPECT_NE(load(config, 2).split.test, first.test);
}

using Auditing = Loading;

TEST_F(Auditing, FindsHopelessTasksAndMirroredGaps) {
  const std::string csv = csv_of("x,lab,fold,all,half,never,flat", 40, [](int i) {
    return fmt::format("{}.5,{},{},{},{},,0", i, i < 20 ? "1.5" : "", i % 10, i / 10 % 2,
                       i < 20 ? std::to_string(i / 10) : "");
  });
  const std::string split = "split: {type: folds, column: fold, test: 0}";
  const DataAudit audit = audit_data(
      load_csv(csv, "heads: {h: {type: binary, columns: [all, half, never, flat]}}", split), 2);
  EXPECT_THAT(audit.tasks[1].parts[0].classes, ElementsAre(9, 9));
  EXPECT_DOUBLE_EQ(audit.tasks[1].absence, 18.0 / 36 * 17 / 35);
  EXPECT_EQ(audit.tasks[0].absence, 0);
  EXPECT_EQ(audit.tasks[2].absence, 1);
  EXPECT_THAT(audit.describe(), HasSubstr("1 task cannot be trained (no label in train): never"));
  EXPECT_THAT(audit.describe(), HasSubstr("1 task cannot be scored (one class in test): flat"));
  const Value mirror = parse_yaml("[{column: lab, task: half, correlation: 1}]");
  EXPECT_EQ(audit.to_value().at("mirrors"), mirror);
  // With one task, the rows that show the mirror are the dropped ones.
  const auto alone = load_csv(
      csv, "features: {f: {type: numeric, columns: [x, lab]}}\nheads: {h: {columns: half}}");
  EXPECT_EQ(audit_data(alone, 2).to_value().at("mirrors"), mirror);
}

TEST_F(Auditing, StaysShortWithManyTasks) {
  Matrix labels(20, 700);
  sources.add("y", labels);
  const auto data =
      load("features: {x: {type: matrix, file: 'memory:y'}}\nheads: {h: {labels: 'memory:y'}}");
  EXPECT_LT(std::ranges::count(data.summary.describe() + audit_data(data, 4).describe(), '\n'), 40);
}

TEST_F(Auditing, ASuggestedConfigLoads) {
  const std::string path = dir.write(
      "odd: name.csv", csv_of("id,null,a #b,same,y ok,y kind,y dose,y dose rel", 30, [](int i) {
        return fmt::format("r{},{}.5,{},1,{},{},{},{}", i, i, "pq"[i % 2],
                           i % 2 == 0 ? "yes" : "no", "uvw"[i % 3], i % 4, "<=="[i % 3]);
      }));
  const auto data = load(suggest_config(path, std::vector<std::string>{"y *"}, executor));
  EXPECT_EQ(data.schema.heads[0].kind, LabelKind::binary);
  EXPECT_THAT(task_names(data, 1), ElementsAre("y kind"));
  EXPECT_EQ(data.summary.heads[2].censored, 10);
  EXPECT_THAT(data.summary.features[0].columns, ElementsAre("null"));
  EXPECT_THAT(data.summary.features[1].columns, ElementsAre("a #b"));
  EXPECT_THAT(data.schema.table.at("id").texts(), ElementsAre("id"));
}

TEST_F(Auditing, PenguinsAreTypedAsAPersonWould) {
  const auto path = real_data("penguins/penguins_raw.csv");
  if (!path) GTEST_SKIP() << "needs LACUNA_DATA";
  const auto data =
      load(suggest_config(*path, std::vector<std::string>{"Species", "Sex", "Delta*"}, executor));
  EXPECT_THAT(data.summary.features[0].columns,
              ElementsAre("Culmen Length (mm)", "Culmen Depth (mm)", "Flipper Length (mm)",
                          "Body Mass (g)"));
  EXPECT_THAT(data.summary.features[1].columns,
              ElementsAre("studyName", "Island", "Clutch Completion"));
}

}  // namespace
}  // namespace lacuna::test
