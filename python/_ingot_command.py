"""Starts the `ingot` program. It stands outside the package so as not to wait for NumPy."""

import os
import signal
import sys


def main() -> None:
    # Python ignores these, and a new program would inherit that.
    for number in (signal.SIGPIPE, signal.SIGXFSZ):
        signal.signal(number, signal.SIG_DFL)
    program = os.path.join(os.path.dirname(__file__), "ingot", "_program")
    os.execv(program, ["ingot", *sys.argv[1:]])
