import pytest

from vfoa_ros.core.errors import InputError
from vfoa_ros.core.scene import Scene
from vfoa_ros.pages.scene.draft import Draft, DraftEntry, edited, entries_of

SCENE = Scene.model_validate(
    {
        "camera": {"tilt_deg": 10},
        "people": {"child": {"near": [0, 0, 2], "wears": "red"}, "adult": {"stature": "tallest"}},
        "targets": {
            "nao": {"topic": "/pose"},
            "toy": {"position": [1, 0, 1]},
            "hands": {"hands_of": "child"},
        },
        "voices": {"child": {"microphone": "default"}, "nao": {"text_topic": "/speech"}},
        "phases": {"play": {"start_s": 5, "on_task": ["nao", "toy"]}, "rest": {}},
        "corrections": [{"swap": ["child", "adult"], "end_s": 3}],
        "about": "adult",
    }
)


@pytest.fixture
def rows():
    return {e.name: DraftEntry(**e.model_dump(), saved=e) for e in entries_of(SCENE)}


def saved(rows, scene=SCENE):
    return edited(scene, Draft(entries=list(rows.values())))


def with_targets(**targets):
    data = SCENE.model_dump(exclude_unset=True)
    targets = {name: spec for name, spec in (data["targets"] | targets).items() if spec}
    return Scene.model_validate(data | {"targets": targets})


def test_an_untouched_draft_changes_nothing(rows):
    assert saved(rows) == SCENE


def test_exchanged_names_take_their_settings_and_mentions_along(rows):
    rows["child"].name, rows["adult"].name = "adult", "child"
    scene = saved(rows)
    assert scene.people["adult"].wears == "red"
    assert scene.voices["adult"].microphone == "default"
    assert scene.corrections[0].swap == ("adult", "child")
    assert (scene.about, scene.targets["hands"].hands_of) == ("child", "adult")


def test_a_removed_name_is_mentioned_nowhere(rows):
    rows["nao"].removed = rows["adult"].removed = True
    text = saved(rows).model_dump_json()
    assert '"nao"' not in text
    assert '"adult"' not in text


def test_saving_the_same_draft_again_changes_nothing_more(rows):
    rows["child"].name, rows["nao"].name, rows["toy"].removed = "Ana", "robot", True
    rows["new"] = DraftEntry(section="targets", name="ball", spec={"box": [1, 1, 9, 9]})
    once = saved(rows)
    assert saved(rows, once) == once


@pytest.mark.parametrize(
    "meanwhile", [{"toy": {"position": [2, 2, 2]}}, {"toy": None}, {"cup": {"frame": "cup"}}]
)
def test_what_was_changed_in_the_file_meanwhile_stays(rows, meanwhile):
    assert saved(rows, with_targets(**meanwhile)) == with_targets(**meanwhile)


def test_changes_on_the_page_and_in_the_file_to_one_entry_are_both_kept(rows):
    rows["toy"].spec["size"] = [0.1, 0.1]
    toy = saved(rows, with_targets(toy={"position": [2, 2, 2]})).targets["toy"]
    assert (toy.position, toy.size) == ((2, 2, 2), (0.1, 0.1))


def test_a_new_name_never_replaces_one_that_the_file_has_gained(rows):
    rows["toy"].name = "cup"
    with pytest.raises(InputError, match="cup: the file has gained"):
        saved(rows, with_targets(cup={"frame": "cup"}))


@pytest.mark.parametrize(
    ("section", "name", "spec", "cause"),
    [
        ("targets", " TOY", {"position": [0, 0, 1]}, "TOY: Another row"),
        ("targets", " ", {"position": [0, 0, 1]}, "without a name"),
        ("targets", "ball", {}, "ball: Draw a box"),
        ("targets", "ball", {"position": [0, 0, 1], "size": [-1, 1]}, "ball: Size: "),
        ("targets", "ball", {"position": [1500, 0, 1]}, "ball: Position: 1500 looks like milli"),
        ("people", "Ben", {"near": [0, 0, -1]}, "Ben: That is behind the camera"),
    ],
)
def test_an_invalid_entry_is_refused_by_name(rows, section, name, spec, cause):
    rows["new"] = DraftEntry(section=section, name=name, spec=spec)
    with pytest.raises(InputError, match=cause):
        saved(rows)
