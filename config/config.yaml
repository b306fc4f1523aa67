# Every setting of the workflow, at the thesis's scale. config/README.md says how to override them.

seed: 0           # The master seed.
output: .         # results/ and figures/ go below this folder.
data_folder: ""   # Outside data for the target `real`; if empty, $BOLTZSCAPE_DATA, or else data/.

# Your own files, for the target `user_fits`. Each entry has `data`, and any options of
# `boltzscape fit`, as in: [{data: votes.csv, hidden: 2}, {data: cells.mat, variable: spikes}]
user_fits: []

# The standard setup (section 2.3). An experiment lists only what it changes, and runs every
# combination of its lists. A "unit" is 1/√(No·Nh).
defaults:
  # Teachers
  networks: [10x2]          # visible x hidden
  architectures: [rbm]      # rbm, srbm, full, ising
  fields: [false]
  weights: [normal]         # normal, uniform, binary, heavy (Student's t, 3 degrees of freedom)
  scales: [thesis]          # thesis: g/√(No·Nh); extensive: g·√((No+Nh)/(No·Nh)), its footnote's
  g: [1]
  teachers: 20
  # Data
  samplers: [metropolis]    # metropolis, gibbs, exact, population (the exact probabilities)
  n_samples: [1e5]
  burn_in: 100              # times round(√Nh) steps
  count_hidden: false       # Count joint states of (v, h), not just v.
  # Students
  student_architectures: [] # Empty: the teacher's.
  student_hidden: []        # Empty: the teacher's.
  starts: [teacher]         # teacher, random (drawn like one), noisy (teacher + noise), scattered (noise)
  noise: [1]                # The standard deviation of noisy and scattered starts, in units.
  restarts: 1               # Draws of each start but the teacher.
  clamp_values: 0           # If not 0, first hold J₁₁ at this many values over ±max|J|, then release it.
  # Learning
  optimisers: [ascent]      # ascent, newton, lbfgs
  rate: 0.5
  max_steps: 10000          # For ascent and lbfgs.
  tolerance: 1e-8           # Ascent tests ‖θ(t) − θ(t − lag)‖² against this every check_every steps.
  check_every: 50
  lag: 13
  newton_steps: 300
  monte_carlo_samples: [0]  # Chain length for ascent's model averages; 0 is exact.
  monte_carlo_steps: 500
  recorded_teachers: 0      # Keep the learning paths of this many teachers.
  # What counts as a strict peak, and as the same one.
  peaks: {least_curvature: 1e-7, same_height: 1e-9, same_place: 1e-2}
  # Split the teachers over this many jobs. No result depends on it.
  shards: 1

