#include <lacuna/core/text.h>
#include <lacuna/graph/flat_gradient.h>

#include <fmt/core.h>

namespace lacuna {
namespace {

void append_flat(FlatGradient& flat, const Parameter& parameter, const Gradient& gradient,
                 float filler) {
  const UnitLayout layout = parameter.layout();
  const Index first = std::ssize(flat.values);
  if (gradient.is_absent()) {
    flat.values.resize(first + layout.size(), filler);
    flat.stretches.push_back({parameter.name(), first, layout.size(), gradient.reason()});
    return;
  }
  const Matrix values = gradient.to_matrix(filler);
  if (values.rows() != layout.rows || values.cols() != layout.cols) {
    throw InputError(fmt::format("flatten: {} is [{}, {}], but its gradient is [{}, {}]",
                                 quote(parameter.name()), layout.rows, layout.cols, values.rows(),
                                 values.cols()));
  }
  flat.values.insert(flat.values.end(), values.data(), values.data() + values.size());
  for (Index i = 0; i < layout.size(); ++i) {
    const bool absent = !gradient.has(i / layout.cols, i % layout.cols);
    if (i == 0 || absent != flat.stretches.back().absent.has_value()) {
      flat.stretches.push_back({parameter.name(), first + i});
      if (absent) flat.stretches.back().absent = gradient.reason();
    }
    ++flat.stretches.back().size;
  }
}

}  // namespace

FlatGradient flatten(std::span<Parameter* const> parameters, std::span<const Gradient> gradients,
                     float filler) {
  if (parameters.size() != gradients.size()) {
    throw InputError(fmt::format("flatten: got {} for {}",
                                 count_of(std::ssize(gradients), "gradient"),
                                 count_of(std::ssize(parameters), "parameter")));
  }
  FlatGradient flat;
  for (std::size_t i = 0; i < parameters.size(); ++i) {
    append_flat(flat, *parameters[i], gradients[i], filler);
  }
  return flat;
}

}  // namespace lacuna
