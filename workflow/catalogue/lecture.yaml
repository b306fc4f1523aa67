# The lecture's systems, from Hopfield networks to third-order machines, each beside an exact value.
studies:
  hopfield_recall: {run: "boltzscape.studies.lecture.hopfield:recall_paths", threads: 1, mem_mb: 400, minutes: 1}
  hopfield_capacity: {run: "boltzscape.studies.lecture.hopfield:capacity", threads: 1, mem_mb: 1100, minutes: 2}
  hopfield_theory: {run: "boltzscape.studies.lecture.hopfield:theory", threads: 1, mem_mb: 400, minutes: 1}
  annealing_optimiser: {run: "boltzscape.studies.lecture.annealing:optimiser", threads: 1, mem_mb: 400, minutes: 1}
  annealing_equilibrium: {run: "boltzscape.studies.lecture.annealing:equilibrium", threads: 1, mem_mb: 400, minutes: 1}
  annealing_temperature: {run: "boltzscape.studies.lecture.annealing:temperature", threads: 1, mem_mb: 400, minutes: 1}
  gibbs_convergence: {run: "boltzscape.studies.lecture.gibbs:convergence", threads: 1, mem_mb: 400, minutes: 1}
  encoder_learning: {run: "boltzscape.studies.lecture.encoder:learning", threads: 1, mem_mb: 500, minutes: 4}
  contrastive_training: {run: "boltzscape.studies.lecture.contrastive:training", threads: 1, mem_mb: 500, minutes: 2}
  contrastive_bias: {run: "boltzscape.studies.lecture.contrastive:bias", threads: 1, mem_mb: 500, minutes: 1}
  contrastive_ising: {run: "boltzscape.studies.lecture.contrastive:ising", threads: 1, mem_mb: 500, minutes: 1}
  ais_length: {run: "boltzscape.studies.lecture.ais:length", threads: 1, mem_mb: 500, minutes: 1}
  ais_coverage: {run: "boltzscape.studies.lecture.ais:coverage", threads: 1, mem_mb: 500, minutes: 3}
  ais_ferromagnet: {run: "boltzscape.studies.lecture.ais:ferromagnet", threads: 1, mem_mb: 400, minutes: 1}
  units_teachers: {run: "boltzscape.studies.lecture.units:teachers", threads: 1, mem_mb: 400, minutes: 1}
  units_parity: {run: "boltzscape.studies.lecture.units:parity", threads: 1, mem_mb: 400, minutes: 1}

