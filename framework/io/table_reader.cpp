#include <lacuna/core/error.h>
#include <lacuna/core/memory_limit.h>
#include <lacuna/core/text.h>
#include <lacuna/io/csv/layout.h>
#include <lacuna/io/table.h>

#include <fmt/core.h>

#include <algorithm>

namespace lacuna {

/// Fills a Table from the blocks of one file.
class TableAssembler {
 public:
  static Table header(csv::Layout layout) {
    Table table;
    for (const auto& column : layout.columns) table.names_.push_back(column.name);
    table.layouts_.push_back(std::make_shared<const csv::Layout>(std::move(layout)));
    return table;
  }

  static void reserve(Table& table, Index rows) { table.rows_.reserve(rows); }

  static void add_rows(Table& table, const std::shared_ptr<const csv::Block>& block, Index first,
                       Index count) {
    table.blocks_.push_back(block);
    for (Index row = first; row < first + count; ++row) {
      table.rows_.push_back({block->text.data(), block->starts_of(row),
                             table.layouts_.front().get(), block->first_line + block->lines[row]});
    }
  }

  static std::size_t bytes_for(const csv::Block& block) {
    return block.text.size() + block.rows() * sizeof(Table::Row) +
           (block.starts.capacity() + block.lines.capacity()) * sizeof(std::uint32_t);
  }
};

namespace {

Table read_whole_table(const InputFile& input, const TableFormat& format, Executor& executor) {
  // The rest is left for the numbers that the table is turned into.
  const double allowance = 0.75 * memory_limit_bytes();
  csv::BlockReader reader(input, format);
  csv::Survey survey(reader.dialect(), format);
  csv::Blocks blocks;
  double bytes = 0;
  for (csv::Blocks more; !(more = reader.next(executor)).empty();) {
    for (const auto& block : more) {
      if (block->rows() == 0) continue;
      survey.count(*block);
      blocks.push_back(block);
      bytes += static_cast<double>(TableAssembler::bytes_for(*block));
    }
    if (bytes > allowance) {
      input.fail(
          fmt::format("the table needs more than the limit of {}, three quarters of this "
                      "process's memory; use fewer rows, or a .npy matrix, which is mapped",
                      format_bytes(allowance)));
    }
  }
  if (survey.needs_decimals()) survey.weigh_decimals(blocks, executor);

  Table table = TableAssembler::header(survey.layout(input.name(), reader.encoding()));
  TableAssembler::reserve(table, survey.rows());
  for (const auto& block : blocks) {
    TableAssembler::add_rows(table, block, 0,
                             std::min(block->rows(), survey.rows() - table.rows()));
  }
  return table;
}

}  // namespace

Table read_table(const std::string& path, const TableFormat& format, Executor& executor) {
  try {
    return read_whole_table(InputFile::open(path), format, executor);
  } catch (const std::bad_alloc&) {
    throw InputError(path +
                     ": the table does not fit within this process's memory limit; use "
                     "fewer rows, or a .npy matrix, which is mapped");
  }
}

Table read_table(std::span<const std::string> paths, const TableFormat& format,
                 Executor& executor) {
  if (paths.empty()) throw InputError(format.key + ": no file is named");
  Table table = read_table(paths.front(), format, executor);
  for (const std::string& path : paths.subspan(1)) table.append(read_table(path, format, executor));
  table.settle_decimals_together();
  return table;
}

Table parse_table(std::string_view bytes, const std::string& name, const TableFormat& format,
                  Executor& executor) {
  return read_whole_table(InputFile(bytes, name), format, executor);
}

struct TableReader::State {
  InputFile input;
  Executor* executor;
  csv::BlockReader reader;
  Table header;
  Index rows = 0;
  Index rows_given = 0;
  csv::Blocks blocks;
  Index block = 0;  // the next row is `row` of `blocks[block]`
  Index row = 0;
};

TableReader::TableReader(const std::string& path, const TableFormat& format, Executor& executor) {
  const InputFile input = InputFile::open(path);
  csv::BlockReader counter(input, format);
  csv::Survey survey(counter.dialect(), format);
  for (csv::Blocks blocks; !(blocks = counter.next(executor)).empty();) {
    for (const auto& block : blocks) survey.count(*block);
  }
  if (survey.needs_decimals()) {
    csv::BlockReader weigher(input, format);
    for (csv::Blocks blocks; !(blocks = weigher.next(executor)).empty();) {
      survey.weigh_decimals(blocks, executor);
    }
  }
  state_ = std::make_unique<State>(
      State{.input = input,
            .executor = &executor,
            .reader = csv::BlockReader(input, format),
            .header = TableAssembler::header(survey.layout(path, counter.encoding())),
            .rows = survey.rows()});
  if (state_->reader.dialect().names != counter.dialect().names) {
    input.fail("the file changed while it was being read");
  }
}

TableReader::TableReader(TableReader&&) noexcept = default;
TableReader& TableReader::operator=(TableReader&&) noexcept = default;
TableReader::~TableReader() = default;

const Table& TableReader::header() const { return state_->header; }
Index TableReader::rows() const { return state_->rows; }

std::optional<Table> TableReader::next(Index count) {
  State& state = *state_;
  count = std::min(count, state.rows - state.rows_given);
  if (count <= 0) return std::nullopt;
  Table table = state.header;
  TableAssembler::reserve(table, count);
  while (table.rows() < count) {
    if (state.block == std::ssize(state.blocks)) {
      state.blocks = state.reader.next(*state.executor);
      state.block = 0;
      if (state.blocks.empty()) state.input.fail("the file changed while it was being read");
    }
    const auto& block = state.blocks[state.block];
    const Index taken = std::min(block->rows() - state.row, count - table.rows());
    if (taken > 0) TableAssembler::add_rows(table, block, state.row, taken);
    state.row += taken;
    if (state.row == block->rows()) {
      ++state.block;
      state.row = 0;
    }
  }
  state.rows_given += count;
  return table;
}

}  // namespace lacuna
