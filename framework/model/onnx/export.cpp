#include <lacuna/core/json.h>
#include <lacuna/model/onnx/export.h>
#include <lacuna/model/onnx/head.h>
#include <lacuna/model/onnx/inputs.h>
#include <lacuna/model/predictor.h>

#include <fmt/core.h>

#include <algorithm>
#include <array>
#include <map>

namespace lacuna {
namespace {

std::string plugin_type(const Value& config) {
  const Value* type = config.find("type");
  return type != nullptr ? type->text() : "unnamed";
}

const OnnxHead& exportable(const HeadSpec& spec) {
  if (const auto* head = dynamic_cast<const OnnxHead*>(spec.head.get())) return *head;
  throw InputError(
      fmt::format("the head {} cannot be exported, because its type {} has no ONNX form; see "
                  "docs/onnx.md to give it one",
                  quote(spec.name), quote(plugin_type(spec.config))));
}

// Tasks are converted in blocks of one shape, so that the nodes do not grow with the tasks.
struct OnnxBlock {
  AlikeTasks tasks;
  std::vector<Index> outputs;  // among the head's
  std::vector<Index> columns;
};

OnnxTensor add_predictions(OnnxBuilder& onnx, const ModelHead& head, const OnnxTensor& outputs) {
  std::map<std::array<Index, 3>, OnnxBlock> blocks;
  Index columns = 0;
  for (const Task& task : head.tasks) {
    const Index width = 1 + std::ssize(head.spec.head->extra_columns(task));
    OnnxBlock& block = blocks[{task.outputs, std::ssize(task.classes), width}];
    block.tasks.push_back(&task);
    for (Index i = 0; i < task.outputs; ++i) block.outputs.push_back(task.first_output + i);
    for (Index i = 0; i < width; ++i) block.columns.push_back(columns++);
  }

  const bool is_whole = blocks.size() == 1;
  std::vector<OnnxTensor> parts;
  std::vector<Index> sources(columns);
  Index placed = 0;
  for (const auto& [shape, block] : blocks) {
    const OnnxTensor own = onnx.reshape(is_whole ? outputs : onnx.take(outputs, block.outputs),
                                        {0, std::ssize(block.tasks), block.tasks[0]->outputs});
    parts.push_back(onnx.reshape(exportable(head.spec).to_onnx(onnx, block.tasks, own),
                                 {0, std::ssize(block.columns)}));
    for (const Index column : block.columns) sources[column] = placed++;
  }
  return is_whole ? parts.front() : onnx.take(onnx.concat(parts), sources);
}

// Each head's entry in the metadata. Its name is filled in once the output has one.
Value describe_outputs(const Model& model) {
  Value outputs = Value::list();
  for (const ModelHead& head : model.heads()) {
    outputs.push_back(Value::map({{"name", Value()},
                                  {"head", head.spec.name},
                                  {"type", plugin_type(head.spec.config)},
                                  {"columns", Value::list()},
                                  {"classes", Value::map()}}));
  }
  Executor executor(1);
  const Predictor predictor(model, executor);
  for (const PredictionColumn& column : predictor.columns()) {
    Value& output = outputs.items()[column.head];
    output["columns"].push_back(column.name);
    if (column.classes.empty()) continue;
    output["classes"].append(column.name,
                             std::vector(column.classes.begin(), column.classes.end()));
  }
  return outputs;
}

}  // namespace

OnnxFile export_onnx(const Model& model, const OnnxOptions& options) {
  OnnxBuilder onnx;
  onnx.require_room(model.weight_count() * Index{sizeof(float)});
  OnnxTranslation translation(model.graph(), onnx,
                              "the trunk " + quote(plugin_type(model.architecture().trunk_config)));
  OnnxInputs inputs(onnx, options);
  const std::vector<FeatureSchema>& groups = model.schema().features;
  for (std::size_t i = 0; i < groups.size(); ++i) {
    translation.bind(model.graph().feature_inputs()[i], inputs.add(groups[i]));
  }

  Value outputs = describe_outputs(model);
  for (std::size_t h = 0; h < model.heads().size(); ++h) {
    const ModelHead& head = model.heads()[h];
    Value& output = outputs.items()[h];
    const OnnxTensor predictions =
        add_predictions(onnx, head, translation.value(head.all_outputs.id()));
    output["name"] = onnx.output(head.spec.name, predictions, output.at("columns").size()).name;
  }
  onnx.metadata("lacuna.inputs", to_json(inputs.description()));
  onnx.metadata("lacuna.outputs", to_json(outputs));
  return {std::move(onnx).finish(), inputs.warnings()};
}

}  // namespace lacuna
