studies:
  nltcs_fit:
    run: boltzscape.studies.real.fits:nltcs
    files: [nltcs.train.data, nltcs.test.data]
    threads: 2
    mem_mb: 600
    minutes: 2
  mushrooms_fit:
    run: boltzscape.studies.real.fits:mushrooms
    files: [mushrooms.train.data, mushrooms.test.data]
    threads: 2
    mem_mb: 1200
    minutes: 8
  mnist_fit:
    run: boltzscape.studies.real.fits:mnist
    files: [mnist.npz]
    threads: 2
    mem_mb: 1500
    minutes: 8
  retina_fit:
    run: boltzscape.studies.real.fits:retina
    files: [retina.mat]
    threads: 2
    mem_mb: 1500
    minutes: 6
  supreme_court_fit:
    run: boltzscape.studies.real.fits:supreme_court
    files: [scotus.dat]
    threads: 2
    mem_mb: 500
    minutes: 1

figures:
  real_fits:
    draw: boltzscape.studies.real.draw_fits:draw
    reads:
      - studies/nltcs_fit
      - studies/mushrooms_fit
      - studies/mnist_fit
      - studies/retina_fit
      - studies/supreme_court_fit
    title: Exact fits to five real data sets
    caption: >-
      One call of fit for each data set, with default settings but for the model's size. Each
      heading gives the exact test log-likelihood in nats per row, that of independent units in
      brackets, and the verdict. The Supreme Court's Ising model has no prior, and is scored on the
      votes that it was fitted to. Top: the couplings in ±1 coding, with colours saturating at the
      99th percentile of their size. Middle: each pair's correlation in the model against the test
      rows (20,000 random pairs for MNIST); the dotted line is agreement. Bottom: the distribution
      of the number of active units. Every mushroom has the same number, which an RBM can only
      approach. The models' statistics are exact up to 16 visible units, and from exact draws past
      that.

data_files:
  nltcs.train.data: &benchmarks >-
    It is published in the GitHub repository UCLA-StarAI/Density-Estimation-Datasets.
  nltcs.test.data: *benchmarks
  mushrooms.train.data: *benchmarks
  mushrooms.test.data: *benchmarks
  retina.mat: >-
    It is the salamander retina recording (variable bint, 297 repeats of 160 cells) that Marre,
    Tkačik, Amodei, Schneidman, Bialek and Berry published under CC0.
  scotus.dat: >-
    It is the US Supreme Court's 895 votes, published in the GitHub repository
    clelidm/MinCompSpin_Greedy.
