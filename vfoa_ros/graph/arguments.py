"""Launch arguments, laid over the parameter file's defaults and checked."""

from collections.abc import Mapping
from dataclasses import replace
from pathlib import Path

import yaml

from vfoa_ros.core.errors import InputError, unknown_choice
from vfoa_ros.core.files import read_text
from vfoa_ros.core.limits import MAX_SCENE_BYTES
from vfoa_ros.graph import topics
from vfoa_ros.graph.middleware import NETWORKS
from vfoa_ros.graph.options import GraphOptions, optional_path, parse_options

PARAMS_FILE = "params_file"
PARAMS_FILE_DESCRIPTION = "A copy of config/vfoa.yaml with your own defaults."


def read_arguments(arguments: Mapping[str, str]) -> GraphOptions:
    given = dict(arguments)
    defaults = optional_path(given.pop(PARAMS_FILE, ""))
    options = parse_options((_read_defaults(defaults) if defaults else {}) | given)
    options = replace(options, namespace=options.namespace.strip("/"))
    _check_values(options)
    if options.namespace and options.frame_id == GraphOptions.frame_id:
        options = replace(options, frame_id=f"{options.namespace}/{options.frame_id}")
    return options


def _read_defaults(path: Path) -> dict[str, object]:
    try:
        return dict(yaml.safe_load(read_text(path, MAX_SCENE_BYTES))["/**"]["ros__parameters"])
    except (yaml.YAMLError, KeyError, TypeError):
        raise InputError(
            f"{path} is not a parameter file. Start from a copy of config/vfoa.yaml, which keeps "
            "everything under '/**:' and 'ros__parameters:'."
        ) from None


def _check_values(options: GraphOptions) -> None:
    if options.seed < 0:
        raise InputError(f"'seed' must be 0 or more, not {options.seed}.")
    if options.hfov_deg and not 1 <= options.hfov_deg < 180:
        raise InputError(f"'hfov_deg' must be degrees between 1 and 180, not {options.hfov_deg:g}.")
    if options.network not in NETWORKS:
        raise unknown_choice("network", options.network, NETWORKS)
    for key in ("namespace", "color_topic", "depth_topic", "info_topic"):
        topics.check_name(key, getattr(options, key))
    for key in ("record_images", "record_video"):
        if getattr(options, key) and not options.record:
            raise InputError(f"{key} needs a folder. Give record:=DIR too.")
    for key, most in (("response_rate", 1), ("response_delay_s", 60), ("console_port", 65535)):
        if not 0 <= getattr(options, key) <= most:
            raise InputError(f"'{key}' must be 0 to {most}, not {getattr(options, key):g}.")
