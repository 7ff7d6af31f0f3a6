// Trains on Eigen matrices in which most labels are NaN, and predicts all of them.
#include <lacuna/data/eigen.h>
#include <lacuna/lacuna.h>

#include "example.h"

using namespace lacuna;  // NOLINT(google-build-using-namespace)

static Eigen::MatrixXf fill_in(const Eigen::MatrixXd& x, const Eigen::MatrixXd& y) {
  Sources sources;
  sources.add("x", to_matrix(x));  // or to_sparse(x)
  sources.add("y", to_matrix(y));  // NaN is missing
  const Value config = parse_yaml(R"(
    features: {x: {type: matrix, file: "memory:x"}}
    heads: {y: {type: regression, labels: "memory:y"}}
    trunk: {type: mlp, hidden: [64]}
    optimizer: {type: adam, lr: 0.01}
  )");
  Executor executor;
  Experiment experiment =
      Experiment::load(config, builtin_catalog(), executor, {.sources = &sources});
  const RunResult result = run(experiment, {}, executor);
  std::cout << format_scores(result.metrics.at("test"));
  Predictor predictor(result.model, executor);
  return as_eigen(predictor.predict(to_matrix(x)));
}

int main() {
  const Matrix numbers = simulated(3000, 6, 1);
  const Matrix chance = simulated(3000, 3, 2);
  const Eigen::MatrixXd x = as_eigen(numbers).cast<double>();
  const Eigen::MatrixXd truth = x.leftCols(3).cwiseAbs() + x.rightCols(3);
  const Eigen::MatrixXd y = (as_eigen(chance).array() > 0.8F).select(truth, NAN);

  const Eigen::MatrixXd error = fill_in(x, y).cast<double>() - truth;
  check(std::sqrt(error.array().square().mean()) < 0.25,
        "from a fifth of the labels, the RMSE on all is below 0.25");
}
