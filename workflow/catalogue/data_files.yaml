# Where the outside data is published. None of it ships with the package.
data_files:
  nltcs.train.data: &nltcs >-
    NLTCS is in the GitHub repository UCLA-StarAI/Density-Estimation-Datasets (Lowd and Davis 2010).
  nltcs.test.data: *nltcs
  mushrooms.train.data: &mushrooms >-
    The mushrooms data is in the GitHub repository UCLA-StarAI/Density-Estimation-Datasets
    (Larochelle and Murray 2011).
  mushrooms.test.data: *mushrooms
  scotus.dat: >-
    The Supreme Court votes (Spaeth et al.; Lee, Broedersz and Bialek 2015) are in the GitHub
    repository clelidm/MinCompSpin_Greedy, as 895 rows of nine digits.
  retina.mat: >-
    The salamander retina recording is published under CC0 by Marre, Tkačik, Amodei, Schneidman,
    Bialek and Berry, as a MATLAB file with the variable bint (297 repeats × 160 cells × 953 bins).
  mnist.npz: >-
    MNIST is by LeCun, Cortes and Burges. The file is the one that Keras downloads, with the uint8
    arrays x_train, y_train, x_test and y_test.
  olivettifaces.mat: >-
    The Olivetti faces are from AT&T Laboratories Cambridge, as a MATLAB file with the variable
    faces (4096 × 400).
