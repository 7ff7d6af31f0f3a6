#include <lacuna/compute/executor.h>
#include <lacuna/core/error.h>
#include <lacuna/core/text.h>
#include <lacuna/data/internal/dates.h>
#include <lacuna/data/internal/inference.h>
#include <lacuna/data/internal/morgan.h>
#include <lacuna/data/internal/words.h>

#include <algorithm>
#include <cmath>
#include <unordered_set>

namespace lacuna::data {
namespace {

constexpr Index kProfileSample = 1000;
constexpr Index kMoleculeSample = 50;
// With fewer values, being all different or in order says nothing.
constexpr Index kEnoughToJudge = 8;
constexpr Index kEnoughNumbersToJudge = 20;
// More numbers than this are not codes of categories, and more words are not markers of gaps.
constexpr std::size_t kMostCodes = 10;
constexpr std::size_t kMostMarkers = 3;

// "Sample ID", "sample_id" and "sampleId" all give "sample" and "id".
std::vector<std::string> words_of_name(std::string_view name) {
  const auto is_upper = [](char letter) { return letter >= 'A' && letter <= 'Z'; };
  const auto in_word = [](char letter) { return is_letter(letter) || (letter & 0x80) != 0; };
  std::vector<std::string> words;
  for (std::size_t at = 0; at < name.size(); ++at) {
    if (!in_word(name[at])) continue;
    if (at == 0 || !in_word(name[at - 1]) || (is_upper(name[at]) && !is_upper(name[at - 1])))
      words.emplace_back();
    words.back() += lowercase(name.substr(at, 1));
  }
  return words;
}

bool is_one_of(std::string_view word, std::initializer_list<std::string_view> choices) {
  return std::ranges::count(choices, word) > 0;
}

// What the first `limit` values of a column are like.
struct Profile {
  Index values = 0;
  Index gaps = 0;
  Index numbers = 0;
  Index whole_numbers = 0;
  Index spaces = 0;
  bool ascends = true;
  double least = 0;
  double most = 0;
  std::unordered_set<std::string_view> texts;
  std::unordered_set<double> amounts;
  NumberTally tally;

  Profile(const Frame& frame, Index col, Index limit) {
    for (Index at = 0; at < frame.size() && values < limit; ++at) {
      const std::string_view text = frame.text(at, col);
      ++(text.empty() ? gaps : values);
      if (text.empty()) continue;
      if (const auto number = frame.sheet.table().number_if_clear(frame.rows[at], col)) {
        add_number(*number);
        tally.add(text, true);
        continue;
      }
      // A number whose decimal mark is in doubt, or a bound, must not make a category.
      const bool is_number =
          text.find_first_not_of("0123456789.,+-<>= ") == std::string_view::npos &&
          is_digit(text.back()) && text.find_first_of("+- ", 2) == std::string_view::npos &&
          std::ranges::count(text, '.') < 2;
      if (is_number) ++numbers;
      tally.add(text, is_number);
      texts.insert(text);
      spaces += std::ranges::count(text, ' ');
    }
  }

  void add_number(double number) {
    ++numbers;
    if (number == std::floor(number)) ++whole_numbers;
    ascends = ascends && (amounts.empty() || number > most);
    least = amounts.empty() ? number : std::min(least, number);
    most = amounts.empty() ? number : std::max(most, number);
    amounts.insert(number);
  }

