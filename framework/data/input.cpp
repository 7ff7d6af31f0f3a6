#include <lacuna/core/error.h>
#include <lacuna/core/text.h>
#include <lacuna/data/input.h>
#include <lacuna/data/internal/column_features.h>
#include <lacuna/data/internal/matrix_features.h>
#include <lacuna/data/internal/rows.h>
#include <lacuna/data/internal/saved_config.h>

#include <fmt/core.h>

#include <algorithm>
#include <filesystem>

namespace lacuna {
namespace data {
namespace {

// A feature matrix that is read piece by piece, or was in memory all along.
class MatrixStream {
 public:
  MatrixStream(const FeatureSchema& group, const GroupConfig& config, Workspace& workspace)
      : path_(config.file), lengths_path_(config.lengths) {
    if (Sources::is_in_memory(path_)) {
      whole_ = workspace.sources().matrix(path_);
    } else {
      reader_.emplace(path_, matrix_format_of(group));
    }
    const MatrixInfo& info = reader_ ? reader_->info() : whole_;
    check_matrix(group, info, path_, workspace.notices());
    workspace.agree_on_rows(info.rows(), path_);
    if (lengths_path_.empty()) return;
    lengths_ = workspace.sources().vector(lengths_path_);
    workspace.agree_on_rows(std::ssize(lengths_), lengths_path_);
  }

  MatrixRows next(std::span<const Index> rows) {
    MatrixRows chunk{.path = path_, .lengths_path = lengths_path_, .first_row = rows.front()};
    if (!lengths_.empty()) chunk.lengths = pick(lengths_, rows);
    if (reader_) {
      auto read = reader_->next(std::ssize(rows));
      if (!read || read->rows() != std::ssize(rows))
        throw InputError(path_ + " changed while it was read");
      chunk.data = std::move(*read);
    } else if (whole_.is_sparse) {
      chunk.data.is_sparse = true;
      chunk.data.sparse = copy_rows(whole_.sparse, rows);
    } else {
      chunk.data.dense = copy_rows(whole_.dense.view(), rows);
    }
    return chunk;
  }

 private:
  std::string path_;
  std::optional<MatrixReader> reader_;
  MatrixData whole_;
  std::string lengths_path_;
  std::vector<double> lengths_;
};

}  // namespace
}  // namespace data

Input Input::from_arguments(std::span<const std::string> arguments) {
  Input input;
  for (const std::string& argument : arguments) {
    const std::size_t equals = argument.find('=');
    std::error_code ignored;
    if (equals == std::string::npos || std::filesystem::exists(argument, ignored)) {
      if (!input.path.empty()) {
        throw InputError(
            fmt::format("{} is a second input; give further files as NAME=FILE", quote(argument)));
      }
      input.path = argument;
    } else if (equals + 1 == argument.size() ||
               !input.named.emplace(argument.substr(0, equals), argument.substr(equals + 1))
                    .second) {
      throw InputError(fmt::format("{} needs exactly one file", quote(argument.substr(0, equals))));
    }
  }
  return input;
}

struct InputStream::State {
  struct Group {
    FeatureSchema schema;
    std::optional<data::MatrixStream> matrix;
    std::optional<data::JoinedTable> joined;
  };

  State(const Schema& schema, const Input& input, Executor& executor, Index rows_in_chunk)
      : config(data::config_for_features(schema, input)),
        workspace(input.sources, executor, config.missing),
        chunk_rows(std::max<Index>(rows_in_chunk, 1)) {
    if (!config.table.files.empty()) open_table(config.table.files.front());
    for (std::size_t i = 0; i < schema.features.size(); ++i)
      open_group(schema.features[i], config.groups[i]);
  }

