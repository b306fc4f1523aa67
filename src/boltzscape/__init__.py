"""Exact likelihoods, fits and likelihood landscapes of Boltzmann machines.

Public names load on first use, so importing the package costs next to nothing.
"""

from importlib import import_module
from typing import Any

from boltzscape.version import __version__ as __version__

_PUBLIC = {
    "errors": ["InputError", "TooLargeError"],
    "models.machine": ["Machine"],
    "exact.partition": ["log_partition", "model_moments"],
    "exact.likelihood": ["log_prob", "gradient", "hessian"],
    "exact.conditionals": ["conditional_probabilities", "hidden_activations"],
    "sampling.samplers": ["sample", "sample_counts"],
    "learning.learn": ["learn"],
    "analysis.matching": ["match", "rms_error"],
    "analysis.fisher": ["fisher_information"],
    "analysis.measures": ["information_criteria"],
    "io.samples": ["read_samples"],
    "fitting.fit": ["fit"],
    "fitting.result": ["Fit", "load_fit"],
    "fitting.score": ["score"],
    "fitting.compare": ["compare"],
    "fitting.report.page": ["write_report"],
    "fitting.dependence": ["AmbiguousRowsError"],
    "exact.states": ["energy", "ground_state", "state_probabilities", "relaxed_probabilities"],
    "sampling.annealing": ["anneal", "minimise"],
    "sampling.ais": ["ais"],
    "learning.hopfield": ["hebbian", "recall", "recall_path"],
    "learning.two_phase": ["learn_two_phase"],
    "sampling.phases": ["Settling"],
    "analysis.completion": ["complete", "class_probabilities"],
    "learning.persistent": ["train_ising"],
    "models.third_order": ["ThirdOrder"],
    "learning.third_order": ["learn_third_order"],
    "exact.two_layer": ["harmonium_log_partition", "harmonium_log_prob"],
    "learning.inversion": ["invert_ising", "invert_moments"],
    "io.models": ["save_model", "load_model", "load_metadata"],
    "models.units": ["Units"],
    "models.harmonium": ["Harmonium"],
    "learning.stochastic": ["Adam", "Momentum", "DivergenceError"],
    "learning.contrastive": ["Estimator"],
    "learning.minibatch": ["Training", "start_harmonium", "train_harmonium"],
    "learning.epochs": ["Watch"],
    "deep.stack": ["Stack", "pretrain"],
    "deep.autoencoder": ["Autoencoder"],
    "deep.classifier": ["Classifier"],
    "deep.tuning": ["Tuning"],
    "deep.shifts": ["Shifts"],
    "deep.pca": ["pca", "logistic_pca"],
}
_HOME = {name: module for module, names in _PUBLIC.items() for name in names}
__all__ = list(_HOME)


def __getattr__(name: str) -> Any:
    if name not in _HOME:
        raise AttributeError(f"module 'boltzscape' has no attribute {name!r}")
    globals()[name] = getattr(import_module(f"boltzscape.{_HOME[name]}"), name)
    return globals()[name]


def __dir__() -> list[str]:
    return sorted(__all__)
