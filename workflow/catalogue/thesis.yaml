# `shows` lists the settings whose several values a figure keeps apart, and `needs` what a list must
# include or a number must reach. Other settings are refused. `experiments` gives both by experiment.

studies:
  weight_distribution:
    run: boltzscape.studies.thesis.weights:weight_distribution
    reads: [fits/data_size, fits/data_size_single]
  symmetries:
    run: boltzscape.studies.thesis.weights:symmetries

verdicts:
  claims:
    title: The thesis's claims
    family: thesis
    claims: boltzscape.studies.thesis.claims
    reads:
      - frequencies/sampling_error
      - fits/learning_curves
      - fits/semi_restricted
      - jitter/monte_carlo_noise
      - fits/data_size
      - studies/weight_distribution
      - fits/start_noise
      - continued/start_noise
      - fits/coupling_strength
      - curvature/coupling_strength
      - sphere_likelihood/peak_width
      - fits/visible_count
      - fits/hidden_count
      - slices/smallest_rbm
      - solutions/smallest_rbm
      - continued/spectra
      - sphere_curvature/concave_region
      - teacher_curvature/teacher_spectra
      - peaks/other_peaks
      - studies/symmetries
      - solutions/smallest_srbm
      - criteria/model_size
    experiments:
      sampling_error: {shows: [n_samples]}
      learning_curves: {shows: [starts], needs: {starts: [teacher, random]}}
      semi_restricted: {shows: [n_samples, starts], needs: {starts: [teacher, random]}}
      monte_carlo_noise: {shows: [n_samples, monte_carlo_samples], needs: {recorded_teachers: 1}}
      data_size: {shows: [networks, n_samples]}
      data_size_single: {shows: [networks, n_samples]}
      start_noise: {shows: [n_samples, starts, noise], needs: {starts: [noisy]}}
      coupling_strength: {shows: [g, n_samples]}
      peak_width: {shows: [networks, g]}
      visible_count: {shows: [networks, n_samples, starts], needs: {starts: [teacher]}}
      hidden_count: {shows: [networks, n_samples]}
      smallest_rbm: {shows: []}
      spectra: {shows: [networks]}
      concave_region: {shows: [networks]}
      teacher_spectra: {shows: [networks, n_samples]}
      other_peaks: {shows: [n_samples]}
      smallest_srbm: {shows: []}
      model_size: {shows: [networks, student_hidden]}