  void open_table(const std::string& path) {
    if (Sources::is_in_memory(path)) {
      sheet = workspace.open(config.table);
      workspace.agree_on_rows(sheet->rows(), path);
    } else {
      reader.emplace(path, config.table.format, workspace.executor());
      sheet.emplace(std::make_shared<Table>(reader->header()), config.missing);
      workspace.agree_on_rows(reader->rows(), path);
      for (const std::string& note : reader->header().notes()) workspace.notices().add(note);
    }
    for (const std::string& name : config.id) {
      if (sheet->find(name)) id_columns.push_back(name);
    }
  }

  void open_group(const FeatureSchema& schema, const data::GroupConfig& files) {
    Group& group = groups.emplace_back(Group{schema});
    if (schema.type == "matrix") {
      group.matrix.emplace(schema, files, workspace);
      return;
    }
    if (!files.table.files.empty()) {
      group.joined.emplace(workspace.open(files.table), files.id, files.where);
      sheet->columns(files.id, files.where);
    }
    const data::Sheet& source = group.joined ? group.joined->sheet() : *sheet;
    for (const data::FeatureColumn& column : files.columns)
      source.column(column.column, column.where);
  }

  Features encode(Group& group, std::span<const Index> file_rows,
                  std::span<const Index> sheet_rows) {
    Executor& executor = workspace.executor();
    data::Notices& notices = workspace.notices();
    if (group.matrix) {
      return data::encode_matrix(group.schema, group.matrix->next(file_rows),
                                 data::row_range(0, std::ssize(file_rows)), executor);
    }
    const data::Frame main{*sheet, sheet_rows};
    if (!group.joined) return data::encode_columns(group.schema, main, executor, notices);
    return data::encode_columns(group.schema,
                                {group.joined->sheet(), group.joined->rows_for(main, notices)},
                                executor, notices);
  }

  DataConfig config;
  data::Workspace workspace;
  Index chunk_rows;
  Index next_row = 0;
  std::optional<TableReader> reader;
  std::optional<data::Sheet> sheet;  // the reader's latest rows, or a whole table in memory
  std::vector<std::string> id_columns;
  std::vector<Group> groups;
};

InputStream::InputStream(const Schema& schema, const Input& input, Executor& executor,
                         Index chunk_rows)
    : state_(std::make_unique<State>(schema, input, executor, chunk_rows)) {}
InputStream::InputStream(InputStream&&) noexcept = default;
InputStream& InputStream::operator=(InputStream&&) noexcept = default;
InputStream::~InputStream() = default;

const std::vector<std::string>& InputStream::id_columns() const { return state_->id_columns; }
Index InputStream::rows() const { return state_->workspace.rows(); }
std::vector<std::string> InputStream::warnings() const {
  return state_->workspace.notices().warnings();
}

std::optional<InputChunk> InputStream::next() {
  State& state = *state_;
  const Index count = std::min(state.chunk_rows, rows() - state.next_row);
  if (count == 0) return std::nullopt;
  const std::vector<Index> file_rows = data::row_range(state.next_row, count);
  const std::vector<Index> sheet_rows = state.reader ? data::row_range(0, count) : file_rows;
  state.next_row += count;
  if (state.reader) {
    auto table = state.reader->next(count);
    if (!table || table->rows() != count)
      throw InputError(state.workspace.rows_path() + " changed while it was read");
    state.sheet.emplace(std::make_shared<Table>(std::move(*table)), state.config.missing);
  }

  InputChunk chunk;
  for (const std::string& name : state.id_columns) {
    const Index col = state.sheet->column(name);
    auto& ids = chunk.ids.emplace_back();
    for (const Index row : sheet_rows) ids.emplace_back(state.sheet->table().cell(row, col));
  }
  std::set<Index> unreadable;
  for (State::Group& group : state.groups) {
    const Features& features =
        chunk.dataset.features.emplace_back(state.encode(group, file_rows, sheet_rows));
    for (Index row = 0; group.schema.type == "smiles" && row < count; ++row) {
      if (features.sparse().row_size(row) == 0) unreadable.insert(row);
    }
  }
  chunk.unreadable.assign(unreadable.begin(), unreadable.end());
  return chunk;
}

}  // namespace lacuna
