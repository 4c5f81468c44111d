// Has child_process start the build under test in place of the copy that an SDK bundles.
"use strict";
const children = require("node:child_process");
const { syncBuiltinESMExports } = require("node:module");
const path = require("node:path");

const builds = Object.entries(JSON.parse(process.env.CLIVET_REDIRECT ?? "{}"));

function buildFor(file) {
  if (typeof file !== "string") return undefined;
  const spelt = path.resolve(file).replaceAll(path.sep, "/");
  return builds.find(([pattern]) => new RegExp(pattern).test(spelt))?.[1];
}

function redirected([file, ...rest]) {
  // An older SDK bundles a script, which it gives to node.
  if (/(^|[\\/])(node|bun)(\.exe)?$/.test(file) && Array.isArray(rest[0]) && buildFor(rest[0][0])) {
    const [script, ...words] = rest[0];
    return [buildFor(script), words, ...rest.slice(1)];
  }
  return [buildFor(file) ?? file, ...rest];
}

for (const name of ["spawn", "spawnSync", "execFile", "execFileSync"]) {
  children[name] = new Proxy(children[name], {
    apply: (start, self, call) => Reflect.apply(start, self, redirected(call)),
  });
}
syncBuiltinESMExports();
