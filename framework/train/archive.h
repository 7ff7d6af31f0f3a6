#pragma once

#include <lacuna/core/matrix.h>
#include <lacuna/core/value.h>

#include <span>
#include <string>

namespace lacuna {

/// A checkpoint being written or read. Whatever has state lists it once, in an `archive` method
/// that serves both directions, so that saving and restoring cannot drift apart.
///
/// Names must be unique within a checkpoint. Arrays must already have their size when they are
/// read, and must stay unchanged until the checkpoint is written.
class Archive {
 public:
  virtual ~Archive() = default;

  virtual bool is_loading() const = 0;
  /// While loading, whether the checkpoint has a Value of that name; otherwise true.
  virtual bool has_value(const std::string& name) const = 0;

  virtual void array(const std::string& name, std::span<float> values) = 0;
  virtual void array(const std::string& name, std::span<double> values) = 0;
  virtual void array(const std::string& name, std::span<Index> values) = 0;
  virtual void value(const std::string& name, Value& value) = 0;

  void number(const std::string& name, double& number) { array(name, std::span(&number, 1)); }
  void number(const std::string& name, Index& number) { array(name, std::span(&number, 1)); }
};

}  // namespace lacuna
