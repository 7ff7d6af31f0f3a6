#include <lacuna/model/architecture.h>

#include <fmt/core.h>

namespace lacuna {
namespace {

std::vector<std::string> losses_for(const Head& head, const Registry<Loss>& losses) {
  std::vector<std::string> names;
  for (const auto& entry : losses.entries()) {
    Options defaults;
    if (entry.make(defaults)->output_kind() == head.output_kind()) names.push_back(entry.name);
  }
  return names;
}

}  // namespace

HeadSpec read_head(std::string name, Options options, const ModelCatalog& catalog) {
  HeadSpec spec{.name = std::move(name), .head = catalog.heads.create(options)};
  Options loss = options.plugin("loss", spec.head->default_loss(), "what training minimises");
  spec.loss = catalog.losses.create(loss);
  if (spec.loss->output_kind() != spec.head->output_kind()) {
    options.fail("loss",
                 fmt::format("{} takes {}, but a {} head gives {}; {}",
                             loss.resolved().at("type").describe(), spec.loss->output_kind(),
                             options.resolved().at("type").text(), spec.head->output_kind(),
                             suggest("", losses_for(*spec.head, catalog.losses))));
  }
  spec.hidden =
      options.integers("hidden", {}, "widths of a private tower for each task", Range::at_least(1));
  if (!spec.hidden.empty()) {
    spec.tower_nonlinearity = {
        read_activation(options, "in the towers"),
        static_cast<float>(options.number("dropout", 0, "in the towers", Range::fraction()))};
  }
  for (const char* key : {"activation", "dropout"}) {
    if (spec.hidden.empty() && options.has(key)) {
      options.fail(key, "this applies to towers, and the head has none; add hidden: [64]");
    }
  }
  spec.lr_scale = options.number("lr_scale", 1, "multiplies the learning rate for this head",
                                 Range::at_least(0));
  spec.weight_decay = options.optional_number(
      "weight_decay", "replaces the optimizer's for this head", Range::at_least(0));
  spec.config = options.resolved();
  return spec;
}

bool HeadSpec::predicts_like(const HeadSpec& other) const {
  const auto meaning = [](Value keys) {
    for (const char* key :
         {"loss", "hidden", "activation", "dropout", "lr_scale", "weight_decay", "standardize"})
      keys.erase(key);
    return keys;
  };
  return meaning(config) == meaning(other.config);
}

Value Architecture::to_value() const {
  Value head_configs = Value::map();
  for (const HeadSpec& head : heads) head_configs.append(head.name, head.config);
  return Value::map({{"trunk", trunk_config}, {"heads", head_configs}});
}

Architecture Architecture::from_value(const Value& value, const ModelCatalog& catalog) {
  Options root(value);
  const Options trunk = root.plugin("trunk", "mlp", "");
  Architecture architecture{catalog.trunks.create(trunk), trunk.resolved()};
  Options heads = root.section("heads", "");
  for (const std::string& name : heads.keys()) {
    architecture.heads.push_back(read_head(name, heads.section(name, "", "type"), catalog));
  }
  root.finish();
  return architecture;
}

}  // namespace lacuna
