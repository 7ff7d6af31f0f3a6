#include "allocation_counter.h"

#include <dlfcn.h>
#include <execinfo.h>

#include <algorithm>
#include <array>
#include <atomic>
#include <cstdlib>
#include <new>
#include <span>
#include <string_view>

// NOLINTBEGIN(cppcoreguidelines-no-malloc,cppcoreguidelines-avoid-non-const-global-variables)
namespace lacuna::test {
namespace {

std::atomic<bool> counting = false;
std::atomic<Index> own_allocations = 0;

bool is_called_by_this_program(void* caller) {
  Dl_info program{};
  dladdr(&counting, &program);
  std::array<void*, 32> stack{};
  const auto frames = std::span(stack).first(backtrace(stack.data(), stack.size()));
  for (void* frame : std::span(std::ranges::find(frames, caller), frames.end())) {
    Dl_info library{};
    if (dladdr(frame, &library) == 0) return false;  // oneDNN's generated code
    if (std::string_view(library.dli_fname).find("c++.so") != std::string_view::npos) continue;
    return library.dli_fbase == program.dli_fbase;
  }
  return true;
}

void* counted_allocation(std::size_t size, std::size_t alignment, void* caller) {
  if (counting && is_called_by_this_program(caller)) ++own_allocations;
  void* memory = nullptr;
  if (posix_memalign(&memory, std::max(alignment, alignof(std::max_align_t)), size) != 0) {
    throw std::bad_alloc();
  }
  return memory;
}

}  // namespace

AllocationCounter::AllocationCounter() : own_before_(own_allocations) { counting = true; }
AllocationCounter::~AllocationCounter() { counting = false; }
Index AllocationCounter::own() const { return own_allocations - own_before_; }

}  // namespace lacuna::test

void* operator new(std::size_t size) {
  return lacuna::test::counted_allocation(size, 1, __builtin_return_address(0));
}
void* operator new(std::size_t size, std::align_val_t alignment) {
  return lacuna::test::counted_allocation(size, static_cast<std::size_t>(alignment),
                                          __builtin_return_address(0));
}

// Replaced too, or a sanitizer would pair its own with the deletes below.
void* operator new(std::size_t size, const std::nothrow_t&) noexcept {
  try {
    return lacuna::test::counted_allocation(size, 1, __builtin_return_address(0));
  } catch (const std::bad_alloc&) {
    return nullptr;
  }
}
void operator delete(void* memory) noexcept { std::free(memory); }
void operator delete(void* memory, std::size_t) noexcept { std::free(memory); }
void operator delete(void* memory, std::align_val_t) noexcept { std::free(memory); }
void operator delete(void* memory, std::size_t, std::align_val_t) noexcept { std::free(memory); }
// NOLINTEND(cppcoreguidelines-no-malloc,cppcoreguidelines-avoid-non-const-global-variables)
