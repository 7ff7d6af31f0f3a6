#pragma once

#include <lacuna/data/internal/workspace.h>

namespace lacuna::data {

/// The part of each of `rows`, which are rows of the files. `data` has the schema and labels of
/// just those rows.
std::vector<Part> split_rows(const DataConfig& config, const Sheet* main,
                             std::span<const Index> rows, const LoadedData& data,
                             std::uint64_t seed, Workspace& workspace);

}  // namespace lacuna::data
