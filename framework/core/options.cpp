#include <lacuna/core/error.h>
#include <lacuna/core/options.h>
#include <lacuna/core/text.h>

#include <fmt/core.h>

#include <algorithm>
#include <cmath>
#include <filesystem>
#include <functional>
#include <map>

namespace lacuna {
namespace {

// Reads the scalars under one key, and reports a fault against that key and the scalar's line.
struct ScalarReader {
  std::string key_path;

  [[noreturn]] void reject(const Value& value, std::string_view expected) const {
    const std::string place = value.location().describe();
    throw InputError(fmt::format("{}{}{}: expected {}, found {}", place, place.empty() ? "" : ": ",
                                 key_path, expected, value.describe()));
  }
  double number(const Value& value, const Range& range) const {
    if (value.kind() != Value::Kind::number || !range.contains(value.number())) {
      reject(value, "a number" + range.describe());
    }
    if (std::abs(value.number()) > std::numeric_limits<float>::max()) {
      reject(value, "a number that fits in float32");
    }
    return value.number();
  }
  Index integer(const Value& value, const Range& range) const {
    if (value.kind() != Value::Kind::number || value.number() != std::floor(value.number()) ||
        std::abs(value.number()) >= 0x1p63 || !range.contains(value.number())) {
      reject(value, "a whole number" + range.describe());
    }
    return value.integer();
  }
  std::string text(const Value& value) const {
    if (value.is_null()) reject(value, "text (the word null needs quotes)");
    if (!value.is_scalar()) reject(value, "text");
    return value.text();
  }
  std::string path(const Value& value) const {
    if (!value.is_scalar() || value.text().empty()) reject(value, "a path");
    const auto& source = value.location().source;
    const std::filesystem::path base = source ? source->directory : "";
    return std::filesystem::absolute(base / value.text()).string();
  }
};

std::span<const Value> as_items(const Value& value) {
  if (value.is_null()) return {};
  return value.is_list() ? value.items() : std::span(&value, 1);
}

}  // namespace

bool Range::contains(double number) const {
  return (excludes_low ? number > low : number >= low) &&
         (excludes_high ? number < high : number <= high);
}

std::string Range::describe() const {
  std::string text;
  if (std::isfinite(low))
    text += fmt::format(" {} {}", excludes_low ? "above" : "of at least", low);
  if (std::isfinite(high)) {
    text += fmt::format("{} {} {}", text.empty() ? "" : " and", excludes_high ? "below" : "at most",
                        high);
  }
  return text;
}

struct Options::State {
  struct Entry {
    Declaration declaration;
    Value resolved;
    std::vector<Options> children;
    bool children_are_list = false;
  };

  Value given;
  std::string path;
  std::map<std::string, Entry, std::less<>> entries;
  std::vector<std::string> order;

  std::string path_of(std::string_view key) const {
    if (key.empty()) return path;
    const std::string name = key.find('.') == std::string_view::npos
                                 ? printable(key)
                                 : fmt::format("\"{}\"", printable(key));
    return path.empty() ? name : path + "." + name;
  }

  Entry& entry(std::string_view key) {
    const auto [found, added] = entries.try_emplace(std::string(key));
    if (added) {
      order.emplace_back(key);
      found->second.declaration.key = key;
    }
    return found->second;
  }

  // The given value or else the fallback, which also becomes the resolved value.
  const Value& declare(std::string_view key, const Value& fallback, std::string_view help) {
    Entry& declared = entry(key);
    declared.declaration = {std::string(key), fallback, std::string(help)};
    const Value* value = given.find(key);
    declared.resolved = value != nullptr && !value->is_null() ? *value : fallback;
    return declared.resolved;
  }

