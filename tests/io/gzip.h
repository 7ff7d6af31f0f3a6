#pragma once

#include <gtest/gtest.h>
#include <zlib.h>

#include <string>

namespace lacuna::test {

/// Adds `bytes` to a file as one gzip member, and returns its path.
inline std::string append_gzip(const std::string& path, std::string_view bytes) {
  gzFile file = gzopen(path.c_str(), "ab1");
  EXPECT_EQ(gzfwrite(bytes.data(), 1, bytes.size(), file), bytes.size());
  gzclose(file);
  return path;
}

}  // namespace lacuna::test
