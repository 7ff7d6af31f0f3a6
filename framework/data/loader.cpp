#include <lacuna/core/error.h>
#include <lacuna/core/text.h>
#include <lacuna/data/input.h>
#include <lacuna/data/internal/feature_loader.h>
#include <lacuna/data/internal/head_labels.h>
#include <lacuna/data/internal/inference.h>
#include <lacuna/data/internal/report.h>
#include <lacuna/data/internal/roles.h>
#include <lacuna/data/internal/rows.h>
#include <lacuna/data/internal/saved_config.h>
#include <lacuna/data/internal/splitting.h>

#include <fmt/core.h>

#include <algorithm>
#include <unordered_map>

namespace lacuna {
namespace data {
namespace {

bool has_weighted_label(const Labels& labels, Index row) {
  for (Index entry = labels.cells.starts[row]; entry < labels.cells.starts[row + 1]; ++entry) {
    if (labels.weight(entry) > 0) return true;
  }
  return false;
}

// The steps from files to LoadedData, which training and scoring share.
class Loader {
 public:
  Loader(DataConfig config, const LoadSettings& settings, Executor& executor)
      : config_(std::move(config)),
        saved_(settings.pretrained),
        workspace_(settings.sources, executor, config_.missing) {
    TableConfig table = config_.table;
    if (config_.split.type == "files") {
      table.files.insert(table.files.end(), config_.split.valid.begin(), config_.split.valid.end());
      table.files.insert(table.files.end(), config_.split.test.begin(), config_.split.test.end());
    }
    if (table.files.empty()) return;
    main_ = &workspace_.open(table);
    if (main_->rows() == 0)
      throw InputError(main_->table().path() + " has column names but no rows");
    workspace_.agree_on_rows(main_->rows(), main_->table().path());
  }

  LoadedData for_training(std::uint64_t seed) {
    if (saved_ != nullptr) {
      config_.groups =
          groups_for_transfer(*saved_, config_.groups, main_ != nullptr, workspace_.notices());
    }
    std::vector<Index> unused;
    if (main_ != nullptr) unused = Roles(*main_, config_).unused();
    read_labelled_rows();
    workspace_.check_marker_columns(config_.section.where("missing"));
    if (main_ != nullptr && std::ssize(rows_) < main_->rows()) main_->settle_decimals_by(rows_);
    if (groups_.empty()) infer_groups(unused);
    keep_labels_of_rows();

    split(seed);
    if (main_ != nullptr || std::ranges::any_of(config_.heads, [](const auto& head) {
          return head.long_form.has_value();
        })) {
      data_.schema.table = Value::map({{"id", config_.id},
                                       {"missing", config_.missing},
                                       {"format", config_.table.stated_format}});
    }
    if (main_ != nullptr && main_->table().detected_decimal_commas()) {
      data_.schema.table["decimal_commas"] = true;
    }
    return finish();
  }

  LoadedData for_scoring(const Input& input) {
    add_heads(config_, *saved_, input, main_, workspace_.notices());
    read_labelled_rows();
    keep_labels_of_rows();
    data_.split.test = row_range(0, std::ssize(rows_));
    data_.schema.heads = saved_->heads;
    data_.schema.table = saved_->table;
    return finish();
  }

 private:
  void read_labelled_rows() {
    for (std::size_t i = 0; i < config_.groups.size(); ++i) {
      groups_.emplace_back(config_.groups[i], saved_ != nullptr ? &saved_->features[i] : nullptr,
                           main_, workspace_);
    }
    std::unordered_map<std::string, std::string> owners;
    for (const HeadConfig& head : config_.heads) {
      HeadLabels read = read_head_labels(head, config_, main_, saved_, workspace_);
      for (const TaskSchema& task : read.schema.tasks) {
        if (std::ranges::count(config_.id, task.name) > 0) {
          throw InputError(fmt::format("{}: a task cannot be called {}, as an id column is",
                                       head.where, quote(task.name)));
        }
        const auto [owner, is_new] = owners.emplace(task.name, head.name);
        if (is_new) continue;
        throw InputError(fmt::format(
            "{}: the head {} already has a task {}; name one of them with `{{column, name}}`",
            head.where, quote(owner->second), quote(task.name)));
      }
      data_.schema.heads.push_back(std::move(read.schema));
      data_.dataset.labels.push_back(std::move(read.labels));
    }

    data_.summary.rows_read = workspace_.rows();
    for (Index row = 0; row < workspace_.rows(); ++row) {
      const auto has_label = [&](const Labels& labels) { return labels.cells.row_size(row) > 0; };
      (std::ranges::any_of(data_.dataset.labels, has_label) ? rows_ : unlabelled_).push_back(row);
    }
    if (rows_.empty()) fail_unlabelled();
    count_dropped("no label", std::ssize(unlabelled_));
    for (FeatureLoader& group : groups_)
      count_dropped("unreadable SMILES", group.drop_unreadable(rows_));
  }

  [[noreturn]] void fail_unlabelled() const {
    std::string message = fmt::format("{} has {} and no label", workspace_.rows_path(),
                                      count_of(workspace_.rows(), "row"));
    std::vector<std::string> tasks;
    for (const HeadSchema& head : data_.schema.heads) {
      for (const TaskSchema& task : head.tasks) tasks.push_back(task.name);
    }
    message += " for " + list_in_words(tasks);
    for (const std::string& warning : workspace_.notices().warnings()) message += "; " + warning;
    throw InputError(message);
  }

