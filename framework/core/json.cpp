#include <lacuna/core/error.h>
#include <lacuna/core/json.h>
#include <lacuna/core/text.h>

#include <fmt/core.h>
#include <nlohmann/json.hpp>

namespace lacuna {
namespace {

constexpr std::size_t kDeepestJson = 64;

// Builds a Value from the parser's events, which keeps the order of keys.
class JsonBuilder final : public nlohmann::json_sax<nlohmann::json> {
 public:
  explicit JsonBuilder(const std::string& source)
      : location_{std::make_shared<Location::Source>(Location::Source{source, ""})} {}

  Value take() { return std::move(root_); }

  bool null() override { return add({}); }
  bool boolean(bool flag) override { return add(flag); }
  bool number_integer(number_integer_t number) override { return add(number); }
  bool number_unsigned(number_unsigned_t number) override { return add(number); }
  bool number_float(number_float_t, const string_t& spelling) override {
    return add(Value::scalar(spelling));
  }
  bool string(string_t& text) override { return add(std::move(text)); }
  bool binary(binary_t&) override { return false; }
  bool start_object(std::size_t) override { return open(Value::map()); }
  bool start_array(std::size_t) override { return open(Value::list()); }
  bool end_object() override { return close(); }
  bool end_array() override { return close(); }
  bool key(string_t& name) override {
    open_.back().key = std::move(name);
    return true;
  }
  bool parse_error(std::size_t position, const std::string& token,
                   const nlohmann::json::exception&) override {
    throw InputError(fmt::format("{}: not valid JSON at byte {}, near {}", location_.describe(),
                                 position, quote(token)));
  }

 private:
  struct Container {
    Value value;
    std::string key;
  };

  bool add(Value value) {
    value.set_location(location_);
    if (open_.empty()) {
      root_ = std::move(value);
    } else if (Container& parent = open_.back(); parent.value.is_map()) {
      parent.value.append(parent.key, std::move(value));
    } else {
      parent.value.push_back(std::move(value));
    }
    return true;
  }
  bool open(Value container) {
    if (open_.size() == kDeepestJson) {
      throw InputError(
          fmt::format("{}: JSON nests more than {} deep", location_.describe(), kDeepestJson));
    }
    open_.push_back({std::move(container), ""});
    return true;
  }
  bool close() {
    Value finished = std::move(open_.back().value);
    open_.pop_back();
    return add(std::move(finished));
  }

  Location location_;
  std::vector<Container> open_;
  Value root_;
};

std::string json_string(const std::string& text) {
  return nlohmann::json(text).dump(-1, ' ', false, nlohmann::json::error_handler_t::replace);
}

std::string json_scalar(const Value& value) {
  if (value.is_null()) return "null";
  if (value.kind() == Value::Kind::boolean) return value.boolean() ? "true" : "false";
  if (value.kind() == Value::Kind::text) return json_string(value.text());
  // Whole numbers keep every digit; YAML's other spellings, such as +1 and .5, are not JSON.
  const std::string& spelling = value.text();
  const bool whole = !spelling.starts_with('0') && !spelling.starts_with("-0") &&
                     spelling.find_first_not_of("-0123456789") == std::string::npos;
  return whole ? spelling : fmt::format("{}", value.number());
}

void write_json(const Value& value, std::size_t indent, std::size_t depth, std::string& out) {
  if (!value.is_list() && !value.is_map()) {
    out += json_scalar(value);
    return;
  }
  const auto break_line = [&](std::size_t level) {
    if (indent > 0) out.append("\n").append(indent * level, ' ');
  };
  out += value.is_map() ? '{' : '[';
  for (Index i = 0; i < value.size(); ++i) {
    if (i > 0) out += ',';
    break_line(depth + 1);
    if (value.is_map()) out.append(json_string(value.keys()[i])).append(indent > 0 ? ": " : ":");
    write_json(value.items()[i], indent, depth + 1, out);
  }
  if (value.size() > 0) break_line(depth);
  out += value.is_map() ? '}' : ']';
}

}  // namespace

Value parse_json(std::string_view text, const std::string& source) {
  JsonBuilder builder(source);
  nlohmann::json::sax_parse(text, &builder);
  return builder.take();
}

std::string to_json(const Value& value, int indent) {
  std::string out;
  write_json(value, indent, 0, out);
  return out;
}

}  // namespace lacuna
