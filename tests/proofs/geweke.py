"""The joint-distribution test: a right kernel takes exact draws of (state, ties) to exact draws.

So the change in any statistic has mean 0. Replicas are independent, which makes its standard error honest.
"""

import numpy as np
from scipy.special import expit, log_expit

from bayesnet.inference.heating import Heating
from bayesnet.models.blocks import block_index
from tests.proofs import kernels
from tests.proofs.cases import counted_pairs, mean_and_error
from tests.proofs.program import draw_joint, read

ROUNDING = 1e-4  # of a statistic's spread: the least standard error, for those that a kernel leaves alone


def identified_statistics(labels, predictor, log_likelihood, ties):
    """Those that relabelling, rotation and centring leave as they are."""
    pairs = ~np.eye(labels.shape[-1], dtype=bool)
    same = (labels[:, :, None] == labels[:, None])[:, pairs]
    logits, ties = predictor[:, pairs], ties[..., pairs]
    return {
        "log-likelihood": log_likelihood,
        "logits": logits.mean(1),
        "size of logits": np.abs(logits).mean(1),
        "size of logits within": (np.abs(logits) * same).mean(1),
        "unobserved logit": np.abs(predictor[:, 0, 1]),
        "co-assigned": same.mean(1),
        "co-assigned and tied": (same * ((ties > 0) - 0.5)).mean(1),
    }


def statistics(target, state, ties):
    reading, labels = read(target, state, ties), state.labels
    found = identified_statistics(labels, reading.predictor, reading.log_likelihood, ties)
    found |= {"log density": reading.log_density, "labels": labels.mean(1), "last label": labels[:, -1]}
    for name, value in reading.values.items():
        flat = value.reshape(len(value), -1)
        found |= {
            name: flat.mean(1),
            f"{name} squared": (flat**2).mean(1),
            f"{name} together": flat.mean(1) ** 2,
        }
    if "position" in reading.values:
        position = reading.values["position"]
        distances = np.linalg.norm(position[:, :, None] - position[:, None], axis=-1)
        found["distance within"] = (distances * (labels[:, :, None] == labels[:, None])).mean((1, 2))
        found["log radius"] = np.log(np.linalg.norm(position, axis=-1)).mean(1)
    if "effect" in reading.values:
        found |= {f"effect {at} squared": effect**2 for at, effect in enumerate(reading.values["effect"].T)}
    if {"eta", "sender"} <= reading.values.keys():
        rates = np.hstack([0 * reading.values["beta"], reading.values["eta"]])
        rows = rates[:, block_index(target.model.communities, target.directed)].sum(2)
        found["sender by eta"] = (reading.values["sender"] * np.take_along_axis(rows, labels, 1)).mean(1)
    return found


def scores(target, before, after, ties, weights=1.0, moves="coordinates"):
    """Each statistic's mean change, in standard errors."""
    assert (getattr(before, moves) != getattr(after, moves)).any(1).mean() > 0.2, (
        "standing still proves nothing"
    )
    old, new = statistics(target, before, ties), statistics(target, after, ties)
    found = {}
    for name in old:
        mean, error = mean_and_error(weights * (new[name] - old[name]))
        found[name] = float(mean / max(error, ROUNDING * old[name].std(), 1e-12))
    return found


def joint_test(kernel, target, replicas, steps, heat=None, moves="coordinates"):
    random, heat = np.random.default_rng(0), heat or kernels.cold(target)
    if heat.power == 1:
        (before, ties), weights = draw_joint(target, replicas, random, heat.concentration), 1.0
    else:
        (before,), ties, weights = draw_tempered(target, replicas, random, [heat])
    after = kernels.apply(kernel, target, before, ties, random, steps, heat)
    return scores(target, before, after, ties, weights, moves)


def heat_at(target, power):
    return Heating(target, target.model.communities).at(power)


def log_rein(target, heat, values):
    """What this heat adds to the log prior of each of several states."""
    strain = sum(share * (values[name] ** 2).sum(1) for name, share in target.reined.items())
    return -heat.rein / 2 * strain


def draw_tempered(target, count, random, heats):
    """Weighted draws from the product over heats of prior x likelihood^power, all with the same ties.

    Given the states that product makes the ties independent, and the weight is its sum over them.
    """
    states = [draw_joint(target, count, random, heat.concentration)[0] for heat in heats]
    readings = [read(target, state, 0) for state in states]
    logits = np.array([reading.predictor for reading in readings], float)
    reins = sum(log_rein(target, heat, reading.values) for heat, reading in zip(heats, readings, strict=True))
    powers = [heat.power for heat in heats]
    tied, untied = (np.tensordot(powers, log_expit(side), 1) for side in (logits, -logits))
    counted = counted_pairs(target)
    ties = counted & (random.random(tied.shape) < expit(tied - untied))
    weights = np.exp(np.logaddexp(tied, untied)[:, counted].sum(1) + reins)
    assert weights.sum() ** 2 / (weights**2).sum() > 500, "too few draws carry weight for a standard error"
    return states, ties if target.directed else ties | ties.swapaxes(1, 2), weights / weights.mean()
