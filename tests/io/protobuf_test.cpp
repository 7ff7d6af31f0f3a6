#include <lacuna/io/protobuf.h>

#include <gtest/gtest.h>

#include <utility>

namespace lacuna::test {
namespace {

// The expected bytes follow https://protobuf.dev/programming-guides/encoding.
TEST(Protobuf, WritesTheWireFormat) {
  using namespace std::string_literals;
  std::string written;
  ProtobufWriter out(written);
  const auto take = [&] { return std::exchange(written, {}); };
  out.message(3, [&] { out.integer(1, 150); });
  EXPECT_EQ(take(), "\x1a\x03\x08\x96\x01");
  out.integer(20, -2);
  EXPECT_EQ(take(), "\xa0\x01\xfe\xff\xff\xff\xff\xff\xff\xff\xff\x01");
  out.float32(2, 1);
  EXPECT_EQ(take(), "\x15\x00\x00\x80\x3f"s);
  out.float64(1, -2);
  EXPECT_EQ(take(), "\x09\x00\x00\x00\x00\x00\x00\x00\xc0"s);
  const std::string text(128, 'x');
  out.message(1, [&] { out.bytes(2, text); });
  EXPECT_EQ(take(), "\x0a\x83\x01\x12\x80\x01" + text);
}

}  // namespace
}  // namespace lacuna::test
