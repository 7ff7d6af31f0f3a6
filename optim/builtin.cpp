#include <lacuna/optim/adadelta.h>
#include <lacuna/optim/adagrad.h>
#include <lacuna/optim/adam.h>
#include <lacuna/optim/adamax.h>
#include <lacuna/optim/balancers/dwa.h>
#include <lacuna/optim/balancers/pcgrad.h>
#include <lacuna/optim/balancers/uncertainty.h>
#include <lacuna/optim/builtin.h>
#include <lacuna/optim/lion.h>
#include <lacuna/optim/nadam.h>
#include <lacuna/optim/radam.h>
#include <lacuna/optim/rmsprop.h>
#include <lacuna/optim/schedules/constant.h>
#include <lacuna/optim/schedules/cosine.h>
#include <lacuna/optim/schedules/exponential.h>
#include <lacuna/optim/schedules/plateau.h>
#include <lacuna/optim/schedules/step.h>
#include <lacuna/optim/sgd.h>

namespace lacuna {

void add_builtin_optimizers(Catalog& catalog) {
  catalog.optimizers.add<Sgd>("sgd", "gradient descent, with optional momentum");
  catalog.optimizers.add<Adam>("adam", "Adam, with L2 weight decay");
  catalog.optimizers.add<AdamW>("adamw", "Adam, with decoupled weight decay");
  catalog.optimizers.add<AmsGrad>("amsgrad", "Adam, dividing by the largest second moment yet");
  catalog.optimizers.add<Adamax>("adamax", "Adam, dividing by a decaying maximum");
  catalog.optimizers.add<NAdam>("nadam", "Adam, with Nesterov's momentum");
  catalog.optimizers.add<RAdam>("radam", "Adam, with a warm-up for each unit");
  catalog.optimizers.add<RmsProp>("rmsprop", "divides by the recent root mean square");
  catalog.optimizers.add<Adagrad>("adagrad", "divides by the root of all squares so far");
  catalog.optimizers.add<Adadelta>("adadelta", "scales steps by the size of recent ones");
  catalog.optimizers.add<Lion>("lion", "steps by the sign of the momentum");

  catalog.schedules.add<ConstantSchedule>("constant", "the same rate throughout");
  catalog.schedules.add<StepSchedule>("step", "drops the rate at regular intervals");
  catalog.schedules.add<ExponentialSchedule>("exponential", "lowers the rate by a steady factor");
  catalog.schedules.add<CosineSchedule>("cosine", "lowers the rate along half a cosine");
  catalog.schedules.add<PlateauSchedule>("plateau", "drops the rate when the error stops falling");

  catalog.balancers.add("fixed", "the sum of the weighted losses",
                        [](Options&) { return std::make_unique<TaskBalancer>(); });
  catalog.balancers.add<UncertaintyBalancer>("uncertainty", "learns a weight for each task");
  catalog.balancers.add<DwaBalancer>("dwa", "favours tasks whose loss falls slowly");
  catalog.balancers.add<PcGradBalancer>("pcgrad", "removes conflicts between heads' gradients");
}

}  // namespace lacuna
