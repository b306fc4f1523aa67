analyses:
  precision: {run: "boltzscape.studies.beyond.analyses:precision", reads: [data]}
  finished: {run: "boltzscape.studies.beyond.analyses:finished", reads: [data, fits]}
  stiffness: {run: "boltzscape.studies.beyond.analyses:stiffness", reads: [data, fits]}
  imitation: {run: "boltzscape.studies.beyond.mismatch:imitation", reads: [data, fits]}

studies:
  peak_census:
    run: boltzscape.studies.beyond.peaks:census
    reads:
      - peaks/peaks_by_data
      - fits/peaks_by_data
      - peaks/peaks_by_strength
      - fits/peaks_by_strength
      - peaks/peaks_by_hidden
      - fits/peaks_by_hidden
  criticality: {run: "boltzscape.studies.beyond.information:criticality"}
  soft_modes: {run: "boltzscape.studies.beyond.information:soft_modes"}
  fisher_rank: {run: "boltzscape.studies.beyond.information:fisher_rank"}
  data_needed: {run: "boltzscape.studies.beyond.information:data_needed"}
  hidden_choice: {run: "boltzscape.studies.beyond.hidden_count:hidden_choice", minutes: 5}
  field_effects: {run: "boltzscape.studies.beyond.fields:field_effects"}
  weight_shapes:
    run: boltzscape.studies.beyond.mismatch:weight_shapes
    reads: [fits/weight_families]
  growing_samples: {run: "boltzscape.studies.beyond.approximations:growing_samples"}
  inversions: {run: "boltzscape.studies.beyond.approximations:inversions"}

