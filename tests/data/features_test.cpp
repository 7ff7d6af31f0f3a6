#include <lacuna/data/internal/morgan.h>
#include <lacuna/io/npy_writer.h>

#include "data/loading.h"

#include <fmt/core.h>

#include <cmath>

namespace lacuna::test {
namespace {

using testing::Contains;
using testing::ElementsAre;
using testing::HasSubstr;

class EncodingFeatures : public Loading {
 protected:
  LoadedData load_group(const std::string& csv, const std::string& group,
                        const std::string& data = "") {
    return load_csv(csv, "features: {f: {" + group + "}}\nheads: {h: {columns: y}}", data);
  }

  /// The first group's rows, streamed in chunks of two.
  Rows stream(const Schema& schema, const Input& input) {
    InputStream chunks(schema, input, executor, 2);
    Rows rows;
    while (const auto chunk = chunks.next()) {
      for (const Index row : chunk->unreadable) unreadable.push_back(std::ssize(rows) + row);
      for (auto& row : rows_of(chunk->dataset.features[0])) rows.push_back(std::move(row));
      if (!chunk->ids.empty()) ids.insert(ids.end(), chunk->ids[0].begin(), chunk->ids[0].end());
    }
    warnings = chunks.warnings();
    return rows;
  }

  std::vector<std::string> ids;
  std::vector<Index> unreadable;
  std::vector<std::string> warnings;
};

TEST_F(EncodingFeatures, NumbersAreScaledOnTrainingRowsAndGapsFlagged) {
  const auto data = load_group(
      "a,big,raw,on,fold,y\n1,1000000000000001,5,yes,0,1\n3,1000000000000003,7,no,0,1\n,"
      "1000000000000001,,no,0,1\n,1000000000000003,9,no,0,1\n12,,1,yes,1,1\n",
      "type: numeric, columns: [a, big, {column: raw, standardize: false}, {column: 'on', "
      "standardize: false}]",
      "split: {type: folds, column: fold, test: 1}");
  EXPECT_EQ(rows_of(data.dataset.features[0]), (Rows{{-1, -1, 5, 1, 0, 0},
                                                     {1, 1, 7, 0, 0, 0},
                                                     {0, -1, 7, 0, 1, 1},
                                                     {0, 1, 9, 0, 1, 0},
                                                     {10, 0, 1, 1, 0, 0}}));
  EXPECT_THAT(data.summary.warnings, Contains(HasSubstr("'big'")));
}

TEST_F(EncodingFeatures, ScalersHaveTheSameBitsAtAnyThreadCount) {
  const std::string csv =
      csv_of("a,y", 5000, [](int i) { return fmt::format("{}.25,1", 1'000'000'000 + i); });
  const auto data = load_group(csv, "type: numeric, columns: a");
  const Value& scaler = data.schema.features[0].encoding.at("columns").items()[0];
  EXPECT_DOUBLE_EQ(scaler.at("offset").number(), 1'000'002'499.75);
  EXPECT_DOUBLE_EQ(scaler.at("scale").number(), std::sqrt((5000.0 * 5000 - 1) / 12));
  for (const int threads : {1, 5}) {
    executor = Executor(threads);
    EXPECT_EQ(load_group(csv, "type: numeric, columns: a").fingerprint, data.fingerprint);
  }
}

TEST_F(EncodingFeatures, RareAndUnseenCategoriesShareTheFirstInput) {
  const std::string csv = "c,y\nb,1\n,1\nb,1\nrare,1\nNA,1\n7.0,1\n7,1\n";
  const auto data = load_group(csv, "type: categorical, columns: c, min_count: 2, embedding: 3");
  EXPECT_THAT(data.dataset.features[0].sparse().columns, ElementsAre(3, 1, 3, 0, 1, 2, 2));
  EXPECT_EQ(data.schema.features[0].embedding, 3);
  EXPECT_THAT(data.schema.features[0].category_starts, ElementsAre(0, 4));
  // xxHash's published value for the empty text is 0xef46db3751d8e999.
  const auto hashed = load_group(csv, "type: categorical, columns: c, hash: 256");
  EXPECT_EQ(hashed.dataset.features[0].sparse().columns[1], 0x99);
}

TEST_F(EncodingFeatures, InferenceLeavesOutWhatWouldMislead) {
  const std::string csv =
      csv_of(",age,site,Patient ID,serial,code,same,void,seen,story,rel,y", 40, [](int i) {
        return fmt::format(
            "{0},{1},{2},{3},{4},X{0},1,,2024-01-{5:02},it was day {0} of many,{6},{1}", i,
            i * 7 % 13, "ab"[i % 2], i / 2, 100 + 3 * i, 1 + i % 4, "<="[i % 2]);
      });
  const auto data = load_csv(csv, "heads: {h: {columns: y}}");
  EXPECT_THAT(data.summary.features[0].columns, ElementsAre("age"));
  EXPECT_THAT(data.summary.features[1].columns, ElementsAre("site"));
  EXPECT_EQ(
      data.summary.to_value().at("left_out"),
      parse_yaml("{column_1: 'no name, like a row index', Patient ID: an identifier, serial: an "
                 "identifier,"
                 " code: an identifier, same: constant, void: empty, seen: dates, story: free text,"
                 " rel: qualifiers of a label (see censor)}"));
  EXPECT_EQ(load(to_yaml(root.resolved())).fingerprint, data.fingerprint);
}

TEST_F(EncodingFeatures, AStrayWordIsAnErrorAndNotACategory) {
  for (const std::string word : {"oops", "no", "<3", "-inf"}) {
    const std::string csv = csv_of(
        "a,y", 3000, [&](int i) { return (i == 2500 ? word : std::to_string(i % 7)) + ",1"; });
    EXPECT_THAT([&] { load_csv(csv, "heads: {h: {columns: y}}"); },
                throws_with("t.csv:2502: column 'a'", word));
  }
}

TEST_F(EncodingFeatures, LookAlikeCategoriesGetAWarning) {
  const auto data = load_group("c,y\nHigh School,1\nhigh  school.,2\nA+,3\nA-,4\n",
                               "type: categorical, columns: c");
  EXPECT_THAT(data.summary.warnings, ElementsAre(HasSubstr("'High School' and 'high  school.'")));
}

TEST_F(EncodingFeatures, ASecondTableIsJoinedById) {
  dir.write("shops.csv", "shop,size\ns2,20\ns1,10\nunused,1000\n");
  const std::string group = "type: numeric, columns: '*', table: shops.csv, id: shop";
  const auto data = load_group("shop,y\ns1,1\ns2,1\ns9,1\n", group);
  const Rows expected{{-1, 0}, {1, 0}, {0, 1}};
  EXPECT_EQ(rows_of(data.dataset.features[0]), expected);
  EXPECT_THAT(data.summary.warnings, ElementsAre(HasSubstr("1 row: 's9'")));
  EXPECT_EQ(stream(saved(data), {dir / "t.csv", {{"f", dir / "shops.csv"}}}), expected);
  EXPECT_THAT([&] { stream(saved(data), {dir / "t.csv"}); }, throws_with("f=FILE", "'size'"));
  dir.write("shops.csv", "shop,size\ns1,20\ns1,10\n");
  EXPECT_THAT([&] { load_group("shop,y\ns1,1\n", group); },
              throws_with("shops.csv:3", "shops.csv:2"));
}

TEST_F(EncodingFeatures, StreamingMatchesColumnsByNameAndAnswersEveryRow) {
  const auto data = load_csv("id,c,n,y\np,a,1,1\nq,b,3,2\n",
                             "features: {c: {type: categorical, columns: c}, n: {type: numeric, "
                             "columns: n}}\nheads: {h: {columns: y}}",
                             "id: id");
  const std::string path = dir.write("new.csv", "extra;n;c;id\n0;1,5;b;007\n0;2;z;NA\n0;3;a;r\n");
  EXPECT_EQ(stream(saved(data), {path}), (Rows{{0, 0, 1}, {1, 0, 0}, {0, 1, 0}}));
  EXPECT_THAT(ids, ElementsAre("007", "NA", "r"));
  EXPECT_THAT(warnings, Contains(HasSubstr("1 row: 'z'")));
  EXPECT_THAT([&] { stream(saved(data), {dir.write("few.csv", "c,N\na,1\n")}); },
              throws_with("no column 'n'"));
}

TEST_F(EncodingFeatures, ScoringTakesTheTasksThatTheInputHas) {
  const auto data = load_csv("x,a,b,c\n1,1,2,u\n3,2,1,v\n",
                             "heads: {h: {columns: [a, b]}, k: {type: multiclass, columns: c}}");
  const auto scored =
      load_labelled(saved(data), {dir.write("new.csv", "c,b,x\nv,5,4\n,,1\n")}, executor);
  EXPECT_EQ(labels_of(scored), (Rows{{-9, 5}}));
  EXPECT_EQ(labels_of(scored, 1), (Rows{{1}}));
  EXPECT_EQ(rows_of(scored.dataset.features[0]), (Rows{{2}}));
  EXPECT_THAT(scored.split.test, ElementsAre(0));
  EXPECT_THAT([&] { load_labelled(saved(data), {dir.write("bare.csv", "x\n1\n")}, executor); },
              throws_with("no label for a, b and c"));
}

TEST_F(EncodingFeatures, TransferKeepsScalersAndClasses) {
  const Schema schema =
      saved(load_csv("x,c\n1,u\n3,v\n", "heads: {k: {type: multiclass, columns: c}}"));
  dir.write("more.csv", "new,x,c,y\n5,10,v,1\n6,12,v,2\n");
  const auto data = load(
      "data: {table: more.csv, split: none}\nheads: {k: {type: multiclass, columns: c}, h: "
      "{columns: y}}",
      0, &schema);
  EXPECT_EQ(rows_of(data.dataset.features[0]), (Rows{{8}, {10}}));
  EXPECT_EQ(labels_of(data), (Rows{{1}, {1}}));
}

TEST_F(EncodingFeatures, MatricesAreUsedAsGiven) {
  const std::string config =
      "data: {split: none}\nheads: {h: {labels: 'memory:y'}}\nfeatures: {f: {type: matrix, file: ";
  sources.add("y", Matrix{{1}, {2}});
  sources.add("dense", Matrix{{1, 2}, {3, 4}});
  sources.add("sparse", SparseMatrix{2, {0, 2, 3}, {0, 1, 1}, {0, 5, 6}});
  sources.add("gap", Matrix{{1, 2}, {kGap, 4}});
  sources.add("short", Matrix{{1, 2}});
  const auto dense = load(config + "'memory:dense', shape: [1, 2]}}");
  EXPECT_EQ(dense.dataset.features[0].dense().data,
            sources.matrix("memory:dense").dense.view().data);
  const auto sparse = load(config + "'memory:sparse'}}");
  EXPECT_EQ(sparse.dataset.features[0].sparse(), (SparseMatrix{2, {0, 1, 2}, {1, 1}, {5, 6}}));
  EXPECT_THAT([&] { load(config + "'memory:gap'}}"); }, throws_with("row 1, column 0", "finite"));
  EXPECT_THAT([&] { load(config + "'memory:short'}}"); }, throws_with("has 2 rows", "has 1"));
  EXPECT_THAT([&] { load(config + "'memory:dense', shape: [2, 2]}}"); },
              throws_with("[2, 2]", "`shape`"));

  EXPECT_EQ(stream(saved(dense), {"memory:sparse", {}, &sources}), (Rows{{0, 5}, {0, 6}}));
  save_npy(dir / "x.npy", Matrix{{1, 0}, {0, 2}, {3, 3}});
  EXPECT_EQ(stream(saved(sparse), {dir / "x.npy"}), (Rows{{1, 0}, {0, 2}, {3, 3}}));
  EXPECT_THAT(
      [&] {
        stream(saved(dense), {"memory:y", {}, &sources});
      },
      throws_with("[2, 1]", "[rows, 2]"));
  EXPECT_EQ(labels_of(load_labelled(saved(dense), {"memory:dense", {{"h", "memory:y"}}, &sources},
                                    executor)),
            (Rows{{1}, {2}}));
}

TEST_F(EncodingFeatures, ASequencesPaddingIsIgnored) {
  MatrixData sequences;
  sequences.shape = {2, 2, 1};
  sequences.dense = Matrix{{1, kGap}, {3, 4}};
  sources.add("x", sequences);
  sources.add("n", Matrix{{1}, {2}});
  const auto data = load(
      "heads: {h: {labels: 'memory:n'}}\nfeatures: {f: {type: matrix, file: 'memory:x', lengths: "
      "'memory:n'}}");
  EXPECT_EQ(data.schema.features[0].steps, 2);
  EXPECT_THAT(data.dataset.features[0].lengths, ElementsAre(1, 2));
  EXPECT_EQ(stream(saved(data), {"memory:x", {{"f.lengths", "memory:n"}}, &sources}),
            (Rows{{1, 0}, {3, 4}}));
  EXPECT_THAT(
      [&] {
        stream(saved(data), {"memory:x", {}, &sources});
      },
      throws_with("f.lengths=FILE"));
}

TEST_F(EncodingFeatures, AMappedMatrixKeepsItsUnlabelledRows) {
  save_npy(dir / "x.npy", Matrix{{1}, {kGap}, {3}});
  dir.write("t.csv", "n,y\n1,5\nword,\n3,6\n");
  Sources mapping({.map_from_bytes = 1});
  const auto data = load_data(
      spec_of("data: {table: t.csv, split: none}\nheads: {h: {columns: y}}\n"
              "features: {x: {type: matrix, file: x.npy}, n: {type: numeric, columns: n}}"),
      0, executor, {&mapping});
  EXPECT_EQ(data.dataset.features[0].dense().data,
            mapping.matrix(dir / "x.npy", {}).dense.view().data);
  EXPECT_THAT(data.split.train, ElementsAre(0, 2));
  EXPECT_EQ(rows_of(data.dataset.features[1]), (Rows{{-1}, {0}, {1}}));
  EXPECT_EQ(labels_of(data), (Rows{{5}, {-9}, {6}}));
}

TEST_F(EncodingFeatures, UnreadableMoleculesAreDroppedQuietlyAndListed) {
  const std::string csv = "smiles,y\nCCO,1\nC(C)(C)(C)(C)C,2\nnot one,3\nOCC,4\n,5\n";
  if (!data::reads_smiles()) {
    EXPECT_THAT([&] { load_csv(csv, "heads: {h: {columns: y}}"); }, throws_with("RDKit"));
    return;
  }
  testing::internal::CaptureStderr();
  const auto data = load_csv(csv, "heads: {h: {columns: y}}");
  EXPECT_EQ(testing::internal::GetCapturedStderr(), "");
  EXPECT_EQ(labels_of(data), (Rows{{1}, {4}}));
  const Rows bits = rows_of(data.dataset.features[0]);
  EXPECT_EQ(bits[0], bits[1]);
  EXPECT_THAT(data.summary.warnings, ElementsAre(HasSubstr("line 4 'not one'")));
  EXPECT_EQ(stream(saved(data), {dir / "t.csv"}).size(), 5);
  EXPECT_THAT(unreadable, ElementsAre(1, 2, 4));
}

TEST_F(EncodingFeatures, Tox21FingerprintsEqualThoseOfRdkitInPython) {
  const auto folder = real_data("tox21");
  if (!folder || !data::reads_smiles()) GTEST_SKIP() << "needs LACUNA_DATA and RDKit";
  const auto table = load(fmt::format("data: {{table: {}/tox21.csv.gz, split: none}}\n", *folder) +
                          "features: {m: {type: smiles, column: SMILES}}\n"
                          "heads: {h: {type: binary, columns: [NR-*, SR-*]}}");
  const auto matrix =
      load(fmt::format("features: {{m: {{type: matrix, file: {0}/x.npz}}}}\nheads: {{h: {{type: "
                       "binary, labels: {0}/y.npz}}}}",
                       *folder));
  // The matrix lacks eight aluminium compounds, which only older versions of RDKit accept.
  const auto bits = [](const LoadedData& data, Index row) {
    const SparseMatrix& x = data.dataset.features[0].sparse();
    return std::vector(x.columns.begin() + x.starts[row], x.columns.begin() + x.starts[row + 1]);
  };
  Index matched = 0;
  for (Index row = 0; row < table.dataset.rows() && matched < matrix.dataset.rows(); ++row) {
    if (bits(table, row) == bits(matrix, matched)) ++matched;
  }
  EXPECT_EQ(matched, 7823);
}

}  // namespace
}  // namespace lacuna::test
