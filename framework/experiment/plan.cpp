#include <lacuna/experiment/plan.h>

#include <limits>

namespace lacuna {
namespace {

constexpr Range count_from(double least) {
  return Range::between(least, std::numeric_limits<Id>::max());
}

void read_optimizer(Options& options, const Catalog& catalog, Recipe& recipe) {
  recipe.rule = catalog.optimizers.create(options);
  OptimizerSettings& settings = recipe.optimizer;
  settings.clip_norm = options.number(
      "clip_norm", 0, "limit on the norm of all present gradients; 0 is none", Range::at_least(0));
  settings.clip_value = options.number("clip_value", 0, "limit on each gradient value; 0 is none",
                                       Range::at_least(0));
  const std::string absent =
      options.choice("absent", {"skip", "zero"}, "what a unit without a label or feature does");
  settings.absent = absent == "skip" ? WhenAbsent::skip : WhenAbsent::zero;
  settings.average = options.number(
      "average", 0, "decay of a moving average of the weights; 0 is none", Range::fraction());
  recipe.schedule =
      catalog.schedules.create(options.plugin("schedule", "constant", "how the rate changes"));
}

std::optional<RareTaskSampling> read_sampling(Options options) {
  if (options.choice("type", {"uniform", "rare_tasks"}, "which rows an epoch takes") == "uniform")
    return std::nullopt;
  const RareTaskSampling usual;
  return RareTaskSampling{
      options.number("power", usual.power, "how strongly rarity counts", Range::at_least(0)),
      options.number("limit", usual.limit, "the most that a row is favoured", Range::at_least(1))};
}

void read_training(Options& options, const Catalog& catalog, Plan& plan) {
  TrainingSettings& settings = plan.recipe.training;
  settings.epochs = options.integer("epochs", settings.epochs,
                                    "passes over the training rows, at most", count_from(0));
  settings.batch_size =
      options.integer("batch_size", settings.batch_size, "rows in a batch", count_from(1));
  settings.accumulate = options.integer("accumulate", 1, "batches in a step", count_from(1));
  settings.shuffle = options.flag("shuffle", true, "take the rows in a new order each epoch");
  settings.sampling = read_sampling(
      options.plugin("sampling", "uniform", "uniform, or rare_tasks to favour their rows"));
  settings.patience = options.integer(
      "patience", settings.patience,
      "epochs without a better validation error before stopping; 0 is never", count_from(0));
  settings.keep_best =
      options.choice("keep", {"best", "last"}, "which epoch's weights become the model") == "best";
  const std::string reduction = options.choice("reduction", {"rows", "labels", "tasks"},
                                               "what the summed losses are divided by");
  if (reduction != "rows")
    settings.reduction = reduction == "labels" ? Reduction::labels : Reduction::tasks;
  plan.recipe.balancer =
      catalog.balancers.create(options.plugin("balancer", "fixed", "how tasks share the trunk"));
  plan.checkpoints.every = options.integer(
      "checkpoint_every", 0, "steps between checkpoints; 0 goes by the clock", Range::at_least(0));
}

}  // namespace

MeanFilter read_means(Options& root) {
  Options options = root.section("metrics", "how scores are summarised");
  return {options.integer("min_labels", 1,
                          "labels that a task needs to count in a mean; of each class, if binary",
                          Range::at_least(1)),
          options.integer("min_training_labels", 0, "training labels that it needs",
                          Range::at_least(0))};
}

Plan read_plan(Options& root, const Catalog& catalog, const DataProfile& data) {
  Options trunk = root.plugin("trunk", "", "the layers that the heads share");
  Options optimizer = root.plugin("optimizer", "", "the update rule, and what surrounds it");
  Options training = root.section("training", "epochs, batches and early stopping");
  apply_tuned_defaults(data, trunk, optimizer, training);

  Plan plan{.trunk = catalog.trunks.create(trunk), .trunk_config = trunk.resolved()};
  read_optimizer(optimizer, catalog, plan.recipe);
  read_training(training, catalog, plan);
  plan.recipe.training.means = read_means(root);
  return plan;
}

}  // namespace lacuna
