#pragma once

#include <lacuna/heads/scaled.h>
#include <lacuna/metrics/regression.h>
#include <lacuna/model/onnx/head.h>
#include <lacuna/model/value_scores.h>

#include <algorithm>
#include <functional>

namespace lacuna {

/// Quantiles of a real number, with the median in the task's own column. Each is an output of its
/// own, and they are sorted, so they never cross; sorting cannot raise their pinball loss.
class QuantileHead final : public ScaledHead, public OnnxHead {
 public:
  explicit QuantileHead(Options& options)
      : ScaledHead(options),
        asked_(options.numbers("quantiles", {0.1, 0.5, 0.9}, "to predict, in rising order",
                               {0, 1, true, true})),
        levels_(asked_),
        median_(std::ranges::lower_bound(asked_, 0.5) - asked_.begin()) {
    if (asked_.empty() ||
        std::ranges::adjacent_find(asked_, std::greater_equal()) != asked_.end()) {
      options.fail("quantiles", "give one or more in rising order, as in [0.1, 0.5, 0.9]");
    }
    if (!std::ranges::binary_search(asked_, 0.5)) levels_.insert(levels_.begin() + median_, 0.5);
  }

  /// The quantile of each output: those asked for, and the median.
  const std::vector<double>& levels() const { return levels_; }

  std::string_view output_kind() const override { return output_kind::kQuantiles; }
  std::string_view default_loss() const override { return "pinball"; }
  Index outputs(const Task&) const override { return std::ssize(levels_); }

  std::vector<std::string> extra_columns(const Task&) const override {
    std::vector<std::string> names(asked_.size());
    std::ranges::transform(asked_, names.begin(), [](double level) { return Value(level).text(); });
    return names;
  }

  /// The scale's state, the training targets' quantiles, then the levels.
  std::vector<double> fit(const Task& task, const TaskLabels& labels) const override {
    Task scaled{.head_state = ScaledHead::fit(task, labels)};
    std::vector<float> targets(labels.values.begin(), labels.values.end());
    to_targets(scaled, targets);
    std::ranges::sort(targets);
    std::vector<double> state = std::move(scaled.head_state);
    for (const double level : levels_) {
      const auto rank = static_cast<std::size_t>(level * static_cast<double>(targets.size()));
      state.push_back(targets.empty() ? 0 : targets[std::min(rank, targets.size() - 1)]);
    }
    state.insert(state.end(), levels_.begin(), levels_.end());
    return state;
  }

  bool accepts_state(const Task& task) const override {
    return ScaledHead::accepts_state(task) && std::ranges::equal(quantile_levels(task), levels_);
  }

  void initialize_bias(const Task& task, const TaskLabels&, std::span<float> bias) const override {
    for (Index q = 0; q < task.outputs; ++q) bias[q] = training_quantile(task, q);
  }

  void predict(const Task& task, ConstMatrixView outputs, MatrixView predictions) const override {
    const bool median_asked = asked_.size() == levels_.size();
    for (Index r = 0; r < outputs.rows; ++r) {
      float* sorted = predictions.row(r) + (median_asked ? 1 : 0);
      for (Index q = 0; q < outputs.cols; ++q) sorted[q] = scale().to_label(task, outputs(r, q));
      sort_row(sorted, outputs.cols);
      if (!median_asked) std::rotate(sorted, sorted + median_, sorted + median_ + 1);
      if (median_asked) predictions(r, 0) = sorted[median_];
    }
  }

  /// The mean of each quantile, after each member's have been sorted.
  void average(const Task& task, std::span<const MemberOutputs> members,
               MatrixView outputs) const override {
    std::vector<MemberOutputs> in_order(members.begin(), members.end());
    std::vector<Matrix> sorted(members.size());
    for (std::size_t m = 0; m < members.size(); ++m) {
      sorted[m].assign(members[m].outputs);
      for (Index r = 0; r < outputs.rows; ++r) sort_row(sorted[m].row(r), outputs.cols);
      in_order[m].outputs = sorted[m];
    }
    ScaledHead::average(task, in_order, outputs);
  }

  Assessment assess(const Task& task, ConstMatrixView outputs,
                    const TaskLabels& labels) const override {
    Matrix sorted(outputs);
    for (Index r = 0; r < sorted.rows(); ++r) sort_row(sorted.row(r), sorted.cols());
    const auto column = [&](Index q) {
      return LabelScale::unstandardize(task, sorted.view().col_range(q, 1));
    };
    const std::vector<float> values = scale().transform(labels.values);
    const TaskLabels actual{values, labels.censors};
    Metric exact = Metric::of(0);
    Metric all = exact;
    Metric constant = exact;
    for (Index q = 0; q < task.outputs; ++q) {
      const auto pinball = [&](std::span<const float> predicted, std::span<const float> truth) {
        return pinball_loss(predicted, truth, levels_[q]);
      };
      const std::vector<float> predicted = column(q);
      const auto fixed = LabelScale::unstandardize(task, training_quantile(task, q));
      add_share(exact, pinball(at_exact(predicted, labels), at_exact(values, labels)));
      add_share(all, one_sided(pinball, predicted, actual));
      add_share(constant,
                one_sided(pinball, std::vector(values.size(), static_cast<float>(fixed)), actual));
    }
    Assessment result = scale().assess(task, sorted.view().col_range(median_, 1), labels);
    result.scores.metrics.insert(result.scores.metrics.begin(), {"pinball", exact});
    if (task.outputs > 1) {
      add_coverage(result.scores, levels_.back() - levels_.front(), column(0),
                   column(task.outputs - 1), actual);
    }
    result.relative_error = error_ratio(all, constant);
    return result;
  }

  OnnxTensor to_onnx(OnnxBuilder& onnx, const AlikeTasks& tasks,
                     const OnnxTensor& outputs) const override {
    const OnnxTensor sorted =
        onnx.op_with_outputs(2, "TopK", {outputs, onnx.integers({std::ssize(levels_)})},
                             {{"largest", 0}})
            .front();
    std::vector<Index> columns{median_};
    for (const double level : asked_) {
      columns.push_back(std::ranges::lower_bound(levels_, level) - levels_.begin());
    }
    return onnx_labels(onnx, tasks, scale(), onnx.take(sorted, columns));
  }

 private:
  static float training_quantile(const Task& task, Index q) {
    return static_cast<float>(task.head_state[LabelScale::kStateSize + q]);
  }

  // An insertion sort: the row is short and nearly in order, and may hold NaN.
  static void sort_row(float* row, Index size) {
    for (Index i = 1; i < size; ++i) {
      for (Index k = i; k > 0 && row[k] < row[k - 1]; --k) std::swap(row[k], row[k - 1]);
    }
  }

  // Adds one level's part to a mean over the levels, which has no value if a part has none.
  void add_share(Metric& mean, const Metric& part) const {
    if (!part.value) mean = part;
    if (mean.value && part.value) *mean.value += *part.value / static_cast<double>(levels_.size());
  }

  std::vector<double> asked_;
  std::vector<double> levels_;
  Index median_;
};

}  // namespace lacuna
