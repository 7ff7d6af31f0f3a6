#pragma once

#include <lacuna/experiment/catalog.h>

namespace lacuna {

void add_builtin_trunks(Catalog& catalog);

}  // namespace lacuna
