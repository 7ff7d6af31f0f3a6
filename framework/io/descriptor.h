#pragma once

#include <string>
#include <string_view>
#include <utility>

namespace lacuna {

/// Owns a POSIX file descriptor.
class Descriptor {
 public:
  explicit Descriptor(int number = -1) : number_(number) {}
  Descriptor(Descriptor&& other) noexcept : number_(std::exchange(other.number_, -1)) {}
  Descriptor& operator=(Descriptor&& other) noexcept {
    std::swap(number_, other.number_);
    return *this;
  }
  ~Descriptor();

  explicit operator bool() const { return number_ >= 0; }
  int get() const { return number_; }

  /// Writes every byte, or throws Error naming `path`.
  void write(std::string_view bytes, const std::string& path) const;

 private:
  int number_;
};

/// "cannot {verb} {path}: {what errno says}".
std::string system_failure(std::string_view verb, const std::string& path);

}  // namespace lacuna
