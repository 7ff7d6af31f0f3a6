#include <lacuna/core/error.h>
#include <lacuna/core/text.h>
#include <lacuna/core/yaml.h>

#include <fmt/core.h>
#include <yaml-cpp/depthguard.h>
#include <yaml-cpp/eventhandler.h>
#include <yaml-cpp/yaml.h>

#include <algorithm>
#include <filesystem>
#include <fstream>
#include <sstream>
#include <unordered_set>

namespace lacuna {
namespace {

constexpr int kDeepestYaml = 32;
constexpr std::size_t kLargestYaml = std::size_t{16} << 20;
// Aliases let a short text stand for a huge tree, so the tree is limited too.
constexpr Index kMostYamlValues = 2'000'000;
constexpr std::size_t kMostYamlText = std::size_t{64} << 20;

class YamlConverter {
 public:
  explicit YamlConverter(Location::Source source)
      : source_(std::make_shared<Location::Source>(std::move(source))) {}

  Location locate(const YAML::Mark& mark) const {
    return {source_, source_->name.starts_with("--") ? 0 : mark.line + 1};
  }

  [[noreturn]] void fail(const YAML::Mark& mark, std::string_view problem) const {
    throw InputError(fmt::format("{}: {}", locate(mark).describe(), problem));
  }

  Value convert(const YAML::Node& node, int depth) {
    if (depth > kDeepestYaml) fail(node.Mark(), too_deep());
    if (++values_ > kMostYamlValues || text_bytes_ > kMostYamlText) {
      fail(node.Mark(), fmt::format("with its aliases expanded, the YAML exceeds {} values or {}",
                                    with_commas(kMostYamlValues), format_bytes(kMostYamlText)));
    }
    Value value;
    if (node.IsScalar()) {
      text_bytes_ += node.Scalar().size();
      value = node.Tag() == "?" ? Value::scalar(node.Scalar()) : Value(node.Scalar());
    } else if (node.IsSequence()) {
      value = Value::list();
      for (const YAML::Node& item : node) value.push_back(convert(item, depth + 1));
    } else if (node.IsMap()) {
      value = convert_map(node, depth);
    }
    value.set_location(locate(node.Mark()));
    return value;
  }

  static std::string too_deep() {
    return fmt::format("the YAML nests more than {} deep, or an alias holds itself", kDeepestYaml);
  }

 private:
  Value convert_map(const YAML::Node& node, int depth) {
    Value map = Value::map();
    Value inherited = Value::list();
    std::unordered_set<std::string> seen;
    for (const auto& entry : node) {
      const YAML::Mark mark = entry.first.Mark();
      if (!entry.first.IsScalar()) {
        fail(mark, "a key must be plain text; put quotes around braces, brackets and null");
      }
      const std::string& key = entry.first.Scalar();
      if (!seen.insert(key).second) {
        fail(mark, fmt::format("the key {} appears twice; keep one", quote(key)));
      }
      text_bytes_ += key.size();
      Value value = convert(entry.second, depth + 1);
      value.set_location(locate(mark));  // a block starts on the line below its key
      if (key == "<<") {
        inherited = value.is_list() ? value : Value::list({value});
      } else {
        map.append(key, std::move(value));
      }
    }
    for (const Value& base : inherited.items()) {
      if (!base.is_map()) fail(node.Mark(), "'<<' merges keys and values, not " + base.describe());
      for (Index i = 0; i < base.size(); ++i) {
        if (seen.insert(base.keys()[i]).second) map.append(base.keys()[i], base.items()[i]);
      }
    }
    return map;
  }