experiments:
  sampling_error:
    question: Does the Metropolis chain draw from the Boltzmann distribution?
    networks: [3x2]
    architectures: [srbm]
    n_samples: [1e2, 1e3, 1e4, 1e5, 1e6]
    count_hidden: true
    starts: []

  learning_curves:
    question: Do true and random starts end at the same weights?
    teachers: 100
    starts: [teacher, random]
    restarts: 3
    recorded_teachers: 1

  semi_restricted:
    question: Does an sRBM's fit depend on its start?
    networks: [6x2]
    architectures: [srbm]
    n_samples: [1e3, 1e4, 1e5, 1e6]
    teachers: 40
    starts: [teacher, random]

  monte_carlo_paths:
    question: Does learning with sampled averages follow exact learning?
    networks: [5x1]
    teachers: 1
    starts: [teacher, random]
    monte_carlo_samples: [0, 1e4]
    recorded_teachers: 1

  monte_carlo_noise:
    question: How does the noise of Monte Carlo learning depend on its sample size?
    networks: [5x1]
    n_samples: [1e4, 1e5, 1e6]
    teachers: 5
    monte_carlo_samples: [1e2, 1e3, 1e4, 1e5]
    recorded_teachers: 5

  data_size:
    question: How does the error fall with the amount of data?
    networks: [8x3, 10x2, 5x1]
    n_samples: [1e2, 1e3, 1e4, 1e5, 1e6, 1e7]
    teachers: 100

  start_noise:
    question: How far from the teacher may learning start?
    n_samples: [1e3, 1e4, 1e5]
    teachers: 30
    starts: [noisy, scattered]
    noise: [1e-3, 1e-2, 0.1, 0.3, 1, 3, 10, 30, 100]
    continued: {select: large_noise, least_noise: 10, rate: 0.5, steps: 1e5}

  start_noise_sizes:
    question: Does the harmless range of starts depend on the network's size?
    networks: [5x1, 8x3, 10x2]
    n_samples: [1e3, 1e4, 1e5]
    teachers: 5
    starts: [noisy]
    noise: [1e-3, 1e-2, 0.1, 0.3, 1, 3, 10, 30, 100]

  coupling_strength:
    question: Which coupling strength is easiest to infer?
    g: [0.01, 0.03, 0.1, 0.3, 1, 2, 3, 5, 10, 30, 100]
    n_samples: [1e4, 1e5]
    teachers: 100
    continued: {select: oscillating, rate: 0.1, steps: 1e4}

  peak_width:
    question: Does the peak's width depend on the coupling strength?
    networks: [10x2, 5x1, 8x3]
    g: [0.01, 0.03, 0.1, 1, 10, 100]
    teachers: 10
    sphere_likelihood:
      radii: [1e-3, 1e-2, 0.1, 0.3, 1, 2, 3, 5, 10, 20, 50, 100]
      points: 50

  visible_count:
    question: Does the error depend on the number of visible units?
    networks: [3x2, 4x2, 5x2, 6x2, 7x2, 8x2, 9x2, 10x2]
    n_samples: [1e4, 1e5, 1e6]
    starts: [teacher, random]

  hidden_count:
    question: Does the error depend on the number of hidden units?
    networks: [8x1, 8x2, 8x3, 8x4, 8x5, 8x6, 8x7]
    n_samples: [1e4, 1e5, 1e6]

  smallest_rbm:
    question: What does the whole likelihood surface of a 2×1 RBM look like?
    networks: [2x1]
    teachers: 1
    slices: {planes: [[[1, 1], [2, 1]]], reach: 2.5, points: 61}
    solutions: {reach: 2.5, points: 1000}

  surface_slices:
    question: What do plane slices through an 8×3 likelihood look like?
    networks: [8x3]
    teachers: 1
    slices:
      planes: [[[1, 3], [5, 3]], [[2, 1], [2, 2]]]  # Each plane is two weights, as [i, j] from 1.
      reach: 1
      points: 41

  spectra:
    question: Is a fit a peak?
    networks: [8x3, 5x1]
    teachers: 50
    continued: {select: non_peaks, rate: 0.5, steps: 1e5}

  concave_region:
    question: How far from a fit is the likelihood concave?
    networks: [8x3, 10x2, 5x2]
    teachers: 10
    sphere_curvature:
      radii: [1e-4, 3e-4, 1e-3, 3e-3, 1e-2, 3e-2, 0.1, 0.3, 1, 3, 10, 30, 100]
      points: 50

  teacher_spectra:
    question: How much positive curvature is there at the teacher?
    networks: [8x1, 8x2, 8x3, 8x4, 8x5, 8x6, 8x7, 8x8, 8x9, 8x10]
    n_samples: [1e4, 1e5, 1e6, 1e7]
    teachers: 10
    starts: []

  clamped:
    question: Where does learning end once a clamped weight is released?
    networks: [10x3]
    n_samples: [5e5]
    teachers: 1
    starts: [random]
    restarts: 50
    clamp_values: 25

  clamped_single:
    question: Where does learning end once a clamped weight is released, with one hidden unit?
    networks: [6x1]
    n_samples: [5e4]
    teachers: 1
    starts: [random]
    restarts: 50
    clamp_values: 25

  other_peaks:
    question: Are there peaks other than the relabellings of the best one?
    networks: [10x3]
    n_samples: [5e4, 5e5]
    teachers: 24
    starts: [random]
    restarts: 15
    optimisers: [newton]

  smallest_srbm:
    question: Where does a 2×1 sRBM end up on data from an RBM?
    networks: [2x1]
    teachers: 1
    student_architectures: [srbm]
    starts: [scattered]
    restarts: 8
    recorded_teachers: 1
    solutions: {reach: 1.6, points: 25}

  model_size:
    question: Can information criteria find the number of hidden units?
    networks: [10x2, 10x4, 10x8]
    teachers: 10
    student_hidden: [1, 2, 3, 4, 5, 6, 7, 8, 9, 10]
    starts: [random]

# Studies are computations that are not a grid of fits.
studies:
  weight_distribution: {bins: 20, resamples: 200}
  symmetries: {n_visible: 8, n_hidden: [2, 3, 4], g: 2, teachers: 3, tolerance: 1e-12}
