#include <lacuna/core/options.h>
#include <lacuna/io/number.h>

#include "io/tables.h"
#include "support/errors.h"

#include <gtest/gtest.h>

#include <cmath>

namespace lacuna::test {
namespace {

using namespace std::string_view_literals;
using testing::ElementsAre;
using testing::HasSubstr;

auto parsing(std::string_view bytes, const TableFormat& format = {}) {
  return [=] { table_of(bytes, format); };
}

// The last column, with -1 for a cell that is no number.
std::vector<double> last_numbers(std::string_view bytes, const TableFormat& format = {}) {
  const Table table = table_of(bytes, format);
  std::vector<double> numbers(table.rows());
  for (Index row = 0; row < table.rows(); ++row) {
    numbers[row] = table.number(row, table.cols() - 1).value_or(-1);
  }
  return numbers;
}

std::string as_utf16(std::u16string_view text, bool is_big_endian) {
  std::string bytes;
  for (const char16_t unit : text) {
    bytes += static_cast<char>(is_big_endian ? unit >> 8 : unit);
    bytes += static_cast<char>(is_big_endian ? unit : unit >> 8);
  }
  return bytes;
}

TEST(TableForms, AllGiveTheCleanTable) {
  const Grid clean{{"id", "x", "y"}, {"a", "1", ""}, {"b", "2", "3"}};
  for (const std::string_view form : {
           "id,x,y\na,1,\nb,2,3\n",
           "id,x,y\na,1,\nb,2,3",
           "id;x;y\r\na;1;\r\nb;2;3\r\n",
           "id\tx\ty\ra\t1\t\rb\t2\t3\r",
           "id|x|y\r\r\na|1|\r\r\nb|2|3\r\r\n",
           "\xef\xbb\xbf\"id\",\"x\",\"y\"\n\"a\",\"1\",\"\"\n\"b\",\"2\",\"3\"\n",
           " id , x ,y\t\n \"a\" , 1\xc2\xa0, \n\" b \",2 , 3\n",
           "\n\nid,x,y\n\na,1,\n  \nb,2,3\n\n\n",
           "id,x,y,,\na,1,,,\nb,2,3,,\n",
           "id,x,y,,\na,1,\nb,2,3,\n",
           "id,x,y\na,1,,\nb,2,3,\n",
           ",id,,x,y\n,a,,1,\n,b,,2,3\n",
           "sep=;\nid;x;y\na;1;\nb;2;3\n",
           "Survey\nExported on Monday, by Ann\n\nid,x,y\na,1,\nb,2,3\n",
           "Survey, 2020\nid;x;y\na;1;\nb;2;3\n",
           "Survey,,\n,,\nid,x,y\na,1,\nb,2,3\n",
           "Exported,2020-01-01,\nid,x,y\na,1,\nb,2,3\n",
           "# one, two, three\n# more\nid,x,y\na,1,\nb,2,3\n",
           "\"Survey\nid,x,y\na,1,\nb,2,3\n",
       }) {
    EXPECT_EQ(grid_of(form), clean) << form;
  }
}

TEST(TableForms, QuotesHideDelimitersAndLineEnds) {
  const Table table = table_of("a,b\n\"x,\"\"y\"\"\r\nz\",5\" disk\n\"Big\" Joe,\"\"\"\"\n");
  EXPECT_EQ(grid_of(table),
            (Grid{{"a", "b"}, {"x,\"y\"\r\nz", "5\" disk"}, {"\"Big\" Joe", "\""}}));
  EXPECT_EQ(table.where(1, 0), "t.csv:4: column 'a'");
  EXPECT_THAT(parsing("a,b\n1,2\n3,\"x\n4,5\n"), throws_with("t.csv:3", "never closes"));
  EXPECT_THAT(parsing("a,b\n1,\"x\n2,\"y\"\n"), throws_with("t.csv:2", "closing quote"));
}

TEST(TableForms, EncodingsGiveUtf8) {
  const Grid expected{{"Größe", "€"}, {"é", "1"}};
  EXPECT_EQ(grid_of("Größe,€\né,1\n"), expected);
  const Table windows = table_of("Gr\xf6\xdf\x65,\x80\n\xe9,1\n");
  EXPECT_EQ(grid_of(windows), expected);
  EXPECT_THAT(windows.notes(), ElementsAre(HasSubstr("Windows-1252")));
  for (const bool is_big : {false, true}) {
    EXPECT_EQ(grid_of(as_utf16(u"\ufeffGröße\t€\r\né\t1\r\n", is_big)), expected);
    EXPECT_EQ(grid_of(as_utf16(u"Größe\t€\r\né\t1\r\n", is_big)), expected);
    EXPECT_EQ(grid_of(as_utf16(u"\ufeffa\n😀", is_big)), (Grid{{"a"}, {"😀"}}));
  }
}

TEST(TableForms, DoubtfulEncodingsAreRefused) {
  EXPECT_THAT(parsing("a,b\né,1\n\xe9,2\n"), throws_with("t.csv:3", "data.table.encoding"));
  EXPECT_EQ(grid_of("a\né\n", {.encoding = Encoding::windows1252})[1][0], "Ã©");
  EXPECT_THAT(parsing("a\n\xe9\n", {.encoding = Encoding::utf8}), throws_with("t.csv:2", "UTF-8"));
  EXPECT_THAT(parsing("\xff\xfe\x61\0\n"sv), throws_with("cut off"));
  EXPECT_THAT(parsing("a,b\n1,\0\n"sv), throws_with("t.csv:2", "NUL"));
  EXPECT_THAT(parsing("PK\x03\x04...."), throws_with("Excel", "CSV"));
}

TEST(TableForms, EmptyRowsKeepPredictionsInLine) {
  const Table table = table_of("a,b\n1,2\n,\n\n3,4\n,\n");
  EXPECT_EQ(grid_of(table), (Grid{{"a", "b"}, {"1", "2"}, {"", ""}, {"3", "4"}, {"", ""}}));
  EXPECT_TRUE(table.is_empty_row(1));
  EXPECT_FALSE(table.is_empty_row(2));
  EXPECT_EQ(table.line(2), 5);
  EXPECT_EQ(grid_of("a\n1\n\n2\n\"\"\n\n\n"), (Grid{{"a"}, {"1"}, {""}, {"2"}, {""}}));
  EXPECT_EQ(grid_of("a,b"), (Grid{{"a", "b"}}));
  EXPECT_THAT(parsing(" \n\n"), throws_with("t.csv", "empty"));
}

TEST(TableForms, ALastRowOfTotalsIsPointedOut) {
  EXPECT_THAT(table_of("a,b\nx,1\nTOTAL:,1\n,\n").notes(), ElementsAre(HasSubstr("line 3")));
  EXPECT_THAT(table_of("a,b\ntotal,1\npartial,1\n").notes(), ElementsAre());
}

TEST(TableForms, RowIndicesAreMarkedUnnamed) {
  const Grid expected{{"column_1", "a", "b"}, {"0", "5", "6"}, {"1", "7", "8"}};
  for (const auto* form : {",a,b\n0,5,6\n1,7,8\n", "\"a\"\t\"b\"\n\"0\"\t5\t6\n\"1\"\t7\t8\n"}) {
    const Table table = table_of(form);
    EXPECT_EQ(grid_of(table), expected);
    EXPECT_TRUE(table.is_unnamed(0));
    EXPECT_FALSE(table.is_unnamed(1));
  }
  EXPECT_TRUE(table_of("Unnamed: 0,a\n0,5\n").is_unnamed(0));
  EXPECT_THAT(table_of(",column_1\n0,5\n").names(), ElementsAre("column_1_", "column_1"));
}

TEST(TableForms, RaggedRowsAndRepeatedNamesAreNamed) {
  EXPECT_THAT(parsing("a,b,c\n1,2,3\n4,5\n6,7,8\n"),
              throws_with("t.csv:3", "2 fields", "3 columns"));
  EXPECT_THAT(parsing("a,b\n1,2\n3,4,5\n"), throws_with("t.csv:3", "3 fields"));
  EXPECT_THAT(parsing("a,b\n1,2,3\n4,5,6\n7,8,9\n"), throws_with("t.csv:2", "3 fields"));
  EXPECT_THAT(parsing("a,b,c\n1,2\n4,5\n"), throws_with("t.csv:2", "2 fields"));
  // A stray comma has pushed 5 into the label's empty cell.
  EXPECT_THAT(parsing("x,y\n1,0\n2,5,\n3,1\n"), throws_with("t.csv:3"));
  EXPECT_THAT(parsing("a,b,a\n1,2,3\n"), throws_with("t.csv:1", "'a'", "columns 1 and 3"));
}

TEST(TableForms, TheHeaderIsFoundOrAskedFor) {
  EXPECT_THAT(table_of("Title\n\na,b\n1,2\n").notes(), ElementsAre(HasSubstr("skipped 2 lines")));
  EXPECT_THAT(table_of("Title\nland,2019,2020\nx,1,2\n").names(),
              ElementsAre("land", "2019", "2020"));
  EXPECT_THAT(table_of("0,1\n5,6\n").names(), ElementsAre("0", "1"));
  EXPECT_THAT(parsing("1.5,2\n3,4\n"), throws_with("t.csv:1", "data.table.header_line"));
  EXPECT_EQ(grid_of("1.5,2\n", {.header_line = 0}), (Grid{{"column_1", "column_2"}, {"1.5", "2"}}));
  EXPECT_EQ(grid_of("by,Ann\r\na,b\r\nc,d\r\n", {.header_line = 2}),
            (Grid{{"a", "b"}, {"c", "d"}}));
  EXPECT_THAT(parsing("a\n", {.header_line = 5}), throws_with("ends before line 5"));
}

TEST(TableForms, TheDelimiterIsFoundOrAskedFor) {
  EXPECT_THAT(table_of("Mass, kg;Height, m\n1,5;2,5\n").names(),
              ElementsAre("Mass, kg", "Height, m"));
  EXPECT_THAT(table_of("a,b\nx;y,1\nz;w,2\n").names(), ElementsAre("a", "b"));
  EXPECT_THAT(parsing("a;b,c\nd;e,f\n", {.key = "features.t"}),
              throws_with("features.t.delimiter"));
  EXPECT_THAT(table_of("a;b,c\nd;e,f\n", {.delimiter = ';'}).names(), ElementsAre("a", "b,c"));
}

TEST(DecimalMarks, AreSettledFromTheWholeColumn) {
  EXPECT_THAT(last_numbers("a;b\n1;1,250\n2;NA\n3;-0,5e1\n"), ElementsAre(1.25, -1, -5));
  EXPECT_THAT(last_numbers("a,b\n1,\"1,5\"\n2,3\n"), ElementsAre(1.5, 3));
  EXPECT_THAT(last_numbers("b\n1,5\n2,25\n"), ElementsAre(1.5, 2.25));
  EXPECT_THAT(last_numbers("a;b\n1;1.250\n"), ElementsAre(1.25));
  EXPECT_THAT(last_numbers("a;b\n1,5;1,250\n"), ElementsAre(1.25));
  EXPECT_THAT(last_numbers("a;b\n1,5;2.5\n"), ElementsAre(2.5));
  EXPECT_THAT(last_numbers("a;b\n1;1.234,5\n2;2.000\n"), ElementsAre(1234.5, 2000));
  EXPECT_THAT(last_numbers("a,b\n1,\"1,234.5\"\n2,\"2,000\"\n"), ElementsAre(1234.5, 2000));
}

TEST(DecimalMarks, TypesetNumbersAreRead) {
  EXPECT_THAT(last_numbers("a;b\n1;\u22121\u00a0234,567\n2;12 000\n3;12 34\n4;\u22122\n"),
              ElementsAre(-1234.567, 12000, -1, -2));
  EXPECT_THAT(last_numbers("b\n1'234'567.5\n5'11\n"), ElementsAre(1234567.5, -1));
}

TEST(DecimalMarks, AmbiguityNamesTheKeyThatSettlesIt) {
  for (const auto* form : {"a;b\n1;1,234\n2;5\n", "a,b\n1.5,\"1,234\"\n", "a;b\n1,5;1.234\n",
                           "a;b\n1;1,5\n2;2.5\n", "a;b\n1;1.234\n2;2,5\n"}) {
    EXPECT_THAT([&] { last_numbers(form); },
                throws_with("t.csv:2: column 'b'", "data.table.decimal"))
        << form;
    EXPECT_EQ(table_of(form).number_if_clear(0, 1), std::nullopt);
  }
  EXPECT_THAT(last_numbers("a;b\n1;1,234\n", {.decimal = ','}), ElementsAre(1.234));
  EXPECT_THAT(last_numbers("a;b\n1;1,234\n", {.decimal = '.'}), ElementsAre(1234));
}

TEST(Numbers, AreWholeCellsOrNothing) {
  EXPECT_EQ(parse_number("+.5e1"), 5);
  EXPECT_EQ(parse_number("0.1"), 0.1);
  EXPECT_EQ(parse_number("-1e999"), -INFINITY);
  EXPECT_TRUE(std::isnan(parse_number("NaN").value_or(0)));
  for (const auto* word :
       {"", "+", "+-1", ".", "1e", "1.2.3", "0x10", "1 2", "1,5", "5%", "Nancy"}) {
    EXPECT_EQ(parse_number(word), std::nullopt) << word;
  }
  EXPECT_EQ(parse_grouped_number("-1,234,567.5", '.'), -1234567.5);
  for (const auto* word : {"1,23", "0,123", "1234,567", ",123", "1,2345", "1,234e3"}) {
    EXPECT_EQ(parse_grouped_number(word, '.'), std::nullopt) << word;
  }
}

TEST(TableFormatKeys, AreReadFromAConfig) {
  Options options{
      {"delimiter", "tab"}, {"decimal", ","}, {"encoding", "CP1252"}, {"header_line", 3}};
  const TableFormat format = read_table_format(options);
  EXPECT_EQ(format.delimiter, '\t');
  EXPECT_EQ(format.decimal, ',');
  EXPECT_EQ(format.encoding, Encoding::windows1252);
  EXPECT_EQ(format.header_line, 3);
  for (const auto* key : {"delimiter", "decimal", "encoding"}) {
    Options wrong{{key, "x"}};
    EXPECT_THAT([&] { read_table_format(wrong); }, throws_with(key, "'x'"));
  }
}

}  // namespace
}  // namespace lacuna::test