figures:
  fig_1_1:
    draw: boltzscape.studies.thesis.draw_diagrams:neuron
    title: A neuron sums its inputs and fires
    caption: >
      (a) Synapses weight the activity of other cells. (b) Inputs that arrive close together add up
      past the threshold and cause a spike. A spin keeps only whether a spike fell in a time bin.
  fig_1_2:
    draw: boltzscape.studies.thesis.draw_diagrams:ising_network
    title: An Ising network
    caption: Every spin is observed, and each pair has one symmetric coupling.
  fig_1_3:
    draw: boltzscape.studies.thesis.draw_diagrams:boltzmann_machine
    title: The three blocks of a Boltzmann machine
    caption: A full machine has J, W and K. An sRBM drops K, and an RBM keeps J alone.
  fig_1_4:
    draw: boltzscape.studies.thesis.draw_diagrams:permutations
    title: Hidden units have no labels
    caption: >
      Line widths stand for weights. When two hidden units trade places along with their weights,
      the visible units cannot tell. Nor can they when one unit's weights all change sign.
  fig_2_1:
    draw: boltzscape.studies.thesis.draw_diagrams:metropolis_chart
    title: The Metropolis chain
    caption: Every proposal gives a row, accepted or not, so neighbouring rows differ in one spin at most.
  fig_2_2:
    draw: boltzscape.studies.thesis.draw_diagrams:learning_chart
    title: Learning by gradient ascent
    caption: The difference between the two averages is the gradient of the mean log-likelihood.
  fig_2_3:
    draw: boltzscape.studies.thesis.draw_algorithms:sampling_error
    reads: [frequencies/sampling_error]
    shows: [n_samples]
    title: The chain reaches the Boltzmann distribution
    caption: >
      (a, b) State frequencies of one 3×2 sRBM, in truth-table order, beside the exact
      probabilities. (c) Their RMS error: median and quartiles over 20 teachers.
  fig_2_4:
    draw: boltzscape.studies.thesis.draw_algorithms:learning_curves
    reads: [paths/learning_curves, fits/learning_curves]
    shows: [starts]
    needs: {recorded_teachers: 1}
    title: Learning from four starts
    caption: >
      One 10×2 teacher, D = 10⁵. (a, b) Likelihood and error by step. (c) The final weights against
      the teacher's. (d) Each path from its start (open) to its end (filled), with the teacher as a
      star. Every path is relabelled to match the teacher at its end.
  fig_2_5:
    draw: boltzscape.studies.thesis.draw_algorithms:semi_restricted
    reads: [fits/semi_restricted]
    shows: [n_samples, starts]
    needs: {starts: [teacher, random], architectures: [srbm]}
    title: An sRBM's weights are hard to pin down
    caption: >
      40 teachers of 6×2. (a, b) Median error and quartiles. (c, d) What the two starts give at
      D = 10⁶, over all teachers. (e) The first teacher's weights at that size. (f) The two errors
      of every fit. Most runs stop at the step limit, and some still oscillate there, so the true
      start's advantage is partly that it has not moved far.
  fig_2_6:
    draw: boltzscape.studies.thesis.draw_algorithms:monte_carlo
    reads: [paths/monte_carlo_paths, fits/monte_carlo_paths, paths/monte_carlo_noise, fits/monte_carlo_noise, jitter/monte_carlo_noise]
    shows: [n_samples, starts, monte_carlo_samples]
    needs: {recorded_teachers: 1}
    title: Learning with sampled averages
    caption: >
      5×1 RBMs; the star is the teacher. (a) As in figure 2.4, with exact averages and with 10⁴
      Metropolis samples a step. (b) Paths from the true start at D = 10⁶ for M samples a step, and
      the weights' standard deviation over the last 250 of 500 steps (median and quartiles over 5
      teachers).
  fig_3_1:
    draw: boltzscape.studies.thesis.draw_precision:data_size
    reads: [fits/data_size]
    shows: [networks, n_samples]
    title: Error against data size
    caption: >
      100 teachers of 8×3, from the true start. (a) Median and quartiles, beside the mean error of a
      matched random guess. (b) The inferred weights over the teachers' density; the outer bins hold
      everything beyond them.
  fig_3_2:
    draw: boltzscape.studies.thesis.draw_precision:start_noise
    reads: [fits/start_noise]
    shows: [networks, g, n_samples, starts, noise]
    needs: {starts: [noisy]}
    title: Error against noise in the start
    caption: >
      Learning starts at the teacher plus normal noise on every weight. Median and quartiles over 30
      teachers, including the runs that reach the step limit.
  fig_3_3:
    draw: boltzscape.studies.thesis.draw_precision:coupling_strength
    reads: [continued/coupling_strength]
    shows: [g, n_samples]
    title: Error against coupling strength
    caption: >
      Median and quartiles over 100 teachers of 10×2, from the true start: (a) as it is, (b) over g,
      and (c) over √g. (d) The runs that still oscillate at rate 0.5 when they reach the step limit.
      Dashed lines give the median after those runs take 10⁴ more steps at rate 0.1. The fall past
      g = 10 is no real gain: there the surface is so flat that runs stay near their true start.
  fig_3_4:
    draw: boltzscape.studies.thesis.draw_surfaces:peak_width
    reads: [sphere_likelihood/peak_width]
    shows: [networks, g]
    title: The width of the peak
    caption: >
      The mean (lines) and best (stars) likelihood of 50 random points at each distance from a fit,
      (a) as it is and (b) below the fit's, on an axis that is linear under 10⁻⁸. Medians and
      quartiles over 60 teachers. The three weakest couplings coincide. At g = 100 the
      best point is within 10⁻⁵ of the fit at every distance.
  fig_3_5:
    draw: boltzscape.studies.thesis.draw_precision:network_size
    reads: [fits/visible_count, fits/hidden_count]
    shows: [networks, n_samples]
    experiments: {visible_count: {shows: [networks, n_samples, starts], needs: {starts: [teacher]}}}
    title: Error against network size
    caption: >
      Medians over 20 teachers, with quartiles for the true start. (a) More visible units. (b) More
      hidden units, beside the mean error of a matched random guess.
  fig_3_6:
    draw: boltzscape.studies.thesis.draw_surfaces:smallest_rbm
    reads: [slices/smallest_rbm, solutions/smallest_rbm]
    shows: []
    title: The whole surface of a 2×1 RBM
    caption: >
      The data fixes only the product of the two tanh, so the maxima form two curves. Colours and
      contours are finer near the top.
  fig_3_7:
    draw: boltzscape.studies.thesis.draw_surfaces:first_slices
    reads: [slices/surface_slices]
    shows: []
    title: Slices through an 8×3 surface
    caption: >
      Two weights vary while the other 22 stay at their true, inferred or random values. Stars mark
      the true and the inferred pair, and crosses the highest grid point, whose value is printed.
  fig_3_8:
    draw: boltzscape.studies.thesis.draw_spectra:spectra_at_points
    reads: [curvature/spectra]
    shows: [networks]
    title: Hessian eigenvalues at three points
    caption: >
      Fifty teachers of 8×3 at D = 10⁵. Eigenvalues are per sample, in bins of half a decade. The shaded
      core, within ±10⁻⁴, is linear and is one bin.
  fig_3_9:
    draw: boltzscape.studies.thesis.draw_spectra:concave_region
    reads: [sphere_curvature/concave_region]
    shows: [networks]
    title: Eigenvalues against distance from a fit
    caption: >
      Summaries of the spectra at 50 points on each sphere, as medians and quartiles over 60
      teachers. The axis is linear within ±10⁻⁴ (shaded).
  fig_3_10:
    draw: boltzscape.studies.thesis.draw_spectra:largest_against_strength
    reads: [curvature/coupling_strength]
    shows: [g, n_samples]
    title: The largest eigenvalue against coupling strength
    caption: >
      The runs of figure 3.3, at the inferred (solid) and true (dashed) weights. (a) Means, which
      a few unfinished runs lift near g = 10. (b) Medians and quartiles, on an axis that is linear within ±10⁻⁴ (shaded).
  fig_3_11:
    draw: boltzscape.studies.thesis.draw_spectra:positive_eigenvalues
    reads: [teacher_curvature/teacher_spectra]
    shows: [networks, n_samples]
    title: Positive curvature at the teacher
    caption: >
      Eight visible units; means and quartiles over 10 teachers. Each data set is a prefix of one
      chain. The axis of (b) is linear below 10⁻⁶.
  fig_3_12:
    draw: boltzscape.studies.thesis.draw_surfaces:clamped
    reads: [fits/clamped]
    shows: [clamp_values]
    needs: {clamp_values: 1}
    title: Clamping one weight, then releasing it
    caption: >
      One 10×3 teacher, D = 500,000. Stars are the likelihood reached from 50 random starts with J₁₁
      held at each of 25 values. Squares are where those runs end once it is free. A colour says
      which of the teacher's hidden units, with which sign, the first fitted unit became.
  fig_A_1:
    draw: boltzscape.studies.thesis.draw_surfaces:smallest_srbm
    reads: [solutions/smallest_srbm, paths/smallest_srbm]
    shows: []
    needs: {recorded_teachers: 1, student_architectures: [srbm]}
    title: A surface of solutions for the 2×1 sRBM
    caption: >
      (a) Eight runs on the same RBM data go from their starts (circles) to different points (stars)
      of the surface of equation A.23. (b) All reach the same likelihood.
  fig_C_1:
    draw: boltzscape.studies.thesis.draw_precision:weight_distribution
    reads: [studies/weight_distribution]
    shows: [networks, n_samples]
    title: The inferred weights' distribution
    caption: >
      KL divergence from the teachers' normal distribution to the pooled magnitudes of 100 fits (500
      for 5×1), in 20 bins of equal probability. Bands are 95% bootstrap intervals over teachers, centred on the
      estimate. The dotted line is the floor: the divergence of the teachers' own weights.
  fig_C_2:
    draw: boltzscape.studies.thesis.draw_precision:noisy_and_random_starts
    reads: [fits/start_noise]
    shows: [n_samples, starts, noise]
    needs: {starts: [noisy, scattered]}
    title: Noisy starts beside random ones
    caption: >
      (a) Figure 3.2. (b) The same teachers and data, from starts that know nothing of the teacher.
      Medians and quartiles.
  fig_C_3:
    draw: boltzscape.studies.thesis.draw_precision:start_noise
    reads: [fits/start_noise_sizes]
    shows: [networks, g, n_samples, starts, noise]
    needs: {starts: [noisy]}
    title: Noise in the start, for three sizes
    caption: As figure 3.2, with the median and quartiles of 5 teachers in each panel.
  fig_C_4:
    draw: boltzscape.studies.thesis.draw_surfaces:peak_width
    reads: [sphere_likelihood/peak_width_sizes]
    shows: [networks, g]
    title: The width of the peak, for two more sizes
    caption: As figure 3.4, over 10 teachers.
  fig_C_5:
    draw: boltzscape.studies.thesis.draw_precision:model_size
    reads: [criteria/model_size]
    shows: [networks, student_hidden]
    title: Information criteria against the fitted size
    caption: >
      Metropolis data, D = 10⁵; medians and quartiles over 10 teachers. Top: each criterion above
      its own minimum, on an axis that is linear below 10. The corrected AIC lies on the AIC.
      Bottom: the likelihood, scaled from each data set's worst fit (0) to its best (1).
  fig_C_6:
    draw: boltzscape.studies.thesis.draw_surfaces:last_slices
    reads: [slices/surface_slices]
    shows: []
    title: Another slice
    caption: As figure 3.7, for two weights that join one visible unit to different hidden units.
  fig_C_7:
    draw: boltzscape.studies.thesis.draw_spectra:single_spectra
    reads: [curvature/spectra]
    shows: [networks]
    title: The spectra of single teachers
    caption: As figure 3.8a, for each of ten 8×3 and ten 5×1 teachers.
  fig_C_8:
    draw: boltzscape.studies.thesis.draw_spectra:other_concave_regions
    reads: [sphere_curvature/concave_region]
    shows: [networks]
    title: Eigenvalues against distance, for two more sizes
    caption: As figure 3.9.
  fig_C_9:
    draw: boltzscape.studies.thesis.draw_spectra:spectra_by_radius
    reads: [sphere_curvature/concave_region]
    shows: [networks]
    title: Whole spectra against distance
    caption: >
      The eigenvalues behind figures 3.9 and C.8, pooled over points and teachers, at every second
      radius r (in units of 1/√(No·Nh)). Bins are as in figure 3.8.
  fig_C_10:
    draw: boltzscape.studies.thesis.draw_surfaces:clamped
    reads: [fits/clamped_single]
    shows: [clamp_values]
    needs: {clamp_values: 1}
    title: Clamping with one hidden unit
    caption: As figure 3.12, for a 6×1 teacher and D = 50,000.
