#include <lacuna/core/text.h>
#include <lacuna/data/internal/config.h>

#include <fmt/core.h>

#include <algorithm>

namespace lacuna::data {
namespace {

double read_test_share(Options& options) {
  return options.number("test", 0.1, "the fraction of rows that tests", Range::fraction());
}

Shares read_shares(Options& options) {
  const Shares shares{
      options.number("valid", 0.1, "the fraction of rows that validates", Range::fraction()),
      read_test_share(options)};
  if (shares.valid + shares.test >= 1) {
    options.fail("", "`valid` and `test` add up to 1 or more, which leaves no rows to train on");
  }
  return shares;
}

void read_split_key(Options& options, SplitConfig& split, std::string_view what, bool required) {
  const std::string help = fmt::format("the column or columns of each row's {}", what);
  split.columns = options.texts(options.has("columns") ? "columns" : "column", {}, help);
  if (options.has("columns") && options.has("column")) {
    options.fail("column", "give `column` or `columns`, not both");
  }
  split.file = read_source(options, "file", fmt::format("a .npy file of each row's {}", what));
  if (!split.columns.empty() && !split.file.empty()) {
    options.fail("file", "give `column` or `file`, not both");
  }
  if (required && split.columns.empty() && split.file.empty()) {
    options.fail_missing("column", fmt::format("give each row's {} as `column` or `file`", what));
  }
}

void read_held_out(Options& options, SplitConfig& split) {
  if (split.type == "files") {
    split.valid = read_sources(options, "valid", "the tables that validate");
    split.test = read_sources(options, "test", "the tables that test");
  } else {
    read_split_key(options, split, "fold", true);
    split.valid = options.texts("valid", {}, "the folds that validate");
    split.test = options.texts("test", {}, "the folds that test");
  }
  if (split.valid.empty() && split.test.empty()) {
    options.fail_missing("valid",
                         fmt::format("list the {} to hold out as `valid` or `test`", split.type));
  }
  for (const std::string& name : split.test) {
    if (std::ranges::count(split.valid, name) > 0) {
      options.fail("test", quote(name) + " is in both `valid` and `test`");
    }
  }
}

}  // namespace

SplitConfig read_split_config(Options options) {
  SplitConfig split{.where = options.where()};
  split.type = options.choice(
      "type", {"random", "stratified", "group", "time", "kfold", "folds", "files", "none"},
      "how rows are held out");
  if (split.type == "none") return split;
  if (split.type == "folds" || split.type == "files") {
    read_held_out(options, split);
    return split;
  }
  if (split.type == "kfold") {
    split.folds = options.integer("folds", 5, "the number of folds", Range::between(2, 10'000));
    split.fold = options.integer("fold", 0, "the fold that validates",
                                 Range::between(0, static_cast<double>(split.folds - 1)));
    split.shares.test = read_test_share(options);
    read_split_key(options, split, "group", false);
  } else {
    split.shares = read_shares(options);
  }
  if (split.type == "group" || split.type == "time") {
    read_split_key(options, split, split.type, true);
  }
  if (split.type == "time") {
    if (split.file.empty()) {
      split.date_format = options.optional_text("format", "the dates' form, such as %d/%m/%Y");
    }
  } else {
    split.seed = options.optional_integer(
        "seed", "a seed that holds the split while the run's varies", Range::at_least(0));
  }
  return split;
}

}  // namespace lacuna::data
