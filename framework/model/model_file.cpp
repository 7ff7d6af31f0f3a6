#include <lacuna/core/json.h>
#include <lacuna/io/safetensors.h>
#include <lacuna/model/model.h>

#include <fmt/core.h>

#include <algorithm>
#include <cmath>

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
    try {
      Model model(Architecture::from_value(json(file, "architecture"), catalog),
                  Schema::from_value(json(file, "schema")), 0);
      const Value heads = json(file, "tasks");
      require(heads.size() == std::ssize(model.heads_), "the saved tasks do not fit the heads");
      for (Index h = 0; h < heads.size(); ++h) read_tasks(heads.items()[h], model.heads_[h]);
      read_weights(file, model);
      return model;
    } catch (const InputError& error) {
      if (std::string_view(error.what()).starts_with(file.name() + ":")) throw;
      throw InputError(fmt::format("{}: {}", file.name(), error.what()));
    }
  }

  static void read_weights(const SafetensorsFile& file, Model& model) {
    for (Parameter* parameter : model.parameters()) {
      const auto values = file.tensor<float>(parameter->name(), shape_of(*parameter));
      require(std::ranges::all_of(values, [](float value) { return std::isfinite(value); }),
              fmt::format("{} holds a value that is not finite", quote(parameter->name())));
      std::ranges::copy(values, parameter->values().data);
    }
    require(file.tensors().size() == model.parameters().size(),
            "it holds tensors that its architecture has no place for");
  }

 private:
  static std::vector<Index> shape_of(const Parameter& parameter) {
    if (!parameter.saved_shape.empty()) return parameter.saved_shape;
    return {parameter.values().rows, parameter.values().cols};
  }

  static Value json(const SafetensorsFile& file, std::string_view key) {
    return parse_json(file.metadata(key), file.name());
  }

  static void require(bool consistent, std::string_view problem) {
    if (!consistent) {
      throw InputError(fmt::format("{}; restore the file, or train the model again", problem));
    }
  }

  static void read_tasks(const Value& saved, ModelHead& head) {
    const std::string problem =
        fmt::format("the saved tasks do not fit the head {}", quote(head.spec.name));
    require(saved.size() == std::ssize(head.tasks), problem);
    for (Index t = 0; t < saved.size(); ++t) {
      Task& task = head.tasks[t];
      task.training_labels = saved.items()[t].at("labels").integer();
      task.head_state = saved.items()[t].at("head").numbers();
      task.loss_state = saved.items()[t].at("loss").numbers();
      // What no labels give is the least state that the plug-ins may read.
      require(task.training_labels >= 0 &&
                  task.head_state.size() >= head.spec.head->fit(task, {}).size() &&
                  head.spec.head->accepts_state(task) &&
                  task.loss_state.size() >= head.spec.loss->fit(task, {}).size(),
              problem);
    }
  }
};

void Model::save(const std::string& path) const { ModelFile::write(*this).save(path); }
std::string Model::to_bytes() const { return ModelFile::write(*this).to_bytes(); }

Model Model::load(const std::string& path, const ModelCatalog& catalog) {
  return ModelFile::read(SafetensorsFile::open(path, ModelFile::kKind), catalog);
}

void Model::load_weights(const std::string& path) {
  ModelFile::read_weights(SafetensorsFile::open(path, ModelFile::kKind), *this);
}

Model Model::from_bytes(std::string bytes, const ModelCatalog& catalog) {
  return ModelFile::read(SafetensorsFile::from_bytes(std::move(bytes), "model", ModelFile::kKind),
                         catalog);
}

}  // namespace lacuna
