#pragma once

#include <lacuna/io/matrix/npy_stream.h>

struct zip;

namespace lacuna::matrix_io {

/// A zip archive of .npy arrays. Its streams keep it open, and several may be read in turn.
class NpzArchive {
 public:
  explicit NpzArchive(const InputFile& input);

  const std::string& name() const { return name_; }
  /// The arrays' names, without ".npy".
  const std::vector<std::string>& arrays() const { return arrays_; }
  bool has(std::string_view array) const;
  /// SciPy's files are told by the arrays that they hold.
  bool is_sparse() const { return has("format") && has("shape") && has("data"); }

  NpyStream open(const std::string& array) const;
  /// Throws InputError unless there is exactly one array.
  NpyStream open_only_array() const;

 private:
  std::string name_;
  Index bytes_;
  std::shared_ptr<zip> zip_;
  std::vector<std::string> arrays_;
};

}  // namespace lacuna::matrix_io
