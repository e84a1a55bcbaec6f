"""The server's guards."""

import threading
from http.client import HTTPConnection
from urllib.parse import urlsplit

import pytest
from support.pages import ask, claim

from vfoa_ros.core.errors import InputError
from vfoa_ros.pages.server import PageServer


class Notebook:
    folder = "scene"

    def __init__(self):
        self.notes, self.stream_ended = [], threading.Event()
        self.actions = [self.note, self.count]

    def note(self, value: float):
        if value < 0:
            raise InputError("Too low.") if value == -1 else OSError(28, "No space left")
        self.notes.append(value)
        return {"unknown": float("nan")}

    def count(self):
        try:
            while True:
                yield {"padding": "." * 10_000}
        finally:
            self.stream_ended.set()


@pytest.fixture
def page():
    return Notebook()


@pytest.fixture
def server(page):
    with PageServer(page) as server:
        yield server


def test_nothing_is_read_or_changed_without_the_key(server, page):
    link = urlsplit(server.link)
    assert link.hostname == "127.0.0.1"
    for _ in ("before the claim", "after it"):
        for action in ("/note", "/count", "/absent"):
            for key in ("", "é", link.fragment):
                assert ask(server.link, action, key, {"value": 1})[0] == 403
        assert ask(server.link, "/claim", "wrong")[0] == 403
        status, _ = ask(server.link, "/claim", link.fragment)
    assert status == 403
    assert not page.notes


def test_only_the_pages_own_files_are_served(server):
    for path in ("/../server.py", "/..", "/note", "/shared/", "/shared/absent.js", "/review.js"):
        assert ask(server.link, path, "", method="GET")[0] == 404


def test_a_bad_request_or_a_failed_save_is_explained(server):
    key = claim(server.link)
    assert ask(server.link, "/note", key, {"value": 1}) == (200, {"unknown": None})
    for value, status, words in [("a", 400, "value"), (-1, 400, "Too low"), (-2, 409, "No space")]:
        reply = ask(server.link, "/note", key, {"value": value})
        assert reply[0] == status
        assert words in reply[1]["error"]


def test_a_stream_ends_when_the_page_stops_listening(server, page):
    assert ask(server.link, "/count", claim(server.link))[0] == 200
    assert page.stream_ended.wait(60)


def test_a_stream_that_nobody_reads_does_not_hold_up_the_end(page):
    with PageServer(page) as server:
        connection = HTTPConnection(urlsplit(server.link).netloc)
        connection.request("POST", "/count", "{}", {"X-Key": claim(server.link)})
        response = connection.getresponse()
    assert page.stream_ended.is_set()
    response.close()
    connection.close()


def test_the_key_and_the_port_can_outlive_the_server(page):
    with PageServer(page) as first:
        key = claim(first.link)
    with PageServer(page, first.port, first.access) as second:
        assert ask(first.link, "/note", key, {"value": 1})[0] == 200
        with pytest.raises(InputError, match=f"Port {second.port}"):
            PageServer(page, second.port)
