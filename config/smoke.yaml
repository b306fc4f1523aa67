# The same targets at toy size, under smoke/: snakemake --configfile config/smoke.yaml
# The figures show that the workflow runs, and nothing about the science.

output: smoke

defaults:
  teachers: 2
  n_samples: [2000]
  max_steps: 200
  newton_steps: 20
  monte_carlo_steps: 20

experiments:
  sampling_error: {n_samples: [100, 1000]}
  learning_curves: {teachers: 2}
  semi_restricted: {teachers: 2, n_samples: [100, 1000]}
  monte_carlo_paths: {monte_carlo_samples: [0, 100]}
  monte_carlo_noise: {teachers: 2, n_samples: [500, 2000], monte_carlo_samples: [100, 1000]}
  data_size: {teachers: 3, n_samples: [100, 1000, 1e4, 1e5]}
  start_noise: {teachers: 2, n_samples: [500, 2000], noise: [0.01, 1, 10], continued: {steps: 100}}
  start_noise_sizes: {teachers: 2, n_samples: [2000], noise: [0.01, 1, 10]}
  coupling_strength: {teachers: 2, n_samples: [500, 2000], g: [0.1, 2, 10], continued: {steps: 100}}
  peak_width: {teachers: 2, g: [0.1, 1, 10], sphere_likelihood: {radii: [0.01, 1, 100], points: 3}}
  visible_count: {teachers: 2, networks: [3x2, 5x2], n_samples: [500, 2000]}
  hidden_count: {teachers: 2, networks: [8x1, 8x3], n_samples: [500, 2000]}
  smallest_rbm: {slices: {points: 9}, solutions: {points: 20}}
  surface_slices: {slices: {points: 5}}
  spectra: {teachers: 2, continued: {steps: 100}}
  concave_region: {teachers: 2, sphere_curvature: {radii: [0.001, 0.1, 10], points: 3}}
  teacher_spectra: {teachers: 2, networks: [8x1, 8x2, 8x4], n_samples: [500, 2000]}
  clamped: {n_samples: [2000], restarts: 2, clamp_values: 3}
  clamped_single: {n_samples: [2000], restarts: 2, clamp_values: 3}
  other_peaks: {teachers: 2, n_samples: [2000], restarts: 2}
  smallest_srbm: {restarts: 2, solutions: {points: 5}}
  model_size: {teachers: 2, networks: [10x2], student_hidden: [1, 2, 3]}

studies:
  weight_distribution: {resamples: 5}
  symmetries: {n_hidden: [2], teachers: 1}
