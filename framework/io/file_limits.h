#pragma once

#include <lacuna/core/index.h>

#include <limits>

/// What a file may claim or hold; docs/formats.md lists them. Memory is checked besides.
namespace lacuna::limits {

#ifdef FUZZING_BUILD_MODE_UNSAFE_FOR_PRODUCTION
constexpr Index kMatrixExtent = 100'000;  // a billion empty rows are valid, and slow to fuzz
#else
constexpr Index kMatrixExtent = std::numeric_limits<Id>::max();
#endif
constexpr Index kTableColumns = 1'000'000;
constexpr Index kCellBytes = Index{16} << 20;
constexpr Index kLineBytes = Index{64} << 20;
constexpr Index kDecompressedBytes = Index{1} << 40;
constexpr Index kNpyHeaderBytes = Index{1} << 16;
constexpr Index kSafetensorsHeaderBytes = 100'000'000;  // the format's own limit

}  // namespace lacuna::limits
