/** Loads an optional peer dependency, or says how to install it. `feature` names what needs it. */
export function loadPeer<Module>(name: string, feature: string, install: string = name): Module {
  try {
    require.resolve(name);
  } catch {
    throw new Error(`${feature} needs a package that is not installed. Run: npm install ${install}`);
  }
  return require(name) as Module;
}
