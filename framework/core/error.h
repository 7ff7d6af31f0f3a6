#pragma once

#include <stdexcept>

namespace lacuna {

/// The base of everything Lacuna throws. Thrown as it is for a failure during a run.
class Error : public std::runtime_error {
 public:
  using std::runtime_error::runtime_error;
};

/// The caller's config, data or arguments are wrong. The message names the place and the remedy.
class InputError : public Error {
 public:
  using Error::Error;
};

/// The caller asked a run to stop, and it did so after saving what it had.
class Interrupted : public Error {
 public:
  using Error::Error;
};

}  // namespace lacuna