figures:
  beyond_peaks:
    draw: boltzscape.studies.beyond.draw_landscape:peaks
    reads: [studies/peak_census]
    title: How many peaks there are
    caption: >
      Means and standard errors over 24 teachers, each with 30 Newton starts. Unless varied, the
      network is 10×3, g = 1 and D = 50,000. (a–c) Distinct strict maxima, up to the 2^Nh·Nh!
      symmetries. (d–f) The starts that end as high as any start did. (g–i) The data sets on which a
      run to infinite weights beats every maximum found.
  beyond_goldilocks:
    draw: boltzscape.studies.beyond.draw_landscape:goldilocks
    reads: [fits/goldilocks, precision/goldilocks, studies/criticality]
    shows: [g, samplers]
    title: Why g ≈ 2 is best
    caption: >
      (a–c) Medians and quartiles over 50 teachers of 10×2, at D = 10⁵. (a) The predicted error, which
      for independent draws is the Cramér–Rao bound, and the median of Newton fits from the teacher,
      runaways included: there are none from g = 0.7 to 4, and up to half at the ends. (b) The Fisher
      information's extreme eigenvalues. (c) The Metropolis rows that are worth one independent
      row. (d, e) Means over 20 teachers; χ is that of the hidden units. (f) Medians over 6
      teachers, with two other shapes in grey.
  beyond_soft_modes:
    draw: boltzscape.studies.beyond.draw_landscape:soft_modes
    reads: [studies/soft_modes]
    title: The nearly flat directions
    caption: >
      Medians over 20 teachers, with quartiles in (b) and (c). (a) Every eigenvalue of the Fisher
      information. (b) The mean squared projection of the Nh(Nh − 1)/2 softest modes on rotations
      among the hidden units. (c) Those modes' part of the squared error. (d) The cost of a finite
      rotation. At 90° it is a relabelling, and costs nothing.
  beyond_identifiability:
    draw: boltzscape.studies.beyond.draw_recovery:identifiability
    reads:
      - studies/fisher_rank
      - studies/data_needed
      - fits/visible_count
      - precision/visible_count
      - fits/hidden_count
      - finished/hidden_count
      - precision/hidden_count
    shows: [networks, n_samples, starts]
    title: What data can determine
    caption: >
      (a, b) The Fisher rank, shaded where it is below the number of parameters. (c) The eigenvalues
      on either side of the cut. (d) The rows at which the Cramér–Rao error of
      J is a tenth of a weight: medians and quartiles over 20 teachers. (e, f) The median errors of
      figure 3.5, with the Metropolis chain's predicted error outside the null space, which exists
      in the shaded range. Open markers finish the fits at D = 10⁶ by Newton's method.
  beyond_hidden_count:
    draw: boltzscape.studies.beyond.draw_recovery:hidden_count
    reads: [studies/hidden_choice]
    title: Finding the number of hidden units
    caption: >
      16 teachers each of 10×2 and 10×4, at g = 1 and 2, with D = 10⁵. (a, b) Medians and quartiles;
      (b) is linear below 1. A criterion takes another unit if the gain passes its line. (c) The gain
      from one unit more than the teacher has. (d–f) Each rule's choice. Held-out scores come from
      four contiguous folds, and their paired standard errors from 20 blocks.
  beyond_fields:
    draw: boltzscape.studies.beyond.draw_recovery:fields
    reads: [studies/field_effects]
    title: What fields change
    caption: >
      Medians over 20 teachers of 10×2, with quartiles in (a) and (b). (a) The KL divergence from the
      teacher to its images; the axis is linear below 10⁻⁶. (b) The bound on each block at D = 10⁷
      independent rows. (c, d) The bound on J (lines), and the RMS error of Newton fits to five data
      sets (markers). The student fits both kinds of field throughout.
  beyond_mismatch:
    draw: boltzscape.studies.beyond.draw_teachers:mismatch
    reads: [fits/weight_families, studies/weight_shapes, imitation/wrong_architecture]
    shows: [weights, n_samples, architectures, student_hidden]
    title: Other weights and other architectures
    caption: >
      (a–c) 30 teachers of 10×3 in each family, at g = 2, fitted by Newton's method from the teacher
      on Metropolis data. (b, c) pool their weights, and the distance is the mean gap between five
      quantiles. (d–f) RBMs fitted to the exact distributions of 12 teachers of 8×3, by the better of
      two L-BFGS runs. From five hidden units on, most reach their limit of 500 steps.
      A pair coupling is the coefficient of vᵢvₖ in log P(v).
      Bands are quartiles about the median.
  beyond_scaling:
    draw: boltzscape.studies.beyond.draw_teachers:scaling
    reads: [stiffness/large_networks, stiffness/large_networks_halved]
    shows: [networks, scales, g]
    title: Larger networks under two weight scales
    caption: >
      Four teachers (points) and their median (lines), fitted by exact L-BFGS from the teacher to
      20,000 independent rows. Two of the 60 fits reach the limit of 1,000 steps.
      The weights' standard deviation is g/√(No·Nh) in the thesis, and
      g·√((No + Nh)/(No·Nh)) in its footnote. A curvature is an eigenvalue of minus the Hessian.
  beyond_optimisers:
    draw: boltzscape.studies.beyond.draw_methods:optimisers
    reads: [finished/optimiser_race, studies/growing_samples]
    shows: [networks, g, optimisers]
    title: Optimisers, and a growing Monte Carlo sample
    caption: >
      (a, b) 40 teachers each of 10×2 and 8×3 at three strengths, from shared random starts, on 10⁵
      Metropolis rows. Newton's method then continues each fit: (a) shows what it gains, which for
      its own fits is nothing and is drawn at 10⁻¹⁶. A fit is at a peak if it moves by less than
      10⁻³ RMS. (c, d) Medians and quartiles
      over 16 teachers of 5×1. A run ends after 1,000 steps or 3×10⁷ proposals.
  beyond_mean_field:
    draw: boltzscape.studies.beyond.draw_methods:mean_field
    reads: [studies/inversions]
    title: Closed-form inversions against exact inference
    caption: >
      Medians and quartiles over 20 Ising teachers of 12 spins, with normal couplings of standard
      deviation β/√N and fields of 0.3. Errors are RMS, over those standard deviations. The data in
      (b) and (d) are independent draws.
