#include <lacuna/core/json.h>
#include <lacuna/core/text.h>
#include <lacuna/graph/dot.h>

#include <fmt/core.h>

#include <array>

namespace lacuna {
namespace {

// Graphviz reads escapes and HTML entities inside a quoted label, and refuses a very long one.
std::string dot_text(std::string_view text) {
  constexpr std::size_t kLongest = 200;
  const Value utf8 = parse_json(to_json(text), "a name");  // JSON replaces the bytes that are not
  std::string escaped;
  for (const char letter : printable(utf8.text())) {
    const bool continues_a_character = (static_cast<unsigned char>(letter) & 0xC0U) == 0x80;
    if (escaped.size() >= kLongest && !continues_a_character) return escaped + "...";
    if (letter == '"' || letter == '\\') escaped += '\\';
    escaped += letter;
    if (letter == '&') escaped += "amp;";
  }
  return escaped;
}

std::string dot_label(const Diagram::Box& box) {
  const bool is_gradient = box.kind == Diagram::Box::Kind::gradient;
  std::string label = (is_gradient ? "gradient of " : "") + dot_text(box.name);
  if (box.absent) {
    return fmt::format("{}\\n{}: {}", label, is_gradient ? "absent" : "not computed",
                       name_of(*box.absent));
  }
  if (!box.detail.empty()) label += "\\n" + dot_text(box.detail);
  return box.partly_absent ? label + "\\npartly absent" : label;
}

std::string dot_box(const Diagram::Box& box, int position) {
  struct Look {
    const char* shape;
    const char* colour;
  };
  // In the order of Box::Kind.
  constexpr std::array<Look, 8> kLooks{{{"ellipse", "#f0f0f0"},
                                        {"ellipse", "#fff3c4"},
                                        {"ellipse", "#ffffff"},
                                        {"box3d", "#d9ead3"},
                                        {"box", "#dbe9f6"},
                                        {"doubleoctagon", "#fff3c4"},
                                        {"box", "#fde3cf"},
                                        {"hexagon", "#d9ead3"}}};
  const Look look = kLooks.at(static_cast<std::size_t>(box.kind));
  const std::string style = box.absent
                                ? R"(style=dashed, color="#777777", fontcolor="#777777")"
                                : fmt::format(R"(style=filled, fillcolor="{}")", look.colour);
  return fmt::format("  n{} [label=\"{}\", shape={}, {}];\n", position, dot_label(box), look.shape,
                     style);
}

std::string dot_arrow(const Diagram::Arrow& arrow) {
  // In the order of Arrow::Kind. Updates close the loop, so they take no part in the layout.
  constexpr std::array kLooks{R"(color="#333333")", R"(color="#c55a11", label=" seed 1")",
                              R"(color="#c55a11")", R"(color="#6aa84f", constraint=false)"};
  return fmt::format("  n{} -> n{} [{}{}];\n", arrow.from, arrow.to,
                     kLooks.at(static_cast<std::size_t>(arrow.kind)),
                     arrow.absent ? ", style=dashed" : "");
}

}  // namespace

std::string to_dot(const Diagram& diagram) {
  std::string dot =
      "digraph lacuna {\n"
      "  node [fontname=Helvetica, fontsize=11];\n"
      "  edge [fontname=Helvetica, fontsize=10];\n";
  for (int i = 0; i < std::ssize(diagram.boxes); ++i) dot += dot_box(diagram.boxes[i], i);
  for (const Diagram::Arrow& arrow : diagram.arrows) dot += dot_arrow(arrow);
  return dot + "}\n";
}

}  // namespace lacuna
