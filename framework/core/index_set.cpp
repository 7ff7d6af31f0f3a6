#include <lacuna/core/index_set.h>

#include <algorithm>
#include <bit>

namespace lacuna {
namespace {

template <class Visit>
void for_each_bit(std::uint64_t word, Index base, const Visit& visit) {
  for (; word != 0; word &= word - 1) visit(base + std::countr_zero(word));
}

}  // namespace

void IndexSet::reset(Index limit) {
  for (Index group = 0; group < std::ssize(used_words_); ++group) {
    for_each_bit(used_words_[group], group * 64, [&](Index word) { words_[word] = 0; });
    used_words_[group] = 0;
  }
  words_.resize(std::max(std::ssize(words_), ceil_div(limit, 64)));
  used_words_.resize(ceil_div(std::ssize(words_), 64));
  members_.clear();
  members_.reserve(limit);
  listed_ = true;
}

std::span<const Id> IndexSet::members() const {
  if (listed_) return members_;
  members_.clear();
  for (Index group = 0; group < std::ssize(used_words_); ++group) {
    for_each_bit(used_words_[group], group * 64, [&](Index word) {
      for_each_bit(words_[word], word * 64,
                   [&](Index position) { members_.push_back(static_cast<Id>(position)); });
    });
  }
  listed_ = true;
  return members_;
}

}  // namespace lacuna
