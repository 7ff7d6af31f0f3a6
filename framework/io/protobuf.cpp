#include <lacuna/io/protobuf.h>

#include <bit>

namespace lacuna {
namespace {

static_assert(std::endian::native == std::endian::little, "numbers are written as they are held");

enum class WireType { varint = 0, eight_bytes = 1, sized = 2, four_bytes = 5 };

// Seven bits to a byte, the lowest first; the eighth says that more follow. Short enough for a
// string to hold in place.
std::string varint(std::uint64_t value) {
  std::string result;
  for (; value >= 0x80; value >>= 7) result += static_cast<char>(value | 0x80);
  return result + static_cast<char>(value);
}

std::string& start_field(std::string& out, int field, WireType type) {
  return out += varint(field << 3 | static_cast<int>(type));
}

}  // namespace

void ProtobufWriter::integer(int field, std::int64_t value) {
  start_field(*out_, field, WireType::varint) += varint(static_cast<std::uint64_t>(value));
}

void ProtobufWriter::float32(int field, float value) {
  start_field(*out_, field, WireType::four_bytes)
      .append(reinterpret_cast<const char*>(&value), sizeof value);
}

void ProtobufWriter::float64(int field, double value) {
  start_field(*out_, field, WireType::eight_bytes)
      .append(reinterpret_cast<const char*>(&value), sizeof value);
}

void ProtobufWriter::bytes(int field, std::string_view value) {
  start_field(*out_, field, WireType::sized).append(varint(value.size())).append(value);
}

void ProtobufWriter::message(int field, FunctionRef<void()> write_fields) {
  const std::size_t start = start_field(*out_, field, WireType::sized).size();
  write_fields();
  out_->insert(start, varint(out_->size() - start));
}

}  // namespace lacuna
