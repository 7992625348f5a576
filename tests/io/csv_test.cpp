#include <locale>

#include "llas/io/csv.hpp"
#include "support/files.hpp"
#include "support/tensors.hpp"

namespace testing::csv {
namespace {

using llas::CsvOptions;
using Names = std::vector<std::string>;

const std::string fixtures = FIXTURES "/";

template <class T = double>
llas::CsvTable<T> load_text(const std::string& text, const CsvOptions& options = {}) {
  const TemporaryFolder folder;
  const std::string path = folder.write("x.csv", text);
  std::filesystem::last_write_time(path, {});  // a fresh file makes its reader wait
  return llas::load_csv_table<T>(path, options);
}

template <class T>
std::string saved_text(const Tensor<T>& x, const llas::CsvSaveOptions& options = {}) {
  const TemporaryFolder folder;
  llas::save_csv(folder / "x.csv", x, options);
  return read_file(folder / "x.csv");
}

/// The table as "names: row / row", or else the error.
std::string outcome(const std::string& text, const CsvOptions& options) {
  std::ostringstream out;
  out.precision(12);
  const std::string error = error_of([&] {
    const auto [values, names] = load_text(text, options);
    for (const std::string& name : names) out << name << (&name == &names.back() ? ": " : "|");
    for (Index i = 0; i < values.size(); ++i) {
      out << (i == 0 ? "" : i % values.shape(1) == 0 ? " / " : " ") << values.data()[i];
    }
  });
  return error + out.str();
}

struct Example {
  const char* text;
  const char* expected;
  CsvOptions options{};
};

void check_loads(const std::vector<Example>& examples) {
  for (const Example& example : examples) {
    INFO(std::string(example.text));
    CHECK(outcome(example.text, example.options) == example.expected);
  }
}

void check_refusals(const std::vector<Example>& examples) {
  for (const Example& example : examples) {
    const std::string result = outcome(example.text, example.options);
    INFO(std::string(example.text), "\ngives: ", result);
    CHECK(result.find(std::string("as a CSV file: ") + example.expected) != result.npos);
  }
}

TEST_CASE("the tables of pandas, NumPy and Python's csv module load") {
  const Tensor<double> expected{{1.5, -2, 1200.25}, {0.125, NAN, 3}, {4, 5e-7, 6}};
  for (const char* name : {"pandas.csv", "pandas_european.csv", "savetxt.csv"}) {
    const auto table = llas::load_csv_table<double>(fixtures + name);
    require_values(table.values, expected);
    CHECK(table.names == Names{"a", "b", "c"});
  }
  require_values(llas::load_csv<double>(fixtures + "pandas_numbered.csv"), expected);
  require_values(llas::load_csv<double>(fixtures + "excel.csv", {.columns = {"a", 2, "C"}}),
                 expected);
  CHECK_ERROR(llas::load_csv<double>(fixtures + "excel.csv"), "line 4: 'said");
}

TEST_CASE("the first release's table still loads") {
  const auto table = llas::load_csv_table<double>(fixtures + "release1.csv");
  require_values(table.values, {{0.5, -2}, {INFINITY, NAN}});
  CHECK(table.names == Names{"größe, \"cm\"", "=1+1"});
}

TEST_CASE("a table's layout is found") {
  check_loads({
      {"7", "7"},
      {"1,2\r3,4\r", "1 2 / 3 4"},
      {"1,0.5\n2,0.25\n", "1 0.5 / 2 0.25"},
      {"1|2\n3|4", "1 2 / 3 4"},
      {"  1 \t 2 # note\n# more\n3   4\n", "1 2 / 3 4"},
      {"sep=:\na:b\n1:2\n", "a|b: 1 2"},
      {"Report 2024\n1,2\n3.5,4\n", "1 2 / 3.5 4"},
      {"Results of run 3\nx y\n1 2\n", "x|y: 1 2"},
      {"Sales, north\n\nx,y\n1,2\n", "x|y: 1 2"},
      {"Sales, by region\nYear,2024\nx,y,z\n1,2,3\n", "x|y|z: 1 2 3"},
      {"\"Best\" runs\nx,y\n(m),[s]\n1,2\n\nSource: a survey of 2024\n", "x|y: 1 2"},
      {"Title\n\nmy value\n1\n\n2\n\"\"\n", "my value: 1 / 2 / nan"},
      {"x1\n1\n", "x1: 1"},
      {"a,b\n1,2,\n3,4\n,,\n", "a|b: 1 2 / 3 4"},
      {"a,b,\n1,2,\n3,4,5\n6,7,\n", "a|b|: 1 2 nan / 3 4 5 / 6 7 nan"},
      {"a,b\nNA,null\n,2\n", "a|b: nan nan / nan 2"},
      {"NA,NA\n1,2\n", "nan nan / 1 2"},
      {"a,b\nTrue,false\n", "a|b: 1 0"},
      {"\"\",\"a\"\n\"r1\",5\n", "a: 5"},
      {",0,1\nr,5,6\ns,7,8\n", "0|1: 5 6 / 7 8"},
      {"0,1,2\n3,4,5\n", "0 1 2 / 3 4 5"},
      {"0\n1\n1\n", "0 / 1 / 1"},
      {"0,1\n5,6\n", "0|1: 5 6", {.header_rows = 1}},
      {"0,1\n5,6\n", "0 1 / 5 6", {.header_rows = 0}},
      {"a,b\nm,s\n1,2\nTotal,2\n", "a|b: 1 2", {.header_rows = 2, .footer_rows = 1}},
      {"\"open\n9,9\n1,2\n", "1 2", {.skip_lines = 2}},
      {"5.1,3.5,setosa\n4.9,3,setosa\n", "3.5 5.1 / 3 4.9", {.columns = {1, 0}}},
      {"land,2019,2020\nPeru,1,2\n", "2020: 2", {.columns = {"2020"}}},
      {"Ann,NA\nBob,5\n", "nan / 5", {.columns = {1}, .header_rows = 0}},
      {"id,n\n#1,5\n#2,6\n", "n: 5 / 6", {.columns = {1}}},
      {"where,n\nRoom 101 A,5\nRoom 102 B,6\n", "n: 5 / 6", {.columns = {1}}},
      {"x,y,tags\n1,2,a;b\n3,4,c;d\n", "x: 1 / 3", {.columns = {0}}},
      {"Ann;Lee;Oslo;1,5\nBo;Li;Rome;2,5\n", "1.5 / 2.5", {.columns = {3}}},
      {"k,n\na,1\nTotal,1\n", "n: 1 / 1", {.columns = {1}, .footer_rows = 0}},
  });
}

TEST_CASE("numbers are read in the file's notation") {
  check_loads({
      {"1,5;2\n1,234;-3e2\n", "1.5 2 / 1.234 -300"},
      {"1.200,5;12.000\n", "1200.5 12000"},
      {"1\u00A0200,5;1 000\n", "1200.5 1000"},
      {"1'200.5;+2\n\u22123;.5\n", "1200.5 2 / -3 0.5"},
      {"\"1,234\",2.5\n", "1234 2.5"},
      {"\"1,5\",\"2,25\"\n", "1.5 2.25"},
      {"1.234,2\n", "1.234 2"},
      {"1.234;0.125\n", "1.234 0.125"},
      {"1,234;5\n", "1234 5", {.decimal_mark = '.'}},
      {"1,234;5\n", "1.234 5", {.decimal_mark = ','}},
      {"x\n1,5\n2\n", "x: 1.5 / 2", {.separator = ';'}},
  });
}

TEST_CASE("doubt and damage are named with their line") {
  check_refusals({
      {"1.5x,2,3\n4,5,6\n", "line 1: '1.5x' in column 0"},
      {"O.5,2\n4,5\n", "line 1: 'O.5'"},
      {"$1,$2\n4,5\n", "line 1: the row with '$1'"},
      {"1.5x\n2\n", "line 1: the row with '1.5x'"},
      {"about 5\n2\n", "line 1: the row with 'about 5'"},
      {"1;2\n3,4\n5,6\n7,8\n", "line 1: the row with '1;2'"},
      {"x\nabc\n2\n", "line 2: 'abc'"},
      {"a,b\n?,?\n1,2\n", "line 2: '?'"},
      {"a,b\n#DIV/0!,2\n1,2\n", "line 2: '#DIV/0!' in column 'a'"},
      {"Ann,5x\nBob,5\n", "line 1: the row with '5x'", {.columns = {1}}},
      {"Ann,NA\nBob,5\n", "line 1: the row with 'Ann'", {.columns = {1}}},
      {"k,n\nAnn,absent\nBob,5\n", "line 2: 'absent'", {.columns = {1}}},
      {"k,n\na,1\n# 2,5\nb,3\n", "line 3: the comment", {.columns = {1}}},
      {"0,1,2\n0.5,1.5,2.5\n", "line 1: its numbers could be the names"},
      {"land,2019,2020\nPeru,1,2\n", "line 1: its numbers could be", {.columns = {1}}},
      {"a,b\n1,2\n3\n4,5\n", "line 3: it has 1 cell, but the table has 2 columns"},
      {"a,b\n1,2\n3,4,5\n6,7\n", "line 3: it has 3 cells"},
      {"a,b\n1,5,2,5\n", "line 1: it has 2 names"},
      {"Title,\n0,1\n5,6\n",
       "line 2: its numbers could be the names of the columns; set skip_lines to 1"},
      {"1,05\n2,5\n", "line 2: '2,5' could be one number or several"},
      {"x\n1,5\n2,5\n", "line 3: '2,5' could be one number or several"},
      {"a,b\n1,2\nnote\n3,4\n", "line 3: the text 'note' stands between"},
      {"a,b\n1,2\nx3.5,\n", "line 3: 'x3.5'"},
      {"x1.5,,\n1,2,3\n", "line 1: the row with 'x1.5'"},
      {"abc,NA,NA\n1,2,3\n", "line 1: the row with 'abc'"},
      {"New York City 5 6\nRome 1 2\nOslo 3 4\n", "line 1: ", {.columns = {1}}},
      {"a,b\n\nbad,bad\n\n1,2\n", "line 3: 'bad'"},
      {"nm,400,500\n1,2,3\n", "line 1: its numbers could be", {.columns = {1}}},
      {",400,500\n0,2,3\n1,4,5\n", "line 1: its numbers could be"},
      {"a,b\n1,2\na,b\n3,4\n", "line 3: 'a'"},
      {"a,b\r\n1,2\r\nTotal,2\r\n", "line 3: 'Total' in column 'a' is not a number; footer_rows"},
      {"k,n\na,1\nTotal,1\n", "line 3: the row with 'Total'", {.columns = {1}}},
      {"k,n\na,1\nSource: x,\n", "line 3: the row with 'Source: x'", {.columns = {1}}},
      {"k,n\n1,1\n2,4\n,5\n", "line 4: the row holds the sums"},
      {"a;b\n1,234;5\n", "line 2: '1,234' in column 'a' could have decimals or thousands"},
      {"a;b\n1.234;5\n", "line 2: '1.234' in column 'a' could have"},
      {"a,b\n\"1,234\",5\n", "line 2: '1,234' in column 'a' could have"},
      {"1.234\t2\n1,5\t3\n", "line 1: '1.234' in column 0 (counted from 0) could have"},
      {"a;b\n1,5;2\n2.5;3\n",
       "line 3: '2.5' in column 'a' has another decimal mark than '1,5' on line 2"},
      {"a,b\n1,1e999\n", "line 2: '1e999' in column 'b' is beyond the range"},
      {"a,b\n1,2\n3,\"4\n", "line 3: a quote opens here and never closes"},
      {"n,t\n1,\"a\n2,b\n3,\"c\"\n", "line 2: a stray quote", {.columns = {0}, .separator = ','}},
      {"n,t\n1,\"a\nb\"\nx,c\n", "line 4: 'x'", {.columns = {0}}},
      {"a,b\n", "it has no row of numbers"},
      {"\n \n", "it has no rows of data"},
      {"caf\xE9,b\n1,2\n", "it is not UTF-8"},
      {"PK\3\4", "it is a ZIP archive"},
      {"<html>\n1,2\n", "it is an HTML page"},
      {"a,b\n1,2\n", "it has no column 'c'; its columns are: 'a', 'b'", {.columns = {"c"}}},
      {"a,b\n1,2\n", "it has no column 2", {.columns = {2}}},
      {"a,a\n1,2\n", "two columns are named 'a'", {.columns = {"a"}}},
      {"1,2\n", "it has no header", {.columns = {"a"}}},
  });
  CHECK_ERROR(load_text(std::string("\xFF\xFE"
                                    "1\0",
                                    4)),
              "UTF-16");
  CHECK_ERROR(load_text("1", {.separator = '"'}), "cannot be a separator");
  CHECK_ERROR(load_text("1", {.footer_rows = -1}), "negative");
}

TEST_CASE("integers keep their value") {
  CHECK(load_text<Index>("9007199254740993").values.item() == (Index{1} << 53) + 1);
  require_values(load_text<Index>("1.2e+01,-3.0").values, {{12, -3}});
  CHECK_ERROR(load_text<Index>("1,2\n3,\n"),
              "line 2: '' in column 1 (counted from 0) is a missing");
  for (const char* text : {"1.5", "nan", "9007199254740993.0", "9223372036854775808"}) {
    CHECK_ERROR(load_text<Index>(text), "would change as int64");
  }
  CHECK_ERROR(load_text<llas::Float16>("70000"), "beyond the range of float16");
}

TEST_CASE("any mix of habits gives the clean numbers, and one typo never costs a row") {
  Random random(1);
  for (int round = 0; round < 300; ++round) {
    const Shape shape{random.between(1, 6), random.between(2, 4)};
    const char separator = random.pick({',', ';', '\t', '|', ' '});
    const std::string mark = separator == ';' && random.coin() ? "," : ".";
    const std::string end = random.pick({"\n", "\r\n", "\r", "\r\r\n"});
    const std::string quote = random.pick({"", "", "\""});
    const std::string row_end = (random.coin() ? std::string(1, separator) : "") + end;
    const Index typo = random.coin() ? random.between(0, shape.numel() - 1) : -1;
    std::string text = random.pick({"", "\xEF\xBB\xBF"});
    if (random.coin())
      text += random.pick({"Report", "Data of May 2024", "# Run 1, 2"}) + end + end;
    const bool has_header = random.coin();
    for (Index i = 0; has_header && i < shape[1]; ++i) {
      text += quote + "c" + std::to_string(i) + quote +
              (i + 1 < shape[1] ? std::string(1, separator) : row_end);
    }
    Tensor<double> expected(shape);
    for (Index i = 0; i < shape.numel(); ++i) {
      const Index whole = random.between(0, 2000);
      expected.data()[i] = static_cast<double>(whole) + 0.25;
      text += quote + (i == typo ? random.pick({"x", "O", "?", "1-"}) : "") +
              std::to_string(whole) + mark + "25" + quote;
      text += (i + 1) % shape[1] > 0 ? std::string(1, separator) : row_end;
      if ((i + 1) % shape[1] == 0 && random.coin()) text += row_end;
    }
    INFO(text);
    if (typo >= 0) {
      CHECK_ERROR(load_text(text), "line ");
    } else {
      require_values(load_text(text).values, expected);
    }
  }
}

struct GroupedDigits : std::numpunct<char> {
  [[nodiscard]] char do_decimal_point() const override { return ','; }
  [[nodiscard]] std::string do_grouping() const override { return "\3"; }
};

TEST_CASE("a saved table has the shortest digits, in any locale") {
  const std::locale old = std::locale::global({std::locale(), new GroupedDigits});
  const Tensor<double> x{{0.1, 1234}, {-NAN, 5e-324}};
  CHECK(saved_text(x, {.header = {"a", "b"}}) == "a,b\n0.1,1234\nnan,5e-324\n");
  CHECK(saved_text(x.transpose(), {.separator = ';', .decimal_mark = ','}) ==
        "0,1;nan\n1234;5e-324\n");
  CHECK(saved_text(x.select(0, 0).astype<llas::Float16>()) == "0.1\n1234\n");
  CHECK(load_text("0.1,1234.5").values(0, 1) == 1234.5);
  std::locale::global(old);
  CHECK_ERROR(saved_text(x, {.header = {"a"}}), "1 names for 2 columns");
  CHECK_ERROR(saved_text(x, {.header = {"a", "\xE9"}}), "not UTF-8");
  CHECK_ERROR(saved_text(x, {.separator = '1'}), "separator");
  CHECK_ERROR(saved_text(x.unsqueeze(0)), "neither one axis nor two");
}

TEST_CASE("a saved table gives back the same bits") {
  Random random(2);
  for (int round = 0; round < 60; ++round) {
    Tensor<double> x(random.between(1, 9), random.between(1, 4));
    for (double& value : x) {
      value = round % 2 == 0 ? static_cast<double>(random.between(0, 2))
                             : std::ldexp(random.value<double>(),
                                          static_cast<int>(random.between(-1070, 1020)));
    }
    const std::string text = saved_text(x, {.separator = random.pick({',', ';', '\t', '|', ' '}),
                                            .decimal_mark = random.pick({'.', ','})});
    INFO(text);
    require_values(load_text(text).values, x);
  }
  require_values(load_text(saved_text(Tensor<Index>{{0, 1}, {5, 6}})).values, {{0, 1}, {5, 6}});
  Tensor<llas::Float16> halves(0x7C01, 1);
  for (std::uint16_t bits = 0; bits <= 0x7C00; ++bits) halves(bits, 0).bits = bits;
  CHECK(llas::array_equal(load_text<llas::Float16>(saved_text(halves)).values, halves));
}

TEST_CASE("saved names stay text") {
  const Tensor<double> x{{5, 6}, {7, 8}};
  CHECK(saved_text(x, {.header = {"=A1", "b"}}).starts_with("\"'=A1\",\"b\"\n"));
  for (const Names& names : {Names{"2019", "2020"}, Names{"a,\"b\"\nc", "'q"}, Names{"# n", " x"},
                             Names{"nan", "NA"}, Names{"sep=;", "-1"}, Names{"1,5", "2,5"}}) {
    const auto table = load_text(saved_text(x, {.header = names}));
    CHECK(table.names == names);
    require_values(table.values, x);
  }
}

}  // namespace
}  // namespace testing::csv
