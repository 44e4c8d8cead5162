// Keeps one DSH runtime source alive, and does what each line of standard input asks.
import { createRequire } from "node:module";
import { createInterface } from "node:readline";
import { pathToFileURL } from "node:url";

const [packages, dataDir] = process.argv.slice(2);
const entry = createRequire(`${packages}/`).resolve("dsh-mnemon-source-runtime");
const { createRuntimeMemorySource } = await import(pathToFileURL(entry));
const source = createRuntimeMemorySource({ dataDir }).create({ sourceInstanceKey: "test", configuration: {} });

for await (const line of createInterface({ input: process.stdin })) {
  const input = JSON.parse(line);
  const request = input
    ? { mode: "mutate", operation: "mutate", confirmed: true, input }
    : { mode: "read", operation: "snapshot", input: {} };
  try {
    console.log(JSON.stringify(await source.manage({ ...request, scope: {} })));
  } catch (error) {
    console.log(JSON.stringify({ error: error.message }));
  }
}
