// The optimizer and clipping alone, on weights and gradients that another program owns.
#include <lacuna/lacuna.h>

#include "example.h"

#include <array>

using namespace lacuna;  // NOLINT(google-build-using-namespace)

int main() {
  std::vector<float> table{1, 1, 2, 2, 3, 3};
  std::vector<float> scale{1};
  std::vector<float> offset{1};
  Parameter embedding("embedding", MatrixView{table.data(), 3, 2}, Units::rows);
  Parameter gain("gain", MatrixView{scale.data(), 1, 1});
  Parameter bias("bias", MatrixView{offset.data(), 1, 1});
  Executor executor;
  Optimizer optimizer(std::array{&embedding, &gain, &bias},
                      update_rule("{type: sgd, lr: 1, momentum: 0.9}"), executor);

  StoredRows rows;
  rows.present = {1};
  rows.values = Matrix{{3, 0}};
  const std::vector<float> slope{4};
  std::array gradients{Gradient::rows(rows, embedding.layout()),
                       Gradient::dense({slope.data(), 1, 1}), Gradient::absent({Reason::no_label})};
  const std::optional<double> norm = clip_by_global_norm(gradients, 2.5, executor);
  optimizer.step(gradients);

  check(norm == 5, "the norm is over the present values");
  check(table == std::vector<float>{1, 1, 0.5F, 2, 3, 3} && scale[0] == -1 && offset[0] == 1,
        "they step by half their gradient, in place, and the rest stay");

  gradients[0] = Gradient::absent({Reason::no_feature});
  optimizer.step(gradients);
  check(table[2] == 0.5F && scale[0] < -3, "momentum carries on only where there is a gradient");
}
