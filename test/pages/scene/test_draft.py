import pytest

from vfoa_ros.core.errors import InputError
from vfoa_ros.core.scene import Scene
from vfoa_ros.pages.scene.draft import Entry, draft_of, edited

SCENE = Scene.model_validate(
    {
        "camera": {"tilt_deg": 10},
        "people": {"child": {"near": [0, 0, 2], "wears": "red"}, "adult": {"stature": "tallest"}},
        "targets": {"nao": {"topic": "/pose"}, "toy": {"position": [1, 0, 1]}},
        "voices": {"child": {"microphone": "default"}, "nao": {"text_topic": "/speech"}},
        "phases": {"play": {"start_s": 5, "on_task": ["nao", "toy"]}, "rest": {}},
        "corrections": [{"swap": ["child", "adult"], "end_s": 3}],
    }
)


def test_an_untouched_draft_changes_nothing():
    assert edited(SCENE, draft_of(SCENE)).model_dump() == SCENE.model_dump()


def test_exchanged_names_take_their_settings_and_mentions_along():
    draft = draft_of(SCENE)
    draft.people[0].name, draft.people[1].name = "adult", "child"
    scene = edited(SCENE, draft)
    assert scene.people["adult"].wears == "red"
    assert scene.voices["adult"].microphone == "default"
    assert scene.corrections[0].swap == ("adult", "child")


def test_a_removed_name_is_mentioned_nowhere():
    draft = draft_of(SCENE)
    draft.removed = [draft.targets.pop(0).name, draft.people.pop().name]
    text = edited(SCENE, draft).model_dump_json()
    assert '"nao"' not in text
    assert '"adult"' not in text


def test_an_entry_written_into_the_file_meanwhile_is_kept():
    draft = draft_of(SCENE)
    draft.targets.pop()
    assert edited(SCENE, draft).targets["toy"] == SCENE.targets["toy"]


@pytest.mark.parametrize(
    ("entry", "cause"),
    [
        (Entry(name=" TOY", position=(0, 0, 1)), "two people or targets"),
        (Entry(name="toy", position=(0, 0, 1)), "two people or targets"),
        (Entry(name=" ", position=(0, 0, 1)), "a name"),
        (Entry(name="ball"), "no place"),
        (Entry(name="ball", position=(0, 0, 1), size=(-1, 1)), "size"),
    ],
)
def test_an_invalid_draft_is_refused(entry, cause):
    draft = draft_of(SCENE)
    draft.targets.append(entry)
    with pytest.raises(InputError, match=cause):
        edited(SCENE, draft)
