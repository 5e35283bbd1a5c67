/** The stage with each of its worker-thread tasks replaced by `wrap(run, name)`. */
export function withWrappedTasks(stage, wrap) {
  const { tasks = {}, create } = stage.implementation;
  const wrapped = (given) => Object.fromEntries(Object.keys(tasks).map((name) => [name, wrap(given[name], name)]));
  return {
    ...stage,
    implementation: { ...stage.implementation, create: (given) => create({ ...given, ...wrapped(given) }) },
  };
}
