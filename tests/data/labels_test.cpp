#include "data/loading.h"

#include <fmt/core.h>

#include <set>

namespace lacuna::test {
namespace {

using testing::Contains;
using testing::ElementsAre;
using testing::HasSubstr;
using testing::IsEmpty;
using ReadingLabels = Loading;

TEST_F(ReadingLabels, BinarySpellingsAgree) {
  const auto data = load_csv("x,a,b,c,d\n1,0,-1,FALSE,no\n2,1.0,+1,True,Yes\n4,NA,,n/a,Y\n",
                             "heads: {h: {type: binary, columns: [a, b, c, d]}}");
  EXPECT_EQ(labels_of(data), (Rows{{0, 0, 0, 0}, {1, 1, 1, 1}, {-9, -9, -9, 1}}));
  EXPECT_EQ(labels_of(load_csv("x,a\n1,on\n2,off\n",
                               "heads: {h: {type: binary, columns: a, classes: [off, on]}}")),
            (Rows{{1}, {0}}));
}

TEST_F(ReadingLabels, BadLabelsAreNamedWithTheirPlace) {
  const auto loading = [&](const char* type, const char* cell) {
    return [=, this] {
      load_csv(fmt::format("x,y\n1,0\n2,{}\n", cell),
               fmt::format("heads: {{h: {{type: {}, columns: y}}}}", type));
    };
  };
  EXPECT_THAT(loading("binary", "2"), throws_with("t.csv:3: column 'y'", "binary", "'2'"));
  EXPECT_THAT(loading("binary", "-1"), throws_with("t.csv:3", "both -1 and 0"));
  EXPECT_THAT(loading("regression", "high"), throws_with("t.csv:3", "'high'", "data.missing"));
  EXPECT_THAT(loading("regression", "inf"), throws_with("t.csv:3", "finite"));
  EXPECT_THAT(loading("regression", "1e39"), throws_with("t.csv:3", "float32"));
  EXPECT_THAT(loading("count", "-2"), throws_with("t.csv:3", "at least 0"));
  EXPECT_THAT(loading("count", "<2"), throws_with("t.csv:3", "censored"));
  EXPECT_THAT(loading("ordinal", "low"), throws_with("config.yaml:2", "`classes`"));
}

TEST_F(ReadingLabels, ClassesAreSortedOrStated) {
  const std::string csv = "x,n,w\n1,10,None\n2,9.0,Most\n4,9,Several\n";
  const auto data = load_csv(csv, "heads: {h: {type: multiclass, columns: [n, w]}}");
  EXPECT_THAT(data.schema.heads[0].tasks[0].classes, ElementsAre("9", "10"));
  EXPECT_THAT(data.schema.heads[0].tasks[1].classes, ElementsAre("Most", "None", "Several"));
  EXPECT_EQ(labels_of(data), (Rows{{1, 1}, {0, 0}, {0, 2}}));
  EXPECT_EQ(labels_of(load_csv(
                csv, "heads: {h: {type: ordinal, columns: w, classes: [None, Several, Most]}}")),
            (Rows{{0}, {2}, {1}}));
  EXPECT_THAT(
      [&] { load_csv(csv, "heads: {h: {type: ordinal, columns: w, classes: [None, Most]}}"); },
      throws_with("t.csv:4", "'Several'"));
}

TEST_F(ReadingLabels, MarkersAreSetByColumnAndCounted) {
  const auto data = load_csv("x;region;y\n1,5;NA;-200,0\n2;EU;3,5\n4;;NA\n5;NA;-200\n",
                             "heads: {r: {type: multiclass, columns: region}, h: {columns: y}}",
                             "missing: {add: [-200], columns: {region: ['']}}");
  EXPECT_THAT(data.schema.heads[0].tasks[0].classes, ElementsAre("EU", "NA"));
  EXPECT_EQ(labels_of(data, 1), (Rows{{-9}, {3.5}, {-9}}));
  EXPECT_EQ(data.summary.to_value().at("missing_markers"),
            Value::map({{"", 1}, {"-200", 2}, {"NA", 1}}));
  EXPECT_THAT(
      [&] {
        load_csv("x,y\n1,2\n3,4\n", "heads: {h: {columns: y}}", "missing: {columns: {z: []}}");
      },
      throws_with("data.missing", "no column 'z'"));
}

TEST_F(ReadingLabels, CensoringComesFromCellsColumnsOrAMatrix) {
  const auto expected = ElementsAre(Censor::below, Censor::exact, Censor::above);
  const auto cells = load_csv("x;y\n1;<0,5\n2;2\n4;>= 10\n", "heads: {h: {columns: y}}");
  EXPECT_EQ(labels_of(cells), (Rows{{0.5}, {2}, {10}}));
  EXPECT_THAT(cells.dataset.labels[0].censors, expected);

  const auto column = load_csv("x,y,y q\n1,0.5,<\n2,2,'='\n4,10,>\n",
                               "heads: {h: {columns: 'y*', censor: '{task} q'}}");
  EXPECT_THAT(task_names(column), ElementsAre("y"));
  EXPECT_THAT(column.dataset.labels[0].censors, expected);
  EXPECT_EQ(column.schema.features.size(), 1);

  sources.add("y", Matrix{{1}, {2}, {3}});
  sources.add("c", Matrix{{-1}, {0}, {1}});
  const std::string config =
      "features: {x: {type: matrix, file: 'memory:y'}}\nheads: {h: {labels: 'memory:y', censor: "
      "'memory:c', type: ";
  EXPECT_THAT(load(config + "regression}}").dataset.labels[0].censors, expected);
  EXPECT_THAT([&] { spec_of(config + "count}}"); }, throws_with("heads.h.censor"));
}

TEST_F(ReadingLabels, WeightsMultiplyAndWeightlessRowsDoNotTrain) {
  const auto data =
      load_csv("x,a,b,w,r,a w,b w\n1,1,2,2,1,3,5\n3,1,,1,7,1,\n1000,1,2,0,1,1,1\n",
               "heads: {h: {columns: [a, {column: b, name: B, weight: 10}], weight: 0.5,"
               " row_weights: r, cell_weights: '{task} w'}}",
               "weight: w");
  EXPECT_THAT(task_names(data), ElementsAre("a", "B"));
  EXPECT_THAT(data.dataset.labels[0].weights, ElementsAre(3, 50, 3.5, 0, 0));
  EXPECT_THAT(data.split.train, ElementsAre(0, 1));
  EXPECT_EQ(rows_of(data.dataset.features[0]), (Rows{{-1}, {1}, {998}}));
  EXPECT_THAT([&] { load_csv("x,y,w\n1,1,1\n2,1,-1\n", "heads: {h: {columns: y}}", "weight: w"); },
              throws_with("t.csv:3: column 'w'", "at least 0"));
}

TEST_F(ReadingLabels, ObservedIfHidesWhateverTheCellHolds) {
  const auto data = load_csv("x,click,sale\n1,1,1\n2,0,junk\n4,1,0\n",
                             "heads: {s: {type: binary, columns: sale, observed_if: click}, c: "
                             "{type: binary, columns: 'c*'}}");
  EXPECT_EQ(labels_of(data), (Rows{{1}, {-9}, {0}}));
  EXPECT_EQ(labels_of(data, 1), (Rows{{1}, {0}, {1}}));
}

TEST_F(ReadingLabels, NamesWinOverGlobsAndTasksAreUnique) {
  const std::string csv = "x,a1,a2,a*,b [uM]\n1,0,1,1,2\n2,1,0,0,3\n";
  const auto data =
      load_csv(csv, "heads: {g: {columns: 'a?'}, h: {columns: [a2, 'a*', '* [uM]']}}");
  EXPECT_THAT(task_names(data), ElementsAre("a1"));
  EXPECT_THAT(task_names(data, 1), ElementsAre("a2", "a*", "b [uM]"));
  EXPECT_THAT([&] { load_csv(csv, "heads: {g: {columns: a1}, h: {columns: a1}}"); },
              throws_with("already has a task 'a1'"));
  EXPECT_THAT([&] { load_csv(csv, "heads: {g: {columns: a11}}"); },
              throws_with("config.yaml:2", "did you mean 'a1'"));
  EXPECT_THAT(
      [&] {
        load_csv(csv, "features: {f: {type: numeric, columns: a1}}\nheads: {g: {columns: a1}}");
      },
      throws_with("both a label and a feature"));
}

TEST_F(ReadingLabels, AStoredZeroIsObservedAndNanIsNot) {
  sources.add("x", Matrix{{1}, {kGap}, {3}});
  sources.add("y", SparseMatrix{2, {0, 1, 2, 3}, {0, 1, 1}, {0, kGap, 4}});
  const auto data = load(
      "data: {split: none}\nfeatures: {x: {type: matrix, file: 'memory:x'}}\n"
      "heads: {h: {labels: 'memory:y', task_weights: [2, 3]}}");
  EXPECT_THAT(task_names(data), ElementsAre("h.0", "h.1"));
  EXPECT_EQ(labels_of(data), (Rows{{0, -9}, {-9, 4}}));
  EXPECT_THAT(data.dataset.labels[0].weights, ElementsAre(2, 3));
  EXPECT_EQ(data.places.describe(0, 1, 1), "memory:y: row 2: column 1");
}

TEST_F(ReadingLabels, LongFormFollowsItsRuleForRepeats) {
  dir.write("long.csv", "id,task,value\nb,t2,4\na,t1,1\nb,t2,9\nb,t2,2\nzz,t1,5\nc,t3,\n");
  const auto with = [&](const std::string& rule) {
    return load_csv("id,x\na,1\nc,5\nb,2\n",
                    "heads: {h: {long: {table: long.csv, repeats: " + rule + "}}}", "id: id");
  };
  for (const auto& [rule, value] : std::map<std::string, float>{
           {"first", 4}, {"last", 2}, {"min", 2}, {"max", 9}, {"mean", 5}, {"median", 4}}) {
    EXPECT_EQ(labels_of(with(rule)), (Rows{{1, -9}, {-9, value}})) << rule;
  }
  EXPECT_THAT([&] { with("error"); }, throws_with("long.csv:4", "long.csv:2", "repeats"));
  const LoadedData data = with("mean");
  EXPECT_THAT(data.summary.warnings, Contains(HasSubstr("'zz'")));
  const auto scored =
      load_labelled(saved(data), {dir / "t.csv", {{"h", dir / "long.csv"}}}, executor);
  EXPECT_EQ(labels_of(scored), labels_of(data));
}

TEST_F(ReadingLabels, LongFormWithoutATableTakesRowNumbers) {
  sources.add("x", Matrix{{1}, {2}, {3}});
  dir.write("long.csv", "row,assay,y,rel\n2,b,1.5,<\n0,a,2,=\n0,other,7,=\n");
  const auto data = load(
      "features: {x: {type: matrix, file: 'memory:x'}}\nheads: {h: {columns: [b, a], censor: rel,"
      " long: {table: long.csv, id: row, task: assay, value: y}}}");
  EXPECT_EQ(labels_of(data), (Rows{{-9, 2}, {1.5, -9}}));
  EXPECT_THAT(data.dataset.labels[0].censors, ElementsAre(Censor::exact, Censor::below));
}

TEST_F(ReadingLabels, UnlabelledRowsChangeNothing) {
  const std::string heads = "heads: {h: {columns: y}, k: {type: multiclass, columns: c}}";
  const auto line = [](int i) {
    return fmt::format("{}.{:03},7,{},{},{},{}", 1 + i % 5, i * 37 % 1000, "pqr"[i % 3], i % 9,
                       i % 4 == 0 ? "" : "2.5", "ab"[i % 2]);
  };
  const std::string header = "x,constant,site,day,y,c";
  const std::vector<std::string> junk{"\"1.234,5\",8,new,,,", "word,,,inf,NA,", ",,,,,",
                                      "1e30,9,p,3,,null"};
  for (const std::string split : {"random", "stratified", "kfold", "{type: group, column: day}",
                                  "{type: time, column: day}"}) {
    const auto clean = load_csv(csv_of(header, 60, line), heads, "split: " + split);
    const auto padded =
        load_csv(csv_of(header, 60, [&](int i) { return junk[i * 7 % 4] + "\n" + line(i); }), heads,
                 "split: " + split);
    EXPECT_EQ(padded.fingerprint, clean.fingerprint) << split;
    EXPECT_EQ(rows_of(padded.dataset.features[0]), rows_of(clean.dataset.features[0]));
    EXPECT_THAT(padded.summary.describe(), HasSubstr("120 read, 60 dropped (no label)"));
    EXPECT_THAT(padded.places.describe(0, 1, 0), HasSubstr("t.csv:5: column 'y'"));
  }
}

TEST_F(ReadingLabels, TheFingerprintFollowsTheContent) {
  std::set<std::uint64_t> fingerprints;
  for (const char* csv :
       {"x,y\n1,1\n2,3\n", "x,y\n1,1\n2,4\n", "x,y\n1,1\n3,3\n", "x,y\n1,1\n2,<3\n"}) {
    fingerprints.insert(load_csv(csv, "heads: {h: {columns: y}}").fingerprint);
  }
  EXPECT_EQ(fingerprints.size(), 4);
}

TEST_F(ReadingLabels, ConfigFaultsComeBeforeAnyFileIsOpened) {
  const auto reading = [&](const std::string& data, const std::string& head) {
    return [=, this] { spec_of("data: {" + data + "}\nheads: {h: {" + head + "}}"); };
  };
  EXPECT_THAT(reading("tabel: none.csv", "columns: y"),
              throws_with("config.yaml:1", "did you mean 'table'"));
  EXPECT_THAT(reading("table: none.csv", "colums: y"),
              throws_with("config.yaml:2", "did you mean 'columns'"));
  EXPECT_THAT(reading("table: none.csv", "columns: [{column: y, wieght: 1}]"),
              throws_with("did you mean 'weight'"));
  EXPECT_THAT(reading("table: none.csv", "columns: y, labels: y.npy"), throws_with("not both"));
  EXPECT_THAT(reading("table: none.csv, split: {valid: 0.5, test: 0.5}", "columns: y"),
              throws_with("no rows to train"));
  EXPECT_THAT(reading("", "columns: y"), throws_with("data.table"));
  EXPECT_THAT(load_csv("x,y\n1,1\n2,3\n", "heads: {h: {columns: y}}").summary.warnings, IsEmpty());
}

TEST_F(ReadingLabels, ThreeLettersAreNotBinary) {
  EXPECT_THAT([&] { load_csv("x,y\n1,F\n2,T\n4,N\n", "heads: {h: {type: binary, columns: y}}"); },
              throws_with("t.csv:4", "'N'", "multiclass"));
}

TEST_F(ReadingLabels, ALongFormTaskMayBeNamedLikeAWholeNumber) {
  dir.write("long.csv", "id,task,value\na,7.0,1\nb,7.4,2\n");
  EXPECT_EQ(labels_of(load_csv("id,x\na,1\nb,2\n",
                               "heads: {h: {long: {table: long.csv}, columns: ['7.0', '7.4']}}",
                               "id: id")),
            (Rows{{1, -9}, {-9, 2}}));
}

TEST_F(ReadingLabels, MarkersNeedATableAndTasksANameOfTheirOwn) {
  EXPECT_THAT(
      [&] {
        spec_of(
            "data: {missing: [-999]}\nfeatures: {x: {type: matrix, file: x.npy}}\n"
            "heads: {h: {labels: y.npy}}");
      },
      throws_with("data.missing", "NaN"));
  EXPECT_THAT(
      [&] {
        load_csv("id,x,y\na,1,1\n", "heads: {h: {columns: [{column: y, name: id}]}}", "id: id");
      },
      throws_with("cannot be called 'id'"));
}

}  // namespace
}  // namespace lacuna::test
