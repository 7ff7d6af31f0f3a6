#pragma once

#include <lacuna/builtin/catalog.h>

#include <memory>
#include <string_view>

// For a loop of your own: a built-in plug-in from the words that a config would have for it. A
// wrong type, key or value is an InputError.
namespace lacuna {

/// From "adam" or "{type: sgd, lr: 0.1, momentum: 0.9}". Clipping goes in OptimizerSettings.
std::shared_ptr<UpdateRule> update_rule(std::string_view yaml);

/// From "cosine" or "{type: exponential, gamma: 0.99, interval: step}".
std::shared_ptr<Schedule> rate_schedule(std::string_view yaml);

}  // namespace lacuna
