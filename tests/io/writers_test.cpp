#include <lacuna/core/random.h>
#include <lacuna/io/atomic_file.h>
#include <lacuna/io/csv_writer.h>
#include <lacuna/io/directory_lock.h>
#include <lacuna/io/npy_writer.h>
#include <lacuna/io/safetensors.h>

#include "io/tables.h"
#include "support/errors.h"
#include "support/files.h"

#include <fcntl.h>
#include <sys/resource.h>
#include <sys/stat.h>

#include <bit>
#include <cmath>
#include <csignal>
#include <thread>

namespace lacuna::test {
namespace {

namespace fs = std::filesystem;
using testing::ElementsAre;

constexpr FileKind kTestKind{"lacuna.test"};

Index files_in(const TempDir& dir) { return std::distance(fs::directory_iterator(dir.path()), {}); }

// Makes writes fail beyond a size, as they do on a full disk.
class FileSizeLimit {
 public:
  explicit FileSizeLimit(rlim_t bytes) : handler_(std::signal(SIGXFSZ, SIG_IGN)) {
    getrlimit(RLIMIT_FSIZE, &before_);
    const rlimit limit{bytes, before_.rlim_max};
    setrlimit(RLIMIT_FSIZE, &limit);
  }
  ~FileSizeLimit() {
    setrlimit(RLIMIT_FSIZE, &before_);
    std::signal(SIGXFSZ, handler_);
  }

