#include <lacuna/core/error.h>
#include <lacuna/core/json.h>
#include <lacuna/core/text.h>
#include <lacuna/data/internal/config.h>
#include <lacuna/data/internal/inference.h>
#include <lacuna/data/internal/words.h>
#include <lacuna/data/loader.h>
#include <lacuna/data/sources.h>
#include <lacuna/data/suggest_config.h>
#include <lacuna/io/number.h>

#include <fmt/core.h>

#include <algorithm>
#include <cmath>
#include <filesystem>
#include <set>

namespace lacuna {
namespace data {
namespace {

constexpr std::size_t kConfigLineWidth = 100;
constexpr std::size_t kFewLevels = 10;

struct SuggestedHead {
  std::string type;
  LabelKind kind;
  Value columns = Value::list();
  std::vector<std::string> few_levels;  // tasks whose numbers may stand for classes
};

// What a label column holds.
struct TargetProfile {
  Index values = 0;
  NumberTally tally;
  TruthInitials initials;
  Index qualifiers = 0;
  bool is_binary = true;
  bool is_whole = true;
  std::set<double> levels;

  TargetProfile(const Sheet& sheet, Index col) {
    for (Index row = 0; row < sheet.rows(); ++row) {
      if (sheet.is_missing(row, col)) continue;
      ++values;
      std::string_view text = sheet.table().cell(row, col);
      if (parse_qualifier(text)) ++qualifiers;
      const auto number = sheet.table().number_if_clear(row, col);
      is_binary = is_binary && !initials.clash(text) &&
                  (parse_truth(text) || number == 0 || number == 1 || number == -1);
      is_whole = is_whole && number && *number == std::floor(*number);
      if (is_whole && levels.size() <= kFewLevels) levels.insert(*number);
      take_qualifier(text);
      tally.add(text, number || parse_number(text) || parse_number(text, ','));
    }
    is_binary = is_binary && levels.size() < 3;
  }

