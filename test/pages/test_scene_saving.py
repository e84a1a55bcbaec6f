from vfoa_ros.core.scene_file import load_scene
from vfoa_ros.pages.scene_saving import save_over


def test_a_copy_of_the_comments_is_never_replaced(tmp_path):
    path = tmp_path / "scene.yaml"
    texts = [f"targets: {{'toy #1': {{position: [0, 0, 1]}}}}  # week {week}" for week in (1, 2)]
    for text in texts:
        path.write_text(text)
        for _ in ("with its comment", "without"):
            save_over(load_scene(path), path)
    assert [copy.read_text() for copy in sorted(tmp_path.glob("*.bak*"))] == texts
