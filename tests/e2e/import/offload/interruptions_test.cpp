#include "tests/e2e/job.h"

namespace nestprof::test {
namespace {

using testing::ElementsAre;
using testing::IsEmpty;

const std::string kMap = R"(ACC: Start transfer 1 items from a.f90:3
ACC:   Trans 1
ACC:       Simple transfer of 'x(:)' (4096 bytes)
ACC:            allocate (4096 bytes)
ACC:            add to present table index 0: host 1000 to 2000, acc 7000
ACC: End transfer (to acc 0 bytes, to host 0 bytes)
)";
const std::string kUpload =
    "upload CUDA data  file=a.c function=f line=3 device=0 variable=x bytes=64";

class Interrupted : public Job {
 protected:
  // The kinds of the log's findings.
  std::vector<std::string> findings_of(const std::string& log) const {
    folder_.write("job.log", log);
    must("nestprof import job.log -o job.db --force");
    return column(table("findings"), "kind");
  }
};

TEST_F(Interrupted, AJobThatDidNotReachItsEndHasNoLeaks) {
  EXPECT_THAT(findings_of(kMap), ElementsAre("never-released"));
  const char* const torn_block =
      "ACC: Start transfer 1 items from a.f90:9\nACC:   Trans 1\nACC:      remove accStep 1\n "
      "7000\n"
      "ACC: End transfer (to acc 0 bytes, to host 0 bytes)\n";
  for (const char* end :
       {"slurmstepd: error: *** STEP 1.0 ON n1 CANCELLED AT 12 DUE TO TIME LIMIT ***\n",
        "srun: error: n1: task 0: Segmentation fault\n", "2591277.83", "AC", torn_block}) {
    EXPECT_THAT(findings_of(kMap + end), IsEmpty()) << end;
    EXPECT_EQ(summary().text("complete"), "false") << end;
  }
}

TEST_F(Interrupted, OutputAtEitherEndOfALineChangesNothing) {
  findings_of(
      "OpenACC: on...ACC: Start transfer 1 items from a.c:3Time: 12\n"
      "ACC:       allocate, copy to acc 'x' (64 bytes)Step 1\n"
      "ACC: End transfer (to acc 64 bytes, to host 0 bytes)\nval acc: 0.9");
  const JsonRow row = table("data").at(0);
  EXPECT_EQ(row.text("file") + row.text("line") + row.text("variable"), "a.c3x");
  EXPECT_EQ(row.number("bytes_to_device"), 64);
  EXPECT_EQ(summary().text("complete"), "true");
}

TEST_F(Interrupted, ANumberThatOutputHasBrokenIsNotBelieved) {
  findings_of(kUpload + "\n" + kUpload + "Step 1\n00\n");
  EXPECT_EQ(sum(table("data"), "bytes_to_device"), 64);
  EXPECT_EQ(summary().text("complete"), "false");
}

TEST_F(Interrupted, ErrorsThatTheProgramOrTheRuntimePrintsAreFindings) {
  for (const char* error : {"CUDA error: an illegal memory access was encountered",
                            "FATAL ERROR: CUDA_ERROR_OUT_OF_MEMORY",
                            "Out of memory allocating 800 bytes of device memory"}) {
    EXPECT_THAT(findings_of(kUpload + "\n" + error), ElementsAre("failed-call")) << error;
  }
  EXPECT_THAT(findings_of(kUpload + "\nCUDA error: no error\n"), IsEmpty());
}

}  // namespace
}  // namespace nestprof::test
