"""Results for the tests of the report pages, and ways to read those pages."""

import json

from support.browser import open_page
from support.study import SCENE_TEXT, write_recording

from vfoa_ros import api

OVERFLOW = "document.documentElement.scrollWidth - document.documentElement.clientWidth"

# The words that are broken over two lines, or that reach out of their table cell.
BROKEN_WORDS = """() => [...document.querySelectorAll("th, td")].flatMap(cell => {
    const walker = document.createTreeWalker(cell, NodeFilter.SHOW_TEXT), broken = [];
    while (walker.nextNode()) for (const word of walker.currentNode.data.matchAll(/[\\w%]+/g)) {
        const range = new Range();
        range.setStart(walker.currentNode, word.index);
        range.setEnd(walker.currentNode, word.index + word[0].length);
        const beyond = range.getBoundingClientRect().right - cell.getBoundingClientRect().right;
        if (range.getClientRects().length > 1 || beyond > 1) broken.push(word[0]);
    }
    return broken;
})"""


def runs(text):
    """`.10 s5` is ten dots and five of s."""
    return "".join(part[0] * int(part[1:]) for part in text.split())


def result_of(folder, child="r90 t30", therapist=None, scene=SCENE_TEXT, **files):
    """Analyses a scripted recording into `folder`. `files` are the texts of its other tables."""
    source = folder.parent / ".recordings" / folder.name
    write_recording(source, runs(child), therapist and runs(therapist), scene)
    for name, text in files.items():
        (source / f"{name}.csv").write_text(text, encoding="utf-8")
    return api.analyze(source, estimator="cone").save(folder)


def copy_of(result, folder, robot=None, **changes):
    """The result's summary in another folder. `robot` is the child's low, estimate and high."""
    summary = json.loads((result / "summary.json").read_text(encoding="utf-8"))
    if robot:
        figures = dict(zip(("share_low", "share", "share_high"), robot, strict=True))
        summary["people"]["child"]["targets"]["robot"] |= figures
    folder.mkdir(parents=True)
    (folder / "summary.json").write_text(json.dumps(summary | changes), encoding="utf-8")
    return folder


def text_of(browser, path, *selectors):
    """Of the one selector, or a list for several."""
    with open_page(browser, path.as_uri()) as page:
        found = [" ".join(page.locator(each).all_inner_texts()) for each in selectors]
    texts = [" ".join(text.split()) for text in found]
    return texts if len(texts) > 1 else texts[0]
