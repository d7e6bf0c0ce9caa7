"""What each member adds to the consensus."""

import numpy as np

from microcast.core.series import Floats
from microcast.core.variables import HORIZON, WINDOW_HOURS
from microcast.forecasting.blend import MEMBERS
from microcast.forecasting.features.build import Features
from microcast.forecasting.features.inputs import COMING, to_learned
from microcast.forecasting.lessons import Lessons
from microcast.forecasting.members.maximus_inputs import maximus_windows
from microcast.forecasting.members.networks import Networks, Trained, details_of, run_pretrained
from microcast.forecasting.members.ridge import ridge_corrections


def member_corrections(lessons: Lessons, features: Features, networks: Networks) -> tuple[Floats, Floats]:
    """(issues, leads, members) in the order of `MEMBERS`, and the pretrained network's (issues, leads, 3) quantiles."""
    variable = features.variable
    quantiles, contexts = run_pretrained(features)
    members = {
        "raw": to_learned(variable, features.inputs.reference(variable.model_name)[COMING]) - features.consensus,
        "decay": features.decay,
        "ridge": ridge_corrections(lessons, features),
        "prior": quantiles[..., 0],
    }
    for (member, name), trained in networks.items():
        if name == variable.name:
            members[member] = trained_corrections(trained, features, contexts)
    absent = np.full_like(features.decay, np.nan)
    return np.stack([members.get(member, absent) for member in MEMBERS], axis=-1), quantiles


def trained_corrections(trained: Trained, features: Features, contexts: Floats) -> Floats:
    """(issues, leads). Where the network has seen the outcome, its forerunners' record stands in."""
    origins = features.inputs.origins
    corrections, unseen = trained.recorded(origins), ~trained.has_seen(origins)
    if not unseen.any():
        return corrections
    features = features.take(unseen)
    if trained.maximus:
        [temperature] = trained.graph(maximus_windows(trained.maximus, features.inputs))
        beyond = (0, 0), (0, HORIZON - WINDOW_HOURS)
        corrections[unseen] = np.pad(temperature, beyond, constant_values=np.nan) - features.consensus
    else:
        details = details_of(trained.models, features)
        [quantiles] = trained.graph(contexts[unseen], features.future, features.candidates, details)
        corrections[unseen] = quantiles[..., 0]
    return corrections
