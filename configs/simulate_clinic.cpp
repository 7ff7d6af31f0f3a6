// Writes the simulated table that the example configs train on. No real patient is in it.
#include <lacuna/core/random.h>
#include <lacuna/io/atomic_file.h>

#include <fmt/core.h>

#include <algorithm>
#include <array>
#include <cmath>
#include <exception>
#include <filesystem>
#include <iostream>
#include <string>

namespace {

constexpr int kPatients = 6000;

class Draws {
 public:
  explicit Draws(int patient) : random_(lacuna::Random(1).fork(patient)) {}

  double normal() { return random_.normal(next_++); }
  double uniform() { return random_.uniform(next_++); }
  bool chance(double probability) { return uniform() < probability; }
  bool odds(double logit) { return chance(1 / (1 + std::exp(-logit))); }

  int poisson(double mean) {
    int count = 0;
    for (double product = uniform(); product > std::exp(-mean); product *= uniform()) ++count;
    return count;
  }

  // Most cells are blank, as when few patients are sent for each test.
  std::string measured(double share, std::string cell) {
    return chance(share) ? std::move(cell) : "";
  }

 private:
  lacuna::Random random_;
  std::uint32_t next_ = 0;
};

const char* yes_no(bool flag) { return flag ? "yes" : "no"; }

std::string simulate_patient(int id) {
  constexpr std::array kSites{"north", "south", "east", "west"};
  constexpr std::array kGrades{"none", "mild", "moderate", "severe"};
  Draws draw(id);
  const double age = std::clamp(draw.normal(), -2.2, 2.6);
  const double mass = 0.2 * age + draw.normal();
  const double activity = -0.3 * mass + draw.normal();
  const double pulse = -0.4 * activity + draw.normal();
  const bool smoker = draw.chance(0.25);
  const auto site = static_cast<std::size_t>(draw.uniform() * kSites.size());

  // Two hidden conditions drive every outcome, which is why the tasks help one another.
  const double metabolic = 0.8 * mass + 0.5 * age - 0.5 * activity + 0.4 * mass * age;
  const double vascular =
      0.8 * age + (smoker ? 0.9 : -0.3) + 0.4 * std::abs(pulse) + (site == 1 ? 0.2 : -0.5);

  std::string row = fmt::format("P{:04},{:.0f},{:.1f},", id, 52 + 14 * age, 27 + 4 * mass);
  row += draw.measured(0.9, fmt::format("{:.0f}", std::max(300.0, 7000 + 2200 * activity)));
  row += fmt::format(",{:.0f},{},{}", 72 + 9 * pulse, yes_no(smoker), kSites.at(site));
  const auto add = [&](double share, std::string cell) {
    row += "," + draw.measured(share, std::move(cell));
  };
  add(0.40, yes_no(draw.odds(1.8 * metabolic - 1.5)));
  add(0.25, yes_no(draw.odds(1.6 * vascular + 0.4 * metabolic - 0.7)));
  add(0.06, yes_no(draw.odds(1.2 * metabolic + vascular - 1.8)));
  const double tilt = metabolic - vascular + 0.6 * draw.normal();
  add(0.30, std::abs(tilt) < 0.6 ? "mixed" : (tilt > 0 ? "metabolic" : "vascular"));
  add(0.35, fmt::format("{:.1f}", 100 + 12 * metabolic + 7 * draw.normal()));
  add(0.30, fmt::format("{:.0f}", 125 + 11 * vascular + (6 + 2 * age) * draw.normal()));
  const double grade =
      std::clamp(1.3 + 0.6 * (metabolic + vascular) + 0.6 * draw.normal(), 0.0, 3.0);
  add(0.25, kGrades.at(static_cast<std::size_t>(grade)));
  add(0.30, std::to_string(draw.poisson(std::exp(0.4 + 0.3 * vascular + 0.2 * metabolic))));
  const double crp = std::exp(0.5 + 0.5 * metabolic + 0.3 * vascular + 0.5 * draw.normal());
  add(0.20, crp < 0.5 ? "<0.5" : fmt::format("{:.2f}", crp));
  const bool referred = draw.odds(vascular - 0.8);
  return row +
         fmt::format(",{:d},{:d}\n", referred, referred && draw.odds(metabolic + vascular - 1));
}

}  // namespace

int main(int argc, char** argv) {
  if (argc != 2) {
    std::cerr << "usage: lacuna_simulate FILE.csv\n";
    return 2;
  }
  try {
    std::string table =
        "patient,age,bmi,daily_steps,pulse,smoker,site,diabetes,hypertension,kidney_disease,"
        "profile,glucose,systolic,severity,visits,crp,referred,admitted\n";
    for (int id = 1; id <= kPatients; ++id) table += simulate_patient(id);
    std::filesystem::create_directories(std::filesystem::absolute(argv[1]).parent_path());
    lacuna::write_file_atomically(argv[1], table);
  } catch (const std::exception& error) {
    std::cerr << "error: " << error.what() << "\n";
    return 1;
  }
  return 0;
}