 private:
  void (*handler_)(int);
  rlimit before_{};
};

TEST(AtomicFiles, AppearOnlyOnCommit) {
  const TempDir dir;
  const std::string path = dir.write("a", "old");
  fs::permissions(path, fs::perms::owner_all);
  AtomicFile(path).write("abandoned");
  AtomicFile file(path);
  file.stream() << "new " << 1 << '\n' << std::flush;
  EXPECT_EQ(read_file(path), "old");
  file.commit();
  EXPECT_EQ(read_file(path), "new 1\n");
  EXPECT_EQ(fs::status(path).permissions(), fs::perms::owner_all);
  EXPECT_EQ(files_in(dir), 1);
}

TEST(AtomicFiles, AFailedWriteLeavesTheOldFileWhole) {
  const TempDir dir;
  const std::string path = dir.write("a", "old");
  {
    const FileSizeLimit limit(1 << 20);
    AtomicFile file(path);
    EXPECT_THAT([&] { file.stream() << std::string(2 << 20, 'x'); }, throws_with<Error>(path));
    EXPECT_THAT([&] { file.commit(); }, throws_with<Error>(path));
  }
  EXPECT_EQ(read_file(path), "old");
  EXPECT_EQ(files_in(dir), 1);
}

TEST(AtomicFiles, AKilledWriterLeavesOnlyWhatCanBeSweptUp) {
  const TempDir dir;
  const std::string path = dir.write("a", "old");
  const auto die_while_writing = [&] {
    AtomicFile file(path);
    file.stream() << "new" << std::flush;
    std::raise(SIGKILL);
  };
  EXPECT_EXIT(die_while_writing(), testing::KilledBySignal(SIGKILL), "");
  EXPECT_EQ(files_in(dir), 2);
  remove_unfinished_files(dir.path());
  EXPECT_EQ(files_in(dir), 1);
  EXPECT_EQ(read_file(path), "old");
}

TEST(AtomicFiles, LinksPipesAndOpenFilesAreNotReplaced) {
  const TempDir dir;
  fs::create_symlink("target", dir / "link");
  write_file_atomically(dir / "link", "one");
  EXPECT_TRUE(fs::is_symlink(dir / "link"));

  const Descriptor open_file(open((dir / "target").c_str(), O_WRONLY));
  write_file_atomically("/dev/fd/" + std::to_string(open_file.get()), " two");
  EXPECT_EQ(read_file(dir / "target"), "one two");

  ASSERT_EQ(mkfifo((dir / "pipe").c_str(), 0600), 0);
  const std::jthread writer([&] { write_file_atomically(dir / "pipe", "piped"); });
  EXPECT_EQ(read_file(dir / "pipe"), "piped");

  EXPECT_THAT([&] { AtomicFile(dir / "none/a"); }, throws_with("none/a", "No such file"));
  EXPECT_THAT([&] { AtomicFile{dir.path()}; }, throws_with("directory"));
}

TEST(DirectoryLocks, AdmitOneHolderAtATime) {
  const TempDir dir;
  {
    const DirectoryLock held(dir.path());
    EXPECT_THAT([&] { DirectoryLock(dir / "."); }, throws_with(dir.path(), "in use"));
  }
  EXPECT_NO_THROW(DirectoryLock{dir.path()});
  EXPECT_EQ(files_in(dir), 0);
}

TEST(CsvWriting, TextCannotRunAsAFormula) {
  CsvRows rows;
  rows.row(std::vector<std::string>{"=1+1", "+a", "-2+3", "@x", " =1", "\t1", "a;=1", "\"q\"",
                                    "-1.5", "+1"});
  rows.blank();
  rows.end_row();
  rows.number(-0.1F);
  rows.number(NAN);
  rows.integer(-3);
  rows.end_row();
  EXPECT_EQ(rows.bytes(),
            "'=1+1,'+a,'-2+3,'@x,' =1,\"'\t1\",\"a;=1\",\"\"\"q\"\"\",-1.5,+1\n\"\"\n-0.1,,-3\n");
}

TEST(CsvWriting, NumbersRoundTripFloat32) {
  std::vector<float> values;
  std::ostringstream out;
  CsvWriter writer(out);
  writer.row(std::vector<std::string>{"x"});
  for (std::uint64_t i = 0; i < 20'000; ++i) {
    const auto value = std::bit_cast<float>(static_cast<std::uint32_t>(Random().bits(i)));
    if (std::isnan(value)) continue;
    values.push_back(value);
    writer.number(value);
    writer.end_row();
  }
  writer.finish();
  const Table table = table_of(out.str());
  ASSERT_EQ(table.rows(), std::ssize(values));
  for (Index row = 0; row < table.rows(); ++row) {
    ASSERT_EQ(static_cast<float>(table.number(row, 0).value()), values[row]);
  }
  out.setstate(std::ios::badbit);
  EXPECT_THAT([&] { writer.finish(); }, throws_with<Error>("cannot write"));
}

TEST(NpyWriting, GivesTheBytesThatNumpyDoes) {
  const Matrix wider{{1, 0, 2, 0, 9}, {0, 0, 0, 0, 9}, {0, 3, 0, 100, 9}};
  const TempDir dir;
  save_npy(dir / "x.npy", wider.view().col_range(0, 4));
  EXPECT_EQ(read_file(dir / "x.npy"), read_file(source_path("tests/fixtures/numpy/dense_f4.npy")));

  std::ostringstream out;
  NpyWriter writer(out, 4, 5);
  writer.append(wider);
  EXPECT_THAT([&] { writer.append(wider); }, throws_with<Error>("room for [1, 5]"));
  EXPECT_THAT([&] { writer.finish(); }, throws_with<Error>("lacks 1"));
}

// The contents of the fixture that Python's safetensors wrote.
SafetensorsWriter sample_tensors(FileKind kind = kTestKind) {
  SafetensorsWriter writer(kind);
  writer.set_metadata("note", "é \"quoted\"");
  writer.add("mask", std::vector<std::uint8_t>{1, 0, 1}, {3});
  writer.add("weight", std::vector<float>{1, 0, 2, 0, 0, 0, 0, 0, 0, 3, 0, 100}, {3, 4});
  writer.add("steps", std::vector<std::int64_t>{7, std::int64_t{1} << 40}, {2});
  return writer;
}

TEST(Safetensors, AgreeWithPython) {
  const TempDir dir;
  sample_tensors().save(dir / "ours");
  const auto ours = SafetensorsFile::open(dir / "ours", kTestKind);
  const auto theirs = SafetensorsFile::open(
      source_path("tests/fixtures/safetensors/python.safetensors"), kTestKind);
  EXPECT_EQ(ours.metadata(), theirs.metadata());
  EXPECT_EQ(read_file(dir / "ours"), sample_tensors().to_bytes());
  for (const SafetensorsFile& file : {ours, theirs}) {
    EXPECT_EQ(file.matrix("weight", -1, 4)(2, 3), 100);
    EXPECT_EQ(file.tensor<std::int64_t>("steps", {2})[1], std::int64_t{1} << 40);
    EXPECT_THAT([&] { file.matrix("weight", 4, 3); }, throws_with("'weight'", "[3, 4]", "[4, 3]"));
    EXPECT_THAT([&] { file.tensor<float>("steps", {2}); }, throws_with("I64", "F32"));
    EXPECT_THAT([&] { file.matrix("bias", 1, 1); }, throws_with("no tensor 'bias'"));
  }
}

TEST(Safetensors, HoldScalarsEmptyTensorsAndWindows) {
  const Matrix matrix{{1, 2}, {3, 4}};
  const std::vector<double> scalar{0.1};
  SafetensorsWriter writer(kTestKind);
  writer.add("scalar", scalar, {});
  writer.add("empty", std::span<const std::int32_t>{}, {0, 5});
  writer.add("column", matrix.view().col_range(1, 1));
  writer.set_metadata("not UTF-8", "\xe9");
  EXPECT_THAT([&] { writer.add("scalar", scalar, {}); }, throws_with<Error>("taken"));
  EXPECT_THAT([&] { writer.add("pair", scalar, {2}); }, throws_with<Error>("[2]"));
  const auto file = SafetensorsFile::from_bytes(writer.to_bytes(), "s", kTestKind);
  EXPECT_EQ(file.tensor<double>("scalar", {})[0], 0.1);
  EXPECT_TRUE(file.tensor<std::int32_t>("empty", {0, 5}).empty());
  const auto column = file.tensor<float>("column", {2, 1});
  EXPECT_THAT(std::vector(column.begin(), column.end()), ElementsAre(2, 4));
}

TEST(Safetensors, EveryCutAndEveryFlippedBitIsRefusedByName) {
  const auto opening = [](const std::string& bytes) {
    return [=] { SafetensorsFile::from_bytes(bytes, "run/model", kTestKind); };
  };
  const std::string bytes = sample_tensors().to_bytes();
  for (std::size_t bit = 0; bit < bytes.size() * 8; ++bit) {
    std::string flipped = bytes;
    flipped[bit / 8] = static_cast<char>(flipped[bit / 8] ^ (1 << bit % 8));
    ASSERT_THAT(opening(flipped), throws_with("run/model")) << bit;
  }
  for (std::size_t size = 0; size < bytes.size(); ++size) {
    ASSERT_THAT(opening(bytes.substr(0, size)), throws_with("run/model", "cut off")) << size;
  }
  EXPECT_THAT(opening(bytes + "x"), throws_with("damaged"));
  EXPECT_THAT(opening(sample_tensors({"lacuna.test", 2}).to_bytes()),
              throws_with("version 2", "newer"));
  EXPECT_THAT(opening(sample_tensors({"other"}).to_bytes()), throws_with("lacuna.test", "'other'"));
}

}  // namespace
}  // namespace lacuna::test
