#pragma once

#include <lacuna/core/error.h>
#include <lacuna/core/options.h>
#include <lacuna/core/text.h>

#include <algorithm>
#include <functional>
#include <memory>
#include <string>
#include <vector>

namespace lacuna {

/// Makes a plug-in in code from the options that a config would give it, and refuses unknown ones:
/// `make<Adam>({{"lr", 0.01}})`.
template <class Plugin>
std::unique_ptr<Plugin> make(Options options = Options()) {
  auto plugin = std::make_unique<Plugin>(options);
  options.finish();
  return plugin;
}

/// The plug-ins of one kind, by the name that a config gives as `type`.
template <class Interface>
class Registry {
 public:
  /// Reads the plug-in's options and makes it. It must accept empty options: that is how the
  /// catalogue learns them.
  using Factory = std::function<std::unique_ptr<Interface>(Options&)>;

  struct Entry {
    std::string name;
    std::string summary;
    Factory make;
    std::vector<std::string> aliases;
  };

  /// `kind` is what messages call a plug-in, such as "optimizer".
  explicit Registry(std::string kind) : kind_(std::move(kind)) {}

  void add(std::string name, std::string summary, Factory make) {
    if (const Entry* taken = find(name); taken != nullptr && taken->name == name) {
      throw InputError("the " + kind_ + " " + quote(name) + " is already registered");
    }
    entries_.push_back({std::move(name), std::move(summary), std::move(make)});
  }

  /// Registers a class that is constructed from `Options&`.
  template <class Plugin>
  void add(std::string name, std::string summary) {
    add(std::move(name), std::move(summary),
        [](Options& options) { return std::make_unique<Plugin>(options); });
  }

  /// Accepts other spellings of a registered name. A resolved config shows the name itself.
  void add_aliases(const std::string& name, const std::vector<std::string>& aliases) {
    const auto entry = std::ranges::find(entries_, name, &Entry::name);
    if (entry == entries_.end()) throw InputError("there is no " + kind_ + " " + quote(name));
    entry->aliases.insert(entry->aliases.end(), aliases.begin(), aliases.end());
  }

  /// Makes the plug-in that `options` names under `type`.
  std::unique_ptr<Interface> create(Options options) const {
    const auto name = options.optional_text("type", "which " + kind_);
    if (!name) options.fail_missing("type", suggest("", names()));
    const Entry* entry = find(*name);
    if (entry == nullptr) {
      options.fail("type",
                   "unknown " + kind_ + " " + quote(*name) + "; " + suggest(*name, names()));
    }
    if (entry->name != *name) options.record("type", entry->name);
    return entry->make(options);
  }

  const std::string& kind() const { return kind_; }
  const std::vector<Entry>& entries() const { return entries_; }

  std::vector<std::string> names() const {
    std::vector<std::string> result;
    result.reserve(entries_.size());
    for (const Entry& entry : entries_) result.push_back(entry.name);
    return result;
  }

 private:
  const Entry* find(const std::string& name) const {
    for (const Entry& entry : entries_) {
      if (entry.name == name) return &entry;
    }
    for (const Entry& entry : entries_) {
      if (std::ranges::count(entry.aliases, name) > 0) return &entry;
    }
    return nullptr;
  }

  std::string kind_;
  std::vector<Entry> entries_;
};

}  // namespace lacuna