  bool holds_qualifiers() const { return values > 0 && qualifiers == values; }
};

std::vector<Index> target_columns(const Sheet& sheet, std::span<const std::string> targets) {
  if (targets.empty()) throw InputError("name the label columns with --targets");
  std::vector<Index> cols;
  std::set<Index> seen;
  for (const std::string& target : targets) {
    for (const Index col : sheet.matching(target, "--targets")) {
      if (seen.insert(col).second) cols.push_back(col);
    }
  }
  return cols;
}

// A measurement, with the next column or the one before it if that qualifies it.
Value measured_column(const Sheet& sheet, Index col) {
  const std::vector<std::string>& names = sheet.table().names();
  for (const Index other : {col + 1, col - 1}) {
    if (other >= 0 && other < std::ssize(names) &&
        names[other].find(names[col]) != std::string::npos &&
        TargetProfile(sheet, other).holds_qualifiers()) {
      return Value::map({{"column", names[col]}, {"censor", names[other]}});
    }
  }
  return names[col];
}

std::vector<SuggestedHead> suggest_heads(const Sheet& sheet, std::span<const std::string> targets) {
  std::vector<SuggestedHead> heads{{"binary", LabelKind::binary},
                                   {"multiclass", LabelKind::classes},
                                   {"regression", LabelKind::real}};
  std::vector<std::string> unlabelled;
  for (const Index col : target_columns(sheet, targets)) {
    const std::string& name = sheet.table().names()[col];
    const TargetProfile profile(sheet, col);
    if (profile.holds_qualifiers()) continue;
    if (profile.values == 0) {
      unlabelled.push_back(name);
    } else if (profile.is_binary) {
      heads[0].columns.push_back(name);
    } else if (!profile.tally.is_numeric()) {
      heads[1].columns.push_back(name);
    } else {
      heads[2].columns.push_back(measured_column(sheet, col));
      if (profile.is_whole && profile.levels.size() <= kFewLevels)
        heads[2].few_levels.push_back(name);
    }
  }
  const auto size = [](const SuggestedHead& head) { return head.columns.size(); };
  for (const std::string& name : unlabelled)
    std::ranges::max_element(heads, {}, size)->columns.push_back(name);
  std::erase_if(heads, [&](const SuggestedHead& head) { return size(head) == 0; });
  if (heads.empty()) {
    throw InputError(
        "--targets: these columns hold only <, = and >; name the values that they qualify");
  }
  return heads;
}

// Training refuses a feature of numbers with a stray word, but `init` has no config in which to
// settle that. So it sets such a column aside, and says why.
std::vector<DataSummary::LeftOut> columns_with_stray_words(const Sheet& sheet,
                                                           std::span<const std::string> targets) {
  const std::vector<Index> labels = target_columns(sheet, targets);
  std::vector<DataSummary::LeftOut> columns;
  for (Index col = 0; col < std::ssize(sheet.table().names()); ++col) {
    if (std::ranges::find(labels, col) != labels.end()) continue;
    NumberTally tally;
    std::optional<std::string_view> stray;
    for (Index row = 0; row < sheet.rows(); ++row) {
      if (sheet.is_missing(row, col)) continue;
      const std::string_view text = sheet.table().cell(row, col);
      const bool is_number =
          sheet.table().number_if_clear(row, col) || parse_number(text) || parse_number(text, ',');
      tally.add(text, is_number);
      if (!is_number && !stray) stray = text;
    }
    if (stray && tally.is_numeric() && !sheet.table().names()[col].empty()) {
      columns.push_back({sheet.table().names()[col],
                         fmt::format("numbers, but also {}; if that means missing, say so below",
                                     quote(*stray))});
    }
  }
  return columns;
}

std::string yaml_item(const Value& value) {
  if (value.is_map()) {
    return fmt::format("{{column: {}, censor: {}}}", yaml_item(value.at("column")),
                       yaml_item(value.at("censor")));
  }
  const std::string& text = value.text();
  const auto is_plain = [](char c) { return is_letter(c) || is_digit(c) || c == '_' || c == '-'; };
  const bool needs_quotes = !is_letter(text.front()) || !std::ranges::all_of(text, is_plain) ||
                            parse_truth(text) || same_ignoring_case(text, "null");
  return needs_quotes ? to_json(value) : text;
}

// "KEY: [a, b]", wrapped.
std::string yaml_list(const std::string& key, const Value& items) {
  std::string text;
  std::string line = key + ": [";
  const std::size_t indent = line.size();
  for (Index i = 0; i < items.size(); ++i) {
    const std::string item = yaml_item(items.items()[i]) + (i + 1 < items.size() ? "," : "");
    if (i > 0 && line.size() + item.size() + 2 > kConfigLineWidth) {
      text += std::exchange(line, std::string(indent - 1, ' ')) + "\n";
    }
    line += (i > 0 ? " " : "") + item;
  }
  return text + line + "]\n";
}

// `reading` has the keys `table` and, if there are markers, `missing`.
std::string data_section(const Value& reading, const DataSummary& summary) {
  std::string text = "data:\n  table: " + to_json(reading.at("table")) + "\n";
  std::vector<std::string> ids;
  std::string ignored;
  for (const auto& [column, reason] : summary.left_out) {
    if (reason == kIdentifierReason) {
      ids.push_back(column);
    } else {
      ignored += fmt::format("    - {}  # {}\n", yaml_item(column), reason);
    }
  }
  if (!ids.empty())
    text += "  # Copied into predictions, and never learned from.\n" + yaml_list("  id", ids);
  if (!ignored.empty()) text += "  ignore:\n" + ignored;
  const Value* missing = reading.find("missing");
  return text + "  # Blanks, NA, NaN and the like are missing. For other markers:\n" +
         (missing ? "  missing: " + to_json(*missing) : "  # missing: {add: [-999]}") +
         "\n"
         "  # If several rows share a subject, hold them out together: {type: group, column: "
         "NAME}\n"
         "  split: {type: random, valid: 0.1, test: 0.1}\n";
}

std::string features_section(const Value& groups) {
  std::string text =
      "# Typed from their values. Remove any that will not be known when you predict.\nfeatures:\n";
  for (const std::string& name : groups.keys()) {
    const Value& group = groups.at(name);
    text += fmt::format("  {}:\n    type: {}\n", name, group.at("type").text());
    const Value* column = group.find("column");
    text += column != nullptr ? "    column: " + yaml_item(*column) + "\n"
                              : yaml_list("    columns", group.at("columns"));
  }
  return text;
}

std::string heads_section(const std::vector<SuggestedHead>& heads, const DataSummary& summary) {
  std::string text =
      "# Each column is a task, which learns only from the rows where it has a label.\nheads:\n";
  for (std::size_t i = 0; i < heads.size(); ++i) {
    text += fmt::format("  {0}:  # {1}, {2}\n    type: {0}\n", heads[i].type,
                        count_of(summary.heads[i].tasks, "task"),
                        count_of(summary.heads[i].labels, "label"));
    if (!heads[i].few_levels.empty()) {
      text += fmt::format(
          "    # A few whole numbers, which may suit a multiclass or ordinal head: {}\n",
          list_in_words(heads[i].few_levels));
    }
    text += yaml_list("    columns", heads[i].columns);
  }
  return text;
}

}  // namespace
}  // namespace data

std::string suggest_config(const std::string& path, std::span<const std::string> targets,
                           Executor& executor, const Value& settings) {
  const std::string absolute = std::filesystem::absolute(path).string();
  Sources sources;
  data::TableConfig table;
  Value missing;
  data::apply_reading_settings(settings, table, missing);
  const data::Sheet sheet(sources.table(std::span(&absolute, 1), table.format, executor), missing);
  Value reading = settings.is_null() ? Value::map() : settings.at("data");
  (reading.find("table") ? reading["table"]["files"] : reading["table"]) = absolute;
  const auto heads = data::suggest_heads(sheet, targets);

  // Loading infers the features, and proves that the config works.
  const auto set_aside = data::columns_with_stray_words(sheet, targets);
  Value ignored = Value::list();
  for (const DataSummary::LeftOut& left_out : set_aside) ignored.push_back(left_out.column);
  reading["ignore"] = ignored;
  Options root{{"data", reading}};
  std::vector<HeadRequest> requests;
  requests.reserve(heads.size());
  for (const data::SuggestedHead& head : heads) {
    requests.push_back(
        {head.type, Options{{"columns", head.columns}}, head.kind, head.kind == LabelKind::real});
  }
  DataSummary summary =
      load_data(read_data_spec(root, requests), 0, executor, {.sources = &sources}).summary;
  summary.left_out.insert(summary.left_out.end(), set_aside.begin(), set_aside.end());

  std::string warnings;
  for (const std::string& warning : summary.warnings)
    warnings += "# Note: " + printable(warning) + "\n";
  return fmt::format(
      "# For {}, which has {}. `lacuna check` audits this file.\n{}{}\n{}\n{}",
      quote(std::filesystem::path(path).filename().string()), count_of(summary.rows_read, "row"),
      warnings, data::data_section(reading, summary),
      data::features_section(root.resolved().at("features")), data::heads_section(heads, summary));
}

}  // namespace lacuna
