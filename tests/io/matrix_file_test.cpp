#include <lacuna/io/matrix_file.h>
#include <lacuna/io/npy_writer.h>

#include "io/gzip.h"
#include "support/errors.h"
#include "support/files.h"

#include <sys/resource.h>

#include <cmath>
#include <numeric>

namespace lacuna::test {
namespace {

namespace fs = std::filesystem;
using testing::ElementsAre;
using Floats = std::vector<float>;

// What tests/fixtures/make_matrices.py saves in every form.
Floats fixture_values() { return {1, 0, 2, 0, 0, 0, 0, 0, 0, 3, 0, 100}; }
SparseMatrix fixture_entries() { return {4, {0, 2, 2, 5}, {0, 2, 0, 1, 3}, {1, 2, 0, 3, 100}}; }

std::string numpy_file(const std::string& name) {
  return source_path("tests/fixtures/numpy/" + name);
}

std::vector<std::string> numpy_files(std::string_view prefix) {
  std::vector<std::string> paths;
  for (const auto& entry : fs::directory_iterator(numpy_file(""))) {
    if (entry.path().filename().string().starts_with(prefix)) paths.push_back(entry.path());
  }
  EXPECT_FALSE(paths.empty());
  return paths;
}

Floats flattened(const MatrixData& data) {
  if (!data.is_sparse) return {data.dense.view().data, data.dense.view().row(data.rows())};
  data.sparse.validate();
  Floats values(data.rows() * data.cols());
  for (Index row = 0; row < data.rows(); ++row) {
    for (Index at = data.sparse.starts[row]; at < data.sparse.starts[row + 1]; ++at) {
      values[row * data.cols() + data.sparse.columns[at]] = data.sparse.values[at];
    }
  }
  return values;
}

Floats in_pieces(const std::string& path, Index count) {
  Floats all;
  for (MatrixReader reader(path); const auto piece = reader.next(count);) {
    EXPECT_LE(piece->rows(), count);
    for (const float value : flattened(*piece)) all.push_back(value);
  }
  return all;
}

auto reading(const std::string& bytes, const std::string& name, const MatrixFormat& format = {}) {
  return [=] { parse_matrix(bytes, name, format); };
}

std::string npy_header(Index rows, Index cols) {
  std::ostringstream out;
  const NpyWriter writer(out, rows, cols);
  return out.str();
}

TEST(NumpyFiles, EveryDenseFormGivesTheSameValues) {
  for (const std::string& path : numpy_files("dense_")) {
    SCOPED_TRACE(path);
    EXPECT_THAT(read_matrix(path).shape, ElementsAre(3, 4));
    EXPECT_EQ(flattened(read_matrix(path)), fixture_values());
    EXPECT_EQ(flattened(read_matrix(path, {.map_from_bytes = 1})), fixture_values());
    EXPECT_EQ(in_pieces(path, 2), fixture_values());
    const TempDir dir;
    EXPECT_EQ(in_pieces(append_gzip(dir / "x.gz", contents_of(path)), 2), fixture_values());
  }
}

TEST(NumpyFiles, KeepTheirShapesAndSpecialValues) {
  Floats counting(24);
  std::iota(counting.begin(), counting.end(), 0.0F);
  for (const std::string& path : numpy_files("steps")) {
    EXPECT_THAT(read_matrix(path).shape, ElementsAre(2, 3, 4));
    EXPECT_EQ(flattened(read_matrix(path)), counting);
  }
  EXPECT_THAT(flattened(read_matrix(numpy_file("bool.npy"))),
              ElementsAre(1, 0, 1, 0, 0, 0, 0, 0, 0, 1, 0, 1));
  EXPECT_THAT(flattened(read_matrix(numpy_file("halves.npy"))),
              ElementsAre(-1.5F, 0x1p-24F, 65504, INFINITY, testing::IsNan()));
  EXPECT_THAT(read_vector(numpy_file("times.npy")), ElementsAre(1'700'000'001, -5));
  EXPECT_THAT([] { read_vector(numpy_file("bool.npy")); },
              throws_with("one value a row", "[3, 4]"));
}

TEST(NumpyFiles, EverySparseFormKeepsItsStoredZero) {
  for (const std::string& path : numpy_files("sparse_")) {
    EXPECT_EQ(read_matrix(path, {.repeats = Repeats::refuse}).sparse, fixture_entries()) << path;
    EXPECT_EQ(in_pieces(path, 2), fixture_values()) << path;
  }
}

TEST(NumpyFiles, RepeatsAreSummedOrRefused) {
  EXPECT_EQ(read_matrix(numpy_file("repeats.npz")).sparse, fixture_entries());
  EXPECT_THAT([] { read_matrix(numpy_file("repeats.npz"), {.repeats = Repeats::refuse}); },
              throws_with("repeats.npz", "row 0, column 0", "duplicate"));
}

TEST(NumpyFiles, RefusalsSayWhyAndWhatToDo) {
  const std::vector<std::pair<std::string, std::string>> cases{
      {"bad_objects.npy", "allow_pickle=True).tolist()"},
      {"bad_objects.npz", "allow_pickle=True)['x']"},
      {"bad_pickle.npy", "allow_pickle=True"},
      {"bad_complex.npy", "complex values"},
      {"bad_text.npy", "holds text"},
      {"bad_records.npy", "structured_to_unstructured"},
      {"bad_range.npy", "too large for float32"},
      {"bad_several.npz", "'x' and 'y'"},
      {"bad_layout.npz", "tocsr()"},
      {"bad_index.npz", "index 4"},
      {"bad_indptr.npz", "does not ascend"}};
  for (const auto& each : cases) {
    EXPECT_THAT([&] { read_matrix(numpy_file(each.first)); }, throws_with(each.first, each.second));
  }
}

TEST(NumpyFiles, EveryCutAndAnAlteredValueAreNoticed) {
  for (const auto* name : {"dense_f4.npy", "sparse_csr.npz"}) {
    const std::string bytes = contents_of(numpy_file(name));
    for (std::size_t size = 0; size < bytes.size(); ++size) {
      EXPECT_THAT(reading(bytes.substr(0, size), name), throws_with(name));
    }
  }
  for (const auto* name : {"dense_stored.npz", "sparse_csr.npz"}) {
    std::string bytes = contents_of(numpy_file(name));
    bytes.at(bytes.find("\xc8\x42")) ^= 1;  // within 100.0F
    EXPECT_THAT(reading(bytes, name), throws_with(name, "damaged"));
  }
}

TEST(MatrixLimits, HugeClaimsAreRefusedUnread) {
  EXPECT_THAT(reading(npy_header(1'000'000'000'000, 8), "x.npy"),
              throws_with("1,000,000,000,000 rows", "limit"));
  EXPECT_THAT(reading(npy_header(1'000'000'000, 1'000'000), "x.npy"), throws_with("cut off"));
  const std::string banner = "%%MatrixMarket matrix coordinate real general\n";
  EXPECT_THAT(reading(banner + "1000000000000 5 0\n", "x.mtx"), throws_with("x.mtx:2", "limit"));
  EXPECT_THAT(reading(banner + "5 5 1000000000000\n", "x.mtx"), throws_with("cut off"));
  EXPECT_THAT(reading("1 1000000000000:1\n", "x.svm"), throws_with("x.svm:1", "limit"));
}

TEST(MatrixLimits, AFileLargerThanAllowedMemoryIsMapped) {
#ifdef __SANITIZE_ADDRESS__
  GTEST_SKIP() << "AddressSanitizer cannot run under a limit on memory";
#endif
  constexpr Index kRows = Index{1} << 21;
  const TempDir dir;
  const std::string path = dir.write("x.npy", npy_header(kRows, 1024));
  fs::resize_file(path, 128 + kRows * 1024 * sizeof(float));  // 8 GiB of holes
  const auto read_under_limit = [&] {
    const rlimit limit{.rlim_cur = 1U << 30, .rlim_max = 1U << 30};
    setrlimit(RLIMIT_DATA, &limit);
    _exit(read_matrix(path).dense.view()(kRows - 1, 1023) == 0 ? 0 : 1);
  };
  EXPECT_EXIT(read_under_limit(), testing::ExitedWithCode(0), "");
}

TEST(MatrixMarket, ReadsEachLayout) {
  const auto parse = [](const std::string& rest) {
    return parse_matrix("%%MatrixMarket " + rest, "m");
  };
  EXPECT_EQ(parse("matrix coordinate integer general\r\n% note\r\n3 4 5\r\n3 4 100\r\n1 1 1\r\n"
                  " 3\t1 0\r\n1 3 2\r\n\r\n3 2 3")
                .sparse,
            fixture_entries());
  EXPECT_EQ(flattened(parse("matrix array real general\n2 2\n1\n2\n3\n4\n")), (Floats{1, 3, 2, 4}));
  EXPECT_EQ(flattened(parse("matrix array real symmetric\n2 2\n1\n2\n3\n")), (Floats{1, 2, 2, 3}));
  EXPECT_EQ(flattened(parse("matrix array real skew-symmetric\n2 2\n5\n")), (Floats{0, -5, 5, 0}));
  EXPECT_EQ(flattened(parse("MATRIX Coordinate pattern symmetric\n2 2 2\n1 1\n2 1\n")),
            (Floats{1, 1, 1, 0}));
  EXPECT_EQ(flattened(parse("vector coordinate real general\n3 2\n2 1\n2 4\n")), (Floats{0, 5, 0}));
}

TEST(MatrixMarket, FaultsNameTheirLine) {
  const std::string start = "%%MatrixMarket matrix coordinate real general\n2 2 1\n";
  EXPECT_THAT(reading(start + "0 1 1\n", "m"), throws_with("m:3", "from 1 to 2"));
  EXPECT_THAT(reading(start + "1 1 1,5\n", "m"), throws_with("m:3", "'1,5'"));
  EXPECT_THAT(reading(start + "1 1 1 1\n", "m"), throws_with("m:3", "end of the line"));
  EXPECT_THAT(reading(start + "1 1 1\n2 2 2\n", "m"), throws_with("m:4", "more follow"));
  EXPECT_THAT(reading(start, "m"), throws_with("cut off"));
}

// The files are those of alugowski/fast_matrix_market.
TEST(MatrixMarket, PublicSamplesReadOrAreComplex) {
  const auto folder = real_data("../formats/matrix_market");
  if (!folder) GTEST_SKIP() << "needs $LACUNA_DATA/../formats/matrix_market";
  for (const auto& entry : fs::recursive_directory_iterator(*folder)) {
    const std::string path = entry.path();
    if (!path.ends_with(".mtx")) continue;
    const std::string text = contents_of(path);
    if (text.find("complex") < text.find('\n')) {
      EXPECT_THAT([&] { read_matrix(path); }, throws_with("complex values"));
      continue;
    }
    const std::string twin = path.substr(0, path.size() - 4) + "_general.mtx";
    EXPECT_EQ(flattened(read_matrix(path)), in_pieces(fs::exists(twin) ? twin : path, 2)) << path;
  }
}

TEST(Svmlight, ReadsFeaturesFromEitherBase) {
  const TempDir dir;
  for (const auto* text : {"# note\n1 qid:4 2:2 0:1 # why\n-1\n\n0,2 0:0 1:3 3:1e2\n",
                           "+1 1:1 3:2\r\n-1 \r\n 1:0 2:3 4:100#why"}) {
    const std::string path = dir.write("x.svm", text);
    EXPECT_EQ(read_matrix(path).sparse, fixture_entries());
    EXPECT_EQ(in_pieces(path, 2), fixture_values());
  }
  EXPECT_THAT(reading("1 1:2\n1 3\n", "x.svm"), throws_with("x.svm:2", "index:value"));
  EXPECT_THAT(reading("title\n1 1:2\n", "x.svm"), throws_with("x.svm:1", "'title'"));
  EXPECT_THAT(reading("1,2,3\n", "x.svm"), throws_with("no svmlight features"));
}

TEST(Svmlight, RowsToPredictAreNeverShifted) {
  const MatrixData known =
      parse_matrix("0 1:5 3:7\n", "x.svm", {.svmlight_cols = 3, .svmlight_base = 0});
  EXPECT_EQ(flattened(known), (Floats{0, 5, 0}));
  EXPECT_EQ(known.entries_left_out, 1);
  EXPECT_THAT(reading("0 1:5\n", "x.svm", {.svmlight_cols = 3}), throws_with("from 0 or 1"));
  EXPECT_THAT(reading("0 0:5\n", "x.svm", {.svmlight_base = 1}), throws_with("x.svm:1", "index 0"));
  EXPECT_EQ(parse_matrix("# Column indices are zero-based\n0 1:5\n", "x.svm").svmlight_base, 0);
}

}  // namespace
}  // namespace lacuna::test
