#include <lacuna/core/error.h>
#include <lacuna/core/text.h>
#include <lacuna/core/value.h>

#include <fmt/core.h>

#include <algorithm>
#include <charconv>
#include <cmath>

namespace lacuna {

std::string Location::describe() const {
  if (!source) return "";
  return line > 0 ? fmt::format("{}:{}", source->name, line) : source->name;
}

Value::Value(double number) {
  if (!std::isfinite(number)) return;
  kind_ = Kind::number;
  number_ = number;
  text_ = fmt::format("{}", number);
}

Value::Value(float number) {
  if (!std::isfinite(number)) return;
  kind_ = Kind::number;
  text_ = fmt::format("{}", number);
  // Taking the short spelling's value makes a saved and a loaded float compare equal.
  std::from_chars(text_.data(), text_.data() + text_.size(), number_);
}

Value Value::list(std::initializer_list<Value> items) { return std::vector<Value>(items); }

Value Value::map(std::initializer_list<std::pair<std::string, Value>> entries) {
  Value result;
  result.kind_ = Kind::map;
  for (const auto& [key, value] : entries) result[key] = value;
  return result;
}

Value Value::scalar(std::string spelling) {
  Value result(std::move(spelling));
  std::string_view text = result.text_;
  if (text == "true" || text == "True" || text == "TRUE") {
    result.kind_ = Kind::boolean;
    result.number_ = 1;
  } else if (text == "false" || text == "False" || text == "FALSE") {
    result.kind_ = Kind::boolean;
  } else {
    if (text.starts_with('+') && !text.starts_with("+-")) text.remove_prefix(1);
    double number = 0;
    const auto [end, error] = std::from_chars(text.data(), text.data() + text.size(), number);
    if (error == std::errc{} && end == text.data() + text.size() && std::isfinite(number)) {
      result.kind_ = Kind::number;
      result.number_ = number;
    }
  }
  return result;
}

void Value::fail(std::string_view problem) const {
  const std::string place = location_.describe();
  throw InputError(fmt::format("{}{}{}", place, place.empty() ? "" : ": ", problem));
}

void Value::require(Kind kind, std::string_view expected) const {
  if (kind_ != kind) fail(fmt::format("expected {}, found {}", expected, describe()));
}

bool Value::boolean() const {
  require(Kind::boolean, "true or false");
  return number_ != 0;
}

double Value::number() const {
  require(Kind::number, "a number");
  return number_;
}

Index Value::integer() const {
  require(Kind::number, "a whole number");
  Index exact = 0;
  const auto [end, error] = std::from_chars(text_.data(), text_.data() + text_.size(), exact);
  if (error == std::errc{} && end == text_.data() + text_.size()) return exact;
  if (number_ != std::floor(number_) || std::abs(number_) > 0x1p53) {
    fail("expected a whole number, found " + describe());
  }
  return static_cast<Index>(number_);
}

const std::string& Value::text() const {
  if (!is_scalar()) fail("expected text, found " + describe());
  return text_;
}

std::vector<double> Value::numbers() const {
  require(Kind::list, "a list of numbers");
  std::vector<double> result;
  result.reserve(items_.size());
  for (const Value& item : items_) result.push_back(item.number());
  return result;
}

std::vector<std::string> Value::texts() const {
  require(Kind::list, "a list");
  std::vector<std::string> result;
  result.reserve(items_.size());
  for (const Value& item : items_) result.push_back(item.text());
  return result;
}

const Value* Value::find(std::string_view key) const {
  const auto found = std::ranges::find(keys_, key);
  return found == keys_.end() ? nullptr : &items_[found - keys_.begin()];
}

Value* Value::find(std::string_view key) {
  const auto found = std::ranges::find(keys_, key);
  return found == keys_.end() ? nullptr : &items_[found - keys_.begin()];
}

const Value& Value::at(std::string_view key) const {
  require(Kind::map, "keys and values");
  const Value* entry = find(key);
  if (entry == nullptr) fail(fmt::format("the key {} is missing", quote(key)));
  return *entry;
}

Value& Value::operator[](std::string_view key) {
  if (Value* entry = find(key)) return *entry;
  append(std::string(key), {});
  return items_.back();
}

void Value::append(std::string key, Value value) {
  if (is_null()) kind_ = Kind::map;
  require(Kind::map, "keys and values");
  keys_.push_back(std::move(key));
  items_.push_back(std::move(value));
}

void Value::erase(std::string_view key) {
  const auto found = std::ranges::find(keys_, key);
  if (found == keys_.end()) return;
  items_.erase(items_.begin() + (found - keys_.begin()));
  keys_.erase(found);
}

void Value::push_back(Value item) {
  if (is_null()) kind_ = Kind::list;
  require(Kind::list, "a list");
  items_.push_back(std::move(item));
}

std::string Value::describe() const {
  if (is_null()) return "nothing";
  if (is_list()) return "a list";
  if (is_map()) return "keys and values";
  return kind_ == Kind::text ? quote(text_) : text_;
}

bool Value::operator==(const Value& other) const {
  if (kind_ != other.kind_) return false;
  if (kind_ == Kind::text) return text_ == other.text_;
  return number_ == other.number_ && keys_ == other.keys_ && items_ == other.items_;
}

}  // namespace lacuna
