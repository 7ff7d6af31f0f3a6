#include <lacuna/data/eigen.h>

#include "support/errors.h"
#include "support/gradient_check.h"

namespace lacuna::test {
namespace {

using testing::ElementsAre;

TEST(EigenInterop, CopiesAnyDenseExpression) {
  const Eigen::MatrixXd columns{{1, 2, 3}, {4, 5, 6}};
  EXPECT_TRUE(cells_match(to_matrix(columns), Matrix{{1, 2, 3}, {4, 5, 6}}, 0));
  EXPECT_TRUE(cells_match(to_matrix(columns * columns.transpose()), Matrix{{14, 32}, {32, 77}}, 0));
  EXPECT_TRUE(cells_match(to_features(columns.row(1).array() > 4).dense(), Matrix{{0, 1, 1}}, 0));
}

TEST(EigenInterop, ViewsShareTheirValuesBothWays) {
  EigenMatrix rows{{1, 2, 3}, {4, 5, 6}};
  const MatrixView block = view_of(rows.rightCols(2));
  block(1, 0) = 50;
  as_eigen(block).row(0) *= 10;
  EXPECT_TRUE(cells_match(view_of(std::as_const(rows)), Matrix{{1, 20, 30}, {4, 50, 6}}, 0));
  EXPECT_TRUE(cells_match(view_of(rows.col(1)), Matrix{{20}, {50}}, 0));
  const Eigen::VectorXf vector{{7.0F, 8.0F}};
  EXPECT_TRUE(cells_match(view_of(vector), Matrix{{7}, {8}}, 0));
}

TEST(EigenInterop, AStoredZeroIsALabelAndNaNIsNot) {
  Eigen::SparseMatrix<double> stored(2, 3);
  stored.insert(1, 2) = 5;
  stored.insert(0, 1) = 0;
  stored.insert(1, 0) = kNotANumber;
  const SparseMatrix expected{3, {0, 1, 2}, {1, 2}, {0, 5}};
  EXPECT_EQ(to_labels(stored).cells, expected);
  EXPECT_THAT(to_features(stored.transpose() * 2).sparse().columns, ElementsAre(1, 0, 1));

  const Eigen::ArrayXXf dense{{kNotANumber, 0, kNotANumber}, {kNotANumber, kNotANumber, 5}};
  EXPECT_EQ(to_labels(dense).cells, expected);
  EXPECT_THAT(to_labels(dense, dense > 1).cells.values, ElementsAre(5));
  EXPECT_THAT([&] { to_labels(dense, dense.row(0)); }, throws_with("mask"));
}

}  // namespace
}  // namespace lacuna::test
