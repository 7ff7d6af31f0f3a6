// csv_bench FILE THREADS: reads a numeric table into a float32 matrix, and prints the seconds that
// took and the sum of its values.

#include <lacuna/compute/executor.h>
#include <lacuna/io/table.h>

#include <chrono>
#include <cmath>
#include <iomanip>
#include <iostream>

namespace lacuna {
namespace {

Matrix read_numbers(const std::string& path, Executor& executor) {
  const Table table = read_table(path, {}, executor);
  Matrix numbers(table.rows(), table.cols());
  executor.for_ranges(table.rows(), 32 * table.cols(), [&](Index begin, Index end, Worker&) {
    for (Index row = begin; row < end; ++row) {
      for (Index col = 0; col < table.cols(); ++col) {
        numbers(row, col) = static_cast<float>(table.number(row, col).value_or(NAN));
      }
    }
  });
  return numbers;
}

}  // namespace
}  // namespace lacuna

int main(int argc, char** argv) try {
  if (argc != 3) throw std::invalid_argument("usage: csv_bench FILE THREADS");
  lacuna::Executor executor(std::stoi(argv[2]));
  const auto start = std::chrono::steady_clock::now();
  const lacuna::Matrix numbers = lacuna::read_numbers(argv[1], executor);
  const std::chrono::duration<double> elapsed = std::chrono::steady_clock::now() - start;
  double sum = 0;
  for (const float number : numbers.values()) sum += std::isnan(number) ? 0 : number;
  std::cout << std::setprecision(17) << elapsed.count() << ' ' << sum << '\n';
} catch (const std::exception& error) {
  std::cerr << error.what() << '\n';
  return 1;
}
