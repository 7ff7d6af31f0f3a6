#include <lacuna/core/error.h>
#include <lacuna/core/text.h>
#include <lacuna/data/internal/companion.h>
#include <lacuna/data/internal/roles.h>
#include <lacuna/data/internal/words.h>

#include <fmt/core.h>

#include <set>

namespace lacuna::data {
namespace {

bool has_label_columns(const HeadConfig& head) { return head.matrix.empty() && !head.long_form; }

std::vector<std::string> companions_of(const HeadConfig& head, const TaskConfig& task,
                                       const Sheet& sheet) {
  return {companion_column(head.observed_if, task, &TaskConfig::observed_if, sheet),
          companion_column(head.censor, task, &TaskConfig::censor, sheet),
          companion_column(head.cell_weights, task, &TaskConfig::cell_weights, sheet)};
}

}  // namespace

Roles::Roles(const Sheet& sheet, DataConfig& config)
    : sheet_(&sheet), roles_(sheet.table().cols()) {
  claim_bookkeeping(config);
  for (const GroupConfig& group : config.groups) {
    if (group.table.files.empty()) claim_exact_features(group);
  }
  for (const HeadConfig& head : config.heads) {
    if (!head.matrix.empty()) claim_companions(head, {});
    if (!has_label_columns(head)) continue;
    for (const TaskConfig& task : head.tasks) {
      if (!is_exact(task.column)) continue;
      claim(task.column, Role::label, task.where);
      claim_companions(head, task);
    }
  }
  // All heads expand before any claims, so that two globs on one column are a repeated task.
  for (HeadConfig& head : config.heads) {
    if (has_label_columns(head)) expand(head);
  }
  for (const HeadConfig& head : config.heads) {
    if (!has_label_columns(head)) continue;
    for (const TaskConfig& task : head.tasks) {
      claim(task.column, Role::label, task.where);
      claim_companions(head, task);
    }
  }
  for (GroupConfig& group : config.groups) {
    if (group.table.files.empty()) expand(group);
  }
}

Roles::Roles(const Sheet& sheet, GroupConfig& group)
    : sheet_(&sheet), roles_(sheet.table().cols()) {
  for (const std::string& name : group.id) claim(name, Role::bookkeeping, group.where + ".id");
  claim_exact_features(group);
  expand(group);
}

std::vector<Index> Roles::unused() const {
  std::vector<Index> cols;
  for (Index col = 0; col < std::ssize(roles_); ++col) {
    if (roles_[col] == Role::none) cols.push_back(col);
  }
  return cols;
}

bool Roles::is_exact(const std::string& pattern) const {
  return !is_glob(pattern) || sheet_->find(pattern);
}

void Roles::claim(const std::string& name, Role role, const std::string& where) {
  if (name.empty()) return;
  Role& held = roles_[sheet_->column(name, where)];
  if (role >= Role::feature && held >= Role::ignored && held != role) {
    throw InputError(
        fmt::format("{}: the column {} {}", where, quote(name),
                    held == Role::ignored
                        ? "is also in `data.ignore`; take it out of one"
                        : "is both a label and a feature, so the model would be given its answer"));
  }
  held = std::max(held, role);
}

void Roles::claim_bookkeeping(const DataConfig& config) {
  const Role role = Role::bookkeeping;
  for (const auto& name : config.id) claim(name, role, config.section.where("id"));
  for (const auto& name : config.split.columns) claim(name, role, config.split.where);
  claim(config.weight.column, role, config.weight.where);
  for (const GroupConfig& group : config.groups) {
    for (const auto& name : group.id) claim(name, role, group.where + ".id");
  }
  for (const HeadConfig& head : config.heads) {
    claim(head.row_weights.column, role, head.row_weights.where);
    if (!head.long_form || !config.id.empty()) continue;
    for (const auto& name : head.long_form->id) claim(name, role, head.long_form->where + ".id");
  }
  const std::string where = config.section.where("ignore");
  for (const std::string& pattern : config.ignore) {
    for (const Index col : sheet_->matching(pattern, where)) {
      claim(sheet_->table().names()[col], is_exact(pattern) ? Role::ignored : role, where);
    }
  }
}

// Those that do not exist are reported when the labels are read.
void Roles::claim_companions(const HeadConfig& head, const TaskConfig& task) {
  const std::vector<std::string> names = companions_of(head, task, *sheet_);
  for (std::size_t i = 0; i < names.size(); ++i) {
    if (sheet_->find(names[i]))
      claim(names[i], i == 0 ? Role::condition : Role::bookkeeping, head.where);
  }
}

void Roles::claim_exact_features(const GroupConfig& group) {
  std::set<std::string_view> listed;
  for (const FeatureColumn& column : group.columns) {
    if (!is_exact(column.column) && group.type != "smiles") continue;
    claim(column.column, Role::feature, column.where);
    if (!listed.insert(column.column).second) {
      throw InputError(fmt::format("{}: {} is listed twice", column.where, quote(column.column)));
    }
  }
}

void Roles::fail_all_taken(const std::string& pattern, const std::string& where) {
  throw InputError(
      fmt::format("{}: every column that {} matches has another role", where, quote(pattern)));
}

void Roles::expand(HeadConfig& head) const {
  const Table& table = sheet_->table();
  std::set<std::string> taken;  // this head's own companions, and what its earlier globs matched
  for (TaskConfig task : head.tasks) {
    for (const Index col : sheet_->matching(std::string(task.column), task.where)) {
      task.column = table.names()[col];
      for (std::string& name : companions_of(head, task, *sheet_)) taken.insert(std::move(name));
    }
  }

  std::vector<TaskConfig> tasks;
  for (const TaskConfig& entry : head.tasks) {
    if (is_exact(entry.column)) {
      tasks.push_back(entry);
      continue;
    }
    const std::size_t before = tasks.size();
    for (const Index col : sheet_->matching(entry.column, entry.where)) {
      // Another head's condition may well be a task: a click, before a purchase.
      const bool is_free = roles_[col] == Role::none || roles_[col] == Role::condition;
      if (is_free && taken.insert(table.names()[col]).second) {
        tasks.emplace_back(entry).column = table.names()[col];
      }
    }
    if (tasks.size() == before) fail_all_taken(entry.column, entry.where);
  }
  head.tasks = std::move(tasks);
}

void Roles::expand(GroupConfig& group) {
  std::vector<FeatureColumn> columns;
  for (const FeatureColumn& entry : group.columns) {
    if (is_exact(entry.column)) {
      columns.push_back(entry);
      continue;
    }
    const std::size_t before = columns.size();
    for (const Index col : sheet_->matching(entry.column, entry.where)) {
      if (roles_[col] != Role::none) continue;
      roles_[col] = Role::feature;
      columns.emplace_back(entry).column = sheet_->table().names()[col];
    }
    if (columns.size() == before) fail_all_taken(entry.column, entry.where);
  }
  group.columns = std::move(columns);
}

}  // namespace lacuna::data
