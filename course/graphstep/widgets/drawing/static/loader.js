// anywidget runs a widget's script from a blob, where a relative import has nothing to start from.
// So each module gets a blob of its own, and its imports are pointed at the others.

async function link(sources, entry) {
  const urls = {};
  const urlOf = (name) => {
    const linked = sources[name].replace(/ from "\.\/(.+)";/g, (_, other) => ` from "${urlOf(other)}";`);
    return (urls[name] ??= URL.createObjectURL(new Blob([linked], { type: "text/javascript" })));
  };
  const module = await import(urlOf(entry));
  for (const url of Object.values(urls)) URL.revokeObjectURL(url);
  return module.default;
}

// A page links the modules once for all its steppers, and again only if a kernel sends other ones.
export function load(sources, entry) {
  const loaded = (globalThis.graphstepModules ??= {});
  return (loaded[entry + JSON.stringify(sources)] ??= link(sources, entry));
}
