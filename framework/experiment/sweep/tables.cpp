#include <lacuna/core/json.h>
#include <lacuna/core/text.h>
#include <lacuna/experiment/sweep/results.h>
#include <lacuna/io/csv_writer.h>

#include <fmt/core.h>

#include <algorithm>

namespace lacuna {
namespace {

using Cells = std::vector<std::string>;

struct SweepTable {
  std::string title;
  std::vector<Cells> rows;  // the header first
};

// A column of scores.
struct ScoreName {
  std::string part;
  std::string name;
  bool operator==(const ScoreName&) const = default;
};

std::string label_text(const Value& label) {
  return label.is_scalar() ? label.text() : to_json(label);
}

std::string score_text(const std::optional<MeanAndSpread>& score) {
  if (!score) return "-";
  return score->spread ? fmt::format("{:.4f} ± {:.4f}", score->mean, *score->spread)
                       : fmt::format("{:.4f}", score->mean);
}

std::vector<ScoreName> score_names(const std::vector<const Trial*>& trials) {
  std::vector<ScoreName> names;
  for (const Trial* trial : trials) {
    const Value& scores = trial->runs.front().scores;
    for (const std::string& part : scores.keys()) {
      for (const std::string& name : scores.at(part).keys()) {
        if (std::ranges::count(names, ScoreName{part, name}) == 0) names.push_back({part, name});
      }
    }
  }
  return names;
}

// The selected score, and on the test rows also the first metric of each head.
std::vector<ScoreName> headline_scores(const SweepSpec& spec,
                                       const std::vector<const Trial*>& trials) {
  std::vector<ScoreName> shown{{"valid", spec.select}};
  std::string last_head;
  for (const ScoreName& score : score_names(trials)) {
    if (score.part != "test") continue;
    const std::size_t dot = score.name.rfind('.');
    const std::string head = dot == std::string::npos ? "" : score.name.substr(0, dot);
    const bool repeats_pooled = score.name.ends_with("." + spec.select);
    if (score.name == spec.select) {
      shown.insert(shown.begin() + 1, score);
    } else if (head != last_head && !repeats_pooled) {
      shown.push_back(score);
    }
    last_head = head;
  }
  return shown;
}

SweepTable table_of(std::string title, const SweepSpec& spec,
                    const std::vector<const Trial*>& trials, const std::vector<ScoreName>& scores) {
  Cells header{"trial"};
  for (const SweepAxis& axis : spec.axes) header.push_back(axis.name);
  for (const ScoreName& score : scores) header.push_back(score.part + " " + score.name);
  SweepTable table{std::move(title), {header}};
  for (const Trial* trial : trials) {
    Cells& row = table.rows.emplace_back(1, trial->name);
    for (const Value& label : trial->settings.items()) row.push_back(label_text(label));
    for (const ScoreName& score : scores)
      row.push_back(score_text(trial_score(*trial, score.part, score.name)));
  }
  return table;
}

// Test scores are shown for the winners alone, so that nobody is tempted to choose by them.
std::vector<SweepTable> tables_of(const SweepResults& results) {
  const SweepSpec& spec = results.spec;
  const std::vector<const Trial*> ranked = results.ranked();
  std::vector<SweepTable> tables;
  if (!ranked.empty()) {
    const Index runs = std::ssize(ranked.front()->runs);
    SweepTable& all = tables.emplace_back(table_of(
        fmt::format("{}, ranked on validation data{}", count_of(std::ssize(ranked), "trial"),
                    runs > 1 ? fmt::format(" (mean ± standard deviation of {} runs)", runs) : ""),
        spec, ranked, {{"valid", spec.select}}));
    for (std::size_t i = 0; i < all.rows.size(); ++i) {
      Cells& row = all.rows[i];
      row.insert(row.begin(), i == 0 ? "rank" : std::to_string(i));
      const auto epoch = i == 0 ? std::nullopt : trial_score(*ranked[i - 1], "run", "epoch");
      row.push_back(epoch ? fmt::format("{:.1f}", epoch->mean) : "kept epoch");
    }
    Cells compared;
    for (const SweepAxis& axis : spec.axes) {
      if (axis.is_compared) compared.push_back(axis.name);
    }
    const std::vector<const Trial*> winners = results.winners();
    tables.push_back(table_of(
        compared.empty() ? "The best trial" : "The best trial for each " + list_in_words(compared),
        spec, winners, headline_scores(spec, winners)));
  }
  SweepTable failed{"Failed", {{"trial", "settings", "cause"}}};
  for (const Trial& trial : results.trials) {
    if (const std::string failure = failure_of(trial); !failure.empty())
      failed.rows.push_back({trial.name, describe_settings(trial), failure});
  }
  if (failed.rows.size() > 1) tables.push_back(std::move(failed));
  return tables;
}

// Counts characters, by leaving out the bytes that continue one in UTF-8.
Index shown_width(std::string_view text) {
  return std::ranges::count_if(text, [](unsigned char byte) { return (byte & 0xc0U) != 0x80; });
}

std::string table_text(const SweepTable& table) {
  std::vector<Index> widths(table.rows.front().size());
  for (const Cells& row : table.rows) {
    for (std::size_t c = 0; c < row.size(); ++c)
      widths[c] = std::max(widths[c], shown_width(printable(row[c])));
  }
  std::string text = printable(table.title) + "\n";
  for (const Cells& row : table.rows) {
    for (std::size_t c = 0; c < row.size(); ++c) {
      const std::string cell = printable(row[c]);
      text += "  " + cell;
      if (c + 1 < row.size()) text.append(widths[c] - shown_width(cell), ' ');
    }
    text += "\n";
  }
  return text;
}

std::string html_element(std::string_view tag, std::string_view text) {
  std::string escaped;
  for (const char letter : printable(text)) {
    const bool is_markup = std::string_view("<>&\"'").find(letter) != std::string_view::npos;
    escaped += is_markup ? fmt::format("&#{};", static_cast<int>(letter)) : std::string(1, letter);
  }
  return fmt::format("<{0}>{1}</{0}>", tag, escaped);
}

constexpr std::string_view kSweepPageStart = R"(<!DOCTYPE html>
<html lang="en">
<meta charset="utf-8">
<meta name="viewport" content="width=device-width, initial-scale=1">
<title>Lacuna sweep</title>
<style>
:root { color-scheme: light dark; font: 15px/1.5 system-ui, sans-serif; }
body { margin: 2rem; }
h2 { font-size: 1.05rem; margin-top: 2rem; }
table { border-collapse: collapse; font-variant-numeric: tabular-nums; }
th, td { padding: .25rem .8rem; text-align: left; border-bottom: 1px solid #8884; }
tr:hover td { background: #8882; }
</style>
<h1>Lacuna sweep</h1>
)";

void add_trial_row(const Trial& trial, std::optional<Index> rank,
                   const std::vector<ScoreName>& scores, CsvRows& csv) {
  rank ? csv.integer(*rank) : csv.blank();
  csv.text(trial.name);
  for (const Value& label : trial.settings.items()) csv.text(label_text(label));
  csv.integer(
      std::ranges::count_if(trial.runs, [](const TrialRun& run) { return !run.scores.is_null(); }));
  for (const ScoreName& name : scores) {
    const auto score = trial_score(trial, name.part, name.name);
    score ? csv.number(score->mean) : csv.blank();
    score && score->spread ? csv.number(*score->spread) : csv.blank();
  }
  csv.text(failure_of(trial));
  csv.end_row();
}

}  // namespace

std::string describe_settings(const Trial& trial) {
  std::string text;
  for (Index i = 0; i < trial.settings.size(); ++i) {
    text += fmt::format("{}{}={}", i == 0 ? "" : " ", trial.settings.keys()[i],
                        label_text(trial.settings.items()[i]));
  }
  return printable(text);
}

std::string SweepResults::to_text() const {
  std::string text;
  for (const SweepTable& table : tables_of(*this))
    text += (text.empty() ? "" : "\n") + table_text(table);
  const std::string doubt = caution();
  return doubt.empty() ? text : text + "\n" + doubt + "\n";
}

std::string SweepResults::to_html() const {
  std::string page(kSweepPageStart);
  for (const SweepTable& table : tables_of(*this)) {
    page += html_element("h2", table.title) + "\n<table>\n";
    for (const Cells& row : table.rows) {
      page += "<tr>";
      for (const std::string& cell : row)
        page += html_element(&row == table.rows.data() ? "th" : "td", cell);
      page += "</tr>\n";
    }
    page += "</table>\n";
  }
  if (const std::string doubt = caution(); !doubt.empty()) page += html_element("p", doubt) + "\n";
  return page + "</html>\n";
}

std::string SweepResults::to_csv() const {
  const std::vector<const Trial*> order = ranked();
  const std::vector<ScoreName> scores = score_names(order);
  Cells header{"rank", "trial"};
  for (const SweepAxis& axis : spec.axes) header.push_back(axis.name);
  header.emplace_back("runs");
  for (const ScoreName& score : scores) {
    header.push_back(score.part + "." + score.name);
    header.push_back(header.back() + ":spread");
  }
  header.emplace_back("failure");
  CsvRows csv;
  csv.row(header);
  for (Index i = 0; i < std::ssize(order); ++i) add_trial_row(*order[i], i + 1, scores, csv);
  for (const Trial& trial : trials) {
    if (!trial_score(trial, "valid", spec.select)) add_trial_row(trial, std::nullopt, scores, csv);
  }
  return std::string(csv.bytes());
}

}  // namespace lacuna
