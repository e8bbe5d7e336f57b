// Writes the route table of an Express 4 application, which it loads but does not start.
const fs = require("node:fs");
const inspector = require("node:inspector");
const { createRequire } = require("node:module");
const path = require("node:path");
const { fileURLToPath } = require("node:url");

const [home, start, folder, output] = process.argv.slice(2);
const load = createRequire(path.join(home, "index.js"));
const express = createRequire(path.join(folder, "index.js"))("express");

// Express keeps neither the path nor the application that is mounted, so they are noted as they pass.
function noteMounts(prototype, routerOf) {
  const use = prototype.use;
  prototype.use = function (...given) {
    const before = routerOf(this).stack.length;
    const result = use.apply(this, given);
    const prefix = typeof given[0] === "string" ? given.shift() : "";
    routerOf(this).stack.slice(before).forEach((layer, at) => (layer.mounted = [prefix, given.flat()[at]]));
    return result;
  };
}
noteMounts(express.Router, (router) => router);
noteMounts(express.application, (app) => (app.lazyrouter(), app._router));

const session = new inspector.Session();
const scripts = new Map();
session.connect();
session.on("Debugger.scriptParsed", ({ params }) => scripts.set(params.scriptId, params.url));
session.post("Debugger.enable");

function ask(method, params) {
  let answer;
  session.post(method, params, (_, result) => (answer = result));
  return answer;
}

function placeOf(handler) {
  globalThis.handler = handler;
  const { objectId } = ask("Runtime.evaluate", { expression: "handler" }).result;
  const { internalProperties } = ask("Runtime.getProperties", { objectId });
  const place = internalProperties.find(({ name }) => name === "[[FunctionLocation]]")?.value.value;
  const url = scripts.get(place?.scriptId) ?? "";
  const file = url.startsWith("file:") ? path.relative(folder, fileURLToPath(url)) : "..";
  return /^\.\.|node_modules/.test(file) ? { file: "", line: 0 } : { file, line: place.lineNumber + 1 };
}

function* routesOf(router, prefix) {
  for (const { route, mounted } of (router?._router ?? router)?.stack ?? []) {
    if (mounted) yield* routesOf(mounted[1], prefix + mounted[0].replace(/\/$/, ""));
    for (const method of Object.keys(route?.methods ?? {})) {
      // The handler is the last function that does not handle errors, which take four arguments.
      const own = route.stack.filter((layer) => [method, undefined].includes(layer.method) && layer.handle.length < 4);
      for (const each of [route.path].flat()) {
        const written = each instanceof RegExp ? each.source.replaceAll("\\/", "/").replace(/^\^|\$$/g, "") : each;
        const name = method === "_all" ? "ANY" : method.toUpperCase();
        yield { method: name, path: (prefix + written).replace(/(?<=.)\/$/, ""), ...placeOf(own.at(-1).handle) };
      }
    }
  }
}

fs.writeFileSync(output, JSON.stringify([...routesOf(eval(start), "")]));
process.exit(0);
