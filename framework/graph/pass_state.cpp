#include <lacuna/graph/pass_state.h>

#include <utility>

namespace lacuna {
namespace {

void list_present_units(const Presence& presence, UnitLayout layout, std::vector<Id>& units) {
  units.clear();
  if (layout.units == Units::rows) {
    presence.for_each_row([&](Index row) { units.push_back(static_cast<Id>(row)); });
  } else if (layout.units == Units::columns) {
    const std::span<const Id> columns = presence.columns();
    units.assign(columns.begin(), columns.end());
  } else {
    presence.for_each_cell(
        [&](Index row, Index col) { units.push_back(static_cast<Id>(layout.unit_of(row, col))); });
  }
}

Gradient dense_contribution(NodeState& node, UnitLayout layout, const Absence& absence) {
  const ConstMatrixView values = node.zeroed_gradient();
  if (node.presence.is_full() || layout.units == Units::tensor) return Gradient::dense(values);
  node.chosen_units.matrix = values.data;
  node.chosen_units.layout = layout;
  list_present_units(node.presence, layout, node.chosen_units.present);
  if (std::ssize(node.chosen_units.present) == layout.count()) return Gradient::dense(values);
  return Gradient::rows(node.chosen_units, layout, absence);
}

}  // namespace

ConstMatrixView NodeState::view() const {
  switch (definition->kind) {
    case Node::Kind::dense_input:
      return features->dense();
    case Node::Kind::constant:
      return definition->constant;
    case Node::Kind::parameter:
      return definition->parameter->values();
    default:
      return value;
  }
}

GradientTarget NodeState::gradient_target() {
  gradient.resize(rows, cols());
  return {gradient, std::exchange(has_dense_gradient, true)};
}

MatrixView NodeState::zeroed_gradient() {
  const GradientTarget target = gradient_target();
  if (!target.accumulate) fill(target.values, 0);
  return target.values;
}

Gradient collect_gradient(NodeState& node, UnitLayout layout, Executor& executor) {
  Absence absence{node.reason(), node.definition->name};
  if (!node.reaches_a_loss()) absence.advice = kUseItInALoss;
  if (!node.takes_gradient()) return Gradient::absent(absence);

  if (node.gradient_rows.empty()) return dense_contribution(node, layout, absence);
  if (node.gradient_rows.size() == 1 && !node.has_dense_gradient) {
    return Gradient::rows(*node.gradient_rows.front(), layout, absence);
  }
  if (!node.merged_rows) node.merged_rows.emplace(layout);
  GradientSum& sum = *node.merged_rows;
  sum.clear();
  for (const GradientRows* rows : node.gradient_rows) {
    sum.add(Gradient::rows(*rows, layout, absence), executor);
  }
  if (node.has_dense_gradient) sum.add(dense_contribution(node, layout, absence), executor);
  return sum.gradient();
}

}  // namespace lacuna
