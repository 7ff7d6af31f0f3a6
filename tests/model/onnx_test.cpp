// What only a program can do. tests/python/test_onnx.py runs the files in ONNX Runtime.
#include <lacuna/graph/onnx/builder.h>
#include <lacuna/graph/ops/elementwise.h>
#include <lacuna/graph/ops/linear.h>
#include <lacuna/heads/scaled.h>
#include <lacuna/model/onnx/export.h>

#include "example.h"

namespace lacuna::test {
namespace {

class HeadWithoutOnnx final : public ScaledHead {
 public:
  using ScaledHead::ScaledHead;
  std::string_view output_kind() const override { return output_kind::kValue; }
  std::string_view default_loss() const override { return "mse"; }
  void predict(const Task&, ConstMatrixView, MatrixView) const override {}
  Assessment assess(const Task&, ConstMatrixView, const TaskLabels&) const override { return {}; }
};

class TrunkEndingIn final : public Trunk {
 public:
  explicit TrunkEndingIn(Node (*last)(Node)) : last_(last) {}
  std::vector<Node> build(const std::vector<Node>& features, const Schema& schema) const override {
    return {schema.heads.size(), last_(linear("trunk.0", features, 4))};
  }

 private:
  Node (*last_)(Node);
};

Model model_ending_in(Node (*last)(Node)) {
  Example example("mlp", "regression");
  example.architecture.trunk = std::make_shared<TrunkEndingIn>(last);
  example.architecture.trunk_config = Value::map({{"type", "mine"}});
  return example.model();
}

TEST(Onnx, RefusesAHeadWithoutAnOnnxFormByName) {
  Example example("mlp", "regression");
  Options defaults;
  example.architecture.heads[1].head = std::make_shared<HeadWithoutOnnx>(defaults);
  example.architecture.heads[1].config["type"] = "mine";
  EXPECT_THAT([&] { export_onnx(example.model()); }, throws_with("head 'second'", "type 'mine'"));
}

TEST(Onnx, ExportsANewTrunkIfItsOpsHaveOnnxForms) {
  EXPECT_THAT(export_onnx(model_ending_in([](Node x) { return x / 2; })).bytes,
              testing::HasSubstr("Div"));
  EXPECT_THAT([] { export_onnx(model_ending_in(square)); },
              throws_with("trunk 'mine'", "op 'square'"));
}

TEST(Onnx, RefusesMoreThanProtobufHolds) {
  OnnxBuilder onnx;
  onnx.require_room(OnnxBuilder::kMostBytes);
  onnx.scalar(1);
  EXPECT_THAT([&] { onnx.require_room(OnnxBuilder::kMostBytes); }, throws_with("2 GiB"));
}

}  // namespace
}  // namespace lacuna::test
