"""Measures the gate against its speed goals, and prints a Markdown table. Exits with 1 on a miss."""

import argparse
import os
import platform
import shutil
import socket
import sys

from benchmarks.speed import venvs
from benchmarks.speed.cases import CASES, RACES
from benchmarks.speed.contestants import BARE, RIVALS, warm_up
from benchmarks.speed.timing import InvalidRun

MARKS = {True: "met", False: "**MISSED**", None: ""}


def parse() -> argparse.Namespace:
    parser = argparse.ArgumentParser(prog="python -m benchmarks.speed", description=__doc__)
    parser.add_argument("cases", nargs="*", metavar="CASE", help=f"{', '.join(CASES)} (default: all)")
    parser.add_argument("--repeats", type=int, default=1, help="runs to take the median of (default: 1)")
    parser.add_argument("--no-peers", action="store_true", help="race only the bare aiohttp script")
    parser.add_argument("--inside", action="store_true", help=argparse.SUPPRESS)
    options = parser.parse_args()
    if unknown := [name for name in options.cases if name not in CASES]:
        parser.error(f"no case is called {unknown[0]}; choose from {', '.join(CASES)}")
    if options.repeats < 1:
        parser.error("--repeats must be at least 1")
    options.cases = options.cases or list(CASES)
    options.rivals = [BARE] if options.no_peers else list(RIVALS)
    if not set(options.cases) & set(RACES):
        options.rivals = []
    return options


def install_and_isolate(options: argparse.Namespace) -> None:
    """Installs while there is a network, then starts again where there is only loopback."""
    if not shutil.which("bwrap"):
        sys.exit("The benchmark cuts off the network with bwrap. Install bubblewrap (Linux only).")
    earlier = [venvs.FIRST_RELEASE] * bool({"records", "plain"} & {*options.cases})
    for name in [venvs.OURS, *earlier, *sorted({RIVALS[rival][0] for rival in options.rivals})]:
        venvs.build(name)
    bwrap = ["bwrap", "--unshare-net", "--die-with-parent", "--dev-bind", "/", "/"]
    os.execvp("bwrap", [*bwrap, sys.executable, "-m", __package__, "--inside", *sys.argv[1:]])


def main() -> int:
    options = parse()
    if not options.inside:
        install_and_isolate(options)
    warm_up(options.rivals)
    print(
        f"{os.cpu_count()} cores ({platform.machine()}), Python {platform.python_version()},",
        f"repeats: {options.repeats}, load at the start: {os.getloadavg()[0]:.1f},",
        f"network interfaces: {', '.join(name for _, name in socket.if_nameindex())}.\n",
    )
    print("| measure | figures | result | goal | |\n|---|---|---|---|---|", flush=True)
    status = 0
    for name in options.cases:
        try:
            for row in CASES[name](options.repeats, options.rivals):
                cells = (row.measure, row.figures, row.result, row.goal, MARKS[row.met])
                print(f"| {' | '.join(cells)} |", flush=True)
                status |= row.met is False
        except InvalidRun as error:
            print(f"| {name} | | | | **INVALID RUN** |", flush=True)
            print(error, file=sys.stderr)
            status = 1
    return status


if __name__ == "__main__":
    sys.exit(main())
