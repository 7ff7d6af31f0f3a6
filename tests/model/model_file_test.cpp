#include <lacuna/core/json.h>
#include <lacuna/io/safetensors.h>
#include <lacuna/model/evaluation.h>

#include "model/example.h"

namespace lacuna::test {
namespace {

constexpr FileKind kModelKind{"lacuna.model", 1};

// A model file that is taken apart, and put together again with a checksum that holds.
struct EditedFile {
  SafetensorsFile file;
  Value metadata;
  TensorMap tensors = file.tensors();

  explicit EditedFile(const Example& example)
      : file(SafetensorsFile::from_bytes(example.model().to_bytes(), "saved", kModelKind)) {
    for (const char* key : {"architecture", "schema", "tasks"}) {
      metadata[key] = parse_json(file.metadata(key), key);
    }
  }

  Model load() const {
    SafetensorsWriter writer(kModelKind);
    for (const std::string& key : metadata.keys())
      writer.set_metadata(key, to_json(metadata.at(key)));
    for (const auto& [name, tensor] : tensors) writer.add(name, tensor);
    return Model::from_bytes(writer.to_bytes(), example_catalog());
  }
};

TEST(ModelFile, RefusesMetadataThatDoesNotFit) {
  const EditedFile original(Example("{hidden: [4, 4]}", "quantile"));
  for (const auto& [edit, message] : std::vector<std::pair<std::string, std::string>>{
           {"architecture.trunk.hidden=[4]", "no place for"},
           {"architecture.trunk.hidden=[4, 5]", "trunk.1.weight"},
           {"architecture.trunk.hidden=[4000000000, 4]", "model:"},
           {"architecture.trunk.type=transformer", "unknown trunk"},
           {"architecture.heads.first.quantiles=[0.2, 0.5, 0.8]", "do not fit the head 'first'"},
           {"architecture.heads.first=binary", "kind of labels"},
           {"schema.heads.0.name=other", "schema of that name"},
           {"schema.features.2.category_starts=[]", "starts"},
           {"tasks=[]", "do not fit"},
           {"tasks.0.0.head=[0, 1]", "do not fit"},
           {"tasks.0.0.head.1=0", "do not fit"}}) {
    EditedFile edited = original;
    apply_assignment(edited.metadata, edit);
    EXPECT_THAT([&] { edited.load(); }, throws_with("model:", message)) << edit;
  }
}

TEST(ModelFile, RefusesWeightsThatAreMissingDamagedOrNotFinite) {
  const Example example("{hidden: [1]}", "binary");
  EditedFile edited(example);
  edited.tensors.at("trunk.0.bias").bytes = {reinterpret_cast<const char*>(&kNotANumber),
                                             sizeof(float)};
  EXPECT_THAT([&] { edited.load(); }, throws_with("trunk.0.bias", "not finite"));
  edited.tensors.erase("trunk.0.bias");
  EXPECT_THAT([&] { edited.load(); }, throws_with("trunk.0.bias"));

  std::string bytes = example.model().to_bytes();
  bytes.back() ^= 1;
  EXPECT_THROW(Model::from_bytes(bytes, example_catalog()), InputError);
  EXPECT_THROW(Model::from_bytes(bytes.substr(0, bytes.size() / 2), example_catalog()), InputError);
}

void collect_values(Value& value, std::vector<Value*>& all) {
  for (Value& item : value.items()) {
    all.push_back(&item);
    collect_values(item, all);
  }
}

TEST(ModelFile, WithAnyOneValueChangedIsRefusedOrStillRuns) {
  const Value replacements = parse_yaml("[null, -1, 0, 2, 1e300, text, [], [1], {}]");
  Executor executor(1);
  for (const std::string& head : example_catalog().heads.names()) {
    const Example example("{hidden: [2]}", head);
    EditedFile edited(example);
    std::vector<Value*> values;
    Value& metadata = edited.metadata;
    if (head == "binary") {
      collect_values(metadata, values);
    } else {  // only what differs between heads
      collect_values(metadata["architecture"]["heads"]["first"], values);
      collect_values(metadata["schema"]["heads"].items()[0]["tasks"].items()[0], values);
      collect_values(metadata["tasks"].items()[0].items()[0], values);
    }
    Index refused = 0;
    for (Value* value : values) {
      for (Value replacement : replacements.items()) {
        std::swap(*value, replacement);
        try {
          const Model model = edited.load();
          EXPECT_EQ(Predictor(model, executor).predict(example.dataset).rows, Example::kRows);
          evaluate(model, example.dataset, example.rows, executor);
        } catch (const InputError&) {
          ++refused;
        }
        std::swap(*value, replacement);
      }
    }
    EXPECT_GT(refused, std::ssize(values)) << head;
  }
}

}  // namespace
}  // namespace lacuna::test
