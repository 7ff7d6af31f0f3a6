#pragma once

#include <lacuna/data/input.h>
#include <lacuna/data/internal/workspace.h>

// A saved model's Schema, turned back into the config that reads more data for it.
namespace lacuna::data {

/// The table and feature groups that `input` gives to the model.
DataConfig config_for_features(const Schema& schema, const Input& input);

/// Adds the heads. Tasks that have no labels in `input` are marked absent.
void add_heads(DataConfig& config, const Schema& schema, const Input& input, const Sheet* main,
               Notices& notices);

/// The groups of `pretrained`, with the files that `listed` gives them.
std::vector<GroupConfig> groups_for_transfer(const Schema& pretrained,
                                             const std::vector<GroupConfig>& listed, bool has_table,
                                             Notices& notices);

}  // namespace lacuna::data
