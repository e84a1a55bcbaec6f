"""Gaze and its stated error on everyday pictures, whose labels are the pixel that is looked at.

python benchmarks/perception_wild.py DATA
"""

import argparse
import math
from collections.abc import Iterator
from pathlib import Path

import cv2
import numpy as np
import pandas as pd
from docs_tables import write_table

from vfoa_ros.core.geometry import Array, angle_deg, cross, unit
from vfoa_ros.core.records import Person
from vfoa_ros.core.settings import PerceptionSettings
from vfoa_ros.perception.gaze.stills import StillReader
from vfoa_ros.sources.photo import read_photo

_STEEP_DEG = 45
_REACH_PER_SIDE = 0.05
# One component of an error that is alike in all directions is this share of its size, on average.
_ONE_COMPONENT = 2 / math.pi


def labelled_people(reader: StillReader, folder: Path) -> Iterator[dict[str, float]]:
    for file, labels in pd.read_csv(folder / "heads.csv").groupby("file"):
        photo = read_photo(folder / str(file))
        people = list(reader.read(photo).people)
        for label in labels.to_dict("records"):
            if "eye_u" in label:
                centre = np.array([label["eye_u"], label["eye_v"]])
                reach = np.full(2, _REACH_PER_SIDE * max(photo.color.shape))
            else:
                corners = np.array([[label["x0"], label["y0"]], [label["x1"], label["y1"]]])
                centre, reach = corners.mean(axis=0), np.ptp(corners, axis=0) / 2
            inside = [person for person in people if (abs(person.pixel - centre) <= reach).all()]
            if person := min(inside, key=lambda p: math.dist(p.pixel, centre), default=None):
                people.remove(person)
                line = np.array([label["gaze_u"], label["gaze_v"]]) - person.pixel
                if person.gaze is not None and np.isfinite(line).all():
                    held_out = label.get("show", int(Path(str(file)).stem)) % 2
                    yield errors(person, line) | {"held_out": held_out}


def errors(person: Person, line: Array) -> dict[str, float]:
    gaze, ray = person.gaze, unit(person.position)
    in_picture = gaze[:2] - ray[:2] / ray[2] * gaze[2]
    down, read_down = (math.degrees(math.atan2(v, abs(u))) for u, v in (line, in_picture))
    # The label leaves the depth open, so the true direction lies in a half plane through the ray.
    normal = unit(cross(ray, np.append(line, 0.0)))
    is_ahead = gaze @ cross(normal, ray) > 0
    off_plane = math.asin(abs(gaze @ normal)) if is_ahead else math.acos(abs(gaze @ ray))
    return {
        "angle": float(angle_deg(in_picture, line)),
        "too_high": down - read_down if down > _STEEP_DEG else math.nan,
        "implied": math.degrees(off_plane) / _ONE_COMPONENT,
        "stated": person.gaze_error_deg,
        "eye_weight": person.eye_weight,
    }


def table_row(name: str, rows: pd.DataFrame) -> list[str]:
    steep = f"{rows['too_high'].median():.0f}° ({rows['too_high'].count()})"
    means = rows.mean()
    sizes = (f"{means[key]:.0f}°" for key in ("implied", "stated"))
    return [name, str(len(rows)), f"{means['angle']:.1f}°", steep, *sizes]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path)
    cv2.setNumThreads(1)
    reader, data = StillReader(PerceptionSettings()), parser.parse_args().data
    table = [["", "people", "angle", "steep looks too high by (people)", "implied error", "stated"]]
    for name in ("groups", "photos"):
        rows = pd.DataFrame(labelled_people(reader, data / "in_the_wild" / name))
        parts = {
            f"`{name}`": rows,
            "held out": rows[rows["held_out"] == 1],
            "by the eyes": rows[rows["eye_weight"] > 0.5],
            "by the head": rows[rows["eye_weight"] <= 0.5],
        }
        table += [table_row(*part) for part in parts.items()]
    write_table("models.md", "wild", table)


if __name__ == "__main__":
    main()
