"""`hopfield` and `python -m hopfield`."""

import sys

from hopfield.cli.interrupts import INTERRUPTED, watch_for_ctrl_c


def main() -> None:
    """Run the command line, with Ctrl-C heeded from before its imports."""
    try:
        watch_for_ctrl_c()
        from hopfield.cli import app

        app.main()
    except KeyboardInterrupt:
        sys.exit(INTERRUPTED)


if __name__ == "__main__":
    main()
