"""The `velo` command that the package installs."""

import signal
import sys

from . import _native


def main() -> int:
    # Python's handler would only run once the command had ended. An ignored signal stays ignored.
    if signal.getsignal(signal.SIGINT) is signal.default_int_handler:
        signal.signal(signal.SIGINT, signal.SIG_DFL)
    return _native.command(sys.argv)
