#pragma once

#include <lacuna/data/internal/sheet.h>
#include <lacuna/data/summary.h>

#include <set>
#include <span>

namespace lacuna {
class Executor;
}

// Types columns by their values, for a config that lists no features.
namespace lacuna::data {

/// Whether a column's values are measurements, among which any word is a stray or a marker.
class NumberTally {
 public:
  void add(std::string_view text, bool is_number);
  bool is_numeric() const;

 private:
  Index surplus_of_numbers_ = 0;
  std::set<std::string_view> numbers_;  // distinct ones, as many as it takes to judge
  std::set<std::string_view> words_;
};

/// Takes the columns of SMILES out of `cols`, and returns their groups as a config writes them.
Value infer_molecules(const Frame& frame, std::vector<Index>& cols);

/// The numeric and categorical groups of `cols`, as a config writes them. The columns that make no
/// feature are added to `left_out`. A column of numbers with a stray word is numeric, and the word
/// is refused when it is read.
Value infer_plain_features(const Frame& frame, std::span<const Index> cols, Executor& executor,
                           std::vector<DataSummary::LeftOut>& left_out);

/// Throws that no column of a table makes a feature.
[[noreturn]] void fail_featureless(const std::string& path,
                                   std::span<const DataSummary::LeftOut> left_out);

/// The reason in `left_out` for a column that looks like the id of a row.
inline constexpr std::string_view kIdentifierReason = "an identifier";

}  // namespace lacuna::data