  std::shared_ptr<const Location::Source> source_;
  Index values_ = 0;
  std::size_t text_bytes_ = 0;
};

// The usual causes, which yaml-cpp's own messages do not name.
std::string syntax_advice(std::string_view text, const YAML::Exception& error) {
  const auto holds = [](std::string_view haystack, std::string_view part) {
    return haystack.find(part) != std::string_view::npos;
  };
  if (holds(error.msg, "anchor") || holds(error.msg, "alias")) {
    return "; put quotes around a pattern that starts with *";
  }
  if (holds(text, "```")) return "; remove the lines of ``` around it";
  if (holds(text, "\n\t") || holds(text, " \t")) return "; indent with spaces, not tabs";
  if (holds(text, "\u00a0")) return "; it has a no-break space, where YAML needs a plain one";
  return "";
}

void emit_text(YAML::Emitter& out, const std::string& text) {
  if (Value::scalar(text).kind() != Value::Kind::text) out << YAML::DoubleQuoted;
  out << text;
}

void emit(YAML::Emitter& out, const Value& value) {
  const auto items = value.items();
  if (value.is_null()) {
    out << YAML::Null;
  } else if (value.kind() == Value::Kind::text) {
    emit_text(out, value.text());
  } else if (value.is_scalar()) {
    out << value.text();
  } else if (value.is_list()) {
    const auto is_map = [](const Value& item) { return item.is_map(); };
    if (std::ranges::none_of(items, is_map)) out << YAML::Flow;
    out << YAML::BeginSeq;
    for (const Value& item : items) emit(out, item);
    out << YAML::EndSeq;
  } else {
    if (items.empty()) out << YAML::Flow;
    out << YAML::BeginMap;
    for (Index i = 0; i < value.size(); ++i) {
      emit_text(out << YAML::Key, value.keys()[i]);
      emit(out << YAML::Value, items[i]);
    }
    out << YAML::EndMap;
  }
}

// Notes where a document starts, and where its content does.
struct DocumentMarks final : YAML::EventHandler {
  using Style = YAML::EmitterStyle::value;
  YAML::Mark start;
  std::optional<YAML::Mark> content;

  void see(const YAML::Mark& mark) { content = content.value_or(mark); }
  void OnDocumentStart(const YAML::Mark& mark) override { start = mark; }
  void OnDocumentEnd() override {}
  void OnNull(const YAML::Mark&, YAML::anchor_t) override {}
  void OnAlias(const YAML::Mark& mark, YAML::anchor_t) override { see(mark); }
  void OnScalar(const YAML::Mark& mark, const std::string&, YAML::anchor_t,
                const std::string&) override {
    see(mark);
  }
  void OnSequenceStart(const YAML::Mark& mark, const std::string&, YAML::anchor_t, Style) override {
    see(mark);
  }
  void OnSequenceEnd() override {}
  void OnMapStart(const YAML::Mark& mark, const std::string&, YAML::anchor_t, Style) override {
    see(mark);
  }
  void OnMapEnd() override {}
};

// YAML::LoadAll would do, but at a stray comma it finds empty documents until memory runs out.
void require_one_document(std::string_view text, const YamlConverter& converter) {
  std::istringstream stream{std::string(text)};
  YAML::Parser parser(stream);
  std::optional<int> previous;
  for (DocumentMarks marks; parser.HandleNextDocument(marks); marks.content.reset()) {
    if (previous == marks.start.pos) {
      converter.fail(marks.start, fmt::format("not valid YAML at column {}: put quotes around a "
                                              "comma or other sign that is meant as text",
                                              marks.start.column + 1));
    }
    if (previous && marks.content) {
      converter.fail(*marks.content, "a second YAML document starts here; keep one");
    }
    previous = marks.start.pos;
  }
}

}  // namespace

Value parse_yaml(std::string_view text, Location::Source source) {
  YamlConverter converter(std::move(source));
  std::string with_newlines;
  if (text.find('\n') == std::string_view::npos) {  // yaml-cpp does not end a line at a lone CR
    with_newlines = text;
    std::ranges::replace(with_newlines, '\r', '\n');
    text = with_newlines;
  }
  try {
    require_one_document(text, converter);
    return converter.convert(YAML::Load(std::string(text)), 0);
  } catch (const YAML::DeepRecursion& error) {
    converter.fail(error.mark, YamlConverter::too_deep());
  } catch (const YAML::Exception& error) {
    converter.fail(error.mark,
                   fmt::format("not valid YAML at column {}: {}{}", error.mark.column + 1,
                               printable(error.msg), syntax_advice(text, error)));
  }
}

Value load_yaml(const std::string& path) {
  std::error_code error;
  if (std::filesystem::is_directory(path, error)) {
    throw InputError(fmt::format("{}: this is a folder; name a YAML file", path));
  }
  std::ifstream file(path, std::ios::binary);
  if (!file) {
    throw InputError(
        fmt::format("{}: cannot open the file: {}", path, std::generic_category().message(errno)));
  }
  std::string text;
  for (std::string block(1 << 16, '\0'); file;) {
    file.read(block.data(), std::ssize(block));
    text.append(block, 0, file.gcount());
    if (text.size() > kLargestYaml) {
      throw InputError(fmt::format("{}: a config may be {} at most; is this a data file?", path,
                                   format_bytes(kLargestYaml)));
    }
  }
  return parse_yaml(text, {path, std::filesystem::absolute(path).parent_path().string()});
}

std::string to_yaml(const Value& value) {
  YAML::Emitter out;
  emit(out, value);
  return std::string(out.c_str()) + "\n";
}

}  // namespace lacuna
