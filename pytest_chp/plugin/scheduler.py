"""The xdist scheduler that deals out the fixed shares. Imported only when xdist distributes."""

from collections.abc import Callable
from typing import Any

import pytest
from xdist.scheduler import LoadScheduling


class FixedShares(LoadScheduling):  # type: ignore[misc]
    def __init__(self, config: pytest.Config, log: Any, takes: Callable[[str, int, int], bool]) -> None:
        """`takes` is given a worker's id, an item's position and the number of workers."""
        super().__init__(config, log)
        self._takes = takes
        self._dealt = False

    def add_node_collection(self, node: Any, *collected: Any) -> None:
        super().add_node_collection(node, *collected)
        if node not in self.node2collection:
            # A replacement that collected other tasks. xdist gives it nothing, and would wait for ever.
            node.shutdown()
            self.pending.clear()

    def schedule(self) -> None:
        if not self._dealt:
            if not self._check_nodes_have_same_collection():
                return
            self._dealt = True
            self.collection = next(iter(self.node2collection.values()))
            self.pending[:] = range(len(self.collection))
        for node in self.nodes:
            self.check_schedule(node)

    def check_schedule(self, node: Any, duration: float = 0) -> None:
        """A worker gets its whole share at once. A dead worker's leftovers go to its replacement."""
        if node.shutting_down or node not in self.node2collection:
            return
        share = [index for index in self.pending if self._takes(node.gateway.id, index, self.numnodes)]
        if share:
            self.pending[:] = sorted(set(self.pending) - set(share))
            self.node2pending[node].extend(share)
            node.send_runtest_some(share)
        node.shutdown()
