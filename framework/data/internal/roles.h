#pragma once

#include <lacuna/data/internal/config.h>
#include <lacuna/data/internal/sheet.h>

#include <cstdint>

namespace lacuna::data {

/// Decides what each column of `data.table` is for. A glob takes only columns that nothing names.
class Roles {
 public:
  /// Replaces the globs of `config`'s heads and feature groups in this table by what they match.
  Roles(const Sheet& sheet, DataConfig& config);
  /// Does so for a group with a table of its own.
  Roles(const Sheet& sheet, GroupConfig& group);

  std::vector<Index> unused() const;

 private:
  enum class Role : std::uint8_t { none, bookkeeping, condition, ignored, feature, label };

  bool is_exact(const std::string& pattern) const;
  void claim(const std::string& name, Role role, const std::string& where);
  void claim_bookkeeping(const DataConfig& config);
  void claim_companions(const HeadConfig& head, const TaskConfig& task);
  void claim_exact_features(const GroupConfig& group);
  void expand(HeadConfig& head) const;
  void expand(GroupConfig& group);
  [[noreturn]] static void fail_all_taken(const std::string& pattern, const std::string& where);

  const Sheet* sheet_;
  std::vector<Role> roles_;
};

}  // namespace lacuna::data
