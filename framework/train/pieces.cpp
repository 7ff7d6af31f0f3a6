#include <lacuna/train/pieces.h>

#include <algorithm>

namespace lacuna {
namespace {

constexpr Index kPieceCost = Index{1} << 15;

}  // namespace

void Pieces::clear() {
  pieces_.clear();
  cost_ = 0;
}

void Pieces::add(Index tensor, Index items, Index width) {
  const Index length = ceil_div(kPieceCost, width);
  for (Index begin = 0; begin < items; begin += length) {
    pieces_.push_back({tensor, begin, std::min(items, begin + length)});
  }
  cost_ += items * width;
}

void Pieces::run(Executor& executor, FunctionRef<void(Index, Worker&)> body) const {
  if (cost_ >= 2 * kPieceCost) return executor.for_each(std::ssize(pieces_), body);
  executor.for_each(1, [&](Index, Worker& worker) {
    for (Index index = 0; index < std::ssize(pieces_); ++index) body(index, worker);
  });
}

}  // namespace lacuna
