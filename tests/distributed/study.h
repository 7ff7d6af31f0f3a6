#pragma once

#include <lacuna/core/json.h>
#include <lacuna/io/safetensors.h>

#include "support/files.h"

#include <fmt/core.h>

#include <cmath>

namespace lacuna::test {

/// A folder with a simulated table and `study.yaml`, which trains on it for 30 steps. On 2 or 3
/// ranks, only rank 1 has labels of the task `lonely`, and none has any of `never`. An epoch's last
/// batch is one row.
class Study : public testing::Test {
 protected:
  void SetUp() override {
    constexpr int kTrainingRows = 161;
    std::string table = "a,b,site,fold,common,lonely,never,level\n";
    for (int row = 0; row < kTrainingRows + 60; ++row) {
      const double a = std::sin(1.7 * row);
      const double b = std::cos(0.37 * row * row);
      table += fmt::format("{},{},s{},{},{:d},{},,{}\n", a, b, row % 23,
                           row < kTrainingRows ? 2 : row % 5 / 3, a + b > 0,
                           row % 6 == 1 ? fmt::format("{:d}", a > b) : "",
                           row % 5 < 2 || row >= kTrainingRows ? fmt::format("{}", 9 * a - b) : "");
    }
    dir.write("study.csv", table);
    dir.write("study.yaml", R"(
data: {table: study.csv, split: {type: folds, column: fold, valid: [0], test: [1]}}
features:
  body: {type: numeric, columns: [a, b]}
  place: {type: categorical, columns: [site]}
heads:
  flags: {type: binary, columns: [common, lonely, never]}
  levels: {type: regression, columns: [level], hidden: [4]}
trunk: {type: mlp, hidden: [16, 8], dropout: 0.2}
optimizer: {type: adamw, lr: 0.01, weight_decay: 0.1, clip_norm: 0.5}
training: {epochs: 5, batch_size: 32, patience: 0, keep: last}
)");
  }

  SafetensorsFile model_of(const std::string& run) const {
    return SafetensorsFile::open(dir / (run + "/model.safetensors"), {"lacuna.model", 1});
  }
  Value metrics_of(const std::string& run) const {
    return parse_json(contents_of(dir / (run + "/metrics.json")), run);
  }
  static std::vector<float> values_of(const SafetensorsFile& file, const std::string& name) {
    const std::span<const float> values = file.tensor<float>(name, file.tensors().at(name).shape);
    return {values.begin(), values.end()};
  }

  /// The weights and the test scores of two runs agree, apart from rounding.
  void expect_close(const std::string& run, const std::string& reference) const {
    const SafetensorsFile actual = model_of(run);
    const SafetensorsFile expected = model_of(reference);
    for (const auto& [name, tensor] : expected.tensors()) {
      EXPECT_THAT(values_of(actual, name),
                  testing::Pointwise(testing::FloatNear(1e-4F), values_of(expected, name)))
          << name;
    }
    const Value scores = metrics_of(run).at("test");
    const Value expected_scores = metrics_of(reference).at("test");
    EXPECT_EQ(scores.at("tasks").at("lonely").at("labels").integer(),
              expected_scores.at("tasks").at("lonely").at("labels").integer());
    for (const char* key : {"loss", "error"})
      EXPECT_NEAR(scores.at(key).number(), expected_scores.at(key).number(), 1e-4) << key;
  }

  TempDir dir;
};

}  // namespace lacuna::test
