#pragma once

#include <lacuna/experiment/catalog.h>

namespace lacuna {

/// Every plug-in that comes with Lacuna. Add your own to it, and configs can name them too.
Catalog builtin_catalog();

}  // namespace lacuna
