// Update rules and schedules against PyTorch's, from tests/fixtures/make_optimizers.py.
#include <lacuna/core/json.h>

#include <support/errors.h>
#include <support/files.h>
#include <support/training.h>

#include <cmath>
#include <set>

namespace lacuna::test {
namespace {

const Value& pytorch() {
  static const Value fixture =
      parse_json(contents_of(source_path("tests/fixtures/optimizers.json")), "optimizers.json");
  return fixture;
}

// Each unit's values are repeated, so that both the vectors and their remainder are tested.
constexpr Index kUnitWidth = 37;

void spread(std::span<const double> values, float* unit) {
  for (Index i = 0; i < kUnitWidth; ++i) unit[i] = static_cast<float>(values[i % values.size()]);
}

StoredRows present_rows(const Value& units) {
  StoredRows rows;
  rows.values.resize(units.size(), kUnitWidth);
  for (Id unit = 0; unit < units.size(); ++unit) {
    if (units.items()[unit].is_null()) continue;
    spread(units.items()[unit].numbers(), rows.values.row(std::ssize(rows.present)));
    rows.present.push_back(unit);
  }
  return rows;
}

void expect_trajectory(const Value& expected, Isa isa) {
  const Value& initial = pytorch().at("initial");
  Parameter weights("weights", present_rows(initial).values, Units::rows);
  Executor executor(1, isa);
  Optimizer optimizer(std::array{&weights}, plugin(catalog().optimizers, expected.at("config")),
                      executor);
  for (const Value& stop : expected.at("weights").items()) {
    while (optimizer.steps() < stop.items()[0].integer()) {
      const StoredRows rows = present_rows(pytorch().at("gradients").items()[optimizer.steps()]);
      std::array gradients{Gradient::rows(rows, weights.layout())};
      optimizer.step(gradients);
    }
    const std::vector<double> values = stop.items()[1].numbers();
    const Index width = std::ssize(values) / initial.size();
    for (Index unit = 0; unit < initial.size(); ++unit) {
      for (Index i = 0; i < kUnitWidth; ++i) {
        const double value = values[unit * width + i % width];
        ASSERT_NEAR(weights.values()(unit, i), value, 2e-7 + 3e-6 * std::abs(value))
            << "unit " << unit << " after step " << optimizer.steps();
      }
    }
  }
}

std::set<std::string> types_of(const Value& cases) {
  std::set<std::string> types;
  for (const Value& one : cases.items()) types.insert(one.at("config").at("type").text());
  return types;
}

TEST(Rules, FollowPyTorchUnderRandomPresence) {
  const Value& cases = pytorch().at("rules");
  EXPECT_THAT(types_of(cases), testing::UnorderedElementsAreArray(catalog().optimizers.names()));
  for (const Value& expected : cases.items()) {
    for (const Isa isa : supported_isas()) {
      SCOPED_TRACE(to_json(expected.at("config")) + " on " + std::string(name_of(isa)));
      expect_trajectory(expected, isa);
    }
  }
}

TEST(Rules, CentredRmsPropSurvivesASteadyGradient) {
  Parameter weights("weights", Matrix(1, 64));
  Matrix steady(1, 64);
  std::iota(steady.values().begin(), steady.values().end(), 0.1F);
  Executor executor(1);
  Optimizer optimizer(
      std::array{&weights},
      plugin(catalog().optimizers, parse_yaml("{type: rmsprop, centered: true, alpha: 0.7}")),
      executor);
  for (int i = 0; i < 200; ++i) {
    std::array gradients{Gradient::dense(steady)};
    optimizer.step(gradients);
  }
  for (const float weight : values_of(weights.values())) EXPECT_TRUE(std::isfinite(weight));
}

TEST(Rules, RefuseOptionsThatMakeNoSense) {
  const auto rule = [](const char* config) {
    return [=] { plugin(catalog().optimizers, parse_yaml(config)); };
  };
  EXPECT_THAT(rule("{type: sgd, nesterov: true}"), throws_with("nesterov", "momentum above 0"));
  EXPECT_THAT(rule("{type: lion, eps: 0.1}"), throws_with("eps"));
  EXPECT_THAT(rule("{type: radam, betas: [0.9]}"), throws_with("betas", "two numbers"));
  EXPECT_THAT(rule("{type: rmsprop, centred: true}"), throws_with("centered"));
}

TEST(Schedules, GivePyTorchsRates) {
  const Value& cases = pytorch().at("schedules");
  EXPECT_THAT(types_of(cases), testing::UnorderedElementsAreArray(catalog().schedules.names()));
  const std::vector<double> errors = pytorch().at("errors").numbers();
  for (const Value& expected : cases.items()) {
    const auto schedule = plugin(catalog().schedules, expected.at("config"));
    const std::vector<double> rates = expected.at("rates").numbers();
    Clock clock{0, std::ssize(rates), pytorch().at("steps_per_epoch").integer(),
                pytorch().at("lr").number()};
    for (const double rate : rates) {
      EXPECT_NEAR(clock.lr * schedule->factor(clock), rate, 1e-6 * rate)
          << to_json(expected.at("config")) << " at step " << clock.step;
      if (++clock.step % clock.steps_per_epoch != 0) continue;
      schedule->end_epoch(errors[clock.step / clock.steps_per_epoch - 1]);
    }
  }
}

TEST(Schedules, CosineStaysDownAfterItsLength) {
  const auto cosine =
      plugin(catalog().schedules, parse_yaml("{type: cosine, T_max: 4, eta_min: 1}"));
  EXPECT_DOUBLE_EQ(cosine->factor({.step = 7, .total_steps = 10, .lr = 4}), 0.25);
}

TEST(Schedules, PlateauSeesNoProgressInARisingNegativeError) {
  const auto plateau =
      plugin(catalog().schedules, parse_yaml("{type: plateau, patience: 0, threshold: 0.1}"));
  for (const double error : {-1.0, -0.95}) plateau->end_epoch(error);
  EXPECT_DOUBLE_EQ(plateau->factor({}), 0.1);
}

TEST(Schedules, RefuseAWarmUpOfPartSteps) {
  EXPECT_THAT([] { plugin(catalog().schedules, parse_yaml("{type: constant, warmup: 2.5}")); },
              throws_with("warmup", "whole number"));
}

}  // namespace
}  // namespace lacuna::test