  template <class Read>
  auto read_list(std::string_view key, const Value& fallback, std::string_view help, Read read) {
    const ScalarReader reader{path_of(key)};
    std::vector<decltype(read(reader, fallback))> result;
    for (const Value& item : as_items(declare(key, fallback, help))) {
      result.push_back(read(reader, item));
    }
    entry(key).resolved = result;
    return result;
  }
};

Options::Options(Value value) : state_(std::make_shared<State>()) {
  if (!value.is_null() && !value.is_map()) {
    ScalarReader{"the config"}.reject(value, "keys and values");
  }
  state_->given = std::move(value);
}

Options Options::child(Value value, std::string path, std::string_view shorthand) const {
  const Location location = value.location().source ? value.location() : state_->given.location();
  if (!value.is_null() && !value.is_map()) {
    if (shorthand.empty()) ScalarReader{path}.reject(value, "keys and values");
    value = Value::map({{std::string(shorthand), value}});
  }
  value.set_location(location);
  Options options(std::move(value));
  options.state_->path = std::move(path);
  return options;
}

bool Options::has(std::string_view key) const {
  const Value* value = state_->given.find(key);
  return value != nullptr && !value->is_null();
}

double Options::number(std::string_view key, double fallback, std::string_view help, Range range) {
  return ScalarReader{state_->path_of(key)}.number(raw(key, help, fallback), range);
}

Index Options::integer(std::string_view key, Index fallback, std::string_view help, Range range) {
  return ScalarReader{state_->path_of(key)}.integer(raw(key, help, fallback), range);
}

bool Options::flag(std::string_view key, bool fallback, std::string_view help) {
  const Value& value = raw(key, help, fallback);
  if (value.kind() != Value::Kind::boolean) {
    ScalarReader{state_->path_of(key)}.reject(value, "true or false");
  }
  return value.boolean();
}

std::string Options::text(std::string_view key, std::string_view fallback, std::string_view help) {
  std::string result = ScalarReader{state_->path_of(key)}.text(raw(key, help, fallback));
  record(key, result);
  return result;
}

std::string Options::choice(std::string_view key, const std::vector<std::string>& choices,
                            std::string_view help) {
  std::string all;
  for (const std::string& name : choices) all += (all.empty() ? "" : ", ") + name;
  std::string chosen = text(key, choices.front(), fmt::format("{} ({})", help, all));
  if (std::ranges::find(choices, chosen) == choices.end()) {
    fail(key, fmt::format("{} is not known; {}", quote(chosen), suggest(chosen, choices)));
  }
  return chosen;
}

std::optional<double> Options::optional_number(std::string_view key, std::string_view help,
                                               Range range) {
  const Value& value = raw(key, help);
  if (value.is_null()) return std::nullopt;
  return ScalarReader{state_->path_of(key)}.number(value, range);
}

std::optional<Index> Options::optional_integer(std::string_view key, std::string_view help,
                                               Range range) {
  const Value& value = raw(key, help);
  if (value.is_null()) return std::nullopt;
  return ScalarReader{state_->path_of(key)}.integer(value, range);
}

std::optional<std::string> Options::optional_text(std::string_view key, std::string_view help) {
  const Value& value = raw(key, help);
  if (value.is_null()) return std::nullopt;
  std::string result = ScalarReader{state_->path_of(key)}.text(value);
  record(key, result);
  return result;
}

std::optional<std::string> Options::optional_path(std::string_view key, std::string_view help) {
  const Value& value = raw(key, help);
  if (value.is_null()) return std::nullopt;
  std::string result = ScalarReader{state_->path_of(key)}.path(value);
  record(key, result);
  return result;
}

std::vector<double> Options::numbers(std::string_view key, const std::vector<double>& fallback,
                                     std::string_view help, Range range) {
  return state_->read_list(key, fallback, help, [&](const ScalarReader& reader, const Value& item) {
    return reader.number(item, range);
  });
}

std::vector<Index> Options::integers(std::string_view key, const std::vector<Index>& fallback,
                                     std::string_view help, Range range) {
  return state_->read_list(key, fallback, help, [&](const ScalarReader& reader, const Value& item) {
    return reader.integer(item, range);
  });
}

std::vector<std::string> Options::texts(std::string_view key,
                                        const std::vector<std::string>& fallback,
                                        std::string_view help) {
  return state_->read_list(key, fallback, help, std::mem_fn(&ScalarReader::text));
}

std::vector<std::string> Options::paths(std::string_view key, std::string_view help) {
  return state_->read_list(key, {}, help, std::mem_fn(&ScalarReader::path));
}

Options Options::section(std::string_view key, std::string_view help, std::string_view shorthand) {
  State::Entry& entry = state_->entry(key);
  if (entry.children.empty()) {
    entry.children.push_back(child(raw(key, help), state_->path_of(key), shorthand));
  }
  return entry.children.front();
}

Options Options::plugin(std::string_view key, std::string_view fallback_type,
                        std::string_view help) {
  Options options = section(key, help, "type");
  if (!fallback_type.empty()) {
    state_->entry(key).declaration.fallback = fallback_type;
    options.set_default("type", fallback_type);
  }
  return options;
}

std::vector<Options> Options::sections(std::string_view key, std::string_view help,
                                       std::string_view shorthand) {
  State::Entry& entry = state_->entry(key);
  if (!entry.children_are_list) {
    entry.children_are_list = true;
    for (const Value& item : as_items(raw(key, help))) {
      const std::string path = fmt::format("{}.{}", state_->path_of(key), entry.children.size());
      entry.children.push_back(child(item, path, shorthand));
    }
  }
  return entry.children;
}

const Value& Options::raw(std::string_view key, std::string_view help, const Value& fallback) {
  return state_->declare(key, fallback, help);
}

void Options::set_default(std::string_view key, Value value) {
  if (has(key)) return;
  value.set_location(state_->given.location());
  state_->given[key] = std::move(value);
}

void Options::record(std::string_view key, Value value) {
  State::Entry& entry = state_->entry(key);
  for (const Options& section : entry.children) section.finish();
  entry.children.clear();
  entry.resolved = std::move(value);
}

std::vector<std::string> Options::keys() const { return state_->given.keys(); }

std::string Options::where(std::string_view key) const {
  const Value* value = state_->given.find(key);
  const std::string place = (value != nullptr ? *value : state_->given).location().describe();
  const std::string path = state_->path_of(key);
  return place + (place.empty() || path.empty() ? "" : ": ") + path;
}

void Options::fail(std::string_view key, std::string_view problem) const {
  const std::string place = where(key);
  throw InputError(fmt::format("{}{}{}", place, place.empty() ? "" : ": ", problem));
}

void Options::fail_missing(std::string_view key, std::string_view advice) const {
  const std::vector<std::string> wanted{std::string(key)};
  for (const std::string& given : state_->given.keys()) {
    if (given != key && !state_->entries.contains(given) && likely_meant(given, wanted)) {
      fail(given, fmt::format("unknown key {}; did you mean {}?", quote(given), quote(key)));
    }
  }
  fail("", fmt::format("{} is missing; {}", quote(key), advice));
}

void Options::finish() const {
  for (const std::string& key : state_->given.keys()) {
    const auto found = state_->entries.find(key);
    if (found == state_->entries.end()) {
      fail(key, fmt::format("unknown key {}; {}", quote(key), suggest(key, state_->order)));
    }
    for (const Options& section : found->second.children) section.finish();
  }
}

Value Options::resolved() const {
  Value result = Value::map();
  for (const std::string& key : state_->order) {
    const State::Entry& entry = state_->entries.find(key)->second;
    Value value = entry.resolved;
    if (!entry.children.empty()) {
      value = Value::list();
      for (const Options& section : entry.children) value.push_back(section.resolved());
      if (!entry.children_are_list) value = Value(value.items().front());
    }
    if (!value.is_null() && !(value.is_map() && value.size() == 0)) {
      result.append(key, std::move(value));
    }
  }
  return result;
}

std::vector<Declaration> Options::declarations() const {
  std::vector<Declaration> result;
  for (const std::string& key : state_->order) {
    result.push_back(state_->entries.find(key)->second.declaration);
  }
  return result;
}

}  // namespace lacuna
