// A head, a loss, an optimizer and an op in a trunk, defined outside the library and used from
// YAML.
#include <lacuna/lacuna.h>
#include <lacuna/metrics/regression.h>

#include "example.h"

using namespace lacuna;  // NOLINT(google-build-using-namespace)

// A task whose label is a share from 0 to 1.
class ShareHead final : public Head {
 public:
  explicit ShareHead(Options& /*options*/) {}

  LabelKind label_kind() const override { return LabelKind::real; }
  std::string_view output_kind() const override { return output_kind::kLogit; }
  std::string_view default_loss() const override { return "brier"; }

  std::optional<std::string> reject(float label) const override {
    if (label >= 0 && label <= 1) return std::nullopt;
    return "a share is from 0 to 1";
  }

  void predict(const Task&, ConstMatrixView outputs, MatrixView predictions) const override {
    for (Index r = 0; r < outputs.rows; ++r) predictions(r, 0) = simd::sigmoid(outputs(r, 0));
  }

  Assessment assess(const Task& task, ConstMatrixView outputs,
                    const TaskLabels& labels) const override {
    Matrix shares(outputs.rows, 1);
    predict(task, outputs, shares);
    const Metric explained = r2(shares.values(), labels.values);
    Assessment result;
    result.scores.add("r2", explained);
    if (explained.value) result.relative_error = 1 - *explained.value;
    return result;
  }
};

// (sigmoid(logit) - share)²
class Brier final : public Loss {
 public:
  explicit Brier(Options& /*options*/) {}

  std::string_view output_kind() const override { return output_kind::kLogit; }

  void evaluate(const Task&, const LossBatch& batch) const override {
    batch.apply([](float logit, float share) {
      const float p = simd::sigmoid(logit);
      return LossPoint{(p - share) * (p - share), 2 * (p - share) * p * (1 - p)};
    });
  }
};

// m ← βm + (1 − β)g;  w ← w − γ(sign(m) + λw)
class Signum final : public UpdateRule {
 public:
  explicit Signum(Options& options)
      : UpdateRule(options, 1e-3),
        beta_(options.number("beta", 0.9, "decay of the momentum", Range::fraction())) {}

  std::vector<Slot> slots() const override { return {{"momentum"}}; }

  void update(const UnitStep& unit) const override {
    const auto lr = static_cast<float>(unit.lr);
    const auto decay = static_cast<float>(unit.weight_decay);
    unit.apply<1>([=, beta = static_cast<float>(beta_)](float& w, float g, float& m) {
      m = beta * m + (1 - beta) * g;
      w -= lr * (simd::sign(m) + decay * w);
    });
  }

 private:
  double beta_;
};

// Column j of the output is the product of columns 2j and 2j + 1 of the input.
class PairProducts final : public Op {
 public:
  std::string describe() const override { return "pair products"; }

  void route(const RouteContext& context) override {
    context.output().for_each_run([&](Index row, Index first, Index count) {
      context.presence(0).add_run(row, 2 * first, 2 * count);
    });
  }
  Grain grain(int, Grain output) const override { return output; }

  void forward(const ForwardContext& context) override {
    const ConstMatrixView x = context.input(0);
    const MatrixView y = context.output();
    for (Index r = 0; r < y.rows; ++r) {
      for (Index j = 0; j < y.cols; ++j) y(r, j) = x(r, 2 * j) * x(r, 2 * j + 1);
    }
  }

  void backward(const BackwardContext& context) override {
    const ConstMatrixView x = context.input(0);
    const ConstMatrixView dy = context.output_gradient();
    const MatrixView dx = context.zeroed_gradient(0);
    context.output_presence().for_each_cell([&](Index r, Index j) {
      dx(r, 2 * j) += dy(r, j) * x(r, 2 * j + 1);
      dx(r, 2 * j + 1) += dy(r, j) * x(r, 2 * j);
    });
  }
};

class BilinearTrunk final : public Trunk {
 public:
  explicit BilinearTrunk(Options& options)
      : width_(options.integer("width", 8, "products", Range::between(1, 4096))) {}

  std::vector<Node> build(const std::vector<Node>& features, const Schema& schema) const override {
    const Node pairs = linear("trunk.0", features, 2 * width_);
    const Node products = pairs.graph().add(PairProducts(), {pairs}, Shape::per_row(width_));
    return {schema.heads.size(), products};
  }

 private:
  Index width_;
};

int main() try {
  Catalog catalog = builtin_catalog();
  catalog.heads.add<ShareHead>("share", "a number from 0 to 1");
  catalog.losses.add<Brier>("brier", "the squared error of a probability");
  catalog.optimizers.add<Signum>("signum", "steps by the sign of the momentum");
  catalog.trunks.add<BilinearTrunk>("bilinear", "products of pairs of projections");

  const Value config = parse_yaml(R"(
    features: {x: {type: matrix, file: "memory:x"}}
    heads: {turnout: {type: share, labels: "memory:y", loss: brier}}
    trunk: {type: bilinear, width: 4}
    optimizer: {type: signum, lr: 0.01, beta: 0.8, weight_decay: 0.01}
  )");

  // The first task follows a product of two features, and the second has no label.
  const Matrix x = simulated(2000, 3, 1);
  Matrix y(x.rows(), 2);
  fill(y, NAN);
  for (Index r = 0; r < x.rows(); ++r) y(r, 0) = simd::sigmoid(x(r, 0) * x(r, 1));
  Sources sources;
  sources.add("x", x);
  sources.add("y", y);

  Executor executor;
  Experiment experiment = Experiment::load(config, catalog, executor, {.sources = &sources});
  const RunResult result = run(experiment, {}, executor);
  check(result.metrics.at("test").at("tasks").at("turnout.0").at("r2").number() > 0.95,
        "the four plug-ins learn a product");
  const Comparison changes =
      compare(Snapshot(experiment.make_model().graph()), Snapshot(result.model.graph()));
  check(changes["heads.turnout.weight"].moved == 4,
        "the new optimizer leaves the task without labels alone, with no code for it");

  const Model loaded = Model::from_bytes(result.model.to_bytes(), catalog);
  Predictor predictor(loaded, executor);
  check(std::abs(predictor.predict(Matrix{{1, 1, 0}})(0, 0) - simd::sigmoid(1)) < 0.05,
        "the saved model loads with the same catalog");
} catch (const std::exception& error) {
  check(false, error.what());
}