  void count_dropped(const std::string& reason, Index rows) {
    if (rows == 0) return;
    auto& dropped = data_.summary.dropped;
    if (dropped.empty() || dropped.back().what != reason) dropped.push_back({reason, 0});
    dropped.back().count += rows;
  }

  // Molecules go first, so that rows dropped for them have no say in the other columns' types.
  void infer_groups(std::vector<Index> cols) {
    Value resolved = Value::map();
    const auto add = [&](const Value& inferred) {
      const Options features = Options({{"features", inferred}}).section("features", "");
      for (GroupConfig& config : read_group_configs(features, {})) {
        FeatureLoader& group = groups_.emplace_back(std::move(config), nullptr, main_, workspace_);
        count_dropped("unreadable SMILES", group.drop_unreadable(rows_));
      }
      const Value groups = features.resolved();
      for (const std::string& name : groups.keys()) resolved.append(name, groups.at(name));
    };
    add(infer_molecules({*main_, rows_}, cols));
    add(infer_plain_features({*main_, rows_}, cols, workspace_.executor(), data_.summary.left_out));
    if (groups_.empty()) fail_featureless(main_->table().path(), data_.summary.left_out);
    config_.root.record("features", resolved);
  }

  void keep_labels_of_rows() {
    for (Labels& labels : data_.dataset.labels) labels = keep_rows(std::move(labels), rows_);
  }

  void split(std::uint64_t seed) {
    const std::vector<Part> parts = split_rows(config_, main_, rows_, data_, seed, workspace_);
    Split& lists = data_.split;
    for (Index at = 0; at < std::ssize(parts); ++at) {
      const auto trains = [&](const Labels& labels) { return has_weighted_label(labels, at); };
      if (parts[at] != Part::train) {
        (parts[at] == Part::valid ? lists.valid : lists.test).push_back(at);
      } else if (std::ranges::any_of(data_.dataset.labels, trains)) {
        lists.train.push_back(at);
      } else {
        count_dropped("every label weighs 0", 1);
      }
    }
    const SplitConfig& config = config_.split;
    if (lists.train.empty()) {
      throw InputError(config.where + ": no row is left to train on; all are held out or weigh 0");
    }
    if (lists.valid.empty() && (config.shares.valid > 0 || !config.valid.empty())) {
      workspace_.notices().add(
          "too little data for a validation set: the last epoch will be the model");
    }
    if (lists.test.empty() && (config.shares.test > 0 || !config.test.empty())) {
      workspace_.notices().add("too little data for a test set");
    }
  }

  LoadedData finish() {
    const bool keeps_all_rows = std::ranges::any_of(groups_, &FeatureLoader::is_mapped);
    for (FeatureLoader& group : groups_) {
      data_.dataset.features.push_back(group.encode(rows_, data_.split.train));
      data_.schema.features.push_back(group.schema());
    }
    if (keeps_all_rows) restore_dropped_rows();
    data_.places = places_of(config_.heads, data_.schema, main_, rows_);
    data_.summary.markers = workspace_.count_markers();
    summarize(data_, workspace_.notices());
    for (std::size_t i = 0; i < groups_.size(); ++i)
      data_.summary.features[i].is_mapped = groups_[i].is_mapped();
    if (main_ != nullptr) count_unlabelled_gaps({*main_, unlabelled_}, data_);
    data_.fingerprint = fingerprint_of(data_);
    return std::move(data_);
  }

  // Lines everything else up with a matrix that was too large to copy.
  void restore_dropped_rows() {
    std::vector<Index> positions(workspace_.rows(), kNoRow);
    for (Index at = 0; at < std::ssize(rows_); ++at) positions[rows_[at]] = at;
    for (Features& features : data_.dataset.features) {
      if (features.rows() != workspace_.rows())
        features = keep_rows(std::move(features), positions);
    }
    for (Labels& labels : data_.dataset.labels) labels = keep_rows(std::move(labels), positions);
    for (auto* part : {&data_.split.train, &data_.split.valid, &data_.split.test})
      *part = pick(rows_, *part);
    rows_ = row_range(0, workspace_.rows());
  }

  DataConfig config_;
  const Schema* saved_;
  Workspace workspace_;
  Sheet* main_ = nullptr;
  std::vector<FeatureLoader> groups_;
  std::vector<Index> rows_;  // in the files, of the rows that are kept
  std::vector<Index> unlabelled_;
  LoadedData data_;
};

}  // namespace
}  // namespace data

LoadedData load_data(const DataSpec& spec, std::uint64_t seed, Executor& executor,
                     const LoadSettings& settings) {
  return data::Loader(*spec.config, settings, executor).for_training(seed);
}

LoadedData load_labelled(const Schema& schema, const Input& input, Executor& executor) {
  const LoadSettings settings{.sources = input.sources, .pretrained = &schema};
  return data::Loader(data::config_for_features(schema, input), settings, executor)
      .for_scoring(input);
}

}  // namespace lacuna
