#pragma once

#include <gmock/gmock.h>
#include <gtest/gtest.h>
#include <unistd.h>

#include <cstdlib>
#include <filesystem>
#include <fstream>
#include <optional>
#include <sstream>
#include <string>

namespace lacuna::test {

/// A folder that is removed with everything in it.
class TempDir {
 public:
  TempDir() : path_((std::filesystem::temp_directory_path() / "lacuna-XXXXXX").string()) {
    if (mkdtemp(path_.data()) == nullptr) throw std::runtime_error("cannot make " + path_);
  }
  ~TempDir() {
    std::error_code ignored;
    std::filesystem::remove_all(path_, ignored);
  }
  TempDir(const TempDir&) = delete;
  TempDir& operator=(const TempDir&) = delete;

  const std::string& path() const { return path_; }
  std::string operator/(const std::string& name) const { return path_ + "/" + name; }

  /// Writes a file and returns its path.
  std::string write(const std::string& name, std::string_view bytes) const {
    std::ofstream(*this / name, std::ios::binary) << bytes;
    return *this / name;
  }

 private:
  std::string path_;
};

inline std::string contents_of(const std::string& path) {
  const std::ifstream file(path, std::ios::binary);
  if (!file) throw std::runtime_error("cannot read " + path);
  std::ostringstream bytes;
  bytes << file.rdbuf();
  return bytes.str();
}

/// A path in the source tree, such as "tests/fixtures/metrics.json".
inline std::string source_path(const std::string& relative) {
  return LACUNA_SOURCE_DIR "/" + relative;
}

/// A path under $LACUNA_DATA, if it exists. Tests skip without it.
inline std::optional<std::string> real_data(const std::string& relative) {
  const char* root = std::getenv("LACUNA_DATA");
  if (root == nullptr) return std::nullopt;
  const auto path = std::filesystem::absolute(std::filesystem::path(root) / relative);
  return std::filesystem::exists(path) ? std::optional(path.string()) : std::nullopt;
}

}  // namespace lacuna::test
