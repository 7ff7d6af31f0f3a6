#include <lacuna/core/error.h>
#include <lacuna/core/text.h>
#include <lacuna/data/schema.h>

#include <fmt/core.h>

#include <algorithm>
#include <array>
#include <limits>

namespace lacuna {
namespace {

constexpr std::array<std::string_view, 5> kLabelKindNames{"binary", "classes", "ordered_classes",
                                                          "real", "count"};

void require_sound(bool sound, const std::string& name, std::string_view problem) {
  if (!sound) throw InputError(fmt::format("the schema of {} has {}", quote(name), problem));
}

std::span<const Value> list_at(const Value& map, std::string_view key) {
  const Value& list = map.at(key);
  if (!list.is_list()) throw InputError(fmt::format("the schema's {} is not a list", quote(key)));
  return list.items();
}

std::vector<Index> indices_at(const Value& map, std::string_view key) {
  std::vector<Index> indices;
  for (const Value& item : list_at(map, key)) indices.push_back(item.integer());
  return indices;
}

FeatureSchema feature_schema_from(const Value& value) {
  FeatureSchema group{.name = value.at("name").text(),
                      .type = value.at("type").text(),
                      .width = value.at("width").integer(),
                      .sparse = value.at("sparse").boolean(),
                      .steps = value.at("steps").integer(),
                      .image_shape = indices_at(value, "image_shape"),
                      .embedding = value.at("embedding").integer(),
                      .category_starts = indices_at(value, "category_starts"),
                      .encoding = value.at("encoding")};
  const auto fits = [](Index size) { return size >= 0 && size <= std::numeric_limits<Id>::max(); };
  require_sound(group.width > 0 && fits(group.width) && fits(group.steps) && fits(group.embedding),
                group.name, "a size out of range");
  require_sound(group.steps == 0 || group.width % group.steps == 0, group.name,
                "steps that do not divide its width");
  const auto& shape = group.image_shape;
  require_sound(shape.empty() || (shape.size() == 2 && std::ranges::all_of(shape, fits) &&
                                  shape[0] * shape[1] == group.width),
                group.name, "an image shape that does not fit its width");
  const auto& starts = group.category_starts;
  require_sound(starts.empty() || (starts.front() == 0 && starts.back() == group.width &&
                                   std::ranges::is_sorted(starts)),
                group.name, "category starts that do not fit its width");
  return group;
}

HeadSchema head_schema_from(const Value& value) {
  HeadSchema head{.name = value.at("name").text(), .encoding = value.at("encoding")};
  const auto* kind = std::ranges::find(kLabelKindNames, value.at("kind").text());
  require_sound(kind != kLabelKindNames.end(), head.name, "an unknown kind of label");
  head.kind = static_cast<LabelKind>(kind - kLabelKindNames.begin());
  for (const Value& task : list_at(value, "tasks")) {
    head.tasks.push_back(task.is_map()
                             ? TaskSchema{task.at("name").text(), task.at("classes").texts()}
                             : TaskSchema{task.text(), {}});
  }
  require_sound(!head.tasks.empty(), head.name, "no tasks");
  return head;
}

}  // namespace

Value Schema::to_value() const {
  Value groups = Value::list();
  for (const FeatureSchema& group : features) {
    groups.push_back(Value::map({{"name", group.name},
                                 {"type", group.type},
                                 {"width", group.width},
                                 {"sparse", group.sparse},
                                 {"steps", group.steps},
                                 {"image_shape", group.image_shape},
                                 {"embedding", group.embedding},
                                 {"category_starts", group.category_starts},
                                 {"encoding", group.encoding}}));
  }
  Value outputs = Value::list();
  for (const HeadSchema& head : heads) {
    Value tasks = Value::list();
    for (const TaskSchema& task : head.tasks) {
      tasks.push_back(task.classes.empty()
                          ? Value(task.name)
                          : Value::map({{"name", task.name}, {"classes", task.classes}}));
    }
    outputs.push_back(Value::map({{"name", head.name},
                                  {"kind", kLabelKindNames.at(static_cast<std::size_t>(head.kind))},
                                  {"tasks", tasks},
                                  {"encoding", head.encoding}}));
  }
  return Value::map({{"features", groups}, {"heads", outputs}, {"table", table}});
}

Schema Schema::from_value(const Value& value) {
  Schema schema{.table = value.at("table")};
  for (const Value& group : list_at(value, "features")) {
    schema.features.push_back(feature_schema_from(group));
  }
  for (const Value& head : list_at(value, "heads")) schema.heads.push_back(head_schema_from(head));
  return schema;
}

}  // namespace lacuna
