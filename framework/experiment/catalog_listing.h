#pragma once

#include <lacuna/experiment/catalog.h>

#include <string>
#include <string_view>

namespace lacuna {

/// `{KIND: {NAME: {summary, options: {KEY: {default, help}}}}}`, from the declarations that parse
/// the options. The kind "settings" holds the keys that belong to no plug-in.
Value list_catalog(const Catalog& catalog);

/// The listing as text. `only` may name a kind or a plug-in; anything else is an InputError.
std::string format_catalog(const Value& listing, std::string_view only = {});

}  // namespace lacuna
