#include <lacuna/compute/arithmetic.h>
#include <lacuna/core/index_set.h>
#include <lacuna/train/distributed/gradient_exchange.h>

#include <algorithm>

namespace lacuna {
namespace {

Collective::Buffer bytes_between(Matrix& values, Index begin, Index end) {
  return std::as_writable_bytes(values.values().subspan(begin, end - begin));
}

Index count_present(const Gradient& gradient, const UnitLayout& layout) {
  if (gradient.is_absent()) return 0;
  return gradient.is_dense() ? layout.count() : std::ssize(gradient.row_values().units());
}

// Writes the present units one after another.
void pack_units(const Gradient& gradient, const UnitLayout& layout, float* target,
                Executor& executor) {
  const Index width = layout.width();
  const auto pack = [&](Index begin, Index end, Worker& worker) {
    const bool in_place = gradient.is_dense() && layout.contiguous();
    float* scratch = in_place ? nullptr : worker.scratch(0, 1, width).data;
    for (Index k = begin; k < end; ++k) {
      const float* values = scratch;
      if (gradient.is_rows()) {
        values = gradient.row_values().row(k, scratch, worker.kernels());
      } else if (in_place) {
        values = gradient.dense_values().data + k * width;
      } else {
        copy(layout.unit(gradient.dense_values().data, k), {scratch, width, 1});
      }
      scale_into(worker.isa(), target + k * width, values, gradient.scale(), width, false);
    }
  };
  if (gradient) executor.for_ranges(count_present(gradient, layout), width, pack);
}

}  // namespace

Gradient GradientExchange::Sum::gradient() const {
  if (!present.empty() && layout.units == Units::tensor)
    return Gradient::dense({values, layout.rows, layout.cols});
  return Gradient::rows(*this, layout, {reason, parameter->name()});
}

GradientExchange::GradientExchange(std::span<Parameter* const> parameters, Collective& ranks,
                                   Executor& executor)
    : ranks_(&ranks),
      executor_(&executor),
      sums_(parameters.size()),
      stretches_(ranks.size()),
      received_(ranks.size()) {
  for (std::size_t p = 0; p < sums_.size(); ++p) {
    sums_[p].parameter = parameters[p];
    sums_[p].layout = parameters[p]->layout();
  }
}

std::span<Gradient> GradientExchange::sum(std::span<const Gradient> own) {
  lay_out(ranks_->all_gather(list_units(own)));
  pack(own);
  add_own_slice();
  hand_round();
  gradients_.clear();
  for (const Sum& sum : sums_) gradients_.push_back(sum.gradient());
  return gradients_;
}

// For each parameter: why units are absent, how many are present, and which.
std::vector<Id> GradientExchange::list_units(std::span<const Gradient> own) const {
  std::vector<Id> list;
  for (std::size_t p = 0; p < sums_.size(); ++p) {
    const Gradient& gradient = own[p];
    const auto count = static_cast<Id>(count_present(gradient, sums_[p].layout));
    list.push_back(static_cast<Id>(gradient.is_dense() ? Reason::no_path : gradient.reason()));
    list.push_back(count);
    for (Id k = 0; k < count; ++k)
      list.push_back(gradient.is_dense() ? k : gradient.row_values().units()[k]);
  }
  return list;
}

void GradientExchange::lay_out(const std::vector<std::vector<Id>>& lists) {
  std::vector<std::span<const Id>> unread(lists.begin(), lists.end());
  std::vector<std::span<const Id>> units(lists.size());
  std::vector<Index> packed(lists.size());
  std::vector<Index> starts{0};
  IndexSet present;
  for (Stretches& stretches : stretches_) stretches.clear();
  for (Sum& sum : sums_) {
    present.reset(sum.layout.count());
    sum.reason = Reason::no_path;
    for (std::size_t r = 0; r < lists.size(); ++r) {
      sum.reason = std::max(sum.reason, static_cast<Reason>(unread[r][0]));
      units[r] = unread[r].subspan(2, unread[r][1]);
      unread[r] = unread[r].subspan(2 + units[r].size());
      for (const Id unit : units[r]) present.insert(unit);
    }
    sum.present.assign(present.members().begin(), present.members().end());

    const Index width = sum.layout.width();
    for (std::size_t r = 0; r < lists.size(); ++r) {
      Stretches& stretches = stretches_[r];
      auto found = sum.present.begin();
      for (const Id unit : units[r]) {
        found = std::find(found, sum.present.end(), unit);
        const Index place = starts.back() + (found - sum.present.begin()) * width;
        if (stretches.empty() || stretches.back().place + stretches.back().size != place)
          stretches.push_back({place, packed[r], 0});
        stretches.back().size += width;
        packed[r] += width;
      }
    }
    starts.push_back(starts.back() + std::ssize(sum.present) * width);
  }
  line_.resize(1, starts.back());
  packed_.resize(1, packed[ranks_->rank()]);
  for (std::size_t p = 0; p < sums_.size(); ++p) sums_[p].values = line_.data() + starts[p];
}

void GradientExchange::pack(std::span<const Gradient> own) {
  float* target = packed_.data();
  for (std::size_t p = 0; p < sums_.size(); ++p) {
    const UnitLayout& layout = sums_[p].layout;
    pack_units(own[p], layout, target, *executor_);
    target += count_present(own[p], layout) * layout.width();
  }
}

Index GradientExchange::packed_before(int rank, Index place) const {
  const Stretches& stretches = stretches_[rank];
  const auto next = std::ranges::lower_bound(stretches, place, {}, &Stretch::place);
  if (next == stretches.begin()) return 0;
  const Stretch& last = *(next - 1);
  return last.packed + std::min(last.size, place - last.place);
}

void GradientExchange::add_own_slice() {
  const int me = ranks_->rank();
  const Index first = slice_start(me);
  const Index last = slice_start(me + 1);
  std::vector<Collective::Bytes> sends;
  std::vector<Collective::Buffer> receives;
  for (int r = 0; r < ranks_->size(); ++r) {
    sends.emplace_back(bytes_between(packed_, packed_before(me, slice_start(r)),
                                     packed_before(me, slice_start(r + 1))));
    if (r != me) received_[r].resize(1, packed_before(r, last) - packed_before(r, first));
    receives.push_back(bytes_between(received_[r], 0, received_[r].size()));
  }
  ranks_->all_to_all(sends, receives);

  executor_->for_ranges(last - first, 1, [&](Index begin, Index end, Worker& worker) {
    begin += first;
    end += first;
    std::fill(line_.data() + begin, line_.data() + end, 0.0F);
    for (int r = 0; r < ranks_->size(); ++r) {
      const float* source =
          r == me ? packed_.data() + packed_before(r, begin)
                  : received_[r].data() + (packed_before(r, begin) - packed_before(r, first));
      auto stretch = std::ranges::partition_point(
          stretches_[r], [&](const Stretch& s) { return s.place + s.size <= begin; });
      for (; stretch != stretches_[r].end() && stretch->place < end; ++stretch) {
        const Index from = std::max(begin, stretch->place);
        const Index size = std::min(end, stretch->place + stretch->size) - from;
        scale_into(worker.isa(), line_.data() + from, source, 1, size, true);
        source += size;
      }
    }
  });
}

void GradientExchange::hand_round() {
  std::vector<Collective::Buffer> slices(ranks_->size());
  for (int r = 0; r < ranks_->size(); ++r)
    slices[r] = bytes_between(line_, slice_start(r), slice_start(r + 1));
  ranks_->all_to_all(std::vector<Collective::Bytes>(slices.size(), slices[ranks_->rank()]), slices);
}

}  // namespace lacuna
