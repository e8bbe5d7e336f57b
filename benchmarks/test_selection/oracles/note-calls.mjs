// Collects the calls of one test file, and appends them to calls.jsonl.
import fs from "node:fs";
import { afterAll } from "vitest";

const called = new Set();
globalThis.loading = 0;
globalThis.noteCall = (place) => globalThis.loading || called.add(place);
afterAll((suite) => fs.appendFileSync("calls.jsonl", JSON.stringify([suite.name, [...called].sort()]) + "\n"));
