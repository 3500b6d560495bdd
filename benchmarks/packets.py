"""Packets checked a second, from bytes and with their sources: python benchmarks/packets.py SAMPLES_FOLDER"""

import json
import sys
import time
from collections.abc import Iterator
from pathlib import Path

from pytest_chp import check_packet

ROUNDS, SECONDS = 20, 0.1
Sample = tuple[bytes, bytes | None, bytes | None]


def listed(folder: Path) -> Iterator[Sample]:
    for case in json.loads((folder / "expected.json").read_bytes())["cases"]:
        source, manifest = (
            (folder / name).read_bytes() if isinstance(name := case.get(key), str) else None
            for key in ("source", "manifest")
        )
        yield (folder / case["file"]).read_bytes(), source, manifest


def vectors(folder: Path) -> Iterator[Sample]:
    for packet in sorted(folder.glob("expanded/*/packet.json")):
        source = packet.with_name("source-input.json")
        yield packet.read_bytes(), source.read_bytes() if source.is_file() else None, None


def receipts(folder: Path) -> Iterator[Sample]:
    for receipt in sorted(folder.glob("*/producer-receipt.json")):
        yield receipt.read_bytes(), receipt.with_name("packet.json").read_bytes(), None


READERS = {
    "consensus": listed,
    "manifest": listed,
    "cmchp": listed,
    "decision-evidence": vectors,
    "value-receipt": receipts,
}


def rate(samples: list[Sample]) -> float:
    """The best round, since work on the other core slows this one even in CPU time."""
    return max(one_round(samples) for _ in range(ROUNDS))


def one_round(samples: list[Sample]) -> float:
    started, count = time.process_time(), 0
    while (spent := time.process_time() - started) < SECONDS:
        for sample in samples:
            check_packet(*sample)
        count += len(samples)
    return count / spent


def main(root: Path) -> None:
    print(f"{'format':<18} {'packets':>7} {'mean bytes':>10} {'a second':>9} {'packet alone':>12}")
    for name, reader in READERS.items():
        samples = [sample for sample in reader(root / name) if check_packet(*sample).valid]
        if not samples:
            print(f"{name:<18} has no valid sample")
            continue
        size = sum(len(packet) for packet, _, _ in samples) // len(samples)
        alone = rate([(packet, None, None) for packet, _, _ in samples])
        print(f"{name:<18} {len(samples):>7} {size:>10,} {rate(samples):>9,.0f} {alone:>12,.0f}", flush=True)


if __name__ == "__main__":
    main(Path(sys.argv[1]))
