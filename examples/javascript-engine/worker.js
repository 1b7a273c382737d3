// A script engine for JavaScript: scalar functions of numbers, booleans, text, bytes and containers.
"use strict";

const fs = require("node:fs");
const vm = require("node:vm");

const [REQUESTS, REPLIES] = [3, 4];

function readExactly(length) {
  const bytes = Buffer.alloc(length);
  for (let at = 0; at < length; ) {
    const read = fs.readSync(REQUESTS, bytes, at, length - at, null);
    if (read === 0) process.exit(0);
    at += read;
  }
  return bytes;
}

function decode(bytes) {
  let at = 0;
  const take = (length) => bytes.subarray(at, (at += length));
  const count = () => take(4).readUInt32LE();
  const text = () => take(count()).toString();
  const many = (read) => Array.from({ length: count() }, read);
  const value = () => {
    const tag = take(1).toString();
    if (!(tag in readers)) throw new TypeError("this engine takes no decimals, dates or times");
    return readers[tag]();
  };
  // A number where that is exact, and otherwise a BigInt.
  const integer = (big) => (Number.isSafeInteger(Number(big)) ? Number(big) : big);
  const readers = {
    N: () => null,
    T: () => true,
    F: () => false,
    "?": () => take(1)[0] !== 0,
    i: () => take(4).readInt32LE(),
    q: () => integer(take(8).readBigInt64LE()),
    n: () => integer(BigInt(text())),
    f: () => take(4).readFloatLE(),
    d: () => take(8).readDoubleLE(),
    s: text,
    b: () => take(count()),
    "[": () => many(value),
    "(": () => many(value),
    "{": () => many(value),
    M: () => Object.fromEntries(many(() => [value(), value()])),
    P: () => many(readers[take(1).toString()]),
    S: () => (count(), text().split("\0")),
    H: () => {
      const [holes, list] = [value(), value()];
      for (const hole of holes) list[hole] = null;
      return list;
    },
    Z: () => {
      const columns = value();
      return columns[0].map((_, row) => columns.map((column) => column[row]));
    },
    G: () => {
      const [lengths, rows] = [value(), value()];
      let start = 0;
      return lengths.map((length) => rows.slice(start, (start += length)));
    },
  };
  return value();
}

function tagged(tag, size, write, number) {
  const bytes = Buffer.alloc(1 + size, tag);
  bytes[write](number, 1);
  return bytes;
}

const counted = (tag, count, parts) => Buffer.concat([tagged(tag, 4, "writeUInt32LE", count), ...parts]);
const sized = (tag, bytes) => counted(tag, bytes.length, [bytes]);

// A result that is written at once, since the script may refill it for the next row.
class Encoded {
  constructor(value) {
    this.bytes = encode(value);
  }
}

// The host converts each value to the function's schema, so the nearest tag will do.
function encode(value) {
  if (value === null || value === undefined) return Buffer.from("N");
  if (value instanceof Encoded) return value.bytes;
  if (typeof value === "boolean") return Buffer.from(value ? "T" : "F");
  if (Number.isSafeInteger(value) && !Object.is(value, -0)) return tagged("q", 8, "writeBigInt64LE", BigInt(value));
  if (typeof value === "number") return tagged("d", 8, "writeDoubleLE", value);
  if (typeof value === "bigint") return sized("n", Buffer.from(String(value)));
  if (typeof value === "string") return sized("s", Buffer.from(value));
  if (value instanceof Uint8Array) return sized("b", value);
  if (Array.isArray(value)) return counted("[", value.length, Array.from(value, encode));
  if (Object.getPrototypeOf(value) !== Object.prototype) return sized("x", Buffer.from(String(value)));
  const entries = Object.entries(value);
  return counted("M", entries.length, entries.flat().map(encode));
}

let file = "";
let functions = [];

function failure(error, row) {
  const line = String(error?.stack).split(`${file}:`)[1]?.match(/^\d+/);
  return ["error", `${file}${line ? `:${line}` : ""}: ${error}`, row];
}

const requests = {
  load(_engine, name, _path, source) {
    const exported = {};
    file = name;
    vm.compileFunction(source.toString(), ["exports", "require"], { filename: name })(exported, require);
    const named = Object.entries(exported).filter(([, member]) => typeof member === "function");
    functions = named.map(([, member]) => member);
    const parameters = (member) => Array(member.length).fill(["", "any", false]);
    return ["ok", named.map(([name, member]) => ({ name, output: member.outputSchema, parameters: parameters(member) }))];
  },

  call(number, _output, rows, columns, isTry) {
    const results = [];
    for (let row = 0; row < rows; row++) {
      try {
        results.push(new Encoded(functions[number](...columns.map((column) => column[row]))));
      } catch (error) {
        if (!isTry) return failure(error, row);
        results.push(null);
      }
    }
    return ["ok", results];
  },
};

function send(message) {
  const body = encode(message);
  const length = Buffer.alloc(4);
  length.writeUInt32LE(body.length);
  fs.writeFileSync(REPLIES, Buffer.concat([length, body]));
}

send(["udf", 1]);
for (;;) {
  const message = readExactly(readExactly(4).readUInt32LE());
  try {
    const [word, ...items] = decode(message);
    send(requests[word](...items));
  } catch (error) {
    send(failure(error, null));
  }
}
