// Runs entry 0 of each level's known answers in the WebAssembly build of velo-bare.
import assert from "node:assert/strict";
import { readFileSync } from "node:fs";

const secretPrefixes = { 1: 0xc748cc2121532efen, 3: 0xfee9450f15a1a26bn, 5: 0xe1e29c8d115dcbe5n };

const { instance } = await WebAssembly.instantiate(readFileSync(process.argv[2]));
for (const [level, expected] of Object.entries(secretPrefixes)) {
  assert.equal(BigInt.asUintN(64, instance.exports.velo_known_answer(Number(level))), expected);
  console.log(`wasm32: level ${level} gives the known answer`);
}
