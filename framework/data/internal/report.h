#pragma once

#include <lacuna/data/internal/config.h>
#include <lacuna/data/internal/notices.h>
#include <lacuna/data/internal/sheet.h>

namespace lacuna::data {

/// Fills in the summary's split, features and heads.
void summarize(LoadedData& data, Notices& notices);

/// Counts the gaps in the features of `unlabelled` rows, for an audit. Call it after `summarize`.
void count_unlabelled_gaps(const Frame& unlabelled, LoadedData& data);

/// `rows` are the Dataset's rows in the files.
LabelPlaces places_of(std::span<const HeadConfig> heads, const Schema& schema, const Sheet* main,
                      const std::vector<Index>& rows);

std::uint64_t fingerprint_of(const LoadedData& data);

}  // namespace lacuna::data
