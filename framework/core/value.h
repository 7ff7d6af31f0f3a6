#pragma once

#include <lacuna/core/index.h>

#include <concepts>
#include <initializer_list>
#include <memory>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

namespace lacuna {

/// Where a value was written. `line` counts from 1, and is 0 for a source without lines.
struct Location {
  struct Source {
    std::string name;       ///< What messages call it: a file's path, or "--set".
    std::string directory;  ///< What its relative paths start from; empty for the working one.
  };
  std::shared_ptr<const Source> source;
  int line = 0;

  /// "config.yaml:12", or nothing for a value made in code.
  std::string describe() const;
};

/// A tree of settings or results, as YAML and JSON hold them. Maps keep their order.
class Value {
 public:
  enum class Kind { null, boolean, number, text, list, map };

  Value() = default;
  template <std::same_as<bool> T>
  Value(T flag) : kind_(Kind::boolean), number_(flag ? 1 : 0), text_(flag ? "true" : "false") {}
  template <std::integral T>
  requires(!std::same_as<T, bool>) Value(T number)
      : kind_(Kind::number), number_(static_cast<double>(number)), text_(std::to_string(number)) {}
  /// NaN and infinity become null.
  Value(double number);
  Value(float number);
  Value(std::string text) : kind_(Kind::text), text_(std::move(text)) {}
  Value(std::string_view text) : Value(std::string(text)) {}
  Value(const char* text) : Value(std::string(text)) {}
  template <class T>
  Value(const std::optional<T>& maybe) : Value(maybe ? Value(*maybe) : Value()) {}
  template <class T>
  Value(const std::vector<T>& items) : kind_(Kind::list), items_(items.begin(), items.end()) {}

  static Value list(std::initializer_list<Value> items = {});
  static Value map(std::initializer_list<std::pair<std::string, Value>> entries = {});
  /// Types an unquoted YAML scalar, and keeps its spelling for `text`.
  static Value scalar(std::string spelling);

  Kind kind() const { return kind_; }
  bool is_null() const { return kind_ == Kind::null; }
  bool is_list() const { return kind_ == Kind::list; }
  bool is_map() const { return kind_ == Kind::map; }
  bool is_scalar() const { return !is_null() && !is_list() && !is_map(); }

  /// These throw InputError, with the location, if the value is of another kind.
  bool boolean() const;
  double number() const;
  Index integer() const;
  /// Any scalar as it was written, so a column may be called 2020 or true.
  const std::string& text() const;
  std::vector<double> numbers() const;
  std::vector<std::string> texts() const;

  /// The items of a list, or the values of a map in the order of `keys`.
  std::span<const Value> items() const { return items_; }
  std::span<Value> items() { return items_; }
  const std::vector<std::string>& keys() const { return keys_; }
  Index size() const { return std::ssize(items_); }

  /// The entry of a map, or nullptr. The search is linear.
  const Value* find(std::string_view key) const;
  Value* find(std::string_view key);
  /// Throws InputError if there is no such entry.
  const Value& at(std::string_view key) const;
  /// The entry of a map, added as null if it is new. A null value becomes a map.
  Value& operator[](std::string_view key);
  /// Adds an entry whose key is known to be new, in constant time.
  void append(std::string key, Value value);
  void erase(std::string_view key);
  /// Adds an item to a list. A null value becomes a list.
  void push_back(Value item);

  /// For messages: "'adam'", "a list".
  std::string describe() const;
  const Location& location() const { return location_; }
  void set_location(Location location) { location_ = std::move(location); }

  /// Compares content, and ignores locations and the spelling of numbers.
  bool operator==(const Value& other) const;

 private:
  [[noreturn]] void fail(std::string_view problem) const;
  void require(Kind kind, std::string_view expected) const;

  Kind kind_ = Kind::null;
  double number_ = 0;
  std::string text_;
  std::vector<std::string> keys_;
  std::vector<Value> items_;
  Location location_;
};

}  // namespace lacuna