figures:
  lecture_hopfield:
    draw: boltzscape.studies.lecture.draw_hopfield:draw
    reads: [studies/hopfield_recall, studies/hopfield_capacity, studies/hopfield_theory]
    title: Hopfield networks
    caption: >-
      (a, b) Asynchronous recall from five cues at each level of corruption, flip by flip, in a
      network of 500 units that stores 25 random patterns. The dotted line is the stored patterns'
      mean energy. (c) The overlap of a stored pattern with the fixed point that it falls to: the
      mean and quartiles of up to 50 patterns from two networks. The black line is the retrieval
      state of an infinite network in replica-symmetric theory.
  lecture_annealing:
    draw: boltzscape.studies.lecture.draw_annealing:draw
    reads: [studies/annealing_optimiser, studies/annealing_equilibrium, studies/annealing_temperature]
    title: Simulated annealing
    caption: >-
      (a, b) How often one run ends in the enumerated ground state of 20 spins: the mean and
      quartiles over 40 landscapes, with 100 runs on each. The golf course is flat but for one hole;
      note its scale. Blind guessing draws as many states as annealing proposes flips. Greedy
      descent is a single descent, which costs only a few sweeps. (c) The distance from the
      Boltzmann distribution at T = 1 after cooling from T = 4, or after as many sweeps at T = 1.
      Lines follow the whole distribution exactly (mean and quartiles over 20 glasses of 8 spins),
      and dots count 4,000 chains. (d) The exact probability of each state of 6 spins (lines), and
      its frequency among 50,000 annealed chains (dots).
  lecture_gibbs:
    draw: boltzscape.studies.lecture.draw_gibbs:draw
    reads: [studies/gibbs_convergence]
    title: Gibbs sampling
    caption: >-
      (a) The energies of the 32 states of five spins. (b) Their frequencies in one chain, against
      the Boltzmann distribution. (c) The total variation between the two as the chain grows: the
      mean and quartiles of 20 chains.
  lecture_encoder:
    draw: boltzscape.studies.lecture.draw_encoder:draw
    reads: [studies/encoder_learning]
    title: The encoder problem
    caption: >-
      The two-phase rule with weight decay, centred steps and noisy patterns. Units are coupled
      within each visible group, within the hidden layer and between the layers, but not from one
      group to the other. Mean field has a lower rate, since it oscillates at the others' rate.
      (a, d) The exact relative entropy from the data to the machine: the median
      and quartiles of 10 runs. (b, e) How many different hidden codes each run gives the clean
      patterns. (c, f) With one group clamped, the other's probabilities by annealing and by mean
      field, against the exact ones, in the machines learned by annealing.
  lecture_contrastive:
    draw: boltzscape.studies.lecture.draw_contrastive:draw
    reads: [studies/contrastive_training, studies/contrastive_bias, studies/contrastive_ising]
    title: Contrastive divergence, persistent chains and tempering
    caption: >-
      (a) The exact log-likelihood of 3×3 bars and stripes, summed over its 16 patterns, while an
      RBM with 4 hidden units learns: the median and quartiles of 8 runs from shared starts. Rules
      are centred unless marked. (b) Every run's end. The best published value is from Melchior,
      Fischer and Wiskott (2016). (c) The gradient's bias in two fixed models, named by their
      log-likelihoods (dashed line and open markers for the earlier one). Markers average many
      estimates, and bars span twice the sampling noise; a bar that leaves the panel is consistent
      with no bias. (d) Persistent chains against the exact maximum for 16 spins: the median and
      quartiles of 5 data sets.
  lecture_ais:
    draw: boltzscape.studies.lecture.draw_ais:draw
    reads: [studies/ais_length, studies/ais_coverage, studies/ais_ferromagnet]
    title: Annealed importance sampling
    caption: >-
      (a) Twenty estimates at each length, spread sideways, for an RBM trained on bars and stripes.
      The band is 1.96 times the median reported error. (b) The share of exact values within a given
      number of reported errors, at the default settings, for 40 machines of each kind; doubted
      estimates are left out. (c) A ferromagnet of 160 spins, with the base fitted to rows in which
      every spin is down. Plain AIS misses the other mode and reports a small error; scout chains
      find it. Bars of 1.96 standard errors are smaller than the markers.
  lecture_units:
    draw: boltzscape.studies.lecture.draw_units:draw
    reads: [studies/units_teachers, studies/units_parity]
    title: Gaussian units, rate-coded units and third-order connections
    caption: >-
      Students learn by parallel tempering from 5,000 exact draws of a teacher. (a) Contours of the
      exact densities, over held-out rows. (b) The exact probabilities of two counts, as areas.
      (c) The student's held-out log-likelihood less the teacher's, starting from unconnected units:
      the median and quartiles of 5 teachers. The axis is linear within 0.01 of zero. (d) Three
      visible units after exact learning of the even states, with and without a triple coupling.

verdicts:
  lecture_claims:
    family: lecture
    claims: boltzscape.studies.lecture.claims
    reads:
      - studies/hopfield_recall
      - studies/hopfield_capacity
      - studies/annealing_optimiser
      - studies/annealing_equilibrium
      - studies/gibbs_convergence
      - studies/encoder_learning
      - studies/contrastive_training
      - studies/contrastive_bias
      - studies/ais_coverage
      - studies/units_teachers
      - studies/units_parity
      - studies/curves_autoencoder
    title: The lecture's claims
