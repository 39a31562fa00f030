import assert from "node:assert/strict";
import { after, test } from "node:test";
import { generateProfile, launch, must, partRows, withPage } from "./browser.js";

// More listings than the page has room for. Loop 200001 is the hottest.
generateProfile("job.db", 1200, 16);
must("nestprof report job.db -o job.html");
const omitted = must("grep -o '\"omitted\":[^]]*' job.html").match(/\d+/g);
const browser = await launch();
after(() => browser.close());

test("the hottest loop keeps its listings", () =>
  withPage(browser, "job.html#loop=200001", async (page) => {
    assert.equal((await partRows(page, "Assembly")).length, 40);
  }));

test("functions do not crowd loops out", () => {
  const omittedLoops = omitted.filter((id) => id >= 200000);
  assert.ok(omittedLoops.length < 1200 - 300, `${omittedLoops.length} of 1200 left out`);
});

test("a loop that found no room says how to see it, and that works", async () => {
  const loop = omitted.at(-1);
  await withPage(browser, `job.html#loop=${loop}`, async (page) => {
    const advice = await page.locator("dialog .notice").textContent();
    must(`${advice.slice(advice.indexOf("nestprof report"))} -o one.html`);
  });
  await withPage(browser, "one.html", async (page) => {
    assert.ok((await partRows(page, "Source")).length > 0);
  });
});
