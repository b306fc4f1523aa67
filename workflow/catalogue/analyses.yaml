# An analysis applies to any experiment, and writes results/<analysis>/<experiment>.parquet.
analyses:
  frequencies: {run: "boltzscape.experiments.analyses.frequencies:frequencies", reads: [data]}
  teacher_curvature: {run: "boltzscape.experiments.analyses.curvature:teacher_curvature", reads: [data]}
  curvature: {run: "boltzscape.experiments.analyses.curvature:curvature", reads: [data, fits]}
  sphere_curvature: {run: "boltzscape.experiments.analyses.curvature:sphere_curvature", reads: [data, fits]}
  sphere_likelihood: {run: "boltzscape.experiments.analyses.surface:sphere_likelihood", reads: [data, fits]}
  slices: {run: "boltzscape.experiments.analyses.surface:slices", reads: [data, fits]}
  solutions: {run: "boltzscape.experiments.analyses.surface:solutions", reads: [data, fits]}
  paths: {run: "boltzscape.experiments.analyses.learning:paths", reads: [data, fits]}
  jitter: {run: "boltzscape.experiments.analyses.learning:jitter", reads: [data, fits]}
  continued: {run: "boltzscape.experiments.analyses.learning:continued", reads: [data, fits]}
  criteria: {run: "boltzscape.experiments.analyses.selection:criteria", reads: [data, fits]}
  peaks: {run: "boltzscape.experiments.analyses.selection:peaks", reads: [data, fits]}
