"""Grid experiments: generate data from teachers, infer students, and analyse the fits."""
