#pragma once

#include <string_view>
#include <vector>

namespace lacuna {

/// An instruction set that the vector kernels are compiled for. The baseline is the compiler's
/// own target, such as SSE2 or NEON.
enum class Isa { baseline, avx2, avx512 };

/// Those that this processor can run, the widest last.
std::vector<Isa> supported_isas();
Isa best_isa();
std::string_view name_of(Isa isa);

}  // namespace lacuna
