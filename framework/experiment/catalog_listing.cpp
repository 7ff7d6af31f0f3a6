#include <lacuna/core/json.h>
#include <lacuna/experiment/catalog_listing.h>
#include <lacuna/experiment/plan.h>

#include <fmt/core.h>

namespace lacuna {
namespace {

// Leaves out the keys that `shown` declares, as they are listed elsewhere.
Value describe_options(std::string_view summary, const Options& options, const Value& shown = {}) {
  Value keys = Value::map();
  for (const auto& [key, fallback, help] : options.declarations()) {
    if (key == "type" || shown.find(key) != nullptr) continue;
    keys.append(key, Value::map({{"default", fallback}, {"help", help}}));
  }
  return Value::map({{"summary", summary}, {"options", keys}});
}

template <class Interface>
Value list_plugins(const Registry<Interface>& registry) {
  Value plugins = Value::map();
  for (const auto& entry : registry.entries()) {
    Options options;
    entry.make(options);
    plugins.append(entry.name, describe_options(entry.summary, options));
  }
  return plugins;
}

Value list_settings(const Catalog& catalog, const Value& listing) {
  Value settings = Value::map();
  const auto options_of = [&](const char* kind, std::string_view name) {
    return listing.at(kind).at(name).at("options");
  };
  const std::string head_type = catalog.heads.names().front();
  const Options head{{"type", head_type}, {"hidden", 64}};
  read_head("head", head, catalog);
  settings["heads.NAME"] =
      describe_options("beside the type of any head", head, options_of("heads", head_type));

  const std::string rule = catalog.optimizers.names().front();
  Options root{{"optimizer", rule}};
  read_plan(root, catalog, {});
  settings["optimizer"] =
      describe_options("beside the type of any optimizer", root.section("optimizer", ""),
                       options_of("optimizers", rule));
  settings["training"] =
      describe_options("epochs, batch_size and patience follow the data unless stated",
                       root.section("training", ""));
  settings["metrics"] =
      describe_options("which tasks count in a mean", root.section("metrics", ""));
  return settings;
}

std::string format_entry(const std::string& name, const Value& entry) {
  std::string text = fmt::format("  {:<24}{}\n", name, entry.at("summary").text());
  const Value& options = entry.at("options");
  for (Index i = 0; i < options.size(); ++i) {
    const Value& fallback = options.items()[i].at("default");
    const std::string setting =
        fallback.is_null() ? options.keys()[i]
                           : options.keys()[i] + ": " +
                                 (fallback.is_scalar() ? fallback.text() : to_json(fallback));
    text += fmt::format("      {:<31} {}\n", setting, options.items()[i].at("help").text());
  }
  return text;
}

}  // namespace

Value list_catalog(const Catalog& catalog) {
  Value listing = Value::map({{"trunks", list_plugins(catalog.trunks)},
                              {"heads", list_plugins(catalog.heads)},
                              {"losses", list_plugins(catalog.losses)},
                              {"optimizers", list_plugins(catalog.optimizers)},
                              {"schedules", list_plugins(catalog.schedules)},
                              {"balancers", list_plugins(catalog.balancers)}});
  Value settings = list_settings(catalog, listing);
  listing["settings"] = std::move(settings);
  return listing;
}

std::string format_catalog(const Value& listing, std::string_view only) {
  std::string text;
  for (const std::string& kind : listing.keys()) {
    const Value& entries = listing.at(kind);
    std::string section;
    for (const std::string& name : entries.keys()) {
      if (only.empty() || only == kind || only == name)
        section += format_entry(name, entries.at(name));
    }
    if (!section.empty()) text += fmt::format("{}{}\n{}", text.empty() ? "" : "\n", kind, section);
  }
  if (text.empty()) {
    throw InputError(fmt::format("{} is no kind of plug-in, nor the name of one; {}", quote(only),
                                 suggest(only, listing.keys())));
  }
  return text;
}

}  // namespace lacuna
