#include <lacuna/core/json.h>
#include <lacuna/io/safetensors.h>
#include <lacuna/model/model.h>

#include <fmt/core.h>

#include <algorithm>

namespace lacuna {

/// A Model as safetensors: the weights are the only tensors, and the rest is JSON in the metadata.
class ModelFile {
 public:
  static constexpr FileKind kKind{"lacuna.model", 1};

  static SafetensorsWriter write(const Model& model) {
    SafetensorsWriter file(kKind);
    file.set_metadata("architecture", to_json(model.architecture().to_value()));
    file.set_metadata("schema", to_json(model.schema().to_value()));
    Value heads = Value::list();
    for (const ModelHead& head : model.heads()) {
      Value tasks = Value::list();
      for (const Task& task : head.tasks) {
        tasks.push_back(Value::map({{"labels", task.training_labels},
                                    {"head", task.head_state},
                                    {"loss", task.loss_state}}));
      }
      heads.push_back(std::move(tasks));
    }
    file.set_metadata("tasks", to_json(heads));
    for (const Parameter* parameter : model.parameters()) {
      const ConstMatrixView values = parameter->values();
      file.add(parameter->name(), std::span(values.data, values.size()), shape_of(*parameter));
    }
    return file;
  }

  static Model read(const SafetensorsFile& file, const ModelCatalog& catalog) {
    const auto json = [&](std::string_view key) {
      return parse_json(file.metadata(key), file.name());
    };
    Model model(Architecture::from_value(json("architecture"), catalog),
                Schema::from_value(json("schema")), 0);
    const Value heads = json("tasks");
    require(file, heads.size() == std::ssize(model.heads_));
    for (Index h = 0; h < heads.size(); ++h) read_tasks(file, heads.items()[h], model.heads_[h]);
    for (Parameter* parameter : model.parameters()) {
      std::ranges::copy(file.tensor<float>(parameter->name(), shape_of(*parameter)),
                        parameter->values().data);
    }
    return model;
  }

 private:
  static std::vector<Index> shape_of(const Parameter& parameter) {
    if (!parameter.saved_shape.empty()) return parameter.saved_shape;
    return {parameter.values().rows, parameter.values().cols};
  }

  static void require(const SafetensorsFile& file, bool consistent) {
    if (!consistent) {
      throw InputError(
          fmt::format("{}: the saved tasks do not fit the model's heads", file.name()));
    }
  }

  static void read_tasks(const SafetensorsFile& file, const Value& saved, ModelHead& head) {
    require(file, saved.size() == std::ssize(head.tasks));
    for (Index t = 0; t < saved.size(); ++t) {
      Task& task = head.tasks[t];
      task.training_labels = saved.items()[t].at("labels").integer();
      task.head_state = saved.items()[t].at("head").numbers();
      task.loss_state = saved.items()[t].at("loss").numbers();
      require(file, task.head_state.size() >= head.spec.head->fit(task, {}).size() &&
                        task.loss_state.size() >= head.spec.loss->fit(task, {}).size());
    }
  }
};

void Model::save(const std::string& path) const { ModelFile::write(*this).save(path); }
std::string Model::to_bytes() const { return ModelFile::write(*this).to_bytes(); }

Model Model::load(const std::string& path, const ModelCatalog& catalog) {
  return ModelFile::read(SafetensorsFile::open(path, ModelFile::kKind), catalog);
}

Model Model::from_bytes(std::string bytes, const ModelCatalog& catalog) {
  return ModelFile::read(SafetensorsFile::from_bytes(std::move(bytes), "model", ModelFile::kKind),
                         catalog);
}

}  // namespace lacuna
