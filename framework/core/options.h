#pragma once

#include <lacuna/core/value.h>

#include <limits>
#include <memory>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

namespace lacuna {

/// The numbers that an option accepts.
struct Range {
  double low = -std::numeric_limits<double>::infinity();
  double high = std::numeric_limits<double>::infinity();
  bool excludes_low = false;
  bool excludes_high = false;

  static constexpr Range at_least(double least) { return {.low = least}; }
  static constexpr Range positive() { return {.low = 0, .excludes_low = true}; }
  static constexpr Range between(double least, double most) { return {least, most}; }
  /// From 0 up to, but not including, 1.
  static constexpr Range fraction() { return {.low = 0, .high = 1, .excludes_high = true}; }

  bool contains(double number) const;
  std::string describe() const;
};

/// One key that some code has asked for.
struct Declaration {
  std::string key;
  Value fallback;
  std::string help;
};

/// A strict reader of one section of a config.
///
/// Reading a key declares it, with its default and help. From those calls come the check for
/// unknown keys, the config with all defaults filled in, and the printed catalogue. A key set to
/// null counts as not given. Copies share their state. Every fault is an InputError that names
/// the file, the line and the key.
class Options {
 public:
  explicit Options(Value value = {});
  Options(std::initializer_list<std::pair<std::string, Value>> entries)
      : Options(Value::map(entries)) {}

  bool has(std::string_view key) const;

  double number(std::string_view key, double fallback, std::string_view help, Range range = {});
  Index integer(std::string_view key, Index fallback, std::string_view help, Range range = {});
  bool flag(std::string_view key, bool fallback, std::string_view help);
  std::string text(std::string_view key, std::string_view fallback, std::string_view help);
  /// One of `choices`, by default the first.
  std::string choice(std::string_view key, const std::vector<std::string>& choices,
                     std::string_view help);

  std::optional<double> optional_number(std::string_view key, std::string_view help,
                                        Range range = {});
  std::optional<Index> optional_integer(std::string_view key, std::string_view help,
                                        Range range = {});
  std::optional<std::string> optional_text(std::string_view key, std::string_view help);
  /// A path made absolute, starting from the folder of the file in which it was written.
  std::optional<std::string> optional_path(std::string_view key, std::string_view help);

  /// Lists. A single item may be written without brackets.
  std::vector<double> numbers(std::string_view key, const std::vector<double>& fallback,
                              std::string_view help, Range range = {});
  std::vector<Index> integers(std::string_view key, const std::vector<Index>& fallback,
                              std::string_view help, Range range = {});
  std::vector<std::string> texts(std::string_view key, const std::vector<std::string>& fallback,
                                 std::string_view help);
  std::vector<std::string> paths(std::string_view key, std::string_view help);

  /// A nested section, empty if it is not given. With `shorthand`, anything but a map stands for
  /// `{shorthand: that}`.
  Options section(std::string_view key, std::string_view help, std::string_view shorthand = {});
  /// A plug-in, written as `name` or `{type: name, ...}`. Pass the result to Registry::create.
  Options plugin(std::string_view key, std::string_view fallback_type, std::string_view help);
  /// A list of sections, with `shorthand` as in `section`.
  std::vector<Options> sections(std::string_view key, std::string_view help,
                                std::string_view shorthand = {});

  /// Declares a key of a shape that the other readers do not cover. Null if it is not given.
  const Value& raw(std::string_view key, std::string_view help, const Value& fallback = {});
  /// Supplies a key's value unless the user gave one. Call it before the key is read.
  void set_default(std::string_view key, Value value);
  /// Replaces what `resolved` shows for a key, to show a choice that was made later.
  void record(std::string_view key, Value value);

  /// The keys given, for a section whose keys are the user's own names.
  std::vector<std::string> keys() const;
  /// "config.yaml:12: optimizer.lr", to start a message with. An empty key means the section.
  std::string where(std::string_view key = {}) const;
  [[noreturn]] void fail(std::string_view key, std::string_view problem) const;
  /// Reports a required key as missing, or the unknown key that is a misspelling of it.
  [[noreturn]] void fail_missing(std::string_view key, std::string_view advice) const;

  /// Refuses any key, here or in a nested section, that nothing has read.
  void finish() const;
  /// What was read, with defaults filled in.
  Value resolved() const;
  std::vector<Declaration> declarations() const;

 private:
  struct State;
  Options child(Value value, std::string path, std::string_view shorthand) const;

  std::shared_ptr<State> state_;
};

}  // namespace lacuna
