#include <lacuna/core/text.h>
#include <lacuna/report/json_writer.h>
#include <lacuna/report/model_picture.h>

#include <fmt/core.h>

#include <algorithm>

namespace lacuna {
namespace {

// For each node, the longest way to one of `ends`, or -1 if none of them reads it.
std::vector<int> distances_to(const Graph& graph, std::span<const int> ends) {
  std::vector<int> distances(graph.size(), -1);
  for (const int id : ends) distances[id] = 0;
  for (int id = graph.size() - 1; id >= 0; --id) {
    if (distances[id] < 0) continue;
    for (const int input : graph.definition(id).inputs) {
      distances[input] = std::max(distances[input], distances[id] + 1);
    }
  }
  return distances;
}

std::string labels_of_head(const Model& model, const std::string& name) {
  std::vector<std::string> names;
  for (const ModelHead& head : model.heads()) {
    if (head.spec.name == name) return head.labels.name();
    names.push_back(head.spec.name);
  }
  throw InputError(fmt::format("there is no head {}; {}", quote(name), suggest(name, names)));
}

constexpr int kBoxWidth = 204;
constexpr int kBoxHeight = 62;
constexpr int kColumnStep = kBoxWidth + 56;
constexpr int kRowStep = kBoxHeight + 14;

struct PictureBox {
  int node = 0;
  const char* kind = "layer";
  std::string name;
  std::string detail;
  std::string size;
  int x = 0;
  int y = 0;
};

std::string svg_text(std::string_view text, std::size_t most_letters) {
  std::string escaped;
  std::size_t letters = 0;
  for (const char byte : printable(as_utf8(text))) {
    const bool starts_letter = (static_cast<unsigned char>(byte) & 0xC0U) != 0x80;
    if (starts_letter && ++letters > most_letters) return escaped + "&#8230;";
    const bool is_markup = std::string_view("<>&\"'").find(byte) != std::string_view::npos;
    escaped += is_markup ? fmt::format("&#{};", int{byte}) : std::string(1, byte);
  }
  return escaped;
}

PictureBox describe_node(const Model& model, int id) {
  const Graph::Definition& node = model.graph().definition(id);
  if (!node.op) {
    return {id, "input", node.name, node.kind == Node::Kind::sparse_input ? "sparse" : "dense",
            count_of(node.shape.cols, "feature")};
  }
  Index weights = 0;
  for (const int input : node.inputs) {
    const Parameter* parameter = model.graph().definition(input).parameter.get();
    if (parameter != nullptr) weights += parameter->values().size();
  }
  PictureBox box{id, "layer", node.name, node.op->describe(),
                 with_commas(node.shape.cols) + " wide"};
  if (box.detail == box.name) box.detail.clear();
  for (const ModelHead& head : model.heads()) {
    if (head.outputs.id() != id) continue;
    box.kind = "head";
    box.detail = head.spec.hidden.empty() ? "linear head" : "a tower for each task";
    box.size = count_of(std::ssize(head.tasks), "task");
  }
  if (weights > 0) box.size += ", " + count_of(weights, "weight");
  return box;
}

// Each box stands as far right as it can, so the heads line up. Columns are centred.
std::vector<PictureBox> lay_out(const Model& model) {
  const Graph& graph = model.graph();
  std::vector<int> ends;
  for (const ModelHead& head : model.heads()) ends.push_back(head.outputs.id());
  const std::vector<int> distances = distances_to(graph, ends);
  std::vector<std::vector<PictureBox>> columns;
  std::size_t tallest = 0;
  for (int id = 0; id < graph.size(); ++id) {
    const bool is_drawn =
        graph.definition(id).op || std::ranges::count(graph.feature_inputs(), id) > 0;
    if (distances[id] < 0 || !is_drawn) continue;
    columns.resize(std::max<std::size_t>(columns.size(), distances[id] + 1));
    columns[distances[id]].push_back(describe_node(model, id));
    tallest = std::max(tallest, columns[distances[id]].size());
  }
  std::vector<PictureBox> boxes;
  for (std::size_t c = 0; c < columns.size(); ++c) {
    for (std::size_t r = 0; r < columns[c].size(); ++r) {
      PictureBox& box = boxes.emplace_back(columns[c][r]);
      box.x = 1 + static_cast<int>(columns.size() - 1 - c) * kColumnStep;
      box.y = 24 + static_cast<int>(2 * r + tallest - columns[c].size()) * kRowStep / 2;
    }
  }
  return boxes;
}

std::string svg_edge(const PictureBox& from, const PictureBox& to) {
  const int x0 = from.x + kBoxWidth;
  const int y0 = from.y + kBoxHeight / 2;
  const int y1 = to.y + kBoxHeight / 2;
  const int lift = to.x - from.x > kColumnStep ? kBoxHeight : 0;  // over the boxes between
  const int reach = lift > 0 ? 20 : (to.x - x0) / 2;
  return fmt::format(R"(<path class="edge" d="M{} {}C{} {} {} {} {} {}"/>)", x0, y0, x0 + reach,
                     y0 - lift, to.x - reach, y1 - lift, to.x, y1);
}

std::string svg_box(const PictureBox& box) {
  return fmt::format(R"svg(<g class="{}" transform="translate({} {})"><title>{}</title>)svg"
                     R"(<rect width="{}" height="{}" rx="6"/><text class="name" x="10" y="20">{})"
                     R"(</text><text x="10" y="37">{}</text><text x="10" y="52">{}</text></g>)",
                     box.kind, box.x, box.y, svg_text(box.name, 200), kBoxWidth, kBoxHeight,
                     svg_text(box.name, 24), svg_text(box.detail, 35), svg_text(box.size, 35));
}

}  // namespace

Diagram training_diagram(const Model& model, DiagramOptions options) {
  if (options.labelled) {
    for (std::string& name : *options.labelled) name = labels_of_head(model, name);
  }
  const Diagram whole = diagram_of(model.graph(), options);
  const std::vector<int> distances = distances_to(model.graph(), model.graph().objectives());
  Diagram kept;
  std::vector<int> places;
  for (const Diagram::Box& box : whole.boxes) {
    const bool is_unread = box.kind == Diagram::Box::Kind::op && distances[box.node] < 0;
    places.push_back(is_unread ? -1 : static_cast<int>(kept.boxes.size()));
    if (!is_unread) kept.boxes.push_back(box);
  }
  for (Diagram::Arrow arrow : whole.arrows) {
    arrow.from = places[arrow.from];
    arrow.to = places[arrow.to];
    if (arrow.from >= 0 && arrow.to >= 0) kept.arrows.push_back(arrow);
  }
  return kept;
}

std::string model_svg(const Model& model) {
  const std::vector<PictureBox> boxes = lay_out(model);
  std::string edges;
  std::string nodes;
  int width = 0;
  int height = 0;
  for (const PictureBox& box : boxes) {
    for (const int input : model.graph().definition(box.node).inputs) {
      const auto source = std::ranges::find(boxes, input, &PictureBox::node);
      if (source != boxes.end()) edges += svg_edge(*source, box);
    }
    nodes += svg_box(box);
    width = std::max(width, box.x + kBoxWidth + 1);
    height = std::max(height, box.y + kBoxHeight + 8);
  }
  return fmt::format(R"(<svg class="model" role="img" aria-label="The model" width="{0}" )"
                     R"(height="{1}" viewBox="0 0 {0} {1}">{2}{3}</svg>)",
                     width, height, edges, nodes);
}

}  // namespace lacuna
