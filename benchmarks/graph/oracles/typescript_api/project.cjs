// The files under a root, and the options to compile them with.
const path = require("node:path");

module.exports = ({ ts, root, modules }) => {
  // A package manager would link each workspace into node_modules.
  function workspaces() {
    const read = (file) => JSON.parse(ts.sys.readFile(file) ?? "{}");
    const patterns = (read(path.join(root, "package.json")).workspaces ?? []).map((folder) => `${folder}/package.json`);
    const manifests = patterns.length ? ts.sys.readDirectory(root, [".json"], [], patterns) : [];
    return Object.fromEntries(manifests.map((file) => [read(file).name, [path.dirname(file)]]));
  }

  function settings() {
    const suffixes = [".ts", ".tsx", ".mts", ".cts", ".js", ".jsx", ".mjs", ".cjs"];
    const config = ["tsconfig.json", "jsconfig.json"].map((name) => path.join(root, name)).find(ts.sys.fileExists);
    const host = { ...ts.sys, onUnRecoverableConfigFileDiagnostic() {} };
    const own = (config && ts.getParsedCommandLineOfConfigFile(config, {}, host)?.options) || {};
    const options = {
      ...own,
      paths: { ...workspaces(), ...own.paths },
      pathsBasePath: own.pathsBasePath ?? root,
      allowJs: true,
      noEmit: true,
      strict: true,
      jsx: ts.JsxEmit.Preserve,
      target: ts.ScriptTarget.ESNext,
      module: ts.ModuleKind.Preserve,
      moduleResolution: ts.ModuleResolutionKind.Bundler,
      typeRoots: [path.join(modules, "@types")],
      types: ["node"],
    };
    return { rootNames: ts.sys.readDirectory(root, suffixes, ["**/node_modules"]), options };
  }

  return settings();
};
