#pragma once

#include <lacuna/core/value.h>

#include <string>
#include <vector>

namespace lacuna {

/// What a head's labels look like, which decides how they are read and checked.
enum class LabelKind {
  binary,
  classes,
  ordered_classes,
  real,
  count,  ///< Not negative.
};

/// One feature group, as the model sees it.
struct FeatureSchema {
  std::string name;
  /// As in the config: numeric, categorical, smiles or matrix.
  std::string type = "matrix";
  /// Columns in the Dataset. For a sequence this is steps times the features of a step.
  Index width = 0;
  bool sparse = false;
  /// The steps of a sequence, or 0 for anything else.
  Index steps = 0;
  /// Height and width if the columns are an image's pixels, or else empty.
  std::vector<Index> image_shape;
  /// If above 0, the group is one-hot and each of its columns gets an embedding this wide.
  Index embedding = 0;
  /// Where each one-hot column's categories start, followed by `width`. Empty for other types.
  std::vector<Index> category_starts;
  /// What turns a user's columns into this group: their names, scalers and vocabularies.
  Value encoding;
};

struct TaskSchema {
  std::string name;
  std::vector<std::string> classes;  ///< In the order of their indices, if they have names.
};

/// One head's tasks.
struct HeadSchema {
  std::string name;
  LabelKind kind = LabelKind::binary;
  std::vector<TaskSchema> tasks;
  /// What finds this head's labels in a user's file.
  Value encoding;
};

/// What was learned about the data before training, and is needed again to read more of it.
struct Schema {
  std::vector<FeatureSchema> features;
  std::vector<HeadSchema> heads;
  /// How tables are read: id columns, missing markers and any stated dialect.
  Value table;

  Value to_value() const;
  /// Throws InputError for a value that `to_value` could not have made.
  static Schema from_value(const Value& value);
};

}  // namespace lacuna
