"""What the commands that open a page share."""

import threading
from typing import TYPE_CHECKING, Annotated

import typer

if TYPE_CHECKING:
    from vfoa_ros.pages.server import Page

Browser = Annotated[bool, typer.Option(help="Open the page, or only print its link.")]
Port = Annotated[
    int, typer.Option(min=0, max=65535, help="For an SSH tunnel. 0 takes any free port.")
]

_SIGNAL_CHECK_S = 0.2


def serve(page: "Page", ended: threading.Event, port: int, browser: bool, button: str) -> None:
    """Until the page's last button is pressed, or the command is told to stop."""
    from vfoa_ros.graph.signals import catch_stop_signals
    from vfoa_ros.pages.server import PageServer

    with PageServer(page, port) as server:
        signals = catch_stop_signals()
        server.announce(browser)
        print(f"{button} on the page, or Ctrl-C, ends this command.", flush=True)
        while not (signals or ended.wait(_SIGNAL_CHECK_S)):
            pass
