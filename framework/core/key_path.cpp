#include <lacuna/core/error.h>
#include <lacuna/core/text.h>
#include <lacuna/core/yaml.h>

#include <fmt/core.h>

#include <algorithm>

namespace lacuna {
namespace {

// The position of the first `wanted` outside quotes, or the length of the text.
std::size_t find_unquoted(std::string_view text, char wanted) {
  char open_quote = 0;
  for (std::size_t at = 0; at < text.size(); ++at) {
    if (open_quote != 0) {
      if (text[at] == open_quote) open_quote = 0;
    } else if (text[at] == wanted) {
      return at;
    } else if ((text[at] == '"' || text[at] == '\'') && (at == 0 || text[at - 1] == '.')) {
      open_quote = text[at];
    }
  }
  return text.size();
}

Value& step_into(Value& parent, const std::string& key, std::string_view path) {
  if (parent.is_list()) {
    const Value position = Value::scalar(key);
    if (position.kind() != Value::Kind::number || position.number() < 0 ||
        position.integer() >= parent.size()) {
      throw InputError(fmt::format("{}: {} is no position in a list of {}; count from 0",
                                   quote(path), quote(key), count_of(parent.size(), "item")));
    }
    return parent.items()[position.integer()];
  }
  if (parent.is_scalar()) {
    const Location location = parent.location();
    parent = Value::map({{"type", parent}});
    parent.set_location(location);
  }
  return parent[key];
}

}  // namespace

std::vector<std::string> split_key_path(std::string_view path) {
  std::vector<std::string> keys;
  for (std::size_t start = 0; start <= path.size();) {
    std::string_view key = path.substr(start);
    key = key.substr(0, find_unquoted(key, '.'));
    start += key.size() + 1;
    if (key.size() >= 2 && (key.front() == '"' || key.front() == '\'') &&
        key.back() == key.front()) {
      key = key.substr(1, key.size() - 2);
    }
    if (key.empty()) {
      throw InputError(fmt::format("{} has an empty key; write it like optimizer.lr", quote(path)));
    }
    keys.emplace_back(key);
  }
  return keys;
}

void set_at_path(Value& root, std::string_view path, Value value) {
  Value* entry = &root;
  for (const std::string& key : split_key_path(path)) {
    entry = &step_into(*entry, key, path);
    if (entry->is_null()) entry->set_location(value.location());
  }
  *entry = std::move(value);
}

void apply_assignment(Value& root, std::string_view assignment) {
  const std::size_t equals = find_unquoted(assignment, '=');
  if (equals == assignment.size()) {
    throw InputError(fmt::format("--set {}: expected key.path=value, like optimizer.lr=0.01",
                                 quote(assignment)));
  }
  set_at_path(root, assignment.substr(0, equals),
              parse_yaml(assignment.substr(equals + 1), {"--set " + printable(assignment), ""}));
}

}  // namespace lacuna
