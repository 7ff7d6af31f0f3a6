#pragma once

#include <lacuna/experiment/catalog.h>

namespace lacuna {

void add_builtin_heads(Catalog& catalog);

}  // namespace lacuna
