// Prints, as JSON, what a large profile's page costs to write, to mail and to use.

import { statSync } from "node:fs";
import { join } from "node:path";
import { folder, generateProfile, launch, must, withPage } from "../../e2e/page/browser.js";

const ROUNDS = 5;

// In the page. Each time, in seconds, ends with the frame that shows the result.
async function useThePage() {
  const painted = () => new Promise((done) => requestAnimationFrame(() => setTimeout(done)));
  const timed = async (act) => {
    const start = performance.now();
    await act();
    await painted();
    return (performance.now() - start) / 1000;
  };
  const tree = document.querySelector('[data-grid="loops"]');
  const field = tree.querySelector("input");
  await painted();
  return {
    usable_s: performance.now() / 1000, // since the browser was asked for the file
    unfold_s: await timed(() => tree.querySelector(".tools button").click()),
    sort_s: await timed(() => tree.querySelector('[data-key="max_time"] button').click()),
    search_s: await timed(() => {
      field.value = "loop";
      field.dispatchEvent(new Event("input"));
    }),
    open_s: await timed(() => {
      location.hash = "loop=200001";
      return new Promise((done) => addEventListener("hashchange", done));
    }),
  };
}

generateProfile("large.db", 10000, 4096);
const times = must("TIMEFORMAT='%U %S'; { time nestprof report large.db -o large.html; } 2>&1");
const figures = {
  write_cpu_s: times.split(" ").reduce((sum, time) => sum + Number(time), 0),
  megabytes: statSync(join(folder, "large.html")).size / 1e6,
};

const browser = await launch();
const rounds = [];
while (rounds.length < ROUNDS) {
  await withPage(browser, "large.html", async (page) =>
    rounds.push(await page.evaluate(useThePage)),
  );
}
await browser.close();
for (const name of Object.keys(rounds[0])) {
  figures[name] = rounds.map((round) => round[name]).sort((a, b) => a - b)[ROUNDS >> 1];
}
console.log(JSON.stringify(figures));