  Index distinct() const { return std::ssize(texts) + std::ssize(amounts); }
  bool is_numeric() const { return tally.is_numeric(); }
  bool is_unique_whole() const { return whole_numbers == values && distinct() == values; }
  bool counts_rows() const {
    return values >= kEnoughNumbersToJudge && is_unique_whole() &&
           (ascends || most - least < 1.25 * static_cast<double>(values));
  }
};

std::string_view reason_in_name(const std::vector<std::string>& words, const Profile& profile) {
  if (words.empty()) return {};
  const bool is_code = !profile.is_numeric() || profile.whole_numbers == profile.numbers;
  const bool is_varied =
      3 * profile.distinct() > profile.values && profile.values >= kEnoughToJudge;
  if (is_code && (words.front() == "id" || is_one_of(words.back(), {"id", "uuid", "guid"}))) {
    return kIdentifierReason;
  }
  const bool is_named_alone = words.size() == 1 && profile.is_numeric();  // NO is also a gas
  if (is_code && (is_named_alone ? is_varied && profile.is_unique_whole() : is_varied) &&
      is_one_of(words.back(), {"number", "no", "nr", "key", "cid", "seqn"})) {
    return kIdentifierReason;
  }
  if (words.size() == 1 && is_one_of(words.front(), {"index", "idx", "row", "unnamed"}) &&
      profile.is_unique_whole()) {
    return kIdentifierReason;
  }
  if (words.size() == 1 && is_code && is_one_of(words.front(), {"fold", "split"})) {
    return "named like a split (see data.split)";
  }
  if (!profile.is_numeric() &&
      is_one_of(words.back(), {"comment", "comments", "note", "notes", "remarks"})) {
    return "free text";
  }
  return {};
}

std::string_view reason_in_values(const Profile& profile) {
  if (profile.is_numeric()) return profile.counts_rows() ? kIdentifierReason : "";
  if (10 * std::ranges::count_if(profile.texts, is_date) >= 9 * std::ssize(profile.texts))
    return "dates";
  if (std::ranges::all_of(profile.texts,
                          [](auto text) { return parse_qualifier(text).has_value(); }))
    return "qualifiers of a label (see censor)";
  if (profile.values < kEnoughToJudge) return {};
  const bool is_wordy = profile.spaces >= 2 * profile.values;
  if (is_wordy && profile.distinct() >= kEnoughToJudge && 5 * profile.distinct() > profile.values)
    return "free text";
  const bool rarely_repeats =
      profile.distinct() == profile.values ||
      (profile.distinct() > 2 * kEnoughToJudge && 2 * profile.distinct() > profile.values);
  if (!rarely_repeats) return {};
  return 10 * profile.distinct() >= 9 * profile.values ? kIdentifierReason
                                                       : "nearly as many categories as rows";
}

struct Verdict {
  bool is_numeric = false;
  std::string_view reason;  // for leaving it out
};

Verdict judge_column(const Frame& frame, Index col) {
  const Table& table = frame.sheet.table();
  if (table.is_unnamed(col)) return {.reason = "no name, like a row index"};
  Profile profile(frame, col, kProfileSample);
  const bool is_settled = profile.is_numeric() && profile.distinct() > 1 && !profile.counts_rows();
  if (!is_settled && profile.values == kProfileSample) profile = Profile(frame, col, frame.size());

  if (profile.values == 0) return {.reason = "empty"};
  if (profile.distinct() == 1 && profile.gaps == 0) return {.reason = "constant"};
  const std::string_view reason = reason_in_name(words_of_name(table.names()[col]), profile);
  return {profile.is_numeric(), reason.empty() ? reason_in_values(profile) : reason};
}

bool holds_molecules(const Frame& frame, Index col) {
  const Profile profile(frame, col, kMoleculeSample);
  if (profile.values == 0 || profile.is_numeric()) return false;
  const bool is_named =
      lowercase(frame.sheet.table().names()[col]).find("smiles") != std::string::npos;
  if (!reads_smiles()) return is_named;  // which then fails, and says what to install
  // Short codes such as N, S, CO and NO are molecules too.
  const auto molecules = std::ranges::count_if(profile.texts, [&](std::string_view text) {
    return (is_named || text.size() > 3) && morgan_bits(text, 0, 1);
  });
  return 2 * molecules >= std::ssize(profile.texts) && (is_named || molecules >= kEnoughToJudge);
}

}  // namespace

void NumberTally::add(std::string_view text, bool is_number) {
  surplus_of_numbers_ += is_number ? 1 : -1;
  if (is_number && numbers_.size() <= kMostCodes) numbers_.insert(text);
  if (!is_number && words_.size() <= kMostMarkers) words_.insert(text);
}

bool NumberTally::is_numeric() const {
  if (numbers_.empty()) return false;
  return surplus_of_numbers_ >= 0 ||
         (numbers_.size() > kMostCodes && words_.size() <= kMostMarkers);
}

Value infer_molecules(const Frame& frame, std::vector<Index>& cols) {
  Value groups = Value::map();
  std::erase_if(cols, [&](Index col) {
    if (!holds_molecules(frame, col)) return false;
    groups.append("molecule" + (groups.size() == 0 ? "" : std::to_string(groups.size() + 1)),
                  Value::map({{"type", "smiles"}, {"column", frame.sheet.table().names()[col]}}));
    return true;
  });
  return groups;
}

Value infer_plain_features(const Frame& frame, std::span<const Index> cols, Executor& executor,
                           std::vector<DataSummary::LeftOut>& left_out) {
  std::vector<Verdict> verdicts(cols.size());
  executor.for_each(std::ssize(cols),
                    [&](Index i, Worker&) { verdicts[i] = judge_column(frame, cols[i]); });

  std::vector<std::string> numeric;
  std::vector<std::string> categorical;
  for (std::size_t i = 0; i < cols.size(); ++i) {
    const std::string& name = frame.sheet.table().names()[cols[i]];
    if (verdicts[i].reason.empty()) {
      (verdicts[i].is_numeric ? numeric : categorical).push_back(name);
    } else {
      left_out.push_back({name, std::string(verdicts[i].reason)});
    }
  }
  Value groups = Value::map();
  for (const auto& [type, names] : {std::pair("numeric", numeric), {"categorical", categorical}}) {
    if (!names.empty()) groups.append(type, Value::map({{"type", type}, {"columns", names}}));
  }
  return groups;
}

void fail_featureless(const std::string& path, std::span<const DataSummary::LeftOut> left_out) {
  std::vector<std::string> reasons;
  for (const auto& [column, reason] : left_out)
    reasons.push_back(quote(column) + " (" + reason + ")");
  throw InputError(path + " has no column to learn from" +
                   (reasons.empty() ? " beside those with other roles"
                                    : ", after leaving out " + list_in_words(reasons)) +
                   "; list the inputs under `features`");
}

}  // namespace lacuna::data
