studies:
  curves_autoencoder:
    run: boltzscape.studies.lecture.autoencoder:curves
    threads: 1
    mem_mb: 1000
    minutes: 10
  mnist_autoencoder:
    run: boltzscape.studies.real.autoencoder:on_digits
    files: [mnist.npz]
    threads: 1
    mem_mb: 1000
    minutes: 12
  faces_autoencoder:
    run: boltzscape.studies.real.autoencoder:on_faces
    files: [olivettifaces.mat]
    threads: 1
    mem_mb: 1500
    minutes: 10
  mnist_classifier:
    run: boltzscape.studies.real.classifier:on_digits
    files: [mnist.npz]
    threads: 1
    mem_mb: 1000
    minutes: 15

figures:
  lecture_autoencoder:
    draw: boltzscape.studies.lecture.draw_autoencoder:draw
    reads: [studies/curves_autoencoder]
    title: Curves through a six-unit code
    caption: >-
      A stack of RBMs, 784-400-200-100-50-25-6, is trained greedily on random curves, unrolled into
      an autoencoder with a linear code, and fine-tuned by backpropagation with Adam and a cosine
      decay. Every method trains on the curves and their mirror images. (a) The first ten test
      curves and their reconstructions, with the mean squared error per test image at the right.
      The last two strips are draws from stacks: from the one that was unrolled, which is trained to
      reconstruct and is a poor generator, and from a 784-200-400 stack trained by persistent CD.
      (b) The same fine-tuning from pretrained and from random weights, one run each, on the first
      2,000 test curves.
  real_autoencoder:
    draw: boltzscape.studies.real.draw_autoencoder:draw
    reads: [studies/mnist_autoencoder, studies/faces_autoencoder]
    title: Digits and faces through a 30-unit code
    caption: >-
      Pretrained autoencoders, fine-tuned with Adam and a cosine decay, one run each. (a) MNIST,
      784-1000-500-250-30: the first test image of each digit and its reconstructions, with the mean
      squared error per test image at the right. Fine-tuning moves the training images by small
      random shifts; the linear codes see them unmoved. (c) Turned and scaled crops of the Olivetti
      faces, 625-2000-1000-500-30 with Gaussian visible units, trained on 30 people and tested on 10
      others. (b, d) The autoencoder's error on the first 2,000 test images during fine-tuning.
  real_classifier:
    draw: boltzscape.studies.real.draw_classifier:draw
    reads: [studies/mnist_classifier]
    title: A deep classifier of digits
    caption: >-
      A 784-500-500-2000-10 network of logistic units on MNIST, fine-tuned with Adam and a cosine
      decay, on randomly shifted images with some pixels dropped. (a) Test error from pretrained and
      from random weights, one run each. The bars at the last epoch are 95% Wilson intervals for the
      finite test set. (b) The pretrained network's first mistakes.
