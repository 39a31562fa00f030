// Names, paths, source and command lines stay text, as each format's own readers judge it.
// tests/e2e/page/safety_test.js does the same in a browser.

#include "tests/e2e/job.h"

namespace nestprof::test {
namespace {

using testing::AllOf;
using testing::HasSubstr;
using testing::Not;

// Valid in a file's name, a comment and a symbol.
const std::string kMarkup = "=1+1|`tick`<script>*bold*[a](b)";
const std::string kControls = "\x1b[31m\x1b]0;title\a";

class HostileText : public Job {
 protected:
  void SetUp() override {
    must("markup=" + quote(kMarkup) + " controls=" + quote(kControls) + R"sh(
      name="$markup$controls"$'\n'"# next"
      {
        echo 'volatile double sink;'
        echo '__attribute__((noinline)) void renamed(void) { for (int i = 0; i < 40000000; ++i) {'
        echo "  sink /= 3; // </script> $markup$controls"
        echo '} }'
        echo 'int main(void) { renamed(); }'
      } > plain.c
      gcc -O2 -g plain.c -o "$name"
      nestprof run -o job.db --label "$name" -- "./$name" "</script>$name" 2> summary.txt
      # No compiler takes these, but a profile may hold any.
      hex=$(printf %s "$name" | od -An -v -tx1 | tr -d ' \n')
      sqlite3 -bail job.db "
        UPDATE scope SET name = replace(name, 'renamed', CAST(x'$hex' AS TEXT));
        UPDATE source_loop SET function = CAST(x'$hex' AS TEXT);
        UPDATE source_file SET path = replace(path, 'plain', CAST(x'$hex' AS TEXT))")sh");
    loop_ = where(table("loops"), "kind", "loop").at(0).text("id");
  }

  // The whole report, one loop's, and the tables with users' text.
  std::string reports(const std::string& format, const std::string& reader = "cat") const {
    return must("set -o pipefail; for what in '' '--loop " + loop_ +
                "' '--table '{summary,loops,hotspots,source,assembly,calls,libraries,findings}; do"
                "  nestprof report job.db $what --format " +
                format + " | " + reader + "; done");
  }

  std::string loop_;
};

TEST_F(HostileText, NoControlCharacterReachesATerminal) {
  const std::string text = reports("text") + must("cat summary.txt");
  EXPECT_THAT(text, HasSubstr("</script> " + kMarkup));
  EXPECT_THAT(text, Not(testing::ContainsRegex("[\x1b\a\r]|\n# next")));
}

TEST_F(HostileText, MarkdownRendersThemAsTheyWereWritten) {
  const std::string html = reports("md", "cmark-gfm --unsafe -e table -e strikethrough");
  EXPECT_THAT(html, HasSubstr("&lt;/script&gt; =1+1|`tick`&lt;script&gt;*bold*[a](b)"));
  EXPECT_THAT(html, Not(testing::ContainsRegex("<(/?script|code|em|a )|<h1>next|[\x1b\a]")));
  // A row that was cut in two would leave the table.
  EXPECT_THAT(html, Not(HasSubstr("<p>|")));
}

TEST_F(HostileText, CsvHasWholeRowsAndNoFormula) {
  const std::string verdicts = reports("csv", R"(python3 -c '
import csv, sys
header, *rows = csv.reader(sys.stdin)
for row in rows:
    print("whole" if len(row) == len(header) else "broken")
    for cell in row:
        if cell.startswith("="): print("formula")
        if cell.startswith(chr(39) + "=1+1|") and "\n# next" in cell: print("guarded")')");
  EXPECT_THAT(verdicts, AllOf(HasSubstr("whole"), HasSubstr("guarded"), Not(HasSubstr("broken")),
                              Not(HasSubstr("formula"))));
}

TEST_F(HostileText, JsonHasThemUnchanged) {
  EXPECT_EQ(summary().text("label"), kMarkup + kControls + "\n# next");
}

}  // namespace
}  // namespace nestprof::test
