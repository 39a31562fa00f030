import assert from "node:assert/strict";
import { after, test } from "node:test";
import { build, cells, launch, must, table, withPage } from "./browser.js";

const browser = await launch();
after(() => browser.close());

function onPageOf(command, use) {
  must(`nestprof run --quiet --force -o job.db -- ${command}; nestprof report job.db -o job.html`);
  return withPage(browser, "job.html", use);
}

test("an MPI job has its call sites, and its heat map has the time in MPI", () => {
  must(`mpicc.mpich -O2 -g "$HERE/programs/late_rank.c" -o late_rank`);
  return onPageOf("mpirun.mpich -n 2 ./late_rank", async (page) => {
    assert.ok((await cells(page, "mpi", "function")).includes("MPI_Barrier"));
    assert.equal(await page.locator(".heat").getByText("[MPI calls]").count(), 1);
  });
});

test("an OpenACC job has its data clauses", () => {
  must(`gcc -O2 -g -fopenacc -foffload=disable "$HERE/../../../examples/gpu/diffuse.c" -o diffuse`);
  return onPageOf("./diffuse", async (page) => {
    const rows = await page.locator('[data-grid="data"] [data-row]').allTextContents();
    assert.equal(rows.length, table("job.db", "data").length);
    assert.ok(
      rows.some((row) => /copyin.*conductivity/.test(row)),
      rows.join(),
    );
  });
});

test("a GPU job has what ran while the GPU was idle", () =>
  onPageOf(`'${build}/tests/doubles/gpu_reporter' GPU-a`, async (page) => {
    await page.getByRole("link", { name: "GPU", exact: true }).click();
    assert.match(await page.locator("#gpu").innerText(), /not_yet_ported/);
  }));
