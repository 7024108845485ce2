"""The command `smemlint`, which hands over to the program in the wheel."""

import os
import signal
import sys

from smemlint import _PROGRAM, _environment


def main() -> None:
    # Python ignores it, and the program would inherit that.
    signal.signal(signal.SIGPIPE, signal.SIG_DFL)
    os.execve(_PROGRAM, [_PROGRAM, *sys.argv[1:]], _environment())


if __name__ == "__main__":
    main()
