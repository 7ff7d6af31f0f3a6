// Files that an earlier release wrote must open in every later one. tests/fixtures/formats has a
// run folder for each version of the formats; none is ever changed or removed.
#include "cli/clinic.h"

namespace lacuna::test {
namespace {

class SavedFormats : public Clinic, public testing::WithParamInterface<const char*> {
 protected:
  void SetUp() override {
    std::filesystem::copy(source_path("tests/fixtures/formats/") + GetParam(), dir.path(),
                          std::filesystem::copy_options::recursive);
  }

  // Processors round differently, so numbers need only be close.
  void expect_predictions(const std::string& file) const {
    const Outcome outcome = lacuna({"predict", "run", "table.csv"});
    ASSERT_THAT(outcome, exits_with(0));
    const Words rows = split(outcome.out, '\n');
    const Words expected_rows = split(read(file), '\n');
    ASSERT_EQ(rows.size(), expected_rows.size());
    for (std::size_t r = 0; r < rows.size(); ++r) {
      const Words cells = split(rows[r], ',');
      const Words expected = split(expected_rows[r], ',');
      ASSERT_EQ(cells.size(), expected.size());
      for (std::size_t c = 0; c < cells.size(); ++c) {
        if (cells[c] == expected[c]) continue;
        const double wanted = std::stod(expected[c]);
        EXPECT_NEAR(std::stod(cells[c]), wanted, 1e-3 * (1 + std::abs(wanted)));
      }
    }
  }
};

TEST_P(SavedFormats, TheModelPredictsAsItDid) { expect_predictions("predictions.csv"); }

TEST_P(SavedFormats, TheCheckpointResumesAsItDid) {
  ASSERT_THAT(lacuna({"train", "experiment.yaml", "--out", "run", "--resume", "--set",
                      "training.epochs=3"}),
              exits_with(0, "Resuming"));
  expect_predictions("resumed_predictions.csv");
}

TEST_P(SavedFormats, TheDiagnosticsOpen) {
  EXPECT_THAT(lacuna({"inspect", "run"}).out, testing::HasSubstr("trunk.0.weight"));
}

INSTANTIATE_TEST_SUITE_P(Versions, SavedFormats, testing::Values("v1"));

}  // namespace
}  // namespace lacuna::test
