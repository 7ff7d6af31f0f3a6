#pragma once

#include <lacuna/data/internal/workspace.h>
#include <lacuna/data/schema.h>

namespace lacuna::data {

/// A head's labels on every row that was read.
struct HeadLabels {
  HeadSchema schema;
  Labels labels;
};

/// `main` is `data.table`, if there is one, and `head` has no globs left unless it is in long form.
/// Tasks that `pretrained` has keep their classes.
HeadLabels read_head_labels(HeadConfig head, const DataConfig& config, const Sheet* main,
                            const Schema* pretrained, Workspace& workspace);

/// The config that finds a trained head's labels again. It lacks the paths of files, and says
/// `kUnnamedFile` where a reference was to one.
HeadConfig head_config_of(const HeadSchema& schema);
inline constexpr std::string_view kUnnamedFile = "?";

}  // namespace lacuna::data
