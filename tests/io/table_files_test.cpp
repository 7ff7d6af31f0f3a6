#include <lacuna/core/json.h>
#include <lacuna/core/random.h>
#include <lacuna/io/file_limits.h>

#include "io/gzip.h"
#include "io/tables.h"
#include "support/errors.h"
#include "support/files.h"

#include <sys/stat.h>

#include <array>
#include <thread>

namespace lacuna::test {
namespace {

class TableFiles : public testing::Test {
 protected:
  Table read(const std::string& path) { return read_table(path, {}, executor); }

  Grid streamed(const std::string& path, Index count) {
    TableReader reader(path, {}, executor);
    Grid grid{reader.header().names()};
    while (const auto piece = reader.next(count)) {
      EXPECT_LE(piece->rows(), count);
      append_rows(*piece, grid);
    }
    EXPECT_EQ(reader.rows(), std::ssize(grid) - 1);
    return grid;
  }

  TempDir dir;
  Executor executor{3};
};

// Cells made of everything that could mislead the cutting of a file into blocks.
Grid awkward_grid(Index rows) {
  constexpr std::array kPieces{"\"", ",", "\n", "\r\n", "é", "😀", " ", "some longer words"};
  const Random random(1);
  Grid grid{{"a", "b", "c"}};
  for (std::uint64_t draw = 0; std::ssize(grid) <= rows;) {
    grid.emplace_back(3, "x");
    for (std::string& cell : grid.back()) {
      for (Index i = random.below(9, draw++); i > 0; --i) cell += kPieces[random.below(8, draw++)];
      cell += "y";
    }
  }
  return grid;
}

std::string quoted_csv(const Grid& grid) {
  std::string text;
  for (const auto& row : grid) {
    for (const std::string& cell : row) {
      text += '"';
      for (const char c : cell) text.append(c == '"' ? 2 : 1, c);
      text += &cell == &row.back() ? "\"\r\n" : "\",";
    }
  }
  return text;
}

TEST_F(TableFiles, ManyBlocksReadTheSameWholeStreamedAndGzipped) {
  const Grid grid = awkward_grid(25'000);
  const std::string text = quoted_csv(grid);
  const std::string plain = dir.write("t.csv", text);
  append_gzip(dir / "t.gz", text.substr(0, 1000));
  const std::string zipped = append_gzip(dir / "t.gz", text.substr(1000));
  EXPECT_TRUE(grid_of(read(plain)) == grid);
  EXPECT_TRUE(streamed(zipped, 777) == grid);

  const std::string line = std::to_string(std::ranges::count(text, '\n') + 1);
  dir.write("t.csv", text + "too,few\n");
  EXPECT_THAT([&] { read(plain); }, throws_with("t.csv:" + line + ":"));
  EXPECT_THAT([&] { TableReader(plain, {}, executor); }, throws_with("t.csv:" + line + ":"));
}

TEST_F(TableFiles, TheLastRowSettlesTheFirstPiece) {
  std::string text = "a;b\n";
  for (int row = 0; row < 600'000; ++row) text += "1;1,250\n";
  TableReader reader(dir.write("t.csv", text + "2;2,5\n"), {}, executor);
  EXPECT_EQ(reader.next(1).value().number(0, 1), 1.25);
  const Table mixed = read(dir.write("t.csv", text.replace(6, 5, "2,5") + "2;2.5\n"));
  EXPECT_THAT([&] { mixed.number(0, 1); }, throws_with("point on line 600002"));
}

TEST_F(TableFiles, APipeIsReadLikeAFile) {
  const std::string path = dir / "pipe";
  ASSERT_EQ(mkfifo(path.c_str(), 0600), 0);
  const std::jthread writer([&] { dir.write("pipe", "a\n1\n\n2\n\n"); });
  EXPECT_EQ(streamed(path, 2), (Grid{{"a"}, {"1"}, {""}, {"2"}}));
}

TEST_F(TableFiles, SeveralAreMatchedByName) {
  std::vector paths{dir.write("1.csv", "a,b\n1,2.5\n"), dir.write("2.csv", "b;a\n4,5;3\n")};
  const Table table = read_table(paths, {}, executor);
  EXPECT_EQ(table.number(0, 1), 2.5);
  EXPECT_EQ(table.number(1, 1), 4.5);
  EXPECT_EQ(table.where(1), paths[1] + ":2");
  for (const auto* other : {"a,c\n1,2\n", "a,b,c\n1,2,3\n"}) {
    dir.write("2.csv", other);
    EXPECT_THAT([&] { read_table(paths, {}, executor); },
                throws_with("1.csv", "2.csv", "no column"));
  }
}

TEST_F(TableFiles, UnreadableOnesAreNamed) {
  EXPECT_THAT([&] { read(dir / "none.csv"); }, throws_with("none.csv", "No such file"));
  EXPECT_THAT([&] { read(dir.path()); }, throws_with("folder"));
  std::string zipped = contents_of(append_gzip(dir / "t.gz", "a,b\n1,2\n"));
  EXPECT_THAT([&] { read(dir.write("t.gz", zipped.substr(0, zipped.size() - 3))); },
              throws_with("t.gz", "cut off"));
  zipped[zipped.size() - 6] ^= 1;
  EXPECT_THAT([&] { read(dir.write("t.gz", zipped)); }, throws_with("t.gz", "damaged"));
}

TEST(TableLimits, AreNamed) {
  EXPECT_THAT([] { table_of("a,b\n1," + std::string(limits::kCellBytes + 1, 'x')); },
              throws_with("t.csv:2", "'b'", "limit of 16"));
  EXPECT_THAT([] { table_of("a" + std::string(limits::kTableColumns, ',') + "b\n"); },
              throws_with("1,000,001 columns"));
}

// The files are those of maxogden/csv-spectrum.
TEST_F(TableFiles, PublicSamplesEqualTheirJson) {
  const auto folder = real_data("../formats/csv");
  if (!folder) GTEST_SKIP() << "needs $LACUNA_DATA/../formats/csv";
  for (const auto& entry : std::filesystem::directory_iterator(*folder + "/csvs")) {
    const std::string json = *folder + "/json/" + entry.path().stem().string() + ".json";
    const Value records = parse_json(contents_of(json), json);
    Grid expected{records.items().front().keys()};
    for (const Value& record : records.items()) {
      expected.emplace_back();
      for (const Value& cell : record.items()) expected.back().push_back(cell.text());
    }
    EXPECT_EQ(grid_of(read(entry.path())), expected) << json;
  }
}

}  // namespace
}  // namespace lacuna::test
