"""How long report.html takes to draw and to open in Chromium: python -m benchmarks.report"""

import tempfile
import time
from pathlib import Path
from statistics import median

from pytest_chp.core.results import GateResult
from pytest_chp.gate.metrics import measure
from pytest_chp.report.html.render import render_html
from tests.report.samples import CLAIMS, decorative, passing
from tests.support.browser import chromium, quiet_page

REPEATS = 3
PAINTED = "new Promise(done => requestAnimationFrame(() => setTimeout(() => done(performance.now()))))"


def run_of(passed: int, blocked: int = 0, with_claims: bool = False) -> GateResult:
    tasks = [passing(f"refund-{n}", claims=CLAIMS[:1] if with_claims else []) for n in range(passed)]
    tasks += [decorative(f"credit-{n}") for n in range(blocked)]
    return GateResult(tasks, [], measure(tasks, len(tasks), 1), "agent.py:decide")


def drawing_ms(gate: GateResult) -> float:
    start = time.process_time()
    render_html(gate)
    return 1000 * (time.process_time() - start)


def main() -> None:
    small = run_of(200)
    print(f"200 passing tasks: drawn in {drawing_ms(small):.0f} ms of CPU, then {drawing_ms(small):.0f} ms")
    with tempfile.TemporaryDirectory() as folder, chromium() as browser:
        path = Path(folder, "report.html")
        for passed, blocked in [(10_000, 0), (9_500, 500)]:
            path.write_text(render_html(run_of(passed, blocked, with_claims=True)), encoding="utf-8")
            opened = []
            for _ in range(REPEATS):
                with quiet_page(browser, path) as page:
                    opened.append(page.evaluate(PAINTED) / 1000)
            size = path.stat().st_size / 1e6
            print(f"{passed:,} passing, {blocked} blocked: {size:.1f} MB, opened in {median(opened):.2f} s")


if __name__ == "__main__":
    main()
