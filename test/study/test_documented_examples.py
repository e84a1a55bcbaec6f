"""The tutorial and the API's page, run as they are written."""

import os
import re
import subprocess
import sys
from pathlib import Path

import pandas as pd

DOCS = Path(__file__).resolve().parents[2] / "docs"


def code_in(page, language):
    text = (DOCS / page).read_text(encoding="utf-8")
    return "\n".join(re.findall(rf"```{language}\n(.*?)```", text, re.DOTALL))


def test_the_tutorial_and_then_the_python_examples(tmp_path):
    path = f"{Path(sys.executable).parent}{os.pathsep}{os.environ['PATH']}"

    def run(*command):
        done = subprocess.run(
            command, cwd=tmp_path, env={**os.environ, "PATH": path}, capture_output=True, text=True
        )
        assert done.returncode == 0, done.stderr
        return done.stdout

    printed = run("bash", "-ec", code_in("tutorial.md", "bash"))
    assert float(re.search(r"kappa +(\d\.\d+)", printed)[1]) > 0.8
    assert "prompts answered" in (tmp_path / "results/week1/report.html").read_text("utf-8")
    assert "week2: No part of the recording" in (tmp_path / "child.html").read_text("utf-8")
    assert set(pd.read_csv(tmp_path / "results/measures.csv")["recording"]) == {"week1", "week2"}

    (tmp_path / "demo").rename(tmp_path / "vfoa_demo")
    (tmp_path / "examples.py").write_text(code_in("python.md", "python"), encoding="utf-8")
    printed = run(sys.executable, "examples.py")
    assert re.search(r"child +robot +0\.0 +2\.0", printed)
    assert "status='analysed'" in printed
