#include <lacuna/core/text.h>
#include <lacuna/data/summary.h>

#include <fmt/core.h>

#include <algorithm>

namespace lacuna {
namespace {

constexpr Index kNamesInSummary = 6;

// Starts the first line with the title, and indents the others to match.
std::string titled(std::string_view title, const std::vector<std::string>& lines) {
  std::string text;
  for (const std::string& line : lines) {
    text += fmt::format("{:<10}{}\n", text.empty() ? title : "", line);
  }
  return text;
}

std::string describe_rows(const DataSummary& summary) {
  std::string line = with_commas(summary.rows_read) + " read";
  for (const auto& [reason, rows] : summary.dropped) {
    line += fmt::format(", {} dropped ({})", with_commas(rows), reason);
  }
  return line;
}

std::string describe_group(const DataSummary::Group& group) {
  std::string line =
      fmt::format("{}: {}, {}", printable(group.name), group.type, count_of(group.width, "input"));
  if (!group.columns.empty()) line += " from " + list_in_words(group.columns, kNamesInSummary);
  return line;
}

std::string describe_head(const DataSummary::Head& head, Index rows) {
  const double cells = static_cast<double>(head.tasks) * static_cast<double>(rows);
  std::string line = fmt::format("{}: {}, {} ({:.3g}% of cells)", printable(head.name),
                                 count_of(head.tasks, "task"), count_of(head.labels, "label"),
                                 100 * static_cast<double>(head.labels) / std::max(cells, 1.0));
  if (head.censored > 0) line += fmt::format(", {} censored", with_commas(head.censored));
  if (head.weightless > 0) line += fmt::format(", {} of weight 0", with_commas(head.weightless));
  if (!head.tasks_without_labels.empty()) {
    line += ", " + count_of(std::ssize(head.tasks_without_labels), "task") + " with no label";
  }
  return line;
}

std::vector<std::string> describe_markers(const std::vector<DataSummary::Count>& markers) {
  std::string line;
  for (const auto& [marker, cells] : markers) {
    line += fmt::format("{}{} {}", line.empty() ? "" : ", ", count_of(cells, "cell"),
                        marker.empty() ? "blank" : quote(marker));
  }
  if (line.empty()) return {};
  return {line};
}

std::vector<std::string> describe_left_out(std::vector<DataSummary::LeftOut> columns) {
  std::ranges::stable_sort(columns, {}, &DataSummary::LeftOut::reason);
  std::vector<std::string> lines;
  std::vector<std::string> names;
  for (std::size_t i = 0; i < columns.size(); ++i) {
    names.push_back(quote(columns[i].column));
    if (i + 1 < columns.size() && columns[i + 1].reason == columns[i].reason) continue;
    lines.push_back(list_in_words(names, 2 * kNamesInSummary) + ": " + columns[i].reason);
    names.clear();
  }
  return lines;
}

Value counts_to_value(const std::vector<DataSummary::Count>& counts) {
  Value map = Value::map();
  for (const auto& [what, count] : counts) map.append(what, count);
  return map;
}

}  // namespace

std::string DataSummary::describe() const {
  std::vector<std::string> group_lines;
  std::ranges::transform(features, std::back_inserter(group_lines), describe_group);
  std::vector<std::string> head_lines;
  head_lines.reserve(heads.size());
  for (const Head& head : heads) {
    head_lines.push_back(describe_head(head, train_rows + valid_rows + test_rows));
  }
  return titled("rows", {describe_rows(*this)}) +
         titled("split", {fmt::format("{} train, {} valid, {} test", with_commas(train_rows),
                                      with_commas(valid_rows), with_commas(test_rows))}) +
         titled("features", group_lines) + titled("left out", describe_left_out(left_out)) +
         titled("heads", head_lines) + titled("missing", describe_markers(markers));
}

Value DataSummary::to_value() const {
  Value groups = Value::map();
  for (const Group& group : features) {
    groups.append(
        group.name,
        Value::map({{"type", group.type}, {"width", group.width}, {"columns", group.columns}}));
  }
  Value outputs = Value::map();
  for (const Head& head : heads) {
    outputs.append(head.name, Value::map({{"tasks", head.tasks},
                                          {"labels", head.labels},
                                          {"censored", head.censored},
                                          {"weightless", head.weightless},
                                          {"tasks_without_labels", head.tasks_without_labels}}));
  }
  Value reasons = Value::map();
  for (const auto& [column, reason] : left_out) reasons.append(column, reason);
  return Value::map(
      {{"rows_read", rows_read},
       {"dropped", counts_to_value(dropped)},
       {"split", Value::map({{"train", train_rows}, {"valid", valid_rows}, {"test", test_rows}})},
       {"features", groups},
       {"heads", outputs},
       {"missing_markers", counts_to_value(markers)},
       {"left_out", reasons},
       {"warnings", warnings}});
}

}  // namespace lacuna
