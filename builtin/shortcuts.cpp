#include <lacuna/builtin/shortcuts.h>
#include <lacuna/core/yaml.h>

namespace lacuna {
namespace {

template <class Interface>
std::shared_ptr<Interface> plugin_from(const Registry<Interface>& registry, std::string_view yaml) {
  Options root{{registry.kind(), parse_yaml(yaml)}};
  std::shared_ptr<Interface> plugin = registry.create(root.plugin(registry.kind(), "", ""));
  root.finish();
  return plugin;
}

}  // namespace

std::shared_ptr<UpdateRule> update_rule(std::string_view yaml) {
  return plugin_from(builtin_catalog().optimizers, yaml);
}

std::shared_ptr<Schedule> rate_schedule(std::string_view yaml) {
  return plugin_from(builtin_catalog().schedules, yaml);
}

}  // namespace lacuna
