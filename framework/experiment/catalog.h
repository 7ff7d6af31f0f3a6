#pragma once

#include <lacuna/model/architecture.h>
#include <lacuna/train/balancer.h>
#include <lacuna/train/schedule.h>
#include <lacuna/train/update_rule.h>

namespace lacuna {

/// Every plug-in that a config can name. Start from `builtin_catalog()`.
struct Catalog : ModelCatalog {
  Registry<UpdateRule> optimizers{"optimizer"};
  Registry<Schedule> schedules{"schedule"};
  Registry<TaskBalancer> balancers{"balancer"};
};

}  // namespace lacuna
