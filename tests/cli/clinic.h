#pragma once

#include <lacuna/core/json.h>

#include "support/process.h"

#include <sstream>

namespace lacuna::test {

/// A folder with the simulated clinic table and a small config for it, `clinic.yaml`.
class Clinic : public testing::Test {
 protected:
  using Words = std::vector<std::string>;

  void SetUp() override {
    ASSERT_THAT(Process({LACUNA_SIMULATE, dir / "data/clinic.csv"}).wait(), exits_with(0));
    dir.write("clinic.yaml", contents_of(source_path("configs/quickstart.yaml")) +
                                 "trunk: {type: mlp, hidden: [32], dropout: 0.1}\n"
                                 "optimizer: {type: adam, lr: 0.01, clip_norm: 1}\n"
                                 "training: {epochs: 4, batch_size: 128, patience: 0}\n");
  }

  static Words command(Words arguments) {
    arguments.insert(arguments.begin(), LACUNA_CLI);
    return arguments;
  }
  Outcome lacuna(const Words& arguments) const {
    return Process(command(arguments), dir.path()).wait();
  }

  static Words training(const std::string& out, const Words& more = {}) {
    Words arguments{"train", "clinic.yaml", "--out", out};
    arguments.insert(arguments.end(), more.begin(), more.end());
    return arguments;
  }
  Outcome train(const std::string& out, const Words& more = {}) const {
    return lacuna(training(out, more));
  }

  bool exists(const std::string& path) const { return std::filesystem::exists(dir / path); }
  std::string read(const std::string& path) const { return contents_of(dir / path); }
  Value read_json(const std::string& path) const { return parse_json(read(path), path); }
  bool same_model(const std::string& a, const std::string& b) const {
    return read(a + "/model.safetensors") == read(b + "/model.safetensors");
  }

  static Words split(const std::string& text, char separator) {
    Words parts;
    std::istringstream stream(text);
    for (std::string part; std::getline(stream, part, separator);) parts.push_back(part);
    return parts;
  }

  TempDir dir;
};

}  // namespace lacuna::test
