#pragma once

#include <lacuna/experiment/catalog.h>

namespace lacuna {

void add_builtin_losses(Catalog& catalog);

}  // namespace lacuna
