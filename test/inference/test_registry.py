import json
import pickle

import pytest

from vfoa_ros.core.errors import InputError
from vfoa_ros.inference.cone import ConeParameters
from vfoa_ros.inference.map_net.weights import SHIPPED_WEIGHTS
from vfoa_ros.inference.model_file import save_model
from vfoa_ros.inference.registry import ESTIMATORS, create_estimator


def test_names():
    assert create_estimator().name == "adaptive"
    assert [create_estimator(name).name for name in ESTIMATORS] == list(ESTIMATORS)
    with pytest.raises(InputError, match="Did you mean 'gaussian'"):
        create_estimator("gausian")


def test_a_fitted_file_picks_its_estimator(tmp_path):
    path = tmp_path / "model"
    save_model(path, "cone", ConeParameters(threshold_deg=33))
    assert create_estimator(fitted=path).parameters.threshold_deg == 33
    assert create_estimator(fitted=SHIPPED_WEIGHTS).name == "map_net"
    with pytest.raises(InputError, match="fitted for the estimator 'cone', not 'aoi'"):
        create_estimator("aoi", path)


def model(estimator, version=1, **parameters):
    return json.dumps(
        {"format": version, "estimator": estimator, "parameters": parameters}
    ).encode()


NETWORK = {"mean": [0], "scale": [1], "hidden": [[0], [0]], "output": [[0], [0]], "trust": 1}


@pytest.mark.parametrize(
    ("content", "message"),
    [
        (b"", "not a fitted model"),
        (model("cone")[:-5], "cut short"),
        (pickle.dumps(print), "not a fitted model"),
        (b"\x08 not a network", "not a map network"),
        (model("cone", version=2), "Upgrade"),
        (model("crystal_ball"), "Unknown estimator"),
        (model("cone", threshold_deg=float("nan")), "parameters.threshold_deg"),
        (model("cone", treshold=3), "parameters.treshold"),
        (model("gaussian", focused=[[1] * 4] * 4), "positive definite"),
        (model("adaptive", causal=NETWORK), "size does not match"),
    ],
)
def test_a_bad_file_is_refused_with_its_cause(tmp_path, content, message):
    path = tmp_path / "model.json"
    path.write_bytes(content)
    with pytest.raises(InputError, match=message):
        create_estimator(fitted=path)
