#include "allocation_counter.h"

#include <support/training.h>

namespace lacuna::test {
namespace {

// In the last of four equal epochs, by when every buffer has met its largest batch. It runs on one
// thread, because with more it is chance when each worker first meets its largest shard.
Index allocations_in_warm_steps(RunSetup setup, Index accumulate) {
  setup.recipe.training = {
      .epochs = 4, .batch_size = 32, .accumulate = accumulate, .shuffle = false};
  setup.recipe.optimizer.clip_norm = 0.1;
  setup.recipe.optimizer.average = 0.9;
  setup.recipe.schedule = plugin(catalog().schedules, "cosine");
  set_at_path(setup.architecture, "trunk.dropout", 0.1);
  set_at_path(setup.architecture, "trunk.input_dropout", 0.1);
  Training run(Simulation{.rows = 250, .dense = 8, .sparse = 50, .flags = 40}.problem(), setup);
  const Index steps = run.trainer.steps_per_epoch();
  std::optional<AllocationCounter> counter;
  Index count = -1;
  run.after_step = [&](Index step, const StepReport&) {
    if (step == 3 * steps + 1) counter.emplace();
    if (step == 4 * steps && counter) count = counter->own();
  };
  run.trainer.fit();
  return count;
}

TEST(Allocation, IsSeenByTheCounter) {
  const AllocationCounter counter;
  const Matrix matrix(3, 3);
  const std::vector<Index> rows = first_rows(3);
  std::string text;
  text.reserve(100);
  EXPECT_EQ(counter.own(), 3);
}

TEST(Allocation, NoneInAWarmStepOfAnyOptimizer) {
  RunSetup setup;
  for (const std::string& rule : catalog().optimizers.names()) {
    setup.recipe.rule = plugin(catalog().optimizers, rule);
    EXPECT_EQ(allocations_in_warm_steps(setup, 1), 0) << rule;
  }
  setup.recipe.optimizer.absent = WhenAbsent::zero;
  EXPECT_EQ(allocations_in_warm_steps(setup, 1), 0);
}

TEST(Allocation, NoneInAWarmStepOfAnyBalancerWithAccumulation) {
  RunSetup setup;
  for (const std::string& balancer : catalog().balancers.names()) {
    setup.recipe.balancer = plugin(catalog().balancers, balancer);
    EXPECT_EQ(allocations_in_warm_steps(setup, 2), 0) << balancer;
  }
}

TEST(Allocation, NoneInHandingShardsToThreads) {
  Executor executor(2);
  std::array<Index, 64> done{};
  const AllocationCounter counter;
  executor.for_each(std::ssize(done), [&](Index shard, Worker&) { done.at(shard) = 1; });
  EXPECT_EQ(counter.own(), 0);
  EXPECT_THAT(done, testing::Each(1));
}

}  // namespace
}  // namespace lacuna::test
