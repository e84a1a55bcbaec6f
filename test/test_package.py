"""The package as others get it: its metadata, its manual, and a wheel built from its sdist."""

import os
import re
import shutil
import subprocess
import sys
import zipfile
from pathlib import Path
from xml.etree import ElementTree

import pytest
import yaml

from vfoa_ros.core.version import VERSION
from vfoa_ros.graph.description import ALL_IN_ONE, NODES

ROOT = Path(__file__).parents[1]


def test_every_file_states_the_same_version(vfoa):
    assert vfoa("--version").stdout.strip() == VERSION
    assert ElementTree.parse(ROOT / "package.xml").findtext("version") == VERSION
    assert yaml.safe_load((ROOT / "CITATION.cff").read_text(encoding="utf-8"))["version"] == VERSION
    assert f"## {VERSION}" in (ROOT / "CHANGELOG.md").read_text(encoding="utf-8")


def test_every_node_gets_an_executable():
    listed = re.search(r"foreach\(node ([^)]*)\)", (ROOT / "CMakeLists.txt").read_text())[1]
    assert listed.split() == [*NODES, ALL_IN_ONE, "graph"]


@pytest.mark.parametrize(
    "page", [*ROOT.glob("*.md"), *ROOT.glob("docs/*.md")], ids=lambda p: p.name
)
def test_links_in_the_manual_lead_somewhere(page):
    for path, anchor in re.findall(r"\]\((?!http)([^)#]*)#?([^)]*)\)", page.read_text("utf-8")):
        target = page.parent / path if path else page
        assert target.exists(), path
        if anchor:
            headings = re.findall(r"(?m)^#+ (.*)", target.read_text("utf-8"))
            assert anchor in [re.sub(r"[^\w -]", "", h).lower().replace(" ", "-") for h in headings]


def test_a_wheel_without_ros_runs_the_demo_outside_the_checkout(tmp_path):
    environment = {**os.environ, "VFOA_WITHOUT_ROS": "1", "CC": "false", "CXX": "false"}

    def python(code, folder):
        subprocess.run([sys.executable, "-c", code], cwd=folder, env=environment, check=True)

    def build(kind, folder):
        python(f"import setuptools.build_meta as m; m.build_{kind}({str(tmp_path)!r})", folder)

    ignored = shutil.ignore_patterns(".*", "*.egg-info", "build", "install", "vfoa_demo")
    build("sdist", shutil.copytree(ROOT, tmp_path / "checkout", ignore=ignored))
    subprocess.run([sys.executable, "-m", "tarfile", "-e", *tmp_path.glob("*.gz")], cwd=tmp_path)
    build("wheel", tmp_path / f"vfoa_ros-{VERSION}")
    (wheel,) = tmp_path.glob("*-py3-none-any.whl")
    with zipfile.ZipFile(wheel) as files:
        files.extractall(tmp_path / "site")
    for page in ("pages/scene/static/editor.js", "inference/map_net/map_net.onnx"):
        assert (tmp_path / "site/vfoa_ros" / page).is_file()
    python(
        "import sys, vfoa_ros.cli.app as app; assert '/site/' in app.__file__\n"
        "sys.modules['rclpy'] = None; sys.argv[1:] = ['demo']; app.main()",
        tmp_path / "site",
    )
    assert (tmp_path / "site/vfoa_demo/report.html").is_file()
