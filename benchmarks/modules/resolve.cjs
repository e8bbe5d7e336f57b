// Usage: node resolve.cjs ROOT NODE_MODULES [FOLDER...]. Prints what each import under those folders resolves to.
// It writes into ROOT what an install and a build would: links to the workspace's packages, and empty outputs.
const fs = require("node:fs");
const path = require("node:path");

const [root, modules, ...folders] = process.argv.slice(2);
const ts = require(path.join(modules, "typescript"));
const SCRIPTS = [".ts", ".tsx", ".mts", ".cts", ".js", ".jsx", ".mjs", ".cjs"];

const list = (top, suffixes, globs) => ts.sys.readDirectory(top, suffixes, ["**/node_modules"], globs);
const json = (file) => ts.readConfigFile(file, ts.sys.readFile).config ?? {};

function link(folder, name, target) {
  const place = path.join(folder, "node_modules", name);
  fs.mkdirSync(path.dirname(place), { recursive: true });
  if (!fs.lstatSync(place, { throwIfNoEntry: false })) fs.symlinkSync(target, place);
}

function install(top) {
  const pnpm = ts.sys.readFile(path.join(top, "pnpm-workspace.yaml"))?.match(/^packages:\n((?:\s*[-#].*\n?)*)/m)[1];
  const listed = json(path.join(top, "package.json")).workspaces ?? [];
  const globs = pnpm ? [...pnpm.matchAll(/^\s*- *["']?([^"'\n]+)/gm)].map((match) => match[1]) : (listed.packages ?? listed);
  const manifests = (some) => (some.length ? list(top, [".json"], some.map((glob) => `${glob}/package.json`)) : []);
  const leftOut = manifests(globs.filter((glob) => glob.startsWith("!")).map((glob) => glob.slice(1)));
  for (const file of manifests(globs).filter((each) => !leftOut.includes(each))) {
    if (json(file).name) link(top, json(file).name, path.dirname(file));
  }
  for (const file of list(top, [".json"], ["**/package.json"])) {
    for (const [name, wanted] of Object.entries({ ...json(file).dependencies, ...json(file).devDependencies })) {
      const local = /^(?:file|link):(.*)/.exec(wanted);
      if (local) link(path.dirname(file), name, path.resolve(path.dirname(file), local[1]));
    }
  }
}

// Returns the source of each output.
function build(top) {
  const sources = new Map();
  const host = { ...ts.sys, onUnRecoverableConfigFileDiagnostic() {} };
  for (const file of list(top, [".json"], ["**/tsconfig*.json"])) {
    const parsed = ts.getParsedCommandLineOfConfigFile(file, {}, host);
    if (!parsed?.options.outDir || parsed.options.noEmit || !isBuilt(file)) continue;
    for (const input of parsed.fileNames.filter((name) => !ts.isDeclarationFileName(name) && !name.endsWith(".json"))) {
      for (const output of ts.getOutputFileNames(parsed, input, false)) {
        const isWritten = output.startsWith(top + "/") && !fs.existsSync(output);
        if (isWritten && !sources.has(output)) sources.set(output, input);
      }
    }
  }
  for (const output of sources.keys()) {
    fs.mkdirSync(path.dirname(output), { recursive: true });
    fs.writeFileSync(output, "");
  }
  return sources;
}

const isBuilt = (file) => !/base[^/]*\.json$/.test(file);

// The editor's server says which config owns a file.
function server() {
  const nothing = () => {};
  const watch = () => ({ close: nothing });
  // The library's declarations are slow to parse, and no import leads to them.
  const readFile = (file) => (file.startsWith(modules) ? "" : ts.sys.readFile(file));
  const host = { ...ts.sys, readFile, watchFile: watch, watchDirectory: watch, setTimeout: nothing, clearTimeout: nothing };
  const logger = new Proxy({}, { get: () => nothing });
  return new ts.server.ProjectService({ host, logger, cancellationToken: ts.server.nullCancellationToken, session: undefined });
}

function importsOf(file, service, sources) {
  service.openClientFile(file);
  const project = service.getDefaultProjectForFile(ts.server.toNormalizedPath(file), false);
  if (project?.projectKind !== ts.server.ProjectKind.Configured) return [];
  const program = project.getLanguageService().getProgram();
  const source = program.getSourceFile(file);
  // A file of another project, which this one only refers to, is compiled by that one's options.
  const options = program.getRedirectFromSourceFile(file)?.resolvedRef.commandLine.options ?? program.getCompilerOptions();
  return (source?.imports ?? [])
    .filter((literal) => literal.pos >= 0 && !(literal.flags & ts.NodeFlags.JSDoc))
    .map((literal) => {
      const mode = program.getModeForUsageLocation(source, literal);
      const found = ts.resolveModuleName(literal.text, file, options, ts.sys, undefined, undefined, mode).resolvedModule;
      const real = found && fs.existsSync(found.resolvedFileName) ? fs.realpathSync(found.resolvedFileName) : undefined;
      const target = real?.startsWith(root + "/") ? path.relative(root, sources.get(real) ?? real) : "";
      const line = source.text.slice(0, literal.getStart(source)).split("\n").length;
      return [path.relative(root, file), line, literal.text, target];
    });
}

const imports = (folders.length ? folders : ["."]).flatMap((folder) => {
  const top = path.resolve(root, folder);
  const files = list(top, SCRIPTS).filter((file) => /import|require|from/.test(ts.sys.readFile(file)));
  install(top);
  const sources = build(top);
  const service = server();
  return files.flatMap((file) => {
    const found = importsOf(file, service, sources);
    service.closeClientFile(file);
    return found;
  });
});
process.stdout.write(JSON.stringify({ compiler: ts.version, imports }));
