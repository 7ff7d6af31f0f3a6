#include <lacuna/optim/adam.h>
#include <lacuna/optim/builtin.h>
#include <lacuna/optim/schedules/constant.h>
#include <lacuna/optim/sgd.h>

namespace lacuna {

void add_builtin_optimizers(Catalog& catalog) {
  catalog.optimizers.add<Sgd>("sgd", "gradient descent, with optional momentum");
  catalog.optimizers.add<Adam>("adam", "Adam, with L2 weight decay");
  catalog.optimizers.add<AdamW>("adamw", "Adam, with decoupled weight decay");
  catalog.optimizers.add<AmsGrad>("amsgrad", "Adam, dividing by the largest second moment yet");

  catalog.schedules.add<ConstantSchedule>("constant", "the same rate throughout");

  catalog.balancers.add("fixed", "the sum of the weighted losses",
                        [](Options&) { return std::make_unique<TaskBalancer>(); });
}

}  // namespace lacuna
