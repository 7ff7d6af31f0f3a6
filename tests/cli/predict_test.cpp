#include "cli/clinic.h"

#include <cmath>
#include <cstring>

namespace lacuna::test {
namespace {

class Predict : public Clinic {
 protected:
  void SetUp() override {
    Clinic::SetUp();
    ASSERT_THAT(train("run"), exits_with(0));
  }
};

TEST_F(Predict, AnswersEveryRowInOrderAndAgreesWithEvaluate) {
  const Words rows = split(lacuna({"predict", "run", "data/clinic.csv"}).out, '\n');
  const Words input = split(read("data/clinic.csv"), '\n');
  ASSERT_EQ(rows.size(), input.size());
  EXPECT_EQ(rows.front(),
            "patient,diabetes,hypertension,kidney_disease,profile,profile:metabolic,"
            "profile:mixed,profile:vascular,glucose,systolic");
  double squares = 0;
  double count = 0;
  for (std::size_t r = 1; r < rows.size(); ++r) {
    const Words given = split(input[r], ',');
    const Words predicted = split(rows[r], ',');
    ASSERT_EQ(predicted[0], given[0]);
    if (given[11].empty()) continue;
    squares += std::pow(std::stod(predicted[8]) - std::stod(given[11]), 2);
    ++count;
  }
  const Value scores =
      parse_json(lacuna({"evaluate", "run", "data/clinic.csv", "--json"}).out, "out");
  EXPECT_NEAR(scores.at("test").at("tasks").at("glucose").at("rmse").number(),
              std::sqrt(squares / count), 1e-4);
}

TEST_F(Predict, PrintedNumbersRoundTripFloat32) {
  ASSERT_THAT(lacuna({"predict", "run", "data/clinic.csv", "--out", "p.npy"}), exits_with(0));
  const Words last_row =
      split(split(lacuna({"predict", "run", "data/clinic.csv"}).out, '\n').back(), ',');
  const std::string npy = read("p.npy");
  float last_value = 0;
  std::memcpy(&last_value, &npy[npy.size() - sizeof(float)], sizeof(float));
  EXPECT_EQ(std::stof(last_row.back()), last_value);
}

TEST_F(Predict, MatchesColumnsByNameAndNeedsNoLabels) {
  dir.write("a.csv", "age,bmi,daily_steps,pulse,smoker,site\n60,31,,80,yes,east\n");
  dir.write("b.csv", "site,smoker,extra,pulse,daily_steps,bmi,age\neast,yes,1,80,NA,31,60\n");
  const Outcome a = lacuna({"predict", "run", "a.csv"});
  ASSERT_THAT(a, exits_with(0));
  EXPECT_EQ(a.out, lacuna({"predict", "run/model.safetensors", "b.csv"}).out);
  dir.write("d.csv", "age,bmi,daily_steps,pulse,smoker,site\n60,31,-1,80,yes,east\n");
  EXPECT_EQ(a.out, lacuna({"predict", "run", "d.csv", "--set", "data.missing.add=[-1]"}).out);
  dir.write("c.csv", "age,bmi\n60,31\n");
  EXPECT_THAT(lacuna({"predict", "run", "c.csv", "--out", "p.csv"}), exits_with(2, "daily_steps"));
  EXPECT_FALSE(exists("p.csv"));
  EXPECT_THAT(lacuna({"predict", "run", "a.csv", "--out", "a.csv"}),
              exits_with(2, "would replace"));
}

TEST_F(Predict, EvaluateRepeatsTheRunsOwnScores) {
  const Outcome outcome = lacuna({"evaluate", "run", "--json"});
  EXPECT_EQ(outcome.err, "");
  EXPECT_EQ(parse_json(outcome.out, "out").at("test"), read_json("run/metrics.json").at("test"));
}

TEST_F(Predict, ADamagedModelIsRefusedByName) {
  std::string bytes = read("run/model.safetensors");
  bytes[bytes.size() - 9] ^= 1;
  dir.write("run/model.safetensors", bytes);
  EXPECT_THAT(lacuna({"predict", "run", "data/clinic.csv"}), exits_with(2, "model.safetensors"));
}

}  // namespace
}  // namespace lacuna::test
